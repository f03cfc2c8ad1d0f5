import math
from collections import Counter

import numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier


def k_nearest(x, X, k):
    return sorted(range(len(X)), key=lambda i: math.dist(x.tolist(), X[i].tolist()))[:k]


def vote(labels):
    return max(range(10), key=list(labels).count)


def knn_predict(x, X, labels, k):
    return vote([labels[i] for i in k_nearest(x, X, k)])


def cross_validation_error(X, labels, k, n_folds):
    folds = PredefinedSplit([i % n_folds for i in range(len(X))])
    return 1 - cross_val_score(KNeighborsClassifier(k), X, labels, cv=folds).mean()


def confusion_counts(truth, predicted, n_classes):
    return confusion_matrix(truth, predicted, labels=range(n_classes))


def _in_uint8(x, X, k):
    return np.argsort(((X - x) ** 2).sum(axis=1), kind="stable")[:k]


def _first_seen(labels):
    return Counter(labels).most_common(1)[0][0]


def _by_searching(x, X, k):
    distances = [math.dist(x, row) for row in X]
    return [distances.index(distance) for distance in sorted(distances)[:k]]


def _last_first(x, X, k):
    return len(X) - 1 - np.array(k_nearest(x, X[::-1], k))


ALSO_RIGHT = [
    ("k_nearest", _last_first),
    ("knn_predict", lambda x, X, labels, k: vote(labels[_last_first(x, X, k)])),
]

WRONG = [
    ("k_nearest", "not-in-order", lambda *case: sorted(k_nearest(*case))),
    ("k_nearest", "all-rows", lambda x, X, k: k_nearest(x, X, min(k, len(X) - 1))),
    ("vote", "no-nine", lambda labels: max(range(9), key=list(labels).count)),
    (
        "vote",
        "label-nine",
        lambda labels: (np.bincount(labels, minlength=9) + np.zeros(9)).argmax(),
    ),
    ("vote", "label-zero", lambda labels: vote(labels) or None),
    ("k_nearest", "equal-distances", _by_searching),
    ("k_nearest", "wrap-around", _in_uint8),
    ("vote", "tied-vote", _first_seen),
    ("vote", "tied-vote", lambda labels: max(set(labels.tolist()), key=list(labels).count)),
    ("knn_predict", "wrap-around", lambda x, X, labels, k: vote(labels[_in_uint8(x, X, k)])),
    ("knn_predict", "tied-vote", lambda x, X, labels, k: _first_seen(labels[k_nearest(x, X, k)])),
]

EQUIVALENT = [
    ("k_nearest", "squares = ((X.astype(float) - x) ** 2).mean(axis=1)", "the order is the same"),
    ("confusion_counts", "for true, said in zip(truth, predicted, strict=False):", "equal lengths"),
]
