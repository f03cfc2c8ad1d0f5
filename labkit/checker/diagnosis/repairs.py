"""Finding a slip by mending it: edits to a copy of the student's code that pass every case."""

import ast
import inspect
import linecache
from collections.abc import Container
from functools import cache, lru_cache
from textwrap import dedent
from typing import Any

import numpy as np

from labkit._engine.language import Sentence, say
from labkit.checker.comparing import equal, is_ragged, is_right, parts, shapes
from labkit.checker.declaration import Function
from labkit.checker.diagnosis.edits import TITLES, Edit, edits_of, in_place_of
from labkit.checker.diagnosis.evidence import Finding, answered, finding, numbers_in, result_of
from labkit.checker.diagnosis.rewriting import code_of, define
from labkit.checker.registry import exercises_before
from labkit.checker.source import definition_of
from labkit.checker.stand_ins import names_used
from labkit.checker.trial import Trial

MOST_WORK = 100_000  # syntax nodes compiled in one search: a count, so that it is repeatable
MOST_EDITS, PATHS_KEPT = 3, 3  # in the search for several edits

# Code with these names is never edited. With the first set, an edit could do harm. Given NaN, the
# functions of the second set may never end, or print messages that Python cannot capture.
_NEVER_EDITED = {"os", "shutil", "subprocess", "Path", "open", "exec", "eval", "get_ipython"}
_NEVER_EDITED |= {"polyfit", "lstsq", "svd", "pinv"}


def one_edit(trial: Trial, kinds: Container[str]) -> Finding | None:
    if not (code := _editable(trial)):
        return None
    for edit in [edit for edit in code.first_edits if edit.kind in kinds][: code.tries]:
        if code.passes(edit.lines):
            proof = say("With that change, every case passes.")
            return finding(edit.kind, TITLES[edit.kind], trial.failures[0], edit.advice, proof)
    return None


def several_edits(trial: Trial, kinds: Container[str] = TITLES) -> Finding | None:
    """Follows the edits that bring the results nearest to the right ones, until all cases pass."""
    if not answered(trial.attempts) or not (code := _editable(trial)):  # no result to guide it
        return None
    cell, tries = code.cell, code.tries * 2 // 3  # each try costs more than in `one_edit`
    versions, guides = [cell], trial.failures[:: len(trial.failures) // 2 + 1]
    for _ in range(MOST_EDITS):
        by_distance: dict[float, list[str]] = {}  # one version for each effect
        edits = [edit for lines in versions for edit in code.edits(lines) if edit.kind in kinds]
        edits = [edit for edit in edits if len(edit.lines) == len(cell)]  # no line moves
        for edit in edits[:tries]:
            function = code.function(edit.lines)
            distance = sum(_distance(result_of(function, a.case), a.expected) for a in guides)
            by_distance.setdefault(round(distance, 6), edit.lines)
        tries = max(0, tries - len(edits))
        versions = [by_distance[distance] for distance in sorted(by_distance)[:PATHS_KEPT]]
        for lines in filter(code.passes, versions):
            changed = [i for i, line in enumerate(lines) if line != cell[i]]
            if not any(code.passes([*lines[:i], cell[i], *lines[i + 1 :]]) for i in changed):
                said = [in_place_of(i + 1, lines[i], cell[i]) for i in changed]
                text = Sentence("Small changes make your function pass every case.")
                return finding("several-slips", text, trial.failures[0], *said)
    return None


def _distance(value: Any, expected: Any) -> float:
    """From 0 for the right result to 1. It is 2 for one of another shape, and 3 for none."""
    if shapes(value, expected) != shapes(expected, expected):
        return 3 if value is None else 2
    a, b = numbers_in(tuple(parts(value, expected) or ())), numbers_in(expected)
    return float(np.nan_to_num(abs(a - b) / (abs(a) + abs(b) + 1e-9), nan=1).mean())


class _Code:
    """A student's function, and versions of it. A version is the lines of the whole cell."""

    def __init__(self, trial: Trial, tree: ast.FunctionDef) -> None:
        self.trial, self.original, self.start = trial, inspect.unwrap(trial.function), tree.lineno
        self.cell = linecache.getlines(self.original.__code__.co_filename)[: tree.end_lineno]
        self.axes = [1 if is_ragged(each) else np.ndim(each) for each in trial.exercise.cases[0]]
        self.tries = MOST_WORK // len(list(ast.walk(tree)))
        self.compiled = cache(code_of)  # several searches try the same edits
        earlier = [each.name for each in exercises_before(trial.exercise)]
        self.helpers = [name for name in earlier if name in self.original.__globals__]
        self.first_edits = edits_of(tree, self.cell, self.axes, self.helpers)

    def edits(self, lines: list[str]) -> list[Edit]:
        if lines is self.cell:
            return self.first_edits
        tree: Any = ast.parse("\n" * (self.start - 1) + "".join(lines[self.start - 1 :]))
        return edits_of(tree.body[0], lines, self.axes, self.helpers)

    def function(self, lines: list[str]) -> Function:
        try:
            code = self.compiled(dedent("".join(lines[self.start - 1 :])))
        except SyntaxError:  # such as `break` moved out of its loop
            return lambda *_: None
        return define(code, self.original, self.original.__globals__)

    def passes(self, lines: list[str]) -> bool:
        """Whether every result is right, and no argument is changed."""
        edited, exercise = self.function(lines), self.trial.exercise
        for a in sorted(self.trial.attempts, key=lambda attempt: attempt.right):
            value, after = result_of(lambda *case: (edited(*case), case), a.case) or (None, None)
            if not is_right(exercise, value, a.number) or not equal(after, a.case):
                return False
        return True


@lru_cache(maxsize=1)  # several steps in a row ask for it
def _editable(trial: Trial) -> _Code | None:
    function, tree = inspect.unwrap(trial.function), definition_of(trial.function)
    if trial.exercise.many_answers or not tree or function.__closure__:
        return None
    if _NEVER_EDITED & {*names_used(function), *(getattr(n, "attr", "") for n in ast.walk(tree))}:
        return None
    code = _Code(trial, tree)
    # If the unedited code passes, the fault is in a decorator or is random: edits prove nothing.
    return None if code.passes(code.cell) else code
