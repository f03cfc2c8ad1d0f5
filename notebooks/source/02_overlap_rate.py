"""The exercises of lesson 02: the overlap rate."""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise


def _two_sets(random: Generator) -> list[tuple]:
    repeated = random.normal(size=(24, 33))  # against itself, rounding takes some square below 0
    return [
        (np.array([[0.0, 0.0]]), np.array([[3.0, 4.0], [0.0, 2.0]])),
        (np.array([[3, 200], [40, 0]], np.uint8), np.array([[5, 100], [10, 40]], np.uint8)),
        (random.normal(size=(3, 1)), random.normal(size=(4, 1))),
        (random.normal(size=(4, 3)), random.normal(size=(2, 3))),
        (random.normal(size=(3, 3)), random.normal(size=(3, 3))),
        (random.integers(0, 256, (3, 9), np.uint8), random.integers(0, 256, (5, 9), np.uint8)),
        (repeated, repeated[::-1].copy()),
    ]


_NO_ROOT = "Your distances are squared. Take the square root."
_RARE_MISTAKES = [
    Mistake(
        "negative-square",
        "Your distance between equal rows is NaN. Rounding made its square slightly negative: "
        "replace negative values by 0 with `np.maximum` before the root.",
        symptom=lambda function, A, B: (
            A.dtype != np.uint8
            and np.isnan(found := np.asarray(function(A, B))).any()
            and (pairwise_distances(A, B)[np.isnan(found)] < 1e-6).all()
            and not np.isnan(function(A.round(), B.round())).any()  # whole numbers are exact
        ),
    ),
    Mistake(
        "equal-sizes-only",
        "Your function fails when `A` and `B` differ in their number of rows. The result has "
        "a row for each row of `A`, and a column for each row of `B`.",
        only_when=lambda A, B: len(A) != len(B),
    ),
]


@exercise(
    cases=_two_sets,
    mistakes=[
        Mistake("no-root", _NO_ROOT, edit={"np.sqrt": ""}),
        Mistake(
            "no-squares",
            "You added the sizes of the differences. Euclidean distance adds their squares, then "
            "takes the root.",
            gives=lambda A, B: np.abs(A[:, None] * 1.0 - B).sum(axis=2),
        ),
        Mistake(
            "squared-after-sum",
            "You added the differences before squaring, so they cancel. Square each one first.",
            edit={"((A[i] - B[j]) ** 2)": "(A[i] - B[j]) ** 2"},
        ),
        Mistake(
            "mean-of-squares",
            "You took the mean of the squared differences. Add them up.",
            edit={"np.sum": "np.mean"},
        ),
        *_RARE_MISTAKES,
    ],
    hints=[
        "Start with one pair. How far is `A[i]` from `B[j]`?",
        "Convert both to float. Make an (n, m) array of zeros, and fill each entry inside two "
        "loops: subtract, square, add up, take the root.",
        "`A = A.astype(float)` converts; `np.sum` and `np.sqrt` do the rest.",
    ],
    tolerance=5e-4,  # the root magnifies float32's rounding near zero
)
def distances_by_loops(A: Array, B: Array) -> Array:
    """Return D, where D[i, j] is the Euclidean distance from A[i] to B[j]. Use two loops.

    A: (n, d) array, B: (m, d) array, both float or both uint8.
    Returns a float array of shape (n, m).
    """
    A, B = A.astype(float), B.astype(float)
    D = np.zeros((len(A), len(B)))
    for i in range(len(A)):
        for j in range(len(B)):
            D[i, j] = np.sqrt(np.sum((A[i] - B[j]) ** 2))
    return D


