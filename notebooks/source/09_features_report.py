"""The exercises of report 09: features.

A student's `retina_codes` may call their functions from lesson 01. The model stands alone.
"""

from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise


def _images(random: Generator, side: int, boxes: list[tuple[int, int, int, int]]) -> Array:
    """One image for each `(top, left, height, width)`, with ink in that box only."""
    images = np.zeros((len(boxes), side, side), np.uint8)
    for image, (top, left, height, width) in zip(images, boxes, strict=True):
        image[top : top + height, left : left + width] = random.integers(1, 256, (height, width))
    return images


def _coding_cases(random: Generator) -> list[tuple]:
    corner = np.zeros((1, 4, 4), np.uint8)
    corner[0, :2, :2] = [[255, 51], [0, 102]]
    small = _images(random, 5, [(0, 1, 4, 1), (3, 0, 2, 5), (0, 0, 0, 0)])
    larger = _images(random, 9, [(1, 2, 7, 4), (4, 1, 3, 6), (0, 0, 9, 9), (5, 6, 2, 2)])
    sizes = [(corner, 2), (small, 2), (small, 3), (larger, 4), (larger, 10)]
    return [(images, size, center) for images, size in sizes for center in (True, False)]


@exercise(
    cases=_coding_cases,
    mistakes=[
        Mistake(
            "always-centered",
            "You box-centre the images even when `center` is False. Then the zones must cover "
            "the whole image.",
            gives=lambda images, size, center: retina_codes(images, size, True),
        ),
        Mistake(
            "never-centered",
            "You do not box-centre the images when `center` is True. Crop to the ink, then pad.",
            gives=lambda images, size, center: retina_codes(images, size, False),
        ),
        Mistake(
            "not-scaled",
            "Your values run from 0 to 255. Divide by 255, so that full ink is 1.",
            edit={"/ 255": "/ 1"},
        ),
        Mistake(
            "uncentered-not-scaled",
            "Without box-centring, your values run from 0 to 255. Divide these by 255 too.",
            edit={"/ 255": "/ (255 if center else 1)"},
        ),
    ],
    hints=[
        "Lesson 01 coded one image. Which of its steps are left out when `center` is False?",
        "For each image: crop and pad it if `center` is True, take the zone means, divide by 255, "
        "and flatten. Collect the codes in a list, and turn the list into an array.",
        "Your `crop_to_ink`, `pad_to_square` and `zone_means` do the steps. Paste them above "
        "first. `check(zone_means)` works in this notebook too.",
    ],
    added=True,
    builds_on=["01"],
    coursework=True,
)
def retina_codes(images: Array, size: int, center: bool) -> Array:
    """Return an (n, size * size) float array: each image's zone means, divided by 255.

    images: (n, side, side) uint8 array. An image may be blank.
    If `center` is True, box-centre each image first, as in lesson 01.
    If it is False, the size × size zones cover the whole image.
    """
    codes = []
    for image in images:
        if center and image.any():
            rows, cols = np.nonzero(image)
            ink = image[rows.min() : rows.max() + 1, cols.min() : cols.max() + 1]
            (height, width), side = ink.shape, max(ink.shape)
            top, left = (side - height + 1) // 2, (side - width + 1) // 2
            image = np.zeros((side, side))
            image[top : top + height, left : left + width] = ink
        # A[i, j] is the weight of line j of the image in line i of the zones.
        side = len(image)
        A = np.eye(side).repeat(size, axis=0).reshape(size, side, side).mean(axis=1)
        codes.append((A @ image @ A.T).ravel() / 255)
    return np.array(codes)


def _cloud(random: Generator, n: int, d: int) -> Array:
    return random.normal(size=(n, d)) @ random.normal(size=(d, d)) + random.normal(3, 2, d)


