"""Giving a student's folder the notebooks that it lacks."""

from pathlib import Path

from labkit._engine.language import current_language, say
from labkit._engine.paths import NOTEBOOKS
from labkit_tools.fingerprint import built_as, was_edited
from labkit_tools.install_cell import with_install_cell
from labkit_tools.lessons import (
    GLOSSARY,
    find_name,
    folder_for,
    lesson_files,
    lesson_names,
    student_edition,
)
from labkit_tools.workspace import write_beside, write_missing


def copy(folder: Path, fresh: str | None, solutions: bool, install_from: str | None) -> None:
    had_lessons = not fresh and lesson_files(folder_for(current_language(), folder))
    written = copy_notebooks(folder, current_language(), fresh, solutions, install_from)
    for path in written:
        print(say("Wrote {file}", file=path))
    if not written:
        print(say("Every lesson is there already. For a clean copy, add --fresh and its number."))
    if install_from and had_lessons:
        print("No install cell was added to the lessons that were there. Use an empty folder.")


def copy_notebooks(
    folder: Path,
    language: str,
    fresh: str | None = None,
    solutions: bool = False,
    url: str | None = None,
) -> list[Path]:
    """Return the files written. With `url`, each begins with a cell that installs the course."""

    def prepared(content: bytes) -> bytes:
        return content if url is None else with_install_cell(content, url)

    if not (names := lesson_names(language)):
        raise ValueError(f"This handout has no notebooks in the language {language}.")
    folder, written = folder_for(language, folder), []
    files = (
        {path: prepared(each) for path, each in _solutions(folder, language).items()}
        if solutions
        else {}
    )
    if fresh:
        name = find_name(fresh, names)
        content = prepared(student_edition(name, language))
        written.append(write_beside(folder / f"{name}.ipynb", content, "fresh"))
    for name in [] if fresh else names:
        if not (path := folder / f"{name}.ipynb").exists():
            files[path] = prepared(student_edition(name, language))
            built = folder_for(language, NOTEBOOKS) / path.name
            if built.exists() and was_edited(built.read_bytes()):
                print(
                    say(
                        "{file} has been changed. If that is your work, copy it to {folder}.",
                        file=built,
                        folder=folder,
                    )
                )
    written += write_missing(files)
    for place in filter(lesson_files, (folder, folder / "solutions")):
        written += _put_glossary(place, language)
    return written


def _solutions(folder: Path, language: str) -> dict[Path, bytes]:
    from labkit_tools.build import solved_with_outputs  # a handout does not have these modules
    from labkit_tools.editions import as_file

    paths = (folder / "solutions" / each.name for each in lesson_files(NOTEBOOKS / "solutions"))
    missing = [path for path in paths if not path.exists()]
    return {path: as_file(solved_with_outputs(path.stem, language)) for path in missing}


def _put_glossary(folder: Path, language: str) -> list[Path]:
    """Replace an older glossary, since lessons link to its name. Keep a copy if it was edited."""
    path, current = folder / f"{GLOSSARY}.ipynb", student_edition(GLOSSARY, language)
    if path.exists() and built_as(older := path.read_bytes()) != built_as(current):
        if was_edited(older):
            kept = write_beside(path, older, "edited")
            print(
                say("There is a new glossary. What you typed in it is kept as {file}.", file=kept)
            )
        path.unlink()
    return write_missing({path: current})
