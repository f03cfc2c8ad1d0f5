"""A notebook's cells, read even if damaged, and which of them came with the course."""

import re
from functools import cache
from typing import Any, NamedTuple

from labkit._engine.paths import SOURCES
from labkit_tools.coursework import HOW_TO_WRITE

CONCLUSION = re.compile(r"\*\*\w+ conclusion\W{0,2}\*\*")  # its label, in either language
LABEL = re.compile(r"\A\s*\*\*[^\W\d]+\s?\d+\W{0,3}\*\*")  # such as **Answer 1.**, in any language
INSTRUCTIONS = re.compile(r"\*[^*]{100,}\*")  # they are in italics
UNTOUCHED = "*Double-click this cell and write here.*"


class Cell(NamedTuple):
    kind: str
    text: str
    tags: list[str]
    locked: bool  # it cannot be deleted, like all of the course's cells
    supplied: bool  # it came with the notebook, and was not added by the student
    outputs: list[Any]  # as saved, with any pasted pictures. They may be malformed

    def typed_answer(self, is_report: bool) -> str | None:
        """What the student wrote in it, or None if it is not a cell to answer in."""
        if "instructions" in self.tags or HOW_TO_WRITE in self.text:  # some editors allow typing
            return INSTRUCTIONS.sub("", self.text, count=1)
        if is_report:
            return LABEL.sub("", self.text) if "answer" in self.tags else None
        if "conclusion" in self.tags or CONCLUSION.match(self.text.lstrip()):
            return CONCLUSION.sub("", self.text, count=1).replace(UNTOUCHED, "")
        return None


def read_cells(saved: list[dict[str, Any]]) -> list[Cell]:
    """Some editors drop locks and tags. The course's cells are then known by their first words."""
    cells = list(map(_read_cell, saved))
    if not any(cell.tags for cell in cells):
        labels = ("**Answer ", "**Réponse ")
        cells = [c._replace(tags=["answer"] * c.text.lstrip().startswith(labels)) for c in cells]
    if not any(cell.locked for cell in cells):
        cells = [cell._replace(supplied=_begins_as_supplied(cell)) for cell in cells]
    return cells


def _read_cell(cell: dict[str, Any]) -> Cell:
    text = re.sub(r"\r\n?", "\n", "".join(cell.get("source") or cell.get("input") or ""))
    metadata = _part(cell, "metadata", dict)
    pasted = _part(cell, "attachments", dict).values()
    outputs = _part(cell, "outputs", list) + [{"output_type": "", "data": each} for each in pasted]
    locked = metadata.get("deletable") is False
    tags = _part(metadata, "tags", list)
    return Cell(cell.get("cell_type", ""), text, tags, locked, locked, outputs)


def _part(whole: dict[str, Any], key: str, kind: type) -> Any:
    return whole[key] if isinstance(whole.get(key), kind) else kind()


def _begins_as_supplied(cell: Cell) -> bool:
    start = cell.text.strip().partition("\n")[0][:30]
    return bool(start) and (
        start in _starts_in_course() or start.startswith(("def ", "**Question"))
    )


@cache
def _starts_in_course() -> set[str]:
    texts = (path.read_text("utf-8") for path in [*SOURCES.glob("*.md"), *SOURCES.glob("*/*.po")])
    lines = (line for text in texts for line in text.splitlines())
    return {re.sub(r'^msgstr "(.*)"', r"\1", line)[:30] for line in lines}
