"""k-means (lesson 05): assign each point to its nearest centre, move the centres, repeat."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from labkit.conventions import new_rows, training_rows
from labkit.cores import map_blocks, one_blas_thread, rows_per_block
from labkit.search.centers import CenterTracker
from labkit.search.exact import squared_distances
from labkit.validation import Array, as_count, as_rows
from labkit.waiting import ProgressBar

MOST_ITERATIONS = 10_000  # a guard against rounding; in exact arithmetic the loop always ends


class KMeans(ClusterMixin, BaseEstimator):
    """Lloyd's iteration, until no assignment changes. An empty cluster keeps its centre.

    `init` is "k-means++", "random" or the `(n_clusters, features)` starting centres. Of `n_init`
    starts, the one with the lowest inertia is kept. After `fit`: `cluster_centers_`, `labels_`,
    `inertia_`, `n_iter_`, `inertia_history_` `(n_iter_,)`, which is the inertia after each update,
    and `center_history_` `(n_iter_ + 1, n_clusters, features)`, which begins with the start.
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

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Cluster the rows of `(n, features)` data."""
        X = np.ascontiguousarray(training_rows(self, X))
        k = as_count(self.n_clusters, "n_clusters", most=len(X))
        n_starts = as_count(self.n_init, "n_init") if isinstance(self.init, str) else 1
        random = check_random_state(self.random_state)
        with one_blas_thread(), ProgressBar("Fitting k-means") as bar:
            runs = (_lloyd(X, self._start(X, k, random), bar) for _ in range(n_starts))
            best = min(runs, key=lambda run: run.inertias[-1])
        self.center_history_, self.labels_, self.inertia_history_ = best
        self.cluster_centers_ = self.center_history_[-1].copy()
        self.inertia_ = float(self.inertia_history_[-1])
        self.n_iter_ = len(self.inertia_history_)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return `(n,)`: the index of the nearest centre to each row."""
        X = new_rows(self, X)
        with one_blas_thread():
            return CenterTracker(X, len(self.cluster_centers_)).assign(self.cluster_centers_)

    def _start(self, X: Array, k: int, random: np.random.RandomState) -> Array:
        if not isinstance(self.init, str):
            centers = as_rows(self.init, "init")
            if centers.shape != (k, X.shape[1]):
                raise ValueError(
                    f"init has shape {centers.shape}, but n_clusters={k} centres for this data "
                    f"need {(k, X.shape[1])}. Change init or n_clusters."
                )
        elif self.init == "random":
            centers = X[random.choice(len(X), k, replace=False)]
        elif self.init == "k-means++":
            centers = X[_spread_out(X, k, random)]
        else:
            raise ValueError(f'init must be "k-means++", "random" or an array, not {self.init!r}.')
        return centers.astype(np.float64)


class _Run(NamedTuple):
    centers: Array
    clusters: Array
    inertias: Array


def _lloyd(X: Array, centers: Array, bar: ProgressBar) -> _Run:
    """Iterate from `(k, features)` centres. Late passes move few points, so only those are read."""
    k, tracker = len(centers), CenterTracker(X, len(centers))
    clusters = tracker.assign(centers)
    sums = _cluster_sums(X, clusters, k)
    trail, drops = [centers], []  # drops: how much each later pass lowers the inertia
    centers = _means(sums, clusters, centers)
    trail.append(centers)

    for _ in range(MOST_ITERATIONS):
        before, clusters = clusters, tracker.assign(centers)
        moved = np.flatnonzero(clusters != before)
        left, joined = before[moved], clusters[moved]
        sums += _cluster_sums(X[moved], joined, k) - _cluster_sums(X[moved], left, k)
        old_centers, centers = centers, _means(sums, clusters, centers)
        trail.append(centers)

        # The lesson's two reasons why the inertia never rises: points join a nearer centre,
        # and a centre that steps to its mean saves the squared step for each of its points.
        by_moving = _inertia(X, moved, old_centers, left) - _inertia(X, moved, old_centers, joined)
        squared_steps = ((centers - old_centers) ** 2).sum(axis=1)
        drops.append(by_moving + np.bincount(clusters, minlength=k) @ squared_steps)
        if len(moved) == 0:
            break
        bar.update()
    else:
        warnings.warn("k-means stopped before it had settled.", ConvergenceWarning, stacklevel=2)

    final = _inertia(X, np.arange(len(X)), centers, clusters)
    return _Run(np.array(trail), clusters, final + np.cumsum([0, *drops[::-1]])[::-1])


def _cluster_sums(X: Array, clusters: Array, k: int) -> Array:
    """`(k, features)`: the sum of each cluster's rows, in float64."""
    sums, step = np.zeros((k, X.shape[1])), rows_per_block(X.shape[1])
    for start in range(0, len(X), step):
        own = clusters[start : start + step]
        membership = csc_array((np.ones(len(own)), own, np.arange(len(own) + 1)), (k, len(own)))
        sums += membership @ X[start : start + step]
    return sums


def _means(sums: Array, clusters: Array, old_centers: Array) -> Array:
    counts = np.bincount(clusters, minlength=len(sums))[:, None]
    return np.divide(sums, counts, out=old_centers.copy(), where=counts > 0)


def _inertia(X: Array, rows: Array, centers: Array, clusters: Array) -> float:
    return float(squared_distances(X, rows, centers, clusters).sum())


def _spread_out(X: Array, k: int, random: np.random.RandomState) -> list[int]:
    """k-means++: draw k rows, each with odds of its squared distance to the nearest one so far."""
    chosen, everyone = [random.randint(len(X))], np.arange(len(X))
    odds = np.full(len(X), np.inf)

    def lower_odds(block: slice) -> None:
        rows = everyone[block]
        newest = squared_distances(X, rows, X, np.full(len(rows), chosen[-1]))
        odds[block] = np.minimum(odds[block], newest)

    for _ in range(k - 1):
        map_blocks(lower_odds, len(X), rows_per_block(X.shape[1], 2**20))
        chosen.append(random.choice(len(X), p=odds / odds.sum() if odds.any() else None))
    return chosen
