"""Substitutes that let a function run as if it drew nothing and never paused.

A check calls a function many times, on inputs that no figure was meant for.
"""

import ast
import builtins
import io
import time
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from labkit.checker.source import definition_of

DRAWING = ("matplotlib", "pylab", "seaborn", "IPython", "ipywidgets", "labkit.plots")
HOLD_DRAWING = ("labkit", "time")  # `labkit.plots` and `time.sleep` are reached through these


class _Nothing:
    """Takes the place of pyplot, a figure or its axes. Every attribute and call does nothing."""

    def __getattr__(self, name: str) -> "_Nothing":
        if name.startswith("__") or name == "students":
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> "_Nothing":
        return self

    __getitem__ = __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Any:
        return iter(())


class _MutedModule:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if _draws(f"{self._module.__name__}.{name}"):
            return _Nothing()
        return muted(getattr(self._module, name))


def _draws(module: str) -> bool:
    return any(f"{module}.".startswith(f"{name}.") for name in DRAWING)


def muted(value: Any) -> Any:
    """`value`, or a substitute if it draws, pauses, is an open file or a random generator."""
    if isinstance(value, np.random.Generator):
        return np.random.default_rng(0)
    is_module = isinstance(value, ModuleType)
    home = value.__name__ if is_module else getattr(value, "__module__", None)
    if value is time.sleep or isinstance(value, io.IOBase) or _draws(str(home)):
        return _Nothing()
    return _MutedModule(value) if is_module and home in HOLD_DRAWING else value


def _muted_import(name: str, *details: Any, **named: Any) -> Any:
    return _Nothing() if _draws(name) else muted(__import__(name, *details, **named))


def muted_builtins() -> dict[str, Any]:
    return vars(builtins) | {
        "__import__": _muted_import,
        "display": _Nothing(),
        "input": lambda *prompt: builtins.input(*prompt),  # looked up late: each check replaces it
        "_Muted": _Nothing,
    }


def skip_drawing_lines(function: FunctionType) -> CodeType:
    """The function's code, changed so that a line that only draws is skipped whole.

    Its arguments could fail: `plt.scatter(X[:, 0], X[:, 1])` does when X has one column.
    """
    code = function.__code__
    values = [function.__globals__.get(name) for name in code.co_names]
    draws = any(map(_draws, code.co_names)) or any(muted(value) is not value for value in values)
    if code.co_freevars or hasattr(function, "__wrapped__") or not draws:
        return code
    if not (tree := definition_of(function)):
        return code
    module = ast.fix_missing_locations(ast.Module([_SkipDrawing().visit(tree)], []))
    constants = compile(module, code.co_filename, "exec").co_consts
    return next(c for c in constants if isinstance(c, CodeType) and c.co_name == tree.name)


class _SkipDrawing(ast.NodeTransformer):
    def skip(self, line: Any) -> Any:
        """`a, b = f(x).g()` becomes `if f is muted: a = b = f`, or else stays as it is."""
        if not isinstance(call := line.value, ast.Call):
            return line
        while inner := [node for node in ast.walk(call.func) if isinstance(node, ast.Call)]:
            call = inner[0]
        names: list[Any] = [
            node
            for node in ast.walk(line)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if node not in ast.walk(line.value)
        ]
        is_muted = ast.Call(
            ast.Name("isinstance", ast.Load()), [call.func, ast.Name("_Muted", ast.Load())], []
        )
        skip: Any = ast.Assign(names, call.func) if names else ast.Pass()
        return ast.copy_location(ast.If(is_muted, [skip], [line]), line)

    visit_Assign = visit_Expr = skip  # type: ignore[assignment]
