"""k nearest neighbours (lesson 06): the most similar training samples vote."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from labkit.conventions import encoded_labels, new_rows, training_rows
from labkit.search.neighbors import NeighborSearch
from labkit.validation import Array, as_count, as_labels


class KNNClassifier(ClassifierMixin, BaseEstimator):
    """Predicts the most frequent label among the `n_neighbors` nearest training samples.

    Equal distances go to the lowest index, and a tied vote to the smallest label.
    """

    def __init__(self, n_neighbors: int = 3) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Remember the `(n, features)` samples and their `(n,)` labels."""
        X = training_rows(self, X)
        self.classes_, self._class_indices = encoded_labels(y, len(X))
        as_count(self.n_neighbors, "n_neighbors", most=len(X))
        self._search = NeighborSearch(X.copy())  # the caller may go on to change X
        return self

    def kneighbors(
        self, X: ArrayLike | None = None, n_neighbors: int | None = None
    ) -> tuple[Array, Array]:
        """Return `(distances, indices)`, both `(m, k)`, nearest first, for `(m, features)` queries.

        Without `X`, each training sample is a query, and is not its own neighbour.
        """
        check_is_fitted(self)
        queries = None if X is None else new_rows(self, X)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        available = len(self._class_indices) - (X is None)
        return self._search.nearest(queries, as_count(k, "n_neighbors", most=available))

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return `(m, classes)`: each class's share of the votes, in the order of `classes_`."""
        _, neighbors = self.kneighbors(X)
        return count_votes(self._class_indices[neighbors], len(self.classes_)) / self.n_neighbors

    def predict(self, X: ArrayLike) -> Array:
        """Return the `(m,)` winning labels."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def error_by_k(self, X: ArrayLike, y: ArrayLike, most: int) -> Array:
        """Return `(most,)`: the error on held-back samples for k = 1 to `most`, from one search."""
        ballots = self._class_indices[self.kneighbors(X, most)[1]]
        truth = as_labels(y, len(ballots))
        votes, errors = np.zeros((len(ballots), len(self.classes_)), np.int64), np.empty(most)
        for rank in range(most):
            votes += count_votes(ballots[:, [rank]], len(self.classes_))
            errors[rank] = np.mean(self.classes_[votes.argmax(axis=1)] != truth)
        return errors


def count_votes(ballots: Array, n_classes: int) -> Array:
    """Turn `(m, k)` class indices into `(m, n_classes)` counts."""
    votes = np.zeros((len(ballots), n_classes), np.int64)
    np.add.at(votes, (np.arange(len(ballots))[:, None], ballots), 1)
    return votes
