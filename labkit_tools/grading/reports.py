"""A piece of coursework: who wrote it, its parts, and whether its saved outputs are its own."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from labkit_tools.grading.cell_outputs import Output
from labkit_tools.grading.cells import Cell
from labkit_tools.grading.parts import Part, read_parts

MOST_PARTS = 400
CAPTION = re.compile(r"\A\s*# *([^\W\d]+ \d+\b.{0,300})")  # such as "# Table 1. Sizes"
SAMPLE_CODE = re.compile(r"\b([0-9A-F]{6}), ")  # as a personal sample shows it
IDENTITY = r"""^{} *= *(?:"(.*?)"|'(.*?)'|(\d+))"""


@dataclass
class Report:
    name: str
    number: str
    identity: str  # the code cell that sets these two, and draws the sample
    parts: list[Part]
    cut_short: bool

    @property
    def answers(self) -> list[str]:
        return [part.text for part in self.parts if part.kind == "answer"]

    @property
    def n_answered(self) -> int:
        return sum(map(bool, self.answers))


def read_report(cells: list[Cell]) -> Report | None:
    """None for a lesson, which has no numbered answers."""
    if not any("answer" in cell.tags for cell in cells):
        return None
    code = [cell.text for cell in cells if cell.kind == "code"]
    identity = next((text for text in code if _typed_value("NAME", [text])), "".join(code[:1]))
    name, number = _typed_value("NAME", code), _typed_value("NUMBER", code)
    parts = read_parts(cells, is_report=True)
    return Report(name, number, identity, parts[:MOST_PARTS], len(parts) > MOST_PARTS)


def saved_outputs_note(report: Report, computed: dict[int, list[Output]]) -> list[str]:
    """Whether the results that were saved in the notebook are of somebody else's sample."""
    own = _sample_codes(computed.values())
    others = _sample_codes(part.saved for part in report.parts) - own
    if own and others:
        return [f"its saved outputs are of sample {min(others)}, but its own is {min(own)}"]
    return []


def _sample_codes(cells: Iterable[list[Output]]) -> set[str]:
    return {
        code for outputs in cells for each in outputs for code in SAMPLE_CODE.findall(each.text)
    }


def caption_of(code: str) -> str:
    return found[1] if (found := CAPTION.match(code)) else ""


def _typed_value(variable: str, code: list[str]) -> str:
    found = re.findall(IDENTITY.format(variable), "\n".join(code), re.M)
    return " ".join(next(filter(None, map("".join, found)), "")[:100].split())
