"""Giving a student's folder the notebooks that it lacks."""

from pathlib import Path

from labkit._engine.paths import NOTEBOOKS
from labkit_tools.fingerprint import built_as, was_edited
from labkit_tools.install_cell import with_install_cell
from labkit_tools.lessons import GLOSSARY, find_name, lesson_files, lesson_names, student_edition
from labkit_tools.workspace import write_beside, write_missing


def copy_notebooks(
    folder: Path, fresh: str | None = None, solutions: bool = False, url: str | None = None
) -> list[Path]:
    """Return the files written. With `url`, each begins with a cell that installs the course."""

    def prepared(content: bytes) -> bytes:
        return content if url is None else with_install_cell(content, url)

    solved = lesson_files(NOTEBOOKS / "solutions") if solutions else []
    if solutions and not solved:
        raise ValueError("A handout has no solved lessons.")
    files = {folder / "solutions" / path.name: prepared(path.read_bytes()) for path in solved}
    written = []
    if fresh:
        name = find_name(fresh, lesson_names())
        content = prepared(student_edition(name))
        written.append(write_beside(folder / f"{name}.ipynb", content, "fresh"))
    for name in [] if fresh else lesson_names():
        if not (path := folder / f"{name}.ipynb").exists():
            files[path] = prepared(student_edition(name))
            if (built := NOTEBOOKS / path.name).exists() and was_edited(built.read_bytes()):
                print(f"{built} has been changed. If that is your work, copy it to {folder}.")
    written += write_missing(files)
    for place in filter(lesson_files, (folder, folder / "solutions")):
        written += _put_glossary(place)
    return written


def _put_glossary(folder: Path) -> list[Path]:
    """Lessons link to it by name, so an older one must make way. If typed in, it is kept beside."""
    path, current = folder / f"{GLOSSARY}.ipynb", student_edition(GLOSSARY)
    if path.exists() and built_as(older := path.read_bytes()) != built_as(current):
        if was_edited(older):
            kept = write_beside(path, older, "edited")
            print(f"There is a new glossary. What you typed in {path} is kept as {kept}.")
        path.unlink()
    return write_missing({path: current})
