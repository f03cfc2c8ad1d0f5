"""Each point's nearest centre, followed cheaply while k-means moves the centres.

For each point we remember that its own centre is at most so far away, and each rival at least
so far. A centre that moves can change its distance to any point by no more than that move. So
while the loosened bounds still favour its own centre, a point need not be looked at. (The idea
is C. Elkan's, 2003.) Late in a run that spares nearly all of them.
"""

import numpy as np

from labkit.cores import N_THREADS, map_blocks, rows_per_block
from labkit.search.exact import squared_distances
from labkit.search.screen import Screen
from labkit.validation import Array

MOST_BOUNDS = 64  # for each point; with more centres than this, several share one bound
SAFETY = 1 - 1e-6  # keeps a lower bound low enough when it is rounded to float32


class CenterTracker:
    """Assigns `(n, features)` points to `k` centres. Ties go to the lowest index."""

    def __init__(self, points: Array, k: int) -> None:
        self._points = points
        self._screen = Screen(points, np.float32)
        self._rows = self._screen.as_points(points)
        self._groups = np.arange(0, k, -(-k // MOST_BOUNDS))  # where each group of centres begins
        self._clusters = np.zeros(len(points), np.intp)
        # Bounds are stored relative to how far the centres had travelled when they were found,
        # so that a move changes k mileages and not n × k bounds.
        self._mileage = np.zeros(k)
        self._group_mileage = np.zeros((len(self._groups), 1))
        self._at_most = np.full(len(points), np.inf)
        self._at_least = np.zeros((len(self._groups), len(points)), np.float32)
        self._centers: Array | None = None

    def assign(self, centers: Array) -> Array:
        """Return `(n,)`: the index of each point's nearest row of `(k, features)` `centers`."""
        if self._centers is not None:
            moves = np.linalg.norm(centers - self._centers, axis=1) / self._screen.unit
            self._mileage += moves
            self._group_mileage[:, 0] += np.maximum.reduceat(moves, self._groups)
        self._centers = centers.copy()
        center_rows = self._screen.as_queries(centers)
        step = rows_per_block(self._screen.width + len(centers), 2**19)

        @np.errstate(over="ignore", invalid="ignore")  # an overflow gives NaN, which is doubtful
        def assign_block(block: slice) -> None:
            travelled = (self._group_mileage / SAFETY).astype(np.float32)
            rival = (self._at_least[:, block] - travelled).min(axis=0)
            own = self._at_most[block] + self._mileage.take(self._clusters[block])
            doubtful = block.start + np.flatnonzero(~(own < rival))
            for start in range(0, len(doubtful), step):
                self._look_at(doubtful[start : start + step], centers, center_rows)

        n = len(self._points)
        map_blocks(assign_block, n, int(np.clip(-(-n // N_THREADS), 4096, 32768)))
        return self._clusters.copy()

    def _look_at(self, points: Array, centers: Array, center_rows: Array) -> None:
        """Find these points' nearest centres, and renew their bounds."""
        rows, each = self._rows.take(points, axis=0), np.arange(len(points))
        bounds = center_rows @ rows.T  # (k, points)
        lowest, nearest = bounds.min(axis=0), self._clusters[points]
        leaving = np.flatnonzero(bounds[nearest, each] != lowest)
        nearest[leaving] = bounds[:, leaving].argmin(axis=0)
        bounds[nearest, each] = np.inf

        # A bound is too low by at most twice the rounding. Adding that gives an upper bound.
        lengths = np.abs(rows[:, -1] + center_rows[nearest, -2])
        at_most = lowest + 3 * self._screen.rounding * lengths + 1e-30
        too_close = np.flatnonzero(~(at_most < bounds.min(axis=0)) | ~np.isfinite(lengths))
        if len(too_close):
            i, j = np.meshgrid(points[too_close], np.arange(len(centers)), indexing="ij")
            squares = squared_distances(self._points, i.ravel(), centers, j.ravel())
            nearest[too_close] = squares.reshape(i.shape).argmin(axis=1)
            at_most[too_close] = np.inf  # so it is looked at again next time

        if len(self._groups) < len(centers):
            bounds = np.minimum.reduceat(bounds, self._groups)
        at_least = np.sqrt(np.maximum(bounds, 0, out=bounds), out=bounds)
        at_least += self._group_mileage.astype(np.float32)
        at_least *= SAFETY
        self._at_least[:, points] = at_least
        self._at_most[points] = np.sqrt(at_most) - self._mileage[nearest]
        self._clusters[points] = nearest
