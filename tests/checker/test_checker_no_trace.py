"""`check` leaves the student's files, variables and libraries as they were."""

import random
import time
from pathlib import Path

import numpy as np
import pytest

from labkit import check
from labkit.checker.judge import examine
from labkit.checker.registry import all_exercises
from tests.helpers.cells import cell

RIGHT = "def distance(u, v):\n    {}\n    return np.linalg.norm(u - v)\n"
SEEDED = "def random_centers(X, k, seed=0):\n    {}\n    return np.random.permutation(X)[:k]\n"


@pytest.mark.parametrize("library", ["np.random", "random"])
def test_a_replaced_seed_function_is_named_and_put_back(library):
    before = np.random.seed, random.seed
    notebook = cell("import random\n" + SEEDED.format(f"{library}.seed = seed"))
    assert f"write `{library}.seed(...)`" in check(notebook["random_centers"]).advice
    assert (np.random.seed, random.seed) == before


def test_checks_survive_a_library_that_the_notebook_has_broken(monkeypatch):
    monkeypatch.setattr(np.random, "seed", 0)
    assert check(cell(RIGHT.format("pass"))["distance"]).passed
    verdict = check(cell(SEEDED.format("np.random.seed(seed)"))["random_centers"])
    assert "restart the kernel" in verdict.advice


@pytest.mark.parametrize("ending", ["", "; u = u + 1"], ids=["right", "wrong"])
@pytest.mark.parametrize(
    "line",
    [
        "np.save('mine.npy', u); np.save('new.npy', u); u = np.load('new.npy')",
        "np.savetxt('mine.npy', u); np.savez('new', u); u.tofile('mine.npy')",
        "print(u, file=open('mine.npy', 'a'))",
        "Path('a/b').mkdir(parents=True, exist_ok=True); Path('a/b/c').write_text('x')",
        "Path('new').write_text('x'); Path('new').replace('mine.npy')",
        "Path('mine.npy').unlink(missing_ok=True)",
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_files_are_as_they_were(line, ending, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.npy").write_text("an hour of work")
    function = cell("from pathlib import Path\n" + RIGHT.format(line + ending))["distance"]
    assert check(function).passed == (not ending)
    assert {f.name: f.read_text() for f in tmp_path.iterdir()} == {"mine.npy": "an hour of work"}


def test_the_notebooks_arrays_lists_and_models_are_as_they_were():
    notebook = cell(
        "from sklearn.preprocessing import StandardScaler\n"
        "log, last, scaler = [], np.zeros(1), StandardScaler()\n"
        "def note(u, seen=[]): log.append(u); seen.append(u)\n"
        + RIGHT.format("global n; n = 1; note(u); last[0] = 5; scaler.fit(u[:, None])")
    )
    assert check(notebook["distance"]).passed
    assert notebook["log"] == [] and notebook["last"][0] == 0 and "n" not in notebook
    assert notebook["note"].__defaults__ == ([],) and not hasattr(notebook["scaler"], "mean_")


def test_a_loop_that_catches_everything_is_really_stopped(capsys):
    loop = (
        "while True:\n        try:\n            while True: print(1); turn()\n        except: pass"
    )
    turns = []
    notebook = cell(RIGHT.format(loop))
    notebook["turn"] = lambda: turns.append(1)
    verdict = examine(all_exercises()["distance"], notebook["distance"], seconds=0.1)
    count = len(turns)
    time.sleep(0.2)
    assert verdict.mistake == "endless-loop"
    assert 0 < count == len(turns) and capsys.readouterr().out == ""


@pytest.mark.parametrize("diagnose", [True, False])
@pytest.mark.parametrize("factor", [1, 3])
def test_a_callable_object_is_called_once_on_each_case_in_order(factor, diagnose):
    exercise = all_exercises()["encode"]

    class Forwarder:
        def __init__(self):
            self.seen = []

        def __call__(self, *case):
            self.seen.append(case[0].tolist())
            return factor * exercise.model(*case)

    verdict = examine(exercise, forwarder := Forwarder(), diagnose=diagnose)
    assert forwarder.seen == [case[0].tolist() for case in exercise.cases]
    assert verdict.passed == (factor == 1)
    assert verdict.mistake == ("wrong-values" if diagnose and factor == 3 else "")
