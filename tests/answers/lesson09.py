import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from labkit import retina_code


def retina_codes(images, size, center):
    return retina_code(images, size, center=center)


def overlap_in_blocks(X, labels, block_size):
    search, others = NearestNeighbors(n_neighbors=2).fit(X), []
    for start in range(0, len(X), block_size):
        pairs = search.kneighbors(X[start : start + block_size], return_distance=False)
        others += [b if a == start + i else a for i, (a, b) in enumerate(pairs)]
    return 1 - np.mean(labels[others] == labels)


def overlap_table(feature_sets, labels):
    return [(len(X[0]), overlap_in_blocks(X, labels, 500)) for X in feature_sets]


def fit_pca(X, share):
    pca = PCA(share, svd_solver="full").fit(X)
    return pca.mean_, -pca.components_.T


def pca_features(X, X_test, share):
    pca = PCA(share, svd_solver="full").fit(X)
    return pca.transform(X), pca.transform(X_test)


def _with_itself(X, labels, block_size):
    return np.mean(labels[np.linalg.norm(X[:, None] - X, axis=2).argmin(axis=1)] != labels)


def _split_and_broadcast(X, labels, block_size):
    wrong = 0
    for rows in np.array_split(np.arange(len(X)), np.ceil(len(X) / block_size)):
        distances = np.sqrt(((X[rows, None] - X[None]) ** 2).sum(axis=2))
        distances[np.arange(len(rows)), rows] = np.inf
        wrong += (labels[np.argsort(distances, axis=1)[:, 0]] != labels[rows]).sum()
    return wrong / len(X)


def _while_rows_remain(X, labels, block_size):
    nearest = []
    while len(nearest) < len(X):
        for row in cdist(X[len(nearest) :][:block_size], X):
            row[len(nearest)] = np.inf
            nearest.append(row.argmin())
    return np.mean(labels[nearest] != labels)


ALSO_RIGHT = [("overlap_in_blocks", way) for way in (_split_and_broadcast, _while_rows_remain)]


def _all_at_once(X, labels, block_size):
    return np.mean(labels[(cdist(X, X) + np.diag([np.inf] * len(X))).argmin(axis=1)] != labels)


def _own_block_size(X, labels, block_size):
    return _while_rows_remain(X, labels, 500)


WRONG = [
    ("overlap_in_blocks", "own-neighbor", _with_itself),
    ("overlap_in_blocks", "ignored-argument", _all_at_once),
    ("overlap_in_blocks", "ignored-argument", _own_block_size),
]

EQUIVALENT = [
    *(
        (
            "overlap_table",
            f"rows = [[X.shape[1], overlap_in_blocks(X, labels, {size})] for X in feature_sets]",
            "the size of a block changes the memory needed, and not the rate",
        )
        for size in (499, 501)
    ),
    (
        "fit_pca",
        "count = np.sum(kept <= share) + 1",
        "computed eigenvalues are rounded, so no case can demand that a share is met exactly",
    ),
]
