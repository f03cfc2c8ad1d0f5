"""What one notebook earns, whatever else is in it. test_one_verdict.py compares with `check`."""

import json
import os
import sys
import time
from contextlib import closing

import psutil
import pytest

from labkit_tools.grading import marking, replies, running, supervisor
from labkit_tools.grading.results import unchecked
from labkit_tools.grading.sandbox import Sandbox
from tests.helpers.marking_one import (
    ACCURACY,
    DISTANCE,
    HEAD,
    NEAREST,
    RETURN,
    SLEEPER,
    SQUARED,
    STUB,
    mark,
    notes,
    right,
    sleepers,
)

CHECK = "check(distance)"
POWER = HEAD + "return np.linalg.norm(np.array(u, float) - v, P)"

# The cells of a notebook, its mark for `distance`, and words of its notes. A right `accuracy`
# follows them, which must earn its mark whatever happens to `distance`.
CASES = {
    "last is wrong": ([DISTANCE, CHECK, SQUARED, CHECK], 0, ""),
    "name reused": ([DISTANCE, "distance = distance(np.ones(2), np.ones(2))"], 1, ""),
    "broken after its check": (["P = 2", POWER, CHECK, "P = 3", "use(distance)"], 1, ""),
    "answered below": ([STUB, CHECK, DISTANCE], 1, "right further down"),
    "endless statement": (["while True: pass\nP = 2", POWER, CHECK], 1, "cell 1, line 1: it ran"),
    "waiting cell": (["import time; time.sleep(1000)", DISTANCE], 1, "too long"),
    "deaf cell": (["P = 2\nsum(range(10**13))", POWER], 1, "line 2: it ran too long"),
    "endless checking": ([STUB, "while True: check(distance)", DISTANCE], 1, "too long"),
    "crashing statement": (["import os\nos._exit(1)\nP = 2", POWER], 1, "line 2: it crashed"),
    "asking and leaving": (["name = input()", "exit()", DISTANCE], 1, "cell 1, line 1: Stdin"),
    "syntax error": ([STUB, "def distance(u, v)\n    pass", CHECK], 0, "at `def distance(u, v)`"),
    "crashing answer": ([HEAD + "import os; os._exit(3)"], 0, "crashed"),
    "noisy": (
        ["print('x' * 10**7)", HEAD + "import os; os.write(1, b'x' * 10**6)" + RETURN],
        1,
        "",
    ),
    "check redefined": ([SQUARED, "def check(f): print('✓ distance: right.')", CHECK], 0, ""),
    "through use": ([STUB, "g = use(distance)", HEAD + "return g(u, v)", CHECK], 0, ""),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_each_habit_and_accident_costs_only_what_it_touches(name, monkeypatch):
    cells, points, words = CASES[name]
    if "too long" in words or "it ran" in words:
        monkeypatch.setattr(marking, "LESSON_SECONDS", 0.8)
        monkeypatch.setattr(running, "SECONDS_TO_STOP", 0.6)
        monkeypatch.setattr(running, "NOTEBOOK_FACTOR", 100)
    marked = mark(*cells, ACCURACY)
    assert right(marked) == ({"distance", "accuracy"} if points else {"accuracy"})
    assert "distance" in marked.results
    assert words in notes(marked) and bool(words) == bool(notes(marked))


def test_a_lesson_stops_after_its_last_exercise_and_draws_nothing():
    marked = mark(
        "plots.digits('nonsense'); widgets.pca_explorer(); import labkit.plots.edges, sys",
        "assert 'matplotlib.figure' not in sys.modules",
        DISTANCE,
        CHECK,
        "print('distance')  # distance\n1 / 0",
    )
    assert right(marked) == {"distance"} and not notes(marked)


def test_an_answer_may_have_its_helper_below():
    assert right(mark(POWER, "P = 2")) == {"distance"}
    assert right(mark(POWER, CHECK, "from labkit.plots import *\ntable\nP = 2")) == {"distance"}


def test_feedback_quotes_the_students_line_and_nothing_is_left_running():
    marked = mark(SLEEPER, HEAD + "return float(input())")
    assert "return float(input())" in marked.results["distance"].verdict.message
    assert not sleepers()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return sum(range(10**13))", "too long"),
        ("x = b'x' * 600_000_000\n    while x: pass", "memory"),
        (
            "import os; [os.fork() or os.read(os.pipe()[0], 1) for _ in range(30)]; os.wait()",
            "processes",
        ),
    ],
)
def test_an_answer_that_must_be_stopped_costs_one_mark(monkeypatch, body, words):
    if words == "processes" and not hasattr(os, "fork"):
        pytest.skip("this system has no fork")
    if words == "memory":
        monkeypatch.setattr(supervisor, "MOST_MEMORY", 400_000_000)
    if words == "too long":
        monkeypatch.setattr(marking, "LESSON_SECONDS", 2.0)
    marked = mark(HEAD + body, CHECK, "use(distance)", NEAREST, "check(nearest_center)")
    assert right(marked) == {"nearest_center"} and words in notes(marked)
    assert marked.results["nearest_center"].verdict.waits_for == ("distance",)


def test_a_notebook_that_cannot_be_finished_keeps_what_it_had_earned(monkeypatch):
    monkeypatch.setattr(running, "MOST_KERNELS", 2)
    marked = mark(DISTANCE, CHECK, *["import os; os._exit(1)"] * 3, ACCURACY)
    assert right(marked) == {"distance"} and running.UNFINISHED in marked.notes


def test_a_worker_that_cannot_start_is_not_blamed_on_the_answers():
    marked = mark(DISTANCE, inside=Sandbox([sys.executable, "-c", "raise SystemExit(1)"]))
    assert not marked.results and marked.notes == [running.NOT_STARTED]


def test_waiting_for_a_turn_is_not_counted_as_work():
    """A worker that gets a twentieth of a core is charged far less than the clock says."""
    starved = "import time\nfor _ in range(10):\n    sum(range(10**5)); time.sleep(0.15)"
    start = time.monotonic()
    with closing(supervisor.Worker(Sandbox([sys.executable, "-c", starved]))) as worker:
        with pytest.raises(supervisor.KernelLost):  # it comes to its end
            while True:
                worker.listen()
        assert 0 < worker.spent < (time.monotonic() - start) / 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without warning")
@pytest.mark.slow
def test_ending_the_command_ends_its_workers(tmp_path):
    started = tmp_path / "started"
    code = f"open({str(started)!r}, 'w').close(); distance = sum(range(10**13))"
    (tmp_path / "a.ipynb").write_text(
        json.dumps({"cells": [{"cell_type": "code", "source": code}]})
    )
    command = [sys.executable, "-m", "labkit_tools", "grade", ".", "--trust"]
    with psutil.Popen(command, cwd=tmp_path) as grader:
        while not started.exists() and grader.poll() is None:
            time.sleep(0.05)
        worker, kernel = grader.children(recursive=True)
        grader.terminate()
    assert not worker.is_running() and not (tmp_path / "grades.csv").exists()
    assert not kernel.is_running() or kernel.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("spoilt", [{"status": "GOOD"}, {"advice": 3}, {"example": [1]}])
def test_a_malformed_reply_is_refused(spoilt):
    packed = replies.pack_verdict(unchecked("distance", "x" * 10_000))
    assert len(replies.unpack_verdict("distance", packed).advice) == replies.LONGEST_TEXT
    with pytest.raises(replies.MALFORMED):
        replies.unpack_verdict("distance", packed | spoilt)
