"""The exercises of lesson 06: k nearest neighbours."""

import statistics

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from labkit import Mistake, exercise


def _searches(random: Generator) -> list[tuple[Array, Array, int]]:
    """`(x, X, k)`: plain, with x among the rows, in uint8, and full of ties."""
    searches: list[tuple[Array, Array, int]] = [
        (np.array([4.0]), np.array([[9.0], [1.0], [5.0], [6.0]]), 2),
        (np.array([2.0, 2.0]), np.array([[5.0, 2.0], [2.0, 2.0], [4.0, 4.0], [0.0, 9.0]]), 3),
        (np.array([100], np.uint8), np.array([[99], [132], [110], [60], [84]], np.uint8), 1),
        (np.array([0.0]), np.array([[1.0], [-1.0], [0.5], [1.0], [-0.5]]), 4),
        (np.zeros(2), random.integers(-1, 2, (60, 2)).astype(float), 15),
    ]
    for n, d, k in [(6, 2, 6), (9, 3, 1), (10, 2, 4), (14, 5, 5), (20, 3, 2), (25, 4, 7)]:
        searches.append((random.normal(size=d).round(3), random.normal(size=(n, d)).round(3), k))
    for n, k in [(12, 1), (15, 3), (30, 5)]:
        rows = random.integers(0, 256, (n + 1, 6), np.uint8)
        searches.append((rows[0], rows[1:], k))
    return searches


def _distances(x: Array, X: Array) -> Array:
    return np.linalg.norm(X.astype(float) - x, axis=1)


def _in_another_order(found: Array, x: Array, X: Array, k: int) -> bool:
    """Whether these are k different rows, as near as the nearest k."""
    distances = _distances(x, X)
    are_rows = len(set(found) & set(range(len(X)))) == k
    return are_rows and np.allclose(distances[found.astype(int)], np.sort(distances)[:k])


@exercise(
    cases=_searches,
    mistakes=[
        Mistake(
            "farthest",
            "You took the farthest rows for the nearest. The nearest have the smallest distances.",
            edit={"argsort(squares": "argsort(-squares"},
        ),
        Mistake(
            "farthest",
            "You took the end of the sorted order, where the farthest rows are. The nearest come "
            "first.",
            edit={"[:k]": "[-k:]"},
        ),
        Mistake(
            "distance-for-index",
            "You returned the distances. Return the indices of the rows.",
            edit={"np.argsort(": "np.sort(", "sum(axis=1)": "sum(axis=1) ** 0.5"},
        ),
        Mistake(
            "distance-for-index",
            "You returned the squared distances. Return the indices of the rows.",
            edit={"np.argsort(": "np.sort("},
        ),
        Mistake(
            "rows-for-indices",
            "You returned the rows themselves. Return their indices.",
            gives=lambda x, X, k: X[k_nearest(x, X, k)],
        ),
        Mistake(
            "k-ignored",
            "All the rows are taken, whatever `k` is. Keep only the first k.",
            edit={"[:k]": ""},
        ),
        Mistake(
            "nearest-skipped",
            "You skipped the nearest row. Here x is a new sample, so there is no self to leave "
            "out.",
            edit={"[:k]": "[1 : k + 1]"},
        ),
        Mistake(
            "one-too-many",
            "You take k + 1 rows. The slice `:k` already holds k.",
            edit={"[:k]": "[: k + 1]"},
        ),
        Mistake(
            "one-too-few",
            "You take k − 1 rows. The slice `:k` holds k.",
            edit={"[:k]": "[: k - 1]"},
        ),
        Mistake(
            "no-squares",
            "Your distance adds the sizes of the differences. Euclidean distance adds their "
            "squares.",
            edit={"((X": "(abs(X", " ** 2": ""},
        ),
        Mistake(
            "not-in-order",
            "You found the right rows, but not nearest first. Sort them by their distances.",
            symptom=lambda function, x, X, k: (
                3 < k < len(X) / 2 and sorted(function(x, X, k)) == sorted(k_nearest(x, X, k))
            ),
        ),
        Mistake(
            "all-rows",
            "Your function fails when `k` is the number of rows. Then all the indices come back, "
            "nearest first.",
            only_when=lambda x, X, k: k == len(X),
        ),
        Mistake(
            "equal-distances",
            "Your function fails when distances are equal. Each of those rows counts once, in any "
            "order.",
            only_when=lambda x, X, k: len(set(_distances(x, X))) < len(X),
        ),
    ],
    accepts=_in_another_order,
    hints=[
        "Sorted distances do not say which row is which. You need the order, not the values.",
        "Convert to float, find the distance from x to every row, get the indices that would "
        "sort those distances, and keep the first k.",
        "`np.argsort(values)` gives those indices.",
    ],
)
def k_nearest(x: Array, X: Array, k: int) -> Array:
    """Return the indices of the k rows of X nearest to x (Euclidean), nearest first.

    x: (d,) array, X: (n, d) array, both float or both uint8. 1 <= k <= n.
    Rows at equal distances may come in any order.
    """
    squares = ((X.astype(float) - x) ** 2).sum(axis=1)  # roots would not change the order
    return np.argsort(squares, kind="stable")[:k]


