"""k-means as a classifier (lesson 05): name each cluster after most of its members."""

from typing import Any, Self

from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.estimators import Classifier, new_rows, numbered_labels, safe_fit, training_rows
from labkit._engine.votes import count_pairs
from labkit.kmeans import KMeans


class ClusterClassifier(Classifier):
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

    @safe_fit  # if it fails or is interrupted, the model stays as it was
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Cluster `(n, features)` data, and only then look at its `(n,)` labels."""
        X = training_rows(self, X)
        self.classes_, class_numbers = numbered_labels(y, len(X))
        self.kmeans_ = KMeans(**self.get_params()).fit(X)
        # votes[i, c] is the number of members of cluster i that are of class c.
        shape = self.n_clusters, len(self.classes_)
        votes = count_pairs(self.kmeans_.labels_, class_numbers, shape)
        votes[~votes.any(axis=1)] = votes.sum(axis=0)  # an empty cluster counts all samples
        self.cluster_names_ = self.classes_[votes.argmax(axis=1)]
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the `(n,)` names of the nearest clusters."""
        X = new_rows(self, X)
        return self.cluster_names_[self.kmeans_.predict(X)]
