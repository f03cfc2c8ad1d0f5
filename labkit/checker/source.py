"""Reading a function: the tree of its source, and what its bytecode says without the source."""

import ast
import dis
import inspect
import linecache
from types import CodeType, FunctionType

from labkit.checker.declaration import Function


def tree_of_file(name: str) -> ast.Module:
    """A cell or a file as a tree, which is empty if Python does not have its text."""
    try:
        return ast.parse("".join(linecache.getlines(name)))
    except SyntaxError:
        return ast.Module([], [])


def definition_of(function: Function) -> ast.FunctionDef | None:
    """The `def` under any decorators, with the cell's line numbers, if Python has its source."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None:
        return None
    for node in ast.walk(tree_of_file(code.co_filename)):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first = node.decorator_list[0] if node.decorator_list else node
            if first.lineno == code.co_firstlineno:
                return node
    return None


def is_stub(function: Function) -> bool:
    """Whether the body is only a docstring, `pass`, `...` or `raise NotImplementedError`."""
    if not isinstance(function := inspect.unwrap(function), FunctionType):
        return False
    code, steps = function.__code__, list(dis.get_instructions(function))
    mentions = [step.argval for step in steps if step.opname.startswith(("LOAD", "RETURN_CONST"))]
    if any(step.opname.startswith("JUMP") for step in steps):
        return False
    if mentions[:1] != ["NotImplementedError"]:
        return all(mention in (None, ...) for mention in mentions)
    if tree := definition_of(function):
        return not any(isinstance(line, ast.Raise) for line in tree.body[:-1])
    # Python drops the code that follows a `raise`, but keeps the names that it used.
    return code.co_names == ("NotImplementedError",) and code.co_nlocals == code.co_argcount


def name_called(node: ast.AST) -> str:
    """The last part of the name that `node` calls, or "" if it is no call."""
    function = getattr(node, "func", None)
    return getattr(function, "attr", getattr(function, "id", ""))


def global_names(code: CodeType) -> list[str]:
    """The global names that `code` reads, or the functions and comprehensions inside it."""
    names = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return names + [name for each in inner for name in global_names(each)]
