"""Verdicts and results on their way out of the sandbox.

No HTML and no pickle comes out: only text and numbers, which are checked on arrival.
"""

from numbers import Real
from typing import Any

import numpy as np

from labkit._engine.language import translated
from labkit.checker.rendering import RichText, as_grid, as_text
from labkit.checker.verdict import Example, Status, Verdict

LONGEST_TEXT = 2000  # characters
LARGEST_ARRAY = 200_000  # numbers
MOST_ITEMS = 12
MALFORMED = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


def pack_verdict(verdict: Verdict) -> dict[str, Any]:
    example = verdict.example
    return {
        "status": verdict.status.name,
        "advice": translated(verdict.advice),
        "mistake": verdict.mistake,
        "summary": verdict.summary,
        "waits_for": verdict.waits_for,
        "example": example
        and {
            "inputs": {k: _as_shown(v, example.images) for k, v in example.inputs.items()},
            "results": {
                translated(k): _as_shown(v, example.images) for k, v in example.results.items()
            },
            "error": example.error,
            "printed": example.printed,
        },
    }


def unpack_verdict(name: str, data: Any) -> Verdict:
    """Raises one of MALFORMED if `data` is not what `pack_verdict` makes."""
    example = None
    if shown := data["example"]:
        inputs, results = (
            {text(k): _from_shown(v) for k, v in list(shown[side].items())[:MOST_ITEMS]}
            for side in ("inputs", "results")
        )
        example = Example(inputs, results, text(shown["error"]), text(shown["printed"]), True)
    return Verdict(
        name,
        Status[data["status"]],
        text(data["advice"]),
        text(data["mistake"]),
        example,
        summary=text(data["summary"]),
        waits_for=tuple(map(text, data["waits_for"][:MOST_ITEMS])),
    )


def pack_value(value: Any) -> Any:
    """Numbers, text, arrays, and lists and tuples of them. Anything else becomes a text."""
    if isinstance(value, list):
        return [pack_value(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": pack_value(list(value))}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, range | Real) or hasattr(value, "__array__"):
        array = np.real_if_close(np.asarray(value), tol=1e6)
        if array.dtype.kind == "O":
            return pack_value(array.tolist()) if array.ndim else float(value)
        if array.dtype.kind in "buifU" and array.size <= LARGEST_ARRAY:
            return {"array": array.ravel().tolist(), "shape": array.shape}
    return f"a {type(value).__name__}"


def unpack_value(data: Any) -> Any:
    """Raises one of MALFORMED if `data` is not what `pack_value` makes."""
    if isinstance(data, list):
        return [unpack_value(item) for item in data]
    if not isinstance(data, dict):
        return data
    if "tuple" in data:
        return tuple(unpack_value(data["tuple"]))
    items = [item[:20] if isinstance(item, str) else item for item in data["array"]]
    return np.array(items).reshape(data["shape"])[()]


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value[:LONGEST_TEXT]


def _as_shown(value: Any, as_image: bool) -> Any:
    image = as_grid(value) if as_image else None
    return as_text(value) if image is None else image.tolist()


def _from_shown(value: Any) -> Any:
    if isinstance(value, list) and (image := as_grid(value)) is not None:
        return image
    return RichText(text(value), html="")  # as_html shows its text, escaped and without quotes
