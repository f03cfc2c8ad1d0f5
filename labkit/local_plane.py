"""Local planes (lesson 07): which class's nearest samples can be blended into the best likeness?

The method is the K-local hyperplane distance of Vincent and Bengio (2001).
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from labkit._engine import Array
from labkit._engine.checks import as_between, as_count
from labkit._engine.estimators import Classifier, new_rows, numbered_labels, safe_fit, training_rows
from labkit._engine.search.neighbors import NeighborSearch
from labkit._engine.threads import map_blocks, rows_per_block
from labkit.knn import KNNClassifier


class LocalPlaneClassifier(Classifier):
    """Predicts the class whose `n_neighbors` nearest samples span the nearest plane.

    A class with fewer samples uses all it has. `penalty` is the cost of moving away from
    their mean, as a share of the training set's total variance, so the unit does not matter.
    If the `jury` nearest samples are all of one class, that class wins and no plane is computed.
    """

    def __init__(self, n_neighbors: int = 30, penalty: float = 0.2, jury: int = 10) -> None:
        self.n_neighbors = n_neighbors
        self.penalty = penalty
        self.jury = jury

    @safe_fit  # if it fails or is interrupted, the model stays as it was
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the `(n, features)` samples, class by class, given their `(n,)` labels."""
        X = training_rows(self, X)
        self.classes_, self._class_numbers = numbered_labels(y, len(X))
        k = min(as_count(self.n_neighbors, "n_neighbors"), len(X))
        self._jury = min(as_count(self.jury, "jury"), len(X))
        variance = X.var(axis=0, dtype=np.float64).sum()
        self.penalty_ = as_between(self.penalty, "penalty", 0) * (variance or 1)
        self._everyone = KNNClassifier(k).fit(X, self._class_numbers)
        self._members = [X[self._class_numbers == c] for c in range(len(self.classes_))]
        self._searches = [NeighborSearch(members) for members in self._members]
        return self

    def kneighbors(
        self, X: ArrayLike | None = None, n_neighbors: int | None = None
    ) -> tuple[Array, Array]:
        """Return `(distances, indices)` of the nearest samples of any class, as in k-NN."""
        check_is_fitted(self)
        queries = None if X is None else new_rows(self, X)
        return self._everyone.kneighbors(queries, n_neighbors)

    def class_distances(self, X: ArrayLike) -> Array:
        """Return `(m, classes)`: the distance to each class's plane, in the order of `classes_`."""
        return self._distances(new_rows(self, X))

    def predict(self, X: ArrayLike) -> Array:
        """Return the `(m,)` labels."""
        X = new_rows(self, X)
        votes = self._class_numbers[self._everyone.kneighbors(X, self._jury)[1]]
        winners = votes[:, 0]
        contested = (votes != winners[:, None]).any(axis=1)
        if contested.any():
            winners[contested] = self._distances(X[contested]).argmin(axis=1)
        return self.classes_[winners]

    def _distances(self, X: Array) -> Array:
        return np.column_stack([self._distances_to(c, X) for c in range(len(self.classes_))])

    def _distances_to(self, c: int, X: Array) -> Array:
        members = self._members[c]
        k = min(self.n_neighbors, len(members))
        _, nearest = self._searches[c].nearest(X, k)

        def measure(block: slice) -> Array:
            return plane_distances(X[block], members[nearest[block]], self.penalty_)

        return np.concatenate(map_blocks(measure, len(X), rows_per_block(k * max(k, X.shape[1]))))


def plane_distances(X: Array, neighbors: Array, penalty: float) -> Array:
    """`(m,)`: from each of `(m, d)` samples to the plane through its own `(m, k, d)` neighbours.

    With the neighbours' mean as the origin, and the neighbours as the rows of V, this is the
    square root of the least |x − wV|² + penalty·|w|² that any k weights w can give.
    """
    mean = neighbors.mean(axis=1, dtype=np.float64)
    V, x = neighbors - mean[:, None], X - mean
    w = np.linalg.solve(V @ V.mT + penalty * np.eye(V.shape[1]), V @ x[:, :, None])[:, :, 0]
    missed = x - (w[:, None] @ V)[:, 0]
    return np.sqrt(np.vecdot(missed, missed) + penalty * np.vecdot(w, w))
