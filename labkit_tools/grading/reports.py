"""A piece of coursework as a person must read it: who wrote it, and every cell in its order."""

import re
from dataclasses import dataclass, field

from labkit_tools.grading.cell_outputs import Output, read_outputs
from labkit_tools.grading.cells import Cell

LONGEST_TEXT = 20_000  # characters of one answer or cell
MOST_TEXT = 200_000  # characters of text in one report
MOST_PARTS = 400
LABEL = re.compile(r"\A\s*\*\*[^\W\d]+\s?\d+\W{0,3}\*\*")  # such as **Answer 1.**, in any language
CAPTION = re.compile(r"\A\s*# *([^\W\d]+ \d+\b.{0,300})")  # such as "# Table 1. Sizes"
SAMPLE_CODE = re.compile(r"\b([0-9A-F]{6}), ")  # as a personal sample shows it
IDENTITY = r"""^{} *= *(?:"(.*?)"|'(.*?)'|(\d+))"""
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
    if not any(cell.tags for cell in cells):  # an editor has dropped them
        labelled = [cell.text.lstrip().startswith(("**Answer ", "**Réponse ")) for cell in cells]
        cells = [
            c._replace(tags=["answer"] * is_one) for c, is_one in zip(cells, labelled, strict=True)
        ]
    if not any("answer" in cell.tags for cell in cells):
        return None
    code = [cell.text for cell in cells if cell.kind == "code"]
    identity = next((text for text in code if _typed_value("NAME", [text])), "".join(code[:1]))
    parts, room = _parts(cells), MOST_TEXT
    for part in parts:
        if part.kind != "code":
            part.text = shortened(part.text, min(LONGEST_TEXT, room))
            room = max(0, room - len(part.text))
    name, number = _typed_value("NAME", code), _typed_value("NUMBER", code)
    return Report(name, number, identity, parts[:MOST_PARTS], len(parts) > MOST_PARTS)


def saved_outputs_note(report: Report, computed: dict[int, list[Output]]) -> list[str]:
    """Whether the results that were saved in the notebook are somebody else's, or out of date."""
    code = [part for part in report.parts if part.kind == "code" and part.number in computed]
    saved, now = (
        [" ".join(" ".join(output.text for output in outputs).split()) for outputs in each]
        for each in ([part.saved for part in code], [computed[part.number] for part in code])
    )
    own = set(SAMPLE_CODE.findall(" ".join(now)))
    if own and (others := set(SAMPLE_CODE.findall(" ".join(saved))) - own):
        return [f"its saved outputs are of sample {min(others)}, but its own is {min(own)}"]
    tables = [
        old == new
        for part, old, new in zip(code, saved, now, strict=True)
        if caption_of(part.text) and old and not new.startswith("[")
    ]
    if own and len(tables) > 1 and sum(tables) < len(tables) / 2:
        return ["most of its saved tables are not those that its code computes for its sample"]
    return []


def caption_of(code: str) -> str:
    return found[1] if (found := CAPTION.match(code)) else ""


def only_asks_for_help(code: str) -> bool:
    return all(ASKS_FOR_HELP.fullmatch(line.strip()) for line in code.splitlines() if line.strip())


def shortened(text: str, most: int = LONGEST_TEXT) -> str:
    return text[:most] + "\n\n[…]" * (len(text) > most)


def _parts(cells: list[Cell]) -> list[Part]:
    parts: list[Part] = []
    answer = None  # added cells belong to this answer, until the course's next cell
    n_code_cells = 0
    for cell in cells:
        saved = read_outputs(cell.outputs)
        if "answer" in cell.tags or cell.is_instructions:
            if answer is None:
                above: list[Part] = []  # added between the question and its answer
                while parts and parts[-1].kind == "comment":
                    above.insert(0, parts.pop())
                parts.append(answer := Part("answer", ""))
                for comment in above:
                    _add(answer, comment.text, comment.saved)
            _add(answer, LABEL.sub("", cell.typed), saved)
        elif cell.kind == "code":
            if answer and not (answer.text or cell.supplied) and _is_prose(cell.text):
                _add(answer, cell.as_code_block, [])  # text typed into a code cell by mistake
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


def _add(answer: Part, text: str, pictures: list[Output]) -> None:
    if len(answer.text) <= LONGEST_TEXT:
        answer.text = f"{answer.text}\n\n{text.strip()}".strip()
    answer.saved += pictures


def _is_prose(code: str) -> bool:
    """All its lines are comments, or it begins with three words."""
    comments = all(line.lstrip()[:1] in "#" for line in code.splitlines())
    return bool(code.strip()) and (comments or bool(THREE_WORDS.match(code)))


def _typed_value(variable: str, code: list[str]) -> str:
    found = re.findall(IDENTITY.format(variable), "\n".join(code), re.M)
    return " ".join(next(filter(None, map("".join, found)), "")[:100].split())
