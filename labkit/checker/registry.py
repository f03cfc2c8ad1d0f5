"""The exercises that are known: the course's own, and those of any file that was imported."""

import sys
import threading
import traceback
from collections.abc import Callable, Container, Iterable
from functools import cache
from importlib.machinery import ModuleSpec
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from labkit._engine.paths import EXERCISE_FILES, SOURCES
from labkit.checker.declaration import Exercise, Function
from labkit.checker.declaration_checks import check_model, checked_declaration

Model = TypeVar("Model", bound=Function)


class _Entry(NamedTuple):
    exercise: Exercise
    file: Path | None  # None for a notebook's cell
    run: ModuleSpec | None  # which run of the file: Python makes a new spec for each


_declared: dict[str, _Entry] = {}
_loaded: dict[Path, tuple[bytes, ModuleType]] = {}
_loading = threading.RLock()


def exercise(*misplaced: object, **details: Any) -> Callable[[Model], Model]:
    """Declare the decorated function to be the model answer of an exercise.

    `cases(random)` gives tuples of arguments; `hints` and the other `details` are `Exercise`'s
    fields. Running a cell again, or reloading a file, replaces what it declared before.
    """
    if misplaced:
        raise ValueError("Name each part: `@exercise(cases=lambda random: [...], hints=[...])`.")

    def declare(model: Model) -> Model:
        declared = checked_declaration(model, details)
        path = model.__globals__.get("__file__")
        entry = _Entry(declared, path and Path(path).resolve(), model.__globals__.get("__spec__"))
        if entry.file not in _course_files():
            _load_course()  # first, so that a clash of names is reported for the new exercise
        _register(entry)
        return model

    return declare


def all_exercises() -> dict[str, Exercise]:
    """Every exercise by name: the course's in its order, then the others as they were declared."""
    _load_course()
    place = {file: number for number, file in enumerate(_course_files())}
    entries = sorted(_declared.values(), key=lambda entry: place.get(entry.file, len(place)))
    return {entry.exercise.name: entry.exercise for entry in entries}


def marked_exercises() -> dict[str, Exercise]:
    """Those of `all_exercises` that count towards a total."""
    return {name: each for name, each in all_exercises().items() if not each.practice}


def counted_exercises(
    lessons: Container[str], defined: Container[str], without: Container[str] = ()
) -> list[str]:
    """The exercises that make up the total of a notebook of these `lessons`.

    `defined` are the names that it defines, and `without` those that its edition leaves out.
    """
    return [
        name
        for name, each in marked_exercises().items()
        if each.lesson in lessons and name not in without and (name in defined or not each.added)
    ]


def coursework_among(names: Iterable[str]) -> set[str]:
    """The coursework that these exercises belong to. Lessons' exercises among them are ignored."""
    exercises = all_exercises()
    return {exercises[name].lesson for name in names if exercises[name].coursework}


def exercises_before(exercise: Exercise) -> list[Exercise]:
    """The earlier exercises that an answer may call: those of its lesson and of `builds_on`."""
    earlier = takewhile(lambda other: other.name != exercise.name, all_exercises().values())
    return [other for other in earlier if other.lesson in (exercise.lesson, *exercise.builds_on)]


def load_exercises(path: str | Path) -> ModuleType:
    """Run a file of exercises, unless it is unchanged since it was last loaded.

    Its name need not be one that `import` accepts. Raises ValueError if it cannot be used.
    """
    file = Path(path).resolve()
    if not file.is_file():
        raise ValueError(f"There is no file {path}. Give the Python file with the exercises.")
    if file.suffix.lower() != ".py":
        raise ValueError(f"{path} is not a Python file. Exercises are declared in a .py file.")
    with _loading:
        return _run_file(file, file.read_bytes())


def check_usable(exercise: Exercise) -> None:
    """Raise ValueError if an exercise from outside the course cannot judge answers."""
    if _declared[exercise.name].file not in _course_files():
        check_model(exercise)


def _run_file(file: Path, source: bytes) -> ModuleType:
    if file in _loaded and _loaded[file][0] == source:
        return _loaded[file][1]
    module = ModuleType(f"labkit_exercises_{file.stem}")
    module.__file__, module.__spec__ = str(file), ModuleSpec(module.__name__, None)
    sys.modules[module.__name__] = module
    _loaded.pop(file, None)
    _forget(file)
    try:
        exec(compile(source, file, "exec"), vars(module))
        for entry in [entry for entry in _declared.values() if entry.file == file]:
            check_usable(entry.exercise)
    except (Exception, SystemExit) as error:
        _forget(file)
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f[0] == str(file)]
        place = f"{file.name}, line {lines[-1]}" if lines else file.name
        raise ValueError(f"{place}: {type(error).__name__}: {error}") from error
    if not any(entry.file == file for entry in _declared.values()):
        raise ValueError(f"{file.name} declares no exercise. Put `@exercise(...)` on a function.")
    _loaded[file] = source, module
    return module


@cache
def _course_files() -> list[Path | None]:
    return [*sorted(file.resolve() for file in SOURCES.glob(EXERCISE_FILES))]


def _load_course() -> None:
    for file in _course_files():
        if file and file not in _loaded:
            load_exercises(file)


def _forget(file: Path) -> None:
    for name in [name for name, entry in _declared.items() if entry.file == file]:
        del _declared[name]


def _register(new: _Entry) -> None:
    name = new.exercise.name
    if new.file and any(e.file == new.file and e.run is not new.run for e in _declared.values()):
        _forget(new.file)
    old = _declared.get(name)
    if old and (old.file != new.file or new.run):  # a cell or `%run` may declare it again
        place = old.file.name if old.file else "this notebook"
        raise ValueError(f"There is already an exercise named {name}, in {place}. Rename yours.")
    _declared[name] = new
