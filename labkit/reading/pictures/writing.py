"""Find the pen strokes in a picture.

A first look, at a small copy, tells whether the ink is dark or light, and how large, broad and
strong the writing is. A second look, in full detail, keeps the marks that such a pen made.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from labkit._engine import Array
from labkit._engine.language import refusal
from labkit.reading.pictures.mark import Mark, heaviest_marks
from labkit.reading.pictures.paper import Page, spread

FIRST_LOOK_SIDE = 700
MARKS_SAMPLED = 30
MOST_MARKS = 4000


class Style(NamedTuple):
    """What is usual in this writing."""

    size: float  # of a digit's longer side, in pixels
    pen: float  # width of a stroke, in pixels
    strength: float  # of the ink, from 0 to 1
    contrast: float  # with the paper beside it, from 0 to 1


def find_writing(picture: Array) -> tuple[list[Mark], Style] | None:
    """The strokes in a `(height, width, channels)` picture, or None if it is blank."""
    planes = np.ascontiguousarray(picture.transpose(2, 0, 1))
    planes = ndimage.gaussian_filter(planes, min(max(picture.shape) / 300, 0.7), axes=(1, 2))
    step = -(-max(planes.shape) // FIRST_LOOK_SIDE)
    sample = _first_look(ndimage.uniform_filter(planes, (1, step, step))[:, ::step, ::step])
    if step > 1 and (not sample or _style_of(sample).size < 16):  # too small to judge in the copy
        step, sample = 1, _first_look(planes)
    if not sample:
        return None
    size, pen, strength, _ = _style_of(sample)
    size, pen, page = step * size, step * pen, sample[0].view.page
    page = Page(planes, page.ink_is_dark) if step > 1 else page
    # What is too long for a digit is ruling, a grid, an underline or the edge of the page.
    view = page.view(widest=max(3 * pen + 2, size / 4, 9), longest=3 * size)

    # Shrinking made thin strokes fainter, so measure again.
    sample = _digit_like(heaviest_marks(view, 0.3 * strength, MARKS_SAMPLED))
    if not sample:
        return None
    style = _style_of(sample)
    # People press harder on some digits than on others, so judge ink by the ink near it.
    nearby = spread(view.ink, round(style.size / 3)).clip(style.strength / 2, style.strength)
    marks = heaviest_marks(view, 0.3 * nearby, MOST_MARKS + 1, smallest=style.size / 8)
    if len(marks) > MOST_MARKS:
        raise refusal(
            "The picture has more than {n:,} separate marks. Crop it to the digits.", n=MOST_MARKS
        )
    marks = [mark for mark in marks if _is_from_the_pen(mark, style)]
    return (_without_frames(marks), style) if marks else None


def _is_from_the_pen(mark: Mark, style: Style) -> bool:
    """A table's grain is much fainter than the writing. A piece of a grid is also much thinner."""
    least = 0.5 if mark.pen < 0.4 * style.pen else 0.27
    may_be_line = mark.pen < style.pen and mark.level_in(mark.view.all_lines) > 0
    is_strong = mark.strength > (0.7 if may_be_line else least) * style.strength
    return is_strong and mark.is_stroke and mark.contrast > 0.75 * least * style.contrast


def _first_look(planes: Array) -> list[Mark]:
    """Try dark ink and light, narrow strokes and broad. Return the most convincing marks."""
    best: list[Mark] = []
    # Most of a picture is paper, and the ink pulls the mean away from it.
    seems_dark = bool(planes[:, ::3, ::3].mean() <= np.median(planes[:, ::3, ::3].mean(axis=0)))
    for ink_is_dark in seems_dark, not seems_dark:
        page = Page(planes, ink_is_dark)
        for share_of_side in 1 / 25, 1 / 6, 1 / 2:
            view = page.view(widest=share_of_side * max(planes.shape))
            for share in 0.4, 0.15:  # the second finds pencil beside a black speck
                marks = heaviest_marks(view, share * view.ink.max(), MARKS_SAMPLED)
                best = max(best, _digit_like(marks), key=lambda each: sum(m.score for m in each))
        if any(m.contrast > 0.3 and m.size > 6 * m.pen and not m.share_at_edge for m in best):
            break  # so clear that the other way round need not be tried
    return best


def _digit_like(marks: list[Mark]) -> list[Mark]:
    marks = _without_frames([mark for mark in marks if mark.score > 0])
    # What is tiny for its picture is a speck, unless there are many like it.
    large = [mark for mark in marks if mark.size >= max(mark.view.ink.shape) / 60]
    return marks if sum(m.size > 3 * m.pen for m in marks if m not in large) >= 8 else large


def _without_frames(marks: list[Mark]) -> list[Mark]:
    """Leave out each box or ring that is drawn round another of the marks."""
    centers = np.array([mark.center for mark in marks])

    def is_frame(mark: Mark) -> bool:
        near = np.flatnonzero(np.abs(centers - mark.center).max(axis=1) < mark.size / 3)
        return any(mark.surrounds(marks[i]) for i in near)

    return [mark for mark in marks if not is_frame(mark)]


def _style_of(marks: list[Mark]) -> Style:
    """Medians, in which a convincing mark counts for more than a doubtful one."""
    facts = [(mark.size, mark.pen, mark.strength, mark.contrast) for mark in marks]
    weights = [mark.score for mark in marks]
    return Style(*np.quantile(facts, 0.5, axis=0, weights=weights, method="inverted_cdf"))
