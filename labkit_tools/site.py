"""The solved lessons, the glossary and the labkit reference as static HTML, built by Sphinx."""

import hashlib
import inspect
import shutil
from html import escape
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode, v4
from sphinx.cmd.build import build_main

import labkit
import labkit.project
from labkit._engine.language import current_language
from labkit._engine.paths import DATA, NOTEBOOKS
from labkit_tools.build import solved_with_outputs
from labkit_tools.lessons import GLOSSARY, lesson_files, student_edition
from labkit_tools.pages import render
from labkit_tools.solved import saved_html, shows_a_widget

TEMPLATE = Path(__file__).parent / "templates" / "sphinx"
FOR_WRITING = {"conclusion", "instructions"}  # the tags of cells that a reader has no use for
RECORD = ".labkit-site"  # a line for each file written: its SHA-256, a space and its path


def build_site(folder: Path) -> None:
    """Build the site in a temporary folder, then bring `folder` up to date with it."""
    for package in ("furo", "myst_nb"):
        import_module(package)  # Sphinx would report a missing one as a crash
    with TemporaryDirectory(prefix="labkit-site-") as scratch:
        source, html = Path(scratch, "source"), Path(scratch, "html")
        _gather(source)
        options = ["--quiet", f"--conf-dir={TEMPLATE}", f"--doctree-dir={scratch}/doctrees"]
        if build_main([*options, str(source), str(html)]):
            raise ValueError(f"Sphinx failed, for the reason above. {folder} is unchanged.")
        publish(html, folder)
    print(f"The site is ready. Open {(folder / 'index.html').resolve().as_uri()}")


def publish(built: Path, folder: Path) -> None:
    """Copy `built` into `folder`. Only unedited files from labkit are replaced or removed."""
    record = folder / RECORD
    before = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    names = {path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file()}
    after = {_entry(built, name) for name in names}
    known = before | after
    for name in sorted(names):
        if (folder / name).exists() and _entry(folder, name) not in known:
            raise ValueError(
                f"{folder / name} was not written by `labkit site`, or has been edited since. "
                "Move it away, or choose another folder. Nothing was changed."
            )
    folder.mkdir(parents=True, exist_ok=True)
    record.write_text("\n".join(known), encoding="utf-8")  # in case the copying is interrupted
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, folder / name)
    for name in {entry.partition(" ")[2] for entry in before} - names:
        old = folder / name
        inside = old.resolve().is_relative_to(folder.resolve())
        if inside and old.is_file() and _entry(folder, name) in before:
            old.unlink()
    record.write_text("\n".join(sorted(after)), encoding="utf-8")


def _entry(folder: Path, name: str) -> str:
    return f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()} {name}"


def _gather(source: Path) -> None:
    """Lay the pages out as in the repository, so that their links to one another hold."""
    for name in ("notebooks", "data"):
        (source / name).mkdir(parents=True)
    shutil.copyfile(DATA / "README.md", source / "data" / "README.md")
    shutil.copytree(TEMPLATE / "locales", source / "locales")
    (source / "index.md").write_bytes(render("site_index.md.j2"))
    modules = [labkit, labkit.plots, labkit.widgets, labkit.project]
    reference = render("site_reference.rst.j2", modules=modules, isclass=inspect.isclass)
    (source / "reference.rst").write_bytes(reference)
    (source / "notebooks" / f"{GLOSSARY}.ipynb").write_bytes(
        student_edition(GLOSSARY, current_language())
    )
    for lesson in lesson_files(NOTEBOOKS / "solutions"):
        page = _for_reading(solved_with_outputs(lesson.stem, current_language()))
        nbformat.write(page, source / "notebooks" / lesson.name)


def _for_reading(lesson: NotebookNode) -> NotebookNode:
    """Give pictures their alt text, and stills a caption. Leave out the cell to write in."""
    lesson.cells = [c for c in lesson.cells if not FOR_WRITING & {*c.metadata.get("tags", [])}]
    for cell in lesson.cells:
        for number, output in enumerate(cell.get("outputs", [])):
            if html := saved_html(output):
                if shows_a_widget(cell):
                    html += f'<p class="still">{escape(output.data["text/plain"])}</p>'
                cell.outputs[number] = v4.new_output("display_data", {"text/html": html})
    return lesson
