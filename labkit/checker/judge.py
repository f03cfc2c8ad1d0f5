"""From a function to a verdict: not attempted, not yet right, or right."""

from dataclasses import replace
from typing import Any

from labkit._engine.language import Sentence, say
from labkit.checker.borrowing import leaving_no_trace
from labkit.checker.comparing import as_array, as_lists, same
from labkit.checker.declaration import Exercise, Function, NotRecorded
from labkit.checker.diagnosis import find_mistake
from labkit.checker.diagnosis.evidence import Finding, finding
from labkit.checker.diagnosis.facts import facts_of
from labkit.checker.registry import exercises_before
from labkit.checker.safe_call import run, time_limit
from labkit.checker.source import is_stub
from labkit.checker.stand_ins import copy_with, names_used
from labkit.checker.trial import Trial, try_out
from labkit.checker.verdict import Example, Status, Verdict


def examine(
    exercise: Exercise, function: Function, seconds: float | None = None, *, diagnose: bool = True
) -> Verdict:
    """Judge `function` as an answer to `exercise`, allowing each call `seconds` if given.

    Without `diagnose` the status is the same, but no mistake is named except an endless loop.
    """
    with time_limit(seconds), leaving_no_trace:
        return _examine(exercise, students_own(function), diagnose)


def students_own(function: Function) -> Function:
    """`function`, or the student's function for which `use` returned it."""
    return getattr(function, "students", function)


def _examine(exercise: Exercise, function: Function, diagnose: bool) -> Verdict:
    name = exercise.name
    if is_stub(function):
        advice = say("Write your code in the function, and run its cell before `check`.")
        advice += " " + say("For help, run `hint({name})`.", name=name)
        return Verdict(name, Status.NOT_ATTEMPTED, advice)
    used = names_used(function)
    values = (function, *used.values())
    if any(each is exercise.model or getattr(each, "model_of", None) == name for each in values):
        advice = say("The model answer does the work here.")
        advice += " " + say("Write your own `def {name}`, and run it.", name=name)
        return Verdict(name, Status.NOT_ATTEMPTED, advice)

    helpers = [other for other in exercises_before(exercise) if other.name in used]
    faulty: list[Exercise] = []
    for helper in helpers:
        theirs = used[helper.name]
        if not callable(theirs) or _best_trial(helper, theirs, faulty)[0].failures:
            faulty.append(helper)
    trial, stand_ins = _best_trial(exercise, function, faulty)
    waits_for = tuple(other.name for other in faulty if other.name in stand_ins)
    if waits_for and any(isinstance(error, NotRecorded) for error in trial.errors):
        advice = Sentence("It can be checked once `{name}` is right. Run `check({name})`.")
        return Verdict(name, Status.WRONG, say(advice, name=waits_for[0]), waits_for=waits_for)
    if found := _fault(trial, helpers, diagnose):
        told, case = found.mistake, _example(trial, found)
        advice = say(told.advice)
        verdict = Verdict(name, Status.WRONG, advice, told.name, case, summary=told.summary)
    else:
        advice = say("It passes all {n} cases.", n=len(trial.attempts))
        verdict = Verdict(name, Status.RIGHT, advice, needs_lists=bool(trial.error_on_arrays))
    if error := trial.error_on_arrays:
        text = Sentence(
            "This exercise may be solved for plain lists alone, so it was given lists. On NumPy "
            "arrays it raises {error}."
        )
        advice += " " + say(text, error=error)
    if names := ", ".join(f"`{other}`" for other in waits_for):
        text = Sentence("The model answer was used for {names}, because yours is not right yet.")
        advice += " " + say(text, names=names)
    return replace(verdict, advice=advice, waits_for=waits_for, stand_ins=stand_ins)


def _fault(trial: Trial, helpers: list[Exercise], diagnose: bool) -> Finding | None:
    if not trial.failures:
        return _ignored_argument(trial)
    if (last := trial.attempts[-1]).outcome.endless:
        text = Sentence(
            "Your function seems to be in an endless loop. It ran far too long on a small input, "
            "so it was stopped. What should end the loop, and does that ever change?"
        )
        return finding("endless-loop", text, last)
    if diagnose:
        return _awkward_helper(trial, helpers) or find_mistake(trial)
    return finding("", Sentence("Run `check({name})` to see why.", name=trial.exercise.name), None)


