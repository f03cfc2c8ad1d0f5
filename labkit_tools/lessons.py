"""Finding the notebooks. The whole course builds them from sources; a handout has them built."""

import re
from pathlib import Path

from labkit._engine.language import refusal
from labkit._engine.paths import NOTEBOOKS, SOURCES

GLOSSARY = "glossary"
# A folder for each language. The files are .json, not .ipynb, so that nobody types in one.
HANDED_OUT = NOTEBOOKS / "handed-out"


def lesson_names(language: str = "*") -> list[str]:
    """The lessons' names, such as "03_pca", in order. A name like "03_pca copy" is left out."""
    files = [*SOURCES.glob("*.md"), *HANDED_OUT.glob(f"{language}/*.json")]
    return sorted({file.stem for file in files if re.fullmatch(r"\d\d_\w+", file.stem)})


def default_language() -> str:
    """English, unless this is a handout in another language."""
    return next((path.name for path in HANDED_OUT.glob("??") if path.name != "en"), "en")


def folder_for(language: str, folder: Path) -> Path:
    """A translated notebook has the name of the English one, so it needs a folder of its own."""
    return folder if language == "en" else folder / language


def lesson_files(folder: Path, suffix: str = ".ipynb") -> list[Path]:
    """The lessons in `folder`, in order."""
    return list(filter(Path.exists, (folder / f"{name}{suffix}" for name in lesson_names())))


def student_edition(name: str, language: str = "en") -> bytes:
    """A lesson or the glossary with nothing typed in, whatever was done to notebooks/*.ipynb."""
    if not (source := SOURCES / f"{name}.md").exists():
        return (HANDED_OUT / language / f"{name}.json").read_bytes()
    from labkit_tools.editions import as_file, edition  # a handout does not have this module

    return as_file(edition(source, solved=False, language=language))


def is_coursework(source: Path) -> bool:
    """Whether `source` asks for numbered written answers, as a report does and no lesson."""
    return '<!-- #region tags=["answer"] -->' in source.read_text(encoding="utf-8")


def solved_edition(source: Path) -> Path:
    """The solved notebook's path. Coursework stays out of `solutions`, which students may see."""
    folder = "instructors" if is_coursework(source) else "solutions"
    return source.parent.parent / folder / f"{source.stem}.ipynb"


def find_name(wanted: str, names: list[str]) -> str:
    """The one of `names` that `wanted` means: "3", "03", "03_pca" or "03_pca.ipynb"."""
    for name in names:
        if Path(wanted).stem.zfill(2).lower() in (name[:2], name):
            return name
    raise refusal(
        "There is no lesson {wanted!r}. Give the number of one of: {names}.",
        wanted=wanted,
        names=", ".join(names),
    )


def find_lesson(wanted: str, folder: Path, suffix: str = ".ipynb") -> Path:
    names = [path.stem for path in lesson_files(folder, suffix)]
    return folder / f"{find_name(wanted, names)}{suffix}"
