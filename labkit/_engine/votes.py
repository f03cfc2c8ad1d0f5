"""Counting labels, which are given here as class numbers 0, 1, 2 and so on."""

import numpy as np

from labkit._engine import Array


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """A table of `shape`: how often each `(row, column)` occurs. The two arrays broadcast."""
    places = np.ravel_multi_index((rows, columns), shape).ravel()
    return np.bincount(places, minlength=shape[0] * shape[1]).reshape(shape)


def winners_so_far(votes: Array) -> Array:
    """`(m, k)`: the most frequent of the first 1, 2, … k votes in each row of `(m, k)`.

    A tie goes to the smallest class. The cost does not depend on the number of classes.
    """
    # Sorted, a class's votes stand together, so a place in that run is its count so far.
    order = np.argsort(votes, axis=1, kind="stable")
    in_order, places = np.take_along_axis(votes, order, axis=1), np.arange(votes.shape[1])
    run_starts = np.maximum.accumulate(places * (np.diff(in_order, prepend=-1) != 0), axis=1)
    counts = np.empty_like(order)
    np.put_along_axis(counts, order, places - run_starts, axis=1)
    # One number ranks a candidate by its count first, and then by how small its class is.
    n_classes = votes.max() + 1
    return -np.maximum.accumulate(counts * n_classes - votes, axis=1) % n_classes


def most_frequent(votes: Array) -> Array:
    """`(m,)`: the winner of each row of `(m, k)` votes."""
    return winners_so_far(votes)[:, -1]
