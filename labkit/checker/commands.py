"""The four things that a student calls."""

import dis
import sys
from collections import Counter
from collections.abc import Container
from difflib import get_close_matches
from functools import wraps
from html import escape
from types import FrameType
from typing import Any

import numpy as np

from labkit._engine.display import BLUE, card
from labkit._engine.language import Sentence, say
from labkit.checker.comparing import as_lists, is_ragged
from labkit.checker.declaration import Exercise, Function
from labkit.checker.judge import examine, students_own
from labkit.checker.registry import (
    all_exercises,
    check_usable,
    counted_exercises,
    coursework_among,
    marked_exercises,
)
from labkit.checker.rendering import RichText, prose
from labkit.checker.stand_ins import copy_with
from labkit.checker.verdict import Status, Verdict

HINT_TITLES = (Sentence("A nudge:"), Sentence("The method:"), Sentence("The key call:"))

_hints_asked: Counter[str] = Counter()
_last_checked: dict[str, Function] = {}


def check(function: Function) -> Verdict:
    """Try your function on many small cases, and say what is wrong if anything is.

    The exercise is found by the function's name. The result has `.passed` and `.message`.
    """
    try:
        exercise = _exercise_of(function, sys._getframe(1))
    except ValueError as error:
        return Verdict("check", Status.NOT_ATTEMPTED, str(error))
    _last_checked[exercise.name] = function
    return examine(exercise, function)


def hint(function: Function) -> RichText:
    """Give one more hint each time: a nudge, then the method, then the key NumPy call."""
    try:
        exercise = _exercise_of(function, sys._getframe(1))
    except ValueError as error:
        return RichText(str(error), card(say("No hint."), prose(str(error)), BLUE))
    _hints_asked[exercise.name] += 1
    given = exercise.hints[: _hints_asked[exercise.name]]
    lines = [f"{say(title)} {say(text)}" for title, text in zip(HINT_TITLES, given, strict=False)]
    if len(given) < len(exercise.hints):
        lines.append(say("Run this cell again for the next hint."))
    elif exercise.coursework:
        lines.append(say("That is all the hints."))
    else:
        lines += [say("That is all the hints. The lesson runs on without it, so come back later.")]
    total = len(exercise.hints)
    headline = say("Hint {n} of {total} for {name}", n=len(given), total=total, name=exercise.name)
    body = "".join(f"<div>{prose(line)}</div>" for line in lines)
    return RichText("\n".join([headline, *lines]), card(headline, body, BLUE))


def use(function: Function) -> Function:
    """Return your function if it is right. If not, return the model answer, and say so.

    Either way it gives back NumPy arrays, whatever yours returns, so later cells can rely on them.
    """
    exercise = _exercise_of(function, sys._getframe(1))
    name = exercise.name
    if exercise.coursework:
        raise ValueError(say("{f} is coursework, so `use` has no model answer for it.", f=name))
    _last_checked[name] = function = students_own(function)
    verdict = examine(exercise, function, diagnose=False)
    chosen = function if verdict.passed else exercise.model
    if verdict.status is Status.WRONG:
        print(say("Using the model answer for {name}: yours is not yet right.", name=name))
    elif verdict.status is Status.NOT_ATTEMPTED:
        print(say("Using the model answer for {name}: yours is not attempted.", name=name))
    elif helpers := ", ".join(verdict.waits_for):
        print(say("Using your {f}, with the model answer for {helpers}.", f=name, helpers=helpers))
        chosen = copy_with(function, verdict.stand_ins, drawing=True)

    @wraps(chosen, updated=())
    def call(*arguments: Any, **named: Any) -> Any:
        result = chosen(*(as_lists(arguments) if verdict.needs_lists else arguments), **named)
        return _as_arrays(result, exercise.expected)

    # With these attributes, a later check judges the student's function, and not the model answer.
    vars(call).update(students=function, model_of=None if verdict.passed else exercise.name)
    call.__name__ = exercise.name
    if not verdict.passed:
        del call.__wrapped__  # or `??` would show the model answer
    return call


