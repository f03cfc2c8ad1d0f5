"""What students get: a zip file with some notebooks, all that runs them, and nothing assessed.

Every handout has the same code, and the checks of all earlier lessons. So it can be unpacked or
installed over an earlier handout, and the notebooks of both go on working.
"""

import hashlib
import io
import re
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

import labkit
from labkit._engine.language import current_language, say
from labkit._engine.paths import COURSE, DATA, SOURCES
from labkit.checker.registry import all_exercises, coursework_among
from labkit_tools.editions import as_file, edition
from labkit_tools.fingerprint import fingerprint
from labkit_tools.install_cell import with_install_cell
from labkit_tools.lessons import GLOSSARY, HANDED_OUT
from labkit_tools.pages import render
from labkit_tools.recording import exercise_files_for_students
from labkit_tools.selection import Selection, select
from labkit_tools.workspace import refuse_existing, write_missing

TOOLS = Path(__file__).parent
# What `labkit lab` and `labkit copy` need.
STUDENTS_TOOLS = (
    "__init__ __main__ cli copying export fingerprint formulas install_cell installation kernels "
    "lab lessons name_advice workspace"
)
NOTEBOOK_LINK = re.compile(r"\[([^\[\]]*)\]\((\w+)\.ipynb[^)]*\)")


def write_handout(
    chosen: list[str], skip: list[str], output: Path, install_from: str | None
) -> None:
    """In the current language. With `install_from`, also write the same notebooks for Colab."""
    if output.suffix.lower() != ".zip":
        raise ValueError(f"A handout is a zip file, so its name must end in .zip, unlike {output}.")
    selection = select(chosen, skip)
    sources = [*selection.sources, SOURCES / f"{GLOSSARY}.md"]
    notebooks = {source.stem: _notebook(source, selection) for source in sources}
    place = f"notebooks/{HANDED_OUT.name}/{current_language()}"
    files = {f"{place}/{name}.json": each for name, each in notebooks.items()}
    files |= {f"notebooks/source/{name}": each for name, each in _checks(selection).items()}
    files |= {name: path.read_bytes() for name, path in _copied_files()}
    files["README.md"] = render("handout_readme.md.j2", first=sources[0].stem[:2])
    files["pyproject.toml"] = _pyproject(files)

    written = {output: _zipped(files)}
    if install_from is not None:
        folder = output.with_name(f"{output.stem}-colab")
        for name, content in notebooks.items():
            needs_course = name != GLOSSARY
            with_cell = with_install_cell(content, install_from) if needs_course else content
            written[folder / f"{name}.ipynb"] = with_cell
    refuse_existing(written)
    write_missing(written)
    print(f"Give the class {output}. It holds: {', '.join(notebooks)}.")
    if install_from is not None:
        print(f"Put it at {install_from}, and share the notebooks in {folder}.")


def _notebook(source: Path, selection: Selection) -> bytes:
    notebook = edition(source, False, selection.skipped, current_language())
    present = {GLOSSARY, *(each.stem for each in selection.sources)}
    texts = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    for cell in texts:  # a link to a notebook that is not handed out becomes plain text
        cell.source = NOTEBOOK_LINK.sub(lambda m: m[0] if m[2] in present else m[1], cell.source)
    if source in selection.homework:
        _mark_homework(texts, selection.homework[source])
    notebook.metadata.labkit.fingerprint = fingerprint(notebook)
    return as_file(notebook)


def _mark_homework(texts: list[nbformat.NotebookNode], section: int) -> None:
    """Add a homework notice under the title, and another above `section` unless that is 0."""
    if section:
        at_top = say(
            "**In class:** up to section {last}. The rest is **homework**.", last=section - 1
        )
        here = say("**Homework starts here.** At home, first choose **Run ▸ Run All Cells**.")
        for cell in texts:
            cell.source = re.sub(rf"^(?=## {section}\. )", f"> {here}\n\n", cell.source, flags=re.M)
    else:
        at_top = say("This notebook is **homework**.")
    texts[0].source = texts[0].source.replace("\n\n", f"\n\n> {at_top}\n\n", 1)


def _checks(selection: Selection) -> dict[str, bytes]:
    """A lesson's checks hold its model answers, so those of later lessons are left out."""
    chosen, reports = (
        {path.stem[:2] for path in selection.sources},
        coursework_among(all_exercises()),
    )
    needed = {
        n for each in all_exercises().values() if each.lesson in chosen for n in each.builds_on
    }
    last = max((chosen - reports) | needed, default="")
    files = exercise_files_for_students().items()
    return {
        name: each for name, each in files if (n := Path(name).name[:2]) <= last or n in reports
    }


def _copied_files() -> Iterator[tuple[str, Path]]:
    package = Path(labkit.__file__).parent
    for path in package.rglob("*"):
        # An installed labkit has the whole course inside it.
        is_code = path.suffix in (".py", ".pyi", ".js", ".css", ".typed", ".po")
        if is_code and not path.is_relative_to(package / "course"):
            yield path.relative_to(package.parent).as_posix(), path
    tools = [TOOLS / f"{name}.py" for name in STUDENTS_TOOLS.split()]
    for path in [*tools, *TOOLS.glob("templates/jupyter/**/*.json")]:
        yield path.relative_to(TOOLS.parent).as_posix(), path
    listed = [line.split()[1] for line in (DATA / "SHA256SUMS").read_text().splitlines()]
    for name in [*listed, "SHA256SUMS", "README.md"]:  # and no file that an instructor put there
        yield f"data/{name}", DATA / name
    yield from {"start.py": COURSE / "start.py", "LICENSE": COURSE / "LICENSE"}.items()


def _pyproject(files: dict[str, bytes]) -> bytes:
    whole = tomllib.loads((COURSE / "pyproject.toml").read_text("utf-8"))
    unneeded = whole["tool"]["labkit"]["for-instructors"]
    needs = [n for n in whole["project"]["dependencies"] if re.split("[<>=]", n)[0] not in unneeded]
    # pip installs a handout over another only if their versions differ.
    digest = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()[:8]
    version = f"{whole['project']['version']}+handout{digest}"
    return render("handout_pyproject.toml.j2", version=version, needs=needs)


def _zipped(files: dict[str, bytes]) -> bytes:
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            member = ZipInfo(name, time.localtime()[:6])  # Python recompiles a file that is newer
            member.external_attr = 0o644 << 16
            archive.writestr(member, files[name], ZIP_DEFLATED)
    return content.getvalue()