def _block_cases(random: Generator) -> list[tuple]:
    line = np.array([[0.0], [1.0], [5.0], [7.0]])
    twins = np.array([[9.0, 9.0], [0.0, 0.0], [9.0, 9.0], [1.0, 0.0], [0.0, 3.0]])
    sizes = [(6, 2, 10), (9, 3, 1), (12, 2, 4), (23, 4, 5), (41, 3, 15), (60, 5, 7)]
    return [
        (line, np.array([0, 0, 1, 0]), 2),
        (line, np.array([0, 1, 0, 1]), 3),
        (twins, np.array([2, 0, 2, 0, 1]), 5),
        (line * 1e4, np.array([0, 1, 1, 1]), 4),
        *((_cloud(random, n, d), random.integers(0, 3, n), size) for n, d, size in sizes),
    ]


def _with_zero_distances_left_out(X: Array, labels: Array, block_size: int) -> float:
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    return np.mean(labels[np.where(distances > 0, distances, np.inf).argmin(axis=1)] != labels)


def _finds_itself(function: Callable, X: Array, labels: Array, size: int) -> bool:
    """The rate is 0 whatever the labels, but for two equal rows: both then find the same one."""
    is_zero = all(function(X, each, size) == 0 for each in (np.arange(len(X)), 0 * labels))
    return is_zero and function(np.ones((2, 2)), np.arange(2), 2) == 0.5


def _within_each_block(X: Array, labels: Array, block_size: int) -> float:
    blocks = [slice(start, start + block_size) for start in range(0, len(X), block_size)]
    return sum(overlap_in_blocks(X[b], labels[b], block_size) * len(X[b]) for b in blocks) / len(X)


@exercise(
    cases=_block_cases,
    mistakes=[
        Mistake(
            "own-neighbor",
            "Your rate is 0 even when all the labels differ. Each sample finds itself as its "
            "nearest neighbour: its distance to itself must not count.",
            symptom=_finds_itself,
        ),
        Mistake(
            "diagonal-of-block",
            "Only the first block leaves out the right samples. Row i of a block is sample "
            "start + i, so its distance to itself is in column start + i.",
            edit={"rows - start, rows]": "rows - start, rows - start]"},
        ),
        Mistake(
            "within-block",
            "You look for the neighbour only inside the block. Compare the block's rows with "
            "all the rows of X.",
            gives=_within_each_block,
        ),
        Mistake(
            "last-block-lost",
            "The last rows are not counted. The last block may have fewer rows than block_size.",
            edit={"range(0, n, ": "range(0, n - n % block_size, "},
        ),
        Mistake(
            "mean-of-blocks",
            "You took the mean of the blocks' rates, but the last block may be shorter. Add up "
            "the counts, and divide once, by n.",
            edit={"np.sum(labels": "n / np.ceil(n / block_size) * np.mean(labels"},
        ),
        Mistake(
            "labels-of-first-block",
            "You compare each block's neighbours with the labels of the first block. Take the "
            "labels of the block's own rows.",
            edit={"labels[rows]": "labels[rows - start]"},
        ),
        Mistake(
            "zero-distances-left-out",
            "You leave out every sample at distance 0. Two rows may be equal: leave out only "
            "the sample itself, by its index.",
            gives=_with_zero_distances_left_out,
        ),
        Mistake(
            "same-label",
            "You counted the neighbours with the same label. Count those with another label.",
            edit={"!=": "=="},
        ),
        Mistake(
            "count-for-share",
            "You returned a count. Divide it by the number of samples.",
            edit={"different / n": "different"},
        ),
        Mistake(
            "percentage",
            "Your result is in per cent. A share runs from 0 to 1.",
            gives=lambda *case: 100 * overlap_in_blocks(*case),
        ),
    ],
    hints=[
        "For one block you need a matrix of distances of shape (rows in the block, n). Where in "
        "that matrix is each sample's distance to itself?",
        "For each block: find its squared distances to all of X, set each sample's own to "
        "infinity, take each row's nearest, and count the labels that differ. Divide at the end.",
        "`range(0, len(X), block_size)` gives the starts. The squared distance is "
        "|a|² − 2 a·b + |b|², and `block @ X.T` gives every a·b.",
    ],
    must_use=["block_size"],
    coursework=True,
)
def overlap_in_blocks(X: Array, labels: Array, block_size: int) -> float:
    """Return the share, from 0 to 1, of samples whose nearest other sample has another label.

    X: (n, d) float array, with n >= 2. Two rows may be equal. labels: (n,) integers.
    Find the Euclidean neighbours of `block_size` rows at a time, among all the rows of X.
    The last block may be shorter.
    """
    n, different = len(X), 0
    squares = (X**2).sum(axis=1)
    for start in range(0, n, block_size):
        rows = np.arange(n)[start : start + block_size]
        # The squared distances less |a|², which does not change which b is nearest to a.
        distances = -2 * X[rows] @ X.T
        distances += squares
        distances[rows - start, rows] = np.inf
        different += np.sum(labels[distances.argmin(axis=1)] != labels[rows])
    return different / n


