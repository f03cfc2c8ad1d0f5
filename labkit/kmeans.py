"""k-means (lesson 05): assign each point to its nearest centre, move the centres, repeat."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from labkit.conventions import new_rows, training_rows
from labkit.cores import blocks_of, map_blocks, one_blas_thread, rows_per_block
from labkit.search.centers import CenterTracker, nearest_centers
from labkit.search.so_far import NearestSoFar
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
        return nearest_centers(X, self.cluster_centers_)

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


def _lloyd(X: Array, start: Array, bar: ProgressBar) -> _Run:
    """The lesson's loop, from `(k, features)` starting centres."""
    clusters = _Clusters(X, start)
    trail, drops = [start, clusters.means(start)], []
    for _ in range(MOST_ITERATIONS):
        centers = trail[-1]
        n_moved, saved_by_moving = clusters.assign(centers)
        trail.append(clusters.means(centers))
        # The lesson's two reasons why the inertia never rises: points join a nearer centre,
        # and a centre that steps to its mean saves the squared step for each of its points.
        squared_steps = ((trail[-1] - centers) ** 2).sum(axis=1)
        drops.append(saved_by_moving + clusters.counts @ squared_steps)
        if n_moved == 0:
            break
        bar.update()
    else:
        warnings.warn("k-means stopped before it had settled.", ConvergenceWarning, stacklevel=2)

    labels, step = clusters.labels.copy(), rows_per_block(X.shape[1])
    final = sum(map_blocks(lambda b: _inertia(X[b], trail[-1], labels[b]), len(X), step))
    return _Run(np.array(trail), labels, final + np.cumsum([0, *drops[::-1]])[::-1])


class _Clusters:
    """Each cluster's sum and count. Late passes move few points, so only those are read."""

    def __init__(self, X: Array, centers: Array) -> None:
        self._X, self._tracker = X, CenterTracker(X, len(centers))
        self._tracker.assign(centers)
        self.labels = self._tracker.clusters  # which the tracker keeps up to date
        self.sums, self.counts = np.zeros(centers.shape), np.zeros(len(centers))
        for part in self._parts(len(X)):
            self._add(X[part], self._membership(self.labels[part]))

    def assign(self, centers: Array) -> tuple[int, float]:
        """Give each point to its nearest centre. Return how many moved, and the inertia saved."""
        (moved, left), saved = self._tracker.assign(centers), 0.0
        for part in self._parts(len(moved)):
            rows = self._X[moved[part]].astype(np.float64)
            old, new = left[part], self.labels[moved[part]]
            self._add(rows, self._membership(new) - self._membership(old))
            saved += _inertia(rows, centers, old) - _inertia(rows, centers, new)
        return len(moved), saved

    def means(self, old_centers: Array) -> Array:
        counts = self.counts[:, None]
        return np.divide(self.sums, counts, out=old_centers.copy(), where=counts > 0)

    def _membership(self, labels: Array) -> Array:
        """`(k, points)`, with 1 where a point is in a cluster."""
        return (labels == np.arange(len(self.counts))[:, None]).astype(np.float64)

    def _add(self, rows: Array, membership: Array) -> None:
        self.sums += membership @ rows
        self.counts += membership.sum(axis=1)

    def _parts(self, n_rows: int) -> list[slice]:
        return blocks_of(n_rows, rows_per_block(sum(self.sums.shape), 2**16))


def _inertia(X: Array, centers: Array, clusters: Array) -> float:
    gaps = centers.take(clusters, axis=0)
    gaps -= X
    return float(np.vdot(gaps, gaps))


def _spread_out(X: Array, k: int, random: np.random.RandomState) -> list[int]:
    """k-means++: draw k rows, each with odds of its squared distance to the nearest one so far."""
    chosen, nearest = [random.randint(len(X))], NearestSoFar(X)
    for _ in range(k - 1):
        nearest.add(chosen[-1])
        odds = nearest.squares
        chosen.append(random.choice(len(X), p=odds / odds.sum() if odds.any() else None))
    return chosen
