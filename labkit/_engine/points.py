"""The steps of k-means, each giving the plain formula's answer from as little work as it can."""

from functools import cached_property

import numpy as np

from labkit._engine import Array
from labkit._engine.search.exact import nearest_row, squared_distances
from labkit._engine.search.lower_bounds import middle_of
from labkit._engine.threads import blocks_of, map_blocks, one_blas_thread, rows_per_block

LEAST_SHARE = 1e-4  # a difference below this share of its terms is spoilt by rounding
FEW_NUMBERS = 2**17  # up to this size of the data and its distance table, no point is skipped


class Points:
    """`(n, features)` points. Calls are quickest when the centres have moved little."""

    def __init__(self, X: Array) -> None:
        self.X = np.ascontiguousarray(X)
        self._middle = middle_of(X, np.float32)
        self._centers = np.zeros(0)  # those of the last assignment
        self._clusters, self._seconds = np.zeros((2, len(X)), np.intp)  # the two nearest centres
        self._leads = np.zeros((2, len(X)))
        self._summed: Array | None = None  # the clusters that these sums and counts are of
        self._sums = self._counts = np.zeros(0)
        self._squares = 0.0  # the sum of every |x|²

    def assign_clusters(self, centers: Array) -> Array:
        """`(n,)`: the index of each point's nearest row of `centers`; in a tie, the lowest.

        A point's two leads are how much farther than its own centre (1) the second nearest and (2)
        all others are. It is skipped until the centres' moves use up a lead (G. Hamerly, 2010).
        """
        if max(self.X.size, len(self.X) * len(centers)) <= FEW_NUMBERS:
            with one_blas_thread():
                return self._nearest(np.arange(len(self.X)), self._rows, centers)[0]
        if centers.shape == self._centers.shape:
            moves = np.linalg.norm(centers - self._centers, axis=1)
            self._leads -= moves.take(self._clusters)
            self._leads[0] -= moves.take(self._seconds)
            self._leads[1] -= moves.max()
        else:
            self._leads[:] = 0
        self._centers, rows = centers.copy(), self._rows
        doubtful = np.flatnonzero(~(self._leads > 0).all(axis=0))

        @np.errstate(all="ignore")
        def look_at(block: slice) -> None:
            some = doubtful[block]
            own, squares, error = self._nearest(some, rows.take(some, axis=0), centers)
            k, each = len(centers), np.arange(len(some))
            nearest, squares[own, each] = np.sqrt(squares[own, each] + error), np.inf
            # After a tie this may be any centre, but the leads are still valid.
            second = _index_of(squares == squares.min(axis=0)) % k
            self._leads[0, some] = np.sqrt(squares[second, each] - error) - nearest
            squares[second, each] = np.inf
            self._leads[1, some] = np.sqrt(squares.min(axis=0) - error) - nearest
            self._clusters[some], self._seconds[some] = own, second

        map_blocks(look_at, len(doubtful), rows_per_block(rows.shape[1] + len(centers), 2**17))
        return self._clusters.copy()

    def update_centers(self, clusters: Array, centers: Array) -> Array:
        """`(k, features)`: each cluster's mean, or for an empty one its row of `centers`."""
        self._sum_up(clusters, len(centers))
        counts = self._counts[:, None]
        return np.divide(self._sums, counts, out=centers.astype(float), where=counts > 0)

    def inertia(self, centers: Array, clusters: Array) -> float:
        """The sum of |x − c|², from each point to the centre of its cluster."""
        self._sum_up(clusters, len(centers))
        # |x − c|² = |x|² − c·(2x − c), and the sums of x are already known.
        saved = 2 * np.vdot(centers, self._sums) - self._counts @ np.vecdot(centers, centers)
        if self._squares - saved > LEAST_SHARE * self._squares:
            return float(self._squares - saved)
        return float(squared_distances(self.X, np.arange(len(self.X)), centers, clusters).sum())

    def lower(self, squares: Array, center: Array) -> Array:
        """`(n,)`: for each point, the smaller of its entry in `squares` and |x − center|²."""
        squares, rows = squares.copy(), self._rows

        @np.errstate(all="ignore")
        def look_at(block: slice) -> None:
            estimates, error = self._estimates(rows[block], center[None])
            near = block.start + np.flatnonzero(~(estimates[0] - error >= squares[block]))
            measured = squared_distances(self.X, near, center[None], np.zeros_like(near))
            squares[near] = np.minimum(squares[near], measured)

        map_blocks(look_at, len(squares), rows_per_block(rows.shape[1], 2**21))
        return squares

    @cached_property
    def _rows(self) -> Array:
        """`(n, features + 2)` in float32: [x, 1, |x|²], with x measured from the data's middle."""
        rows = np.empty((len(self.X), self.X.shape[1] + 2), np.float32)

        @np.errstate(over="ignore")
        def write(block: slice) -> None:
            x = np.subtract(self.X[block], self._middle, out=rows[block, :-2])
            rows[block, -2], rows[block, -1] = 1, np.vecdot(x, x)

        map_blocks(write, len(rows), rows_per_block(rows.shape[1]))
        return rows

    def _estimates(self, rows: Array, centers: Array) -> tuple[Array, Array]:
        """`(k, m)` squared distances from one product, and `(m,)` limits on their rounding."""
        c, columns = centers - self._middle, np.ones((len(centers), rows.shape[1]), np.float32)
        columns[:, :-2], columns[:, -2] = -2 * c, np.vecdot(c, c)
        sizes = 8 * (rows[:, -1] + (columns[:, -2].max() + 1e-30))  # infinite near an overflow
        return columns @ rows.T, sizes * ((c.shape[1] + 8) * 2**-25)

    @np.errstate(all="ignore")
    def _nearest(self, points: Array, rows: Array, centers: Array) -> tuple[Array, Array, Array]:
        """The `(m,)` nearest centres of these points, and the `_estimates` for their `rows`."""
        squares, error = self._estimates(rows, centers)
        if not error.max() < np.inf:
            return nearest_row(self.X, points, centers), squares, error
        possible = squares <= squares.min(axis=0) + 2 * error
        nearest = _index_of(possible)
        if np.count_nonzero(possible) > len(rows):
            close = np.flatnonzero(np.add.reduce(possible, dtype=np.int32) > 1)
            nearest[close] = nearest_row(self.X, points[close], centers)
        return nearest, squares, error

    def _sum_up(self, clusters: Array, k: int) -> None:
        """Bring the sums up to date. Late passes move few points, so only those are read."""
        known = self._summed if len(self._counts) == k else None
        moved = clusters if known is None else (clusters != known).nonzero()[0]
        if len(moved) == 0:
            return
        size = rows_per_block(k + self.X.shape[1], 2**15)
        with one_blas_thread():
            if known is None or 2 * len(moved) > len(clusters):
                # Sum from zero, so that rounding errors of the last run do not affect a new one.
                self._sums, self._counts = np.zeros((k, self.X.shape[1])), np.zeros(k)
                self._squares = 0.0
                for block in blocks_of(len(clusters), size):
                    rows = self.X[block].astype(np.float64, copy=False)
                    self._squares += np.vdot(rows, rows)
                    self._add(rows, clusters[block])
            else:
                for some in (moved[block] for block in blocks_of(len(moved), size)):
                    self._add(self.X.take(some, axis=0), clusters[some], left=known[some])
        self._summed = clusters.copy()

    def _add(self, rows: Array, joined: Array, left: Array | None = None) -> None:
        numbers = np.arange(len(self._counts))[:, None]
        change = (joined == numbers).astype(np.float64)  # (k, rows)
        if left is not None:
            change -= left == numbers
        self._sums += change @ rows.astype(np.float64, copy=False)
        self._counts += change.sum(axis=1)


def _index_of(marks: Array) -> Array:
    """`(m,)`: the marked row in each column of `(k, m)`, if it has one. `argmax` is far slower."""
    return (np.arange(len(marks), dtype=np.float32) @ marks).astype(np.intp)