def progress(without: Container[str] = ()) -> RichText:
    """Check every exercise of the lessons begun in this notebook, and show which ones pass.

    `without` names the exercises that your instructor has left out.
    """
    exercises = marked_exercises()
    in_notebook = sys._getframe(1).f_globals
    functions = {
        name: value
        for name, value in (_last_checked | in_notebook).items()
        if name in exercises and callable(value)
    }
    for name in functions:
        check_usable(exercises[name])
    begun = coursework_among(functions) or {exercises[name].lesson for name in functions}
    lessons = begun or {exercise.lesson for exercise in exercises.values()}
    verdicts = [
        examine(exercises[name], functions[name], diagnose=False)
        if name in functions
        else Verdict(name, Status.NOT_ATTEMPTED, "")
        for name in counted_exercises(lessons, functions, without)
    ]
    n_right = sum(verdict.passed for verdict in verdicts)
    headline = say("{n} of {total} exercises right.", n=n_right, total=len(verdicts))
    lines = [_progress_line(verdict) for verdict in verdicts]
    body = "".join(f"<div>{escape(line)}</div>" for line in lines)
    color = Status.RIGHT.color if n_right == len(verdicts) else BLUE
    return RichText("\n".join([headline, *lines]), card(headline, body, color))


def _progress_line(verdict: Verdict) -> str:
    if verdict.passed and (helpers := ", ".join(verdict.waits_for)):
        return say("✓ {f}: right, but it needs {helpers}", f=verdict.exercise, helpers=helpers)
    return verdict.headline.removesuffix(".")


def _exercise_of(function: Any, caller: FrameType) -> Exercise:
    """The exercise under whose name `caller` keeps `function`, or else that of its `def`."""
    exercises = all_exercises()
    own_name = str(getattr(function, "__name__", type(function).__name__))
    variables = {**getattr(function, "__globals__", {}), **caller.f_globals, **caller.f_locals}
    names = [name for name in exercises if name in variables and variables[name] is function]
    if names and not callable(function):
        message = Sentence(
            "`{name}` is no longer a function: a line `{name} = ...` has stored a value under its "
            "name. Give that value another name, and run the function's cell again."
        )
        raise ValueError(say(message, name=names[0]))
    if not callable(function):
        advice = say("Pass the function itself, with no brackets or quotes: `check(to_image)`.")
        raise ValueError(advice)
    if len(names) > 1:  # after `a = b`, only the call itself tells which is meant
        steps = [
            step for step in dis.get_instructions(caller.f_code) if step.offset < caller.f_lasti
        ]
        written = [step.argval for step in steps if "LOAD" in step.opname and step.argval in names]
        names = written[-1:] or names
    if (name := names[0] if names else own_name) in exercises:
        check_usable(exercises[name])
        return exercises[name]
    name = next((key for key, value in variables.items() if value is function), name)
    near = get_close_matches(name, exercises, n=1)
    remedy = say("Keep the name that the lesson gave it.")
    remedy = say("Did you mean `{name}`?", name=near[0]) if near else remedy
    imported = say("If the notebook imports a file of exercises, run that cell first.")
    raise ValueError(say("No exercise is called `{name}`.", name=name) + f" {remedy} {imported}")


def _as_arrays(result: Any, models: list[Any]) -> Any:
    """`result` in the form of the model's results: whole numbers where those always are."""
    if isinstance(models[0], tuple):
        return tuple(_as_arrays(part, [m[i] for m in models]) for i, part in enumerate(result))
    if is_ragged(models[0]):
        return [_as_arrays(item, [m[0] for m in models]) for item in result]
    array = np.real(np.asarray(result))
    if all(np.asarray(model).dtype.kind == "i" for model in models) and array.dtype.kind == "f":
        array = array.astype(np.int64)
    return array if array.ndim else array.item()