def _is_tied(labels: Array) -> bool:
    counts = np.bincount(labels)
    return bool(np.sum(counts == counts.max()) > 1)


_AVERAGED = (
    "You averaged the labels. They are names, not amounts: a 1 and a 7 do not make a 4. Count them."
)
_TIE_RULE = "Your function fails when the vote is tied. The smallest of the tied labels wins."


@exercise(
    cases=lambda random: [
        (np.array(labels),)
        for labels in [
            [1, 7, 7],
            [9, 2, 5],
            [5],
            [3, 9, 9],
            [7, 2, 2, 4],
            [0, 0, 0],
            [4, 4, 0, 9],
            [8, 3, 3, 8],
            [1, 8, 8, 1],
            [9, 0, 0, 5, 6],
            [2, 9, 5, 9, 1, 5],
            [6, 6, 6, 6, 6, 6],
            [3, 8, 8, 1, 2, 8, 3],
        ]
    ],
    mistakes=[
        *(
            Mistake(
                "averaged-labels",
                _AVERAGED,
                gives=lambda labels, whole=whole: whole(np.mean(labels)),
            )
            for whole in (float, int, round)
        ),
        Mistake(
            "count-for-label",
            "You returned the number of votes. Return the label that got them.",
            edit={"argmax": "max"},
        ),
        Mistake(
            "position-for-label",
            "You returned a position among the distinct labels. Return the label at that position.",
            edit={"np.bincount(labels)": "np.unique(labels, return_counts=True)[1]"},
        ),
        Mistake(
            "largest-label",
            "You returned the largest label. Return the most frequent one.",
            gives=np.max,
        ),
        Mistake(
            "middle-label",
            "You returned the middle label. Return the most frequent one.",
            gives=lambda labels: int(np.median(labels)),
        ),
        Mistake(
            "tied-vote",
            "A tied vote goes to the label that came first. It should go to the smallest of the "
            "tied labels.",
            gives=statistics.mode,
        ),
        Mistake(
            "no-nine",
            "The label 9 loses a vote that it should win. There are ten labels, from 0 to 9.",
            symptom=lambda function, labels: (
                vote(labels) == 9
                and function(np.array([8, 8, 1])) == 8
                and function(np.array([9, 9, 1])) != 9
            ),
        ),
        Mistake("tied-vote", _TIE_RULE, only_when=_is_tied),
        Mistake(
            "label-nine",
            "Your function fails when a label is 9. There are ten labels, from 0 to 9.",
            only_when=lambda labels: 9 in labels,
        ),
        Mistake(
            "label-zero",
            "Your function fails when 0 should win. It is a label like any other.",
            only_when=lambda labels: vote(labels) == 0,
        ),
    ],
    hints=[
        "How many votes does each digit get?",
        "Count the votes for 0, for 1, and so on. Take the first digit with the highest count.",
        "`np.bincount` counts each of 0, 1, 2, ...; `np.argmax` finds the first maximum.",
    ],
)
def vote(labels: Array) -> int:
    """Return the most frequent label. A tie goes to the smallest of the tied labels.

    labels: a 1-D array of one or more integers from 0 to 9.
    """
    return int(np.bincount(labels).argmax())


