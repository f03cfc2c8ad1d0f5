"""The slides of a demo, as HTML: what a solved cell shows, and the question to put first."""

import json
import re
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode

from labkit._engine.lettering import METADATA_KEY, Line
from labkit_tools.pages import render
from labkit_tools.solved import saved_html


@dataclass
class Slide:
    """At most one picture or table, with the lines printed beside it."""

    output: NotebookNode | None = None
    printed: list[str] = field(default_factory=list)
    question: str = ""
    covered: list[Line] = field(default_factory=list)

    def html(self) -> str:
        shown = saved_html(self.output) if self.output else ""
        return render("slide.html.j2", slide=self, shown=shown).decode()


def slides_of(cell: NotebookNode, before: Slide) -> list[Slide]:
    """The slides for a cell's saved outputs. A question with nothing to hide is put on `before`."""
    slides = _one_for_each_picture(cell)
    question, hide = cell.metadata.get("ask", ""), cell.metadata.get("hide")
    if hide is not None:
        steps = [step for slide in slides for step in _covered_first(slide, question, hide)]
        if len(steps) == len(slides):
            raise ValueError(f'hide="{hide}" matches no text in the figures of:\n{cell.source}')
        return steps
    if question:
        before = Slide() if before.question else before  # it answers an earlier question
        return [replace(slide, question=question) for slide in (before, slides[0])] + slides[1:]
    return slides


def _one_for_each_picture(cell: NotebookNode) -> list[Slide]:
    slides = [Slide()]
    for output in cell.outputs:
        if not saved_html(output):
            text = output.get("text") or output.data.get("text/plain", "")
            slides[-1].printed += text.splitlines()
        elif slides[-1].output:
            slides.append(Slide(output))
        else:
            slides[-1].output = output
    return slides


def _covered_first(slide: Slide, question: str, hide: str) -> list[Slide]:
    about = slide.output.metadata.get("image/png", {}) if slide.output else {}
    lines = [Line(*line) for line in json.loads(about.get(METADATA_KEY, "[]"))]
    answers = [line for line in lines if re.search(hide, line.words)]
    if not answers:
        return [slide]
    return [replace(slide, question=question, covered=covered) for covered in (answers, [])]
