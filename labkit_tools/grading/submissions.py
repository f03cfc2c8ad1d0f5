"""Taking from a notebook what was typed into it."""

import hashlib
import json
import re
from dataclasses import dataclass, field

from labkit._engine.language import LANGUAGES
from labkit_tools.grading.cells import Cell, read_cells
from labkit_tools.grading.reports import Report, read_report, shortened

MOST_CODE = 1_000_000  # characters
CONCLUSION = re.compile(r"\*\*\w+ conclusion\W{0,2}\*\*")  # its label, in either language
UNTOUCHED = "*Double-click this cell and write here.*"
BINDS_RECOGNIZE = re.compile(r"^[ \t]*(def +recognize\b|recognize *=)", re.M)
LEFT_OUT = re.compile(r"^(?:labkit\.)?progress\(\s*without=\[([^\]]*)", re.M)


@dataclass(frozen=True)
class Submission:
    """What was typed into one notebook, or the `problem` that kept it from being read."""

    file: str  # its path under the marked folder, through any zip file: "ada.zip/05.ipynb"
    cells: list[str] = field(default_factory=list)  # the text of the code cells, in order
    conclusion: str = ""  # Markdown
    asks_for_conclusion: bool = False  # an exam may have no such cell
    comments: str = ""  # the other text cells that the student added to a lesson
    problem: str = ""  # such as "the file is empty"
    report: Report | None = None  # if it is coursework
    digest: str = ""  # changes with what is typed, but not when the notebook is only run

    @property
    def is_project(self) -> bool:
        return any(map(BINDS_RECOGNIZE.search, self.cells))

    @property
    def language(self) -> str:
        named = re.findall(
            r"""^(?:labkit\.)?set_language\(["'](\w+)""", "\n".join(self.cells), re.M
        )
        return named[-1] if named and named[-1] in LANGUAGES else "en"

    @property
    def left_out(self) -> list[str]:
        """The exercises that its edition leaves out. Its `progress` cell names them."""
        return re.findall(r"\w+", " ".join(LEFT_OUT.findall("\n".join(self.cells))))


def read_submission(file: str, content: bytes) -> Submission:
    """Read a notebook less strictly than nbformat, so damaged outputs or metadata lose no marks."""
    if not content.strip():
        return Submission(file, problem="the file is empty")
    try:
        notebook = json.loads(content)
        sheets = notebook.get("worksheets") or [notebook]  # before nbformat 4, and since
        cells = read_cells([cell for sheet in sheets for cell in sheet["cells"]])
    except (ValueError, RecursionError) as error:
        return Submission(file, problem=f"it is damaged, or not a notebook (invalid JSON: {error})")
    except (AttributeError, KeyError, TypeError):
        return Submission(file, problem="it is not a notebook (JSON, but without readable cells)")
    code = [cell.text for cell in cells if cell.kind == "code"]
    if sum(map(len, code)) + len(code) > MOST_CODE:
        return Submission(file, problem=f"it holds more than {MOST_CODE:,} characters of code")
    digest = hashlib.sha256(json.dumps([cell.text for cell in cells]).encode()).hexdigest()[:16]
    if report := read_report(cells):
        return Submission(file, code, report=report, digest=digest)
    conclusion = _conclusion(cells)
    added = [n for n, cell in enumerate(cells) if cell.kind != "code" and not cell.supplied]
    # With no locked cell, the course's own text could be mistaken for the student's comments.
    comments = set(added) - conclusion if any(cell.locked for cell in cells) else set()
    written, other_text = _text(cells, conclusion), _text(cells, comments)
    return Submission(file, code, written, bool(conclusion), other_text, digest=digest)


def _conclusion(cells: list[Cell]) -> set[int]:
    """The prompt's cell, with the cells that the student added around it."""
    chosen: set[int] = set()
    for prompt in (number for number, cell in enumerate(cells) if _is_prompt(cell)):
        chosen.add(prompt)
        below = range(prompt + 1, len(cells))
        above = range(prompt - 1, -1, -1) if cells[prompt].locked else ()  # back to the question
        for numbers in (below, above):
            for number in numbers:
                cell = cells[number]
                if number in chosen or (cell.supplied and not cell.is_instructions):
                    break
                chosen.add(number)
    return chosen


def _is_prompt(cell: Cell) -> bool:
    return "conclusion" in cell.tags or bool(CONCLUSION.match(cell.text.lstrip()))


def _text(cells: list[Cell], numbers: set[int]) -> str:
    return shortened("\n\n".join(filter(None, (_as_markdown(cells[n]) for n in sorted(numbers)))))


def _as_markdown(cell: Cell) -> str:
    text = CONCLUSION.sub("", cell.typed, count=1).replace(UNTOUCHED, "")
    if cell.kind == "code" and text.strip() and not _is_prompt(cell):
        # A new cell is a code cell unless its type is changed, so it may well hold the answer.
        return cell.as_code_block
    return text.strip()
