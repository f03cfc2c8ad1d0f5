"""k-means as a classifier (lesson 05): name each cluster after most of its members."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from labkit.conventions import encoded_labels, new_rows, training_rows
from labkit.kmeans import KMeans
from labkit.validation import Array


class ClusterClassifier(ClassifierMixin, BaseEstimator):
    """Predicts the name of the nearest cluster. The parameters are those of `KMeans`.

    After `fit`: `kmeans_`, and `cluster_names_` `(n_clusters,)`, each cluster's most frequent
    training label. A tie goes to the smallest label; an empty cluster takes the most frequent
    label of all.
    """

    def __init__(
        self,
        n_clusters: int = 10,
        init: str | ArrayLike = "k-means++",
        n_init: int = 1,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Cluster `(n, features)` data, and only then look at its `(n,)` labels."""
        X = training_rows(self, X)
        self.classes_, class_indices = encoded_labels(y, len(X))
        self.kmeans_ = KMeans(**self.get_params()).fit(X)
        votes = np.zeros((self.n_clusters, len(self.classes_)), np.int64)
        np.add.at(votes, (self.kmeans_.labels_, class_indices), 1)
        votes[~votes.any(axis=1)] = votes.sum(axis=0)
        self.cluster_names_ = self.classes_[votes.argmax(axis=1)]
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the `(n,)` names of the nearest clusters."""
        X = new_rows(self, X)
        return self.cluster_names_[self.kmeans_.predict(X)]