@exercise(
    cases=lambda random: [
        (
            [np.array([[0.0], [1.0], [5.0]]), np.array([[0.0, 0.0], [9.0, 9.0], [1.0, 1.0]])],
            np.array([0, 0, 1]),
        ),
        *(
            ([_cloud(random, n, d) for d in widths], random.integers(0, 3, n))
            for n, widths in [(7, [3]), (11, [4, 1, 9]), (20, [2, 6, 6, 3])]
        ),
    ],
    mistakes=[
        Mistake(
            "samples-for-features",
            "Your first column holds the number of samples. Count the columns, not the rows.",
            edit={"X.shape[1]": "len(X)"},
        ),
        Mistake(
            "columns-swapped",
            "Your two columns are in the wrong order. The number of features comes first.",
            gives=lambda sets, labels: overlap_table(sets, labels)[:, ::-1],
        ),
        Mistake(
            "first-row-only",
            "Your table has only its first row. Put `return` after the loop.",
            edit={"in feature_sets": "in feature_sets[:1]"},
        ),
    ],
    hints=[
        "Each array in the list gives one row. Which two numbers does that row hold?",
        "Start with an empty list. For each array, add its number of columns and its overlap rate.",
        "`X.shape` is (samples, features). Your `overlap_in_blocks` gives the rate.",
    ],
    coursework=True,
)
def overlap_table(feature_sets: list[Array], labels: Array) -> Array:
    """Return an (m, 2) array: for each description, its number of features and its overlap rate.

    feature_sets: a list of m float arrays. Each has one row for each of the same n images.
    labels: (n,) integers. A rate is a share, from 0 to 1. Use blocks of 500 rows.
    """
    rows = [[X.shape[1], overlap_in_blocks(X, labels, 500)] for X in feature_sets]
    return np.array(rows)


def _pca_cases(random: Generator) -> list[tuple[Array, float]]:
    cross = np.array([[1.0, 5.0], [7.0, 5.0], [4.0, 4.0], [4.0, 6.0]])  # shares of 0.9 and 0.1
    sizes = [(9, 3, 0.3), (12, 3, 0.9999), (4, 6, 0.95), (20, 5, 0.8), (30, 7, 0.95)]
    return [(cross, 0.8), (cross, 0.95), *((_cloud(random, n, d), s) for n, d, s in sizes)]


def _signs(columns: Array) -> Array:
    """For each column, the side on which it lies of a plane that no column of a case lies in."""
    return np.sign(np.sqrt(np.arange(len(columns)) + np.pi) @ columns)


