"""An error, with the rule of Python that it broke if the failing line's own values show which."""

import ast
import builtins
import re
from typing import Any

import numpy as np

from labkit._engine.language import Sentence, say
from labkit.checker.diagnosis.evidence import Finding, finding, plainest_failure
from labkit.checker.diagnosis.facts import Line, lines_of
from labkit.checker.registry import exercises_before
from labkit.checker.source import name_called
from labkit.checker.trial import Trial

Rule = tuple[str, ...]  # the mistake's name, its first sentence, and those that follow


def plainest_error(trial: Trial) -> Finding | None:
    failure = plainest_failure(trial)
    if (error := failure.outcome.error) is None:
        return None
    lines = lines_of(trial.function, failure)
    rule = lines and (_wrong_call(trial, lines) or _broken_rule(error, lines[-1]))
    plain = Sentence("Your function stops with an error ({type}).", type=type(error).__name__)
    name, text, *more = rule or ("error", plain)
    return finding(name, text, failure, *more)


def _wrong_call(trial: Trial, lines: list[Line]) -> Rule | None:
    """An error inside an earlier exercise. That function is right, or its model would have run."""
    earlier = {each.name for each in exercises_before(trial.exercise)} - set(lines[0].variables)
    if not lines[1:] or lines[1].function not in earlier:
        return None
    text = Sentence("The error arises inside an earlier function, which passes its own check.")
    return "wrong-call", text, say("Look at the values that line {n} passes on.", n=lines[0].number)


def _broken_rule(error: BaseException, line: Line) -> Rule | None:
    node = line.node
    if isinstance(error, NotImplementedError) and isinstance(node, ast.Raise):
        text = Sentence("Your code reaches the line `raise NotImplementedError`. Delete that line.")
        return "leftover-raise", text
    if isinstance(error, NameError) and isinstance(node, ast.Name):
        return _no_value(node.id, error, line)
    if isinstance(error, TypeError) and isinstance(getattr(node, "op", None), ast.BitXor):
        return "caret-for-power", Sentence("`^` is not a power in Python. A square is `x ** 2`.")
    if "truth value of an" in str(error):
        why = say("Its own `if`, `and`, `or`, `not`, `min` and `max` do not work entry by entry.")
        text = Sentence("Python needs one True or False, and gets an array.")
        return "array-as-condition", text, why
    if isinstance(node, ast.Subscript) and re.search("out of (bounds|range)", str(error)):
        text = Sentence("An index is out of range. It must be less than the length.")
        return "index-out-of-range", text
    sizes = list(line.operands.values())
    is_new_array = name_called(node) in ("zeros", "ones", "empty") and len(node.args) > 1
    if is_new_array and len(sizes) and all(isinstance(size, int | np.integer) for size in sizes):
        return "shape-not-a-tuple", Sentence("A shape needs its own pair of brackets: `(a, b)`.")
    rules = (_wrong_type(error, line, code, value) for code, value in line.operands.items())
    return next(filter(None, rules), None)


def _no_value(name: str, error: NameError, line: Line) -> Rule:
    if isinstance(error, UnboundLocalError):
        why = say("On this input, no line has given `{name}` a value yet.", name=name)
        if f"{name}(" in line.text and callable(line.notebook.get(name, vars(builtins).get(name))):
            why = say("Your variable `{f}` hides the function `{f}`. Rename the variable.", f=name)
        return "variable-not-set", Sentence("A variable is read before it has a value."), why
    if name in ("np", "numpy", "math", "random", "Counter"):
        imports = {"np": "import numpy as np", "Counter": "from collections import Counter"}
        text = say("Write `{code}` above your function.", code=imports.get(name, f"import {name}"))
        return "missing-import", Sentence("An import is missing."), text
    names = ", ".join(f"`{other}`" for other in line.variables if other.isidentifier())
    known = say("At that line, your function has {names}.", names=names)
    return "undefined-name", Sentence("A name is not defined."), known


def _wrong_type(error: BaseException, line: Line, code: str, value: Any) -> Rule | None:
    """The rule that `code`, an operand of the failing operation, breaks by its type."""
    node = line.node
    is_indexed = isinstance(node, ast.Subscript) and ast.unparse(node.value) == code
    if isinstance(node, ast.Call) and ast.unparse(node.func) == code:
        why = Sentence("`{f}` is a value. An index takes square brackets, and a product needs `*`.")
        if hasattr(builtins, code) or code.endswith("random.seed"):
            why = Sentence(
                "A line `{f} = ...` has stored a value under that name. Give the value another "
                "name. If that line is outside your function, restart the kernel too."
            )
        text = Sentence("Round brackets follow something that is not a function.")
        return "value-called", text, say(why, f=code)
    is_used = isinstance(node, ast.BinOp | ast.UnaryOp | ast.AugAssign | ast.Attribute)
    if callable(value) and (is_indexed or is_used or f"'{type(value).__name__}'" in str(error)):
        fact = say("`{code}` is a function, and no round brackets follow it.", code=code)
        return "method-not-called", Sentence("A function is named but not called."), fact
    is_index = isinstance(node, ast.Subscript) and not is_indexed and "integer" in str(error)
    if isinstance(value, float) and (is_index or "interpreted as an integer" in str(error)):
        fact = say("`{code}` is of type float, and Python refuses even 3.0 there.", code=code)
        text = Sentence("A size or an index must be an integer.")
        return "float-for-integer", text, fact
    return None
