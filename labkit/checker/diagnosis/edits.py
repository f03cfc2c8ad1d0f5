"""Small edits that may undo a common slip in code. Most are wrong, so each must be tested."""

import ast
import re
from collections.abc import Iterator
from copy import copy
from textwrap import dedent, indent
from typing import Any, NamedTuple

from labkit._engine.language import Sentence, say
from labkit.checker.source import name_called

# Each kind of edit, in the order of trying. A title tells what the edit changes, not why.
TITLES = {
    "return-in-loop": Sentence("`return` is inside a loop, so the loop ends on its first turn."),
    "overwritten-total": Sentence("A value is replaced where it should grow."),
    "shared-rows": Sentence("`[row] * n` holds the same row n times, and not n rows."),
    "not-filled": Sentence("`np.empty` holds whatever was in the memory before, and not zeros."),
    "result-dropped": Sentence("A line works out a value, and does not store it."),
    "none-kept": Sentence("A call changes a list or an array itself, and its result is None."),
    "misplaced-line": Sentence("A line is on the wrong side of a loop."),
    "best-never-updated": Sentence("The best value so far is never updated."),
    "wrong-loop": Sentence("A loop runs over the wrong thing."),
    # Tried before the kinds below, which could pass merely by keeping a line from running.
    "extra-line": Sentence("Your function is right without one of its lines."),
    "brackets": Sentence("The brackets are in the wrong place."),
    "wrong-axis": Sentence("An `axis` is wrong or missing."),
    "wrong-size": Sentence("The wrong size is used."),
    "fixed-number": Sentence("A fixed number stands where an argument is needed."),
    "off-by-one": Sentence(
        "A limit is wrong. `range(a, b)` and `a:b` include `a`, and leave out `b`."
    ),
    "wrong-operator": Sentence("An operator is wrong."),
    "wrong-function": Sentence("Another function is needed."),
    "transpose": Sentence("A matrix is the wrong way round."),
    "swapped": Sentence("Two things are in the wrong order."),
    "extra-step": Sentence("A part of a line must go."),
    "wrong-variable": Sentence("The wrong variable is used."),
    "wrong-number": Sentence("A number is wrong."),
    "needs-item": Sentence("A whole sequence is used where a part of it is needed."),
    "missing-step": Sentence("A step is missing."),
}
OF_PYTHON = set(list(TITLES)[: list(TITLES).index("extra-line")])  # Python slips, not maths slips

# A student may have written any member of a group in place of another. Commas separate groups.
_OPERATORS = "Add Sub,Mult MatMult Div Pow,Div FloorDiv,BitXor Pow,And Or,Lt LtE Gt GtE,Eq NotEq"
_FUNCTIONS = "min max,argmin argmax,min argmin,max argmax,sort argsort,sum mean,any all,zeros ones"
_FUNCTIONS += ",floor ceil round,int round,min minimum,max maximum,log log2 log10,append extend"
_FUNCTIONS += ",hstack vstack,std var,eig eigh,sum cumsum,empty zeros,len sum"
_WITH_AXIS = {"sum", "mean", "min", "max", "argmin", "argmax", "any", "all", "norm", "repeat"}
_IN_PLACE = re.compile(r"(?!np\.(sort|append)).+\.(append|extend|sort|reverse|shuffle|fill\w*)")

Found = Iterator[tuple[str, str]]  # the kind of edit, and the code that replaces a node


class Edit(NamedTuple):
    kind: str
    lines: list[str]  # the whole cell afterwards
    advice: str


class Pieces(NamedTuple):
    """The code that an edit may put in."""

    names: list[str]
    sizes: list[str]
    indices: list[str]  # all that the function has between square brackets
    helpers: list[str]  # the earlier exercises


