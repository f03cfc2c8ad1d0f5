"""Find the slip: the model answer with one declared edit, and four explanations."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import combinations
from typing import Any
from warnings import catch_warnings

import numpy as np

from labkit.checker.comparing import same
from labkit.checker.declaration import Case, Exercise, Function, Mistake
from labkit.checker.diagnosis.variations import varied
from labkit_tools.quiz.question import Question


def find_the_slip(exercise: Exercise, random: np.random.Generator) -> Iterator[Question]:
    """Each of four explanations takes its turn as the true one, so their words give no clue."""
    # An edit may call a helper of the lesson's file, such as `_distances`, which no student knows.
    slips = [m for m in exercise.mistakes if m.edit and not re.search(r"\b_\w+\(", str(m.edit))]
    results = {m.advice: [result_of(varied(exercise, m), c) for c in exercise.cases] for m in slips}

    def differ(a: Mistake, b: Mistake) -> bool:
        # "The data is not centred" is true of every slip in the centring: offer only one of them.
        both = zip(results[a.advice], results[b.advice], strict=True)
        return are_apart(exercise, a, b) and not all(same(exercise, *pair) for pair in both)

    right = ast.unparse(ast.parse(exercise.source)).splitlines()
    fours = [f for f in combinations(slips, 4) if all(differ(*pair) for pair in combinations(f, 2))]
    for number in random.permutation(4 * len(fours)):
        four = list(fours[number // 4])
        four.insert(0, slip := four.pop(number % 4))
        # Parsing drops the comments and spare brackets, which would show where the edit is.
        shown = ast.unparse(ast.parse(exercise.edited([slip.edit or {}])))
        mended = "\n".join(line.strip() for line in right if line not in shown.splitlines())
        ask = f"This function has one slip. Which comment names it?\n\n```\n{shown}\n```"
        choices = [re.split(r"(?<=\.) ", each.advice)[0] for each in four]  # without the remedy
        yield Question(ask, choices, [""] * 4, f"{slip.advice}\n\n```\n{mended}\n```")


def are_apart(exercise: Exercise, a: Mistake, b: Mistake) -> bool:
    """Whether both are edits, and neither touches any text that the other replaces."""
    return bool(a.edit and b.edit) and all(
        exercise.edited([first.edit or {}]).count(old) == exercise.source.count(old)
        for first, second in [(a, b), (b, a)]
        for old in second.edit or {}
    )


def result_of(function: Function, case: Case) -> Any:
    """None if it raises an error."""
    with suppress(Exception), catch_warnings(action="ignore"):
        return function(*deepcopy(case))
