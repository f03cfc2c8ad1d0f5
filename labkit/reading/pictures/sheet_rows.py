"""Put digits in reading order, though the rows slope and wander."""

import numpy as np
from scipy.spatial import KDTree

from labkit._engine import Array
from labkit._engine.language import say
from labkit.reading.pictures.mark import Mark

STEEPEST_ROW = 0.45  # about 24 degrees


class TurnedPage(ValueError):
    """The writing is not upright."""


def refuse_if_turned(marks: list[Mark]) -> None:
    """Raise TurnedPage unless the digits are tall, and their neighbours lie in rows or columns."""
    if len(marks) < 4:
        return
    down, across = np.array([mark.pixels.var(axis=1) for mark in marks]).T
    tallness = np.mean((down - across) / (down + across))  # 0.2 to 0.7 on upright pages
    centers = np.array([mark.center for mark in marks])
    angles = np.arctan2(*(centers[KDTree(centers).query(centers, 2)[1][:, 1]] - centers).T)
    beside = np.cos(2 * angles).mean()  # 1 if neighbours are in rows, and -1 if in columns
    in_line = np.cos(4 * angles).mean()  # 1 for rows or columns, and -1 for diagonals
    if tallness + min(0.2 * beside, in_line) < -0.1:
        raise TurnedPage(say("The page seems to lie on its side or at a slant. Turn it upright."))


def in_rows(digits: list[Mark]) -> list[list[Mark]]:
    """Rows from the top, each from the left."""
    centers = np.array([digit.center for digit in digits])
    heights = np.array([digit.height for digit in digits])
    y, x = centers.T
    level = y - _slope(centers) * x
    # For each pair of digits, in units of the taller one's height:
    down, across = (
        np.abs(p - p[:, None]) / np.maximum(heights, heights[:, None]) for p in (level, x)
    )
    is_stacked = down > 0.7 + STEEPEST_ROW * across
    pairs = np.argwhere(np.triu(down <= 0.7 + STEEPEST_ROW * across.clip(max=4), 1))
    # Neighbours are joined, the closest first, so a row may bend or slope unlike the others.
    # But two parts are never joined if a digit of one stands above a digit of the other.
    owner, rows = list(range(len(digits))), {i: [i] for i in range(len(digits))}
    for i, j in pairs[np.argsort((across + 4 * down)[*pairs.T])].tolist():
        a, b = owner[i], owner[j]
        if a != b and not is_stacked[a, b]:
            is_stacked[a] = is_stacked[:, a] = is_stacked[a] | is_stacked[b]
            rows[a] += rows.pop(b)
            for member in rows[a]:
                owner[member] = a
    from_top = sorted(rows.values(), key=lambda row: level[row].mean())
    return [[digits[i] for i in sorted(row, key=lambda i: x[i])] for row in from_top]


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
