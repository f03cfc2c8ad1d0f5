"""Principal component analysis (lesson 03): keep the directions in which the data varies most."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from labkit.conventions import new_rows, training_rows
from labkit.cores import map_blocks, one_blas_thread, rows_per_block
from labkit.validation import Array, as_codes, as_count, float_type

MOST_FEATURES = 10_000  # the covariance matrix then takes 800 MB


class PCA(TransformerMixin, BaseEstimator):
    """Projects data on its principal axes.

    `n_components` is a count of axes (an int), or the share of the variance to keep (a float).
    After `fit`: `mean_` `(features,)`, `components_` `(n_components_, features)` with one axis
    per row, `explained_variance_` and `explained_variance_ratio_` `(n_components_,)`.
    """

    def __init__(self, n_components: float = 0.95) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the axes of `(n, features)` data."""
        X = training_rows(self, X, at_least=2)
        if X.shape[1] > MOST_FEATURES:
            raise ValueError(
                f"X has {X.shape[1]:,} features and PCA takes at most {MOST_FEATURES:,}. "
                "Shrink the images with retina_code first."
            )
        mean, covariance = _mean_and_covariance(X)
        with one_blas_thread():
            variances, axes = np.linalg.eigh(covariance)  # ascending, with axes as columns
        variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1].T
        # Either sign is right. Making the largest entry positive gives everyone the same picture.
        axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
        shares = variances / (variances.sum() or 1)

        self.n_components_ = kept = self._count_to_keep(shares)
        self.mean_ = mean
        self.components_ = axes[:kept].copy()
        self.explained_variance_ = variances[:kept]
        self.explained_variance_ratio_ = shares[:kept]
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the `(n, n_components_)` coordinates of `X`, from the *training* mean."""
        X = new_rows(self, X)
        mean, axes = self.mean_.astype(float_type(X)), self.components_.T.astype(float_type(X))
        blocks = map_blocks(lambda rows: (X[rows] - mean) @ axes, len(X), rows_per_block(len(mean)))
        return np.concatenate(blocks)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Rebuild `(n, features)` samples from their `(n, n_components_)` coordinates."""
        check_is_fitted(self)
        T = as_codes(X, self.n_components_)
        with one_blas_thread():
            return T @ self.components_.astype(float_type(T)) + self.mean_.astype(float_type(T))

    def _count_to_keep(self, shares: Array) -> int:
        wanted = self.n_components
        if isinstance(wanted, Integral):
            return as_count(wanted, "n_components", most=len(shares), of="features")
        if not isinstance(wanted, Real) or not 0 < wanted <= 1:
            raise ValueError(
                "n_components must be a whole number of components, or a share of the variance "
                f"between 0 and 1 (0.95 for 95%), not {wanted!r}."
            )
        reached = np.cumsum(shares) >= wanted - 1e-12  # rounding must not cost a component
        return int(reached.argmax()) + 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _mean_and_covariance(X: Array) -> tuple[Array, Array]:
    """`(features,)` and `(features, features)` in float64, from one pass over blocks of `X`."""
    n, d = X.shape
    # Products of numbers far from zero would round the variance away. So subtract a rough
    # mean first, and correct at the end for what it missed.
    rough_mean = X[:: max(1, n // 256)].mean(axis=0, dtype=np.float64).astype(float_type(X))

    def block_sums(rows: slice) -> tuple[Array, Array]:
        shifted = X[rows] - rough_mean
        return np.ones(len(shifted), shifted.dtype) @ shifted, shifted.T @ shifted

    sums, products = zip(*map_blocks(block_sums, n, max(4096, 8 * d), "Fitting PCA"), strict=True)
    missed = np.sum(sums, axis=0, dtype=np.float64) / n
    scatter = sum(products, np.zeros((d, d))) - n * np.outer(missed, missed)
    return rough_mean + missed, scatter / (n - 1)
