"""How far a measured error rate can be trusted, and whether two of them differ (lesson 06)."""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binom

from labkit._engine import Array
from labkit._engine.checks import as_labels
from labkit._engine.language import refusal

Z_95 = 1.959964  # a normal variable lies within this many deviations of its mean 95% of the time


def error_interval(predicted: ArrayLike, truth: ArrayLike) -> tuple[float, float, float]:
    """Return `(error, low, high)`: the share of `(n,)` predictions that are wrong, and its range.

    The range is Wilson's 95% interval. It is close to error ± 2 √(error (1 − error) / n),
    but stays sensible when there are few errors or none.
    """
    wrong = _is_wrong(predicted, truth)
    error = float(wrong.mean())
    pull = Z_95**2 / len(wrong)
    middle = (error + pull / 2) / (1 + pull)
    half_width = sqrt(pull * error * (1 - error) + pull**2 / 4) / (1 + pull)
    return error, max(middle - half_width, 0.0), min(middle + half_width, 1.0)


def mcnemar_test(first: ArrayLike, second: ArrayLike, truth: ArrayLike) -> tuple[int, int, float]:
    """Compare two classifiers' `(n,)` predictions for the same samples, by McNemar's exact test.

    Return `(only_first_wrong, only_second_wrong, p_value)`. The p-value is the chance of two
    counts at least this unequal, if the classifiers are equally good. By convention, a
    difference is significant when it is below 0.05.
    """
    first_wrong, second_wrong = _is_wrong(first, truth), _is_wrong(second, truth)
    # Samples that both get right, or both get wrong, do not say which is better.
    only_first_wrong = int(np.sum(first_wrong & ~second_wrong))
    only_second_wrong = int(np.sum(second_wrong & ~first_wrong))
    # If they are equally good, each remaining sample is the toss of a fair coin.
    tosses, fewer = only_first_wrong + only_second_wrong, min(only_first_wrong, only_second_wrong)
    so_few_heads = float(binom.cdf(fewer, tosses, 0.5))  # the chance of `fewer` heads or less
    p_value = min(2 * so_few_heads, 1.0)  # so few tails would be just as unequal
    return only_first_wrong, only_second_wrong, p_value


def _is_wrong(predicted: ArrayLike, truth: ArrayLike) -> Array:
    """`(n,)` booleans: true where the prediction is not the label."""
    n = np.size(truth)
    if n == 0:
        raise refusal("truth is empty. Pass at least one label.")
    predicted = as_labels(predicted, n)
    return predicted != as_labels(truth, n, like=predicted)
