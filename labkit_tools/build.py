"""Writing both editions of a lesson, the solved one with its outputs."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from labkit.checker.verdict import Status
from labkit_tools.editions import edition, fingerprint
from labkit_tools.workspace import copy_fresh


def build_lesson(source: Path) -> None:
    """Build `source`, a file in notebooks/source, into notebooks and notebooks/solutions."""
    notebooks, name = source.parent.parent, f"{source.stem}.ipynb"
    solution = _executed(edition(source, solved=True), name)
    for notebook, target in [
        (edition(source, solved=False), notebooks / name),
        (solution, notebooks / "solutions" / name),
    ]:
        if target.exists() and _was_edited(target):
            kept = copy_fresh(target, notebooks.parent / "my-work", word="edited")
            print(f"Somebody has typed in {target}. That version is kept as {kept}.")
        target.parent.mkdir(exist_ok=True)
        target.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def _was_edited(path: Path) -> bool:
    try:
        notebook = nbformat.read(path, as_version=4)
        return notebook.metadata.labkit.fingerprint != fingerprint(notebook)
    except (ValueError, AttributeError, nbformat.ValidationError):
        return True


def _executed(notebook: NotebookNode, name: str) -> NotebookNode:
    metadata = notebook.metadata.copy()
    try:
        NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute()
    except CellExecutionError as error:
        raise ValueError(f"{name} was not built, because a cell failed.\n{error}") from error
    notebook.metadata = nbformat.from_dict(metadata)  # without this machine's versions
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        # A progress bar leaves an empty output behind.
        cell.outputs = [out for out in cell.outputs if out.get("data") != {"text/html": ""}]
        for data in (output.data for output in cell.outputs if "data" in output):
            if data.get("text/plain", "").startswith(Status.WRONG.sign):
                raise ValueError(f"{name} was not built.\n{data['text/plain']}")
            if "image/png" in data:  # keep one copy of a picture, and no widget without a kernel
                data.pop("text/html", None)
                data.pop("application/vnd.jupyter.widget-view+json", None)
    return notebook
