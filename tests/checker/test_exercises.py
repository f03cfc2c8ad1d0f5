"""Every exercise: right answers pass, the stub is not attempted, each mistake is named."""

from importlib import import_module

import numpy as np
import pytest

from labkit import check
from labkit.checker.diagnosis.variations import varied
from labkit.checker.judge import examine
from labkit.checker.registry import all_exercises
from labkit.checker.verdict import Status
from labkit_tools.editions import exercise_code

EXERCISES = all_exercises()
ANSWERS = {e.lesson: import_module(f"tests.answers.lesson{e.lesson}") for e in EXERCISES.values()}
WRONG = [entry for module in ANSWERS.values() for entry in getattr(module, "WRONG", [])]
ALSO_RIGHT = [entry for module in ANSWERS.values() for entry in getattr(module, "ALSO_RIGHT", [])]

each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)


def with_mistakes(exercise, *mistakes):
    variant = varied(exercise, *mistakes)
    return lambda *case: variant(*case)


def as_in_the_notebook(exercise, solved):
    namespace = {"np": np}
    for other in EXERCISES.values():
        if other.lesson == exercise.lesson:
            exec(exercise_code(other, solved), namespace)
    return namespace[exercise.name]


@each_exercise
def test_the_model_answer_passes_as_printed_in_the_solutions(exercise):
    assert check(as_in_the_notebook(exercise, solved=True)).passed


@each_exercise
def test_a_differently_written_answer_passes(exercise):
    verdict = check(getattr(ANSWERS[exercise.lesson], exercise.name))
    assert verdict.passed, verdict


@each_exercise
def test_the_stub_is_not_attempted(exercise):
    assert check(as_in_the_notebook(exercise, solved=False)).status is Status.NOT_ATTEMPTED


@each_exercise
def test_an_answer_that_knows_only_the_first_case_fails(exercise):
    assert not examine(exercise, lambda *_: exercise.expected[0]).passed


@pytest.mark.parametrize(("name", "function"), ALSO_RIGHT, ids=[name for name, _ in ALSO_RIGHT])
def test_any_choice_among_equal_distances_passes(name, function):
    verdict = examine(EXERCISES[name], function)
    assert verdict.passed, verdict


@each_exercise
def test_each_declared_mistake_gets_its_own_name(exercise):
    for mistake in exercise.mistakes:
        if mistake.gives or mistake.edit:
            assert examine(exercise, with_mistakes(exercise, mistake)).mistake == mistake.name


@pytest.mark.parametrize(
    ("name", "mistake", "function"), WRONG, ids=[f"{name}-{mistake}" for name, mistake, _ in WRONG]
)
def test_each_wrong_answer_gets_its_own_diagnosis(name, mistake, function):
    verdict = examine(EXERCISES[name], function)
    assert verdict.mistake == mistake, verdict


@each_exercise
def test_every_symptom_and_blind_spot_has_a_wrong_answer_here(exercise):
    tested = {mistake for name, mistake, _ in WRONG if name == exercise.name}
    assert {m.name for m in exercise.mistakes if not m.gives and not m.edit} <= tested


@each_exercise
def test_there_are_three_hints_and_no_advice_holds_a_line_of_the_answer(exercise):
    assert len(exercise.hints) == 3
    said = " ".join([*exercise.hints, *(mistake.advice for mistake in exercise.mistakes)])
    body = exercise_code(exercise, solved=True).rpartition('"""')[2]
    lines = [line.split("#")[0].strip().removeprefix("return ") for line in body.splitlines()]
    assert not [line for line in lines if len(line) > 12 and line in said]
