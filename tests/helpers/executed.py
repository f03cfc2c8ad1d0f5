"""Reading the results of an executed lesson, whose full-size fits are too slow to repeat."""

import re

import nbformat

from labkit._engine.paths import NOTEBOOKS


def table_in(lesson, first_heading):
    """The rows of the lesson's table that begins with this heading."""
    notebook = nbformat.read(NOTEBOOKS / f"solutions/{lesson}.ipynb", as_version=4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    texts = [output.get("data", {}).get("text/plain", "").strip() for output in outputs]
    (text,) = [text for text in texts if text.startswith(first_heading + "  ")]
    return [re.split(r"  +", line.strip()) for line in text.splitlines()[1:]]


def number(text):
    return float(text.removeprefix("below ").replace(",", "").rstrip("%"))
