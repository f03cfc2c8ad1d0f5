"""Find the digit among the marks in a picture.

We know neither whether the ink is dark or light, nor how wide or strong the strokes are.
So a few possibilities are tried, and the mark that looks most like a pen stroke wins.
"""

from typing import NamedTuple

import numpy as np

from labkit._engine import Array
from labkit.reading.pictures.mark import FAINTEST_INK, INK_SHARES, Mark, heaviest_marks, joined
from labkit.reading.pictures.neighbours import are_two_digits, gap_between, overlaps, without_frames
from labkit.reading.pictures.paper import Page, calmed, widest_stroke

ADVICE = "Write one digit with a dark pen, and let it fill about half of the picture."


class Refusals(NamedTuple):
    """What to say when there is no digit to read. The advice depends on how it was written."""

    no_digit: str
    flat_line: str
    several_digits: str


PHOTO_REFUSALS = Refusals(
    f"No digit was found: the picture is blank, too faint, or of something else. {ADVICE}",
    f"Only a flat line was found. Is the picture the right way up? {ADVICE}",
    "There seems to be more than one digit. Crop the picture to one, or use read_sheet.",
)


def find_digit(picture: Array, refusals: Refusals = PHOTO_REFUSALS) -> Array:
    """Return the digit's strokes, cropped, from 0 to 1, given `(height, width, channels)`."""
    planes = calmed(picture)
    marks = _candidates(Page(planes, ink_is_dark=True))
    if not any(mark.is_unmistakable for mark in marks):
        marks += _candidates(Page(planes, ink_is_dark=False))
    marks = [mark for mark in marks if not any(mark.is_gap_in(other) for other in marks)]
    if not marks:
        raise ValueError(refusals.no_digit)
    best = max(without_frames(marks), key=lambda mark: mark.score)
    # Now that the pen is known, look once more.
    view = best.view.page.view(widest_stroke(best.pen, best.size))
    best = Mark(view, best.box, best.shape)
    ink = _whole_digit(best, refusals).ink()
    if ink.shape[1] > 3 * ink.shape[0]:
        raise ValueError(refusals.flat_line)
    return ink


def _candidates(page: Page) -> list[Mark]:
    """The marks that could be a digit, from narrow to broad and from strong to faint."""
    marks: dict[tuple[int, ...], Mark] = {}
    for share_of_side in 1 / 25, 1 / 8, 1 / 2:
        view = page.view(widest=share_of_side * max(page.picture.shape))
        for share in INK_SHARES:
            for mark in heaviest_marks(view, max(share * view.ink.max(), FAINTEST_INK), count=4):
                # Most marks turn up several times, and need judging only once.
                corner = (part.start for part in mark.box)
                marks.setdefault((*corner, *mark.shape.shape, mark.shape.sum()), mark)
    return [mark for mark in marks.values() if not mark.is_speck_sized and mark.score > 0]


def _whole_digit(best: Mark, refusals: Refusals) -> Mark:
    """`best` with the strokes near it, such as the loose top of a 5."""
    marks = heaviest_marks(best.view, 0.35 * best.strength, count=30)
    found = np.zeros(best.view.ink.shape, bool)
    found[best.box] = best.shape
    main = max(marks, key=lambda mark: found[mark.box][mark.shape].sum(), default=None)
    if main is None or main.score == 0:
        raise ValueError(refusals.no_digit)
    digit, area = main, main.shape.sum()
    others = [m for m in marks if m is not main and m.shape.sum() > area / 60 and m.is_stroke]
    others = [mark for mark in without_frames([main, *others]) if mark is not main]
    if any(_is_another_digit(mark, main) for mark in others):
        raise ValueError(refusals.several_digits)
    # The larger a piece is, the farther away it may lie: specks stay out.
    reach = {mark: min(0.4, 0.04 + 1.5 * mark.shape.sum() / area) for mark in others}
    while near := [m for m in reach if gap_between(m, digit) <= 1.5 + digit.size * reach[m]]:
        for mark in near:
            digit = joined(digit, mark)
            del reach[mark]
    return digit


def _is_another_digit(mark: Mark, main: Mark) -> bool:
    """Whether `mark` is about as strong as `main`, and no part of it."""
    if mark.share_at_edge >= 0.1 or mark.contrast < 0.7 * main.contrast:
        return False
    is_as_tall = 0.6 < mark.height / main.height < 1.7
    is_above_or_below = overlaps(mark, main)[0] < -0.4 * main.height
    return (is_as_tall and is_above_or_below) or are_two_digits(mark, main)
