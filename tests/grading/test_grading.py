"""`labkit grade`, from what was handed in to the sheet and the pages, with --trust."""

import csv
import errno
import io
import json
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
import pytest

from labkit._engine.paths import NOTEBOOKS
from labkit_tools.cli import main

DISTANCE = "def distance(u, v):\n    return sum((a - b) ** 2 for a, b in zip(u, v)) ** 0.5\n"
SQUARED = DISTANCE.replace(" ** 0.5", "")
NEAREST = (
    "def nearest_center(point, centers):\n"
    "    return min(range(len(centers)), key=lambda i: distance(point, centers[i]))\n"
)
EXAM = '''
import numpy as np
from labkit import Mistake, exercise

@exercise(
    cases=lambda random: [(random.uniform(1, 9, n),) for n in (2, 5)],
    hints=["A hint."],
    mistakes=[Mistake("no-minimum", "The smallest is ignored. Subtract it.", gives=np.max)],
)
def spread(values):
    """The width of the range."""
    secret_width = np.max(values) - np.min(values)
    return secret_width
'''


def notebook(*cells):
    made = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps(nbformat.v4.new_notebook(cells=made)).encode()


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def hand_in(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def grade(place, files, options=("--trust",)):
    """Hand in `files` under `place`, mark them, and return the sheet's rows by file name."""
    hand_in(place / "in", files)
    assert main(["grade", str(place / "in"), "--output", str(place / "g.csv"), *options]) == 0
    return rows_of(place / "g.csv")


def page(place, name):
    (path,) = (place / "g-feedback").glob(f"{name}-*.html")
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    attack = "<script>alert(1)</script>"
    handout = json.loads((NOTEBOOKS / "05_kmeans_from_scratch.ipynb").read_bytes())
    stubs = [text for c in handout["cells"] if (text := "".join(c["source"])).startswith("def ")]
    files = {
        "untouched.ipynb": notebook(*stubs, nbformat.v4.new_markdown_cell("**My conclusion.** ")),
        "slip.ipynb": notebook(*stubs, DISTANCE.replace("return ", "return -"), NEAREST),
        "=1+1&amp.ipynb": notebook(
            f"def distance(u, v): print({attack!r}); raise ValueError({attack!r} + chr(0xD800))",
            "def to_matrix(vector): return [[1.0] * 3] * 7",
            nbformat.v4.new_markdown_cell(f"**My conclusion.** Été {attack}"),
        ),
        "Zoë.zip": zipped({"work/a.ipynb": notebook(DISTANCE), "photo.png": b""}),
        "lesson_00.ipynb": notebook("def count_ink(image): return (image > 0).sum()"),
        "empty.ipynb": b"",
        "cy.html": b"",
        "slip.html": b"",
    }
    place = tmp_path_factory.mktemp("class")
    return place, grade(place, files)


def test_the_sheet_tells_untouched_from_wrong_and_gives_each_row_its_lesson(marked):
    figures = {
        file: tuple(row[name] for name in ("lesson", "total", "out_of", "attempted"))
        for file, row in marked[1].items()
    }
    assert figures["untouched.ipynb"] == ("05", "0", "13", "0")
    assert figures["empty.ipynb"] == figures["cy.html"] == ("05", "", "", "")
    assert figures["'=1+1&amp.ipynb"] == ("05", "0", "13", "2")
    assert figures["Zoë.zip/work/a.ipynb"] == ("05", "1", "13", "1")
    assert figures["lesson_00.ipynb"] == ("00", "1", "1", "1")
    assert "count_ink" not in marked[1]["lesson_00.ipynb"]
    assert marked[1]["lesson_00.ipynb"]["distance"] == "" and "slip.html" not in marked[1]
    assert "empty" in marked[1]["empty.ipynb"]["notes"]


def test_one_slip_costs_one_mark_and_is_listed_once(marked):
    place, rows = marked
    assert (rows["slip.ipynb"]["distance"], rows["slip.ipynb"]["nearest_center"]) == ("0", "1")
    mistakes = (place / "g-summary.html").read_text(encoding="utf-8").split("<h2>")[1]
    assert "<td>distance</td>" in mistakes and "nearest_center" not in mistakes


def test_the_folder_to_send_holds_one_page_for_each_row_and_the_summary_links_to_them(marked):
    place, rows = marked
    summary = (place / "g-summary.html").read_text(encoding="utf-8")
    assert len(list((place / "g-feedback").iterdir())) == len(rows)
    assert len(re.findall('href="g-feedback/', summary)) == len(rows)
    assert "Zoë.zip/photo.png" in summary


def test_students_text_stays_text_and_pictures_arrive(marked):
    feedback = page(marked[0], "1-1-amp")
    assert "<script" not in feedback + (marked[0] / "g-summary.html").read_text(encoding="utf-8")
    assert "Été &lt;script&gt;" in feedback and "&amp;amp" in feedback
    assert "7 × 3<div" in feedback  # a grid of shaded cells
    assert "None was written" in page(marked[0], "untouched")


def test_nothing_is_replaced_unasked_or_without_a_copy(tmp_path, capsys):
    grade(tmp_path, {"a.ipynb": b"", "b.ipynb": b""})
    pages = tmp_path / "g-feedback"
    page_a, page_b = sorted(pages.iterdir())
    edits = {tmp_path / "g.csv": "marks", page_a: "well done", page_b: "see me"}
    for path, text in edits.items():
        path.write_text(text)
    (pages / "mine.txt").touch()
    assert main(["grade", str(tmp_path / "in"), "--trust", "--output", f"{tmp_path}/g.csv"]) == 1
    assert "--add" in capsys.readouterr().err

    (tmp_path / "in/a.ipynb").unlink()
    for _ in range(2):  # the second run changes nothing, so it copies nothing
        assert list(grade(tmp_path, {}, ["--trust", "--overwrite"])) == ["b.ipynb"]
    assert set(pages.iterdir()) == {page_b, pages / "mine.txt"}
    (copies,) = (tmp_path / "g-earlier").iterdir()
    assert {path: (copies / path.relative_to(tmp_path)).read_text() for path in edits} == edits


def test_late_work_joins_the_sheet_once(tmp_path, capsys):
    grade(tmp_path, {"ada.ipynb": notebook(SQUARED)})
    sheet = tmp_path / "g.csv"
    sheet.write_bytes(edited := sheet.read_bytes().replace(b"ada.ipynb", b"Ada Lovelace"))
    hand_in(tmp_path / "in", {"bob.ipynb": notebook(DISTANCE)})
    command = ["grade", str(tmp_path / "in/bob.ipynb"), "--add", "--trust", "--output", str(sheet)]
    assert main(command) == 0
    assert main(command) == 1 and "already" in capsys.readouterr().err

    rows = grade(tmp_path, {"ada (1).ipynb": notebook(DISTANCE)}, ["--trust", "--add"])
    assert list(rows) == ["Ada Lovelace", "bob.ipynb", "ada (1).ipynb"]
    assert sheet.read_bytes().startswith(edited)
    assert (rows["bob.ipynb"]["distance"], rows["bob.ipynb"]["out_of"]) == ("1", "13")
    assert "another version from this student: ada.ipynb" in rows["ada (1).ipynb"]["notes"]
    assert "1 of 13" in page(tmp_path, "bob")


def add(place, source):
    return main(["grade", str(place / source), "--add", "--trust", f"--output={place}/g.csv"])


def test_a_corrected_notebook_of_the_same_name_gets_a_row_of_its_own(tmp_path, capsys):
    grade(tmp_path, {"ada.ipynb": notebook(SQUARED), "bob.ipynb": b""})
    rows = grade(tmp_path, {"ada.ipynb": notebook(DISTANCE)}, ["--trust", "--add"])
    assert [(file, row["total"]) for file, row in rows.items()] == [
        ("ada.ipynb", "0"),
        ("bob.ipynb", ""),
        ("ada.ipynb (2)", "1"),
    ]
    assert "another version from this student: ada.ipynb" in rows["ada.ipynb (2)"]["notes"]
    assert "1 of 13" in page(tmp_path, "ada-v2")
    assert add(tmp_path, "in") == 1 and "already" in capsys.readouterr().err


def test_two_students_copies_of_one_name_can_be_added_singly(tmp_path):
    grade(tmp_path, {"ada.ipynb": notebook(DISTANCE)})
    files = [f"{student}/Copy of 05_kmeans_from_scratch.ipynb" for student in ("bob", "cy")]
    hand_in(tmp_path, dict.fromkeys(files, b""))
    assert [add(tmp_path, file) for file in files] == [0, 0]
    assert list(rows_of(tmp_path / "g.csv")) == ["ada.ipynb", *files]


def test_late_work_for_release_1_names_what_it_skips_and_moves_the_summary(tmp_path, capsys):
    old = {"g.csv": b"file,distance,total,notes\r\nada.ipynb,1,1,\r\n", "in/ada.ipynb": b""}
    old["g-feedback/index.html"] = b'<a href="001-ada.html">ada</a>'
    hand_in(tmp_path, old | {"g-feedback/001-ada.html": b"ada", "in/bob.ipynb": b""})
    assert add(tmp_path, "in") == 0 and "\n  ada.ipynb\n" in capsys.readouterr().out
    assert sorted(path.name[:3] for path in (tmp_path / "g-feedback").iterdir()) == ["001", "bob"]
    assert 'href="g-feedback/001-ada.html"' in (tmp_path / "g-summary.html").read_text()
    assert add(tmp_path, "in/ada.ipynb") == 0
    assert list(rows_of(tmp_path / "g.csv")) == ["ada.ipynb", "bob.ipynb", "ada.ipynb (2)"]


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch, capsys):
    grade(tmp_path, {"ada.ipynb": notebook(DISTANCE)})
    hand_in(tmp_path / "in", {"bob.ipynb": b"", "cy.ipynb": b""})
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    write, room = Path.write_bytes, [1]

    def write_until_full(path, content):
        write(path, content if room else b"")
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", write_until_full)
        assert add(tmp_path, "in") == 1 and "No space" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    assert add(tmp_path, "in") == 0 and len(rows_of(tmp_path / "g.csv")) == 3


