"""Put digits in reading order, though the rows slope and wander."""

import numpy as np
from scipy.spatial import KDTree

from labkit._engine import Array
from labkit.reading.pictures.mark import Mark

STEEPEST_ROW = 0.45  # about 24 degrees


class TurnedPage(ValueError):
    """The writing is not upright."""


def refuse_if_turned(marks: list[Mark]) -> None:
    """Upright digits are tall, and the nearest to each is beside it, or else above or below it."""
    if len(marks) < 4:
        return
    down, across = np.array([mark.pixels.var(axis=1) for mark in marks]).T
    tallness = np.mean((down - across) / (down + across))  # 0.2 to 0.7 on upright pages
    centers = np.array([mark.center for mark in marks])
    angles = np.arctan2(*(centers[KDTree(centers).query(centers, 2)[1][:, 1]] - centers).T)
    beside = np.cos(2 * angles).mean()  # 1 if neighbours are in rows, and -1 if in columns
    in_line = np.cos(4 * angles).mean()  # 1 for rows or columns, and -1 for diagonals
    if tallness + min(0.2 * beside, in_line) < -0.1:
        raise TurnedPage(
            "The page seems to lie on its side or at a slant. "
            "Turn the picture upright, and save it again."
        )


def in_rows(digits: list[Mark]) -> list[list[Mark]]:
    """Rows from the top, each from the left."""
    centers = np.array([digit.center for digit in digits])
    heights = np.array([digit.height for digit in digits])
    y, x = centers.T
    level = y - _slope(centers) * x
    rows: list[list[int]] = []
    # Each row is followed by its last few digits, so it may bend, or slope unlike the others.
    row_levels, row_heights, row_places, trends = np.zeros((4, len(digits)))
    for i in np.argsort(x):
        begun = slice(len(rows))
        drops = level[i] - row_levels[begun]
        steps = x[i] - row_places[begun]
        expected = trends[begun] * steps * (steps < 6 * row_heights[begun])
        misses = np.minimum(np.abs(drops), np.abs(drops - expected))
        misses /= np.maximum(row_heights[begun], heights[i])
        if rows and misses.min() < 0.7:
            row = int(misses.argmin())
        else:
            row = len(rows)
            rows.append([])
        rows[row].append(i)
        last = rows[row][-3:]
        row_levels[row], row_heights[row], row_places[row] = np.average(
            [level[last], heights[last], x[last]], axis=1, weights=np.arange(1, len(last) + 1)
        )
        if len(rows[row]) >= 3:
            first = rows[row][-5:][0]
            trends[row] = (level[i] - level[first]) / max(x[i] - x[first], heights[i])
    rows.sort(key=lambda row: level[row].mean())
    return [[digits[i] for i in row] for row in rows]


def _slope(centers: Array) -> float:
    """The usual slope from a digit to its neighbour on the right, given `(n, 2)` of y and x."""
    if len(centers) < 3:
        return 0
    nearest = KDTree(centers).query(centers, min(9, len(centers)))[1]
    down, across = (centers[nearest] - centers[:, None]).transpose(2, 0, 1)
    is_beside = np.abs(down) < STEEPEST_ROW * across
    each = np.flatnonzero(is_beside.any(axis=1))
    first = is_beside[each].argmax(axis=1)
    return float(np.median(down[each, first] / across[each, first])) if len(each) >= 2 else 0