def edits_of(
    function: ast.FunctionDef, lines: list[str], axes: list[int], helpers: list[str]
) -> list[Edit]:
    """Every edit to a function in a cell of these lines. Its arguments have `axes` axes."""
    nodes: list[Any] = [node for statement in function.body for node in ast.walk(statement)]
    arguments = {each.arg: count for each, count in zip(function.args.args, axes, strict=False)}
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    names = list(dict.fromkeys([*arguments, *stored]))
    lists = [ast.unparse(node.func.value) for node in nodes if name_called(node) == "append"]
    names += [f"{name}[-1]" for name in dict.fromkeys(lists) if name in stored]
    sizes = [f"len({name})" if count else name for name, count in arguments.items()]
    sizes += [f"len({name}[0])" for name, count in arguments.items() if count > 1]
    indices = [ast.unparse(node.slice) for node in nodes if isinstance(node, ast.Subscript)]
    pieces = Pieces(names, sizes, list(dict.fromkeys(indices)), helpers)
    edits = [edit for holder in [function, *nodes] for edit in _moves(holder, lines)]
    pairs: list[Any] = [(each, node) for each in nodes for node in ast.iter_child_nodes(each)]
    fixed = _stored_whole(nodes)
    for holder, node in [(function, line) for line in function.body] + pairs:
        allowed = pieces._replace(names=[]) if node in fixed else pieces
        for kind, code in _replacements(node, holder, allowed):
            first, last = node.lineno - 1, (node.end_lineno or 0) - 1
            before = lines[first].encode()[: node.col_offset].decode()  # Python counts bytes
            new = before + code + lines[last].encode()[node.end_col_offset :].decode()
            old = " ".join(line.strip() for line in lines[first : last + 1])
            advice = in_place_of(first + 1, new, old)
            edits.append(Edit(kind, [*lines[:first], new, *lines[last + 1 :]], advice))
    order = list(TITLES)
    return sorted(edits, key=lambda edit: order.index(edit.kind))


def in_place_of(n: int, new: str, old: str) -> str:
    a, b = (re.sub(r"\s#[^'\"]*$", "", code).strip() for code in (new, old))  # without comments
    return say("In line {n}, write `{a}` in place of `{b}`.", n=n, a=a, b=b)


def _stored_whole(nodes: list[ast.AST]) -> set[ast.AST]:
    """The names of `a.append(b)` and `a[i] = b`. An edit there could make a list hold itself."""
    found: set[ast.AST] = set()
    for node in nodes:
        match node:
            case ast.Call(ast.Attribute(a, "append"), [b]) | ast.Assign([ast.Subscript(a)], b):
                found |= {a, b}
    return found


def _moves(holder: Any, lines: list[str]) -> Iterator[Edit]:
    """For the statements in `holder`: lines to delete, to move, or to indent otherwise."""

    def named(line: Any) -> str:
        return say("line {n}, `{code}`", n=line.lineno, code=lines[line.lineno - 1].strip())

    def moved(kind: str, line: Any, after: int, like: Any, text: str) -> Edit:
        """`line` goes below the line `after`, and is indented as the line `like` is."""
        code = dedent("".join(lines[line.lineno - 1 : line.end_lineno])).rstrip() + "\n"
        gone = () if kind == "missing-step" else range(line.lineno, line.end_lineno + 1)
        new = ["" if number in gone else old for number, old in enumerate(lines, 1)]
        new.insert(after, "\n" + indent(code, lines[like.lineno - 1][: like.col_offset]))
        return Edit(kind, new, say(text, line=named(line), other=named(like)))

    level, above = Sentence("Indent {line}, like {other}."), Sentence("Move {line}, above {other}.")
    into = Sentence("Move {line}, into the loop, just above {other}.")
    again = Sentence("Write {line}, once more after the loop, indented like {other}.")
    block = holder.body if isinstance(holder, ast.stmt) and hasattr(holder, "body") else []
    for i, loop in enumerate(block):
        if not getattr(loop, "orelse", None):
            advice = say("Delete {line}, with any lines that belong to it.", line=named(loop))
            yield Edit("extra-line", lines[: loop.lineno - 1] + lines[loop.end_lineno :], advice)
        if not isinstance(loop, ast.For | ast.While):
            continue
        first, last, start, end = loop.body[0], loop.body[-1], loop.lineno, loop.end_lineno or 0
        kind = "return-in-loop" if isinstance(last, ast.Return) else "misplaced-line"
        yield moved(kind, last, end, loop, level)
        yield moved("misplaced-line", first, start - 1, loop, above)
        for line in block[i + 1 : i + 2]:
            yield moved("misplaced-line", line, end, first, level)
        for line in (line for line in block[:i] if isinstance(line, ast.Assign)):
            yield moved("misplaced-line", line, first.lineno - 1, first, into)
        for line in (line for line in ast.walk(loop) if isinstance(line, ast.Expr)):
            yield moved("missing-step", line, end, loop, again)