@exercise(
    cases=_two_sets,
    mistakes=[
        Mistake(
            "no-factor-2",
            "The dot products count once. The formula subtracts them twice.",
            edit={"2 * A @": "A @"},
        ),
        Mistake(
            "products-added",
            "The dot products are added. The formula subtracts them.",
            edit={"- 2": "+ 2"},
        ),
        Mistake(
            "no-squares",
            "You added the sizes of the differences. Euclidean distance adds their squares, then "
            "takes the root.",
            gives=lambda A, B: np.abs(A[:, None] * 1.0 - B).sum(axis=2),
        ),
        Mistake(
            "lengths-in-a-row",
            "The squared lengths of A's rows lie along a row. They must be a column, of shape (n, "
            "1), so that each meets every row of B.",
            edit={"[:, None]": ""},
        ),
        *_RARE_MISTAKES,
    ],
    hints=[
        "The expanded formula has three terms. What shape has each, for all pairs at once?",
        "Convert to float. The squared lengths of A's rows make a column (n, 1), those of B's a "
        "row (m,), and all the dot products one (n, m) matrix. Combine, replace negatives by "
        "0, take the root.",
        "`A @ B.T` holds every dot product, `.sum(axis=1)` adds along each row, `a[:, None]` "
        "makes a column, and `np.maximum(a, 0)` replaces negative values by 0.",
    ],
    tolerance=5e-4,
)
def pairwise_distances(A: Array, B: Array) -> Array:
    """Return D, where D[i, j] is the Euclidean distance from A[i] to B[j]. Try it with no loop.

    A: (n, d) array, B: (m, d) array, both float or both uint8. Rows may be equal.
    Returns a float array of shape (n, m).
    """
    A, B = A.astype(float), B.astype(float)
    squares = (A**2).sum(axis=1)[:, None] + (B**2).sum(axis=1) - 2 * A @ B.T
    return np.sqrt(np.maximum(squares, 0))  # rounding can leave a square just below 0


def _point_sets(random: Generator) -> list[Array]:
    return [
        np.array([[0.0], [1.0], [5.0]]),
        np.array([[9.0], [1.0], [7.0], [2.0]]),
        np.array([[0.0], [2.0], [4.0], [7.0]]),
        np.array([[0.0, 0.0, 0.0], [1.0, 2.0, 2.0]]),
        np.array([[1.0, 1.0], [4.0, 0.0], [1.0, 1.0]]),
        np.array([[2.0, 0.0], [2.0, 0.0], [2.0, 0.0], [0.0, 7.0], [0.0, 8.0]]),
        random.normal(size=(7, 2)),
        random.normal(size=(9, 3)) * 1e6,
        random.normal(size=(12, 5)),
        random.integers(0, 256, (8, 3), np.uint8),
        random.integers(0, 256, (20, 6), np.uint8),
        random.integers(0, 4, (30, 2)).astype(float),
    ]


def _nearest(X: Array) -> Array:
    """(n, n): whether row j is a nearest other row to row i. There may be several."""
    D = np.linalg.norm(X[:, None] * 1.0 - X, axis=2) + np.diag(np.full(len(X), np.inf))
    return D.min(axis=1, keepdims=True) == D