def _is_clear(x: Array, X: Array, k: int) -> bool:
    """Whether the k nearest are the same rows in any order of equal distances."""
    return len(set(np.sort(_distances(x, X))[k - 1 : k + 1])) == 2 or k == len(X)


@exercise(
    cases=lambda random: [
        (x, X, random.choice([0, 4, 7, 9], len(X)), k)
        for x, X, k in _searches(random) + _searches(random)[4:] + _searches(random)[4:]
        if _is_clear(x, X, k)
    ],
    mistakes=[
        Mistake(
            "k-ignored",
            "Only the nearest neighbour decides. Let all k vote.",
            edit={"X, k)": "X, 1)"},
        ),
        Mistake(
            "k-ignored",
            "Three neighbours vote, whatever `k` is. Pass `k` on.",
            edit={"X, k)": "X, 3)"},
        ),
        Mistake(
            "k-ignored",
            "The whole training set votes. Only the k nearest may.",
            edit={"X, k)": "X, len(X))"},
        ),
        Mistake(
            "indices-voted",
            "The neighbours' indices vote. Look up their labels first.",
            edit={"labels[neighbors]": "neighbors"},
        ),
        Mistake(
            "no-vote",
            "You returned the neighbours' labels. Hold the vote among them.",
            edit={"vote(": "("},
        ),
        Mistake(
            "tied-vote",
            _TIE_RULE,
            only_when=lambda x, X, labels, k: _is_tied(labels[k_nearest(x, X, k)]),
        ),
        Mistake(
            "label-of-voted-index",
            "The indices vote, and the winner's label is looked up afterwards. Each index occurs "
            "only once, so look up the labels first, and let them vote.",
            gives=lambda x, X, labels, k: labels[k_nearest(x, X, k).min()],
        ),
    ],
    hints=[
        "Which rows vote, and which label does each vote for?",
        "Find the k nearest rows, look up their labels, and hold the vote.",
        "Indexing by an array, `labels[indices]`, looks up many labels at once.",
    ],
)
def knn_predict(x: Array, X: Array, labels: Array, k: int) -> int:
    """Return the label that wins the vote among the k rows of X nearest to x.

    x, X and k are as for k_nearest. labels: (n,) array of integers from 0 to 9.
    A tied vote goes to the smallest of the tied labels.
    """
    neighbors = k_nearest(x, X, k)
    return vote(labels[neighbors])


def _training_sets(random: Generator) -> list[tuple[Array, Array, int, int]]:
    """`(X, labels, k, n_folds)`, with no equal distances. The first is the lesson's example."""
    sets = [(np.array([[0.0], [1.0], [5.0], [7.0]]), np.array([0, 0, 0, 1]), 1, 2)]
    for n, d, k, n_folds in [
        (6, 1, 1, 3),
        (12, 2, 3, 2),
        (20, 3, 5, 4),
        (9, 2, 1, 9),
        (30, 2, 3, 5),
    ]:
        labels = random.integers(0, 3, n)
        sets.append(((random.normal(size=(n, d)) + labels[:, None]).round(3), labels, k, n_folds))
    return sets


