"""Put digits in reading order, though the rows slope and wander."""

import numpy as np
from scipy.spatial import KDTree

from labkit._engine import Array
from labkit.reading.pictures.sheet_digits import Digit

STEEPEST_ROW = 0.45  # about 24 degrees


def in_rows(digits: list[Digit]) -> list[list[Digit]]:
    """Rows from the top, each from the left."""
    if not digits:
        return []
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
