"""The k nearest points to each query, exactly, without ever holding all the distances.

For a block of queries at a time:

1. compute a lower bound on the distance to every point (see `screen`);
2. measure the few points with the lowest bounds: the k-th best of them sets a limit;
3. measure every point whose bound is within that limit. No other can be among the k nearest.
"""

from threading import local

import numpy as np

from labkit.cores import map_blocks, one_blas_thread
from labkit.search.exact import squared_distances
from labkit.search.screen import Screen
from labkit.validation import Array

BLOCK_SIZE = 128  # queries at a time: enough for an efficient product
MOST_BOUNDS = 2**23  # held by one thread at a time: 32 MB
MOST_NEIGHBORS = 2**28  # in one answer: 4 GB
TILE_SIZE = 1024  # points in one product, so that its result is still in the cache when it is read
MEASURING_COST = 200  # measuring one pair takes as long as this many bounds in a product

# From the quickest to the most careful. A screen that lets too many points through, such as
# float32 on tight clusters far apart, hands the block on to the next.
SHORT, FULL, CAREFUL = range(3)


class NeighborSearch:
    """Searches `(n, features)` points by Euclidean distance. Ties go to the lowest index."""

    def __init__(self, points: Array) -> None:
        self._points = np.ascontiguousarray(points)
        self._indexes: dict[int, _Index] = {}

    def nearest(self, queries: Array | None, k: int) -> tuple[Array, Array]:
        """Return `(distances, indices)`, both `(m, k)`, nearest first.

        With `queries=None` each point is a query, and is left out by its index.
        """
        leave_out = queries is None
        queries = self._points if queries is None else np.ascontiguousarray(queries)
        if len(queries) * k > MOST_NEIGHBORS:
            raise ValueError(
                f"{k:,} neighbours for each of {len(queries):,} samples are more than "
                f"{MOST_NEIGHBORS:,} in all. Choose a smaller k, or pass fewer samples at a time."
            )
        squares, indices = self._search(queries, k + leave_out)
        if leave_out:
            # Among repeated rows a point may be anywhere in its own list, or beyond its end.
            is_self = indices == np.arange(len(queries))[:, None]
            is_self[:, -1] |= ~is_self.any(axis=1)
            squares, indices = squares[~is_self].reshape(-1, k), indices[~is_self].reshape(-1, k)
        return np.sqrt(squares), indices

    def _search(self, queries: Array, k: int) -> tuple[Array, Array]:
        n, d = self._points.shape
        squares, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
        shorten = SHORT in self._indexes or _worth_shortening(len(queries), n, d)
        waiting = np.arange(len(queries))
        for level in range(SHORT if shorten else FULL, CAREFUL + 1):
            with one_blas_thread():
                waiting = self._index(level, k).answer(queries, waiting, squares, indices)
            if len(waiting) == 0:
                break
        return squares, indices

    def _index(self, level: int, k: int) -> "_Index":
        if level == CAREFUL:
            return _Index(self._points, level, _first_copies(self._points, k))
        if level not in self._indexes:
            self._indexes[level] = _Index(self._points, level)
        return self._indexes[level]


def _worth_shortening(n_queries: int, n_points: int, n_features: int) -> bool:
    """Whether the search is large enough to earn back the cost of finding the principal axes."""
    return n_features >= 48 and n_queries > 500 and n_queries * n_points > 50 * n_features**2


