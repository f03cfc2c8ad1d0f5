"""Input checks for the estimators: the course's own, plus scikit-learn's bookkeeping."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from labkit.validation import Array, as_labels, as_rows


def training_rows(estimator: Any, X: ArrayLike, at_least: int = 1) -> Array:
    """Check the `(n, features)` data given to `fit`, and remember its number of features."""
    return _rows(estimator, X, at_least, reset=True)


def new_rows(estimator: Any, X: ArrayLike) -> Array:
    """Check that `estimator` is fitted, on data with as many features as `X`."""
    check_is_fitted(estimator)
    return _rows(estimator, X, 1, reset=False)


def encoded_labels(y: ArrayLike | None, n_samples: int) -> tuple[Array, Array]:
    """Return the sorted distinct labels, and for each sample its label's index among them."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None. Pass the labels.")
    labels = np.asarray(y)
    if labels.shape == (n_samples, 1):
        labels = column_or_1d(labels, warn=True)
    check_classification_targets(as_labels(labels, n_samples))
    return np.unique(labels, return_inverse=True)


def _rows(estimator: Any, X: ArrayLike, at_least: int, reset: bool) -> Array:
    if issparse(X):
        raise ValueError("X is sparse, which is not supported. Pass X.toarray().")
    rows = as_rows(X, at_least=at_least)
    with_names = X if hasattr(X, "columns") else rows
    validate_data(estimator, with_names, reset=reset, skip_check_array=True)
    return rows
