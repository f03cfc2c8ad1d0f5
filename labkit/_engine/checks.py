"""Checks on what callers pass in. Every refusal says what to change."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.language import refusal, say

LARGEST_VALUE = 1e150  # beyond this, a squared distance overflows float64
MOST_WEIGHTS = 10**8  # in a network, or in one layer of the sparse autoencoder


class NotANumberError(ValueError, TypeError):
    """The course promises a ValueError for bad input; here scikit-learn promises a TypeError."""


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of finite numbers, without a copy where it already is one."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "uic" and array.dtype not in (np.float32, np.float64):
            array = array.astype(np.float64)
    except ValueError as error:
        raise refusal("{X} must hold numbers only, in rows of equal length.", X=name) from error
    except TypeError as error:
        advice = say("{X} has a value that is not a number. Remove or fill it in.", X=name)
        raise NotANumberError(f"{advice} ({error})") from error
    if array.dtype.kind == "c":
        raise refusal("Complex data not supported. Pass the real part of {name}.", name=name)
    if array.dtype.kind == "f" and array.size:
        largest = float(np.maximum(array.max(), -array.min()))
        if not np.isfinite(largest):
            raise refusal("{X} contains None, NaN or infinity. Remove or fill them in.", X=name)
        if largest > LARGEST_VALUE:
            raise refusal(
                "{X} has values above {top:g}. Scale them down.", X=name, top=LARGEST_VALUE
            )
    return array


def as_rows(values: ArrayLike, name: str = "X", at_least: int = 1) -> Array:
    """Return `values` as a table `(n, features)` of finite numbers, with n >= `at_least`."""
    rows = as_numbers(values, name)
    if rows.ndim and len(rows) < at_least:
        if len(rows) == 0:
            raise refusal("{name} is empty. Pass at least one sample.", name=name)
        raise refusal("{name} has only 1 sample. Pass at least {n}.", name=name, n=at_least)
    if rows.ndim != 2:
        code = f"{name}.reshape({f'len({name})' if rows.ndim > 2 else 'n_samples'}, -1)"
        raise refusal(
            "Reshape your data, {shape}, to one row per sample: {code}.",
            shape=rows.shape,
            code=code,
        )
    if rows.shape[1] == 0:
        raise refusal(
            "0 feature(s) (shape={shape}) while a minimum of 1 is required.", shape=rows.shape
        )
    return rows


def as_labels(values: ArrayLike | None, n_samples: int, like: Array | None = None) -> Array:
    """Return `values` as `(n_samples,)` labels, numbers or text: the same kind as `like`."""
    if values is None:
        raise refusal("There are no labels. Pass one label for each sample.")
    labels = np.asarray(values)
    if labels.shape != (n_samples,):
        raise refusal(
            "Pass one label for each sample: shape ({n},), not {shape}.",
            n=n_samples,
            shape=labels.shape,
        )
    if len(_kinds(labels)) > 1 or _kinds(labels) == {"missing"} or np.any(labels != labels):
        raise refusal(
            "Some labels are missing, or numbers and text are mixed. Remove the samples that have "
            "no label, and write all the others in the same way."
        )
    if like is not None and _kinds(labels) != _kinds(like):
        raise refusal(
            "The true labels and the predictions are of different types, such as text and numbers, "
            "so none can be equal. Convert one, with .astype(int) or .astype(str)."
        )
    return labels


def _kinds(labels: Array) -> set[str]:
    kinds: dict[Any, str] = {str: "text", bytes: "bytes", Real | np.bool_: "numbers"}
    types = set(map(type, labels)) if labels.dtype == object else {labels.dtype.type}
    return {next((kinds[k] for k in kinds if issubclass(each, k)), "missing") for each in types}


def as_labelled_rows(features: ArrayLike, labels: ArrayLike) -> tuple[Array, Array]:
    """Return two or more `(n, d)` samples, and their `(n,)` labels."""
    rows = as_rows(features, "features", at_least=2)
    return rows, as_labels(labels, len(rows))


def as_count(value: Any, name: str, most: int | None = None, of: str = "samples") -> int:
    """Return `value` as a whole number from 1 to `most`. `of` names what `most` counts."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise refusal("{name} must be a whole number, 1 or more, not {x!r}.", name=name, x=value)
    if most is not None and int(value) > most:
        given, limit = f"{name}={value}", f"n_{of}={most}"
        raise refusal(
            "{given} is too large, as {limit}. Choose from 1 to {n}.",
            given=given,
            limit=limit,
            n=most,
        )
    return int(value)


def as_count_or_share(value: Any, n_features: int) -> int | float:
    """Return PCA's `n_components`: an int that counts axes, or a float up to 1."""
    if isinstance(value, Integral):
        return as_count(value, "n_components", most=n_features, of="features")
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise refusal(
            "n_components must be a whole number of components, or a share of the variance "
            "between 0 and 1 (0.95 for 95%), not {value!r}.",
            value=value,
        )
    return float(value)


def as_layer_size(value: Any, name: str, n_inputs: int) -> int:
    """Return the number of units in a layer that has `n_inputs`."""
    if as_count(value, name) * n_inputs > MOST_WEIGHTS:
        raise refusal("That is over {n:,} weights. Choose a smaller {x}.", n=MOST_WEIGHTS, x=name)
    return int(value)


def as_hidden_sizes(value: Any) -> list[int]:
    """Return `hidden_sizes` as a list: one number stands for one layer."""
    sizes = value if isinstance(value, tuple | list) or np.ndim(value) else [value]
    return [as_count(size, f"hidden_sizes[{i}]") for i, size in enumerate(sizes)]


def as_centers(values: ArrayLike, shape: tuple[int, int]) -> Array:
    """Return a float64 copy of the starting centres that k-means was given."""
    centers = as_rows(values, "init")
    if centers.shape != shape:
        raise refusal(
            "init has shape {a}, not {b}. Change init or n_clusters.", a=centers.shape, b=shape
        )
    return centers.astype(np.float64)


def as_between(value: Any, name: str, low: float, high: float = np.inf) -> float:
    """Return `value` as a number strictly between `low` and `high`."""
    if not isinstance(value, Real) or not low < float(value) < high:
        rule = f"{low:g} < {name} < {high:g}" if high < np.inf else f"{name} > {low:g}"
        raise refusal("Pass a number with {rule}, not {value!r}.", rule=rule, value=value)
    return float(value)


def as_strength(value: Any, name: str) -> float:
    """Return the weight of a penalty: 0, or a number above it."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise refusal("Pass a number with {name} ≥ 0, not {value!r}.", name=name, value=value)
    return float(value)


def as_codes(values: ArrayLike, length: int) -> Array:
    """Return `values` as `(n, length)`: what a model's `transform` gave, to be turned back."""
    codes = as_rows(values)
    if codes.shape[1] != length:
        raise refusal(
            "Pass what transform returned: {length} columns, not {n}.",
            length=length,
            n=codes.shape[1],
        )
    return codes


def float_type(array: Array) -> type[np.floating[Any]]:
    """The precision to compute in: float32 for data that already is, else float64."""
    return np.float32 if array.dtype == np.float32 else np.float64


def in_precision_of(X: Array, *arrays: Array) -> list[Array]:
    """`arrays` in the precision that suits `X`, so that float32 data gives float32 results."""
    return [array.astype(float_type(X), copy=False) for array in arrays]
