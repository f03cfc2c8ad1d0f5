"""Find the pen strokes on a page.

A first look, at a small copy, tells whether the ink is dark or light and how large, broad and
strong the writing is. A second look, in full detail, keeps the marks that such a pen made.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from labkit._engine import Array
from labkit.reading.pictures.mark import FAINTEST_INK, INK_SHARES, Mark, heaviest_marks
from labkit.reading.pictures.neighbours import without_frames
from labkit.reading.pictures.paper import Page, calmed, spread, widest_stroke

FIRST_LOOK_SIDE = 700
MARKS_SAMPLED = 30
MOST_MARKS = 4000


class Hand(NamedTuple):
    """What is usual in this writing."""

    size: float  # of a digit's longer side, in pixels
    pen: float  # width of a stroke, in pixels
    strength: float  # of the ink, from 0 to 1
    contrast: float  # with the paper beside it, from 0 to 1


class Writing(NamedTuple):
    marks: list[Mark]
    hand: Hand


def find_writing(picture: Array) -> Writing | None:
    """The strokes in a `(height, width, channels)` picture, or None if it is blank."""
    planes = calmed(picture)
    step = -(-max(planes.shape) // FIRST_LOOK_SIDE)
    sample = _first_look(ndimage.uniform_filter(planes, (1, step, step))[:, ::step, ::step])
    if step > 1 and (not sample or _usual(sample).size < 16):  # too small to judge in the copy
        step, sample = 1, _first_look(planes)
    if not sample:
        return None
    size, pen, strength, _ = _usual(sample)
    page = sample[0].view.page
    page = Page(planes, page.ink_is_dark) if step > 1 else page
    # What is too long for a digit is ruling, an underline or the edge of the page.
    view = page.view(step * widest_stroke(pen, size), longest=round(2.5 * step * size))
    largest = 6 * step * size

    # Shrinking made thin strokes fainter, so measure again.
    sample = _digit_like(heaviest_marks(view, _threshold(strength), MARKS_SAMPLED, largest))
    if not sample:
        return None
    hand = _usual(sample)
    if hand.contrast < min(page.ruling / 2, 0.15):  # only scraps of the ruling are left
        return None
    # A hand presses harder on some digits than on others, so judge ink by the ink near it.
    nearby = spread(view.ink, round(hand.size / 3)).clip(hand.strength / 2, hand.strength)
    marks = heaviest_marks(view, _threshold(nearby), MOST_MARKS + 1, largest, hand.size / 8)
    if len(marks) > MOST_MARKS:
        raise ValueError(
            f"The picture has more than {MOST_MARKS:,} separate marks. Crop it to the digits, "
            "or photograph the page in parts."
        )
    marks = [mark for mark in marks if mark.strength > 0.27 * hand.strength and mark.is_stroke]
    return Writing(without_frames(marks), hand) if marks else None


def _first_look(planes: Array) -> list[Mark]:
    """Some marks that look like digits, from the way of looking that shows them best."""
    samples: list[list[Mark]] = [[]]
    for ink_is_dark in True, False:
        page = Page(planes, ink_is_dark)
        for share_of_side in 1 / 25, 1 / 5:
            widest = share_of_side * max(planes.shape)
            view = page.view(widest)
            for share in INK_SHARES:
                threshold = max(share * view.ink.max(), FAINTEST_INK)
                marks = heaviest_marks(view, threshold, MARKS_SAMPLED)
                if marks and marks[0].is_grid:
                    view = page.view(widest, longest=max(marks[0].size // 4, 16))
                    marks = heaviest_marks(view, threshold, MARKS_SAMPLED)
                earlier = max(samples, key=_merit)
                marks = [m for m in marks if not any(m.is_gap_in(other) for other in earlier)]
                samples.append(_digit_like(marks))
        if sum(mark.is_unmistakable for mark in max(samples, key=_merit)) >= 3:
            break
    return max(samples, key=_merit)


def _digit_like(marks: list[Mark]) -> list[Mark]:
    marks = [mark for mark in marks if mark.score > 0]
    if sum(mark.is_speck_sized and mark.size > 3 * mark.pen for mark in marks) < 8:
        marks = [mark for mark in marks if not mark.is_speck_sized]
    return without_frames(marks)


def _merit(marks: list[Mark]) -> float:
    return sum(mark.score for mark in marks)


def _usual(marks: list[Mark]) -> Hand:
    """Medians, in which a convincing mark counts for more than a doubtful one."""
    facts = [(mark.size, mark.pen, mark.strength, mark.contrast) for mark in marks]
    weights = [mark.score for mark in marks]
    return Hand(*np.quantile(facts, 0.5, axis=0, weights=weights, method="inverted_cdf"))


def _threshold(strength: float | Array) -> Array:
    return np.maximum(0.3 * strength, FAINTEST_INK)
