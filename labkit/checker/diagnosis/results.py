"""What the results show: how they differ from the right ones."""

import ast
from collections.abc import Iterator

import numpy as np

from labkit._engine.language import Sentence, say
from labkit.checker.comparing import parts, shapes
from labkit.checker.diagnosis.evidence import Finding, finding, numbers_in
from labkit.checker.diagnosis.facts import describe, is_data
from labkit.checker.registry import all_exercises
from labkit.checker.source import definition_of
from labkit.checker.stand_ins import names_used
from labkit.checker.trial import Attempt, Trial


def difference(trial: Trial, failure: Attempt) -> Finding:
    """What can always be said: how one wrong result differs from the right one."""
    exercise, value, expected = trial.exercise, failure.outcome.value, failure.expected
    theirs, ours = parts(value, expected), parts(expected, expected) or []
    if value is None:
        text = Sentence(
            "Your function returns nothing. Every way through it must reach a `return` with a "
            "value. Calls such as `print`, `.sort()` and `.append()` give only None."
        )
        return finding("no-return", text, failure)
    name, title, said = "wrong-values", Sentence("Your result has the wrong values."), []
    differs = shapes(value, expected) != shapes(expected, expected)
    if theirs is None or (differs and isinstance(value, tuple) != isinstance(expected, tuple)):
        name = "wrong-form"
        title = Sentence("Your result does not have the form that is asked for.")
        said = [describe(say("yours"), value, True), describe(say("expected"), expected, True)]
    elif differs:
        name, title = "wrong-shape", Sentence("Your result has the wrong shape.")
        i = next(i for i, part in enumerate(ours) if part.shape != theirs[i].shape)
        if len(ours) > 1:
            said = [say("It has {n} parts: look at part {i}.", i=i + 1, n=len(ours))]
        text = Sentence("It should have shape {right}, but has shape {found}.")
        said.append(say(text, right=ours[i].shape, found=theirs[i].shape))
        if not ours[i].ndim or not theirs[i].ndim:
            said.append(say("The shape () means a single number."))
    elif not np.isfinite(numbers_in(value)).all():
        name, title = "not-finite", Sentence("Your result contains NaN or infinity.")
    said += [*_about_the_code(trial), say("For help, run `hint({name})`.", name=exercise.name)]
    return finding(name, title, failure, *said)._replace(is_open=True)


def _about_the_code(trial: Trial) -> Iterator[str]:
    """Values that are never used, hidden arguments, and data that is no argument."""
    if not (tree := definition_of(trial.function)):
        return
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    read = {n.id for n in ast.walk(tree) if type(n) is ast.Name and type(n.ctx) is ast.Load}
    for line in ast.walk(tree):
        match line:
            case ast.Assign([ast.Name(name)]) if name not in read:
                yield say("Line {n} sets `{name}`, which is never used.", n=line.lineno, name=name)
            case ast.Expr(ast.Call(ast.Name(name))) if name in all_exercises():
                yield say("Line {n} does not store the result of `{f}`.", n=line.lineno, f=name)
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.comprehension)]
    counters = {getattr(node, "id", "") for loop in loops for node in ast.walk(loop.target)}
    for name in (argument.arg for argument in tree.args.args):
        if name not in used:
            yield say("Your function never uses its argument `{name}`.", name=name)
        elif name in counters:
            yield say("A loop's variable `{name}` hides the argument of that name.", name=name)
    for name, value in names_used(trial.function).items():
        if name in used and value is not None and is_data(value):
            yield say("Your code reads `{name}` from outside: it is not an argument.", name=name)
