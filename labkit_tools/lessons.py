"""Finding lessons by their number."""

from pathlib import Path


def lesson_files(folder: Path, suffix: str = ".ipynb") -> list[Path]:
    """The numbered lessons in `folder`, in order."""
    return sorted(folder.glob(f"[0-9][0-9]_*{suffix}"))


def find_lesson(wanted: str, folder: Path, suffix: str = ".ipynb") -> Path:
    """The lesson that `wanted` names: "3", "03", "03_pca" or "03_pca.ipynb"."""
    lessons = lesson_files(folder, suffix)
    for lesson in lessons:
        if Path(wanted).stem.zfill(2).lower() in (lesson.stem[:2], lesson.stem):
            return lesson
    names = ", ".join(lesson.stem for lesson in lessons)
    raise ValueError(f"There is no lesson {wanted!r}. Give the number of one of: {names}.")
