"""What a file's name says about who handed it in."""

import hashlib
import re
from functools import cache

from labkit._engine.language import LANGUAGES
from labkit._engine.paths import SOURCES

NOTEBOOK_SUFFIX = re.compile(r"\.ipynb( ?\(\d+\))?(\.txt|\.json)?$", re.I)  # as browsers rename it
MOODLE = re.compile(r"^(?P<name>.+?)_(?P<id>\d+)_assignsubmission_((file|onlinetext)_?)?")
PLATFORMS = [
    MOODLE,
    # Blackboard, in any language: TITLE_USER_attempt_DATE. Both parts may hold underscores.
    re.compile(r"^(?P<id>[^_]*_(?P<name>.+?))_[^\W\d_]+_\d{4}(-\d\d){5}"),
    # Canvas, with anonymous marking and without. A year is no student's id.
    re.compile(r"^(LATE_)?(?P<name>anon_(LATE_)?(?P<id>[A-Za-z0-9]{5}))_"),
    re.compile(r"^(?P<name>[^\W_][^\s_]*)_(LATE_)?(?P<id>(?!20\d\d_)\d{3,})_\d{4,}_"),
]
VERSION = re.compile(
    r"^(copy of|copie de) |( ?\(\d+\)|[ _-]{1,3}(copy ?\d*|copie|fresh\d*|final|new|old|v\d+))$"
)
LONGEST_PART = 60  # bytes of a page's name, for each of its three parts


def platform_name(file: str) -> re.Match[str] | None:
    """The student's name, where a learning platform has put it in the path."""
    matches = (platform.search(part) for part in file.split("/") for platform in PLATFORMS)
    return next(filter(None, matches), None)


def student_of(file: str) -> str:
    """What the names of one student's versions have in common. Empty if they name nobody."""
    if match := platform_name(file):
        return match["id"]
    parts = [_without_version(part.casefold()) for part in _parts(file)]
    return "/".join(dict.fromkeys(part for part in parts if part not in _lesson_names()))


def moodle_folder(file: str) -> str:
    """The folder in which Moodle expects this student's feedback, or "" if it is not Moodle's."""
    return match[0] if (match := platform_name(file)) and match.re is MOODLE else ""


def version_order(file: str) -> tuple[bool, bool, str]:
    """Sorts one student's files as ada_old, ada, ada_v9, ada_v10, ada_final."""
    name = re.sub(r"\d+", lambda number: number[0].zfill(20), NOTEBOOK_SUFFIX.sub("", file).lower())
    return name.endswith("final"), not name.endswith("old"), name


def short_name(file: str) -> str:
    """The path without a platform's additions: "Ada Lovelace/05.ipynb"."""
    if match := platform_name(file):
        return f"{match['name']}/{file.rpartition('/')[2].rpartition(match[0])[2].lstrip('_')}"
    return file


def page_name(file: str) -> str:
    """The feedback page's name. It depends only on `file`, never on other submissions."""
    *folders, stem = _parts(short_name(file))
    words = [_shortened("-".join(re.findall(r"\w+", part))) for part in [*folders[-2:], stem]]
    version = re.search(r" \((\d+)\)$", file)  # as `--add` numbers a corrected notebook
    digest = hashlib.sha256(file.encode()).hexdigest()[:8]
    return "-".join(filter(None, [*words, version and f"v{version[1]}", digest])) + ".html"


def _parts(file: str) -> list[str]:
    return [re.sub(r"(?i)\.zip$", "", part) for part in NOTEBOOK_SUFFIX.sub("", file).split("/")]


def _without_version(name: str) -> str:
    for _ in range(3):  # as in "ada_final_v2 (1)"
        name = VERSION.sub("", name)
    return name


@cache
def _lesson_names() -> set[str]:
    """The names of the lessons and the languages. Such a part of a path names no student."""
    return {*LANGUAGES, *(path.stem for path in SOURCES.glob("*.md"))}


def _shortened(text: str) -> str:
    """The two ends of a long `text`, since a person's name is put first or last."""
    data, half = text.encode(), LONGEST_PART // 2
    if len(data) <= LONGEST_PART:
        return text
    return (data[:half] + b"-" + data[-half:]).decode(errors="ignore")
