"""What a function's variables held when it raised an error, or when it returned."""

import ast
import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from labkit._engine.language import Sentence, say
from labkit.checker.declaration import Function
from labkit.checker.rendering import as_text
from labkit.checker.safe_call import quoted_line, run
from labkit.checker.source import tree_of_file
from labkit.checker.trial import Attempt

LONGEST_VALUE = 60  # characters: a longer value is described by its shape or its length
_CONSTANT = r"[\W\d]*|True|False|None|np\.\w+"  # a constant's value needs no description
_NUMPYS_ADVICE = " Use a.any() or a.all()"  # removed: it stops the error, but is seldom right


@dataclass
class Line:
    """A line of the student's code that an error passed through."""

    function: str
    number: int
    text: str
    variables: dict[str, Any]  # the function's own
    notebook: dict[str, Any]
    node: Any = None  # the part of the line that failed, if Python has the source
    operands: dict[str, Any] = field(default_factory=dict)  # what that part worked on, by its code
    facts: list[str] = field(default_factory=list)


def describe(code: str, value: Any, brief: bool = False) -> str:
    """One or more sentences that say what `code` held. A short value is given too."""
    text = " ".join(as_text(value).removesuffix("  (uint8)").split())
    text, kind = text + "0" * text.endswith("."), type(value).__name__  # 3.0 for NumPy's 3.
    is_long = brief or len(text) > LONGEST_VALUE
    if value is None:
        return say("`{code}` is None.", code=code)
    if callable(value):
        return say("`{code}` is a function.", code=code)
    if isinstance(value, np.ndarray):
        form = Sentence("`{code}` is an array of {type} with shape {shape}")
        fact = say(form, code=code, type=value.dtype, shape=value.shape)
    elif isinstance(value, list | tuple):
        fact = say("`{code}` is a tuple of length {n}", code=code, n=len(value))
        if isinstance(value, list):
            fact = say("`{code}` is a list of length {n}", code=code, n=len(value))
        if value and not np.isscalar(value[0]) and code.count("[0]") < 2:
            return f"{fact}. " + describe(f"{code}[0]", value[0], brief)
    elif is_long:
        return say("`{code}` is of type {type}.", code=code, type=kind)
    else:
        return say("`{code}` is {value} ({type}).", code=code, value=text, type=kind)
    return f"{fact}." if is_long else say("{fact}: {value}", fact=fact, value=text)


def facts_of(function: Function, failure: Attempt) -> str:
    """The lines that raised the error and what they held, or the variables if there was none."""
    if (error := failure.outcome.error) is None:
        return _variables_at_the_end(function, failure)
    said = []
    for line in lines_of(function, failure):
        said += [quoted_line(line.function, line.number, line.text)]
        said += [f"    {fact}" for fact in line.facts]
    text = traceback.format_exception_only(error)[-1].strip()[:500]
    return "\n".join([*said, text.removesuffix(_NUMPYS_ADVICE)])


def lines_of(function: Function, failure: Attempt) -> list[Line]:
    """The line at which `function` failed, and the line of the helper in which the error arose."""
    notebook = getattr(inspect.unwrap(function), "__globals__", None)
    at_error: dict[tuple[FrameType, int], dict[str, Any]] = {}

    def trace(frame: FrameType, event: str, details: Any) -> Any:
        if event == "exception":  # from Python 3.12, a comprehension's variables are gone later
            at_error.setdefault((frame, id(details[1])), dict(frame.f_locals))
        return trace if frame.f_globals is notebook else None

    error = notebook and _traced(function, failure, trace)
    if not error or repr(error) != repr(failure.outcome.error):
        return []
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = traceback.extract_tb(error.__traceback__)
    own = [at for at in zip(frames, places, strict=False) if at[0].f_globals is notebook]
    lines: list[Line] = []
    for frame, place in own if len(own) < 20 else own[:1]:  # a recursion repeats itself
        name, variables = place.name, at_error.get((frame, id(error)), frame.f_locals)
        if name.startswith("<") and lines:  # a comprehension or a lambda is part of its function
            outer = lines.pop()
            name, variables = outer.function, {**outer.variables, **variables}
        lines.append(
            Line(name, place.lineno or 0, place.line or "", {**variables}, frame.f_globals)
        )
        run(partial(_add_facts, lines[-1], place), ())
    return lines[:1] + lines[1:][-1:]


def _variables_at_the_end(function: Function, failure: Attempt) -> str:
    code, frames = getattr(inspect.unwrap(function), "__code__", None), []
    if code:
        _traced(function, failure, lambda at, *_: frames.append(at) if at.f_code is code else None)
    facts = [
        f"    {describe(name, value)}"
        for name, value in (frames[0].f_locals.items() if code and frames else ())
        if name not in (*code.co_varnames[: code.co_argcount], "_") and is_data(value)  # type: ignore
    ]
    heading = say("On the input below, your variables end as follows:")
    return "\n".join([heading, *facts[:10]]) if facts else ""


def _traced(function: Function, failure: Attempt, trace: Any) -> BaseException | None:
    def call(*arguments: Any) -> None:
        sys.settrace(trace)
        function(*arguments)

    return run(call, failure.case).error


def _add_facts(line: Line, place: traceback.FrameSummary) -> None:
    start, end = (place.lineno, place.colno or 0), (place.end_lineno, place.end_colno or 0)
    around: list[Any] = [
        node
        for node in ast.walk(tree_of_file(place.filename))
        if isinstance(node, ast.stmt | ast.expr)
        and (node.lineno, node.col_offset) <= start
        and (node.end_lineno, node.end_col_offset) >= end
    ]
    statement = [node for node in around if isinstance(node, ast.stmt)][-1]
    line.node = around[-1]
    heads = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
    names = [n for head in heads for n in ast.walk(head) if isinstance(n, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    scope = {name: value for name, value in line.notebook.items() if name not in assigned}
    scope |= line.variables
    read = [name.id for name in names if isinstance(name.ctx, ast.Load) and name.id in scope]
    facts = {name: describe(name, scope[name]) for name in read if is_data(scope[name])}

    operands = list(_operands(line.node))
    if isinstance(statement, ast.Assign) and line.node in statement.targets:
        operands += [*[line.node] * isinstance(line.node, ast.Subscript), statement.value]
    for code in map(ast.unparse, operands):
        with suppress(Exception):
            value = eval(code, scope)
            fact = describe(code, value)
            is_called = code == ast.unparse(getattr(line.node, "func", line.node))
            if isinstance(value, ModuleType) or (is_called and callable(value)):
                continue
            if fact == describe(code, eval(code, scope)):  # `items.pop()` gives another value
                line.operands[code] = value
                if is_data(value) and not re.fullmatch(_CONSTANT, code):
                    facts.setdefault(code, fact)
    line.facts = list(facts.values())


def _operands(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions that `node` works on, with slices and tuples taken apart."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.Slice | ast.Tuple | ast.keyword | ast.comprehension):
            yield from _operands(part)
        elif isinstance(part, ast.expr):
            if isinstance(node, ast.AugAssign) or type(getattr(part, "ctx", 0)) is not ast.Store:
                yield part
            if isinstance(part, ast.Attribute) and part is getattr(node, "func", None):
                yield part.value


def is_data(value: Any) -> bool:
    return not callable(value) and not isinstance(value, ModuleType | Iterator)
