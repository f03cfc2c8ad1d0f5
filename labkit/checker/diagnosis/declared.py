"""Recognising the mistakes that an exercise declares.

Only results are compared, and other code may give the same. So the advice is quoted as that of a
known mistake, and is not stated as a fact about the student's code.
"""

from dataclasses import replace
from functools import partial
from itertools import combinations, product

import numpy as np

from labkit._engine.language import Sentence, say
from labkit.checker.comparing import is_right, same
from labkit.checker.declaration import Function, Mistake
from labkit.checker.diagnosis.evidence import (
    Finding,
    answered,
    beyond_chance,
    numbers_in,
    plain_attempts,
    result_of,
)
from labkit.checker.diagnosis.variations import reproducible, varied
from labkit.checker.trial import Attempt, Trial


def one_mistake(trial: Trial) -> Finding | None:
    """A mistake that gives the student's result on every case."""
    return _match(trial, trial.attempts, 1)


def two_mistakes(trial: Trial) -> Finding | None:
    # A handout records a report's single mistakes only, and the full course must give its advice.
    if trial.exercise.coursework or not beyond_chance(a.outcome.value for a in trial.failures):
        return None
    return _match(trial, trial.attempts, 2)


def mistake_on_plain_cases(trial: Trial) -> Finding | None:
    """A mistake that gives the student's result on every plain case that has a result."""
    plain = answered(plain_attempts(trial))
    if not beyond_chance(attempt.outcome.value for attempt in plain if not attempt.right):
        return None
    return _match(trial, plain, 1)


def symptom(trial: Trial) -> Finding | None:
    """The first declared symptom that shows on any failure."""
    for mistake, failure in product(trial.exercise.mistakes, answered(trial.failures)):
        if mistake.symptom and result_of(partial(mistake.symptom, trial.function), failure.case):
            return Finding(_quoted(mistake), failure)
    return None


def failing_kind(trial: Trial) -> Finding | None:
    """A kind of input on which the function fails, though it is right on all other cases."""
    fails = np.array([not attempt.right for attempt in trial.attempts])
    kinds = [
        (mistake, np.array([bool(mistake.only_when(*case)) for case in trial.exercise.cases]))
        for mistake in trial.exercise.mistakes
        if mistake.only_when
    ]
    kinds = [(mistake, kind) for mistake, kind in kinds if kind.any() and not kind.all()]
    for mistake, kind in sorted(kinds, key=lambda pair: -fails[pair[1]].mean()):
        enough = 0.5 if kind.mean() < 0.75 else 1  # a large kind includes failures by chance
        if fails[kind].mean() >= enough and not fails[~kind].any():
            return Finding(mistake, trial.failures[0], is_open=True)
    return None


def _match(trial: Trial, attempts: list[Attempt], count: int) -> Finding | None:
    """The first `count` mistakes that give the student's result on all these attempts."""
    exercise, results = trial.exercise, [a.outcome.value for a in answered(trial.attempts)]
    wrong = [attempt for attempt in answered(attempts) if not attempt.right]
    if not wrong or (results[1:] and all(same(exercise, r, results[0]) for r in results)):
        return None  # a constant result, such as 0, would match too many different mistakes
    shown = min(wrong, key=lambda a: not np.isfinite(numbers_in(a.outcome.value)).all())
    for mistakes in combinations(reproducible(exercise), count):
        if all(map(partial(_agrees, trial, varied(exercise, *mistakes)), [shown, *attempts])):
            return Finding(_quoted(*mistakes), shown)
    return None


def _quoted(first: Mistake, second: Mistake | None = None) -> Mistake:
    advice = say("Your results match a known mistake: “{advice}”", advice=say(first.advice))
    if second:
        text = Sentence("Your results match two known mistakes together: “{first}” and “{second}”")
        advice = say(text, first=say(first.advice), second=say(second.advice))
    advice += " " + say("Your code may look different, and still have this effect.")
    return replace(first, advice=advice, title=first.summary)


def _agrees(trial: Trial, variant: Function, attempt: Attempt) -> bool:
    exercise, value = trial.exercise, attempt.outcome.value
    result = result_of(variant, exercise.cases[attempt.number])
    if attempt.right:
        return is_right(exercise, result, attempt.number)
    return value is result if value is None or result is None else same(exercise, value, result)
