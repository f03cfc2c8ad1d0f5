"""Each point's nearest centre, followed cheaply while k-means moves the centres.

Call a point's *lead* the distance to its second nearest centre minus that to its nearest. When
the centres move, the lead shrinks by no more than its own centre's move plus the largest move
of another. While some lead is left, the point cannot have changed cluster and is not looked at.
(This is the idea of G. Hamerly's "Making k-means even faster", 2010.)
"""

import numpy as np

from labkit.cores import rows_per_block
from labkit.search.exact import squared_distances
from labkit.search.screen import Screen
from labkit.validation import Array


class CenterTracker:
    """Assigns `(n, features)` points to centres. Ties go to the lowest index."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self._screen = Screen(points, np.float32)
        self._rows = self._screen.as_points(points)
        self._squared_lengths = self._rows[:, -1].copy()
        self._clusters = np.zeros(len(points), np.intp)
        self._leads = np.zeros(len(points))
        self._centers: Array | None = None

    def assign(self, centers: Array) -> Array:
        """Return `(n,)`: the index of each point's nearest row of `(k, features)` `centers`."""
        if self._centers is not None:
            moves = np.linalg.norm(centers - self._centers, axis=1) / self._screen.unit
            second_largest, largest = np.sort(np.append(moves, 0))[-2:]
            others = np.where(moves == largest, second_largest, largest)
            self._leads -= (moves + others)[self._clusters]
        self._centers = centers.copy()
        center_rows = self._screen.as_queries(centers)
        doubtful = np.flatnonzero(self._leads <= 0)
        step = rows_per_block(self._screen.width + len(centers), 2**18)
        for start in range(0, len(doubtful), step):
            self._look_at(doubtful[start : start + step], centers, center_rows)
        return self._clusters.copy()

    @np.errstate(over="ignore", invalid="ignore")  # an overflow gives NaN, which is no lead
    def _look_at(self, points: Array, centers: Array, center_rows: Array) -> None:
        bounds = self._rows.take(points, axis=0) @ center_rows.T
        each = np.arange(len(points))
        nearest = bounds.argmin(axis=1)
        # A bound is too low by at most twice the rounding; adding that gives an upper bound.
        lengths = self._squared_lengths[points] + center_rows[nearest, -2]
        at_most = bounds[each, nearest] + 3 * self._screen.rounding * np.abs(lengths)
        bounds[each, nearest] = np.inf
        second = bounds[each, bounds.argmin(axis=1)]
        leads = np.sqrt(np.maximum(second, 0)) - np.sqrt(at_most)

        too_close = np.flatnonzero(~(leads > 0))
        if len(too_close):
            i, j = np.repeat(points[too_close], len(centers)), np.arange(len(centers))
            squares = squared_distances(self._points, i, centers, np.tile(j, len(too_close)))
            nearest[too_close] = squares.reshape(-1, len(centers)).argmin(axis=1)
            leads[too_close] = 0
        self._clusters[points], self._leads[points] = nearest, leads
