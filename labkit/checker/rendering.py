"""Sentences and values as text and as HTML. Whatever a student wrote is escaped in HTML."""

import re
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from labkit._engine import Array
from labkit._engine.language import say
from labkit.checker.comparing import is_ragged, parts

MOST_CHARACTERS = 900
LARGEST_GRID = 12  # rows or columns; a larger image is shown as text


@dataclass(frozen=True, repr=False)
class RichText:
    """Something that shows itself as HTML in a notebook, and as text elsewhere."""

    message: str
    html: str

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        return self.html


def prose(text: str) -> str:
    """Escape `text`, and set what stands between backticks as code."""
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text))


def as_text(value: Any) -> str:
    if isinstance(value, tuple) and len(value) <= 5:
        return ",\n".join(as_text(part) for part in value)
    try:
        is_stack = isinstance(value, np.ndarray) and value.ndim == 3 and 0 < value.size <= 120
        if is_stack or (is_ragged(value) and all(isinstance(v, np.ndarray | tuple) for v in value)):
            text = "\n".join(_item_as_text(*each) for each in enumerate(value))
        elif isinstance(value, np.ndarray | np.generic | float):
            is_float = (array := np.asarray(value)).dtype.kind == "f"
            array = np.asarray(array + 0.0) if is_float else array  # -0.0 becomes 0
            tiny = is_float and np.abs(array).max(initial=0) < 1e-3  # never shown as all zeros
            text = np.array2string(
                array, 70, precision=4, suppress_small=not tiny, separator=", ", threshold=120
            )
            text += "  (uint8)" if array.dtype == np.uint8 else ""
        else:
            with np.printoptions(legacy="1.25"):  # 1.5, where NumPy 2 writes np.float64(1.5)
                text = re.sub(r" at 0x\w+", "", repr(value))  # an address varies by run
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + " …"


def _item_as_text(index: int, item: Any) -> str:
    label = say("item {index}:", index=index) + " "
    return label + as_text(item).replace("\n", "\n" + " " * len(label))


def as_grid(value: Any) -> Array | None:
    """`value` as a small image, if it can be one."""
    (image,) = parts(value, like=None) or [np.empty(0)]
    return image if image.ndim == 2 and image.size and max(image.shape) <= LARGEST_GRID else None


def as_html(value: Any, as_image: bool) -> str:
    """`value` as shaded cells if `as_image` and it fits a grid, else as preformatted text."""
    if not as_image or (image := as_grid(value)) is None:
        return f'<pre style="margin:0;background:none">{escape(as_text(value))}</pre>'
    ink = np.abs(np.nan_to_num(image, posinf=0, neginf=0))
    shades = (255 - 255 * (ink / (ink.max() or 1))).astype(np.uint8)
    # Not a CSS grid, whose style is removed from an exported page.
    cell = "display:inline-block;width:3.2em;text-align:center;outline:1px solid #999"
    rows = (
        "".join(
            f'<span style="{cell};background-color:rgb({shade},{shade},{shade});'
            f'color:{"#000" if shade > 120 else "#fff"}">{round(value, 2):.4g}</span>'
            for value, shade in zip(*row, strict=True)
        )
        for row in zip(image, shades, strict=True)
    )
    style = "white-space:nowrap;font-family:monospace;font-size:11px;line-height:3.2em"
    grid = "".join(f'<div style="{style}">{row}</div>' for row in rows)
    return f" {image.shape[0]} × {image.shape[1]}{grid}"
