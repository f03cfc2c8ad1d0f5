"""Join the strokes that belong to one digit, and leave out what is no digit."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from labkit._engine import Array
from labkit.reading.pictures.mark import Mark, mark_at
from labkit.reading.pictures.writing import Style, find_writing

NEIGHBOURS_TRIED = 6


def find_digits(picture: Array) -> list[Mark]:
    """One mark for each digit in a `(height, width, channels)` picture, in no order."""
    writing = find_writing(picture)
    if not writing:
        return []
    strokes, style = writing
    marks = [mark for mark in _join_strokes(strokes, style) if _may_be_digit(mark, style)]
    if not marks:
        return []
    # A small or faint mark counts only if a chain of neighbours on the same paper leads to a clear
    # one. Otherwise it is something on the table.
    is_clear = np.array([_is_clear(mark, style) for mark in marks])
    paper = np.array([mark.view.light[mark.box].mean() for mark in marks])
    centers = [mark.center for mark in marks]
    is_linked = (cdist(centers, centers) < 3 * style.size) & (paper > 0.75 * paper[:, None])
    groups = connected_components(is_linked & is_linked.T)[1]
    return [mark for mark, group in zip(marks, groups, strict=True) if group in groups[is_clear]]


def _may_be_digit(mark: Mark, style: Style) -> bool:
    """Whether it is more than a speck, a comma or a dash, and was made with a pen."""
    if not 0.25 * style.size < mark.height < 3 * style.size or mark.size < 0.35 * style.size:
        return False
    if mark.solidity > 0.8 and mark.height < 0.5 * style.size:
        return False
    if not 0.5 < mark.height / style.size < 1.5 and mark.strength < 0.5 * style.strength:
        return False
    # The rim of an object or of the page has a different colour on each side. So has a digit at the
    # edge of a shadow, but its strokes are still darker than both.
    darkest, lightest = np.percentile(mark.view.light[mark.box], [5, 95])
    return _is_sharp(mark, style) or darkest > 0.75 * lightest


def _is_clear(mark: Mark, style: Style) -> bool:
    is_alike = mark.contrast > 0.6 * style.contrast and mark.size > 0.5 * style.size
    return is_alike and mark.score > 0 and mark.pen <= 3 * style.pen and _is_sharp(mark, style)


def _is_sharp(mark: Mark, style: Style) -> bool:
    return mark.contrast / mark.strength > 0.75 * style.contrast / style.strength


def _join_strokes(marks: list[Mark], style: Style) -> list[Mark]:
    """Join pairs that can be one digit, the likeliest first."""
    centers = [mark.center for mark in marks]
    nearest = KDTree(centers).query(centers, range(1, min(NEIGHBOURS_TRIED + 1, len(marks)) + 1))[1]
    pairs = {(min(i, j), max(i, j)) for i, row in enumerate(nearest) for j in row if i != j}
    costs = sorted((_cost_of_joining(marks[i], marks[j], style), i, j) for i, j in pairs)
    owner, wholes = np.arange(len(marks)), dict(enumerate(marks))
    for cost, i, j in costs:
        a, b = int(owner[i]), int(owner[j])
        if cost <= 2 and a != b and _cost_of_joining(wholes[a], wholes[b], style) <= 1:
            pixels = np.hstack([wholes[a].pixels, wholes.pop(b).pixels])
            wholes[a] = mark_at(wholes[a].view, pixels)
            owner[owner == b] = a
    return list(wholes.values())


def _cost_of_joining(a: Mark, b: Mark, style: Style) -> float:
    """Their distance, as a share of the most that parts of one digit may be apart."""
    short, tall = sorted((a, b), key=lambda mark: mark.height)
    # The rows and the columns that their boxes share. A gap counts as less than 0.
    down, across = (
        min(p.stop, q.stop) - max(p.start, q.start) for p, q in zip(a.box, b.box, strict=True)
    )
    height, width = a.height + b.height - down, a.width + b.width - across
    size = np.clip(tall.height, style.size, 1.25 * style.size)
    if height > max(1.5 * style.size, 1.25 * tall.height) or min(down, across) < -0.4 * size:
        return np.inf
    gap = KDTree(a.pixels.T).query(b.pixels.T)[0].min()
    is_stacked = across > 0.5 * min(a.width, b.width)
    if short.height < (0.45 if is_stacked else 0.35) * size:  # a piece, such as the top of a 5
        # The larger a piece is, the farther away it may lie, so specks stay out.
        share = min(a.shape.sum(), b.shape.sum()) / max(a.shape.sum(), b.shape.sum())
        return gap / (1 + size * min(0.35 if is_stacked else 0.25, 0.04 + 1.5 * share))
    # One above the other, like the halves of an 8.
    if down < 0.5 * short.height or (is_stacked and short.height < 0.6 * tall.height):
        return gap / (1 + 0.25 * size)
    # Side by side, a mark with a loop is a whole digit.
    if (
        width > 0.85 * size
        or short.has_loop
        or (tall.has_loop and short.height > 0.6 * tall.height)
    ):
        return np.inf
    # One stroke of a 4 is shorter than the other. The halves of a 0 nearly meet, unlike two 1s.
    return gap / (1 + (0.15 if short.height < 0.75 * tall.height else 0.08) * size)
