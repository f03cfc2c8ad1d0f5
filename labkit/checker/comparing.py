"""When two results count as the same. Lists equal arrays, and float32 equals float64."""

from contextlib import suppress
from typing import Any

import numpy as np

from labkit._engine import Array
from labkit.checker.declaration import Exercise


def parts(value: Any, like: Any) -> list[Array] | None:
    """`value` as float arrays, one for each thing that `like` holds; None if it cannot be that."""
    if value is None:
        return None
    try:
        arrays = [np.real_if_close(np.asarray(part), tol=1e6) for part in _unpacked(value, like)]
        if all(array.dtype.kind in "buif" for array in arrays):
            return [array.astype(np.float64) for array in arrays]
    except Exception:  # rows of unequal length, or an object that refuses to be an array
        pass
    return None


def is_ragged(value: Any) -> bool:
    """Whether it is a list that no array can hold, such as a network's `[(W, b), ...]`."""
    if not isinstance(value, list):
        return False
    try:
        np.shape(value)
    except ValueError:
        return True
    return False


def as_array(value: Any) -> Any:
    """A list as an array, if one can hold it. Anything else stays as it is."""
    return np.array(value) if isinstance(value, list) and not is_ragged(value) else value


def _unpacked(value: Any, like: Any) -> list[Any]:
    """The items of `value`, at every depth at which `like` has several. ValueError if it cannot."""
    if not isinstance(like, tuple) and not is_ragged(like):
        return [value]
    if not isinstance(value, tuple | list | np.ndarray):
        raise ValueError("one item where several are wanted")
    return [item for pair in zip(value, like, strict=True) for item in _unpacked(*pair)]


def shapes(value: Any, like: Any) -> list[tuple[int, ...]] | None:
    arrays = parts(value, like)
    return None if arrays is None else [array.shape for array in arrays]


def same(exercise: Exercise, value: Any, reference: Any) -> bool:
    """Whether `value` equals `reference`, up to rounding and the exercise's normalisation."""
    ours, theirs = parts(reference, reference), parts(value, reference)
    if ours is None or theirs is None or [a.shape for a in ours] != [a.shape for a in theirs]:
        return False
    if exercise.normalize:
        with suppress(ValueError, TypeError, IndexError):  # two wrong results of an odd shape
            ours, theirs = exercise.normalize(*ours), exercise.normalize(*theirs)
    return all(close(a, b, exercise.tolerance) for a, b in zip(theirs, ours, strict=True))


def is_right(exercise: Exercise, value: Any, number: int) -> bool:
    """Whether `value` is a right result for the exercise's case of this number."""
    expected = exercise.expected[number]
    if same(exercise, value, expected):
        return True
    if exercise.accepts is None or shapes(value, expected) != shapes(expected, expected):
        return False
    arrays = parts(value, expected) or []
    result = tuple(arrays) if isinstance(expected, tuple) else arrays[0]
    return bool(exercise.accepts(result, *exercise.cases[number]))


def close(array: Array, reference: Array, tolerance: float) -> bool:
    """Equal to within `tolerance` of the reference's largest value. NaN equals NaN."""
    if np.isfinite(largest := np.abs(reference).max(initial=0)):  # the usual case, and quick
        return bool((np.abs(array - reference) <= tolerance * (largest or 1)).all())
    largest = np.abs(reference[np.isfinite(reference)]).max(initial=0)
    return np.allclose(array, reference, rtol=0, atol=tolerance * (largest or 1), equal_nan=True)


def as_lists(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(a.tolist() if isinstance(a, np.ndarray) else a for a in arguments)


def equal(value: Any, other: Any) -> bool:
    """Whether two arguments hold exactly the same numbers, in the same places."""
    try:
        if isinstance(other, list | tuple) and type(value) is type(other):
            return len(value) == len(other) and all(map(equal, value, other))
        return as_lists((value,)) == as_lists((other,))
    except ValueError:  # an array was put into a list
        return False
