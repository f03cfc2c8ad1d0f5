"""The k nearest points to each query, exactly, without ever holding all the distances.

For a block of queries at a time:

1. compute a lower bound on the distance to every point, and the lowest in each group of points;
2. measure the best point of each of the best few groups: the k-th of these sets a limit;
3. measure every point whose bound is within that limit. No other can be among the k nearest.
"""

from threading import local

import numpy as np

from labkit._engine import Array
from labkit._engine.language import refusal, say
from labkit._engine.search.exact import squared_distances
from labkit._engine.search.lower_bounds import FREE_AXES, MOST_KEPT, LowerBounds
from labkit._engine.threads import map_blocks, one_blas_thread, rows_per_block

STRIP = 64  # points in one call to BLAS, which has a quicker routine for such small matrices
MOST_RESULTS = 2**28  # in one answer: 4 GB
MEASURING_COST = 200  # measuring one pair takes as long as this many bounds in a product

# The kinds of bound, from the quickest to the most precise. If one rules out too few points, as
# float32 does on tight clusters far apart, the block of queries is left to the next.
SHORT, FULL, PRECISE = range(3)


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
        if len(queries) * k > MOST_RESULTS:
            raise refusal(
                "That is over {n:,} neighbours in all. Lower k, or pass fewer rows.", n=MOST_RESULTS
            )
        with one_blas_thread():
            squares, indices = self._search(queries, k + leave_out)
        if leave_out:
            # Among repeated rows a point may be anywhere in its own list, or beyond its end.
            is_self = indices == np.arange(len(queries))[:, None]
            is_self[:, -1] |= ~is_self.any(axis=1)
            squares, indices = squares[~is_self].reshape(-1, k), indices[~is_self].reshape(-1, k)
        return np.sqrt(squares), indices

    def _search(self, queries: Array, k: int) -> tuple[Array, Array]:
        squares, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
        shorten = SHORT in self._indexes or _worth_shortening(len(queries), *self._points.shape)
        waiting = np.arange(len(queries))
        for kind in [SHORT, FULL] if shorten else [FULL]:
            if kind not in self._indexes:
                self._indexes[kind] = _Index(self._points, kind)
            waiting = self._indexes[kind].answer(queries, waiting, squares, indices)
            if len(waiting) == 0:
                return squares, indices
        kept = _first_copies(self._points, k)
        _Index(self._points[kept], PRECISE).answer(queries, waiting, squares, indices)
        indices[waiting] = kept[indices[waiting]]
        return squares, indices


def _worth_shortening(n_queries: int, n_points: int, n_features: int) -> bool:
    """Whether the search is large enough to earn back the cost of finding the principal axes."""
    can_shorten = MOST_KEPT * n_features > FREE_AXES
    return can_shorten and n_queries > 500 and n_queries * n_points > 50 * n_features**2


