"""The glossary: complete, true to the code, beside every lesson, and never at a student's cost."""

import re
from functools import reduce
from unittest.mock import Mock

import nbformat
import pytest

import labkit
from labkit._engine.paths import NOTEBOOKS, SOURCES
from labkit.checker.registry import all_exercises
from labkit_tools.cli import main
from labkit_tools.fingerprint import fingerprint
from labkit_tools.glossary import GLOSSARY_SOURCE, TERM_ROW, terms
from labkit_tools.grading.collecting import read_handed_in
from labkit_tools.lessons import lesson_files

TEXT = GLOSSARY_SOURCE.read_text(encoding="utf-8")
SHIPPED = (NOTEBOOKS / "glossary.ipynb").read_bytes()
NOT_A_TERM = re.compile(r".*[.?:!]|.*[▸+].*(?<!\+\+)|\+|Save|Stop")  # a label, menu, key or button


def singular(term):
    return term.lower().removesuffix("s")


def bold_terms(markdown):
    prose = re.sub(r"```.*?```|`.*?`", "code", markdown, flags=re.S)
    prose = re.sub(r"^(- |\d+\. |\| )?\*\*.+?\*\*", "", prose, flags=re.M)  # a run-in heading
    bold = [each for each in re.findall(r"\*\*(.+?)\*\*", prose) if not NOT_A_TERM.fullmatch(each)]
    return [name for each in bold for name in each.removesuffix(")").split(" (")]  # name (short)


def test_terms_are_told_from_other_bold_type():
    text = "**Predict.** A **zone**, `a**2 + b**2`, **Ctrl + S**, **k-means++**.\n- **Assign** it."
    assert bold_terms(text) == ["zone", "k-means++"]


@pytest.mark.parametrize("source", lesson_files(SOURCES, ".md"), ids=lambda source: source.stem)
def test_every_bold_term_of_a_lesson_is_in_the_glossary(source):
    known = set(map(singular, terms()))
    bold = bold_terms(source.read_text(encoding="utf-8"))
    missing = [term for term in bold if singular(term) not in known]
    assert not missing, f"add a row to {GLOSSARY_SOURCE.name}, or use italics for emphasis"


def test_each_row_has_both_languages_and_a_lesson_that_uses_the_term():
    rows = TERM_ROW.findall(TEXT)
    assert len(rows) == TEXT.count("\n| **")
    first_names, unused = [], []
    for row, lesson in rows:
        english, french = row.split("|")
        assert re.fullmatch(r"\*\*.+\*\*: .+", english), row
        assert re.fullmatch(r" \*\*.+\*\*\N{NO-BREAK SPACE}: .+", french), row
        names = re.findall(r"\*\*(.+?)\*\*", english)
        first_names.append(names[0].lower())
        taught = (SOURCES / f"{lesson}.md").read_text(encoding="utf-8").lower()
        if not any(singular(name) in taught for name in names):
            unused.append((names[0], lesson))
    assert not unused
    assert first_names == sorted(set(first_names))


def test_each_function_of_the_labs_leads_to_one_that_exists():
    theirs = "retinalcoding acp projection_acp centres_aléatoires plus_proche calculer_classes"
    theirs += " centre calculer_centres inertie precision"
    steps = [line.split("|")[2:5] for line in TEXT.partition("## The lab")[2].splitlines()]
    named = set()
    for french, ours, lesson in filter(None, steps):
        named |= set(re.findall(r"`(\w+)", french))
        for name in re.findall(r"(?<!scikit-learn's) `([\w.]+)", ours):
            if name.startswith("labkit."):
                assert reduce(getattr, name.split(".")[1:], labkit)
            else:
                assert f"[{all_exercises()[name].lesson}]" in lesson, name
    assert named >= set(theirs.split())


def test_links_hold_in_a_copy_and_among_its_solutions(tmp_path):
    assert main(["copy", str(tmp_path), "--solutions"]) == 0
    for folder in (tmp_path, tmp_path / "solutions", NOTEBOOKS, NOTEBOOKS / "solutions"):
        assert (folder / "glossary.ipynb").read_bytes() == SHIPPED
        assert all((folder / name).exists() for name in re.findall(r"\((\w+\.ipynb)\)", TEXT))


def glossary_file(older=False, typed=""):
    notebook = nbformat.reads(SHIPPED.decode(), as_version=4)
    if older:
        del notebook.cells[-1]
        notebook.metadata.labkit.fingerprint = fingerprint(notebook)
    notebook.cells[0].source += typed
    notebook.metadata.language_info.version = "3.13"  # opening it is enough to change the file
    return nbformat.writes(notebook).encode()


@pytest.mark.parametrize("command", ["copy", "lab"])
@pytest.mark.parametrize(
    ("before", "replaced", "kept"),
    [
        pytest.param(None, True, False, id="missing"),
        pytest.param(glossary_file(), False, False, id="current"),
        pytest.param(glossary_file(typed="my note"), False, False, id="current, typed in"),
        pytest.param(glossary_file(older=True), True, False, id="older"),
        pytest.param(glossary_file(older=True, typed="my note"), True, True, id="older, typed in"),
        pytest.param(b'{"cells": [], "metadata": {}}', True, True, id="the student's own"),
        pytest.param(b"\xff damaged", True, True, id="damaged"),
    ],
)
def test_a_work_folder_gets_the_current_glossary_and_loses_nothing(
    tmp_path, monkeypatch, capsys, command, before, replaced, kept
):
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", Mock())
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")  # so that it is put back afterwards
    for lesson in lesson_files(NOTEBOOKS):
        (tmp_path / lesson.name).write_text("my work")
    if before:
        (tmp_path / "glossary.ipynb").write_bytes(before)
    assert main([command, str(tmp_path)]) == main([command, str(tmp_path)]) == 0
    expected = {"glossary.ipynb": SHIPPED if replaced else before}
    expected |= {"glossary_edited.ipynb": before} if kept else {}
    assert {path.name: path.read_bytes() for path in tmp_path.rglob("glossary*")} == expected
    assert capsys.readouterr().out.count("glossary_edited.ipynb") == kept


def test_a_glossary_handed_in_is_marked_only_if_it_holds_code(tmp_path):
    notebook = nbformat.reads(SHIPPED.decode(), as_version=4)
    for student, code in [("ada", ""), ("bob", "def vote(labels): ...")]:
        notebook.cells.append(nbformat.v4.new_code_cell(code))
        (tmp_path / student).mkdir()
        nbformat.write(notebook, tmp_path / student / "glossary.ipynb")
    handed_in = read_handed_in(tmp_path)
    assert [each.file for each in handed_in.submissions] == ["bob/glossary.ipynb"]
    assert handed_in.others == ["ada/glossary.ipynb"]
