"""What a statement does with the notebook's names, found without running it."""

import ast
import dis
import re
from collections.abc import Iterator
from functools import cache
from types import CodeType

from labkit_tools.grading.statements import Statement

FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
ONLY_SHOW = {"print", "display", "check", "hint", "labkit", "plots", "plt", "widgets"}


@cache
def reads(statement: Statement) -> set[str]:
    return set(_operands(statement.code, {"LOAD_NAME", "LOAD_GLOBAL"}, nested=True))


@cache
def binds(statement: Statement) -> set[str]:
    if statement.error:
        return defines(statement) | set(re.findall(r"^(\w+) *=", statement.text))
    return set(_operands(statement.code, {"STORE_NAME", "STORE_GLOBAL"}, nested=False))


@cache
def defines(statement: Statement) -> set[str]:
    """The names that it gives to functions or classes written out in it."""
    if statement.error:
        return set(re.findall(r"^ {0,3}(?:def|class)\s+(\w+)", statement.text, re.M))
    if isinstance(getattr(statement.tree, "value", None), ast.Lambda):
        return binds(statement)
    written = (n for n in run_at_once(statement.tree) if isinstance(n, FUNCTION | ast.ClassDef))
    return {getattr(node, "name", "") for node in written} & binds(statement)


def changes(nodes: list[ast.AST]) -> set[str]:
    """The names whose values may be changed in place: `a[0] = 1`, `a.append(1)`, `fill(a)`."""
    changed: list[ast.AST] = []
    for node in nodes:
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                changed.append(node)
            case ast.Expr(ast.Call(function, arguments)) if root(function) not in ONLY_SHOW:
                changed += [function, *arguments]
    return set(map(root, changed))


def calls(nodes: list[ast.AST]) -> set[str]:
    decorators = [each for node in nodes for each in getattr(node, "decorator_list", [])]
    return set(map(root, decorators + [n.func for n in nodes if isinstance(n, ast.Call)]))


def is_import(statement: Statement) -> bool:
    return isinstance(statement.tree, ast.Import | ast.ImportFrom)


def imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Each imported name with what it stands for: ("np", "numpy"), ("*", "math.*")."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from ((a.asname or a.name, f"{node.module}.{a.name}") for a in node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (package, package)


@cache
def run_at_once(tree: ast.AST) -> list[ast.AST]:
    """The nodes of `tree`, short of the insides of its functions."""
    nodes = [tree]
    for node in nodes:
        if not isinstance(node, FUNCTION):
            nodes.extend(ast.iter_child_nodes(node))
    return nodes


def root(node: ast.AST) -> str:
    """`a` for `a.b[0].c`, and "" for what does not begin with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _operands(code: CodeType | None, operations: set[str], nested: bool) -> Iterator[str]:
    for step in dis.get_instructions(code) if code else []:
        if step.opname in operations:
            yield step.argval
        elif nested and isinstance(step.argval, CodeType):
            yield from _operands(step.argval, operations, nested)
