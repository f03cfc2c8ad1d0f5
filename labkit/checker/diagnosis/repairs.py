"""Finding a slip by mending it: an edit to a copy of the student's code that passes every case."""

import ast
import inspect
import linecache
from collections.abc import Container
from textwrap import dedent

import numpy as np

from labkit.checker.comparing import is_ragged, is_right
from labkit.checker.diagnosis.edits import OF_PYTHON, edits_of, titles
from labkit.checker.diagnosis.evidence import Finding, finding, result_of
from labkit.checker.diagnosis.rewriting import code_of, define
from labkit.checker.source import definition_of
from labkit.checker.stand_ins import names_used
from labkit.checker.trial import Trial

MOST_WORK = 100_000  # syntax nodes compiled in one search: a count, so that it is repeatable

# Code with these names is never edited. An edit could do harm with the first ones; given NaN, the
# last ones print past Python or never end.
_NEVER_EDITED = {"os", "shutil", "subprocess", "Path", "open", "exec", "eval", "get_ipython"}
_NEVER_EDITED |= {"polyfit", "lstsq", "svd", "pinv"}


def slip_of_python(trial: Trial) -> Finding | None:
    """A slip such as `return` inside a loop. No mistake in the subject would explain it."""
    return _mend(trial, OF_PYTHON)


def one_edit(trial: Trial) -> Finding | None:
    return _mend(trial, titles().keys() - OF_PYTHON)


def _mend(trial: Trial, kinds: Container[str]) -> Finding | None:
    function, tree = inspect.unwrap(trial.function), definition_of(trial.function)
    if trial.exercise.many_answers or not tree or function.__closure__:
        return None
    nodes = list(ast.walk(tree))
    if _NEVER_EDITED & {*names_used(function), *(getattr(node, "attr", "") for node in nodes)}:
        return None
    cell = linecache.getlines(function.__code__.co_filename)[: tree.end_lineno]
    attempts = sorted(trial.attempts, key=lambda attempt: attempt.right)

    def passes(lines: list[str]) -> bool:
        try:
            code = code_of(dedent("".join(lines[tree.lineno - 1 :])))
        except SyntaxError:  # such as `break` moved out of its loop
            return False
        edited = define(code, function, function.__globals__)
        return all(is_right(trial.exercise, result_of(edited, a.case), a.number) for a in attempts)

    if passes(cell):  # the fault is in a decorator, or comes and goes: an edit would prove nothing
        return None
    axes = [1 if is_ragged(each) else np.ndim(each) for each in trial.exercise.cases[0]]
    edits = [edit for edit in edits_of(tree, cell, axes) if edit.kind in kinds]
    for edit in edits[: MOST_WORK // len(nodes)]:
        if passes(edit.lines):
            details = f"{edit.advice} With that change, every case passes."
            return finding(edit.kind, titles()[edit.kind], details, attempts[0])
    return None
