"""From a lesson's one source to its student edition and its solution edition, not yet run."""

import ast
import inspect
import json
import re
from collections.abc import Container
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode, v4

from labkit.checker.declaration import Exercise
from labkit.checker.registry import all_exercises, marked_exercises
from labkit_tools.coursework import HOW_TO_WRITE, STUB, fit_to_edition
from labkit_tools.fingerprint import fingerprint

EXERCISE_MARK = re.compile(r"# exercise: (\w+)")
PASTE_MARK = re.compile(r"^# paste: (.+)", re.M)
STUB_BODY = f"    {STUB}"
SUPPLIED = "# Your instructor has solved this exercise for you. Read it, and run the cell."
COMPARED_BY_NBVAL = "nbval-check-output"
DEMO_CUES = ("ask", "hide")
# A paragraph leaves a gap below it and a fold leaves none, so a fold would seem to belong to the
# next question. The style is inline because a notebook has no style sheet.
FOLD_AFTER_TEXT = re.compile(r"(?<=\n)<details>")
FOLD_NEAR_ITS_QUESTION = '<details style="margin: -0.6em 0 1.8em">'
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def edition(source: Path, solved: bool, supplied: Container[str] = ()) -> NotebookNode:
    """The notebook for `source`, with model answers if `solved` and with stubs otherwise.

    The `supplied` exercises have their model answers in either case, and do not count.
    """
    cells, asked = [], set()
    for cell in jupytext.read(source, fmt="md").cells:
        fit_to_edition(cell, solved)
        tags = cell.metadata.tags
        if "work" in tags:
            cell.source = PASTE_MARK.sub(_model_answers, cell.source)
        if cell.cell_type == "code" and (mark := EXERCISE_MARK.fullmatch(cell.source.strip())):
            if mark[1] not in all_exercises():
                raise ValueError(f"{source.name}: {source.stem}.py declares no {mark[1]!r}.")
            code = exercise_code(all_exercises()[mark[1]], solved or mark[1] in supplied)
            if mark[1] in supplied:
                code = f"{SUPPLIED}\n{code}"
            else:
                asked.add(mark[1])
            cells.append(v4.new_code_cell(code))
            cell, tags = v4.new_code_cell(f"check({mark[1]})"), ["headline"]
        if cell.cell_type == "markdown":
            cell.source = FOLD_AFTER_TEXT.sub(FOLD_NEAR_ITS_QUESTION, cell.source)
        if "conclusion" in tags or cell.source.startswith("**Answer 1.**"):
            # The export leaves this cell out, so nothing must be typed into it.
            read_only = {"tags": ["instructions"], "editable": False}
            cells.append(v4.new_markdown_cell(HOW_TO_WRITE, metadata=read_only))
        if "conclusion" in tags:
            cell.source += " "  # Markdown does not end bold type that a letter follows
        tags = [tag for tag in tags if tag != "headline"] + [COMPARED_BY_NBVAL] * (
            solved and "headline" in tags
        )
        cues = {key: cell.metadata[key] for key in DEMO_CUES if solved and key in cell.metadata}
        cell.metadata = NotebookNode(cues | ({"tags": tags} if tags else {}))
        cells.append(cell)
    declared = [name for name, each in marked_exercises().items() if each.lesson == source.stem[:2]]
    left_out = [name for name in declared if name not in asked]
    for number, cell in enumerate(cells):
        if left_out and cell.source == "progress()":  # marking reads this line too
            cell.source = f"progress(without={json.dumps(left_out)})"
        cell.id = f"cell-{number}"
        cell.metadata.deletable = False
    notebook = v4.new_notebook(cells=cells, metadata=METADATA)
    notebook.metadata.labkit = {"fingerprint": fingerprint(notebook)}
    return notebook


def as_file(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def _model_answers(mark: re.Match[str]) -> str:
    return "\n\n\n".join(exercise_code(all_exercises()[name], True) for name in mark[1].split())


def exercise_code(exercise: Exercise, solved: bool) -> str:
    """The exercise's `def`, free of type annotations, with the model's body or the stub's."""
    source = inspect.getsource(exercise.model)
    function = ast.parse(source).body[0]
    assert isinstance(function, ast.FunctionDef)
    for argument in function.args.args:
        argument.annotation = None
    docstring, lines = function.body[0], source.splitlines()
    return "\n".join(
        [
            f"def {function.name}({ast.unparse(function.args)}):",
            *lines[docstring.lineno - 1 : docstring.end_lineno],
            *(lines[docstring.end_lineno :] if solved else [STUB_BODY]),
        ]
    )
