"""Turn the rows of a CSV file into images and labels, naming the line of any fault."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from math import isqrt
from typing import TextIO

import numpy as np

from labkit._engine import Array
from labkit._engine.language import refusal, say
from labkit.reading.files.csv_doubts import refuse_if_doubtful
from labkit.reading.files.csv_layout import DELIMITERS, Layout, Line, as_number, find_layout
from labkit.reading.files.pixel_checks import MOST_DATA_BYTES, PIXEL_RULE, is_pixel

MOST_LINES = 5_000_000
LONGEST_LINE = 2**22  # characters
MOST_TITLE_LINES = 30


def read_csv(text: TextIO, label_column: int | str | None) -> tuple[Array, Array | None]:
    """Return uint8 `(n, side, side)` images, and their `(n,)` labels or None."""
    lines = _lines(text)
    top = list(islice(lines, MOST_TITLE_LINES + 2))
    layout = find_layout(top, label_column)
    data = (line for line in chain(top, lines) if line[0] >= layout.width_line + layout.has_header)
    pixels, label_cells = bytearray(), []
    while block := list(islice(data, 1 + 2**17 // layout.width)):
        label_cells += [(line[0], _label_cell(line, layout)) for line in block]
        pixels += _parse_pixels(block, layout).tobytes()
        if len(pixels) > MOST_DATA_BYTES:
            raise refusal("it is past the limit of {n:,} pixels. Split it.", n=MOST_DATA_BYTES)
    if not pixels:
        raise refusal("it has column names but no images. Add one image in each row.")
    table = np.frombuffer(pixels, np.uint8).reshape(-1, len(layout.pixels))
    labels = None if layout.label is None else _parse_labels(label_cells)
    refuse_if_doubtful(table, labels, layout)
    return table.reshape(len(table), isqrt(table.shape[1]), -1), labels


def _lines(text: TextIO) -> Iterator[Line]:
    """The lines that hold something, without quotes, runs of spaces or empty cells at the end."""
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
        if number > MOST_LINES or len(line) == LONGEST_LINE:
            raise refusal(
                "it is past the limit of {n:,} lines of {length:,} characters. Split the file, "
                "with one image in each row.",
                n=MOST_LINES,
                length=LONGEST_LINE,
            )
        line = re.sub(r"\B'([^']*)'\B", r"\1", line) if "'" in line else line
        line = re.sub("  +", " ", line) if " " in line else line
        if line := line.replace('"', "").rstrip(DELIMITERS + "\n\x1a").lstrip(" "):
            yield number, line


def _label_cell(line: Line, layout: Layout) -> str:
    """The text of the line's label, if any. A line of the wrong width is refused."""
    number, text = line
    if (width := text.count(layout.delimiter) + 1) != layout.width:
        raise refusal(
            "line {number} has {width} cells, but line {first} has {usual}. Look for a missing, "
            "empty or extra cell, or a file that was cut short.",
            number=number,
            width=width,
            first=layout.width_line,
            usual=layout.width,
        )
    if layout.label == width - 1:  # avoids splitting the whole line
        return text.rpartition(layout.delimiter)[2].strip()
    column = layout.label
    return "" if column is None else text.split(layout.delimiter, column + 1)[column].strip()


def _parse_pixels(block: list[Line], layout: Layout) -> Array:
    """The uint8 `(len(block), side²)` pixels of these lines."""
    mark, columns = layout.delimiter, layout.pixels
    rows = [text if mark == "," else text.replace(",", ".") for _, text in block]
    for dtype in np.uint8, np.float64:  # the first is quicker, but cannot read 12.0
        # Before version 2.3, NumPy only warns when it turns 0.5 into the integer 0.
        with suppress(ValueError), warnings.catch_warnings(action="error"):
            values = np.loadtxt(rows, dtype, comments=None, delimiter=mark, usecols=columns)
            if dtype is np.uint8 or is_pixel(values).all():
                return values.astype(np.uint8, copy=False)
    number, column, cell = next(
        (number, column, cells[column].strip())
        for number, cells in ((number, text.split(mark)) for number, text in block)
        for column in columns
        if not (cells[column].strip().isascii() and as_number(cells[column]) in range(256))
    )
    where = {"number": number, "column": column + 1}
    holds = say("line {number}, column {column} holds {cell!r}.", cell=cell[:30], **where)
    fault = [holds, say(PIXEL_RULE)]
    if not cell:
        fault = [say("line {number}, column {column} is empty. Write 0 for blank paper.", **where)]
    if as_number(cell) > 255:
        fault.append(say("Delete any row of totals or column of ids."))
    if layout.label_is_assumed and column == layout.width - 1:
        fault.append(say("If the labels come last, pass label_column=-1."))
    raise ValueError(" ".join(fault))


def _parse_labels(cells: list[Line]) -> Array:
    """Integers, or text if no label is a number."""
    values = np.array([as_number(cell) for _, cell in cells])
    is_text = bool(np.isnan(values).all())
    for (number, cell), value in zip(cells, values, strict=True):
        if cell.lower() in ("total", "totals", "grand total", "sum"):
            raise refusal("line {line} is a row of totals, not an image. Delete it.", line=number)
        # Excel's plain "CSV" writes ? for a letter that it cannot store.
        if "\ufffd" in cell or (is_text and "?" in cell):
            raise refusal(
                'line {line} has lost letters in {cell!r}. Save as "CSV UTF-8".',
                line=number,
                cell=cell[:30],
            )
        if not cell:
            raise refusal("line {line} has an empty label. Fill it in.", line=number)
        if not (len(cell) <= 100 if is_text else value.is_integer() and abs(value) < 2**53):
            raise refusal(
                "line {line} has the label {cell!r}. Labels must be all whole numbers or all short "
                "names.",
                line=number,
                cell=cell[:30],
            )
    return np.array([cell for _, cell in cells]) if is_text else values.astype(np.int64)
