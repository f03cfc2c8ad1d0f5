"""From a photo or drawing of a number, a row or a page of digits to images like MNIST's."""

from dataclasses import replace

import numpy as np

from labkit._engine import Array
from labkit._engine.language import refusal
from labkit.reading.picture_file import Source, open_pages, open_picture
from labkit.reading.pictures.joining import find_digits
from labkit.reading.pictures.picture import with_margin
from labkit.reading.pictures.sheet_digits import Digit, as_digit, without_touching
from labkit.reading.pictures.sheet_rows import in_rows, refuse_if_turned
from labkit.reading.refusals import refusing_plainly

SHEET_SIDE = 1400  # a digit 5 mm tall on a whole A4 page is still 20 pixels


def read_sheet(path: Source) -> list[Array]:
    """Return the rows of digits from the top, each a uint8 `(n, 28, 28)` array from the left.

    `path` is the name of a picture, or an open binary file, or the file's bytes. Each image is
    as `read_picture` gives it. If no digits can be made out, a ValueError says why.
    The pages of a PDF or TIFF file are read one after the other.
    """
    with refusing_plainly(path):
        rows = [row for page in open_pages(path, SHEET_SIDE) for row in digits_of(page)]
        return [np.stack([digit.image for digit in row]) for row in rows]


def open_sheet(path: Source) -> Array:
    """Like `open_picture`, but keep enough detail for a page of small digits."""
    return open_picture(path, SHEET_SIDE)


def digits_of(picture: Array) -> list[list[Digit]]:
    """The rows of a `(height, width, channels)` picture, with each digit's place and strokes."""
    marks = find_digits(picture)
    if not marks:
        raise refusal(
            "No digits were found: the page is blank, or the writing is too faint or too small. "
            "Write with a dark pen, and let the writing fill most of the picture."
        )
    refuse_if_turned(marks)
    return [[as_digit(mark) for mark in row] for row in in_rows(without_touching(marks))]


def digits_of_drawing(picture: Array) -> list[list[Digit]]:
    """Like `digits_of`, for dark strokes on a white screen."""
    paper, margin = with_margin(picture)

    def on_screen(part: slice) -> slice:
        return slice(max(0, part.start - margin), part.stop - margin)

    return [
        [replace(digit, box=(on_screen(digit.box[0]), on_screen(digit.box[1]))) for digit in row]
        for row in digits_of(paper)
    ]
