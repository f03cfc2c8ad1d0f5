"""Trying a function on all of an exercise's cases."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from labkit.checker.comparing import as_lists, equal, is_right, shapes
from labkit.checker.declaration import Case, Exercise, Function
from labkit.checker.safe_call import Outcome, run, students_line


@dataclass(eq=False)
class Attempt:
    """One case, what it should give, and what it gave."""

    number: int  # its place among the exercise's cases
    case: Case
    expected: Any
    outcome: Outcome
    changed: list[str]  # arguments that the call changed in place
    right: bool


@dataclass(eq=False)
class Trial:
    exercise: Exercise
    function: Function
    attempts: list[Attempt]
    error_on_arrays: str = ""  # if there is one, the cases were given as lists

    @property
    def failures(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if not attempt.right]

    @property
    def errors(self) -> list[BaseException]:
        return [a.outcome.error for a in self.attempts if a.outcome.error is not None]


def try_out(exercise: Exercise, function: Function) -> Trial:
    """Run the cases. Where lists are welcome and arrays raise, keep the better of the two runs."""
    on_arrays = Trial(exercise, function, _attempts(exercise, function, exercise.cases))
    if not (exercise.lists_welcome and on_arrays.errors) or on_arrays.attempts[-1].outcome.endless:
        return on_arrays
    attempts = _attempts(exercise, function, list(map(as_lists, exercise.cases)))
    error = on_arrays.errors[0]
    where = f"{type(error).__name__} ({students_line(error, function)})".removesuffix(" ()")
    on_lists = Trial(exercise, function, attempts, where)
    return min(on_arrays, on_lists, key=lambda trial: (len(trial.failures), len(trial.errors)))


def _shows_symptom(exercise: Exercise, function: Function, case: Case) -> bool:
    symptoms = (mistake.symptom for mistake in exercise.mistakes if mistake.symptom)
    return any(run(partial(symptom, function), case).value for symptom in symptoms)


def _attempts(exercise: Exercise, function: Function, cases: list[Case]) -> list[Attempt]:
    attempts = []
    for number, case in enumerate(cases):
        expected = exercise.expected[number]
        outcome = run(function, case)
        arguments = zip(exercise.parameters, outcome.arguments, case, strict=False)
        changed = [name for name, after, before in arguments if not equal(after, before)]
        right = outcome.error is None and not changed and not outcome.replaced
        if exercise.many_answers:
            right = right and shapes(outcome.value, expected) == shapes(expected, expected)
            right = right and not _shows_symptom(exercise, function, case)
        else:
            right = right and is_right(exercise, outcome.value, number)
        attempts.append(Attempt(number, case, expected, outcome, changed, right))
        if outcome.endless:
            break
    return attempts
