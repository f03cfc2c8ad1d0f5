"""The exercises of report 10: clustering.

A student's answers may call their functions from lessons 05 and 06. The models stand alone.
"""

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise


@exercise(
    cases=lambda random: [
        (np.array([0, 0, 1, 0]), np.array([2, 2, 0, 1]), 2, 3),
        (np.array([0, 2, 2, 0, 2]), np.array([1, 0, 0, 1, 1]), 4, 3),
        *(
            (random.integers(0, k, n), random.integers(0, n_classes, n), k, n_classes)
            for n, k, n_classes in [(12, 3, 3), (20, 5, 2), (60, 4, 12)]
        ),
    ],
    mistakes=[
        Mistake(
            "transposed",
            "Your rows are the classes. Each row should be a cluster.",
            edit={"return counts": "return counts.T"},
        ),
        Mistake(
            "counted-once",
            "No count is above 1. Add 1 for each sample, in a loop: with arrays as indices, "
            "`+= 1` adds only once to an entry that is named several times.",
            edit={"+= 1": "= 1"},
        ),
        Mistake(
            "size-from-data",
            "Your table takes its size from the values that occur. Use k and n_classes: the "
            "last cluster may be empty, and the last class may be absent.",
            edit={"(k, n_classes)": "(clusters.max() + 1, labels.max() + 1)"},
        ),
        Mistake(
            "all-pairs",
            "Every sample's cluster is paired with every sample's label. Use one loop, which pairs "
            "the cluster and the label of the same sample.",
            gives=lambda clusters, labels, k, n: np.outer(
                np.bincount(clusters, minlength=k), np.bincount(labels, minlength=n)
            ),
        ),
    ],
    hints=[
        "Each sample adds 1 to exactly one entry. Which row, and which column?",
        "Start with a table of zeros. Go through the samples, and add 1 at each one's entry.",
        "`np.zeros(shape, dtype=int)` makes the table. `zip` goes through two arrays together.",
    ],
    coursework=True,
    builds_on=["05", "06"],
)
def cluster_table(clusters: Array, labels: Array, k: int, n_classes: int) -> Array:
    """Return a (k, n_classes) array: entry [i, j] counts the samples of cluster i with label j.

    clusters: (n,) integers from 0 to k - 1. labels: (n,) integers from 0 to n_classes - 1.
    A cluster may be empty, and a class may have no sample.
    """
    counts = np.zeros((k, n_classes), dtype=int)
    for cluster, label in zip(clusters, labels, strict=True):
        counts[cluster, label] += 1
    return counts


def _named_centroids(random: Generator, n: int, k: int, d: int) -> tuple:
    X_test, centers = random.normal(size=(n, d)), random.normal(size=(k, d))
    return X_test, random.integers(0, 3, n), centers, (2 + 2 * np.arange(k)) % 3


@exercise(
    cases=lambda random: [
        (
            np.array([[0.0], [1.0], [8.0], [9.0]]),
            np.array([7, 7, 1, 4]),
            np.array([[2.0], [6.0]]),
            np.array([7, 1]),
        ),
        *(_named_centroids(random, *sizes) for sizes in [(7, 1, 2), (19, 3, 2), (60, 7, 5)]),
    ],
    mistakes=[
        Mistake(
            "index-for-name",
            "You compared the cluster's index with the truth. Look up its name first.",
            edit={"names[nearest]": "nearest"},
        ),
        Mistake(
            "farthest",
            "You chose the farthest centroid. Choose the nearest.",
            edit={"argmin": "argmax"},
        ),
        Mistake(
            "error-rate",
            "You returned the share of wrong predictions. Return the share of right ones.",
            edit={"==": "!="},
        ),
        Mistake(
            "count-for-share",
            "You returned a count. Divide it by the number of test samples.",
            edit={"np.mean": "np.sum"},
        ),
        Mistake(
            "percentage",
            "Your result is in per cent. A share runs from 0 to 1.",
            gives=lambda *case: 100 * cluster_accuracy(*case),
        ),
    ],
    hints=[
        "Lesson 05 predicted the label of one sample. Here there are many.",
        "For each row of X_test, take the name of the nearest centroid. Then find the share of "
        "these predictions that equal the truth.",
        "Your `predict_digit` and `accuracy` do the two steps. Paste them in section 1 first.",
    ],
    coursework=True,
    builds_on=["05", "06"],
)
def cluster_accuracy(X_test: Array, truth: Array, centers: Array, names: Array) -> float:
    """Return the share, from 0 to 1, of test samples whose nearest centroid has the right name.

    X_test: (n, d) float array. truth: (n,) integers, its labels.
    centers: (k, d) float array. names: (k,) integers, the label that each centroid stands for.
    """
    nearest = np.array([np.linalg.norm(centers - x, axis=1).argmin() for x in X_test])
    return np.mean(names[nearest] == truth)


