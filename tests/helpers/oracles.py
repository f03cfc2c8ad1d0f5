"""The definitions, written as literally as possible and with nothing from labkit."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, rel_entr


def retina(image, rows, cols, center=True, max_value=255):
    image = np.asarray(image, float)
    if center and image.any():
        inked = np.argwhere(image)
        (top, left), (bottom, right) = inked.min(axis=0), inked.max(axis=0)
        image = image[top : bottom + 1, left : right + 1]
        margins = [max(image.shape) - length for length in image.shape]
        image = np.pad(image, [(margin - margin // 2, margin // 2) for margin in margins])
    enlarged = np.kron(image, np.ones((rows, cols)))
    zones = enlarged.reshape(rows, image.shape[0], cols, image.shape[1])
    return zones.mean(axis=(1, 3)).ravel() / max_value


def nearest(queries, points, k, leave_out=False):
    distances = cdist(np.asarray(queries, float), np.asarray(points, float))
    if leave_out:
        np.fill_diagonal(distances, np.inf)
    indices = distances.argsort(axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, indices, axis=1), indices


def lloyd(X, centers):
    X, centers, clusters, history = np.asarray(X, float), np.array(centers, float), None, []
    while True:
        before, clusters = clusters, cdist(X, centers, "sqeuclidean").argmin(axis=1)
        for i in np.unique(clusters):
            centers[i] = X[clusters == i].mean(axis=0)
        history.append(np.sum((X - centers[clusters]) ** 2))
        if np.array_equal(before, clusters):
            return centers, clusters, history


def autoencoder_objective(X, coefs, intercepts, l2=0.004, weight=4, target=0.15):
    """`(the whole objective, the reconstruction error)` on inputs already scaled to [0, 1]."""
    (W1, W2), (b1, b2) = ([np.asarray(a, X.dtype) for a in pair] for pair in (coefs, intercepts))
    H = expit(X @ W1 + b1)
    error = np.sum((X - (H @ W2 + b2)) ** 2, axis=1).mean(dtype=float)
    q = H.mean(axis=0, dtype=float)
    divergence = np.sum(rel_entr(target, q) + rel_entr(1 - target, 1 - q))
    return error + l2 / 2 * (np.sum(W1**2) + np.sum(W2**2)) + weight * divergence, error
