"""Find the slip: the model answer with one declared edit, and four explanations."""

import ast
import re
import tomllib
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from labkit._engine.language import say
from labkit._engine.paths import SOURCES
from labkit.checker.comparing import same
from labkit.checker.declaration import Exercise, Mistake
from labkit.checker.diagnosis.evidence import result_of
from labkit.checker.diagnosis.variations import varied
from labkit_tools.quiz.question import Question


def find_the_slip(exercise: Exercise, doc: str, random: np.random.Generator) -> Iterator[Question]:
    """Each of four explanations is the true one in some question, so wording gives no clue."""
    names = tomllib.loads((SOURCES / "quiz_slips.toml").read_text("utf-8")).get(exercise.name, [])
    slips = [each for each in exercise.mistakes if each.edit and each.name in names]
    results = {id(m): [result_of(varied(exercise, m), c) for c in exercise.cases] for m in slips}

    def differ(a: Mistake, b: Mistake) -> bool:
        both = zip(results[id(a)], results[id(b)], strict=True)
        return a.name != b.name and not all(same(exercise, *pair) for pair in both)

    fours = [f for f in combinations(slips, 4) if all(differ(*pair) for pair in combinations(f, 2))]
    for number in random.permutation(4 * len(fours)):
        four = list(fours[number // 4])
        four.insert(0, slip := four.pop(number % 4))
        ask = say("Suppose that you wrote this function. Which sentence describes its one mistake?")
        ask += f"\n\n```\n{_shown(exercise, slip, doc)}\n```"
        choices = [re.split(r"(?<=\.) ", say(each.advice))[0] for each in four]  # no remedies
        yield Question(ask, choices, [""] * 4, why=say(slip.advice))


def _shown(exercise: Exercise, slip: Mistake, doc: str) -> str:
    """Parsing drops the comments and spare brackets, which would show where the edit is."""
    body = ast.unparse(ast.parse(exercise.edited([slip.edit or {}]))).rpartition('"""')[2]
    return f'def {exercise.name}({", ".join(exercise.parameters)}):\n    """{doc}"""{body}'
