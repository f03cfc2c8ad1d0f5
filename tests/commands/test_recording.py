"""A handout's reports give the course's own verdicts, and hold no model answer."""

import ast
import sys
from importlib import import_module

import pytest

from labkit._engine.paths import EXERCISE_FILES, SOURCES
from labkit.checker import registry
from labkit.checker.diagnosis.variations import reproducible
from labkit.checker.judge import examine
from labkit_tools.editions import exercise_code
from labkit_tools.recording import recorded_exercises
from tests.checker.test_exercises import with_mistakes
from tests.helpers.cells import cell
from tests.helpers.mutation import mutants

FULL = registry.all_exercises()
REPORTS = [exercise for exercise in FULL.values() if exercise.coursework]


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for file in SOURCES.glob(EXERCISE_FILES):
        is_report = file.name[:2] in {exercise.lesson for exercise in REPORTS}
        text = recorded_exercises(file) if is_report else file.read_text("utf-8")
        (folder / file.name).write_text(text, "utf-8")
    return folder


def use_only(folder, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("labkit_exercises")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(registry, "_declared", {})
    monkeypatch.setattr(registry, "_loaded", {})
    monkeypatch.setattr(registry, "_course_files", lambda: sorted(folder.glob("*.py")))


def notebook(exercise, source, solved=True):
    """The function of `source`, under the earlier exercises of its report."""
    variables = cell("")
    for other in registry.exercises_before(exercise):
        cell(exercise_code(other, solved), variables)
    return cell(source, variables)[exercise.name]


@pytest.mark.parametrize("exercise", REPORTS, ids=lambda exercise: exercise.name)
@pytest.mark.slow
def test_the_verdicts_are_those_of_the_full_course(exercise, handout, monkeypatch):
    model = exercise_code(exercise, solved=True)
    answers = [
        getattr(import_module(f"tests.answers.lesson{exercise.lesson}"), exercise.name),
        notebook(exercise, model),
        notebook(exercise, model, solved=False),
        notebook(exercise, exercise_code(exercise, solved=False)),
        *(with_mistakes(exercise, mistake) for mistake in reproducible(exercise)),
        *(notebook(exercise, source) for _, source in list(mutants(model))[3::20]),
    ]
    expected = [examine(exercise, answer) for answer in answers]
    assert [verdict.passed for verdict in expected[:5]] == [True, True, True, False, False]
    use_only(handout, monkeypatch)
    recorded = registry.all_exercises()[exercise.name]
    assert "_look_up" in recorded.source and recorded.hints == exercise.hints
    assert [examine(recorded, each).message for each in answers] == [v.message for v in expected]


def test_a_call_that_was_not_recorded_waits_for_the_wrong_helper(handout, monkeypatch):
    source = exercise_code(FULL["overlap_table"], solved=True).replace("500)", "7)")
    answer = notebook(FULL["overlap_table"], source, solved=False)
    use_only(handout, monkeypatch)
    verdict = examine(registry.all_exercises()["overlap_table"], answer)
    assert "once `overlap_in_blocks` is right" in verdict.advice


@pytest.mark.parametrize("exercise", REPORTS, ids=lambda exercise: exercise.name)
def test_no_line_of_an_answer_is_shipped(exercise, handout):
    text = next(handout.glob(f"{exercise.lesson}_*")).read_text("utf-8")
    body = ast.parse(exercise.source).body[0].body[1:]
    lines = [line.strip() for statement in body for line in ast.unparse(statement).splitlines()]
    assert not [line for line in lines if len(line) > 12 and line in text]
    assert "edit=" not in text and text.count("gives=") == 1  # that of `_with_results`
    helpers = [mistake.gives.__name__ for mistake in exercise.mistakes if mistake.gives]
    assert not [name for name in helpers if name in text]


OWN = """
import numpy as np
from labkit import exercise

def _ties(a): return np.flatnonzero(a == a.max())

@exercise(
    cases=lambda random: [(np.array([1, 5, 5]),), (np.array([7, 2]),)],
    hints=["Look."],
    accepts=lambda index, a: index in _ties(a),
    coursework={},
)
def peak(a):
    return {}
"""


def own_file(folder, monkeypatch, *fillings):
    use_only(folder / "no course", monkeypatch)
    (file := folder / "ours.py").write_text(OWN.format(*fillings))
    return file


def test_another_right_answer_is_still_accepted(tmp_path, monkeypatch):
    file = own_file(tmp_path, monkeypatch, True, "a.argmax()")
    file.write_text(recorded_exercises(file), "utf-8")
    registry.load_exercises(file)
    peak = registry.all_exercises()["peak"]
    assert "argmax" not in file.read_text("utf-8")
    assert examine(peak, lambda a: len(a) - 1 - a[::-1].argmax()).passed
    assert not examine(peak, lambda a: a.argmin()).passed


@pytest.mark.parametrize(
    ("fillings", "words"),
    [((True, "_ties(a)[0]"), "_ties is part of an answer"), ((False, "a.argmax()"), "coursework")],
)
def test_a_file_that_cannot_be_recorded_is_refused(fillings, words, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=words):
        recorded_exercises(own_file(tmp_path, monkeypatch, *fillings))
