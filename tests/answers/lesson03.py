import numpy as np


def covariance(X):
    columns = [column - sum(column) / len(X) for column in X.T]
    return [[sum(a * b) / (len(X) - 1) for b in columns] for a in columns]


def principal_axes(C):
    axes, values, _ = np.linalg.svd(C.astype(np.float32))
    return [values.tolist(), axes * (-1) ** np.arange(len(C))]


def components_needed(eigenvalues, share):
    count = 1
    while sum(eigenvalues[:count]) < share * sum(eigenvalues):
        count += 1
    return count


def project(X, mean, V):
    return [[np.dot(x - mean, axis) for axis in V.T] for x in X]


def reconstruct(T, mean, V):
    return [mean + sum(t * axis for t, axis in zip(row, V.T, strict=True)) for row in T]


def _rows_sorted(solve):
    def principal_axes(C):
        values, V = solve(C)
        order = np.argsort(values)[::-1]
        return values[order], V[order]

    return principal_axes


WRONG = [
    ("covariance", "samples with samples", np.cov),
    ("principal_axes", "reordered the rows", _rows_sorted(np.linalg.eigh)),
    ("principal_axes", "reordered the rows", _rows_sorted(np.linalg.eig)),
    ("principal_axes", "not in order", np.linalg.eig),
    (
        "components_needed",
        "reached exactly",
        lambda values, share: np.argmax(values.cumsum() / values.sum() > share) + 1,
    ),
    (
        "components_needed",
        "as a percentage",
        lambda values, share: np.argmax(100 * values.cumsum() / values.sum() >= share) + 1,
    ),
]