@pytest.mark.slow
def test_late_work_is_not_lost_if_the_sheet_is_opened_meanwhile(tmp_path, monkeypatch):
    grade(tmp_path, {"ada.ipynb": notebook(DISTANCE)})
    hand_in(tmp_path / "in", {"bob.ipynb": notebook(DISTANCE, 'progress(without=["kmeans"])')})
    move = Path.replace

    def move_unless_open(path, target):
        if target.suffix == ".csv":
            raise PermissionError("it is open")
        move(path, target)

    with monkeypatch.context() as opened:
        opened.setattr(Path, "replace", move_unless_open)
        assert add(tmp_path, "in/bob.ipynb") == 1
    assert add(tmp_path, "in/bob.ipynb") == 0
    assert "are out of 13" in rows_of(tmp_path / "g.csv")["bob.ipynb"]["notes"]


def test_a_fault_in_marking_one_notebook_is_no_mark_and_spares_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr("labkit_tools.grading.marking.Marker._mark", lambda *_: 1 / 0)
    rows = grade(tmp_path, {"ada.ipynb": notebook(DISTANCE), "bob.ipynb": b""})
    assert rows["ada.ipynb"]["total"] == "" and "ZeroDivision" in rows["ada.ipynb"]["notes"]


def test_moodle_gets_each_page_in_its_students_folder(tmp_path):
    folders = ["Zoé Li_12_assignsubmission_file", "Bo_7_assignsubmission_file_"]
    first = {f"{folders[0]}/a.ipynb": notebook(DISTANCE), f"{folders[1]}/work/b.html": b""}
    grade(tmp_path, {"class.zip": zipped(first), "mine.ipynb": b""})
    grade(tmp_path, {"Cy_31_assignsubmission_file_c.ipynb": b""}, ["--trust", "--add"])
    with ZipFile(tmp_path / "g-moodle.zip") as archive:
        pages = {tuple(name.split("/")): archive.read(name) for name in archive.namelist()}
    assert {folder for folder, _ in pages} == {*folders, "Cy_31_assignsubmission_file_"}
    for (_, name), content in pages.items():
        assert content == (tmp_path / "g-feedback" / name).read_bytes()


