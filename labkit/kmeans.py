"""k-means (lesson 05): assign each point to its nearest centre, move the centres, repeat."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from labkit._engine import Array
from labkit._engine.checks import as_centers, as_count, float_type
from labkit._engine.estimators import Transformer, new_rows, safe_fit, training_rows
from labkit._engine.language import refusal, say
from labkit._engine.points import Points
from labkit._engine.progress_bar import ProgressBar


class KMeans(ClusterMixin, Transformer):
    """Assigns and updates until no assignment changes. An empty cluster keeps its centre.

    `init` is "k-means++", "random" or the `(n_clusters, features)` starting centres. The first two
    are tried `n_init` times, and the run with the lowest inertia is kept.

    After `fit`: `cluster_centers_`, `labels_` (each point's cluster), `inertia_`, `n_iter_` (the
    number of passes), `inertia_history_` `(n_iter_,)`, and `center_history_`
    `(n_iter_ + 1, n_clusters, features)`, which begins with the start.

    The lesson's loop is in `_run`. Calls named `as_…` or `…_rows` check an input, and return it.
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

    def _run(self, points: Points, centers: Array) -> tuple[Array, list[Array], list[float]]:
        """One run. Return the `(n,)` clusters, and the centres and inertias along the way.

        `points` holds the rows x of the data, and has quick versions of the lesson's functions.
        """
        clusters, all_centers, inertias = np.array([]), [centers], []
        with ProgressBar(say("Fitting k-means")) as bar:
            for _ in range(10_000):  # a limit, in case rounding should never let it settle
                before = clusters
                # Assign: give each x to the centre c with the least distance ‖x − c‖, which is
                # np.sqrt(((x - c) ** 2).sum()). Of two that are equally near, take the first.
                clusters = points.assign_clusters(centers)
                # Update: move each centre to the mean of its points.
                centers = points.update_centers(clusters, centers)
                # The inertia is the sum of ‖x − c‖², from each x to its own centre.
                inertias.append(points.inertia(centers, clusters))
                all_centers.append(centers)
                if np.array_equal(clusters, before):
                    break
                bar.update()
            else:  # the loop never reached `break`
                warnings.warn(say("k-means did not settle."), ConvergenceWarning, stacklevel=2)
        return clusters, all_centers, inertias

    @safe_fit  # if it fails or is interrupted, the model stays as it was
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Cluster the rows of `(n, features)` data. Labels `y` are not used."""
        points = Points(training_rows(self, X))
        random = check_random_state(self.random_state)  # a generator, from the seed
        n_starts = as_count(self.n_init, "n_init") if isinstance(self.init, str) else 1
        self.inertia_, self._n_features_out = np.inf, self.n_clusters
        for _ in range(n_starts):
            clusters, all_centers, inertias = self._run(points, self._start(points, random))
            if inertias[-1] < self.inertia_:  # the best run so far
                self.labels_, self.cluster_centers_ = clusters, all_centers[-1]
                self.inertia_, self.n_iter_ = inertias[-1], len(inertias)
                self.inertia_history_ = np.array(inertias)
                self.center_history_ = np.array(all_centers)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return `(n,)`: the index of the nearest centre to each row."""
        return Points(new_rows(self, X)).assign_clusters(self.cluster_centers_)

    def transform(self, X: ArrayLike) -> Array:
        """Return `(n, n_clusters)`: the distance from each row to each centre."""
        X = new_rows(self, X)
        return cdist(X, self.cluster_centers_).astype(float_type(X), copy=False)

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Return minus the inertia of `X`, since scikit-learn takes a higher score to be better."""
        points, centers = Points(new_rows(self, X)), self.cluster_centers_
        return -points.inertia(centers, points.assign_clusters(centers))

    def _start(self, points: Points, random: np.random.RandomState) -> Array:
        """The `(n_clusters, features)` starting centres."""
        X = points.X
        k = as_count(self.n_clusters, "n_clusters", most=len(X))
        if not isinstance(self.init, str):
            return as_centers(self.init, shape=(k, X.shape[1]))
        if self.init == "random":
            return X[random.choice(len(X), k, replace=False)].astype(float)
        if self.init != "k-means++":
            raise refusal('init must be "k-means++", "random" or an array.')
        # k-means++: draw points one at a time, with odds that favour those far from any centre.
        chosen = [random.randint(len(X))]
        odds = np.full(len(X), np.inf)  # each x's squared distance to the nearest centre so far
        while len(chosen) < k:
            odds = points.lower(odds, X[chosen[-1]])  # np.minimum(odds, ‖x − newest centre‖²)
            if odds.any():
                chosen.append(random.choice(len(X), p=odds / odds.sum()))
            else:  # every point lies on a centre already
                chosen.append(random.choice(len(X)))
        return X[chosen].astype(float)
