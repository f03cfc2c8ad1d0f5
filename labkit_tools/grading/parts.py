"""A notebook as a person must read it: its cells in order, with added cells in their answer."""

import re
from dataclasses import dataclass, field

from labkit_tools.grading.cell_outputs import Output, read_outputs
from labkit_tools.grading.cells import Cell

LONGEST_TEXT = 20_000  # characters of one answer or cell
MOST_TEXT = 200_000  # characters of text in one notebook
THREE_WORDS = re.compile(r"\s*(?!for |from |import |if |with |while )([\w',]+ ){2}\w")
ASKS_FOR_HELP = re.compile(r"(labkit\.)?(check|hint|progress)\(.*|[\w.]+\?\??")


@dataclass
class Part:
    """`kind` is "task" for the course's text, "answer", "comment" for other text, or "code"."""

    kind: str
    text: str
    saved: list[Output] = field(default_factory=list)  # a code cell's outputs, or pasted pictures
    number: int = 0  # among the code cells
    supplied: bool = False


def read_parts(cells: list[Cell], is_report: bool) -> list[Part]:
    """A lesson's conclusion is its one answer."""
    parts, room = _parts(cells, is_report), MOST_TEXT
    for part in parts:
        if part.kind != "code":
            most = min(LONGEST_TEXT, room)
            part.text = part.text[:most] + "\n\n[…]" * (len(part.text) > most)
            room = max(0, room - len(part.text))
    return parts


def only_asks_for_help(code: str) -> bool:
    return all(ASKS_FOR_HELP.fullmatch(line.strip()) for line in code.splitlines() if line.strip())


def _parts(cells: list[Cell], is_report: bool) -> list[Part]:
    parts: list[Part] = []
    answer = None  # added cells belong to this answer, until the course's next cell
    n_code_cells = 0
    for cell in cells:
        saved = read_outputs(cell.outputs) if is_report else []
        if (typed := cell.typed_answer(is_report)) is not None:
            if answer is None:
                above: list[Part] = []  # added between the question and its answer
                while parts and _is_written(parts[-1], is_report):
                    above.insert(0, parts.pop())
                parts.append(answer := Part("answer", ""))
                for part in above:
                    _add(answer, part.text, part.saved, is_code=part.kind == "code")
            _add(answer, typed, saved)
        elif cell.kind == "code":
            if answer and not cell.supplied and _is_prose(cell.text, answer, is_report):
                _add(answer, cell.text, [], is_code=True)
            elif not only_asks_for_help(cell.text):
                parts.append(Part("code", cell.text, saved, n_code_cells, cell.supplied))
            answer = None if cell.supplied else answer
        elif cell.supplied:
            parts.append(Part("task", cell.text, saved))
            answer = None
        elif answer:
            _add(answer, cell.text, saved)
        elif cell.text.strip():
            parts.append(Part("comment", cell.text, saved))
        n_code_cells += cell.kind == "code"
    return parts


def _add(answer: Part, text: str, pictures: list[Output], is_code: bool = False) -> None:
    text = f"~~~~~~~~\n{text.strip()}\n~~~~~~~~" if is_code else text
    if len(answer.text) <= LONGEST_TEXT:
        answer.text = f"{answer.text}\n\n{text.strip()}".strip()
    answer.saved += pictures


def _is_written(part: Part, is_report: bool) -> bool:
    """Whether the student added it, and it may hold words. A lesson's page shows no other code."""
    return part.kind == "comment" or (part.kind == "code" and not (part.supplied or is_report))


def _is_prose(code: str, answer: Part, is_report: bool) -> bool:
    """A new cell is a code cell unless its type is changed, so it may well hold the answer.

    A report shows its code anyway. There, only comments or a sentence fill an empty answer.
    """
    comments = all(line.lstrip()[:1] in "#" for line in code.splitlines())
    fills_it = not answer.text and (comments or bool(THREE_WORDS.match(code)))
    return bool(code.strip()) and (fills_it or not is_report)
