"""The plain distance formula, which decides the final result of every search."""

import numpy as np

from labkit._engine import Array
from labkit._engine.threads import blocks_of, rows_per_block


def squared_distances(A: Array, i: Array, B: Array, j: Array) -> Array:
    """`(pairs,)` squared distances in float64, from row `i[p]` of `A` to row `j[p]` of `B`.

    Subtracting first keeps the precision of data far from the origin, and gives equal rows
    exactly equal distances.
    """
    squares = np.empty(len(i))
    for pairs in blocks_of(len(i), rows_per_block(A.shape[1], 2**15)):
        differences = A.take(i[pairs], axis=0).astype(np.float64, copy=False)
        differences -= B.take(j[pairs], axis=0)
        np.einsum("ij,ij->i", differences, differences, out=squares[pairs])
    return squares


def nearest_row(A: Array, i: Array, B: Array) -> Array:
    """For each row `i[p]` of `A`, the index of the nearest row of `B`; in a tie, the lowest."""
    nearest = np.empty(len(i), np.intp)
    for part in blocks_of(len(i), rows_per_block(len(B))):
        p, j = np.indices((len(i[part]), len(B))).reshape(2, -1)
        nearest[part] = squared_distances(A, i[part][p], B, j).reshape(-1, len(B)).argmin(axis=1)
    return nearest