@exercise(
    cases=_pca_cases,
    mistakes=[
        Mistake(
            "not-centered",
            "Your axes are those of data that is not centred. Subtract the mean before you "
            "compute the covariance.",
            edit={"np.cov(X.T)": "X.T @ X"},
        ),
        Mistake(
            "smallest-axes",
            "You kept the axes with the least variance. `eigh` puts the largest eigenvalue last, "
            "so reverse the columns of V as well as the eigenvalues.",
            edit={"V[:, ::-1]": "V"},
        ),
        Mistake(
            "rows-reordered",
            "You reversed the rows of V. The axes are its columns.",
            edit={"V[:, ::-1]": "V[::-1]"},
        ),
        Mistake(
            "one-too-few",
            "You keep one axis too few. If the share is reached at index i, that is i + 1 axes.",
            edit={" + 1": ""},
        ),
        Mistake(
            "roots-of-variances",
            "Your shares are those of the standard deviations, or singular values. A share of the "
            "variance needs their squares.",
            edit={"    kept = ": "    eigenvalues = np.abs(eigenvalues) ** 0.5\n    kept = "},
        ),
        Mistake(
            "all-axes",
            "You returned all the axes. Keep only as many as the share needs.",
            edit={"[:, :count]": ""},
        ),
        Mistake(
            "not-a-share",
            "You compare a sum of eigenvalues with the share. Divide by the sum of all of them.",
            edit={" / eigenvalues.sum()": ""},
        ),
        Mistake(
            "one-mean",
            "You returned one mean for the whole array. Each column has its own: use `axis=0`.",
            edit={"axis=0": ""},
        ),
        Mistake(
            "ascending",
            "Your axes begin with the one of least variance. `eigh` puts the largest eigenvalue "
            "last, so reverse the eigenvalues and the columns of V.",
            edit={"eigenvalues[::-1]": "eigenvalues", "[:, ::-1]": ""},
        ),
    ],
    hints=[
        "Lesson 03 had three steps between the data and the axes that are kept. Which?",
        "Find the covariance. Find its eigenvectors, largest eigenvalue first. Count how many "
        "eigenvalues reach the share of their total, and keep that many columns.",
        "`np.linalg.eigh` sorts in ascending order. `np.cumsum` gives the running totals.",
    ],
    normalize=lambda mean, V: [mean, V * _signs(V)],
    coursework=True,
)
def fit_pca(X: Array, share: float) -> tuple[Array, Array]:
    """Return (mean, V): the mean row of X, and the fewest principal axes that keep `share`.

    X: (n, d) float array, with n >= 2 and d >= 2. share: of the variance, with 0 < share < 1.
    mean has shape (d,). V has shape (d, m): each *column* is an axis of length 1, and the axis
    with the most variance comes first. Either sign of an axis is right.
    """
    eigenvalues, V = np.linalg.eigh(np.cov(X.T))  # in ascending order
    kept = np.cumsum(eigenvalues[::-1]) / eigenvalues.sum()
    count = np.sum(kept < share) + 1
    return X.mean(axis=0), V[:, ::-1][:, :count]


@exercise(
    cases=lambda random: [
        (X, random.integers(0, 9, (2 + i, X.shape[1])).astype(float), share)
        for i, (X, share) in enumerate(_pca_cases(random))
    ],
    mistakes=[
        Mistake(
            "test-mean",
            "You subtracted the test set's own mean. Subtract the training mean from both sets.",
            edit={"X_test - mean": "X_test - X_test.mean(axis=0)"},
        ),
        Mistake(
            "test-not-centered",
            "The test set is not centred. Subtract the training mean from it too.",
            edit={"X_test - mean": "X_test"},
        ),
        Mistake(
            "not-centered",
            "Neither set is centred. Subtract the training mean before you multiply by V.",
            edit={" - mean": ""},
        ),
        Mistake(
            "fitted-on-both",
            "The test set helped to choose your axes. Fit on the training set alone.",
            edit={"fit_pca(X,": "fit_pca(np.vstack([X, X_test]),"},
        ),
        Mistake(
            "fitted-on-test",
            "Your test coordinates use axes fitted on the test set. Fit once, on the training set.",
            gives=lambda X, X_test, share: (
                pca_features(X, X, share)[0],
                pca_features(X_test, X_test, share)[0],
            ),
        ),
    ],
    hints=[
        "The test images must be measured from the same point, and along the same axes, as the "
        "training images.",
        "Fit once, on X. Then do the same to both sets: subtract that mean, and multiply by V.",
        "Your `fit_pca` gives the mean and V. An (n, d) array `@` a (d, m) array is (n, m).",
    ],
    normalize=lambda T, T_test: [T * _signs(T), T_test * _signs(T)],
    coursework=True,
)
def pca_features(X: Array, X_test: Array, share: float) -> tuple[Array, Array]:
    """Return (T, T_test): the coordinates of both sets along the axes that keep `share` of X.

    X: (n, d) training data. X_test: (n_test, d) test data. share is as for fit_pca.
    T has shape (n, m), and T_test has shape (n_test, m).
    """
    mean, V = fit_pca(X, share)
    return (X - mean) @ V, (X_test - mean) @ V
