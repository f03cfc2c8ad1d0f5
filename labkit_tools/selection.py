"""The part of the course that a handout or a quiz covers: notebooks, plans and skipped exercises.

A plan is a text file. Each of its lines is one of these, and # begins a comment:

    03                    a notebook, to do in class
    03 homework           a notebook to do at home
    03 homework from 6    its section 6 and all that follows are homework
    skip NAME NAME        exercises that are supplied solved
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labkit._engine.paths import SOURCES
from labkit.checker.registry import all_exercises
from labkit_tools.lessons import find_lesson

PLANS = SOURCES / "plans"
LARGEST_PLAN = 100_000  # bytes
NOTEBOOK_LINE = re.compile(r"([\w.]+)( homework( from( section)? (\d+))?)?")


@dataclass
class Selection:
    sources: list[Path] = field(default_factory=list)  # the notebooks' .md files, in order
    homework: dict[Path, int] = field(default_factory=dict)  # from which section; 0 for all of it
    skipped: list[str] = field(default_factory=list)


def select(words: Sequence[str], skip: Sequence[str] = ()) -> Selection:
    """Each of `words` is a notebook's number, the name of one of the course's plans, or a file."""
    selection = Selection(skipped=[name for word in skip for name in _words(word)])
    for word in words:
        plan = next(filter(Path.is_file, [PLANS / f"{word.lower()}.txt", Path(word)]), None)
        if plan and plan.suffix not in (".ipynb", ".md"):
            _read_plan(plan, selection)
            continue
        if not re.match(r"\d", Path(word).name):
            plans = ", ".join(sorted(path.stem for path in PLANS.glob("*.txt")))
            raise ValueError(f"{word!r} is no notebook's number, no file and none of {plans}.")
        selection.sources.append(find_lesson(word, SOURCES, ".md"))
    selection.sources = sorted(set(selection.sources))
    if not selection.sources:
        raise ValueError("The plan names no notebook. Give one number on each line, such as 03.")
    lessons = {source.stem[:2] for source in selection.sources}
    names = [name for name, exercise in all_exercises().items() if exercise.lesson in lessons]
    if unknown := [name for name in selection.skipped if name not in names]:
        raise ValueError(
            f"There is no {unknown[0]} to skip. The exercises are: {', '.join(names)}."
        )
    return selection


def _read_plan(plan: Path, selection: Selection) -> None:
    if plan.stat().st_size > LARGEST_PLAN:
        raise ValueError(f"{plan} is too large to be a plan, which is a short text file.")
    for number, line in enumerate(plan.read_text("utf-8-sig", "replace").splitlines(), 1):
        try:
            _read_line(_words(line.partition("#")[0]), selection)
        except ValueError as error:
            raise ValueError(f"{plan}, line {number}: {error}") from None


def _read_line(words: list[str], selection: Selection) -> None:
    if not words or words[0].lower() == "skip":
        selection.skipped += words[1:]
        return
    if not (found := NOTEBOOK_LINE.fullmatch(" ".join(words).lower())):
        raise ValueError(
            "write `03`, `03 homework`, `03 homework from 6` or `skip NAME`, or begin a comment "
            "with #. Save the file as UTF-8."
        )
    selection.sources.append(source := find_lesson(found[1], SOURCES, ".md"))
    if found[2]:
        selection.homework[source] = section = int(found[5] or 0)
        if section and f"\n## {section}. " not in source.read_text("utf-8"):
            raise ValueError(f"{source.stem} has no section {section}.")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;:]+", text)
