"""Fresh inputs that can be worked by hand: an exercise's small cases, with other numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labkit.checker.comparing import is_ragged
from labkit.checker.declaration import Case, Exercise, size_of

TRIES, MOST_NUMBERS = 800, 13


def fresh_inputs(exercise: Exercise, random: np.random.Generator) -> Iterator[Case]:
    small = [c for c in exercise.cases if size_of(c) <= MOST_NUMBERS and not any(map(is_ragged, c))]
    drawn = (tuple(_redrawn(each, random) for each in case) for case in (small * TRIES)[:TRIES])
    shown_by_check = set(map(repr, small))
    return (case for case in drawn if all(map(is_neat, case)) and repr(case) not in shown_by_check)


def is_neat(value: Any) -> bool:
    """Whether every number is below 200, and exact with two decimals."""
    return bool(np.all(np.abs(value) < 200) and np.allclose(value, np.round(value, 2), rtol=0))


def _redrawn(argument: Any, random: np.random.Generator) -> Any:
    if not isinstance(argument, np.ndarray):  # a setting, such as k
        return argument
    if argument.dtype.kind == "i":  # labels or indices, which must stay in their range
        return random.permutation(argument)
    if np.allclose(argument.sum(axis=-1), 1) or np.allclose(np.linalg.norm(argument, axis=0), 1):
        return argument  # probabilities, or axes of length 1
    # Zeros and signs stay. Equal values stay equal, so a symmetric matrix stays symmetric.
    values, places = np.unique(argument, return_inverse=True)
    fresh = (np.sign(values) * random.integers(1, 10, len(values)))[places].astype(argument.dtype)
    largest_first = argument.ndim == 1 and np.all(argument[:-1] >= argument[1:])
    return np.sort(fresh)[::-1] if largest_first else fresh
