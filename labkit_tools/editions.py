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

from labkit._engine.language import Sentence, say, speaking
from labkit.checker.declaration import Exercise
from labkit.checker.registry import all_exercises, marked_exercises
from labkit_tools.coursework import HOW_TO_WRITE, STUB, fit_to_edition
from labkit_tools.fingerprint import fingerprint
from labkit_tools.translating import DEMO_CUES, translate_cell, translator, with_french_terms_first

EXERCISE_MARK = re.compile(r"# exercise: (\w+)")
PASTE_MARK = re.compile(r"^# paste: (.+)", re.M)
STUB_BODY = f"    {STUB}"
SUPPLIED = Sentence("Your instructor has solved this exercise for you. Read it, and run the cell.")
COMPARED_BY_NBVAL = "nbval-check-output"
# A paragraph leaves a gap below it and a fold leaves none, so a fold would seem to belong to the
# next question. The style is inline because a notebook has no style sheet.
FOLD_AFTER_TEXT = re.compile(r"(?<=\n)<details>")
FOLD_NEAR_ITS_QUESTION = '<details style="margin: -0.6em 0 1.8em">'
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def edition(
    source: Path, solved: bool, supplied: Container[str] = (), language: str = "en"
) -> NotebookNode:
    """The notebook for `source`, with model answers if `solved` and with stubs otherwise.

    The `supplied` exercises have their model answers in either case, and do not count.
    """
    text = source.read_text("utf-8-sig")
    if language == "fr":
        text = with_french_terms_first(text)
    cells = [
        each
        for cell in jupytext.reads(text, fmt="md").cells
        for each in _cells_for(cell, source, solved, supplied)
    ]
    asked = set(EXERCISE_MARK.findall(text))
    left_out = [
        name
        for name, exercise in marked_exercises().items()
        if exercise.lesson == source.stem[:2] and (name in supplied or name not in asked)
    ]
    for number, cell in enumerate(cells):
        translate_cell(cell, translator(source, language))
        if cell.metadata.pop("supplied", False):
            with speaking(language):
                cell.source = f"# {say(SUPPLIED)}\n{cell.source}"
        if left_out and cell.source == "progress()":  # marking reads this line too
            cell.source = f"progress(without={json.dumps(left_out)})"
        cell.id = f"cell-{number}"
        cell.metadata.deletable = False
    if language != "en":
        _set_language_in(cells, language)
    notebook = v4.new_notebook(cells=cells, metadata=METADATA)
    notebook.metadata.labkit = {"fingerprint": fingerprint(notebook)}
    return notebook


def _cells_for(
    cell: NotebookNode, source: Path, solved: bool, supplied: Container[str]
) -> list[NotebookNode]:
    """One cell of the source, with any cell that the build puts above it."""
    fit_to_edition(cell, solved)
    tags, above = cell.metadata.tags, []
    if "work" in tags:
        cell.source = PASTE_MARK.sub(_model_answers, cell.source)
    if cell.cell_type == "code" and (mark := EXERCISE_MARK.fullmatch(cell.source.strip())):
        if (name := mark[1]) not in all_exercises():
            raise ValueError(f"{source.name}: {source.stem}.py declares no {name!r}.")
        above = [v4.new_code_cell(exercise_code(all_exercises()[name], solved or name in supplied))]
        above[0].metadata |= {"supplied": True} if name in supplied else {}
        cell, tags = v4.new_code_cell(f"check({name})"), ["headline"]
    if cell.cell_type == "markdown":
        cell.source = FOLD_AFTER_TEXT.sub(FOLD_NEAR_ITS_QUESTION, cell.source)
    if "conclusion" in tags or cell.source.startswith("**Answer 1.**"):
        # The export leaves this cell out, so nothing must be typed into it.
        read_only = {"tags": ["instructions"], "editable": False}
        above = [v4.new_markdown_cell(HOW_TO_WRITE, metadata=read_only)]
    if "conclusion" in tags:
        cell.source += " "  # a letter right after ** would break the bold type
    compared = [COMPARED_BY_NBVAL] if solved and "headline" in tags else []
    tags = [tag for tag in tags if tag != "headline"] + compared
    cues = {key: cell.metadata[key] for key in DEMO_CUES if solved and key in cell.metadata}
    cell.metadata = NotebookNode(cues | ({"tags": tags} if tags else {}))
    return [*above, cell]


def _set_language_in(cells: list[NotebookNode], language: str) -> None:
    """Add `set_language` below the first imports, so the notebook sets it wherever it is run."""
    for cell in [cell for cell in cells if cell.cell_type == "code"][:1]:
        code = cell.source if "import labkit" in cell.source else f"import labkit\n{cell.source}"
        end = max(found.end() for found in re.finditer(r"^(import|from) .*", code, re.M))
        cell.source = f'{code[:end]}\n\nlabkit.set_language("{language}"){code[end:]}'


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
