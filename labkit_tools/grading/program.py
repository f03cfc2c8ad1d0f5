"""Which of a notebook's statements a function needs. The data, fits and figures are left out."""

import ast
import re
from collections import defaultdict

from labkit_tools.grading import names
from labkit_tools.grading.statements import Statement, statements

# Every lesson begins so, and it holds even if that cell was deleted.
PREAMBLE = "import numpy as np, labkit\nfrom labkit import check, hint, plots, use, widgets"


class Program:
    """`makers[name]` are the statements that give `name` its value."""

    def __init__(self, cells: list[str]) -> None:
        self.statements = statements(PREAMBLE, "the first cell")
        for number, cell in enumerate(cells, 1):
            self.statements += statements(cell, f"code cell {number}")
        self.imports = dict(pair for s in self.statements for pair in names.imports(s.tree))
        self.definitions = self._definitions()
        self.makers: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            for name in names.binds(statement) | self._changed_by(statement):
                self.makers[name].append(statement)
        for name, definitions in self.definitions.items():
            # The last one counts, and a later `accuracy = accuracy(a, b)` does not undo it.
            last, makers = definitions[-1], self.makers[name]
            later = makers[makers.index(last) :] if last in makers else []
            self.makers[name] = [last, *(s for s in later if _completes(s, last, name))]

    def needed_by(self, name: str, until_checked: bool = False) -> list[Statement]:
        """The statements to run, in order, to get the function `name`.

        `until_checked` leaves out what happens to variables below the function's `check`.
        """
        left_out = self._variables_below_check(name) if until_checked else set()
        needed: set[Statement] = set()
        wanted = [name]
        for each in wanted:
            for statement in set(self.makers.get(each, [])) - needed - left_out:
                needed.add(statement)
                wanted += names.reads(statement)
        stars = [s for s in self.statements if _is_star_import(s)]
        return stars + [s for s in self.statements if s in needed]

    def outside_names(self, needed: list[Statement]) -> set[str]:
        """The full names of what these statements may take from libraries: "numpy.linalg.norm"."""
        stars = [full for s in needed if _is_star_import(s) for _, full in names.imports(s.tree)]
        found = set()
        for statement in needed:
            read = names.reads(statement)
            known = {n: self.imports[n] for n in read & set(self.imports) - set(self.definitions)}
            known |= dict(names.imports(statement.tree))
            found |= set(known.values())
            found |= {star[:-1] + name for star in stars for name in read - set(self.makers)}
            for node in ast.walk(statement.tree):
                match node:
                    case ast.Name() | ast.Attribute() if (first := names.root(node)) in known:
                        found.add(known[first] + re.sub(r"^\w+|\[.*", "", ast.unparse(node)))
                    case ast.Call(function, [ast.Constant(str(module)), *_]):
                        if ast.unparse(function).endswith(("__import__", "import_module")):
                            found.add(module)
        return found

    def _variables_below_check(self, name: str) -> set[Statement]:
        below = self.statements[self.statements.index(self.makers[name][-1]) + 1 :]
        check = next((i for i, s in enumerate(below) if {"check", name} <= names.reads(s)), 0)
        definitions = {each[-1] for each in self.definitions.values()}
        return {s for s in below[check:] if not names.is_import(s)} - definitions

    def _definitions(self) -> dict[str, list[Statement]]:
        written = {name for statement in self.statements for name in names.defines(statement)}
        definitions = defaultdict(list)
        for statement in self.statements:
            defined = names.defines(statement)
            match statement.tree:
                case ast.Assign([ast.Name(new)], ast.Name(old)) if old in written - {new}:
                    defined = {new}  # distance = my_second_try
            for name in defined:
                definitions[name].append(statement)
        return dict(definitions)

    def _changed_by(self, statement: Statement) -> set[str]:
        """What it changes in place, itself or through a function that it calls. Never a library."""
        nodes = names.run_at_once(statement.tree)
        changed = names.changes(nodes)
        for called in names.calls(nodes) & set(self.definitions):
            body = self.definitions[called][-1]
            inside = list(ast.walk(body.tree))
            declared = {name for n in inside if isinstance(n, ast.Global) for name in n.names}
            changed |= names.changes(inside) & names.reads(body) | declared
        return changed - set(self.imports)


def _is_star_import(statement: Statement) -> bool:
    return isinstance(statement.tree, ast.ImportFrom) and statement.tree.names[0].name == "*"


def _completes(statement: Statement, definition: Statement, name: str) -> bool:
    """Whether it is like `distance.calls = 0`, or puts something new in an empty stub's place."""
    match statement.tree:
        case ast.Assign([ast.Attribute() | ast.Subscript() as target]):
            return names.root(target) == name
    return names.reads(definition) == {"NotImplementedError"} and name not in names.reads(statement)
