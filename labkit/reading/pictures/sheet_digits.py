"""Make digits of strokes: join the loose ones, and cut apart neighbours that touch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from labkit._engine import Array
from labkit.reading.pictures.as_mnist import in_mnist_style
from labkit.reading.pictures.mark import Box, Mark, joined
from labkit.reading.pictures.neighbours import are_two_digits, gap_between, overlaps
from labkit.reading.pictures.sheet_writing import Hand, Writing

NEIGHBOURS_TRIED = 6
SIDEWAYS = "The page seems to lie on its side. Turn the picture upright, and save it again."


@dataclass(eq=False)
class Digit:
    box: Box  # where it is in the picture
    ink: Array  # (rows, columns), 0 to 1: its strokes alone, cropped

    @property
    def height(self) -> int:
        return self.box[0].stop - self.box[0].start

    @property
    def width(self) -> int:
        return self.box[1].stop - self.box[1].start

    @property
    def center(self) -> tuple[float, float]:
        """`(y, x)` of the middle of its box."""
        return self.box[0].start + self.height / 2, self.box[1].start + self.width / 2

    @cached_property
    def image(self) -> Array:
        """uint8 `(28, 28)`, like MNIST's."""
        return in_mnist_style(self.ink)


def digits_from(writing: Writing) -> list[Digit]:
    """The digits that the strokes make, in no order."""
    marks, hand = writing
    large = [mark for mark in marks if 0.6 < mark.size / hand.size < 1.5]
    if len(large) >= 8 and np.mean([mark.width > 1.1 * mark.height for mark in large]) > 0.6:
        raise ValueError(SIDEWAYS)
    marks = [mark for mark in _join_strokes(marks, hand) if _is_digit(mark, hand)]
    marks = _on_the_page(marks, hand) if marks else []
    if not marks:
        return []
    height = float(np.median([mark.height for mark in marks]))
    # Where digits are written far apart, a wide mark is more likely to be a wide digit.
    centers = [mark.center for mark in marks]
    spacing = np.median(KDTree(centers).query(centers, [2])[0])
    widest = float(np.clip(1.15 * spacing, 1.1 * height, 1.35 * height))
    usual_ink = np.median([mark.shape.sum() for mark in marks])
    digits = []
    for mark in marks:
        has_ink_for_two = mark.shape.sum() > 1.7 * usual_ink
        parts = _cut_apart(mark, 1.1 * height if has_ink_for_two else widest, height)
        digits += [Digit(part.box, part.ink()) for part in parts]
    return digits


def _join_strokes(marks: list[Mark], hand: Hand) -> list[Mark]:
    """Join pairs that can be one digit, the likeliest first."""
    if len(marks) < 2:
        return marks
    centers = [mark.center for mark in marks]
    nearest = KDTree(centers).query(centers, min(NEIGHBOURS_TRIED + 1, len(marks)))[1]
    pairs = {(min(i, j), max(i, j)) for i, row in enumerate(nearest) for j in row if i != j}
    costs = sorted((_cost_of_joining(marks[i], marks[j], hand), i, j) for i, j in pairs)
    owner, wholes = np.arange(len(marks)), dict(enumerate(marks))
    for cost, i, j in costs:
        if cost > 2:
            break
        a, b = int(owner[i]), int(owner[j])
        if a != b and _cost_of_joining(wholes[a], wholes[b], hand) <= 1:
            wholes[a] = joined(wholes[a], wholes.pop(b))
            owner[owner == b] = a
    return list(wholes.values())


def _cost_of_joining(a: Mark, b: Mark, hand: Hand) -> float:
    """Their distance, as a share of the most that parts of one digit may be apart."""
    short, tall = sorted((a, b), key=lambda mark: mark.height)
    down, across = overlaps(a, b)
    height, width = a.height + b.height - down, a.width + b.width - across
    size = max(hand.size, tall.height)
    if height > max(1.5 * hand.size, 1.25 * tall.height) or min(down, across) < -0.4 * size:
        return np.inf
    is_stacked = across > 0.5 * min(a.width, b.width)
    if short.height < (0.45 if is_stacked else 0.35) * size:  # a piece, such as the top of a 5
        share = min(a.shape.sum(), b.shape.sum()) / max(a.shape.sum(), b.shape.sum())
        allowed = min(0.35 if is_stacked else 0.25, 0.04 + 1.5 * share)
    elif are_two_digits(a, b) or width > 1.05 * size:
        return np.inf
    else:  # halves, as of a 4 or an 8
        allowed = 0.25 if is_stacked else 0.15
    return gap_between(a, b) / (1 + allowed * size)


def _is_digit(mark: Mark, hand: Hand) -> bool:
    """Whether it is more than a speck, a dash, a comma or something beside the page."""
    if mark.height < 0.35 * hand.size or mark.height > 3 * hand.size:
        return False
    is_doubtful = mark.height < 0.55 * hand.size or mark.share_at_edge > 0
    if is_doubtful and (mark.strength < 0.6 * hand.strength or mark.size < 2.2 * hand.pen):
        return False
    if mark.height < 0.5 * hand.size and mark.width > 1.5 * mark.height:
        return False
    return mark.stands_alone


def _on_the_page(marks: list[Mark], hand: Hand) -> list[Mark]:
    """Leave out marks on the table. A digit in a shadow is as dark, but looks like its fellows."""
    light = np.array([mark.view.light[mark.box].min() for mark in marks])
    usual = np.quantile(light, 0.5, weights=[m.contrast**2 for m in marks], method="inverted_cdf")
    is_lit = light > 0.8 * usual
    is_alike = [m.contrast > 0.6 * hand.contrast and m.size > 0.6 * hand.size for m in marks]
    kept = np.flatnonzero(is_lit | is_alike)
    tree = KDTree(np.array([mark.center for mark in marks])[kept])
    groups = connected_components(tree.sparse_distance_matrix(tree, 3 * hand.size))[1]
    is_writing = (np.bincount(groups) >= 3) | (np.bincount(groups, is_lit[kept]) > 0)
    return [marks[i] for i in kept[is_writing[groups]]]


def _cut_apart(mark: Mark, widest: float, height: float) -> list[Mark]:
    """Cut a mark broader than `widest` into digits `height` tall, through the fewest strokes."""
    if mark.width <= max(widest, mark.height):
        return [mark]
    count = max(2, round(mark.width / (0.75 * height)))
    share = mark.width / count
    y, x = np.nonzero(mark.shape)
    places = np.arange(round(0.45 * share), round(1.55 * share))
    cuts = []
    for slant in -0.15, 0, 0.15, 0.3:
        column = np.rint(x + slant * (y - mark.height / 2)).astype(int).clip(0)
        upright = np.zeros((mark.height + 1, mark.width + mark.height), bool)
        upright[y + 1, column] = True
        strokes = np.sum(upright[1:] & ~upright[:-1], axis=0)
        severed = (0.1 * strokes + 0.3 * upright.mean(axis=0))[places]
        costs = severed + 0.25 * np.abs(places / share - 1) + 0.1 * abs(slant)
        cuts.append((costs.min(), column < places[costs.argmin()]))
    is_left = min(cuts, key=lambda cut: cut[0])[1]
    # The long foot of a 2, or the top of a 5, is wide but not tall.
    least = max(0.55 * mark.height, 0.65 * height)
    if any(not side.any() or np.ptp(y[side]) < least for side in (is_left, ~is_left)):
        return [mark]
    left, right = (mark.part(y[side], x[side]) for side in (is_left, ~is_left))
    return [left, *_cut_apart(right, widest, height)]
