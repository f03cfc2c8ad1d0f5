"""A cell's outputs as pictures and plain text. Their HTML, SVG and scripts never reach a page."""

import base64
import io
import re
from contextlib import suppress
from html import unescape
from typing import Any, NamedTuple

from labkit._engine.language import Sentence

LARGEST_FIGURE = 2_000_000  # bytes
MOST_PIXELS = 25_000_000
LONGEST_TEXT = 5_000  # characters of one output
MOST_OUTPUTS = 30  # of one cell
FORMATS = {"image/png": "PNG", "image/jpeg": "JPEG"}
COLOURS = re.compile(r"\x1b\[[\d;]*m")
# What Python prints for the last value of a cell that draws, such as [<Line2D at 0x7f00>].
LEFTOVER = re.compile(r"[\[(]?<(matplotlib|Axes|BarContainer)|Text\(")


class Output(NamedTuple):
    """A text, or else a picture."""

    text: str = ""
    address: str = ""  # a data: URL
    width: int = 0  # on the screen
    printed: bool = False  # the kernel sends such text in pieces, which must be joined


def read_outputs(outputs: list[Any]) -> list[Output]:
    """What a page shows of outputs in Jupyter's format, which may be malformed."""
    shown: list[Output] = []
    for output in outputs:
        add_output(shown, output)
    return shown


def add_output(shown: list[Output], output: Any) -> None:
    """Add one more output to those of a cell, within the limits."""
    new = Output()
    with suppress(AttributeError, LookupError, TypeError):
        new = _read(output)
    if new.printed and shown and shown[-1].printed:
        new = new._replace(text=shown.pop().text + new.text)
    if len(new.text) > LONGEST_TEXT:
        new = new._replace(text=new.text[:LONGEST_TEXT] + "\n[…]")
    if (new.text or new.address) and len(shown) <= MOST_OUTPUTS:
        shown.append(new if len(shown) < MOST_OUTPUTS else Output("[…]"))


def _read(output: Any) -> Output:
    if output["output_type"] == "error":
        return Output(Sentence("[The cell met an error: {kind}.]", kind=str(output["ename"])))
    if output["output_type"] == "stream":
        return Output(_text(output["text"]) if output["name"] == "stdout" else "", printed=True)
    data = output["data"]
    for kind in FORMATS:
        if kind in data:
            return _figure(kind, "".join(data[kind]), output.get("metadata"))
    if "image/svg+xml" in data:
        return Output(Sentence("[A figure in SVG, which is not shown here.]"))
    text = _text(data.get("text/markdown") or data.get("text/plain", ""))  # a progress bar has none
    if text.startswith("<IPython.core.display.HTML"):  # its words, with a line for each row
        rows = re.sub("</tr>|<br>|</p>", "\n", _text(data["text/html"]))
        text = unescape(re.sub("<[^<>]*>", " ", rows))
    return Output("" if LEFTOVER.match(text) else text)


def _text(lines: str | list[str]) -> str:
    return COLOURS.sub("", "".join(lines)[: 2 * LONGEST_TEXT])


def _figure(kind: str, encoded: str, metadata: Any) -> Output:
    from PIL import Image  # imported late: every kernel imports this file, but needs no PIL

    try:
        content = base64.b64decode(encoded)
        width, height = Image.open(io.BytesIO(content), formats=[FORMATS[kind]]).size
    except (ValueError, OSError, Image.DecompressionBombError):
        return Output(Sentence("[A figure that cannot be read.]"))
    if len(content) > LARGEST_FIGURE or width * height > MOST_PIXELS:
        return Output(Sentence("[A figure that is too large to show here.]"))
    with suppress(LookupError, TypeError, ValueError, OverflowError):  # for a high-DPI figure
        width = min(width, abs(int(metadata[kind]["width"])))
    return Output(address=f"data:{kind};base64,{base64.b64encode(content).decode()}", width=width)
