"""The exercises of lesson 03: principal component analysis."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise


def _cloud(random: Generator, n: int, d: int) -> Array:
    return random.normal(size=(n, d)) @ random.normal(size=(d, d)) + random.normal(3, 2, d)


_SAMPLES = (
    "You compared samples with samples. The covariance compares features, the columns, so "
    "it is (d, d)."
)


@exercise(
    cases=lambda random: [
        (np.array([[1.0, 2.0], [3.0, 8.0], [5.0, 5.0]]),),
        *((_cloud(random, n, d),) for n, d in [(4, 2), (3, 3), (2, 5), (9, 4), (30, 6)]),
    ],
    mistakes=[
        Mistake(
            "not-centered",
            "The data is not centred. Subtract each column's mean before you multiply.",
            edit={"X.mean(axis=0)": "0"},
        ),
        Mistake(
            "one-mean",
            "You subtracted one mean for the whole array. Each column has its own: use `axis=0`.",
            edit={"axis=0": ""},
        ),
        Mistake(
            "row-means",
            "You subtracted the mean of each row. A feature is a column: use `axis=0`.",
            edit={"axis=0": "axis=1, keepdims=True"},
        ),
        Mistake(
            "samples-for-features",
            _SAMPLES,
            edit={"centred.T @ centred": "centred @ centred.T"},
            symptom=lambda function, X: np.shape(function(X)) == (len(X), len(X)) != X.shape,
        ),
        Mistake("samples-for-features", _SAMPLES, gives=np.cov),
        Mistake(
            "divided-by-n",
            "You divided by n. This course divides by n − 1.",
            edit={"(len(X) - 1)": "len(X)"},
        ),
        Mistake(
            "brackets",
            "You divided by n and then subtracted 1. Put brackets around n − 1.",
            edit={"(len(X) - 1)": "len(X) - 1"},
        ),
        Mistake(
            "divided-by-d",
            "You divided by d − 1, counting the columns. n is the number of rows.",
            edit={"len(X)": "X.shape[1]"},
        ),
        Mistake(
            "not-divided",
            "The sums of products are never divided. Divide them by n − 1.",
            edit={" / (len(X) - 1)": ""},
        ),
    ],
    hints=[
        "Entry (j, k) multiplies centred column j by centred column k, and adds up. Which matrix "
        "product does that for all j and k?",
        "Subtract the column means. Multiply the transpose of the result, (d, n), by the result, "
        "(n, d). Divide by n − 1.",
        "`X.mean(axis=0)` gives the column means, `.T` transposes and `@` multiplies matrices.",
    ],
)
def covariance(X: Array) -> Array:
    """Return the covariance matrix of the columns of X, dividing by n - 1.

    X: (n, d) float array, one sample per row, with n >= 2 and d >= 2.
    Returns an array of shape (d, d).
    """
    centred = X - X.mean(axis=0)
    return centred.T @ centred / (len(X) - 1)


def _symmetric_matrices(random: Generator) -> list[tuple]:
    def with_eigenvalues(*values: float) -> tuple:
        axes = np.linalg.qr(random.normal(size=(len(values), len(values))))[0]
        C = axes * values @ axes.T
        return ((C + C.T) / 2,)

    return [
        (np.array([[2.0, 2.0], [2.0, 5.0]]),),
        with_eigenvalues(1, 6, 3),
        with_eigenvalues(2, 0, 5, 9),
        with_eigenvalues(7, 1, 4, 2.5, 10),
        with_eigenvalues(1, 2, 3, 4, 5, 6, 7),
    ]


def _either_sign(eigenvalues: Array, V: Array) -> list[Array]:
    """Turn each axis to the same side of a plane that no axis of a case lies in."""
    return [eigenvalues, V * np.sign(np.sqrt(np.arange(len(V)) + np.pi) @ V)]


def _rows_reordered(function: Callable, C: Array) -> bool:
    """Whether V holds the right axes, but with its rows shuffled."""
    eigenvalues, V = np.real(function(C)[0]), np.real(function(C)[1])
    for solve in (np.linalg.eigh, np.linalg.eig):
        found, axes = solve(C)
        order = np.argsort(-found)
        if (
            np.allclose(eigenvalues, found[order])
            and np.allclose(V, axes[order])
            and not np.allclose(V, axes)
        ):
            return True
    return False


_ROWS = (
    "You reordered the rows of V. The axes are its columns: reordering rows scrambles the "
    "features inside every axis."
)


def _is_sorted(function: Callable, C: Array) -> bool:
    return all(np.diff(np.real(function(C)[0])) <= 0)


@exercise(
    cases=_symmetric_matrices,
    mistakes=[
        Mistake(
            "ascending",
            "Your eigenvalues are in ascending order. The largest comes first.",
            edit={"eigenvalues[::-1]": "eigenvalues", "[:, ::-1]": ""},
            symptom=lambda function, C: len(C) > 3 and np.all(np.diff(np.real(function(C)[0])) > 0),
        ),
        Mistake(
            "axes-not-sorted",
            "You sorted the eigenvalues but not the axes. Column i must go with eigenvalue i.",
            edit={"[:, ::-1]": ""},
            symptom=lambda function, C: (
                _is_sorted(function, C)
                and np.allclose(function(C)[1], np.linalg.eig(C)[1])
                and not np.allclose(function(C)[0], np.linalg.eig(C)[0])
            ),
        ),
        Mistake(
            "axes-as-rows",
            "Your axes are the rows of V. They should be its columns.",
            gives=lambda C: (principal_axes(C)[0], principal_axes(C)[1].T),
        ),
        Mistake("rows-reordered", _ROWS, edit={"V[:, ::-1]": "V[::-1]"}, symptom=_rows_reordered),
        Mistake(
            "rows-reversed",
            "You reversed the rows of V as well as its columns. Reverse only the columns.",
            edit={"V[:, ::-1]": "V[::-1, ::-1]"},
        ),
        Mistake(
            "results-swapped",
            "Your two results are in the wrong order. The eigenvalues come first, then V.",
            symptom=lambda function, C: [np.ndim(part) for part in function(C)] == [2, 1],
        ),
        Mistake(
            "not-sorted",
            "Your eigenvalues are not in order. Sort them, largest first, and the columns of V "
            "with them.",
            symptom=lambda function, C: (
                np.ndim(function(C)[0]) == 1 and not _is_sorted(function, C)
            ),
        ),
    ],
    hints=[
        "NumPy finds the eigenvectors for you. Your part is their order: read the help of "
        "`np.linalg.eigh` to see which it uses.",
        "Call `eigh`. Then reverse the eigenvalues, and reverse the columns of V to match.",
        "`np.linalg.eigh(C)` returns both, ascending. `a[::-1]` reverses a 1-D array, and "
        "`a[:, ::-1]` reverses the order of a matrix's columns.",
    ],
    normalize=_either_sign,
)
def principal_axes(C: Array) -> tuple[Array, Array]:
    """Return (eigenvalues, V): the eigenvalues of C, largest first, and their axes.

    C: (d, d) symmetric float array.
    eigenvalues has shape (d,). V has shape (d, d): its *column* i is the axis, of length 1,
    that belongs to eigenvalues[i]. Either sign of an axis is right.
    """
    eigenvalues, V = np.linalg.eigh(C)  # in ascending order
    return eigenvalues[::-1], V[:, ::-1]


@exercise(
    cases=lambda random: [
        (np.array([6.0, 3.0, 1.0]), 0.8),
        *((np.array([8.0, 4.0, 2.0, 2.0]), share) for share in (0.25, 0.5, 0.75, 0.8, 0.99)),
        (np.array([0.25, 0.125, 0.125, 0.0, 0.0]), 0.99),
        (np.array([0.5, 0.5, 0.25, 0.25, 0.25, 0.25]), 0.8),
        *((np.sort(random.random(20))[::-1] * 9, share) for share in (0.4, 0.9, 0.95)),
    ],
    mistakes=[
        Mistake(
            "one-too-low",
            "Your count is one too low. Index 0 is the first component, so add 1 to an index.",
            edit={" + 1": ""},
        ),
        Mistake(
            "not-a-share",
            "Your result changes when all the eigenvalues are scaled alike. `share` is a part of "
            "their total, and not an amount of variance.",
            edit={" / totals[-1]": ""},
            symptom=lambda function, values, share: (
                function(values * 1024, share) != function(values, share)
            ),
        ),
        Mistake(
            "percentage",
            "Your function treats `share` as a percentage. It is a fraction: 0.95 means 95%.",
            symptom=lambda function, values, share: (
                function(values, share)
                == 1
                < function(values, 100 * share)
                == components_needed(values, share)
                > 3
            ),
        ),
        Mistake(
            "strict-comparison",
            "Your function fails when the share is reached exactly. Reaching it is enough.",
            edit={">=": ">"},
            only_when=lambda values, share: share in values.cumsum() / values.sum(),
        ),
        Mistake(
            "all-needed",
            "Your function fails when all the components are needed. The count can be as high as "
            "d.",
            only_when=lambda values, share: components_needed(values, share) == len(values),
        ),
        Mistake(
            "counted-from-the-end",
            "You counted the running totals that reach the share. Find the first one that does.",
            gives=lambda values, share: len(values) + 1 - components_needed(values, share),
        ),
    ],
    hints=[
        "What share of the variance do the first 1, 2, 3, ... components keep together?",
        "Divide the running totals of the eigenvalues by their sum. Find the first that reaches "
        "`share`, and turn its index into a count.",
        "`np.cumsum` gives running totals. `np.argmax` of True and False values finds the "
        "first True.",
    ],
)
def components_needed(eigenvalues: Array, share: float) -> int:
    """Return the fewest leading components that keep at least `share` of the variance.

    eigenvalues: (d,) float array, largest first. share: above 0 and below 1 (0.95 is 95%).
    """
    totals = np.cumsum(eigenvalues)
    return int(np.argmax(totals / totals[-1] >= share)) + 1


def _frames(random: Generator) -> list[tuple[Array, Array, Array]]:
    """`(X, mean, V)`, where the mean is not X's own."""
    return [
        (np.array([[4.0, 6.0]]), np.array([1.0, 2.0]), np.array([[0.6], [0.8]])),
        *(
            (_cloud(random, n, d), random.normal(2, 1, d), np.linalg.qr(_cloud(random, d, m))[0])
            for n, d, m in [(3, 2, 1), (3, 3, 3), (1, 5, 2), (6, 4, 2), (8, 7, 3)]
        ),
    ]


