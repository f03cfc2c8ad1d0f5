"""A lesson's key figures and live explorers as slides for a projector, served by Voilà."""

import os
import re
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import nbformat
from nbformat import NotebookNode, v4
from voila.app import Voila

from labkit._engine.language import Sentence, current_language, say
from labkit._engine.paths import NOTEBOOKS
from labkit.widgets.controls import DEMO_VARIABLE
from labkit_tools.build import solved_with_outputs
from labkit_tools.kernels import SERVER_OPTION
from labkit_tools.lab import refuse_old_widgets
from labkit_tools.lessons import find_lesson
from labkit_tools.slides import Slide, slides_of
from labkit_tools.solved import shows_a_widget

TEMPLATE = Path(__file__).parent / "templates" / "voila"
NEEDS_NOTHING = re.compile(r"widgets\.\w+\(\)")
KEYS = [
    Sentence("→ or Page Down goes on"),
    Sentence("← or Page Up goes back"),
    Sentence("F5 fills the screen"),
]


def serve_demo(lesson: str, passed_on: list[str]) -> None:
    """Serve the demo of a lesson, such as "03", in the current language, until interrupted."""
    refuse_old_widgets()
    lesson = find_lesson(lesson, NOTEBOOKS / "solutions").stem
    os.environ[DEMO_VARIABLE] = "1"  # the kernels inherit it
    language_option = f"--VoilaExporter.language_code={current_language()}"
    with TemporaryDirectory(prefix="labkit-demo-") as folder:
        page = Path(folder, f"{lesson}.ipynb")
        nbformat.write(demo_notebook(solved_with_outputs(lesson, current_language())), page)
        DemoServer.launch_instance(
            [str(page), SERVER_OPTION, language_option, *passed_on],
            ip="127.0.0.1",
            auto_token=True,
            connection_dir_root=folder,
        )


def demo_notebook(lesson: NotebookNode) -> NotebookNode:
    """The cells tagged "demo". Only widgets are run: the rest is as saved.

    Each Markdown cell begins a slide, to which the code cells after it belong.
    """
    cells = []
    code_above: list[str] = []
    heading, latest = "", Slide()
    for cell in lesson.cells:
        if cell.cell_type == "markdown":
            for line in cell.source.splitlines():
                if line.startswith("# "):
                    cells.append(_under(line, Slide(printed=list(map(say, KEYS)))))
                elif line.startswith("## "):
                    heading, latest = line, Slide()
        elif "demo" in cell.metadata.get("tags", []):
            if shows_a_widget(cell):
                latest = Slide(question=cell.metadata.get("ask", ""))
                cells += [_under(heading, latest), *_live(cell, code_above)]
            else:
                slides = slides_of(cell, before=latest)
                cells += [_under(heading, slide) for slide in slides]
                latest = slides[-1]
        if cell.cell_type == "code":
            code_above.append(cell.source)
    footer = {"escape_hint": say("Esc frees the arrows")}  # projector.css shows it
    return v4.new_notebook(cells=cells, metadata=lesson.metadata | footer)


def _under(heading: str, slide: Slide) -> NotebookNode:
    return v4.new_markdown_cell(f"{heading}\n\n{slide.html()}")


def _live(cell: NotebookNode, code_above: list[str]) -> list[NotebookNode]:
    """The cell of a widget. If it has arguments, the cells above run first, with no output."""
    needed = [] if NEEDS_NOTHING.fullmatch(cell.source) else code_above
    first = f"from labkit import set_language, widgets\nset_language({current_language()!r})"
    sources = [f"%%capture\n{code}" for code in [first, *needed]]
    return [v4.new_code_cell(code) for code in [*sources, cell.source]]


class DemoServer(Voila):
    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(TEMPLATE))

    def launch_browser(self) -> None:
        """Voilà's own method omits the token, and leaves a temporary file behind."""
        address = f"{self.connection_url}?token={self.identity_provider.token}"
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
