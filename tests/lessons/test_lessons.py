"""The built notebooks: up to date, complete as lessons, free of answers, and guarded by nbval."""

import ast
import re
import subprocess
import sys

import nbformat
import pytest

from labkit._engine.paths import NOTEBOOKS
from labkit.checker.registry import all_exercises
from labkit_tools.build import build_lesson
from labkit_tools.editions import COMPARED_BY_NBVAL, STUB_BODY, edition, exercise_code
from labkit_tools.glossary import GLOSSARY_SOURCE
from labkit_tools.kernels import run_notebook
from labkit_tools.lessons import is_coursework, lesson_files, solved_edition

SOURCES = lesson_files(NOTEBOOKS / "source", ".md")
LESSONS = [source for source in SOURCES if not is_coursework(source)]
each_lesson = pytest.mark.parametrize("source", LESSONS, ids=lambda source: source.stem)


def built(source, solved=False):
    path = solved_edition(source) if solved else source.parent.parent / f"{source.stem}.ipynb"
    return nbformat.read(path, as_version=4)


def exercises_of(source):
    return [exercise for exercise in all_exercises().values() if exercise.lesson == source.name[:2]]


@pytest.mark.parametrize("source", [*SOURCES, GLOSSARY_SOURCE], ids=lambda source: source.stem)
def test_both_editions_are_up_to_date(source):
    remedy = f"run: python start.py build {source.stem}"
    assert built(source) == edition(source, solved=False), remedy
    solution = built(source, solved=True)
    for cell in solution.cells:
        if cell.cell_type == "code":
            assert cell.execution_count, remedy
            assert not [o for o in cell.outputs if "stderr" in o.values() or "error" in o.values()]
            cell.outputs, cell.execution_count = [], None
    assert solution == edition(source, solved=True), remedy


@each_lesson
def test_it_has_every_part_of_a_lesson(source):
    text = source.read_text(encoding="utf-8")
    asked = re.findall(r"# exercise: (\w+)", text)
    assert asked == [e.name for e in exercises_of(source) if e.name in asked]
    assert text.count("<details>") == text.count("</details>") >= 3
    for part in ("minutes", "Break it", "Challenge", "**My conclusion.**", "## Take-aways"):
        assert part in text
    assert '"headline"' in text
    assert all(cell.metadata.deletable is False for cell in built(source).cells)
    for target in re.findall(r"\]\((\w+\.ipynb)\)", text):
        assert (NOTEBOOKS / target).exists()


@each_lesson
def test_it_links_the_glossary_and_ends_with_further_reading(source):
    text = source.read_text(encoding="utf-8")
    assert "](glossary.ipynb)" in text
    reading = text.partition("\n## Further reading\n")[2]
    assert len(set(re.findall(r"https?://[^\s)>]+", reading))) >= 2


@each_lesson
def test_the_student_edition_holds_no_answer_and_calls_exercises_only_through_use(source):
    cells = built(source).cells
    everything = "\n".join(cell.source for cell in cells)
    for exercise in exercises_of(source):
        body = exercise_code(exercise, solved=True).rpartition('"""')[2]
        lines = [line.split("#")[0].strip().removeprefix("return ") for line in body.splitlines()]
        assert not [line for line in lines if len(line) > 24 and "(" in line and line in everything]
    code = [c.source for c in cells if c.cell_type == "code" and STUB_BODY not in c.source]
    guarded = r"\b(use|check|hint)\(\w+\)|widgets\.retina_explorer\(function=\w+\)"
    tree = ast.parse(re.sub(guarded, "0", "\n".join(code)))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert not names & set(all_exercises())


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_every_picture_has_a_description_of_its_own(source):
    code = [c.source for c in built(source, solved=True).cells if c.cell_type == "code"]
    for node in ast.walk(ast.parse("\n".join(code))):
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if called.startswith("plots.") and called != "plots.table":
            assert "alt" in [keyword.arg for keyword in node.keywords], ast.unparse(node)


@pytest.fixture
def tiny_source(tmp_path):
    source = tmp_path / "notebooks/source/01_tiny.md"
    source.parent.mkdir(parents=True)
    source.write_text('Prose.\n\n```python tags=["headline"]\nprint(f"{6 * 7}%")\n```\n')
    build_lesson(source)
    return source


@pytest.mark.slow
def test_a_wrong_headline_number_fails_nbval(tiny_source):
    path = tiny_source.parent.parent / "solutions/01_tiny.ipynb"
    assert COMPARED_BY_NBVAL in path.read_text()
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", path.name]
    assert subprocess.run(command, cwd=path.parent, capture_output=True).returncode == 0
    path.write_bytes(path.read_bytes().replace(b"42%", b"43%"))
    run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
    assert (run.returncode, "43%" in run.stdout) == (1, True)


def test_a_rebuild_keeps_what_was_typed_into_a_built_notebook(tiny_source, tmp_path):
    path = tiny_source.parent.parent / "01_tiny.ipynb"
    build_lesson(tiny_source)
    assert not (tmp_path / "my-work").exists()
    path.write_text(path.read_text().replace("Prose.", "An evening's work."))
    build_lesson(tiny_source)
    assert "An evening's work." in (tmp_path / "my-work/01_tiny_edited.ipynb").read_text()
    assert "Prose." in path.read_text()


def test_a_slow_fit_shows_a_progress_bar_and_then_clears_it():
    code = """
import IPython.display, numpy, labkit._engine.progress_bar
shown = []
get_ipython().display_pub.register_hook(lambda message: shown.append(str(message)) or message)
labkit.SparseAutoencoder(epochs=1).fit(numpy.eye(9))
assert not shown
labkit._engine.progress_bar.PATIENCE = 0
labkit.SparseAutoencoder().fit(numpy.eye(9))
assert "Training the network <progress value=" in shown[0]
"""
    notebook = run_notebook(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))
    assert [output.data for output in notebook.cells[0].outputs] == [{"text/html": ""}]
