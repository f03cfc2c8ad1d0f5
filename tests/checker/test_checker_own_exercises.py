"""An instructor's file of exercises, as docs/changing.md describes it."""

import importlib
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from labkit import check
from labkit.checker import commands, registry
from labkit.checker.registry import all_exercises, load_exercises
from labkit.checker.verdict import Status
from tests.helpers.cells import cell

PAGE = (Path(__file__).parents[2] / "docs" / "changing.md").read_text("utf-8")
FILE, NOTEBOOK = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
FILE = FILE.replace("added=True", "images=True")  # as the page says, for a file of one's own
ANSWER = "def ink_by_row(image): return np.count_nonzero(image, axis={})\n"


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    all_exercises()
    monkeypatch.setattr(registry, "_declared", dict(registry._declared))
    monkeypatch.setattr(commands, "_last_checked", {})
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (path := tmp_path / "our_exercises.py").write_text(FILE)
    monkeypatch.syspath_prepend(tmp_path)
    yield path
    sys.modules.pop("our_exercises", None)


def declared(details="cases=lambda random: [(1,)], hints=['Add.']", body="return x + 1"):
    return f"from labkit import exercise\n@exercise({details})\ndef add_one(x): {body}\n"


def test_the_worked_example():
    notebook = cell(NOTEBOOK)
    assert check(notebook["ink_by_row"]).status is Status.NOT_ATTEMPTED
    cell(
        ANSWER.format(0) + "found = check(ink_by_row), hint(ink_by_row), use(ink_by_row)", notebook
    )
    verdict, hint, used = notebook["found"]
    assert verdict.mistake == "counted-columns"
    assert "Which pixels have ink?" in hint.message
    assert used(np.array([[0, 1, 1]])).tolist() == [2]
    cell(ANSWER.format(1) + "note = progress()", notebook)
    assert notebook["note"].message.startswith("1 of 1 exercises right")


def test_importing_the_models_earns_nothing():
    note = cell("from our_exercises import *\nnote = progress()")["note"]
    assert note.message.startswith("0 of 1")


@pytest.mark.parametrize("how", ["import", "path"])
def test_an_edited_file_replaces_what_it_declared(file, how):
    module = importlib.import_module("our_exercises") if how == "import" else load_exercises(file)
    file.write_text(FILE.replace("def ink_by_row", "def row_ink"))
    importlib.reload(module) if how == "import" else load_exercises(file)
    assert list(all_exercises())[-1] == "row_ink"
    assert "ink_by_row" not in all_exercises()


def test_a_file_may_be_both_loaded_and_imported(file):
    load_exercises(file)
    assert check(cell("import our_exercises\n" + ANSWER.format(1))["ink_by_row"]).passed


def test_a_declaring_cell_can_be_run_again():
    notebook = cell(declared(body="return x + 2"))
    cell(declared(), notebook)
    assert check(cell("def add_one(x): return 1 + x", notebook)["add_one"]).passed


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("", "declares no exercise"),
        ("def f(:", "SyntaxError"),
        ("x = 1\nimport no_such_library", "our_exercises.py, line 2: ModuleNotFoundError"),
        (declared().replace("add_one", "distance"), "already an exercise named distance, in 05_"),
        (declared() * 2, "already an exercise named add_one"),
        ("from labkit import exercise\n@exercise\ndef f(x): return x", "Name each part"),
        (declared("cases=[(1,)], hints=['Add.']"), "`cases` must be a function"),
        (declared("cases=lambda r: [(1,)], hints='Add.'"), "`hints` must be a list"),
        (declared("cases=lambda r: [(1,)], hint=['Add.']"), "no option `hint`"),
        (declared("cases=lambda r: [(1,)], hints=['A'], mistakes=['B']"), "list of `Mistake"),
        (declared("cases=lambda r: [1, 2], hints=['Add.']"), "needs its comma"),
        (declared("cases=lambda r: [], hints=['Add.']"), "tuples of arguments"),
        (declared("cases=lambda: [(1,)], hints=['Add.']"), "`cases(random)` raises TypeError"),
        (declared(body="return x / 0"), "raises ZeroDivisionError('division by zero') on case 1"),
        (declared(body="return 'two'"), "must return a number"),
        (declared(body="import random; return random.random()"), "fails its own check"),
        (declared("cases=lambda r: [([1],)], hints=['A']", "return x.pop()"), "changes its arg"),
    ],
)
def test_a_bad_file_gets_a_clear_error_and_leaves_nothing_behind(file, source, words):
    before = all_exercises()
    file.write_text(source)
    with pytest.raises(ValueError, match=re.escape(words)):
        load_exercises(file)
    assert all_exercises() == before


def test_a_missing_file_and_a_notebook_are_refused(tmp_path):
    with pytest.raises(ValueError, match="There is no file"):
        load_exercises(tmp_path / "exam.py")
    (tmp_path / "exam.ipynb").write_text("{}")
    with pytest.raises(ValueError, match="not a Python file"):
        load_exercises(tmp_path / "exam.ipynb")


def test_a_broken_model_is_not_blamed_on_the_student():
    notebook = cell(declared(body="return x / 0") + "def add_one(x): return x + 1")
    assert "add_one is not declared properly" in check(notebook["add_one"]).message


def test_an_added_exercise_counts_only_where_it_is_defined(file):
    file.write_text(FILE.replace("images=True", "added=True"))
    load_exercises(file)
    assert registry.counted_exercises(["our_exercises"], defined=[]) == []
    assert registry.counted_exercises(["our_exercises"], ["ink_by_row"]) == ["ink_by_row"]