def _replacements(node: Any, holder: Any, pieces: Pieces) -> Found:
    names, sizes, indices, helpers = pieces
    if not isinstance(node, ast.expr | ast.stmt) or node is getattr(holder, "func", None):
        return
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return
    for other in _others(type(getattr(node, "op", None)).__name__, _OPERATORS):
        yield "wrong-operator", _with(node, op=getattr(ast, other)())
    if isinstance(node, ast.stmt):
        yield from _of_statement(node, holder)
        return
    code = ast.unparse(node)
    match node:
        case ast.BinOp():
            yield from _of_arithmetic(node)
        case ast.Call():
            yield from _of_call(node)
            for other in helpers if name_called(node) in helpers else ():
                yield "wrong-function", _with(node, func=ast.Name(other))
        case ast.Compare(ops=[op]):
            for other in _others(type(op).__name__, _OPERATORS):
                yield "wrong-operator", _with(node, ops=[getattr(ast, other)()])
        case ast.BoolOp(ast.And(), [left, right]):
            yield "wrong-operator", ast.unparse(ast.BinOp(left, ast.BitAnd(), right))
        case ast.UnaryOp(operand=value) | ast.Attribute(value, "T") | ast.Subscript(value):
            yield "transpose" if code.endswith(".T") else "extra-step", ast.unparse(value)
        case ast.Tuple([first, second]):
            yield "swapped", f"({ast.unparse(second)}, {ast.unparse(first)})"
        case ast.Constant(int() | float() as value) if not isinstance(holder, ast.keyword):
            for size in sizes if value > 2 else ():  # such as 28
                yield "fixed-number" if size.isidentifier() else "wrong-size", size
            more = () if isinstance(holder, ast.BinOp) else (0, 1, "np.inf")  # never `i - 0`
            yield from (("wrong-number", f"{n}") for n in (value + 1, value - 1 or 2, -1, 2, *more))
        case ast.Name(name) if name not in ("np", "math"):
            yield from (("wrong-variable", other) for other in names if other != name)
            if node is not getattr(holder, "value", None):
                yield from (("needs-item", f"{name}[{index}]") for index in indices)
    if isinstance(holder, ast.Slice) or name_called(holder) == "range":
        for limit in (f"{code} + 1", f"{code} - 1", ""):
            yield "off-by-one", re.sub(r" \+ 1 - 1$| - 1 \+ 1$", "", limit).replace("1 - 1", "0")
    if name_called(node) == "len" or ".shape[" in code[-10:] or name_called(holder) == "range":
        yield from (("wrong-size", size) for size in sizes)
    if node is getattr(holder, "iter", None):
        yield from (("wrong-loop", x) for x in (f"range({code})", f"range(len({code}))", *names))
        yield "off-by-one", f"{code}[:-1]"
    elif isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.UnaryOp | ast.Subscript):
        bare, code = code, f"({code})" if isinstance(node, ast.BinOp) else code
        is_product = isinstance(getattr(holder, "op", 0), ast.MatMult)
        if is_product or name_called(holder) in ("dot", "matmul", "cov"):
            yield "transpose", f"{code}.T"
        if re.search("zeros|empty", code):  # a step on zeros would pass only by making floats
            return
        if isinstance(holder, ast.Assign | ast.Return) or name_called(holder) == "sqrt":
            steps = ("np.sum", "np.mean", "int", "np.sqrt")
            yield from (("missing-step", f"{step}({bare})") for step in steps)
            yield from (("missing-step", f"{code} / {size}") for size in sizes if "(" in size)
        if isinstance(holder, ast.Assign | ast.AugAssign) or name_called(holder) == "sum":
            yield "missing-step", f"{code} ** 2"
        if isinstance(holder, ast.Compare) or node is getattr(holder, "slice", None):
            arrays = [size[4:-1] for size in sizes if "(" in size and "[" not in size]
            yield from (("missing-step", f"{array}[{bare}]") for array in arrays)
        if isinstance(holder, ast.BinOp | ast.Assign | ast.Return) or "nonzero" in code:
            yield from (("needs-item", f"{code}[{index}]") for index in (0, -1))


