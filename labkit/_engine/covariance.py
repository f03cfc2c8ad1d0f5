"""The sums behind PCA. Their cost depends on the smaller of the data's two dimensions."""

import numpy as np

from labkit._engine import Array
from labkit._engine.checks import float_type
from labkit._engine.language import refusal, say
from labkit._engine.threads import map_blocks

MOST_AXES = 10_000  # a covariance matrix then takes 800 MB


def mean_and_covariance(X: Array) -> tuple[Array, Array]:
    """`(features,)` and `(features, features)` in float64, from one pass over blocks of `X`."""
    n, d = X.shape
    _check_size(d)
    # Products of numbers far from zero would round the variance away. So subtract a rough
    # mean first, and correct at the end for what it missed.
    rough_mean = X[:: max(1, n // 256)].mean(axis=0, dtype=np.float64).astype(float_type(X))

    def block_sums(rows: slice) -> tuple[Array, Array]:
        shifted = X[rows] - rough_mean
        return np.ones(len(shifted), shifted.dtype) @ shifted, shifted.T @ shifted

    blocks = map_blocks(block_sums, n, max(4096, 8 * d), say("Fitting PCA"))
    sums, products = zip(*blocks, strict=True)
    missed = np.sum(sums, axis=0, dtype=np.float64) / n
    scatter = sum(products, np.zeros((d, d))) - n * np.outer(missed, missed)
    return rough_mean + missed, scatter / (n - 1)


def axes_of_wide_data(X: Array, at_least: int) -> tuple[Array, Array, Array]:
    """`(mean, variances, axes)`, the largest first, for `(n, features)` data with n < features.

    There are n axes, or `at_least` if that is more. The data does not vary along the others.
    """
    centred = np.zeros((_check_size(max(len(X), at_least)), X.shape[1]))
    mean = X.mean(axis=0, dtype=np.float64)
    centred[: len(X)] = X - mean
    columns, lengths, _ = np.linalg.svd(centred.T, full_matrices=False)
    return mean, lengths**2 / (len(X) - 1), columns.T


def _check_size(n_axes: int) -> int:
    if n_axes > MOST_AXES:
        raise refusal(
            "PCA finds at most {n:,} axes. Shrink the images with retina_code.", n=MOST_AXES
        )
    return n_axes
