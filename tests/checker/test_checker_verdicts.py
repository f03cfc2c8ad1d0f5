"""A verdict depends on the student's answer alone: not on its form, its helpers or the kernel."""

import builtins
import random
import sys
import threading
import time

import matplotlib.pyplot as plt
import numpy as np
import pytest

from labkit import check
from labkit.checker import commands
from labkit.checker.judge import examine
from labkit.checker.registry import all_exercises
from labkit.checker.safe_call import run
from labkit.checker.verdict import Status
from tests.helpers.cells import cell

NORM = "np.linalg.norm(u - v)"
RIGHT = f"def distance(u, v): return {NORM}\n"
WRONG = "def distance(u, v): return np.abs(u - v).max()\n"
STUB = "def distance(u, v): raise NotImplementedError\n"
NEAREST = "def nearest_center(x, centers): return np.argmin([distance(x, c) for c in centers])\n"
LOGGED = """
import functools
def logged(f):
    {}
    def wrapper(*arguments): return f(*arguments)
    return wrapper
@logged
"""
DECORATORS = [LOGGED.format(""), LOGGED.format("@functools.wraps(f)")]


@pytest.fixture(autouse=True)
def _a_fresh_kernel():
    commands._last_checked.clear()


@pytest.mark.parametrize(
    "source",
    [
        f"distance = lambda u, v: {NORM}",
        f"def mine(u, v): return {NORM}\ndistance = mine",
        "from math import dist as distance",
        "import functools\ndistance = functools.partial(lambda u, v, p: "
        "np.linalg.norm(u - v, p), p=2)",
        *(decorator + RIGHT for decorator in DECORATORS),
    ],
)
def test_any_callable_under_the_exercises_name_is_an_answer(source, capsys):
    calls = "check(distance), hint(distance), use(distance), progress()"
    verdict, hint, used, progress = cell(f"{source}\nfound = {calls}")["found"]
    assert verdict.passed
    assert "for distance" in hint.message
    assert used(np.zeros(2), np.array([3.0, 4.0])) == 5
    assert capsys.readouterr().out == ""
    assert "✓ distance" in progress.message


def test_one_function_may_answer_two_exercises():
    found = cell(
        "def distances_by_loops(A, B): return np.linalg.norm(A[:, None] * 1.0 - B, axis=2)\n"
        "pairwise_distances = distances_by_loops\n"
        "found = check(pairwise_distances), check(distances_by_loops)"
    )["found"]
    assert [verdict.exercise for verdict in found] == ["pairwise_distances", "distances_by_loops"]


@pytest.mark.parametrize(
    ("source", "status"),
    [(STUB, Status.NOT_ATTEMPTED), (WRONG, Status.WRONG), (RIGHT, Status.RIGHT)],
)
def test_what_use_returns_is_judged_as_the_students_own(source, status):
    namespace = cell(
        source + "first = check(use(distance))\n"
        "distance = use(distance)\ndistance = use(distance)\n"
        "second, note = check(distance), progress()"
    )
    assert namespace["first"].status is namespace["second"].status is status
    assert f"{status.sign} distance" in namespace["note"].message
    assert namespace["distance"](np.zeros(2), np.array([3.0, 4.0])) == 5


@pytest.mark.parametrize(
    "source",
    [
        STUB + "gap = use(distance)\ndef distance(u, v): return gap(u, v)",
        "from tests.answers.lesson05 import model\ndistance = model.distance",
    ],
)
def test_a_model_answer_is_never_the_students(source):
    assert check(cell(source)["distance"]).status is Status.NOT_ATTEMPTED


@pytest.mark.parametrize("decorator", ["", *DECORATORS])
@pytest.mark.parametrize("helper", [WRONG, STUB, ""])
def test_a_function_that_is_right_in_itself_is_right_and_usable(helper, decorator):
    namespace = cell(
        helper
        + decorator
        + NEAREST
        + "def assign_clusters(X, centers): return [nearest_center(x, centers) for x in X]\n"
        "verdict, assign, note = check(assign_clusters), use(assign_clusters), progress()"
    )
    verdict = namespace["verdict"]
    assert (verdict.status, verdict.waits_for) == (Status.RIGHT, ("distance",))
    assert "The model answer was used for `distance`" in verdict.message
    assert "✓ assign_clusters: right, but it needs distance" in namespace["note"].message
    # The second centre is nearer, but the first has the smaller largest difference.
    assert namespace["assign"](np.zeros((1, 2)), np.array([[3.0, 3.0], [4.0, 0.0]])).tolist() == [1]
    assert not check(namespace.get("distance")).passed


def test_a_functions_own_mistake_is_named_as_if_its_helper_were_right():
    farthest = NEAREST.replace("argmin", "argmax")
    alone, both = (check(cell(helper + farthest)["nearest_center"]) for helper in (RIGHT, STUB))
    assert (both.status, both.waits_for) == (Status.WRONG, ("distance",))
    assert (both.mistake, both.summary) == (alone.mistake, alone.summary)
    assert alone.waits_for == ()


