"""Every version of a function with one operator, constant, axis, index or name changed."""

import ast
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.USub: [ast.UAdd],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.In: [ast.NotIn],
    ast.IsNot: [ast.Is],
}
TWINS = ["min max", "argmin argmax", "sum mean", "minimum maximum", "rows cols", "i j", "A B"]
TWINS += [
    "tall wide",
    "top left",
    "height width",
    "p q",
    "W1 W2",
    "X X_hat",
    "sin cos",
    "zeros ones",
]
TWIN = {a: b for pair in TWINS for a, b in (pair.split(), pair.split()[::-1])}


def mutants(source):
    """Yield `(the changed line, the whole changed source)`."""
    tree = ast.parse(source)
    del tree.body[0].body[0]  # the docstring
    original = ast.unparse(tree).splitlines()
    for position, node in enumerate(ast.walk(tree)):
        for field, value in _changes(node):
            changed = deepcopy(tree)
            setattr(list(ast.walk(changed))[position], field, value)
            text = ast.unparse(changed)
            for before, after in zip(original, text.splitlines(), strict=True):
                if before != after:
                    yield after.strip(), text


def _changes(node):
    if hasattr(node, "op"):
        yield from (("op", new()) for new in OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.Compare):
        yield from (("ops", [new(), *node.ops[1:]]) for new in OPERATORS.get(type(node.ops[0]), []))
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield "value", not node.value
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from (("value", node.value + step) for step in (1, -1))
    if isinstance(node, ast.Attribute) and node.attr in TWIN | {"T": ""}:
        yield "attr", TWIN.get(node.attr, "real")  # .real leaves a real array as it is
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in TWIN:
        yield "id", TWIN[node.id]
