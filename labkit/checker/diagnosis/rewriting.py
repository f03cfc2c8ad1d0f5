"""Making a function from edited code, which may loop for ever or use a pixel's value as a size.

No time limit can stop one call that fills the memory, so such a call is refused before it starts.
The limits are counts and not a clock, so that the same answer always gets the same message.
"""

import ast
from copy import deepcopy
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from labkit.checker.declaration import Function, size_of
from labkit.checker.source import name_called

# The calls whose result can be far larger than their arguments.
_MAKERS = "zeros ones empty full indices range arange linspace bincount permutation eye identity"
_MAKERS += " repeat tile kron outer pad"
_LARGEST_SIZE, _MOST_ENTRIES = 1000, 100_000
_WHILE_COST = 100  # a `while` turn counts as this many `for` turns: `for` loops usually end


def code_of(source: str) -> CodeType:
    """The code of the one function in `source`, with a guard in each loop and on each size."""
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        match node:
            case ast.For() | ast.While():
                cost = _WHILE_COST if isinstance(node, ast.While) else 1
                node.body[:0] = ast.parse(f"_labkit_turn({cost}, locals())").body
            case ast.Call(args=arguments) if name_called(node) in _MAKERS.split():
                node.args = [
                    each if type(each) is ast.Starred else _small(each) for each in arguments
                ]
                for part in [*node.keywords, node.func]:  # `shape=...`, and the `a` of `a.repeat`
                    if isinstance(part, ast.keyword | ast.Attribute):
                        part.value = _small(part.value)
            case ast.BinOp(op=ast.Pow(), right=ast.Name()) | ast.BinOp(ast.List(), ast.Mult()):
                node.right = _small(node.right)
            case ast.BinOp(op=ast.Mult(), right=ast.List()):
                node.left = _small(node.left)
            case ast.Subscript(ctx=ast.Store()):
                # Given `a[a] = x`, NumPy before 2.3 can write outside the array, and crash Python.
                node.slice = ast.Call(ast.Name("_labkit_copy", ast.Load()), [node.slice], [])
    constants = compile(ast.fix_missing_locations(tree), "<edited>", "exec").co_consts
    return [constant for constant in constants if isinstance(constant, CodeType)][-1]


def define(code: CodeType, like: Function, namespace: dict[str, Any]) -> Function:
    """A function with this code and the defaults of `like`, which sees a copy of `namespace`."""
    turns_left = 0

    def turn(cost: int, variables: dict[str, Any]) -> None:
        nonlocal turns_left
        if (turns_left := turns_left - cost) < 0:
            raise RuntimeError("too many turns of a loop")
        if any(map(_is_huge, variables.values())):  # `a += a` doubles on every turn
            raise MemoryError("a variable grows without limit")

    def call(*case: Any, **named: Any) -> Any:
        nonlocal turns_left
        turns_left = _WHILE_COST * (20 + 2 * size_of(case))
        return function(*case, **named)

    namespace = namespace | {"_labkit_turn": turn, "_labkit_small": _refuse_large}
    namespace["_labkit_copy"] = deepcopy
    function = FunctionType(code, namespace, None, like.__defaults__, like.__closure__)
    return call


def _small(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("_labkit_small", ast.Load()), [node], [])


def _refuse_large(value: Any) -> Any:
    items = value if isinstance(value, tuple | list) else [value]
    sizes = [abs(float(item)) for item in items if isinstance(item, int | np.integer)]
    entries = np.prod(sizes) if len(sizes) < 5 else 0  # a longer list is data, and no shape
    if _is_huge(value) or max(sizes, default=0) > _LARGEST_SIZE or entries > _MOST_ENTRIES:
        raise MemoryError("an array would be too large")
    return value


def _is_huge(value: Any, depth: int = 0) -> bool:
    if type(value) in (list, tuple) and value:  # NumPy hangs on a list that holds itself
        return len(value) > _MOST_ENTRIES or depth > 9 or _is_huge(value[-1], depth + 1)
    if type(value) is int:
        return value.bit_length() > 1000
    return type(value) is np.ndarray and value.size > _MOST_ENTRIES
