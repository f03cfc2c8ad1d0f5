"""Checks on what callers pass in. Every refusal says what to change."""

from math import isqrt
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

LARGEST_VALUE = 1e150  # beyond this, a squared distance overflows float64


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of finite numbers, without a copy where it already is one."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "uic" and array.dtype not in (np.float32, np.float64):
            array = array.astype(np.float64)
    except ValueError as error:
        raise ValueError(f"{name} must hold numbers only, in rows of equal length.") from error
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported. Pass the real part of {name}.")
    if array.dtype.kind == "f" and array.size:
        largest = float(np.maximum(array.max(), -array.min()))
        if not np.isfinite(largest):
            raise ValueError(f"{name} contains NaN or infinity. Remove or fill in those values.")
        if largest > LARGEST_VALUE:
            raise ValueError(f"{name} has values above {LARGEST_VALUE:g}. Scale them down.")
    return array


def as_rows(values: ArrayLike, name: str = "X", at_least: int = 1) -> Array:
    """Return `values` as a table `(n, features)` of finite numbers, with n >= `at_least`."""
    rows = as_numbers(values, name)
    if rows.ndim and len(rows) < at_least:
        size = "is empty" if len(rows) == 0 else f"has only {len(rows)} sample(s)"
        raise ValueError(f"{name} {size}. Pass at least {at_least} sample(s), one per row.")
    if rows.ndim != 2:
        remedy = f"len({name})" if rows.ndim > 2 else "number_of_samples"
        raise ValueError(
            f"{name} has shape {rows.shape}, but needs one row per sample. "
            f"Reshape your data with {name}.reshape({remedy}, -1)."
        )
    if rows.shape[1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={rows.shape}) while a minimum of 1 is required. "
            "Pass at least one column."
        )
    return rows


def as_images(values: ArrayLike) -> Array:
    """Return `(n, height, width)` images, given those or flat square ones `(n, side²)`."""
    images = as_numbers(values, "images")
    if images.size == 0:
        raise ValueError("images is empty. Pass at least one image, of at least one pixel.")
    if images.ndim == 2 and (side := isqrt(images.shape[1])) ** 2 == images.shape[1]:
        return images.reshape(-1, side, side)
    if images.ndim != 3:
        raise ValueError(
            f"images has shape {images.shape}, but must be (n, height, width) or, for square "
            "images, (n, side * side). For a single image, pass [image]."
        )
    return images


def as_labels(values: ArrayLike | None, n_samples: int) -> Array:
    """Return `values` as `(n_samples,)` labels, numbers or strings."""
    if values is None:
        raise ValueError("There are no labels. Pass one label for each sample.")
    labels = np.asarray(values)
    if labels.shape != (n_samples,):
        raise ValueError(
            f"There are {n_samples} samples, but the labels have shape {labels.shape}. "
            "Pass a flat sequence with one label for each sample."
        )
    if np.any(labels != labels):
        raise ValueError("The labels contain NaN. Remove the samples that have no label.")
    return labels


def as_count(value: Any, name: str, most: int | None = None, of: str = "samples") -> int:
    """Return `value` as a whole number from 1 to `most`, which is the number `of` something."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more, not {value!r}.")
    if most is not None and int(value) > most:
        raise ValueError(
            f"{name}={value} is more than the number of {of} (n_{of}={most}). "
            f"Choose {name} from 1 to {most}."
        )
    return int(value)


def as_between(value: Any, name: str, low: float, high: float = np.inf) -> float:
    """Return `value` as a number strictly between `low` and `high`."""
    if not isinstance(value, Real) or not low < float(value) < high:
        limits = f"above {low:g}" + (f" and below {high:g}" if high < np.inf else "")
        raise ValueError(f"{name} must be a number {limits}, not {value!r}.")
    return float(value)


def as_codes(values: ArrayLike, length: int) -> Array:
    """Return `values` as `(n, length)`: what a model's `transform` gave, to be turned back."""
    codes = as_rows(values)
    if codes.shape[1] != length:
        raise ValueError(
            f"X has {codes.shape[1]} columns, but this model's codes have {length}. "
            "Pass what its transform returned."
        )
    return codes


def float_type(array: Array) -> type[np.floating[Any]]:
    """The precision to compute in: float32 for data that already is, else float64."""
    return np.float32 if array.dtype == np.float32 else np.float64