@exercise(
    cases=_frames,
    mistakes=[
        Mistake(
            "own-mean",
            "You centred X on its own mean. A single image then always projects to zero. Subtract "
            "the training mean that you are given.",
            edit={"- mean": "- X.mean(axis=0)"},
        ),
        Mistake(
            "not-centered",
            "The data is not centred. Subtract `mean` before you project.",
            edit={" - mean": ""},
        ),
        Mistake("mean-added", "You added the mean. Subtract it.", edit={"X -": "X +"}),
        Mistake(
            "mean-after",
            "You subtracted the mean after the product. Subtract it from X first, in brackets.",
            edit={"(X - mean) @ V": "X @ V - mean"},
        ),
        Mistake(
            "transposed-axes",
            "You multiplied by the transpose of V. Its columns are the axes already.",
            edit={"@ V": "@ V.T"},
        ),
    ],
    hints=[
        "A sample's coordinate along an axis is a dot product. Measured from where?",
        "Move the origin to `mean`, then take the dot product of every row with every column of V.",
        "`@` takes an (n, d) and a (d, m) array to an (n, m) one.",
    ],
)
def project(X: Array, mean: Array, V: Array) -> Array:
    """Return the coordinates of each row of X along the axes V, measured from `mean`.

    X: (n, d) float array; n may be 1. mean: (d,), of the training set. V: (d, m), axes as columns.
    Returns an array of shape (n, m).
    """
    return (X - mean) @ V


