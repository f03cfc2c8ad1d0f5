"""All the questions on a selection, and the eight that make a sitting."""

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple
from warnings import catch_warnings

import numpy as np

import labkit
from labkit._engine.language import current_language
from labkit.checker.registry import all_exercises
from labkit_tools.lessons import is_coursework
from labkit_tools.quiz.by_hand import by_hand
from labkit_tools.quiz.question import VARIANTS, Question, hardest_to_guess
from labkit_tools.quiz.slips import find_the_slip
from labkit_tools.selection import Selection
from labkit_tools.translating import Translate, translator

SITTING = ["predict", "hand", "slip", "predict", "hand", "slip", "predict", "hand"]  # 15 minutes


class Topic(NamedTuple):
    lesson: str  # its title
    kind: str  # one of SITTING
    exercise: str  # "" for a lesson's ideas
    variants: list[Question]


def topics(selection: Selection, random: np.random.Generator) -> Iterator[Topic]:
    tally = np.zeros((3, 4))
    for source in (s for s in selection.sources if s.stem[:2] != "00" and not is_coursework(s)):
        text, translate = source.read_text("utf-8"), translator(source, current_language())
        title = translate(re.findall(r"^# .+", text, re.MULTILINE)[0]).removeprefix("# ")
        if (file := source.with_suffix(".quiz.toml")).exists():
            tables = tomllib.loads(file.read_text("utf-8"))["question"]
            yield Topic(title, "predict", "", [_proved(table, translate) for table in tables])
        required = [each for each in text.split("\n## ") if not re.match(r".*\(optional\)", each)]
        names = re.findall(r"^# exercise: (\w+)", "".join(required), re.MULTILINE)
        asked = [all_exercises()[name] for name in names if name not in selection.skipped]
        for exercise in (each for each in asked if not each.many_answers):
            doc = translate(exercise.source.split('"""')[1])
            with catch_warnings(action="ignore"):  # a mistake may divide by zero
                hand = hardest_to_guess(list(by_hand(exercise, doc, random)), tally)
                slips = {each.ask: each for each in find_the_slip(exercise, doc, random)}
            for kind, variants in [("hand", hand), ("slip", [*slips.values()][:VARIANTS])]:
                if len(variants) >= 4:  # or nearby students would get the same
                    yield Topic(title, kind, exercise.name, variants)


def sitting(bank: list[Topic], random: np.random.Generator) -> list[Topic]:
    """A topic for each question, spread over the lessons. Only a lesson's ideas can come twice."""
    chosen: list[Topic] = []
    for kind in SITTING:
        lessons, used = [t.lesson for t in chosen], {t.exercise for t in chosen if t.exercise}
        free = [t for t in bank if t.exercise not in used and chosen.count(t) < len(t.variants)]
        free.sort(key=lambda t: (t.kind != kind, lessons.count(t.lesson), random.random()))
        chosen += free[:1]
    return sorted(chosen, key=bank.index)


def _proved(table: dict, translate: Translate) -> Question:
    try:
        exec(table["proof"], {"np": np, "labkit": labkit})
    except AssertionError:
        raise ValueError(f"The proof of this question fails: {table['ask']}") from None
    choices = [translate(each) for each in (table["right"], *table["wrong"])]
    return Question(translate(table["ask"]), choices, [""] * 4, translate(table["why"]))