def _two_sets(random: Generator, n: int, n_test: int, d: int) -> tuple:
    X, X_test = random.normal(size=(n, d)), random.normal(size=(n_test, d))
    return X, random.integers(0, 3, n), X_test, random.integers(0, 3, n_test)


@exercise(
    cases=lambda random: [
        (
            np.array([[0.0], [3.0], [4.0], [9.0]]),
            np.array([5, 2, 2, 5]),
            np.array([[1.0], [5.0]]),
            np.array([5, 2]),
            [1, 3],
        ),
        (*_two_sets(random, 8, 11, 2), [3]),
        (*_two_sets(random, 15, 23, 3), [5, 1, 2]),
        (*_two_sets(random, 30, 41, 4), [1, 3, 4, 7]),
    ],
    mistakes=[
        Mistake(
            "nearest-skipped",
            "You leave out the nearest neighbour. A test sample is not in X, so keep it.",
            edit={"[:k]": "[1 : k + 1]"},
        ),
        Mistake(
            "k-ignored",
            "Every accuracy is that of one neighbour. Let k neighbours vote.",
            edit={"[:k]": "[:1]"},
        ),
        Mistake(
            "tie-to-largest",
            "A tied vote goes to the largest label. It should go to the smallest.",
            edit={
                "np.bincount(row[:k]).argmax()": "9 - np.bincount(9 - row[:k]).argmax()",
            },
        ),
        Mistake(
            "error-rate",
            "You returned the shares of wrong predictions. Return the shares of right ones.",
            edit={"==": "!="},
        ),
        Mistake(
            "count-for-share",
            "You returned counts. Divide each by the number of test samples.",
            edit={"np.mean": "np.sum"},
        ),
        Mistake(
            "percentage",
            "Your result is in per cent. A share runs from 0 to 1.",
            gives=lambda *case: 100 * knn_accuracies(*case),
        ),
    ],
    hints=[
        "Lesson 06 predicted the label of one sample, for one k. You need two loops around that.",
        "For each k, predict every row of X_test from the training set, and find the share of "
        "right predictions. Collect these shares in a list.",
        "Your `knn_predict` and `accuracy` do the two steps. Paste them in section 1 first.",
    ],
    coursework=True,
    builds_on=["05", "06"],
)
def knn_accuracies(X: Array, labels: Array, X_test: Array, truth: Array, ks: list[int]) -> Array:
    """Return, for each k in `ks`, the share of test samples that k-NN labels correctly.

    X: (n, d) float array, the training set. labels: (n,) integers.
    X_test: (n_test, d) float array. truth: (n_test,) integers. ks: a list of integers, 1 to n.
    Distances are Euclidean. A tied vote goes to the smallest of the tied labels.
    """
    nearest_first = [labels[np.linalg.norm(X - x, axis=1).argsort()] for x in X_test]
    shares = []
    for k in ks:
        predicted = np.array([np.bincount(row[:k]).argmax() for row in nearest_first])
        shares.append(np.mean(predicted == truth))
    return np.array(shares)
