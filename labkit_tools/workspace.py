"""A student's own folder of notebooks. Nothing here ever writes over an existing file."""

from itertools import count
from pathlib import Path

from labkit_tools.lessons import lesson_files


def copy_missing(source: Path, folder: Path) -> list[Path]:
    """Copy the lessons of `source` that `folder` lacks, and return the new files."""
    lessons = lesson_files(source)
    return [folder / file.name for file in lessons if _copy_if_absent(file, folder / file.name)]


def copy_fresh(lesson: Path, folder: Path, word: str = "fresh") -> Path:
    """Copy `lesson` into `folder` under a name that is not taken yet."""
    names = (f"{lesson.stem}_{word}{n if n > 1 else ''}{lesson.suffix}" for n in count(1))
    return next(folder / name for name in names if _copy_if_absent(lesson, folder / name))


def _copy_if_absent(source: Path, target: Path) -> bool:
    content = source.read_bytes()
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        target.unlink()  # half a notebook would be taken for the student's work ever after
        raise
    return True
