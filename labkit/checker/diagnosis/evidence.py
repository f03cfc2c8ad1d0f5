"""What every way of finding a mistake needs: quick calls, and how much a match proves."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from labkit._engine.language import say
from labkit.checker.comparing import parts
from labkit.checker.declaration import Case, Function, Mistake
from labkit.checker.trial import Attempt, Trial


class Finding(NamedTuple):
    """A mistake, and a failure that shows it: None if no single call can."""

    mistake: Mistake
    failure: Attempt | None
    is_open: bool = False  # no cause was found, so the function's variables may help


def finding(kind: str, text: str, failure: Attempt | None, *more: str, **values: Any) -> Finding:
    """Says `text` with `values`, then `more`. A class summary shows its first English sentence."""
    title = (text.format(**values) if values else text).partition(". ")[0].rstrip(".") + "."
    return Finding(Mistake(kind, " ".join([say(text, **values), *more]), title=title), failure)


def result_of(function: Function, case: Case) -> Any:
    """The result on a copy of `case`, or None after an error. Call it only inside a `run`."""
    try:
        return function(*(a.copy() if isinstance(a, np.ndarray) else deepcopy(a) for a in case))
    except Exception:
        return None


def answered(attempts: list[Attempt]) -> list[Attempt]:
    return [attempt for attempt in attempts if attempt.outcome.value is not None]


def numbers_in(value: Any) -> Any:
    """All the numbers of a result in one row, which is empty if it holds anything else."""
    arrays = parts(value, value)
    return np.concatenate([array.ravel() for array in arrays]) if arrays else np.empty(0)


def beyond_chance(values: Iterable[Any]) -> bool:
    """Whether two functions that agree on these results are unlikely to agree by chance.

    Both may well return 0, or 7. So this needs three non-zero results, or one unusual result.
    """
    count = 0
    for numbers in map(numbers_in, values):
        numbers = numbers[np.isfinite(numbers)]
        unusual = np.any(numbers * 120 % 1 > 1e-6) or len(set(numbers)) > 3
        count += 3 if unusual else bool(numbers.any())
    return count >= 3


def is_uint8(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == np.uint8


def plain_attempts(trial: Trial) -> list[Attempt]:
    """The attempts that are not of a rare kind, such as a blank image or a tie."""
    tests = [mistake.only_when for mistake in trial.exercise.mistakes if mistake.only_when]
    tests.append(lambda *case: any(map(is_uint8, case)))
    kinds = np.array([[bool(test(*case)) for case in trial.exercise.cases] for test in tests])
    rare = kinds[kinds.mean(axis=1) < 0.4].any(axis=0)
    return [attempt for attempt in trial.attempts if not rare[attempt.number]]


def plainest_failure(trial: Trial) -> Attempt:
    """The smallest plain case that raises an error, or else that fails."""
    failures = [attempt for attempt in plain_attempts(trial) if not attempt.right]
    return min(failures or trial.failures, key=lambda attempt: attempt.outcome.error is None)
