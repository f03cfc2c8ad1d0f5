"""What the function was seen to do, whatever the exercise."""

import ast
import inspect
from typing import Any

import numpy as np

from labkit.checker.comparing import is_right, same
from labkit.checker.diagnosis.evidence import Finding, finding, is_uint8, result_of
from labkit.checker.source import definition_of
from labkit.checker.trial import Attempt, Trial

IN_PLACE = {"append", "extend", "sort", "reverse", "shuffle", "fill", "fill_diagonal"}


def endless(trial: Trial) -> Finding | None:
    if not (last := trial.attempts[-1]).outcome.endless:
        return None
    details = (
        "It ran far too long on a small input, so it was stopped. What should end the loop, and "
        "does that ever change?"
    )
    return finding("endless-loop", "Your function seems to be in an endless loop.", details, last)


def changed_signature(trial: Trial) -> Finding | None:
    exercise, theirs = trial.exercise, inspect.signature(trial.function)
    names = list(theirs.parameters)
    fits = names == exercise.parameters or sorted(names) != sorted(exercise.parameters)
    try:
        for failure in trial.failures:
            theirs.bind(*failure.case)
    except TypeError:
        fits = False
    if fits:
        return None
    ours = inspect.signature(exercise.model).parameters.values()
    written = ", ".join(str(each.replace(annotation=each.empty)) for each in ours)
    title = "Your function's arguments are not those of the exercise."
    details = f"Its first line must be `def {exercise.name}({written}):`."
    return finding("changed-signature", title, details, None)


def side_effect(trial: Trial) -> Finding | None:
    for failure in trial.failures:
        for name in failure.outcome.replaced:
            details = (
                f"`{name} = ...` stores a value in its place. To call it, write `{name}(...)`. If "
                "you have run your function outside `check`, restart the kernel too."
            )
            return finding("replaced-library", "You replace a library's function.", details, None)
        if failure.changed and failure.outcome.error is None:
            name = failure.changed[0]
            given = failure.case[trial.exercise.parameters.index(name)]
            details = (
                f"The caller still needs `{name}` as it was, so work on `{name}.copy()`. A new "
                f"name, or a slice of an array, is still the same `{name}`."
            )
            if isinstance(given, list) and not all(map(np.isscalar, given)):
                details = (
                    f"The caller still needs `{name}` as it was. A copy of a list still shares "
                    "the arrays or lists inside it. Make new ones, and collect them in a new list."
                )
            title = "Your function changes one of its arguments."
            return finding("changed-argument", title, details, failure)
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
                details = (
                    f"`{ast.unparse(node)}`, in line {node.lineno}, changes the list or array "
                    "itself. Call it on a line of its own, and use the list or array afterwards."
                )
                title = "You use the result of a call that gives None."
                return finding("none-kept", title, details, trial.failures[0])
    return None


def only_uint8(trial: Trial) -> Finding | None:
    """A function that is right on every case once the same numbers come as floats."""
    right = (is_right(trial.exercise, _on_floats(trial, a), a.number) for a in trial.failures)
    return uint8_matters(trial) if all(right) else None


def uint8_matters(trial: Trial) -> Finding | None:
    for failure in trial.failures:
        wide = _on_floats(trial, failure)
        if wide is not None and not same(trial.exercise, failure.outcome.value, wide):
            details = (
                "uint8 holds only whole numbers from 0 to 255: there 3 − 5 gives 254, and 128 + "
                "128 gives 0. Convert each such argument first, as in `a = a.astype(float)`."
            )
            title = "Your result changes when the same numbers come as floats, not as uint8."
            return finding("wrap-around", title, details, failure)
    return None


def _on_floats(trial: Trial, attempt: Attempt) -> Any:
    case = tuple(each.astype(float) if is_uint8(each) else each for each in attempt.case)
    return result_of(trial.function, case) if any(map(is_uint8, attempt.case)) else None
