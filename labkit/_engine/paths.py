"""Where the data and the notebooks are: inside the package if installed, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent
DATA = COURSE / "data"
NOTEBOOKS = COURSE / "notebooks"
SOURCES = NOTEBOOKS / "source"
TRANSLATIONS = _PACKAGE / "translations"  # of the code's texts; a notebook's are in SOURCES
EXERCISE_FILES = "[0-9][0-9]_*.py"  # in SOURCES, beside their lessons