def _of_statement(line: ast.stmt, holder: Any) -> Found:
    code = ast.unparse(line)
    match line:
        case ast.Assign([_], ast.Call(called) as call) if _IN_PLACE.fullmatch(ast.unparse(called)):
            yield "none-kept", ast.unparse(call)
        case ast.Assign([_], value) if not isinstance(holder, ast.FunctionDef):
            if not isinstance(value, ast.List):
                yield "overwritten-total", code.replace(" = +", " = ").replace(" = ", " += ", 1)
            if isinstance(test := getattr(holder, "test", None), ast.Compare):
                left, right = ast.unparse(test.left), ast.unparse(test.comparators[0])
                yield "best-never-updated", f"{code}; {right} = {left}"
                yield "best-never-updated", f"{code}; {left} = {right}"
        case ast.Expr(ast.Compare()):
            yield "result-dropped", code.replace(" == ", " = ", 1)
        case ast.Expr(value):
            names = [node for node in ast.walk(value) if isinstance(node, ast.Name)]
            for name in sorted(names, key=lambda name: name.col_offset):
                yield "result-dropped", f"{name.id} = {code}"


def _of_arithmetic(node: ast.BinOp) -> Found:
    left, op, right = node.left, node.op, node.right
    if isinstance(op, ast.Mult) and isinstance(left, ast.List) and len(left.elts) == 1:
        yield "shared-rows", f"[{ast.unparse(left.elts[0])} for _ in range({ast.unparse(right)})]"
    if isinstance(left, ast.BinOp):
        yield "brackets", _with(left, right=ast.BinOp(left.right, op, right))
    if isinstance(right, ast.BinOp):
        yield "brackets", _with(right, left=ast.BinOp(left, op, right.left))
    if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):  # 1 / n - 1 * total
        middle = ast.BinOp(left.right, op, right.left)
        yield "brackets", _with(right, left=ast.BinOp(left.left, left.op, middle))
    if isinstance(op, ast.Pow) and isinstance(left, ast.Call) and left.args:  # sum(a) ** 2
        yield "brackets", _with(left, args=[ast.BinOp(left.args[0], op, right), *left.args[1:]])
    if isinstance(op, ast.Pow) and isinstance(left, ast.BinOp):  # (a + b) ** 2
        a, b = (ast.BinOp(side, op, right) for side in (left.left, left.right))
        yield "brackets", f"({_with(left, left=a, right=b)})"
    if isinstance(op, ast.Sub | ast.Div | ast.FloorDiv | ast.MatMult):
        yield "swapped", _with(node, left=right, right=left)
    yield from (("extra-step", ast.unparse(side)) for side in (left, right))


def _of_call(node: ast.Call) -> Found:
    name, args, called = name_called(node), node.args, ast.unparse(node.func)
    for other in [name, *_others(name, _FUNCTIONS)]:
        for new in dict.fromkeys([called.removesuffix(name) + other, f"np.{other}"]):
            if new != called and ("." not in called or called[:5] == "math." or other != name):
                kind = "not-filled" if name == "empty" else "wrong-function"
                yield kind, _with(node, func=ast.Name(new))
    if name in _WITH_AXIS and "." in called:
        named = [keyword for keyword in node.keywords if keyword.arg != "axis"]
        by_place = name != "repeat" and bool(args) and isinstance(args[-1], ast.Constant)
        axes = [[ast.keyword("axis", ast.Constant(n))] for n in (1, 0, 2)]
        for axis in ([], *axes, [*axes[0], ast.keyword("keepdims", ast.Constant(True))]):
            kept = args[: len(args) - by_place]
            yield "wrong-axis", _with(node, args=kept, keywords=axis + named)
    for i in range(len(args) - 1):
        yield "swapped", _with(node, args=[*args[:i], args[i + 1], args[i], *args[i + 2 :]])
    if name not in ("len", "range") and (len(args) == 1 or (name == "round" and args)):
        yield "extra-step", ast.unparse(args[0]) + ".copy()" * (name == "zeros_like")
    if args[1:] and isinstance(args[-1], ast.Constant):
        yield "extra-step", _with(node, args=args[:-1])
    for keyword in node.keywords:
        yield "extra-step", _with(node, keywords=[k for k in node.keywords if k is not keyword])


def _others(name: str, groups: str) -> list[str]:
    found = (group.split() for group in groups.split(",") if name in group.split())
    return [other for group in found for other in group if other != name]


def _with(node: Any, **fields: Any) -> str:
    """The code of `node` with these fields changed."""
    vars(changed := copy(node)).update(fields)
    return ast.unparse(changed)