class _Index:
    """The points, rewritten for one kind of bound, as `(strips, width, STRIP)`."""

    def __init__(self, points: Array, kind: int) -> None:
        self.points, self.may_give_up = points, kind != PRECISE
        dtype = np.float64 if kind == PRECISE else np.float32
        self.bounds = LowerBounds(points, dtype, shorten=kind == SHORT)
        self.strips = np.empty((-(-len(points) // STRIP), self.bounds.width, STRIP), dtype)

        def write(block: slice) -> None:
            part = points[block.start * STRIP : block.stop * STRIP]
            rows = np.zeros((len(self.strips[block]) * STRIP, self.bounds.width), dtype)
            self.bounds.write_points(part, rows[: len(part)])
            self.strips[block] = rows.reshape(-1, STRIP, self.bounds.width).mT

        map_blocks(write, len(self.strips), rows_per_block(STRIP * points.shape[1]))
        self.usable = self.bounds.can_hold(self.strips)

    def answer(self, queries: Array, waiting: Array, squares: Array, indices: Array) -> Array:
        """Fill in the `waiting` rows of `(m, k)` `squares` and `indices`; return those left."""
        n_strips, k = len(self.strips), squares.shape[1]
        block_size = min(len(waiting), max(64, min(256, 2**23 // len(self.points))))  # about 32 MB
        # The strips are cut into layers. A group is the points at one place in all the layers.
        # With this many groups, two of the k nearest are seldom in the same one.
        length = min(n_strips, max(-(-8 * k // STRIP), round((n_strips / 20) ** 0.5), 1))
        shape = -(-n_strips // length), length, block_size, STRIP
        scratch = local()  # reused, because the first write to new memory is slow
        gave_up: list[bool] = []

        def answer_block(block: slice) -> Array:
            if not hasattr(scratch, "table"):
                scratch.table = np.empty(shape, self.strips.dtype)
            asked, found = waiting[block], None
            if sum(gave_up) < 3 + len(gave_up) / 2:  # stop trying a bound that mostly fails
                found = self._nearest(queries[asked], k, scratch.table[:, :, : len(asked)])
                gave_up.append(found is None)
            if found is None:
                return asked
            squares[asked], indices[asked] = found
            return asked[:0]

        return np.concatenate(map_blocks(answer_block, len(waiting), block_size, say("Searching")))

    def _nearest(self, Q: Array, k: int, table: Array) -> tuple[Array, Array] | None:
        """`(squares, indices)`, both `(len(Q), k)`, by the three steps; None to give up."""
        rows, n = self.bounds.as_queries(Q), len(self.points)
        if self.may_give_up and not (self.usable and self.bounds.can_hold(rows)):
            return None
        lowest = self._fill(table, rows)

        def members(query: Array, group: Array) -> Array:
            return table[:, group // STRIP, query, group % STRIP].T

        count = min(k + (k - 1) // 2, n, lowest.shape[1])
        group = np.argpartition(lowest, count - 1, axis=1)[:, :count].ravel()
        query = np.arange(len(Q)).repeat(count)
        point = group + members(query, group).argmin(axis=1) * lowest.shape[1]
        guesses = squared_distances(Q, query, self.points, point).reshape(len(Q), -1)
        limits = self.bounds.as_limits(np.sort(guesses, axis=1)[:, k - 1])

        query, group = np.nonzero(lowest <= limits[:, None])
        near = members(query, group) <= limits[query, None]
        if self.may_give_up and np.count_nonzero(near) > len(Q) * (16 * k + n / MEASURING_COST):
            return None
        pair, layer = np.nonzero(near)
        query, point = query[pair], group[pair] + layer * lowest.shape[1]
        squares = squared_distances(Q, query, self.points, point)
        order = np.lexsort((point, squares, query))
        best = order[np.searchsorted(query, np.arange(len(Q)))[:, None] + np.arange(k)]
        return squares[best], point[best]

    def _fill(self, table: Array, rows: Array) -> Array:
        """Fill `(layers, length, m, STRIP)` with bounds. Return the lowest, `(m, groups)`."""
        lowest, length = np.full_like(table[0], np.inf), table.shape[1]
        for number, layer in enumerate(table):  # one at a time, while it is in the cache
            strips = self.strips[number * length : (number + 1) * length]
            np.matmul(rows, strips, out=layer[: len(strips)])
            if number == len(table) - 1:  # there are no points in the last places
                layer[len(strips) :] = np.inf
                layer[len(strips) - 1, :, (len(self.points) - 1) % STRIP + 1 :] = np.inf
            np.minimum(lowest, layer, out=lowest)
        return lowest.swapaxes(0, 1).reshape(len(rows), -1)


def _first_copies(points: Array, k: int) -> Array:
    """The indices of all rows, except copies of a row after its k-th: those are never chosen."""
    as_bytes = points.view(np.dtype((np.void, points.itemsize * points.shape[1]))).ravel()
    order = np.argsort(as_bytes, kind="stable")
    surplus = np.zeros(len(points), bool)
    surplus[order[k:]] = as_bytes[order[k:]] == as_bytes[order[:-k]]
    return np.flatnonzero(~surplus)
