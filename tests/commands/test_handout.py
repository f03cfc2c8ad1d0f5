"""`labkit handout`: what a student gets, what they never get, and the round back to the marks."""

import ast
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest

from labkit._engine.paths import COURSE, SOURCES
from labkit.checker.registry import all_exercises
from labkit_tools.cli import main
from labkit_tools.editions import STUB_BODY, edition, exercise_code
from labkit_tools.lessons import is_coursework, lesson_files
from labkit_tools.selection import select
from tests.grading.test_grading import grade


def hand_out(path, *arguments):
    assert main(["handout", *arguments, "--output", str(path)]) == 0
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def notebooks_in(files):
    held = {name: content for name, content in files.items() if "handed-out/" in name}
    return {Path(name).stem: nbformat.reads(content.decode(), 4) for name, content in held.items()}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("handouts")


@pytest.fixture(scope="module")
def lab1(place):
    return hand_out(place / "lab1.zip", "lab1", "--skip", "zone_means")


@pytest.fixture(scope="module")
def everything(place):
    return hand_out(place / "all.zip", *(path.stem for path in lesson_files(SOURCES, ".md")))


def test_a_lab_holds_its_notebooks_and_no_dead_link(lab1):
    notebooks = notebooks_in(lab1)
    assert [name[:2] for name in notebooks] == ["00", "01", "02", "03", "04", "09", "gl"]
    texts = [c.source for n in notebooks.values() for c in n.cells if c.cell_type == "markdown"]
    targets = set(re.findall(r"\]\((?!http)([^)]*)\)", "\n".join(texts)))
    assert targets and targets <= {f"{name}.ipynb" for name in notebooks}
    assert set(re.findall(r"\]\((?!http)([^)]*)\)", lab1["README.md"].decode())) <= set(lab1)
    example = re.search(r"--fresh (\d+)", lab1["README.md"].decode())[1]
    assert example == min(notebooks)[:2]
    assert not [name for name in lab1 if re.search("/0[5-8]_", name)]  # later lessons' answers
    text = "\n".join(cell.source for cell in notebooks["03_pca"].cells)
    assert "up to section 5" in text and re.search(r"Homework starts here.*\n\n## 6\. ", text)


def test_no_assessed_answer_is_in_any_file(everything):
    assert not [n for n in everything if re.search(r"\.ipynb$|solutions|instructors|grading", n)]
    assert [n for n in everything if n.endswith((".md", ".toml"))] == [
        *("README.md", "data/README.md", "pyproject.toml")
    ]
    texts = [content.decode() for name, content in everything.items() if ".gz" not in name]
    texts += [cell.source for each in notebooks_in(everything).values() for cell in each.cells]
    held = "".join("".join(texts).split())
    secrets = []
    for source in filter(is_coursework, lesson_files(SOURCES, ".md")):
        blank, solved = (edition(source, solved).cells for solved in (False, True))
        for given, cell in zip(blank, solved, strict=True):
            is_pasted = len(set(re.findall(r"def (\w+)", cell.source)) & set(all_exercises())) > 1
            if "answer" in cell.metadata.get("tags", []):
                secrets += cell.source.partition("** ")[2].split(". ")[:2]
            elif cell.cell_type == "code" and not is_pasted:
                added = [line for line in cell.source.splitlines() if line not in given.source]
                secrets += map("".join, zip(added, added[1:], added[2:], strict=False))
    for exercise in (each for each in all_exercises().values() if each.coursework):
        statements = ast.parse(exercise.source).body[0].body[1:]
        secrets.append("".join(map(ast.unparse, statements)))
    assert len(secrets) > 150
    # A report may draw a figure with the same lines as a lesson did.
    taught = "".join(path.read_text("utf-8") for path in SOURCES.glob("0[0-8]*.md"))
    secrets = {"".join(each.split()) for each in secrets if len(each) > 30}
    assert [each for each in secrets if each in held and each not in "".join(taught.split())] == []


def test_it_installs_no_package_that_only_an_instructor_needs(lab1):
    needs = " ".join(tomllib.loads(lab1["pyproject.toml"].decode())["project"]["dependencies"])
    code = b"".join(content for name, content in lab1.items() if name.endswith(".py")).decode()
    assert "jupyterlab" in needs
    whole = tomllib.loads((COURSE / "pyproject.toml").read_text("utf-8"))
    for package in whole["tool"]["labkit"]["for-instructors"]:
        assert package not in needs and not re.search(f"(import|from) {package}", code)


RUN_AS_STUDENT = """
import sys, nbformat, labkit
from labkit_tools.kernels import run_notebook
assert labkit.__file__.startswith(sys.argv[1]), labkit.__file__
print(run_notebook(nbformat.read(sys.argv[2], 4)).cells[-1].outputs[0].data["text/plain"])
"""


