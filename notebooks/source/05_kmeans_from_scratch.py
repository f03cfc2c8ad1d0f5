"""The exercises of lesson 05: k-means from scratch. Plain lists are welcome in all of them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

import labkit
from labkit import Mistake

exercise = partial(labkit.exercise, lists_welcome=True)

_FIXED_SIZE = "Your function works only for 8 × 8 images."


def _points(random: Generator, *shape: int) -> Array:
    return random.uniform(-9, 16, shape).round(2)


@exercise(
    cases=lambda random: [
        (np.array([[1.0, 2.0], [3.0, 4.0]]),),
        *((_points(random, *shape),) for shape in [(2, 3), (4, 2), (8, 8), (9, 9)]),
    ],
    mistakes=[
        Mistake(
            "by-columns",
            "You read the matrix column by column. Read it row by row.",
            edit={"in matrix": "in matrix.T"},
        ),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda matrix: matrix.shape != (8, 8)),
        Mistake(
            "square-only",
            "Your function fails when the matrix is not square. A row's length need not be the "
            "number of rows.",
            only_when=lambda matrix: matrix.shape[0] != matrix.shape[1],
        ),
    ],
    hints=[
        "Read it as you read a page: the first row, then the second.",
        "Start an empty list. For each row, for each value in it, append the value.",
        "`values.append(v)` adds to a list; `np.ravel` does the whole job on an array.",
    ],
    images=True,
)
def to_vector(matrix: Array) -> Array:
    """Return the values of `matrix`, row by row, as one flat list or array.

    matrix: rows of floats, of any height and width.
    """
    return np.array([value for row in matrix for value in row])


@exercise(
    cases=lambda random: [
        (np.array([1.0, 2.0, 3.0, 4.0]),),
        *((_points(random, side * side),) for side in (3, 5, 8, 9)),
    ],
    mistakes=[
        Mistake(
            "rows-overlap",
            "Your rows start one value apart. Row i starts at i times the side.",
            edit={"i * side : (i + 1) * side": "i : i + side"},
        ),
        Mistake(
            "wrong-side",
            "Your function fails on every size but 2 × 2.",
            edit={"round(len(vector) ** 0.5)": "len(vector) // 2"},
            only_when=lambda vector: len(vector) != 4,
        ),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda vector: len(vector) != 64),
    ],
    hints=[
        "How long is a row, if the matrix is square?",
        "Find the side from the length. Row i is the slice that starts at i times the side.",
        "`math.isqrt(n)` is a whole-number square root; `np.reshape` cuts an array into rows.",
    ],
    images=True,
)
def to_matrix(vector: Array) -> Array:
    """Return the square matrix whose values, row by row, are `vector`.

    vector: floats; their number is a square (64, 9, ...).
    """
    side = round(len(vector) ** 0.5)
    return np.array([vector[i * side : (i + 1) * side] for i in range(side)])


@exercise(
    cases=lambda random: [
        (np.array([1.0, 6.0]), np.array([4.0, 2.0])),
        (np.array([2.0, 5.0, 1.0]), np.array([2.0, 5.0, 1.0])),
        *((_points(random, d), _points(random, d)) for d in (3, 5, 64, 70)),
    ],
    mistakes=[
        Mistake("no-root", "Your distance is squared. Take the square root.", edit={"np.sqrt": ""}),
        Mistake(
            "no-squares",
            "You added the sizes of the differences. Add their squares, and take one root at the "
            "end.",
            gives=lambda u, v: np.abs(u - v).sum(),
        ),
        Mistake(
            "two-coordinates",
            "You use only the first two coordinates. The vectors may have any length.",
            gives=lambda u, v: np.hypot(u[0] - v[0], u[1] - v[1]),
        ),
        Mistake(
            "squared-after-sum",
            "You added the differences before squaring, so they cancel. Square each one first.",
            edit={"((u - v) ** 2)": "(u - v) ** 2"},
        ),
        Mistake(
            "not-squared",
            "The differences are not squared, so they cancel. Square each one before you add.",
            edit={" ** 2": ""},
        ),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda u, v: len(u) != 64),
    ],
    hints=[
        "It is Pythagoras, with as many sides as there are coordinates.",
        "Add up the squared difference of each pair of coordinates, then take the root of "
        "the total.",
        "`zip(u, v)` walks through both at once; or subtract the arrays and use `np.sum`.",
    ],
)
def distance(u: Array, v: Array) -> float:
    """Return the Euclidean distance between u and v.

    u, v: vectors of floats, of the same length (any length).
    """
    return float(np.sqrt(np.sum((u - v) ** 2)))


def _counted(rows: Any) -> Counter[tuple[float, ...]]:
    return Counter(map(tuple, np.asarray(rows, np.float32).tolist()))


def _draws(function: Callable, X: Array, k: int, *_: int) -> set[frozenset]:
    """The sets of rows that 40 seeds give, on the one case where a fair draw surely varies."""
    seeds = range(40 if (len(X), k) == (12, 9) else 0)
    return {frozenset(_counted(function(X, k, seed))) for seed in seeds}


@exercise(
    cases=lambda random: [
        (_points(random, 4, 2), 2, 0),
        *((_points(random, 5, 2), 5, seed) for seed in (1, 2, 3)),
        (_points(random, 4, 3), 1),
        (_points(random, 3, 2).repeat(2, axis=0), 6, 3),
        (_points(random, 12, 3), 9, 7),
        (_points(random, 30, 2), 10),
    ],
    mistakes=[
        Mistake(
            "unrepeatable",
            "The same seed gave different centroids. Every random choice must come from a "
            "generator that the function makes from `seed`.",
            symptom=lambda function, *case: not np.array_equal(function(*case), function(*case)),
        ),
        Mistake(
            "indices-for-rows",
            "You returned k numbers, not k rows. Return the rows of X that stand at the indices.",
            symptom=lambda function, X, k, *seed: np.shape(function(X, k, *seed)) == (k,),
        ),
        Mistake(
            "not-rows",
            "Your centroids are not rows of X. Pick whole samples, and leave their values as they "
            "are.",
            symptom=lambda function, X, *rest: set(_counted(function(X, *rest))) - set(_counted(X)),
        ),
        Mistake(
            "drawn-twice",
            "The same row came up twice. The k rows must come from k different indices.",
            symptom=lambda function, X, *rest: _counted(function(X, *rest)) - _counted(X),
        ),
        Mistake(
            "seed-ignored",
            "Every seed gives the same centroids. Pick them with a random generator made from "
            "`seed`.",
            symptom=lambda *call: len(_draws(*call)) == 1,
        ),
        Mistake(
            "row-never-drawn",
            "Some rows are never chosen. Pick from all the rows, the first and the last included.",
            symptom=lambda function, X, *rest: (
                0 < len(set().union(*_draws(function, X, *rest))) < len(X)
            ),
        ),
        Mistake(
            "few-draws",
            "Only a few sets of rows ever come up. Any k rows must be able to come up together.",
            symptom=lambda function, X, *rest: 0 < len(_draws(function, X, *rest)) <= len(X),
        ),
        Mistake(
            "default-seed",
            "Without a seed, your function does not use seed 0. Keep `seed=0` in its first line.",
            symptom=lambda function, X, k, *_: (
                not np.array_equal(function(X, k), function(X, k, 0))
            ),
        ),
    ],
    hints=[
        "Choose k different row numbers first, and only then fetch the rows.",
        "Make a random generator from the seed. Pick k of the numbers 0 to n − 1, without "
        "replacement. Return the rows at those numbers.",
        "`np.random.default_rng(seed)` makes a generator; its `choice` takes `replace=False`.",
    ],
    many_answers=True,
)
def random_centers(X: Array, k: int, seed: int = 0) -> Array:
    """Return the rows of X at k distinct indices, chosen at random: shape (k, d).

    X: n rows of d floats, with 1 <= k <= n.
    The same seed must give the same rows, and any row must be able to come up.
    """
    generator = np.random.default_rng(seed)
    return X[generator.choice(len(X), size=k, replace=False)]


def _scenes(random: Generator) -> list[tuple[Array, Array]]:
    """`(X, centers)`: plain, tied, with zeros, with empty clusters, large and 64 wide."""
    far_away = np.vstack([[90.0, 90.0], _points(random, 2, 2), [-70.0, 80.0]])
    return [
        (np.array([[0.0], [2.0], [9.0]]), np.array([[8.0], [3.0]])),
        (np.array([[2.0, 0.0], [5.0, 1.0], [-2.0, 0.0]]), np.array([[4.0, 0.0], [0.0, 0.0]])),
        (np.array([[1.0, 1.0], [1.0, 1.0], [3.0, 5.0]]), np.array([[0.0, 2.0], [0.0, 2.0]])),
        (np.array([[0.0, 0.0], [6.0, 7.0], [8.0, 5.0]]), np.array([[1.0, 2.0], [9.0, 9.0]])),
        (np.array([[4.0, 2.0], [0.0, 0.0], [-4.0, -2.0]]), np.array([[1.0, 1.0], [30.0, 9.0]])),
        (_points(random, 5, 2), _points(random, 1, 2)),
        (_points(random, 8, 2), far_away),
        (_points(random, 12, 3), _points(random, 3, 3)),
        (_points(random, 10, 4) * 1e5, _points(random, 2, 4) * 1e5),
        (_points(random, 9, 64), _points(random, 3, 64)),
        (many := _points(random, 24, 2), many[:12] + 0.1),
    ]


def _distances(x: Array, centers: Array) -> Array:
    return np.linalg.norm(x - centers, axis=-1)


_FAR = "Your function fails when every centroid is far away."


def _nearest(x: Array, centers: Array) -> Array:
    """The indices of the centroids nearest to x. There may be several."""
    return np.flatnonzero(_distances(x, centers) == _distances(x, centers).min())


@exercise(
    cases=lambda random: [(x, centers) for X, centers in _scenes(random) for x in X[:4]],
    mistakes=[
        Mistake(
            "distance-for-index",
            "You returned the distance, not the index. Keep track of which centroid is nearest, as "
            "well as how near it is.",
            edit={"int(np.argmin": "(np.min"},
        ),
        Mistake(
            "farthest",
            "You found the farthest centroid. Look for the smallest distance.",
            edit={"argmin": "argmax"},
        ),
        Mistake(
            "center-for-index",
            "You returned the centroid itself. Return its index.",
            gives=lambda x, centers: centers[nearest_center(x, centers)],
        ),
        Mistake("far-away", _FAR, only_when=lambda x, centers: np.abs(centers).max() > 1000),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda x, centers: len(x) != 64),
    ],
    accepts=lambda index, x, centers: index in _nearest(x, centers),
    hints=[
        "You can measure one distance. You need k of them.",
        "List the distance from x to each centroid, then find the position of the smallest.",
        "`np.argmin` gives the position of the first smallest value.",
    ],
)
def nearest_center(x: Array, centers: Array) -> int:
    """Return the index of the centroid nearest to x. Of equally near ones, any is right.

    x: d floats. centers: k rows of d floats.
    """
    return int(np.argmin([distance(x, center) for center in centers]))


@exercise(
    cases=_scenes,
    mistakes=[
        Mistake(
            "points-and-centers-swapped",
            "You found the nearest point to each centroid. Find each point's nearest centroid.",
            gives=lambda X, centers: assign_clusters(centers, X),
        ),
        Mistake("far-away", _FAR, only_when=lambda X, centers: np.abs(centers).max() > 1000),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda X, centers: X.shape[1] != 64),
    ],
    accepts=lambda found, X, centers: all(
        i in _nearest(x, centers) for i, x in zip(found, X, strict=True)
    ),
    hints=[
        "You have solved this for one point.",
        "Call `nearest_center` for each row of X, and collect the answers in order.",
        "`[f(item) for item in items]` builds such a list in one line.",
    ],
)
def assign_clusters(X: Array, centers: Array) -> Array:
    """Return n integers: for each row of X, the index of its nearest centroid.

    X: n rows of d floats. centers: k rows of d floats. Of equally near centroids, any is right.
    """
    return np.array([nearest_center(x, centers) for x in X])


def _clusterings(random: Generator) -> list[tuple[Array, Array, Array]]:
    """`(X, clusters, centers)`, in which not every point belongs to its nearest centroid."""
    scenes = [(X, assign_clusters(X, centers), centers) for X, centers in _scenes(random)]
    return [*scenes, (_points(random, 9, 2), np.arange(9) % 3, _points(random, 3, 2))]


_ZEROS = (
    "Your function fails when a cluster's members are zeros, or add up to zero. Such a cluster is "
    "not empty."
)


@exercise(
    cases=lambda random: [
        (X, clusters, int(i)) for X, clusters, _ in _clusterings(random) for i in set(clusters[:3])
    ],
    mistakes=[
        Mistake(
            "summed",
            "Your result is the sum of the members. Divide by their number.",
            edit={".mean(": ".sum("},
        ),
        Mistake(
            "divided-by-all",
            "You divided by the number of all the points. Divide by the number of members.",
            edit={"return members": "return len(members) / len(X) * members"},
        ),
        Mistake(
            "one-mean",
            "You averaged everything into one number. A centroid has one mean for each coordinate: "
            "use `axis=0`.",
            edit={"axis=0": ""},
        ),
        Mistake(
            "wrong-axis",
            "You took one mean for each member. A centroid has one for each coordinate: a mean "
            "down each column.",
            edit={"axis=0": "axis=1"},
        ),
        Mistake(
            "all-points",
            "You averaged all the points. Keep only those whose cluster is `i`.",
            edit={"[np.array(clusters) == i]": ""},
        ),
        Mistake(
            "zero-member", _ZEROS, only_when=lambda X, clusters, i: X[clusters == i].sum() == 0
        ),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda X, clusters, i: X.shape[1] != 64),
    ],
    hints=[
        "Which rows of X belong to cluster i?",
        "Collect the rows whose entry in `clusters` equals i. Average them coordinate by "
        "coordinate.",
        "On arrays, `X[mask]` keeps the rows where `mask` is True; `np.mean` takes `axis=0`.",
    ],
)
def cluster_center(X: Array, clusters: Array, i: int) -> Array:
    """Return d floats: the mean of the rows of X that belong to cluster i.

    X: n rows of d floats. clusters: n integers. Cluster i has at least one member.
    """
    members = np.array(X)[np.array(clusters) == i]
    return members.mean(axis=0)


_EMPTY = (
    "Your function fails when a cluster is empty. It has no mean, so it keeps its old centroid."
)


@exercise(
    cases=_clusterings,
    mistakes=[
        Mistake(
            "not-moved",
            "You returned the old centroids. Each should move to the mean of its members.",
            edit={"return moved": "return centers"},
        ),
        Mistake(
            "empty-becomes-zero",
            "An empty cluster's centroid becomes zeros. It should keep its old centroid.",
            edit={"centers.copy()": "0 * centers"},
        ),
        Mistake(
            "empty-left-out",
            "Empty clusters are missing from your result. There are always k centroids: an empty "
            "cluster keeps its old one.",
            edit={"return moved": "return moved[np.unique(clusters)]"},
        ),
        Mistake(
            "last-empty-left-out",
            "Empty clusters at the end are missing from your result. Take k from `centers`, not "
            "from `clusters`.",
            edit={"return moved": "return moved[: max(clusters) + 1]"},
        ),
        Mistake(
            "empty-cluster",
            _EMPTY,
            only_when=lambda X, clusters, centers: len(set(clusters)) < len(centers),
        ),
        Mistake(
            "zero-member",
            _ZEROS,
            only_when=lambda X, clusters, centers: any(
                X[clusters == i].sum() == 0 for i in clusters
            ),
        ),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda X, clusters, centers: X.shape[1] != 64),
    ],
    hints=[
        "There must be as many new centroids as old ones. What if nobody chose centroid i?",
        "For each i from 0 to k − 1: take `cluster_center` if the cluster has a member, else the "
        "old centroid. Collect them in something new.",
        "`i in clusters` says whether cluster i has a member.",
    ],
)
def update_centers(X: Array, clusters: Array, centers: Array) -> Array:
    """Return k new centroids: the mean of each cluster. An empty cluster keeps its old centroid.

    X: n rows of d floats. clusters: n integers from 0 to k - 1. centers: k rows of d floats.
    Do not change the caller's `centers`.
    """
    moved = centers.copy()
    for i in range(len(centers)):
        if i in clusters:
            moved[i] = cluster_center(X, clusters, i)
    return moved


def _slow_scene(random: Generator) -> tuple:
    """Points on a line with all centroids at one end: they take many passes to spread out."""
    X = (np.arange(70) + random.uniform(0, 0.5, 70)).round(3)[:, None]
    return X, X[:5].copy()


def _starts(random: Generator) -> list[tuple]:
    """`(X, centers)` for whole runs."""
    return [
        (np.array([[0.0], [1.0], [7.0], [10.0]]), np.array([[0.0], [1.0]])),
        # So small that every change is within any tolerance.
        (np.array([[0.0], [1.0], [3.0], [5.0], [14.0]]) / 1e10, np.array([[0.0], [1.0]]) / 1e10),
        # Two points change places, so the clusters' sizes stay the same.
        (
            np.array([[9, 8], [0, 8], [1, 1], [8, 6], [4, 5]], float),
            np.array([[8, 1], [3, 8]], float),
        ),
        *_scenes(random)[3:-1],  # no ties: they would allow several runs
        _slow_scene(random),
    ]


def _stops_early(function: Callable, X: Array, start: Array) -> bool:
    """Whether the centroids are those of an unfinished run."""
    found, X, centers = function(X, start)[0], np.array(X), np.array(start)
    finished, _, passes = kmeans(X, centers)
    for _ in passes:
        centers = update_centers(X, assign_clusters(X, centers), centers)
        if np.allclose(found, centers, atol=0):
            return not np.allclose(found, finished, atol=0)
    return False


_STOPPED_EARLY = Mistake(
    "stopped-early",
    "You stopped before the clusters had settled. Go on until no assignment at all changes.",
    symptom=_stops_early,
)
_EMPTY_IN_A_RUN = Mistake(
    "empty-cluster",
    _EMPTY,
    only_when=lambda X, centers: len(set(assign_clusters(X, centers))) < len(centers),
)


@exercise(
    cases=_starts,
    mistakes=[
        Mistake(
            "one-pass",
            "Your result is that of a single pass. Repeat until no assignment changes, each time "
            "with the centroids that the pass before has moved.",
            edit={"if previous is": "if True or previous is"},
        ),
        Mistake(
            "results-swapped",
            "Your two results are in the wrong order. Return centroids, clusters.",
            symptom=lambda function, *case: [np.ndim(part) for part in function(*case)] == [1, 2],
        ),
        _STOPPED_EARLY,
        _EMPTY_IN_A_RUN,
    ],
    hints=[
        "One pass is two calls to functions you have written. What must you remember from the "
        "pass before, to know when to stop?",
        "In a `while True` loop: assign, then update. If the clusters equal the previous ones, "
        "return. Otherwise remember them. Before the first pass there are none.",
        "`np.array_equal(a, b)` compares whole lists or arrays, and is False if one is None.",
    ],
    practice=True,  # `kmeans` holds the same loop, and earns the mark for it
)
def plain_kmeans(X: Array, centers: Array) -> tuple[Array, Array]:
    """Run k-means from the given centroids. Return the last (centers, clusters).

    X: n rows of d floats. centers: k rows of d floats; do not change the caller's.
    One pass assigns the points and then updates the centroids.
    Stop after the first pass whose assignments equal those of the pass before.
    """
    previous = None
    while True:
        clusters = assign_clusters(X, centers)
        centers = update_centers(X, clusters, centers)
        if previous is not None and np.array_equal(clusters, previous):
            return centers, clusters
        previous = clusters


@exercise(
    cases=lambda random: [(X, centers, clusters) for X, clusters, centers in _clusterings(random)],
    mistakes=[
        Mistake(
            "not-squared",
            "The distances are not squared. Inertia adds up their squares.",
            edit={"((X - np": "(_distances(X, np", " ** 2": ""},
        ),
        Mistake(
            "averaged",
            "You took the mean. Inertia is the sum over all the points.",
            gives=lambda X, *rest: inertia(X, *rest) / len(X),
        ),
        Mistake(
            "nearest-for-own",
            "You measured to each point's nearest centroid. Use its own, the one `clusters` names.",
            edit={"[clusters]": "[_distances(X[:, None], centers).argmin(1)]"},
        ),
        Mistake(
            "every-center",
            "You measured from each point to every centroid. Use only its own, the one `clusters` "
            "names.",
            edit={"[clusters]": "[:, None]"},
        ),
        Mistake("fixed-size", _FIXED_SIZE, only_when=lambda X, centers, clusters: X.shape[1] != 64),
        Mistake(
            "squared-after-sum",
            "The sum of the distances is squared. Square each distance before you add.",
            gives=lambda X, centers, clusters: (
                np.linalg.norm(X - centers[clusters], axis=1).sum() ** 2
            ),
        ),
    ],
    hints=[
        "Point number j belongs to cluster `clusters[j]`. Which centroid is that?",
        "For each point, square its distance to its own centroid. Add them all up.",
        "`zip(X, clusters)` pairs each point with its cluster; on arrays, `centers[clusters]` "
        "lines up every point's centroid.",
    ],
)
def inertia(X: Array, centers: Array, clusters: Array) -> float:
    """Return the sum of the squared distances from each row of X to its own cluster's centroid.

    X: n rows of d floats. centers: k rows of d floats. clusters: n integers from 0 to k - 1.
    """
    return float(np.sum((X - np.array(centers)[clusters]) ** 2))


def _extra_passes(function: Callable, X: Array, start: Array) -> int:
    """How many inertias too many a run has, if it ends at the right centroids."""
    found, right = function(X, start), kmeans(np.array(X), np.array(start))
    return len(found[2]) - len(right[2]) if np.allclose(found[0], right[0], atol=0) else 0


@exercise(
    cases=_starts,
    mistakes=[
        Mistake(
            "one-pass",
            "You ran one iteration only. Moving the centroids changes who is nearest to them: "
            "repeat until no assignment changes.",
            edit={"if previous is": "if True or previous is"},
        ),
        Mistake(
            "same-start",
            "Every pass assigns the points to the first centroids. Use the centroids that the pass "
            "before has moved.",
            edit={
                "while True": "start = centers\n    while True",
                "assign_clusters(X, centers)": "assign_clusters(X, start)",
            },
        ),
        Mistake(
            "last-pass-missing",
            "The last pass is missing from your inertias. Record it too, although it changes "
            "nothing: test whether to stop only after recording.",
            edit={"clusters, inertias\n": "clusters, inertias[:-1]\n"},
        ),
        Mistake(
            "recorded-too-early",
            "You recorded the inertia before moving the centroids. Record it after each update.",
            edit={
                "centers = update": "old, centers = centers, update",
                "inertia(X, centers": "inertia(X, old",
            },
        ),
        Mistake(
            "last-inertia-only",
            "You returned only one inertia. Return the list, with one for each pass.",
            symptom=lambda function, *case: np.ndim(function(*case)[2]) == 0,
        ),
        Mistake(
            "results-swapped",
            "Your three results are in the wrong order. Return centroids, clusters, inertias.",
            symptom=lambda function, *case: (
                [np.ndim(part) for part in function(*case)] in ([1, 2, 1], [1, 1, 2])
            ),
        ),
        _STOPPED_EARLY,
        Mistake(
            "ran-on",
            "You went on after the clusters had settled. Stop at the first pass whose assignments "
            "equal those of the pass before.",
            symptom=lambda *call: _extra_passes(*call) > 0,
        ),
        Mistake(
            "inertias-missing",
            "Your centroids are right, but your list of inertias is too short. It needs one for "
            "each pass, the last included.",
            symptom=lambda *call: _extra_passes(*call) < 0,
        ),
        _EMPTY_IN_A_RUN,
    ],
    hints=[
        "Start from the loop of `plain_kmeans`. At which point of a pass is the inertia recorded?",
        "In a `while True` loop: assign, update, append the inertia to a list. If the clusters "
        "equal the previous ones, return. Otherwise remember them.",
        "`np.array_equal(a, b)` compares whole lists or arrays, and is False if one is None.",
    ],
)
def kmeans(X: Array, centers: Array) -> tuple[Array, Array, list[float]]:
    """Run k-means from the given centroids. Return (centers, clusters, inertias).

    X: n rows of d floats. centers: k rows of d floats; do not change the caller's.
    One pass assigns the points, updates the centroids, and then records the inertia.
    Stop after the first pass whose assignments equal those of the pass before. That pass is
    recorded too, so the last two inertias are equal.
    """
    previous, inertias = None, []
    while True:
        clusters = assign_clusters(X, centers)
        centers = update_centers(X, clusters, centers)
        inertias.append(inertia(X, centers, clusters))
        if previous is not None and np.array_equal(clusters, previous):
            return centers, clusters, inertias
        previous = clusters


def _has_tied_name(clusters: Array, labels: Array, k: int) -> bool:
    counts = [np.bincount(labels[clusters == i]) for i in set(clusters)]
    return any(np.sum(count == count.max()) > 1 for count in counts)


@exercise(
    cases=lambda random: [
        (np.array(clusters), np.array(labels), k)
        for clusters, labels, k in [
            ([0, 1, 1, 1], [4, 2, 9, 9], 2),
            ([0, 0, 1, 1], [8, 3, 5, 5], 2),
            ([0, 2, 2, 2], [0, 7, 1, 1], 3),
            ([1, 0, 0, 0, 1], [0, 8, 5, 5, 0], 2),
            ([0, 1, 0, 1, 1, 0], [7, 3, 7, 6, 3, 1], 2),
            ([1, 1, 1, 0, 0], [9, 6, 6, 2, 2], 4),
            ([0, 0, 0, 0, 1, 1], [9, 1, 9, 1, 8, 0], 2),
            ([2, 0, 1, 1, 1, 2, 0], [3, 3, 5, 0, 0, 3, 3], 3),
            (np.arange(36) % 12, np.arange(36) % 12 * 7 % 10, 12),
        ]
    ],
    mistakes=[
        Mistake(
            "averaged-labels",
            "You averaged the labels. They are names, not amounts: take the most frequent one.",
            edit={"np.bincount(": "(", ".argmax()": ".mean()"},
        ),
        Mistake(
            "count-for-label",
            "You returned how often the winning label occurs. Return the label.",
            edit={"argmax": "max"},
        ),
        Mistake(
            "position-for-label",
            "You returned a position among the distinct labels. Return the label at that position.",
            edit={"np.bincount(": "np.unique(", "== i])": "== i], return_counts=True)[1]"},
        ),
        Mistake(
            "largest-label",
            "You returned the largest label. Return the most frequent one.",
            edit={"np.bincount(": "(", ".argmax()": ".max()"},
        ),
        Mistake(
            "empty-named-0",
            "An empty cluster is named 0, which is a digit. Name it −1.",
            edit={"k, -1": "k, 0"},
        ),
        Mistake(
            "empty-left-out",
            "Empty clusters are missing from your result. There are always k names, and an empty "
            "cluster's is −1.",
            edit={"return names": "return names[np.unique(clusters)]"},
        ),
        Mistake(
            "empty-cluster",
            "Your function fails when a cluster is empty. Its name is −1, and there are always k "
            "names.",
            only_when=lambda clusters, labels, k: len(set(clusters)) < k,
        ),
        Mistake(
            "tied-vote",
            "Your function fails when labels are equally frequent. Take the smallest of them.",
            only_when=_has_tied_name,
        ),
    ],
    hints=[
        "For one cluster: which labels do its members have?",
        "For each i from 0 to k − 1, count how often each label occurs among the members. No "
        "members gives −1; otherwise take the first label with the highest count.",
        "`np.bincount(values)` counts each of 0, 1, 2, ...; `np.argmax` finds the first maximum.",
    ],
)
def name_clusters(clusters: Array, labels: Array, k: int) -> Array:
    """Return k integers: the most frequent label in each cluster, or -1 if it is empty.

    clusters: n integers from 0 to k - 1. labels: n integers from 0 to 9.
    A tie goes to the smallest label.
    """
    names = np.full(k, -1)
    for i in range(k):
        if i in clusters:
            names[i] = np.bincount(labels[clusters == i]).argmax()
    return names


@exercise(
    cases=lambda random: [
        (x, centers, (7 + 3 * np.arange(len(centers))) % 10)
        for X, centers in _scenes(random)
        for x in X[:3]
    ],
    mistakes=[
        Mistake(
            "index-for-name",
            "You returned the cluster's index. Look up its name.",
            edit={"names[nearest_center(x, centers)]": "nearest_center(x, centers)"},
        ),
    ],
    accepts=lambda name, x, centers, names: name in names[_nearest(x, centers)],
    hints=[
        "Which cluster would x join?",
        "Find the index of the nearest centroid, and use it to pick from `names`.",
        "Your own `nearest_center` is the only call you need.",
    ],
)
def predict_digit(x: Array, centers: Array, names: Array) -> int:
    """Return the name of the centroid nearest to x. Of equally near ones, any is right.

    x: d floats. centers: k rows of d floats. names: k integers.
    """
    return int(names[nearest_center(x, centers)])


@exercise(
    cases=lambda random: [
        (np.array([3, 1, 4, 1]), np.array([3, 7, 4, 1])),
        (np.array([9, 0, 2, 0, 5]), np.array([9, 0, 5, 0, 2])),
        (np.arange(5), np.arange(5)),
        (np.arange(5), np.arange(5) + 1),
        *((random.integers(0, 3, n), random.integers(0, 3, n)) for n in (7, 31)),
    ],
    mistakes=[
        Mistake(
            "error-rate",
            "You counted the wrong predictions. Accuracy is the share that is right.",
            edit={"==": "!="},
        ),
        Mistake(
            "count",
            "Your result is a count. Divide by the number of predictions.",
            edit={"np.mean": "np.sum"},
        ),
        Mistake(
            "anywhere-in-truth",
            "A prediction counts as right if its label is anywhere in `truth`. Compare it only "
            "with the label at the same position.",
            gives=lambda predicted, truth: np.isin(predicted, truth).mean(),
        ),
        Mistake(
            "percentage",
            "Your result is in per cent. A share runs from 0 to 1.",
            gives=lambda *case: 100 * accuracy(*case),
        ),
    ],
    hints=[
        "Out of all the predictions, how many are right?",
        "Count the positions at which the two agree, and divide by the length.",
        "On arrays, `a == b` compares position by position, and `np.mean` gives the share of True.",
    ],
)
def accuracy(predicted: Array, truth: Array) -> float:
    """Return the share, from 0 to 1, of predictions that equal the truth.

    predicted, truth: n integers each, with n >= 1.
    """
    return float(np.mean(predicted == truth))
