"""Writing both editions of a lesson, the solved one with its outputs."""

from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from labkit._engine.display import WIDGET_VIEW
from labkit._engine.language import LANGUAGES
from labkit._engine.paths import SOURCES
from labkit.checker.verdict import Status
from labkit_tools.catalogues import list_untranslated
from labkit_tools.editions import as_file, edition
from labkit_tools.fingerprint import was_edited
from labkit_tools.kernels import run_notebook
from labkit_tools.lessons import GLOSSARY, find_name, folder_for, lesson_names, solved_edition
from labkit_tools.workspace import write_beside


def build(lessons: list[str]) -> None:
    names = [*lesson_names(), GLOSSARY]
    chosen = [find_name(wanted, names) for wanted in lessons]
    for name in chosen or names:
        build_lesson(SOURCES / f"{name}.md")
        print(f"Built {name}")
    list_untranslated(tuple(chosen) or "")


def build_lesson(source: Path) -> None:
    """Build `source`, a file in notebooks/source, into its student and solved editions."""
    notebooks, name = source.parent.parent, f"{source.stem}.ipynb"
    editions = {solved_edition(source): _executed(edition(source, solved=True), name)}
    for language in LANGUAGES:
        editions[folder_for(language, notebooks) / name] = edition(source, False, (), language)
    for target, notebook in editions.items():
        if target.exists() and was_edited(target.read_bytes()):
            kept = write_beside(notebooks.parent / "my-work" / name, target.read_bytes(), "edited")
            print(f"Somebody has typed in {target}. That version is kept as {kept}.")
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(as_file(notebook))


def solved_with_outputs(name: str, language: str) -> NotebookNode:
    """The solved lesson with its outputs. English is read from its file; others are run first."""
    source = SOURCES / f"{name}.md"
    if language == "en":
        return nbformat.read(solved_edition(source), as_version=4)
    print(f"Running {name}, to draw its figures.", flush=True)
    return _executed(edition(source, solved=True, language=language), name)


def _executed(notebook: NotebookNode, name: str) -> NotebookNode:
    metadata = notebook.metadata.copy()
    try:
        run_notebook(notebook, record_timing=False, coalesce_streams=True)
    except CellExecutionError as error:
        raise ValueError(f"{name} was not built, because a cell failed.\n{error}") from error
    notebook.metadata = nbformat.from_dict(metadata)  # without this machine's versions
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        # A progress bar leaves an empty output behind.
        cell.outputs = [out for out in cell.outputs if out.get("data") != {"text/html": ""}]
        # A widget cannot be shown without its kernel. The still picture after it is kept.
        cell.outputs = [out for out in cell.outputs if WIDGET_VIEW not in out.get("data", {})]
        for data in (output.data for output in cell.outputs if "data" in output):
            if data.get("text/plain", "").startswith(Status.WRONG.sign):
                raise ValueError(f"{name} was not built.\n{data['text/plain']}")
            if "image/png" in data:  # keep one copy of a picture
                data.pop("text/html", None)
    return notebook
