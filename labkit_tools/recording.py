"""A report's exercises as a handout ships them: recorded results in place of the model answers."""

import ast
import pickle
from copy import deepcopy
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from labkit._engine.paths import EXERCISE_FILES, SOURCES
from labkit.checker.declaration import Exercise, Function
from labkit.checker.diagnosis.evidence import result_of
from labkit.checker.diagnosis.variations import reproducible, varied
from labkit.checker.registry import all_exercises, coursework_among, load_exercises
from labkit.checker.source import name_called

_HEAD = '''"""The checks of a report. They hold recorded results, and no model answers."""

from copy import deepcopy as _deepcopy
from dataclasses import replace as _replace
from functools import partial as _partial
from pickle import loads as _loads

from labkit.checker.comparing import equal as _equal
from labkit.checker.declaration import NotRecorded


def _look_up(calls, *arguments):
    for recorded, result in calls:
        if _equal(arguments, recorded):
            return _deepcopy(result)
    raise NotRecorded


def _with_results(mistakes, name):
    gives = {
        place: _partial(_look_up, list(zip(_CASES[name], results)))
        for place, results in _WRONG[name].items()
    }
    return [_replace(each, gives=gives.get(place)) for place, each in enumerate(mistakes)]

'''


def exercise_files_for_students() -> dict[str, bytes]:
    """What `check` needs of SOURCES, by path in it. A report's exercises are recorded."""
    reports, files = coursework_among(all_exercises()), {}
    for path in [*SOURCES.glob(EXERCISE_FILES), *SOURCES.glob("*/*.checks.po")]:
        is_secret = path.suffix == ".py" and path.name[:2] in reports
        content = recorded_exercises(path).encode() if is_secret else path.read_bytes()
        files[path.relative_to(SOURCES).as_posix()] = content
    return files


def recorded_exercises(path: Path) -> str:
    """The text of a file that judges answers as `path` does, but holds no code that answers them.

    Write it in the handout under the same name. Raises ValueError if the file cannot be recorded.
    """
    home = vars(load_exercises(path))
    exercises = {n: e for n, e in all_exercises().items() if e.model.__globals__ is home}
    if lessons := [name for name, exercise in exercises.items() if not exercise.coursework]:
        raise ValueError(f"{path.name}: {lessons[0]} is not coursework, so `use` needs its model.")
    tree = ast.parse(path.read_bytes())
    models = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name in exercises]
    secret = set(exercises) | _remove_wrong_answers(tree)
    for model in models:
        secret |= _names(*model.body)
        _remove_model(model, exercises[model.name])

    needed = _names(*models)
    kept: list[ast.stmt] = []
    for node in reversed(tree.body):
        defined = {getattr(node, "name", "")} | _names(*getattr(node, "targets", []))
        if node in models or isinstance(node, ast.Import | ast.ImportFrom):
            kept.insert(0, node)
        elif defined & needed:
            needed |= _names(node)
            kept.insert(0, node)
    functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    if leaked := sorted(needed & secret & functions):
        raise ValueError(
            f"{path.name}: {leaked[0]} is part of an answer, so a handout cannot hold it. Do not "
            "call it from `accepts`, `normalize`, `symptom` or `only_when`."
        )
    cases = {name: exercise.cases for name, exercise in exercises.items()}
    wrong = {name: _wrong_results(exercise) for name, exercise in exercises.items()}
    data = pickle.dumps((cases, _calls(exercises, home), wrong), protocol=4)
    line = f"_CASES, _CALLS, _WRONG = _loads({data!r})"
    return "\n".join([_HEAD, line, ast.unparse(ast.Module(kept, [])), ""])


def _remove_wrong_answers(tree: ast.Module) -> set[str]:
    """Take `edit` and `gives` out of every `Mistake`, and return the names that they used."""
    removed: list[ast.AST] = []
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Call) and name_called(node) == "Mistake":
            later = zip(("gives", "symptom", "only_when", "edit"), node.args[2:], strict=False)
            named = [*(ast.keyword(*pair) for pair in later), *node.keywords]
            removed += [part for part in named if part.arg in ("edit", "gives")]
            node.args, node.keywords = node.args[:2], [k for k in named if k not in removed]
    return _names(*removed)


def _remove_model(model: ast.FunctionDef, exercise: Exercise) -> None:
    name, arguments = exercise.name, ", ".join(exercise.parameters)
    docstring = model.body[:1] if ast.get_docstring(model) else []
    model.body = docstring + ast.parse(f"return _look_up(_CALLS[{name!r}], {arguments})").body
    for part in (n for each in model.decorator_list for n in getattr(each, "keywords", [])):
        code = {
            "cases": f"lambda random: _CASES[{name!r}]",
            "mistakes": f"_with_results({ast.unparse(part.value)}, {name!r})",
        }
        if part.arg in code:
            part.value = ast.parse(code[part.arg], mode="eval").body


def _calls(exercises: dict[str, Exercise], home: dict[str, Any]) -> dict[str, list[Any]]:
    """For each model, `(arguments, result)` on its cases, and for the other models' calls to it."""
    calls: dict[str, list[Any]] = {name: [] for name in exercises}
    namespace = dict(home)

    def record(name: str, model: Function, *arguments: Any, **named: Any) -> Any:
        result = model(*arguments, **named)
        given = (*arguments, *(named[n] for n in exercises[name].parameters if n in named))
        calls[name].append(deepcopy((given, result)))
        return result

    for name, exercise in exercises.items():
        model = FunctionType(exercise.model.__code__, namespace, name, exercise.model.__defaults__)
        namespace[name] = partial(record, name, model)
    for name, exercise in exercises.items():
        for case in exercise.cases:
            namespace[name](*case)
    return calls


def _wrong_results(exercise: Exercise) -> dict[int, list[Any]]:
    """By a mistake's place in the list, its result on each case. An error gives None."""
    with np.errstate(all="ignore"):
        return {
            place: [result_of(varied(exercise, mistake), case) for case in exercise.cases]
            for place, mistake in enumerate(exercise.mistakes)
            if mistake in reproducible(exercise)
        }


def _names(*nodes: ast.AST) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}
