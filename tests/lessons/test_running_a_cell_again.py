"""After Run All, a student goes back, solves an exercise and runs a few cells again.

Each of those cells must find the values that it found the first time. That holds if a name that
one cell passes to another is set in that cell only. Names used inside one cell, such as `rows`,
may repeat. Reading the code is enough to tell, so no notebook is run.
"""

import ast
import dis
from types import CodeType

import pytest

from labkit._engine.paths import SOURCES
from labkit_tools.editions import edition
from labkit_tools.lessons import lesson_files

CHANGING_METHODS = {"append", "extend", "insert", "pop", "remove", "sort", "update", "fit"}


def steps(code):
    """("read" or "set", name) for the notebook's variables, in the order of execution."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield "read", step.argval
        elif step.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            yield "set", step.argval
        elif isinstance(step.argval, CodeType):  # a function or a comprehension
            yield from steps(step.argval)


def changed_in_place(node):
    """The names in `name[i] = ...`, `name.append(...)` and the like, outside any function."""
    match node:
        case ast.FunctionDef():
            return
        case ast.Subscript(value=ast.Name(name), ctx=ast.Store()):
            yield name
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))):
            yield from [name] * (method in CHANGING_METHODS)
    for child in ast.iter_child_nodes(node):
        yield from changed_in_place(child)


def needs_and_sets(cell):
    """The names that a cell takes from other cells, and those that it sets or changes."""
    needs, sets = set(), set()
    for action, name in steps(compile(cell, "cell", "exec")):
        if action == "set":
            sets.add(name)
        elif name not in sets:
            needs.add(name)
    return needs, sets | set(changed_in_place(ast.parse(cell)))


def reused_names(cells):
    """The names that pass between cells, and that more than one cell sets."""
    needs, sets = zip(*map(needs_and_sets, cells), strict=True)
    passed = set().union(*needs)
    for statement in ast.parse("\n".join(cells)).body:
        # A function reads the notebook's variables when it is called, perhaps many cells later.
        if isinstance(statement, ast.FunctionDef) and statement.name in passed:
            passed |= needs_and_sets(ast.unparse(statement))[0]
    return {name for name in passed if sum(name in each for each in sets) > 1}


@pytest.mark.parametrize(
    ("cells", "reused"),
    [
        (["H = 1", "print(H)", "for m in (1, 2): H = m"], {"H"}),
        (["x = 1", "x = x + 1"], {"x"}),
        (["rows = []", "rows.append(1)"], {"rows"}),
        (["a = [0]", "print(a)", "a[0] = 1"], {"a"}),
        (["n = 1\ndef f(): return n", "n = 2", "f()"], {"n"}),
        (["n = 1", "print([n * i for i in (1, 2)])", "n = 2"], {"n"}),
        (["rows = []\nrows.append(1)\nprint(rows)", "rows = [2]\nprint(rows)"], set()),
        (["i = 1", "print(i)", "[i for i in (1, 2)]", "def f(i): i[0] = 1"], set()),
    ],
)
def test_a_reused_name_is_found(cells, reused):
    assert reused_names(cells) == reused


@pytest.mark.parametrize("solved", [False, True], ids=["student", "solved"])
@pytest.mark.parametrize("source", lesson_files(SOURCES, ".md"), ids=lambda source: source.stem)
def test_no_cell_changes_what_another_cell_needs(source, solved):
    cells = [cell.source for cell in edition(source, solved).cells if cell.cell_type == "code"]
    assert not reused_names(cells), "give the later variable a name of its own"
