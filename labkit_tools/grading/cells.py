"""A notebook's cells, read even if damaged, and which of them came with the course."""

import re
from functools import cache
from typing import Any, NamedTuple

from labkit._engine.paths import SOURCES
from labkit_tools.coursework import HOW_TO_WRITE


class Cell(NamedTuple):
    kind: str
    text: str
    tags: list[str]
    locked: bool  # it cannot be deleted, like all of the course's cells
    supplied: bool  # it came with the notebook, and was not added by the student
    outputs: list[Any]  # as saved, with any pasted pictures. They may be malformed

    @property
    def as_code_block(self) -> str:
        return f"~~~~~~~~\n{self.text.strip()}\n~~~~~~~~"

    @property
    def is_instructions(self) -> bool:
        """Whether it tells the student how to answer. Some editors let a student type into it."""
        return "instructions" in self.tags or HOW_TO_WRITE in self.text

    @property
    def typed(self) -> str:
        """Its text without those instructions, which are in italics."""
        return (
            re.sub(r"\*[^*]{100,}\*", "", self.text, count=1) if self.is_instructions else self.text
        )


def read_cells(saved: list[dict[str, Any]]) -> list[Cell]:
    """If no cell is locked, the course's own are known by their first lines."""
    cells = list(map(_read_cell, saved))
    if any(cell.locked for cell in cells):
        return cells
    return [cell._replace(supplied=_begins_as_supplied(cell)) for cell in cells]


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