def _ignored_argument(trial: Trial) -> Finding | None:
    """The first of `must_use` that the function ignores: a dummy value there raises no error."""
    given = dict(zip(trial.exercise.parameters, trial.attempts[-1].case, strict=False))
    for name in trial.exercise.must_use:
        if run(trial.function, tuple((given | {name: object()}).values())).error is None:
            text = Sentence("Your results are right, but your code does not use `{name}`. It must.")
            return finding("ignored-argument", text, None, name=name)
    return None


def _best_trial(
    exercise: Exercise, function: Function, faulty: list[Exercise]
) -> tuple[Trial, dict[str, Function]]:
    """The trial with models for the faulty helpers, and those models.

    If the function passes only with the student's own helpers, that trial is returned instead.
    """
    used = names_used(function)
    faulty = [other for other in faulty if other.name in used]
    forms = [False, True] if any(other.lists_welcome for other in faulty) else [False]
    tried = []
    for lists in forms:
        stand_ins = {other.name: _stand_in(other, lists) for other in faulty}
        trial = try_out(exercise, copy_with(function, stand_ins))
        if not trial.failures or trial.attempts[-1].outcome.endless:
            return trial, stand_ins
        tried.append((trial, stand_ins))
    if faulty and not (trial := try_out(exercise, copy_with(function, {}))).failures:
        return trial, {}
    return min(tried, key=lambda pair: len(pair[0].failures))


def _stand_in(exercise: Exercise, lists: bool) -> Function:
    """The model, made to take lists as a student's helper may, and to return them if `lists`."""

    def model(*arguments: Any, **named: Any) -> Any:
        named = {name: as_array(value) for name, value in named.items()}
        result = exercise.model(*map(as_array, arguments), **named)
        if not lists:
            return result
        return as_lists(result) if isinstance(result, tuple) else as_lists((result,))[0]

    return model


def _awkward_helper(trial: Trial, helpers: list[Exercise]) -> Finding | None:
    """Find a helper that is right, but whose replacement by its model makes the trial pass."""

    def passes(replaced: list[Exercise]) -> bool:
        models = {other.name: _stand_in(other, lists=False) for other in replaced}
        return not try_out(trial.exercise, copy_with(trial.function, models)).failures

    # One at a time first: the function may rely on the lists that another helper returns.
    other = next((helper for helper in helpers if passes([helper])), None)
    if other is None and not (helpers[1:] and passes(helpers)):
        return None
    other = other or helpers[0]
    text = Sentence(
        "Two of your functions do not fit together. Yours passes with the model answer for "
        "`{name}`, which takes lists or arrays and returns arrays or integers. Convert what your "
        "`{name}` takes and returns, with `np.array(...)` or `.astype(int)`."
    )
    return finding("helper-mismatch", text, trial.failures[0], name=other.name)


def _example(trial: Trial, found: Finding) -> Example | None:
    if (failure := found.failure) is None:
        return None
    exercise, outcome = trial.exercise, failure.outcome
    if not failure.changed and same(exercise, outcome.value, failure.expected):
        return None  # the fault shows only over several calls
    label = Sentence("one right answer") if exercise.many_answers else Sentence("expected")
    results: dict[str, Any] = {label: failure.expected}
    if outcome.error is None:
        results[Sentence("yours")] = outcome.value
        for name in failure.changed:
            label = Sentence("{name} afterwards", name=name)
            results[label] = outcome.arguments[exercise.parameters.index(name)]
    raised = outcome.error is not None and not outcome.endless  # an endless loop stops anywhere
    facts = facts_of(trial.function, failure) if raised or found.is_open else ""
    inputs = dict(zip(exercise.parameters, failure.case, strict=False))
    return Example(inputs, results, facts, outcome.printed, exercise.images)
