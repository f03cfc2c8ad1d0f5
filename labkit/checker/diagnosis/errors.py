"""An error, with the rule of Python that it broke if the failing line's own values show which."""

import ast
import builtins
from typing import Any

import numpy as np

from labkit.checker.comparing import is_ragged
from labkit.checker.diagnosis.evidence import Finding, finding, plainest_failure
from labkit.checker.diagnosis.facts import Line, lines_of
from labkit.checker.registry import exercises_before
from labkit.checker.source import name_called
from labkit.checker.trial import Trial

Rule = tuple[str, str, str]  # the mistake's name, its title, and the details


def plainest_error(trial: Trial) -> Finding | None:
    failure = plainest_failure(trial)
    if (error := failure.outcome.error) is None:
        return None
    lines = lines_of(trial.function, failure)
    rule = lines and (_wrong_call(trial, lines) or _broken_rule(error, lines[-1]))
    title = f"Your function stops with an error ({type(error).__name__})."
    return finding(*(rule or ("error", title, "")), failure)


def _wrong_call(trial: Trial, lines: list[Line]) -> Rule | None:
    """An error inside an earlier exercise. That one passes, or its model would have run."""
    earlier = {each.name for each in exercises_before(trial.exercise)} - set(lines[0].variables)
    if not lines[1:] or lines[1].function not in earlier:
        return None
    title = "The error arises inside an earlier function, which passes its own check."
    return "wrong-call", title, f"Look at the values that line {lines[0].number} passes on."


def _broken_rule(error: BaseException, line: Line) -> Rule | None:
    node = line.node
    if isinstance(error, NotImplementedError) and isinstance(node, ast.Raise):
        title = "Your code reaches the line `raise NotImplementedError`."
        return "leftover-raise", title, "Delete that line."
    if isinstance(error, NameError) and isinstance(node, ast.Name):
        return _no_value(node.id, error, line)
    if isinstance(error, TypeError) and isinstance(getattr(node, "op", None), ast.BitXor):
        return "caret-for-power", "`^` is not a power in Python.", "A square is `x ** 2`."
    if "truth value of an" in str(error):
        details = (
            "`if`, `while`, `and`, `or`, `max` and `min` compare single values. For arrays there "
            "are `np.array_equal`, `.any()`, `.all()`, `&`, `np.maximum` and `.max()`."
        )
        return "array-as-condition", "Python needs one True or False, and gets an array.", details
    sizes = list(line.operands.values())
    is_new_array = name_called(node) in ("zeros", "ones", "empty") and len(node.args) > 1
    if is_new_array and len(sizes) and all(isinstance(size, int | np.integer) for size in sizes):
        title = "A shape needs its own pair of brackets."
        return "shape-not-a-tuple", title, "Write `np.zeros((a, b))`, not `np.zeros(a, b)`."
    rules = (_wrong_type(error, line, code, value) for code, value in line.operands.items())
    return next(filter(None, rules), None)


def _no_value(name: str, error: NameError, line: Line) -> Rule:
    if isinstance(error, UnboundLocalError):
        details = f"On this input, no line has given `{name}` a value yet."
        if callable(line.notebook.get(name, getattr(builtins, name, None))):
            details = f"Your variable `{name}` hides the function `{name}`. Rename the variable."
        return "variable-not-set", "A variable is read before it has a value.", details
    if name in ("np", "numpy", "math", "random", "Counter"):
        imports = {"np": "import numpy as np", "Counter": "from collections import Counter"}
        details = f"Write `{imports.get(name, f'import {name}')}` above your function."
        return "missing-import", "An import is missing.", details
    names = ", ".join(f"`{other}`" for other in line.variables if other.isidentifier())
    details = f"At that line, your function has {names}. Use one of them, or define `{name}` first."
    return "undefined-name", "A name is not defined.", details


def _wrong_type(error: BaseException, line: Line, code: str, value: Any) -> Rule | None:
    """The rule that `code`, an operand of the failing operation, breaks by its type."""
    node = line.node
    is_indexed = isinstance(node, ast.Subscript) and ast.unparse(node.value) == code
    is_arithmetic = isinstance(node, ast.BinOp | ast.UnaryOp | ast.AugAssign)
    if isinstance(node, ast.Call) and ast.unparse(node.func) == code:
        details = f"`{code}` is a value. An index takes square brackets, and a product needs `*`."
        if hasattr(builtins, code) or code.endswith("random.seed"):
            details = (
                f"A line `{code} = ...` has stored a value under that name. Give the value another "
                "name. If that line is outside your function, restart the kernel too."
            )
        return "value-called", "Round brackets follow something that is not a function.", details
    if callable(value) and (is_indexed or is_arithmetic or isinstance(node, ast.Attribute)):
        details = f"`{code}` is a function. To call it, put round brackets after it."
        return "method-not-called", "A function is named but not called.", details
    is_index = isinstance(node, ast.Subscript) and not is_indexed and "integer" in str(error)
    if isinstance(value, float) and (is_index or "interpreted as an integer" in str(error)):
        details = f"`{code}` is of type float, and Python refuses even 3.0 there."
        return "float-for-integer", "A size or an index must be an integer.", details
    if is_arithmetic and is_ragged(value):
        details = f"The items of `{code}` differ in shape. Take one item, or loop over the items."
        return "list-of-arrays", "Arithmetic does not work on a whole list of arrays.", details
    return None