@pytest.mark.slow
def test_the_round_from_two_handouts_to_the_marks(lab1, place, tmp_path):
    home = tmp_path / "Hélène's course"

    def in_handout(*arguments):
        settings = os.environ | {"PYTHONPATH": str(home), "PYTHONUTF8": "1"}
        options = {"cwd": home, "env": settings, "capture_output": True, "encoding": "utf-8"}
        return subprocess.run([sys.executable, *arguments], **options)

    def unpack(name):
        with ZipFile(place / name) as archive:
            archive.extractall(home)
        assert in_handout("-m", "labkit_tools", "copy", "my-work").returncode == 0

    unpack("lab1.zip")
    lesson = nbformat.read(path := home / "my-work/01_retina_coding.ipynb", 4)
    for cell in (cell for cell in lesson.cells if cell.source.endswith(STUB_BODY)):
        cell.source = exercise_code(all_exercises()[re.match(r"def (\w+)", cell.source)[1]], True)
    nbformat.write(lesson, path)
    work = path.read_bytes()
    hand_out(place / "lab2.zip", "lab2")
    unpack("lab2.zip")
    assert path.read_bytes() == work and len(lesson_files(home / "my-work")) == 9
    assert "does not have" in in_handout("-m", "labkit_tools", "grade", ".").stderr

    # Her functions and `progress` of lesson 01, and one function of the report.
    kept = ("import numpy", "def ", "# Your instructor", "progress(")
    *cells, progress = [cell.source for cell in lesson.cells if cell.source.startswith(kept)]
    report = (
        exercise_code(all_exercises()["fit_pca"], True) + "\nassert check(fit_pca)\ndel fit_pca"
    )
    cells = map(nbformat.v4.new_code_cell, [*cells, f"seen = {progress}", report, "seen"])
    nbformat.write(nbformat.v4.new_notebook(cells=list(cells)), home / "short.ipynb")
    ran = in_handout("-c", RUN_AS_STUDENT, str(home), "short.ipynb")
    assert ran.stdout.startswith("5 of 5 exercises right"), ran.stderr

    (row,) = grade(tmp_path, {"helene.ipynb": work}).values()
    assert (row["total"], row["out_of"]) == ("5", "5") and "zone_means" not in row


def test_an_exercise_that_is_taken_out_of_the_text_does_not_count(tmp_path):
    text = (SOURCES / "01_retina_coding.md").read_text("utf-8")
    (source := tmp_path / "01_retina_coding.md").write_text(
        text.replace("# exercise: block_means", "pass"), "utf-8"
    )
    assert 'progress(without=["block_means"])' in [c.source for c in edition(source, False).cells]


def test_colab_gets_notebooks_that_install_the_handout(tmp_path):
    hand_out(tmp_path / "h.zip", "05", "--install-from", url := "https://example.org/h.zip")
    lesson = json.loads((tmp_path / "h-colab/05_kmeans_from_scratch.ipynb").read_bytes())
    assert url in "".join(lesson["cells"][0]["source"])
    assert main(["handout", "05", "--output", str(tmp_path / "h.zip")]) == 1


@pytest.mark.parametrize("plan", ["lab1", "lab2"])
def test_a_lab_is_three_hours_in_class_by_the_teaching_guides_minutes(plan):
    guide = (COURSE / "docs/teaching.md").read_text("utf-8")
    selection, minutes = select([plan]), 0
    for source in selection.sources:
        if first_at_home := selection.homework[source]:
            row = re.search(rf"^\| {source.stem[:2]} [^|]*\|(.*?\(\d+\).*)", guide, re.M)[1]
            minutes += sum(map(int, re.findall(r"\((\d+)\)", row)[: first_at_home - 1]))
    assert minutes == 180 and is_coursework(selection.sources[-1])


def test_a_plan_may_be_typed_loosely(tmp_path):
    text = "\ufeff# Mine\r\n\r\n3\tHomework from section 6  # PCA\r\n01_retina_coding.ipynb\r\n"
    (tmp_path / "plan.txt").write_text(f"{text}Skip: to_image, covariance", "utf-8", newline="")
    selection = select([str(tmp_path / "plan.txt")])
    assert [source.stem[:2] for source in selection.sources] == ["01", "03"]
    assert [*selection.homework.values()] == [6] and selection.skipped == ["to_image", "covariance"]


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ("# nothing", "no notebook"),
        ("01\n42", "line 2: There is no lesson"),
        ("01 at home", "line 1: write"),
        ("01 homework from 12", "no section 12"),
        ("01\nskip kmeans", "no kmeans to skip"),
    ],
)
def test_a_faulty_plan_says_what_is_wrong(tmp_path, plan, words):
    (tmp_path / "plan.txt").write_text(plan)
    with pytest.raises(ValueError, match=words):
        select([str(tmp_path / "plan.txt")])
