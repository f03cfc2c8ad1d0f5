"""Small tables of results."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from IPython.display import display

from labkit._engine.language import refusal


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Show a table. Each value is written with `str`, so round numbers first."""
    lines = [[str(value) for value in row] for row in [headings, *rows]]
    if any(len(line) != len(headings) for line in lines):
        raise refusal("Every row needs {count} values, one for each heading.", count=len(headings))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)
    head, body = _row(lines[0], "th"), "".join(_row(line, "td") for line in lines[1:])
    html = f'<table style="font-size:1em"><thead>{head}</thead><tbody>{body}</tbody></table>'
    display({"text/plain": text, "text/html": html}, raw=True)


def _row(values: list[str], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(value)}</{tag}>" for value in values) + "</tr>"