@exercise(
    cases=_training_sets,
    mistakes=[
        Mistake(
            "fold-not-left-out",
            "Your result is the training error: each row is among its own neighbours. Search only "
            "the rows of the other folds.",
            edit={"folds != fold": "folds >= 0"},
        ),
        Mistake(
            "trained-on-one-fold",
            "Your result is that of training on one fold and validating on the others. It should "
            "be the other way round.",
            edit={"known, held_out =": "held_out, known ="},
        ),
        Mistake(
            "accuracy-for-error",
            "Your result is the share of right answers. Return the share of wrong ones.",
            edit={"said != labels": "said == labels"},
        ),
        Mistake(
            "last-fold-only",
            "Your result is the error on the last fold alone. Take the mean over all the folds.",
            edit={"np.mean(errors)": "errors[-1]"},
        ),
        Mistake(
            "consecutive-folds",
            "Your result is that of folds made of consecutive rows. Here row i belongs to fold "
            "`i % n_folds`, so that sorted labels are shared among the folds.",
            edit={"% n_folds": "// (len(X) // n_folds)"},
        ),
        Mistake(
            "percentage",
            "Your result is in per cent. A share runs from 0 to 1.",
            gives=lambda *case: 100 * cross_validation_error(*case),
        ),
    ],
    hints=[
        "In one round, which rows are classified, and which rows may be their neighbours?",
        "For each fold, classify its rows with `knn_predict`, which gets only the rows and labels "
        "of the other folds. Keep the share of mistakes, and average those shares.",
        "If `folds` holds each row's fold, `X[folds == 2]` is fold 2 and `X[folds != 2]` the rest.",
    ],
    added=True,
)
def cross_validation_error(X: Array, labels: Array, k: int, n_folds: int) -> float:
    """Return the mean over the folds of k-NN's error rate, from 0 to 1, on that fold.

    X: (n, d) float array. labels: (n,) array of integers from 0 to 9.
    Row i belongs to fold i % n_folds, and n is a multiple of n_folds.
    The rows of a fold are classified from the rows of all the other folds.
    """
    folds = np.arange(len(X)) % n_folds
    errors = []
    for fold in range(n_folds):
        known, held_out = folds != fold, folds == fold
        said = np.array([knn_predict(x, X[known], labels[known], k) for x in X[held_out]])
        errors.append(np.mean(said != labels[held_out]))
    return float(np.mean(errors))


@exercise(
    cases=lambda random: [
        (np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1]), 2),
        (np.array([1, 0, 1]), np.array([1, 1, 1]), 3),
        *(
            (random.integers(0, n_classes, n), random.integers(0, n_classes, n), n_classes)
            for n, n_classes in [(1, 4), (12, 3), (60, 10)]
        ),
    ],
    mistakes=[
        Mistake(
            "transposed",
            "Your matrix is transposed. The true label chooses the row, and the predicted label "
            "the column.",
            edit={"[true, said]": "[said, true]"},
        ),
        Mistake(
            "counted-once",
            "No entry of your matrix is above 1. Every sample must add 1, also when its pair of "
            "labels has been seen before.",
            edit={"+= 1": "= 1"},
        ),
        Mistake(
            "mistakes-only",
            "Your diagonal is zero. It should count the right answers.",
            edit={"+= 1": "+= true != said"},
        ),
        Mistake(
            "both-ways",
            "Each mistake is counted on both sides of the diagonal. A 4 read as 9 is not a 9 read "
            "as 4.",
            edit={"+= 1": "+= 1; counts[said, true] += true != said"},
        ),
        Mistake(
            "all-pairs",
            "Every true label is paired with every prediction. Use one loop, which pairs the two "
            "labels of the same sample.",
            gives=lambda truth, predicted, n: np.outer(
                np.bincount(truth, minlength=n), np.bincount(predicted, minlength=n)
            ),
        ),
    ],
    hints=[
        "Each sample adds 1 to exactly one entry. Which one?",
        "Start from a square matrix of zeros. Go through the samples, and add 1 in the row of the "
        "true label and the column of the predicted one.",
        "`np.zeros((3, 3), int)` makes a matrix, and `zip(a, b)` goes through two arrays together.",
    ],
    added=True,
)
def confusion_counts(truth: Array, predicted: Array, n_classes: int) -> Array:
    """Return the confusion matrix C, of shape (n_classes, n_classes).

    C[i, j] is the number of samples whose true label is i and whose predicted label is j.
    truth, predicted: (n,) arrays of integers from 0 to n_classes - 1. A class may be absent.
    """
    counts = np.zeros((n_classes, n_classes), int)
    for true, said in zip(truth, predicted, strict=True):
        counts[true, said] += 1
    return counts