def test_a_model_stands_in_for_a_helper_that_takes_and_returns_lists():
    namespace = cell(
        "def to_vector(matrix): pass\n"
        "def nearest_center(x, centers): pass\n"
        "def assign_clusters(X, centers):\n"
        "    return [nearest_center(list(x), [list(c) for c in centers]) for x in X]"
    )
    verdict = check(namespace["assign_clusters"])
    assert (verdict.passed, verdict.waits_for) == (True, ("nearest_center",))


def test_a_namesake_of_another_lessons_exercise_is_only_a_helper():
    namespace = cell(
        "def distance(x, X): return np.linalg.norm(X - x.astype(float), axis=1)\n"
        "def k_nearest(x, X, k): return np.argsort(distance(x, X), kind='stable')[:k]"
    )
    verdict = check(namespace["k_nearest"])
    assert (verdict.passed, verdict.waits_for) == (True, ())


@pytest.mark.parametrize(
    "drawing",
    [
        "plt.figure(); plt.scatter(X[:, 0], X[:, 1], c=clusters); plt.show(); time.sleep(1)",
        "figure, (left, right) = plt.subplots(1, 2); left.plot(X[:, 1]); display(figure)",
        "import matplotlib.pyplot as p; p.gca().imshow(centers[0].reshape(8, 8)); p.pause(1)",
        "labkit.plots.show_images(centers.reshape(-1, 8, 8))",
        "show(X)",
        "(line,) = plt.plot(X[:, 1]); n, bins, _ = plt.hist(X); line.set_color('red')",
    ],
)
def test_a_kmeans_may_draw_as_it_goes(drawing, capsys):
    figures = plt.get_fignums()
    namespace = cell(
        "import time, matplotlib.pyplot as plt\n"
        "from tests.answers.lesson05 import model\n"
        "def show(X): plt.plot(X[:, 0], X[:, 1])\n"
        "def kmeans(X, centers):\n"
        "    old, inertias = None, []\n"
        "    while True:\n"
        "        clusters = model.assign_clusters(X, centers)\n"
        "        centers = model.update_centers(X, clusters, centers)\n"
        "        inertias.append(model.inertia(X, centers, clusters))\n"
        f"        {drawing}\n"
        "        if np.array_equal(old, clusters): return centers, clusters, inertias\n"
        "        old = clusters"
    )
    assert (verdict := check(namespace["kmeans"])).passed, verdict
    assert plt.get_fignums() == figures
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "draw",
    [
        "np.random.randint(len(X), size=k)",
        "random.sample(range(len(X)), k)",
        "rng.permutation(len(X))[:k]",
    ],
)
def test_an_unseeded_answer_always_gets_the_same_message(draw):
    source = "import random\nrng = np.random.default_rng()\n"
    source += f"def random_centers(X, k, seed=0): return X[{draw}]"
    verdicts = [check(cell(source)["random_centers"]) for _ in range(4)]
    assert not verdicts[0].passed
    assert len({verdict.message for verdict in verdicts}) == 1


def test_a_check_leaves_the_notebooks_random_numbers_alone():
    function, state = cell(RIGHT)["distance"], random.getstate()
    draws = set()
    for _ in range(2):
        check(function)
        draws.add(np.random.default_rng().random())
    assert random.getstate() == state
    assert len(draws) == 2


def test_another_threads_work_is_not_counted():
    done = threading.Event()

    def train():
        while not done.is_set():
            sum(range(1000))

    def outlast_the_limit():
        until = time.process_time() + 0.3
        while time.process_time() < until:
            time.sleep(0.01)

    (trainer := threading.Thread(target=train)).start()
    try:
        assert not run(outlast_the_limit, (), seconds=0.2).endless
    finally:
        done.set()
        trainer.join()


def test_a_slow_import_is_not_counted(tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text(
        "import time\nuntil = time.thread_time() + 0.4\nwhile time.thread_time() < until: pass"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert run(lambda: __import__("slow_library"), (), seconds=0.2).error is None


def test_an_endless_loop_has_a_stable_name():
    function = cell("def distance(u, v):\n    while True: pass")["distance"]
    assert examine(all_exercises()["distance"], function, seconds=0.1).mistake == "endless-loop"


def test_overlapping_calls_keep_their_own_output_and_give_everything_back(capsys):
    before = sys.stdout, builtins.input
    started, released = ({name: threading.Event() for name in "ab"} for _ in range(2))
    outcomes = {}

    def speak(name):
        started[name].set()
        released[name].wait()
        print(name)

    threads = {
        name: threading.Thread(target=lambda n=name: outcomes.update({n: run(speak, (n,))}))
        for name in "ab"
    }
    for name in "ab":
        threads[name].start()
        started[name].wait()
    print("the notebook")
    for name in "ab":  # the first to begin is the first to end
        released[name].set()
        threads[name].join()
    assert (sys.stdout, builtins.input) == before
    assert [outcomes[name].printed for name in "ab"] == ["a\n", "b\n"]
    assert capsys.readouterr().out == "the notebook\n"