@pytest.mark.slow
def test_an_exam_is_marked_and_its_pages_give_nothing_away(tmp_path):
    (tmp_path / "exam.py").write_text(EXAM)
    telling = "def spread(values):\n    print('secret_width'); raise ValueError('secret_width')"
    pasted = "def count_ink(image): return (image > 0).sum()\nfrom labkit import check"
    answer = "def spread(values): return max(values) - min(values)"
    files = {
        "right.ipynb": notebook(pasted, "check(count_ink)", answer),
        "wrong.ipynb": notebook("def spread(values): return max(values)"),
        "telling.ipynb": notebook(telling),
    }
    hand_in(tmp_path / "in", files)
    # In a process of its own, since the exercise would stay registered in this one.
    command = "-m labkit_tools grade in --trust --output g.csv --exercises exam.py"
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path, check=True)
    rows = rows_of(tmp_path / "g.csv")
    assert [(r["spread"], r["total"], r["out_of"], r["lesson"]) for r in rows.values()] == [
        ("1", "1", "1", "exam"),
        *[("0", "0", "1", "exam")] * 2,
    ]
    assert "The smallest is ignored." in page(tmp_path, "wrong")
    assert "Conclusion" not in page(tmp_path, "wrong")  # the exam asks for none
    for words in ("secret_width", "Subtract", "smallest input"):
        assert words not in page(tmp_path, "wrong") + page(tmp_path, "telling")


