"""What the function was seen to do, whatever the exercise."""

import ast
import inspect
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from labkit._engine.language import Sentence, say
from labkit.checker.comparing import is_ragged, is_right, same
from labkit.checker.declaration import Exercise
from labkit.checker.diagnosis.evidence import Finding, finding, is_uint8, result_of
from labkit.checker.registry import exercises_before
from labkit.checker.source import definition_of
from labkit.checker.stand_ins import copy_with, names_used
from labkit.checker.trial import Attempt, Trial

IN_PLACE = {"append", "extend", "sort", "reverse", "shuffle", "fill", "fill_diagonal"}


def changed_signature(trial: Trial) -> Finding | None:
    exercise, theirs = trial.exercise, inspect.signature(trial.function)
    names = list(theirs.parameters)
    is_reordered = names != exercise.parameters and sorted(names) == sorted(exercise.parameters)
    with suppress(TypeError):  # which `bind` raises if the number of arguments is wrong
        if all(theirs.bind(*failure.case) for failure in trial.failures) and not is_reordered:
            return None
    ours = inspect.signature(exercise.model).parameters.values()
    written = ", ".join(str(each.replace(annotation=each.empty)) for each in ours)
    line = f"def {exercise.name}({written}):"
    text = Sentence("Your function's arguments are not those of the exercise.")
    remedy = say("Its first line must be `{code}`.", code=line)
    return finding("changed-signature", text, None, remedy)


def side_effect(trial: Trial) -> Finding | None:
    for failure in trial.failures:
        for name in failure.outcome.replaced:
            text = Sentence(
                "You replace a library's function. `{name} = ...` stores a value in its place. To "
                "call it, write `{name}(...)`. If you have run your function outside `check`, "
                "restart the kernel too."
            )
            return finding("replaced-library", text, None, name=name)
        if failure.changed and failure.outcome.error is None:
            name = failure.changed[0]
            given = failure.case[trial.exercise.parameters.index(name)]
            details = Sentence(
                "The caller still needs `{name}` as it was, so work on `{name}.copy()`. A new "
                "name, or a slice of an array, is still the same `{name}`."
            )
            if isinstance(given, list) and not all(map(np.isscalar, given)):
                details = Sentence(
                    "The caller still needs `{name}` as it was. A copy of a list still shares "
                    "the arrays or lists inside it. Make new ones, and collect them in a new list."
                )
            title = Sentence("Your function changes one of its arguments.")
            return finding("changed-argument", title, failure, say(details, name=name))
    return None


def none_kept(trial: Trial) -> Finding | None:
    """`a = a.append(x)` or `a.sort()[:k]`, and a None has indeed turned up."""
    outcome, tree = trial.failures[0].outcome, definition_of(trial.function)
    has_none = "NoneType" in str(outcome.error) or outcome.error is outcome.value is None
    nodes = list(ast.walk(tree)) if tree and has_none else []
    alone = [node.value for node in nodes if isinstance(node, ast.Expr)]
    for node in nodes:
        match node:
            case ast.Call(ast.Attribute(ast.Name("np" | "numpy"), "append" | "sort")):
                pass  # these two give a new array
            case ast.Call(ast.Attribute(_, name)) if name in IN_PLACE and node not in alone:
                text = Sentence(
                    "You use the result of a call that gives None. `{code}`, in line {n}, changes "
                    "the list or array itself. Call it on a line of its own, and use the list or "
                    "array afterwards."
                )
                code = ast.unparse(node)
                return finding("none-kept", text, trial.failures[0], code=code, n=node.lineno)
    return None


def too_many_axes(trial: Trial) -> Finding | None:
    """An earlier exercise is given, say, a whole matrix where it takes one row."""
    seen, used, failure = [], names_used(trial.function), trial.failures[0]
    text = Sentence(
        "An earlier function is given an array with too many axes. `{helper}` gets the shape "
        "{shape} as its `{name}`, but is written for a shape such as {usual}."
    )

    def watch(helper: Exercise, *given: Any, **named: Any) -> Any:
        for name, value, usual in zip(helper.parameters, given, helper.cases[-1], strict=False):
            if not is_ragged(usual) and np.ndim(value) > np.ndim(usual):
                shapes = {"shape": np.shape(value), "usual": np.shape(usual)}
                seen.append({"helper": helper.name, "name": name, **shapes})
        return used[helper.name](*given, **named)

    helpers = [each for each in exercises_before(trial.exercise) if each.name in used]
    result_of(copy_with(trial.function, {h.name: partial(watch, h) for h in helpers}), failure.case)
    return finding("wrong-call", text, failure, **seen[0]) if seen else None


def only_uint8(trial: Trial) -> Finding | None:
    """A function that is right on every case once the same numbers come as floats."""
    right = (is_right(trial.exercise, _on_floats(trial, a), a.number) for a in trial.failures)
    return uint8_matters(trial) if all(right) else None


def uint8_matters(trial: Trial) -> Finding | None:
    for failure in trial.failures:
        wide = _on_floats(trial, failure)
        if wide is not None and not same(trial.exercise, failure.outcome.value, wide):
            given = zip(trial.exercise.parameters, failure.case, strict=False)
            code = "; ".join(f"{n} = {n}.astype(float)" for n, value in given if is_uint8(value))
            text = Sentence(
                "Your result changes when the same numbers come as floats, not as uint8. uint8 "
                "holds only whole numbers from 0 to 255: there 3 − 5 gives 254, and 128 + 128 "
                "gives 0. Begin your function with `{code}`."
            )
            return finding("wrap-around", text, failure, code=code)
    return None


def _on_floats(trial: Trial, attempt: Attempt) -> Any:
    case = tuple(each.astype(float) if is_uint8(each) else each for each in attempt.case)
    return result_of(trial.function, case) if any(map(is_uint8, attempt.case)) else None
