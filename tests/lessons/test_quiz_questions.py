"""The questions written beside each lesson: complete, and proved by running their code."""

import tomllib

import numpy as np
import pytest

import labkit
from labkit._engine.paths import SOURCES

QUESTIONS = {
    f"{path.name[:2]}-{number}": question
    for path in sorted(SOURCES.glob("*.quiz.toml"))
    for number, question in enumerate(tomllib.loads(path.read_text("utf-8"))["question"], 1)
}


def test_lessons_01_to_08_have_four_questions_each():
    assert list(QUESTIONS) == [f"0{lesson}-{n}" for lesson in range(1, 9) for n in range(1, 5)]


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_a_question_has_four_choices_and_its_proof_holds(question):
    assert set(question) == {"ask", "right", "wrong", "why", "proof"}
    assert len({question["right"], *question["wrong"]}) == 4
    assert "assert " in question["proof"]
    exec(question["proof"], {"np": np, "labkit": labkit})
