"""What users saved from an earlier release still runs, and earns the same marks.

released/notebooks-N.zip holds the notebooks of release N, without their saved pictures: as handed
out (student), half done with one wrong answer (begun), and solved. marks-N.csv is the sheet that
this release wrote for them. Release 2 also wrote marks-2-setup.json and class-data-1.zip.
None of these files may ever be edited.
"""

import csv
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest

from labkit.checker.registry import all_exercises
from labkit.project import load_writers
from labkit_tools.cli import main
from labkit_tools.kernels import run_notebook

RELEASED = Path(__file__).parent / "released"


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


MARKS = {release: rows_of(RELEASED / f"marks-{release}.csv") for release in (1, 2)}
NOTEBOOKS = [
    (release, Path(file).name)
    for release, marks in MARKS.items()
    for file in marks
    if file.startswith("solved/")
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    for name in ("notebooks-1", "notebooks-2", "class-data-1"):
        with ZipFile(RELEASED / f"{name}.zip") as archive:
            archive.extractall(folder / name)
    return folder


def printed_results(cell):
    text = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
    return [line for line in text.splitlines() if not line.startswith("Using ")]


def samples_shown(cell):
    texts = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    return [text.splitlines()[0] for text in texts if text.startswith("Sample ")]


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), NOTEBOOKS)
def test_its_code_runs_and_prints_the_same_headline_figures(saved, release, name, tmp_path):
    student, before, notebook = (
        nbformat.read(saved / f"notebooks-{release}" / edition / name, as_version=4)
        for edition in ("student", "solved", "solved")
    )
    # The editions differ mostly in the exercises, so one run serves both: each stub goes first.
    solved, notebook.cells = notebook.cells, []
    for stub, cell, following in zip(student.cells, solved, solved[1:] + solved[-1:], strict=True):
        if stub.source != cell.source and following.source.startswith("check("):
            attempt = f"{stub.source}\nassert not {following.source}.passed"
            notebook.cells.append(nbformat.v4.new_code_cell(attempt))
        notebook.cells.append(cell)
    run_notebook(notebook, resources={"metadata": {"path": tmp_path}})

    for old, new in zip(before.cells, solved, strict=True):
        assert samples_shown(new) == samples_shown(old)
        if "nbval-check-output" in old.metadata.get("tags", []):
            assert printed_results(new) == printed_results(old), old.source
        if new.source.startswith("check("):
            assert new.outputs[0].data["text/plain"].startswith("✓"), new.source


def earned(row, headings):
    right = {name for name, mark in row.items() if mark == "1" and name in all_exercises()}
    # Release 2 gave a project 0 of no exercises, where the cell is now empty.
    return right, [row[heading] or "0" for heading in headings]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "headings", "n_conclusions"),
    [(1, ["total"], 8), (2, ["out_of", "attempted", "lesson", "answered", "error"], 9)],
)
def test_it_is_marked_as_before(saved, tmp_path, release, headings, n_conclusions):
    command = ["grade", str(saved / f"notebooks-{release}"), "--output", str(tmp_path / "g.csv")]
    assert main([*command, "--hidden", str(saved / "class-data-1/hidden.csv"), "--trust"]) == 0

    now = {file: earned(row, headings) for file, row in rows_of(tmp_path / "g.csv").items()}
    assert now == {file: earned(row, headings) for file, row in MARKS[release].items()}
    pages = [page.read_text(encoding="utf-8") for page in (tmp_path / "g-feedback").rglob("*.html")]
    assert sum("Bigger is not always better." in page for page in pages) == n_conclusions


@pytest.mark.slow
def test_late_work_joins_a_sheet_and_a_ranking_of_release_2(saved, tmp_path):
    shutil.copy(RELEASED / "marks-2.csv", tmp_path / "g.csv")
    shutil.copy(RELEASED / "marks-2-setup.json", tmp_path / "g-setup.json")
    (late := tmp_path / "late").mkdir()
    shutil.copy(saved / "notebooks-2/begun/02_overlap_rate.ipynb", late / "zoe.ipynb")
    command = ["grade", str(late), "--output", str(tmp_path / "g.csv"), "--add", "--trust"]
    assert main([*command, "--hidden", str(saved / "class-data-1/hidden.csv")]) == 0

    assert (tmp_path / "g.csv").read_bytes().startswith((RELEASED / "marks-2.csv").read_bytes())
    assert rows_of(tmp_path / "g.csv")["zoe.ipynb"]["total"] == "2"
    entries = json.loads((tmp_path / "g-setup.json").read_bytes())["entries"]
    assert [entry[0] for entry in entries] == ["solved/11_project.ipynb"]


def test_class_data_opens(saved):
    images, labels, writers = load_writers(saved / "class-data-1/train.csv")
    lines = (saved / "class-data-1/train.csv").read_text().splitlines()[1:]
    table = [list(map(int, line.split(","))) for line in lines]
    rows = zip(labels, writers, images, strict=True)
    assert [[label, writer, *image.ravel()] for label, writer, image in rows] == table
