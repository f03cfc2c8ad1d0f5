"""From a function to a verdict: not attempted, not yet right, or right."""

import dis
import traceback
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from labkit.checker.diagnosing import diagnose
from labkit.checker.exercise import Exercise, Function, Mistake, all_exercises
from labkit.checker.running import students_line
from labkit.checker.trial import Trial, try_out
from labkit.checker.verdict import Example, Status, Verdict


def examine(exercise: Exercise, function: Function) -> Verdict:
    """Judge `function` as an answer to `exercise`."""
    name = exercise.name
    if _is_stub(function):
        advice = f"Write its body, then run that cell and this one. Stuck? Run `hint({name})`."
        return Verdict(name, Status.NOT_ATTEMPTED, advice)
    trial = try_out(exercise, function)
    if not trial.failures:
        advice = f"It passes all {len(trial.attempts)} cases."
        return Verdict(name, Status.RIGHT, advice, needs_lists=trial.on_lists)
    if earlier := _earlier_fault(exercise, function):
        return Verdict(name, Status.WRONG, earlier.advice, earlier.name)
    mistake = diagnose(trial)
    return Verdict(name, Status.WRONG, mistake.advice, mistake.name, _example(trial))


def _is_stub(function: Function) -> bool:
    """Whether the body is only a docstring, `pass`, `...` or `raise NotImplementedError`."""
    if not isinstance(function, FunctionType):
        return False
    steps = list(dis.get_instructions(function))
    mentions = {step.argval for step in steps if step.opname.startswith(("LOAD", "RETURN_CONST"))}
    return mentions <= {None, "NotImplementedError"}


def _earlier_fault(exercise: Exercise, function: Function) -> Mistake | None:
    """Blame the first earlier exercise that `function` calls and that is not right itself."""
    helpers = _helpers(function)
    faulty = {}
    for name, earlier in all_exercises().items():
        if earlier is exercise:
            break
        if name in helpers and try_out(earlier, helpers[name]).failures:
            faulty[name] = earlier.model
    if not faulty:
        return None
    first = next(iter(faulty))
    advice = (
        f"Mend `{first}` first. Your function relies on it, and it is not right yet: "
        f"`check({first})` says why."
    )
    # A rehearsal with the model answers standing in, in a copy of the student's namespace.
    namespace = dict(function.__globals__)
    for name, helper in {**helpers, exercise.name: function}.items():
        namespace[name] = faulty.get(name) or FunctionType(
            helper.__code__, namespace, name, helper.__defaults__, helper.__closure__
        )
    if not try_out(exercise, namespace[exercise.name]).failures:
        advice += f" Your `{exercise.name}` itself is fine."
    return Mistake(advice)


def _helpers(function: Function) -> dict[str, Function]:
    """The student's own functions that `function` calls, directly or through one another."""
    namespace: dict[str, Any] = getattr(function, "__globals__", {})
    found: dict[str, Function] = {}
    waiting = [function] if isinstance(function, FunctionType) else []
    while waiting:
        for name in _global_names(waiting.pop().__code__):
            helper = namespace.get(name)
            is_own = isinstance(helper, FunctionType) and helper.__globals__ is namespace
            if is_own and name not in found:
                found[name] = namespace[name]
                waiting.append(namespace[name])
    return found


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _example(trial: Trial) -> Example:
    exercise, failure = trial.exercise, trial.failures[0]
    outcome = failure.outcome
    results = {"one right answer" if exercise.many_answers else "expected": failure.expected}
    error = ""
    if outcome.error is None:
        results["yours"] = outcome.value
        for name in failure.changed:
            results[f"{name} afterwards"] = outcome.arguments[exercise.parameters.index(name)]
    else:
        place = students_line(outcome.error, trial.function)
        what = "Stopped" if outcome.endless else traceback.format_exception_only(outcome.error)[-1]
        remedy = f"It must take the arguments ({', '.join(exercise.parameters)})."
        if not place and not isinstance(outcome.error, TypeError):
            remedy = ""
        error = f"{what.strip()[:500]}\n{f'in {place}' if place else remedy}".strip()
    inputs = dict(zip(exercise.parameters, failure.case, strict=False))
    return Example(inputs, results, error, outcome.printed, exercise.images)
