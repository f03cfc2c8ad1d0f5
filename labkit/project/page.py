"""Judge a page of rows from 0 to 9: which rows can be labelled by their digits' places?

The recogniser is used only to find a page or a part of a row that is out of step. One misread
digit never rejects its row, or the data would lose exactly the digits that are hard to read.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.pipeline import Pipeline

from labkit._engine import Array
from labkit._engine.language import say
from labkit.reading.mnist import load_mnist
from labkit.reading.picture_file import Source, open_pages
from labkit.reading.pictures.sheet import SHEET_SIDE, digits_of
from labkit.recognizer import digit_recognizer

PLACES = np.arange(10)
MOST_DIGITS = 400
LEAST_AGREEMENT = 0.5  # least share of digits read as their place; a page out of step has 0.1
MOST_MISREAD = 4  # in a row, besides those that the writer has misread in most rows
# Limits on a digit's size, compared with the same writer's digits at the same place:
TOO_WIDE = 0.45  # extra width, in digit heights: two digits have run together
TOO_SHORT = 0.6  # share of the usual height: it is only a piece of a digit
SPECK = 0.4
UNLIKE = 1.8  # times as far from the writer's usual digit as the page's digits usually are


@dataclass
class Row:
    images: Array  # (n, 28, 28), from the left
    features: Array  # (n, 80): the recogniser's description of them
    read: Array  # (n,): what the recogniser takes them for
    problem: str = ""


@dataclass
class Page:
    rows: list[Row]
    problem: str = ""  # if there is one, no row is used

    @property
    def usable(self) -> list[Row]:
        return [] if self.problem else [row for row in self.rows if not row.problem]


@cache
def reader() -> Pipeline:
    images, labels = load_mnist()
    return digit_recognizer().fit(images[:20_000], labels[:20_000])


def read_pages(source: Source) -> Iterator[tuple[Array, Page]]:
    """Each page's picture, and its judged rows. A file that is no picture raises ValueError."""
    for picture in open_pages(source, SHEET_SIDE):
        try:
            rows = digits_of(picture)
        except ValueError as error:
            yield picture, Page([], str(error))
            continue
        images = [np.stack([digit.image for digit in row]) for row in rows]
        sizes = [np.array([(digit.height, digit.width) for digit in row]) for row in rows]
        yield picture, judge_page(images, sizes)


def judge_page(images: list[Array], sizes: list[Array]) -> Page:
    """Each row has `(n, 28, 28)` images and `(n, 2)` sizes on the page: height and width."""
    counts = [len(row) for row in images]
    if sum(counts) > MOST_DIGITS:
        return Page([], say("It has more than {n} marks. Write ten rows of ten.", n=MOST_DIGITS))
    features, ends = reader()[:-1].transform(np.concatenate(images)), np.cumsum(counts)[:-1]
    read = np.split(reader()[-1].predict(features), ends)
    rows = [Row(*row) for row in zip(images, np.split(features, ends), read, strict=True)]
    for row, count in zip(rows, counts, strict=True):
        if count != 10:
            row.problem = say("It needs ten marks, but has {n}.", n=count)
    full = [row for row in rows if not row.problem]
    if not full:
        return Page(rows, problem=say("No row has exactly ten digits. Is the picture upright?"))
    if problem := _page_problem(full):
        return Page(rows, problem=problem)
    full_sizes = np.array([row for row in sizes if len(row) == 10], float)
    for row, wrong in zip(full, _rows_out_of_step(full, full_sizes), strict=True):
        if wrong:
            row.problem = say("It seems out of step: a digit may be split, joined or missing.")
    return Page(rows, say("No row can be used.") if all(row.problem for row in rows) else "")


def _page_problem(rows: list[Row]) -> str:
    images, read = np.array([row.images for row in rows]), np.array([row.read for row in rows])
    digits = images.reshape(-1, 28, 28)
    agreement = np.mean(read == PLACES)
    if np.mean(read == np.roll(PLACES, -1)) >= LEAST_AGREEMENT:
        return say("Its rows go from 1 to 0. Begin each row with 0.")
    if np.mean(read == _usual(read.T)[:, None]) >= LEAST_AGREEMENT:
        return say("Each row repeats one digit. Write 0 to 9 along each row, not down the columns.")
    # Mirrored from top to bottom, the order is right, and so is every 0, 1, 3 and 8.
    mirrored = np.mean(reader().predict(digits[:, ::-1]).reshape(read.shape) == PLACES)
    if mirrored > agreement >= LEAST_AGREEMENT:
        return say("The picture is mirrored. Take it with the back camera.")
    # Look for the same mistake in every row. Unusual handwriting must not look like such a mistake,
    # so this test needs more evidence than the test of a single row.
    off = np.abs(_usual(read) - PLACES)
    if agreement < LEAST_AGREEMENT or _has_run(off == 1, 2) or _has_run(off > 0, 3):
        return say("Its rows do not read 0 to 9 from left to right. Is it upside down or mirrored?")
    return ""


def _rows_out_of_step(rows: list[Row], sizes: Array) -> list[bool]:
    """`sizes` is `(rows, 10, 2)`."""
    read = np.array([row.read for row in rows])
    # A 1 that is read as 7 in most rows is the writer's style, and no sign of a mistake.
    misread = (read != PLACES) & (read != _usual(read))
    heights, widths = sizes[..., 0], sizes[..., 1]
    size = np.median(heights, axis=1, keepdims=True)  # rows may shrink down the page
    heights, widths = heights / size, widths / size
    heights = heights / np.median(heights, axis=0)
    misshapen = (widths - np.median(widths, axis=0) > TOO_WIDE) | (heights < TOO_SHORT)
    # Also compare each digit with the writer's own usual digits, which allows for their style.
    features = np.array([row.features for row in rows])
    distances = np.linalg.norm(features[:, :, None] - np.median(features, axis=0), axis=3)
    likest, from_usual = distances.argmin(axis=2), distances[:, PLACES, PLACES]
    unlike = (likest != PLACES) | (from_usual > UNLIKE * np.median(from_usual))
    read = np.where(np.abs(likest - PLACES) == 1, likest, read)
    return [
        heights[i].min() < SPECK or _is_out_of_step(read[i], (misread | unlike)[i], misshapen[i])
        for i in range(len(rows))
    ]


def _is_out_of_step(read: Array, misread: Array, misshapen: Array) -> bool:
    """An extra mark and a missing one shift all digits between them, so two or more look wrong."""
    doubtful = misread | misshapen
    telling = (misread & (np.abs(read - PLACES) == 1)) | misshapen
    has_pair = (doubtful[:-1] & doubtful[1:] & (telling[:-1] | telling[1:])).any()
    return bool(has_pair or _has_run(doubtful, 3) or misread.sum() > MOST_MISREAD)


def _has_run(flags: Array, length: int) -> bool:
    return bool(sliding_window_view(flags, length).all(axis=1).any())


def _usual(read: Array) -> Array:
    """The commonest digit in each column of `read`."""
    return (read[..., None] == PLACES).sum(axis=0).argmax(axis=1)
