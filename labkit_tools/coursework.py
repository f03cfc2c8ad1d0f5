"""How coursework's cells differ between the blank edition and the filled-in one."""

import re

from nbformat import NotebookNode

WORK_MARK = re.compile(r"^( *)# your code(?:, or: (.+))?\n", re.M)
STUB = "raise NotImplementedError  # replace this line with your code"
PROMPT = re.compile(r"\*\*Answer \d+\.\*\*")
IDENTITY_LINE = re.compile(r'^(NAME|NUMBER) = ".*?"', re.M)
# A double-click opens the cell but may leave JupyterLab reading each letter as a shortcut.
HOW_TO_WRITE = (
    "*To answer, double-click the bold line below. A box opens. Click inside the box, at the end "
    "of the line, and only then type. Press Shift + Enter when you have finished.*"
)


def fit_to_edition(cell: NotebookNode, solved: bool) -> None:
    """Remove the model answer from `cell` unless `solved`. A lesson's cell stays as it is."""
    tags = cell.metadata.setdefault("tags", [])
    if cell.cell_type == "code" and (mark := WORK_MARK.search(cell.source)):
        tags.append("work")
        indent, starter = mark.groups()
        blank = indent + (starter or (STUB if indent else "# Replace this line with your code."))
        cell.source = cell.source[: mark.start()] + (cell.source[mark.end() :] if solved else blank)
    elif "identity" in tags and not solved:
        cell.source = IDENTITY_LINE.sub(r'\1 = ""', cell.source)
    elif "answer" in tags:
        if not (prompt := PROMPT.match(cell.source)):
            raise ValueError(
                f"Begin an answer cell like `**Answer 1.**`, not {cell.source[:30]!r}."
            )
        if not solved:
            cell.source = prompt[0] + " "  # a letter right after ** would break the bold type
