"""What a student sees from `check`, `hint`, `use` and `progress`, whatever they wrote."""

import inspect
import re
import threading

import numpy as np
import pytest

from labkit import check, hint, use
from labkit.checker import commands, safe_call
from labkit.checker.verdict import Status
from labkit_tools.export import clean_html
from tests.answers import lesson01, lesson05
from tests.helpers.cells import cell

STUB = "def to_image(vector):\n    raise NotImplementedError"


@pytest.fixture(autouse=True)
def _a_fresh_kernel(monkeypatch):
    monkeypatch.setattr(safe_call, "TIME_LIMIT", 0.3)
    commands._hints_asked.clear()
    commands._last_checked.clear()


def to_image(*lines):
    return cell("def to_image(vector):\n" + "".join(f"    {line}\n" for line in lines))["to_image"]


def test_the_three_outcomes_differ_in_words():
    verdicts = [check(f) for f in (to_image("pass"), to_image("return vector"), lesson01.to_image)]
    assert [verdict.passed for verdict in verdicts] == [False, False, True]
    for verdict, words in zip(
        verdicts, [": not attempted", ": not yet right", ": right"], strict=True
    ):
        assert words in verdict.message
        assert words in verdict._repr_html_()


@pytest.mark.parametrize(
    "body", ["pass", "...", "raise NotImplementedError('later')", '"""Only this."""']
)
def test_an_empty_body_is_not_attempted(body):
    assert check(to_image(body)).status is Status.NOT_ATTEMPTED


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["print(vector.size)"], ["returns nothing", "It printed:\n4"]),
        (["return vector"], ["should have shape (2, 2), but has shape (4,)"]),
        (["return np.full([round(vector.size**0.5)] * 2, np.nan)"], ["NaN"]),
        (["vector[0] += 1", "return vector"], ["still needs `vector`"]),
        (["return [[1], [2, 3]]"], ["`yours` is a list of length 2"]),
        (["return (row for row in vector)"], ["generator"]),
        (["return 0"], ["a single number"]),
        (["side = 2", "return sid"], ["NameError", "to_image, line 3:  return sid"]),
        (["side = len(vector)", "raise NotImplementedError"], ["Delete that line"]),
        (["return max(vector, 0)"], ["one True or False"]),
        (["return vector + np.ones(7)"], ["`np.ones(7)` is an array", "(7,)"]),
        (["raise SystemExit"], ["SystemExit"]),
        (["return input()"], ["nobody can type"]),
        (["return to_image(vector)"], ["RecursionError"]),
        (["while vector.size:", "    print('again')"], ["endless loop", "again"]),
        (["while True: pass"], ["endless loop"]),
        (["import threading", "while True: threading.Event().wait(0.05)"], ["endless loop"]),
    ],
)
def test_general_mistakes_are_named_and_nothing_is_left_running(lines, words):
    threads = threading.active_count()
    verdict = check(to_image(*lines))
    assert verdict.status is Status.WRONG
    assert all(each in verdict.message for each in words), verdict
    assert len(verdict._repr_html_()) < 10_000
    assert threading.active_count() <= threads


def test_the_smallest_failing_input_is_shown_as_pictures():
    verdict = check(to_image("return vector.reshape(2, -1)"))
    assert verdict.example.inputs["vector"].size == 9
    html = clean_html(verdict._repr_html_())  # as in an exported page
    rows = re.findall("<div[^>]*>((?:<span[^>]*width:3.2em[^>]*>[^<]*</span>)+)</div>", html)
    assert "3 × 3<div" in html and [row.count("<span") for row in rows] == [3, 3, 3]


@pytest.mark.parametrize("thing", [None, 3, "to_image", np.zeros(3), lambda: 0, len, int])
def test_check_and_hint_never_raise(thing):
    assert not check(thing).passed
    assert hint(thing).message.startswith(("No exercise is called", "Pass the function"))


def test_a_misspelt_name_gets_a_suggestion():
    assert "Did you mean `to_image`" in check(cell("def to_imag(v): pass")["to_imag"]).message


@pytest.mark.parametrize(
    "line", ["return '<b onload>'", "raise ValueError('<b onload>')", "print('<b onload>')"]
)
def test_a_students_text_stays_text(line):
    html = check(to_image(line))._repr_html_()
    assert "&lt;b onload&gt;" in html
    assert "<b onload>" not in html


def test_two_right_functions_that_do_not_fit_together():
    namespace = cell(
        "from tests.answers import lesson02\n"
        "def nearest_other(X): return np.array(lesson02.nearest_other(X), float)\n"
        "def overlap(X, labels): return np.mean(labels[nearest_other(X)] != labels)"
    )
    assert check(namespace["nearest_other"]).passed
    assert "what your `nearest_other` takes" in check(namespace["overlap"]).message


def test_a_list_that_silently_equals_no_cluster_number():
    namespace = cell(
        "from tests.answers.lesson05 import model as right\n"
        "def assign_clusters(X, centers): return right.assign_clusters(X, centers).tolist()\n"
        "def kmeans(X, centers):\n"
        "    history, old = [], None\n"
        "    while True:\n"
        "        new = assign_clusters(X, centers)\n"
        "        centers = np.array([\n"
        "            X[new == i].mean(0) if np.any(new == i) else c\n"
        "            for i, c in enumerate(centers)\n"
        "        ])\n"
        "        history.append(right.inertia(X, centers, new))\n"
        "        if np.array_equal(new, old): return centers, new, history\n"
        "        old = new"
    )
    assert "what your `assign_clusters` takes" in check(namespace["kmeans"]).message


def test_several_results_may_come_as_one_array():
    namespace = cell(
        "def center_of_ink(image):\n"
        "    return np.average(np.argwhere(image), axis=0, weights=image[image > 0])"
    )
    assert check(namespace["center_of_ink"]).passed


def test_hints_come_one_at_a_time():
    function = to_image("pass")
    messages = [hint(function).message for _ in range(4)]
    assert ["The method" in message for message in messages] == [False, True, True, True]
    assert ["The key call" in message for message in messages] == [False, False, True, True]


def test_use_falls_back_without_rebinding_or_showing_the_answer(capsys):
    namespace = cell(f"{STUB}\nmine = to_image\nchosen = labkit.use(to_image)")
    assert "model answer for to_image: yours is not attempted" in capsys.readouterr().out
    assert namespace["to_image"] is namespace["mine"]
    assert namespace["chosen"](np.arange(4)).tolist() == [[0, 1], [2, 3]]
    assert "reshape" not in inspect.getsource(namespace["chosen"])


def test_use_runs_the_students_function_and_bridges_lists_and_arrays(capsys):
    X = np.arange(12.0).reshape(6, 2)
    drawn = use(lesson05.random_centers)(X, 3, seed=5)
    assert capsys.readouterr().out == ""
    assert drawn.tolist() == lesson05.random_centers(X.tolist(), 3, 5)
    centers, clusters, inertias = use(lesson05.kmeans)(X, centers=X[:2])
    assert centers[clusters].shape == X.shape
    assert inertias[-1] == inertias[-2]


def test_progress_checks_the_notebooks_functions_afresh():
    source = f"{STUB}\nfrom tests.answers.lesson01 import pad_to_square\nnote = labkit.progress()"
    message = cell(source)["note"].message
    assert message.startswith("1 of 6 exercises right")
    assert "✓ pad_to_square" in message
    assert "○ to_image" in message


def test_progress_leaves_out_what_an_edition_leaves_out():
    message = cell(f"{STUB}\nnote = labkit.progress(without=['to_image'])")["note"].message
    assert message.startswith("0 of 5 exercises right")
    assert "to_image" not in message
