"""The overlap rate (lesson 02): how often a sample's nearest other sample is of another class."""

import numpy as np
from numpy.typing import ArrayLike

from labkit.search.neighbors import NeighborSearch
from labkit.validation import Array, as_labels, as_rows


def nearest_others(features: ArrayLike) -> Array:
    """Return `(n,)`: for each row of `(n, d)` features, the index of the nearest other row."""
    _, indices = NeighborSearch(as_rows(features, "features", at_least=2)).nearest(None, k=1)
    return indices[:, 0]


def overlap_rate(features: ArrayLike, labels: ArrayLike) -> float:
    """Return the share of the `(n, d)` samples whose nearest other sample has another label."""
    own, neighbors = _label_pairs(features, labels)
    return float(np.mean(own != neighbors))


def overlap_matrix(features: ArrayLike, labels: ArrayLike) -> Array:
    """Count samples by their own class (rows) and their nearest other's class (columns).

    The result is `(classes, classes)`, in the order of `np.unique(labels)`.
    """
    return count_pairs(*_label_pairs(features, labels))


def count_pairs(row_labels: Array, column_labels: Array) -> Array:
    """`(classes, classes)`: how often each pair of labels occurs in two `(n,)` arrays."""
    classes, indices = np.unique([row_labels, column_labels], return_inverse=True)
    counts = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(counts, tuple(indices.reshape(2, -1)), 1)
    return counts


def _label_pairs(features: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    features = as_rows(features, "features", at_least=2)
    labels = as_labels(labels, len(features))
    return labels, labels[nearest_others(features)]
