"""Taking from a notebook what was typed into it."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from itertools import dropwhile

from labkit._engine.language import LANGUAGES
from labkit_tools.grading.cells import read_cells
from labkit_tools.grading.parts import read_parts
from labkit_tools.grading.reports import Report, read_report

MOST_CODE = 1_000_000  # characters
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
    # With no locked cell, the course's own text could be mistaken for the student's.
    has_locks = any(cell.locked for cell in cells)
    if not has_locks:
        cells = list(dropwhile(lambda cell: cell.typed_answer(is_report=False) is None, cells))
    parts = read_parts(cells, is_report=False)
    answers = [part.text for part in parts if part.kind == "answer"]
    comments = [part.text for part in parts if part.kind == "comment" and has_locks]
    conclusion, other_text = "\n\n".join(answers), "\n\n".join(comments)
    return Submission(file, code, conclusion, bool(answers), other_text, digest=digest)