@exercise(
    cases=lambda random: [(project(X, mean, V), mean, V) for X, mean, V in _frames(random)],
    mistakes=[
        Mistake(
            "no-mean",
            "The mean is not added back. The coordinates are measured from it.",
            edit={" + mean": ""},
        ),
        Mistake(
            "mean-subtracted",
            "You subtracted the mean again. Undo the centring by adding it.",
            edit={"+ mean": "- mean"},
        ),
        Mistake(
            "mean-before",
            "You added the mean to the coordinates. It has d entries: add it after the product.",
            edit={"T @ V.T + mean": "(T + mean) @ V.T"},
        ),
        Mistake(
            "not-transposed",
            "You multiplied by V, which goes from features to coordinates. The way back is its "
            "transpose.",
            edit={"V.T": "V"},
        ),
        Mistake(
            "square-only",
            "Your function fails when there are fewer axes than features. V is then not square, "
            "and has no inverse: the way back is its transpose.",
            edit={"V.T": "np.linalg.inv(V)"},
            only_when=lambda T, mean, V: V.shape[0] != V.shape[1],
        ),
        Mistake(
            "mean-for-each-axis",
            "The mean is added for each axis. Add it only once, outside the sum over the axes.",
            gives=lambda T, mean, V: reconstruct(T, V.shape[1] * mean, V),
        ),
    ],
    hints=[
        "Each coordinate says how far to walk along one principal axis. Where does the walk start?",
        "Undo the two steps of `project` in reverse order: back to d features, then back to the "
        "old origin.",
        "T is (n, m) and the result (n, d), so you need an (m, d) matrix: `.T` transposes.",
    ],
)
def reconstruct(T: Array, mean: Array, V: Array) -> Array:
    """Return the samples that the coordinates T describe, in the original features.

    T: (n, m) float array. mean: (d,). V: (d, m), axes as columns.
    Returns an array of shape (n, d).
    """
    return T @ V.T + mean
