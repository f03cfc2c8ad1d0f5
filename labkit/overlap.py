"""The overlap rate (lesson 02): how often a sample's nearest other sample is of another class."""

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.checks import as_labelled_rows, as_rows
from labkit._engine.search.neighbors import NeighborSearch
from labkit._engine.votes import count_pairs


def overlap_rate(features: ArrayLike, labels: ArrayLike) -> float:
    """Return the share of the `(n, d)` samples whose nearest other sample has another label."""
    features, labels = as_labelled_rows(features, labels)
    # For each sample x, the index of the other sample y with the least distance ‖x − y‖.
    nearest = nearest_others(features)
    overlapping = labels[nearest] != labels
    return float(overlapping.mean())


def nearest_others(features: ArrayLike) -> Array:
    """Return `(n,)`: for each row of `(n, d)` features, the index of the nearest other row."""
    search = NeighborSearch(as_rows(features, "features", at_least=2))
    _, indices = search.nearest(queries=None, k=1)  # each row is a query, and cannot find itself
    return indices[:, 0]


def overlap_matrix(features: ArrayLike, labels: ArrayLike) -> Array:
    """Count samples by their own class (rows) and their nearest other's class (columns).

    The result is `(classes, classes)`, in the order of `np.unique(labels)`.
    """
    features, labels = as_labelled_rows(features, labels)
    classes, own = np.unique(labels, return_inverse=True)
    return count_pairs(own, own[nearest_others(features)], (len(classes), len(classes)))
