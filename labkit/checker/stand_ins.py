"""A copy of a student's function that uses model answers for helpers, and draws nothing."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from inspect import unwrap
from types import CellType, FunctionType, ModuleType
from typing import Any

from labkit.checker.declaration import Function
from labkit.checker.muting import muted, muted_builtins, skip_drawing_lines
from labkit.checker.source import global_names


def names_used(function: Function) -> dict[str, Any]:
    """The notebook's names that `function` reads, itself or through helpers; None if undefined."""
    namespace = _namespace(function)
    found: dict[str, Any] = {}
    waiting: list[Any] = [function]
    seen = set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen or not callable(value):
            continue
        seen.add(id(value))
        waiting += _wrapped_in(value)
        if isinstance(value, FunctionType) and value.__globals__ is namespace:
            names = {name: namespace.get(name) for name in global_names(value.__code__)}
            found |= names
            waiting += names.values()
    return found


def copy_with(
    function: Function, stand_ins: Mapping[str, Function], *, drawing: bool = False
) -> Function:
    """A copy of `function` in which `stand_ins` take the place of the helpers with their names.

    Unless `drawing`, it also draws nothing, never pauses, and has its own copies of the notebook's
    arrays, lists and models. The notebook is left as it was.
    """
    original = _namespace(function)
    namespace = dict(original)
    copies: dict[int, Any] = {  # so that another name for a helper leads to its stand-in too
        id(original[name]): model
        for name, model in stand_ins.items()
        if callable(original.get(name))
    }
    copies.pop(id(function), None)
    data: dict[int, Any] = {}  # so that two names for one list are still one list

    def copy(value: Any) -> Any:
        if id(value) in copies:
            return copies[id(value)]
        if not drawing and (silent := muted(value)) is not value:
            return silent
        if not callable(value):
            return value if drawing else _own_copy(value, data)
        if _namespace(value) is not original or hasattr(value, "students"):
            return value
        if isinstance(value, partial):
            return partial(copy(value.func), *value.args, **value.keywords)
        if not isinstance(value, FunctionType):
            return value
        scope = namespace if value.__globals__ is original else value.__globals__
        new = _copy_function(value, scope, copy, copies)
        if not drawing:
            new.__code__ = skip_drawing_lines(value)
        return new

    if not drawing:
        namespace["__builtins__"] = muted_builtins()
    namespace |= {name: copy(original[name]) for name in names_used(function) if name in original}
    namespace |= stand_ins
    return copy(function)


def _own_copy(value: Any, copied: dict[int, Any]) -> Any:
    try:
        return value if isinstance(value, ModuleType) else deepcopy(value, copied)
    except Exception:  # it holds something like a lock
        return value


def _copy_function(
    function: FunctionType,
    scope: dict[str, Any],
    copy: Callable[[Any], Any],
    copies: dict[int, Any],
) -> FunctionType:
    cells = tuple(CellType() for _ in function.__closure__ or ())
    new = FunctionType(function.__code__, scope, function.__name__, None, cells)
    copies[id(function)] = new  # stored first, since its parts may refer back to it
    new.__defaults__ = function.__defaults__ and tuple(map(copy, function.__defaults__))
    new.__kwdefaults__, new.__doc__ = function.__kwdefaults__, function.__doc__
    vars(new).update({name: copy(value) for name, value in vars(function).items()})
    for cell, old in zip(cells, function.__closure__ or (), strict=True):
        if old != CellType():
            cell.cell_contents = copy(old.cell_contents)
    return new


def _namespace(function: Function) -> dict[str, Any]:
    """The variables of the notebook in which `function` was written, under any decorators."""
    inner = unwrap(function.func if isinstance(function, partial) else function)
    return getattr(inner, "__globals__", {})


def _wrapped_in(function: Function) -> list[Any]:
    if hasattr(function, "students"):  # `use` returned it, so its helpers are already chosen
        return []
    if isinstance(function, partial):
        return [function.func]
    cells = [cell for cell in getattr(function, "__closure__", None) or () if cell != CellType()]
    return [getattr(function, "__wrapped__", None), *(cell.cell_contents for cell in cells)]
