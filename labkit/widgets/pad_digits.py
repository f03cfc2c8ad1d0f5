"""Find what is written on the pad: one digit, or rows of them."""

import numpy as np

from labkit._engine import Array
from labkit.reading.picture_file import open_picture
from labkit.reading.pictures.picture import Stages, stages_of, stages_of_drawing
from labkit.reading.pictures.sheet import digits_of, digits_of_drawing, open_sheet
from labkit.reading.pictures.sheet_digits import Digit
from labkit.reading.pictures.sheet_rows import TurnedPage

WIDEST_DIGIT = 1.5  # times its height; anything wider may be digits that touch


def rows_in(file: bytes, drawn: bool) -> list[list[Stages]]:
    """Each digit's stages, row by row. A digit on its own is read as `read_picture` reads it."""
    try:
        one = (stages_of_drawing if drawn else stages_of)(open_picture(file))
    except ValueError:
        if rows := _several(file, drawn):
            return rows
        raise
    height, width = one.ink.shape
    may_be_more = width > WIDEST_DIGIT * height or (drawn and _is_wide_with_a_gap(one))
    return (may_be_more and _several(file, drawn)) or [[one]]


def _is_wide_with_a_gap(drawing: Stages) -> bool:
    """True of a small digit beside a large one. An open 4 may have a gap, but is not as wide."""
    inked = np.flatnonzero(drawing.picture.min(axis=(0, 2)) < 0.5)  # columns
    span = np.ptp(inked) + 1 if len(inked) else 0
    return bool(span > max(len(inked), drawing.ink.shape[0]))


def _several(file: bytes, drawn: bool) -> list[list[Stages]]:
    """The rows as `read_sheet` finds them, or none if they hold fewer than two digits."""
    picture = open_sheet(file)
    try:
        rows = (digits_of_drawing if drawn else digits_of)(picture)
    except TurnedPage:
        raise
    except ValueError:
        return []
    if sum(map(len, rows)) < 2:
        return []
    return [
        [Stages(_around(digit, picture), digit.ink, digit.image) for digit in row] for row in rows
    ]


def _around(digit: Digit, picture: Array) -> Array:
    margin = digit.height // 3
    down, across = (slice(max(0, part.start - margin), part.stop + margin) for part in digit.box)
    return picture[down, across]