@pytest.mark.slow
def test_late_work_needs_the_file_that_extended_the_lesson(tmp_path, capsys):
    (tmp_path / "05_extra.py").write_text(EXAM)
    hand_in(tmp_path / "in", {"ada.ipynb": notebook(DISTANCE)})
    command = "-m labkit_tools grade in --trust --output g.csv --exercises 05_extra.py"
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path, check=True)
    hand_in(tmp_path / "in", {"bob.ipynb": notebook(DISTANCE)})
    assert main(["grade", f"{tmp_path}/in", "--add", "--trust", f"--output={tmp_path}/g.csv"]) == 1
    assert "--exercises 05_extra.py" in capsys.readouterr().err
    subprocess.run([sys.executable, *command.split(), "--add"], cwd=tmp_path, check=True)
    assert [row["out_of"] for row in rows_of(tmp_path / "g.csv").values()] == ["14", "14"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent", "not a folder"),
        ("empty", "no .ipynb"),
        (". --output a.ipynb", "must end in .csv"),
        (". --output a.ipynb/g.csv", "cannot be written"),
        (". --add", "no sheet"),
        (". --exercises absent.py", "no file"),
        (". --hidden absent.csv", "no file"),
        (". --data absent.csv", "no file"),
        (". --hidden a.ipynb", "no train.csv"),
    ],
)
def test_bad_arguments_stop_it_before_marking(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.ipynb").write_bytes(notebook(DISTANCE))
    assert main(["grade", *arguments.split(), "--trust"]) == 1
    said = capsys.readouterr().err
    assert words in said and "Marked" not in said
