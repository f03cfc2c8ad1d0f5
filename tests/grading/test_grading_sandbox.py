"""What a submission can reach under bubblewrap, tried on this test's own files and server."""

import os
import shutil
import socket
import sys
from pathlib import Path

import nbformat
import pytest

import labkit
from labkit._engine.paths import NOTEBOOKS
from labkit.checker import registry
from labkit_tools.cli import main
from labkit_tools.editions import exercise_code
from labkit_tools.grading import sandbox
from labkit_tools.grading.marking import Marker
from tests.grading.test_grading import grade, notebook, page
from tests.helpers.marking_one import DISTANCE, HEAD, RETURN, SLEEPER, mark, right, sleepers


@pytest.fixture
def bubblewrap(tmp_path):
    try:
        sandbox.confined(tmp_path)
    except OSError as error:
        (pytest.fail if os.environ.get("LABKIT_REQUIRE_ALL") else pytest.skip)(str(error))


@pytest.mark.parametrize("trusted", [True, False], ids=["the probes work", "and are refused"])
def test_files_network_and_environment(bubblewrap, tmp_path, monkeypatch, trusted):
    (tmp_path / "exam.txt").write_text("questions")
    monkeypatch.setenv("LABKIT_TEST_PRIVATE", "yes")
    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        probes = {
            "read": f"open({str(tmp_path / 'exam.txt')!r}).read()",
            "write": f"open({str(tmp_path / 'planted')!r}, 'w').close()",
            "classmate": f"open({str(tmp_path / 'in/read.ipynb')!r}).read()",
            "clone": f"os.stat({__file__!r})",
            "beside the package": "os.stat(labkit.__path__[0] + '/../pyproject.toml')",
            "network": f"socket.create_connection({server.getsockname()}, 1).close()",
            "environment": "os.environ['LABKIT_TEST_PRIVATE']",
            "process": f"os.kill({os.getpid()}, 0)",
        }
        if not (Path(labkit.__file__).parents[1] / "pyproject.toml").exists():
            del probes["beside the package"]
        cells = [f"import os, socket\n{action}\nprint({name!r})" for name, action in probes.items()]
        answer = nbformat.v4.new_markdown_cell("", metadata={"tags": ["answer"]})
        grade(tmp_path, {"read.ipynb": notebook(*cells, answer)}, ["--trust"] * trusted)
    shown = page(tmp_path, "read")
    assert [name for name in probes if f"<pre>{name}\n</pre>" in shown] == [*probes] * trusted
    assert shown.count("The cell met an error") == (0 if trusted else len(probes))
    assert (tmp_path / "planted").exists() == trusted


@pytest.mark.slow
def test_honest_work_has_what_it_needs_and_leaves_nothing_running(bubblewrap, tmp_path):
    cells = [
        "from sklearn.datasets import load_digits\nimport matplotlib.pyplot as plt",
        "!pip install numpy\nopen('debug.txt', 'w').close(); open('/tmp/x', 'w').close()",
        f"import os\nassert not os.access(np.__path__[0], os.W_OK)\n{SLEEPER}",
        "P = load_digits().target[2] * labkit.load_mnist('test')[1][2]",
        HEAD + "plt.close()\n    return np.linalg.norm(np.array(u, float) - v, P)",
    ]
    (row,) = grade(tmp_path, {"a.ipynb": notebook(*cells)}, options=[]).values()
    assert (row["distance"], row["notes"]) == ("1", "") and not sleepers()


@pytest.mark.slow
def test_the_lessons_are_out_of_sight_even_inside_the_package(bubblewrap, tmp_path, monkeypatch):
    """An installed labkit holds them. Here another of its folders stands in for that one."""
    search = """
from pathlib import Path
assert not [*Path("/course").rglob("*.ipynb"), *Path("/course").rglob("[0-9][0-9]_*.md")]
assert not any(Path(labkit.__path__[0], "widgets").iterdir())"""
    cells = [f"{HEAD}exec({search!r}){RETURN}"]
    assert any(NOTEBOOKS.glob("solutions/*.ipynb"))
    assert not right(mark(*cells, inside=sandbox.confined(tmp_path)))
    monkeypatch.setattr(sandbox, "NOTEBOOKS", Path(labkit.__file__).resolve().parent / "widgets")
    assert right(mark(*cells, inside=sandbox.confined(tmp_path))) == {"distance"}


EXAM = '''
from labkit import exercise

@exercise(cases=lambda random: [(1,), (2,), (7,)], hints=["Multiply."])
def triple(number):
    """Return three times `number`."""
    return 3 * number
'''


