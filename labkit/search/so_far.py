"""Each point's distance to the nearest of a growing set of centres, as k-means++ needs it."""

import numpy as np

from labkit.cores import map_blocks, rows_per_block
from labkit.search.exact import squared_distances
from labkit.search.screen import Screen
from labkit.validation import Array


class NearestSoFar:
    """`squares`, `(n,)`, holds the squared distances from the `(n, features)` points."""

    def __init__(self, points: Array) -> None:
        self.squares = np.full(len(points), np.inf)
        self._points = points
        self._screen = Screen(points, np.float32)
        self._rows = self._screen.as_points(points)

    def add(self, index: int) -> None:
        """Make point `index` a centre. Only those that it may be nearest to are measured."""
        center = self._points[index : index + 1]
        query = self._screen.as_queries(center)[0]

        @np.errstate(over="ignore", invalid="ignore")
        def update(block: slice) -> None:
            bounds = (self._rows[block] @ query) * np.float64(self._screen.unit) ** 2
            ruled_out = np.isfinite(bounds) & (bounds >= self.squares[block])
            near = block.start + np.flatnonzero(~ruled_out)
            newest = squared_distances(self._points, near, center, np.zeros_like(near))
            self.squares[near] = np.minimum(self.squares[near], newest)

        map_blocks(update, len(self._points), rows_per_block(len(query), 2**21))