class _Index:
    """The points as one screen sees them, padded so that they can be cut into equal tiles."""

    def __init__(self, points: Array, level: int, subset: Array | None = None) -> None:
        self.points = points if subset is None else points[subset]
        self.subset = subset
        self.may_give_up = level != CAREFUL
        dtype = np.float64 if level == CAREFUL else np.float32
        self.screen = Screen(self.points, dtype, shorten=level == SHORT)
        self.rows = self.screen.as_points(self.points)
        self.usable = self.screen.can_hold(self.rows)

    def answer(self, queries: Array, waiting: Array, squares: Array, indices: Array) -> Array:
        """Fill in the `waiting` rows of `(m, k)` `squares` and `indices`; return those left."""
        n, k = len(self.points), squares.shape[1]
        # A tile must be wide enough to offer several first guesses for each neighbour.
        n_tiles = -(-n // max(TILE_SIZE, 8 * k))
        shape = (
            n_tiles,
            min(len(waiting), BLOCK_SIZE, max(16, MOST_BOUNDS // n)),
            -(-n // n_tiles),
        )
        scratch = local()  # reused, because fresh memory is slow to touch
        gave_up: list[bool] = []

        def answer_block(block: slice) -> Array:
            if not hasattr(scratch, "bounds"):
                scratch.bounds = np.empty(shape, self.rows.dtype)
            asked, found = waiting[block], None
            if sum(gave_up) < 3 + len(gave_up) / 2:  # a screen that mostly fails is dropped
                found = self._nearest(queries[asked], k, scratch.bounds[:, : len(asked)])
                gave_up.append(found is None)
            if found is None:
                return asked
            squares[asked] = found[0]
            indices[asked] = found[1] if self.subset is None else self.subset[found[1]]
            return asked[:0]

        return np.concatenate(map_blocks(answer_block, len(waiting), shape[1], "Searching"))

    def _nearest(self, Q: Array, k: int, bounds: Array) -> tuple[Array, Array] | None:
        """`(squares, indices)` for one block; `bounds` is scratch, `(tiles, len(Q), tile size)`."""
        query_rows = self.screen.as_queries(Q)
        if self.may_give_up and not (self.usable and self.screen.can_hold(query_rows)):
            return None
        lowest = self._fill_bounds(query_rows, bounds)
        limits = self._limits(Q, k, bounds, lowest)

        # Only columns whose lowest bound is within the limit need a second look.
        tile_size = bounds.shape[2]
        query, column = np.divmod(np.flatnonzero(lowest <= limits[:, None]), tile_size)
        affordable = len(Q) * (16 * k + len(self.points) / MEASURING_COST)
        if self.may_give_up and len(query) > affordable:
            return None
        hit, tile = np.nonzero(limits[query, None] >= bounds[:, query, column].T)
        query, point = query[hit], tile * tile_size + column[hit]

        squares = squared_distances(Q, query, self.points, point)
        order = np.lexsort((point, squares, query))
        best = order[np.searchsorted(query, np.arange(len(Q)))[:, None] + np.arange(k)]
        return squares[best], point[best]

    def _fill_bounds(self, query_rows: Array, bounds: Array) -> Array:
        """Fill `bounds`, and return `(queries, tile size)`: the lowest in each column of tiles."""
        tile_size = bounds.shape[2]
        lowest = np.full(bounds.shape[1:], np.inf, bounds.dtype)
        for number, tile in enumerate(bounds):
            rows = self.rows[number * tile_size : (number + 1) * tile_size]
            np.matmul(query_rows, rows.T, out=tile[:, : len(rows)])
            tile[:, len(rows) :] = np.inf
            np.minimum(lowest, tile, out=lowest)
        return lowest

    def _limits(self, Q: Array, k: int, bounds: Array, lowest: Array) -> Array:
        """`(queries,)`: a bound that the k nearest points cannot exceed, from k or more guesses."""
        each = np.arange(len(Q))[:, None]
        columns = _smallest(lowest, min(k + 1 + k // 2, lowest.shape[1]))
        guesses = bounds[:, each, columns].argmin(axis=0) * bounds.shape[2] + columns
        squares = squared_distances(Q, each.repeat(columns.shape[1]), self.points, guesses.ravel())
        kth = np.sort(squares.reshape(guesses.shape), axis=1)[:, k - 1]
        return (kth / self.screen.unit**2 * (1 + self.screen.rounding)).astype(bounds.dtype)


def _smallest(values: Array, count: int) -> Array:
    """`(m, count)`: the columns of the smallest values in each row of `(m, width)`."""
    if count > 16:
        return np.argpartition(values, count - 1, axis=1)[:, :count]
    # A few passes of argmin are quicker than one partition.
    values, columns = values.copy(), np.empty((len(values), count), np.intp)
    for rank in range(count):
        columns[:, rank] = values.argmin(axis=1)
        values[np.arange(len(values)), columns[:, rank]] = np.inf
    return columns


def _first_copies(points: Array, k: int) -> Array:
    """The indices of all rows but the repeats beyond the k-th, which lose every tie."""
    as_bytes = points.view(np.dtype((np.void, points.itemsize * points.shape[1]))).ravel()
    order = np.argsort(as_bytes, kind="stable")
    surplus = np.zeros(len(points), bool)
    surplus[order[k:]] = as_bytes[order[k:]] == as_bytes[order[:-k]]
    return np.flatnonzero(~surplus)
