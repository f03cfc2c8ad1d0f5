"""Principal component analysis (lesson 03): keep the directions in which the data varies most."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from labkit._engine import Array
from labkit._engine.checks import as_codes, as_count_or_share, in_precision_of
from labkit._engine.covariance import axes_of_wide_data, mean_and_covariance
from labkit._engine.estimators import Transformer, new_rows, safe_fit, training_rows
from labkit._engine.threads import in_blocks


class PCA(Transformer):
    """Projects data on its principal axes.

    `n_components` is a count of axes (an int), or the share of the variance to keep (a float).
    After `fit`: `mean_` `(features,)`, `components_` `(n_components_, features)` with one axis
    per row, `explained_variance_` and `explained_variance_ratio_` `(n_components_,)`.
    """

    def __init__(self, n_components: float = 0.95) -> None:
        self.n_components = n_components

    @safe_fit  # if it fails or is interrupted, the model stays as it was
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the axes of `(n, features)` data."""
        X = training_rows(self, X, at_least=2)
        wanted = as_count_or_share(self.n_components, n_features=X.shape[1])

        if max(len(X), wanted) >= X.shape[1]:
            # 1. The covariance is (X − mean).T @ (X − mean) / (n − 1).
            self.mean_, covariance = mean_and_covariance(X)
            # 2. Its eigenvectors are the axes, and its eigenvalues the variances along them.
            variances, columns = np.linalg.eigh(covariance)
            # 3. Put the largest variance first, with one axis to a row.
            variances, axes = variances[::-1].clip(min=0), columns.T[::-1]
        else:  # the same axes, without a covariance matrix that is larger than the data
            self.mean_, variances, axes = axes_of_wide_data(X, at_least=int(wanted))

        # 4. Keep the fewest axes whose shares of the variance add up to what is wanted.
        shares = variances / (variances.sum() or 1)
        enough = np.cumsum(shares) >= wanted - 1e-12  # rounding must not add an extra axis
        kept = wanted if isinstance(wanted, int) else int(enough.argmax()) + 1
        self.n_components_, self._n_features_out, axes = kept, kept, axes[:kept]
        self.explained_variance_, self.explained_variance_ratio_ = variances[:kept], shares[:kept]

        # Either sign is right. Making the largest entry positive gives everyone the same picture.
        largest = axes[np.arange(kept), np.abs(axes).argmax(axis=1)]
        self.components_ = np.sign(largest)[:, None] * axes
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the `(n, n_components_)` coordinates of `X`, from the *training* mean."""
        X = new_rows(self, X)
        mean, axes = in_precision_of(X, self.mean_, self.components_)
        return in_blocks(lambda rows: (rows - mean) @ axes.T, X)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Rebuild `(n, features)` samples from their `(n, n_components_)` coordinates."""
        check_is_fitted(self)
        coordinates = as_codes(X, self.n_components_)
        mean, axes = in_precision_of(coordinates, self.mean_, self.components_)
        return in_blocks(lambda rows: rows @ axes + mean, coordinates, row_length=len(mean))