@exercise(
    cases=lambda random: [(X,) for X in _point_sets(random)],
    mistakes=[
        Mistake(
            "own-neighbor",
            "Points come back as their own nearest neighbours. Leave each point out by its index.",
            edit={"np.fill_diagonal(D, np.inf)": "pass"},
            symptom=lambda function, X: np.array_equal(function(X), range(len(X))),
        ),
        Mistake(
            "dropped-first",
            "You skipped the first neighbour, taking it to be the point itself. When rows repeat "
            "it may be a twin, and then the point itself comes second. Leave the point out by its "
            "index.",
            edit={"np.fill_diagonal(D, np.inf)": "D[range(len(D)), D.argmin(1)] = np.inf"},
        ),
        Mistake(
            "twins-left-out",
            "You left out every point at distance 0. A repeated row is another sample, and the "
            "nearest one. Leave out only the point itself, by its index.",
            edit={"np.fill_diagonal(D, np.inf)": "D[D < 1e-6 * D.max()] = np.inf"},
            symptom=lambda function, X: (
                np.array_equal(X[0], X[-1])
                and list(function(X)[::2]) == [1, 1]
                and function(X[[0, 1, 1]] + [[0], [0], [1]])[1] == 2
            ),
        ),
        Mistake(
            "distance-for-index",
            "You returned the distances. The exercise asks where the smallest is, not how small.",
            edit={"argmin": "min"},
        ),
        Mistake(
            "farthest",
            "You found the farthest point. Look for the smallest distance.",
            edit={"np.inf": "0", "argmin": "argmax"},
        ),
        Mistake(
            "shifted-indices",
            "The indices after a point's own are one too low. Removing a point shifts the later "
            "ones down. Keep it in place, and make its distance infinite.",
            gives=lambda X: (nearest := nearest_other(X)) - (nearest > np.arange(len(X))),
        ),
        Mistake(
            "nan-distances",
            "Your distances became NaN, and `argmin` takes the first NaN. Zero times infinity is "
            "NaN: assign to the diagonal, and do not multiply by `np.eye`.",
            edit={"np.fill_diagonal(D, np.inf)": "D += np.eye(len(D)) * np.inf"},
        ),
        Mistake(
            "repeated-rows",
            "Your function fails when rows repeat. A twin is the nearest other row, at distance "
            "0. Leave out only the point itself, by its index.",
            only_when=lambda X: len(np.unique(X, axis=0)) < len(X),
        ),
        Mistake(
            "far-apart",
            "Your function fails when the points are very far apart.",
            only_when=lambda X: X.max() > 1000,
        ),
    ],
    accepts=lambda found, X: all(
        j in np.flatnonzero(row) for j, row in zip(found, _nearest(X), strict=True)
    ),
    hints=[
        "In the matrix of distances from X to itself, where is the smallest value of each row?",
        "Make that matrix, put `np.inf` on its diagonal, and find where each row is smallest.",
        "`np.fill_diagonal(D, value)` changes D in place. `np.argmin` takes an `axis`.",
    ],
)
def nearest_other(X: Array) -> Array:
    """Return, for each row of X, the index of the nearest *other* row.

    X: (n, d) array, float or uint8, with n >= 2. Rows may repeat.
    Returns n integers. Of several equally near rows, any is right.
    """
    D = pairwise_distances(X, X)
    np.fill_diagonal(D, np.inf)
    return D.argmin(axis=1)


def _with_other_ties(share: float, X: Array, labels: Array) -> bool:
    differs = [labels[nearest] != own for nearest, own in zip(_nearest(X), labels, strict=True)]
    counts = np.arange(sum(map(all, differs)), sum(map(any, differs)) + 1)
    return any(np.isclose(share, counts / len(X)))


@exercise(
    cases=lambda random: [
        (X, np.array([0, 0, 1, 1, 9])[: len(X)] if len(X) < 6 else random.integers(0, 3, len(X)))
        for X in _point_sets(random)
    ],
    mistakes=[
        Mistake(
            "accuracy",
            "You counted the samples whose neighbour has the same label. The overlap counts those "
            "whose neighbour's label differs.",
            edit={"!=": "=="},
        ),
        Mistake(
            "count",
            "Your result is a count. Divide by the number of samples.",
            edit={"np.mean": "np.sum"},
        ),
        Mistake(
            "index-for-label",
            "You compared each label with its neighbour's index. Look up the neighbour's label.",
            edit={"labels[nearest_other(X)]": "nearest_other(X)"},
        ),
        Mistake(
            "percentage",
            "Your result is in per cent. A share runs from 0 to 1.",
            gives=lambda *case: 100 * overlap(*case),
        ),
    ],
    accepts=_with_other_ties,
    hints=[
        "`nearest_other` tells you who each sample's neighbour is. What is that neighbour's label?",
        "Make the array of the neighbours' labels, compare it with the samples' own, and find "
        "the share that differ.",
        "Indexing by an array, `labels[indices]`, looks up many at once. The `np.mean` of True "
        "and False values is the share of True.",
    ],
)
def overlap(X: Array, labels: Array) -> float:
    """Return the share, from 0 to 1, of samples whose nearest other sample has another label.

    X: (n, d) array, as for nearest_other. labels: (n,) integer array.
    """
    return float(np.mean(labels[nearest_other(X)] != labels))
