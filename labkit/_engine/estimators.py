"""What every estimator shares: its input checks, and a `fit` that changes nothing if it fails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn import base
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from labkit._engine import Array
from labkit._engine.checks import as_labels, as_rows
from labkit._engine.language import refusal, say
from labkit._engine.progress_bar import ProgressBar
from labkit._engine.threads import one_blas_thread

Fit = TypeVar("Fit", bound=Callable[..., Any])


class Transformer(base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, base.BaseEstimator):
    """Gives float32 for float32. `set_output` names its `_n_features_out` columns."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Classifier(base.ClassifierMixin, base.BaseEstimator):
    """A scikit-learn classifier whose `score` never compares text with numbers."""

    classes_: Array

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy: the share of `(m, features)` samples given their `(m,)` labels."""
        check_is_fitted(self)
        as_labels(np.ravel(y), np.size(y), like=self.classes_)  # scikit-learn 1.6 would score 0
        return super().score(X, y, sample_weight)


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """If the block fails or is interrupted, put the estimator, and any steps, back as they were."""
    parts = [estimator, *(step for _, step in getattr(estimator, "steps", []))]
    before = [(part, vars(part).copy()) for part in parts if hasattr(part, "__dict__")]
    try:
        yield
    except (Exception, KeyboardInterrupt):
        for part, attributes in before:
            part.__dict__ = attributes
        raise


def safe_fit(fit: Fit) -> Fit:
    """Make a `fit` all or nothing, and have it share the cores as `threads` explains."""

    @wraps(fit)
    def safely(self: Any, *arguments: Any, **named: Any) -> Any:
        with all_or_nothing(self), one_blas_thread():
            return fit(self, *arguments, **named)

    return cast(Fit, safely)


class Network(Transformer):
    """A model that is trained by its own `fit_in_steps`."""

    fit_in_steps: Callable[..., Iterator[tuple[float, float]]]
    _all_or_nothing = all_or_nothing

    @safe_fit
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Run `fit_in_steps` to its end, on `(n, features)` data and a classifier's labels."""
        steps = self.fit_in_steps(X, y) if base.is_classifier(self) else self.fit_in_steps(X)
        with ProgressBar(say("Training the network")) as bar:
            for share_done, _ in steps:
                bar.update(share_done)
        return self


class SafePipeline(Pipeline):
    """A pipeline whose failed `fit` restores every step, so old and new steps are never mixed."""

    @safe_fit
    def fit(self, X: ArrayLike, y: Any = None, **params: Any) -> Any:
        return super().fit(X, y, **params)


def training_rows(estimator: Any, X: ArrayLike, at_least: int = 1) -> Array:
    """Check the `(n, features)` data given to `fit`, and remember its number of features."""
    return _rows(estimator, X, at_least, reset=True)


def new_rows(estimator: Any, X: ArrayLike) -> Array:
    """Check that `estimator` is fitted, on data with as many features as `X`."""
    check_is_fitted(estimator)
    return _rows(estimator, X, 1, reset=False)


def numbered_labels(y: ArrayLike | None, n_samples: int) -> tuple[Array, Array]:
    """Return the sorted distinct labels, and for each sample its label's index among them."""
    if y is None:
        raise refusal("fit requires y to be passed, but the target y is None. Pass the labels.")
    labels = np.asarray(y)
    if labels.shape == (n_samples, 1):
        labels = column_or_1d(labels, warn=True)
    if as_labels(labels, n_samples).dtype.kind not in "iub":  # whole numbers are always classes
        check_classification_targets(labels)
    return np.unique(labels, return_inverse=True)


def _rows(estimator: Any, X: ArrayLike, at_least: int, reset: bool) -> Array:
    if issparse(X):
        raise refusal("X is sparse, which is not supported. Pass X.toarray().")
    rows = as_rows(X, at_least=at_least)
    with_names = X if hasattr(X, "columns") else rows
    validate_data(estimator, with_names, reset=reset, skip_check_array=True)
    return rows