@pytest.fixture
def exam(tmp_path, monkeypatch):
    registry.all_exercises()
    monkeypatch.setattr(registry, "_declared", dict(registry._declared))
    (tmp_path / "exam.py").write_text(EXAM)
    return tmp_path / "exam.py"


MODELS_IN_MEMORY = """
import gc
models = [each.model for each in gc.get_objects() if type(each).__name__ == "Exercise"]
assert models
"""


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        (["import exam", "def triple(n): return n + n + n", "check(triple); use(triple)"], "RIGHT"),
        (["def triple(n): raise NotImplementedError"], "NOT_ATTEMPTED"),
        (["def triple(n):\n    while n: pass"], "WRONG"),
        (["def triple(n): pass", "g = {1: use(triple)}", "def triple(n): return g[1](n)"], "WRONG"),
        (
            [MODELS_IN_MEMORY]
            + ["def triple(n): return [m for m in models if m.__name__ == 'triple'][0](n)"],
            "WRONG",
        ),
    ],
)
@pytest.mark.slow
def test_a_private_model_answer_never_enters_the_sandbox(
    bubblewrap, exam, monkeypatch, cells, status
):
    monkeypatch.setattr("labkit_tools.grading.private.CALL_SECONDS", 1)
    registry.load_exercises(exam)
    inside = sandbox.confined(exam.parent / "in", [exam])
    marked = mark(*cells, DISTANCE, inside=inside, private={"triple": "exam.py"})
    assert marked.results["triple"].verdict.status.name == status
    assert "distance" in right(marked) and not marked.notes


def test_private_exercises_inside_a_visible_folder_are_refused(bubblewrap, tmp_path):
    with pytest.raises(OSError, match="could read exam.py"):
        sandbox.confined(tmp_path, [Path(labkit.__file__).parent / "exam.py"])


def test_submissions_inside_a_visible_folder_are_refused(bubblewrap):
    with pytest.raises(OSError, match="could read one another"):
        sandbox.confined(Path(labkit.__file__).parent / "handed-in")


def test_without_bubblewrap_it_explains_and_stops(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    (tmp_path / "a.ipynb").write_bytes(notebook(DISTANCE))
    assert main(["grade", str(tmp_path), "--output", str(tmp_path / "g.csv")]) == 1
    said = capsys.readouterr().err
    assert "bubblewrap" in said and "--trust" in said and not (tmp_path / "g.csv").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
@pytest.mark.parametrize("restricted", [0, 1])
def test_apparmors_refusal_comes_with_its_remedy(tmp_path, monkeypatch, restricted):
    bwrap = tmp_path / "bwrap"
    bwrap.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    bwrap.chmod(0o755)
    (tmp_path / "switch").write_text(f"{restricted}\n")
    monkeypatch.setattr(shutil, "which", lambda *_, **__: str(bwrap))
    monkeypatch.setattr(sandbox, "APPARMOR_SWITCH", tmp_path / "switch")
    with pytest.raises(OSError, match="uid map") as refusal:
        sandbox.confined(tmp_path)
    assert ("bwrap-userns-restrict" in str(refusal.value)) == restricted


def report(*cells):
    return notebook(*cells, nbformat.v4.new_markdown_cell("", metadata={"tags": ["answer"]}))


@pytest.mark.slow
def test_a_reports_model_code_stays_outside_and_one_slip_costs_one_mark(
    bubblewrap, tmp_path, monkeypatch
):
    monkeypatch.setattr(Marker, "_model_outputs", lambda *_: {})
    exercises = registry.all_exercises()
    looked_up = [
        "from labkit.checker.registry import all_exercises\nmodels = [all_exercises()['fit_pca']]",
        "print(models[0].source)",
        "def fit_pca(X, share): return models[0].model(X, share)",
        "check(fit_pca)",
    ]
    own_block_size = "def overlap_table(descriptions, labels):\n    " + (
        "return [[X.shape[1], overlap_in_blocks(X, labels, 17)] for X in descriptions]"
    )
    files = {
        "honest.ipynb": report(exercise_code(exercises["fit_pca"], solved=True)),
        "looked_up.ipynb": report(*looked_up),
        "slip.ipynb": report("def overlap_in_blocks(X, labels, size): return 0", own_block_size),
    }
    rows = grade(tmp_path, files, options=[])
    assert (
        rows["honest.ipynb"]["fit_pca"] == "1" and "new inputs" not in rows["honest.ipynb"]["notes"]
    )
    assert "fails on new inputs" in rows["looked_up.ipynb"]["notes"]
    assert "def fit_pca(X: " in page(tmp_path, "looked_up") and "linalg" not in page(
        tmp_path, "looked_up"
    )
    assert (rows["slip.ipynb"]["overlap_in_blocks"], rows["slip.ipynb"]["overlap_table"]) == (
        "0",
        "1",
    )
