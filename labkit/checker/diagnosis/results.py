"""What the results show: how they differ from the right ones."""

import ast
from collections.abc import Callable, Iterator

import numpy as np

from labkit._engine import Array
from labkit._engine.language import Sentence, say
from labkit.checker.comparing import close, parts, same, shapes
from labkit.checker.diagnosis.evidence import (
    Finding,
    beyond_chance,
    finding,
    numbers_in,
    plain_attempts,
)
from labkit.checker.diagnosis.facts import describe, is_data
from labkit.checker.source import definition_of
from labkit.checker.stand_ins import names_used
from labkit.checker.trial import Attempt, Trial


def related_result(trial: Trial) -> Finding | None:
    """One simple change that turns the right results into the student's, on the plain cases."""
    attempts = [a for a in plain_attempts(trial) if a.outcome.error is None]
    wrong = [attempt for attempt in attempts if not attempt.right]
    if len(wrong) < 2 or not beyond_chance(attempt.outcome.value for attempt in wrong):
        return None
    theirs = [part for a in attempts for part in parts(a.outcome.value, a.expected) or []]
    ours = [part for a in attempts for part in parts(a.expected, a.expected) or []]
    for name, change, sentence in _changes(wrong) if len(theirs) == len(ours) else ():
        pairs = (change(found, right) for found, right in zip(theirs, ours, strict=True))
        if all(a.shape == b.shape and close(a, b, trial.exercise.tolerance) for a, b in pairs):
            return finding(name, sentence, wrong[0])._replace(is_open=True)
    return None


def _changes(wrong: list[Attempt]) -> Iterator[tuple[str, Callable[..., tuple[Array, Array]], str]]:
    """A name, what makes (the student's result, the right one) equal, and a sentence."""
    yield "transposed", lambda a, b: (a, b.T), Sentence("Your result is the right one, transposed.")
    yield "wrong-sign", lambda a, b: (a, -b), Sentence("Your result has the opposite sign.")
    sentence = Sentence("Your result is the square of the right one.")
    yield "squared", lambda a, b: (a, b**2), sentence
    sentence = Sentence("Your result is the square root of the right one.")
    yield "extra-root", lambda a, b: (a, b**0.5), sentence
    yield "complement", lambda a, b: (a, 1 - b), Sentence("Your result is 1 minus the right one.")
    yield "rounded", lambda a, b: (a, np.trunc(b)), Sentence("Your result has lost its fractions.")
    sentence = Sentence("Your result is rounded to whole numbers.")
    yield "rounded", lambda a, b: (a, np.rint(b)), sentence
    sentence = Sentence("Your result has the right values, but not the right shape.")
    yield "wrong-shape", lambda a, b: (a.ravel(), b.ravel()), sentence
    sentence = Sentence("Your result has the right values, but in the wrong places.")
    yield "wrong-order", lambda a, b: (np.sort(a, None), np.sort(b, None)), sentence
    found, right = numbers_in(wrong[-1].outcome.value), numbers_in(wrong[-1].expected)
    # A number that is fitted to one result needs two more to confirm it.
    if len(wrong) > 2 and found.shape == right.shape and 0 < np.abs(found * right).sum() < np.inf:
        at = np.abs(right).argmax()
        factor, offset = found[at] / right[at], found[at] - right[at]
        sentence = Sentence("Your result is the right one multiplied by {n:.4g}.", n=factor)
        yield "constant-factor", lambda a, b: (a, b * factor), sentence
        sentence = Sentence("Your result is the right one with {n:.4g} added.", n=offset)
        yield "constant-offset", lambda a, b: (a, b + offset), sentence


def difference(trial: Trial, failure: Attempt) -> Finding:
    """What can always be said: how one wrong result differs from the right one."""
    exercise, value, expected = trial.exercise, failure.outcome.value, failure.expected
    theirs, ours = parts(value, expected), parts(expected, expected) or []
    if value is None:
        details = say("Every way through it must reach a `return`. `print` only shows a value.")
        return finding("no-return", Sentence("Your function returns nothing."), failure, details)
    name, title, said = "wrong-values", Sentence("Your result has the wrong values."), []
    differs = shapes(value, expected) != shapes(expected, expected)
    if theirs is None or (differs and isinstance(value, tuple) != isinstance(expected, tuple)):
        name = "wrong-form"
        title = Sentence("Your result does not have the form that is asked for.")
        said = [describe(say("yours"), value, True), describe(say("expected"), expected, True)]
    elif differs:
        name, title = "wrong-shape", Sentence("Your result has the wrong shape.")
        i = next(i for i, part in enumerate(ours) if part.shape != theirs[i].shape)
        said = [say("Look at part {i} of its {n} parts.", i=i + 1, n=len(ours))] if ours[1:] else []
        text = Sentence("It should have shape {right}, but has shape {found}.")
        said.append(say(text, right=ours[i].shape, found=theirs[i].shape))
        if not ours[i].ndim or not theirs[i].ndim:
            said.append(say("The shape () means a single number."))
    elif not np.isfinite(numbers_in(value)).all():
        name, title = "not-finite", Sentence("Your result contains NaN or infinity.")
    elif all(same(exercise, a.outcome.value, value) for a in trial.attempts):
        said = [say("It is the same for every input.")]
    elif ours[1:] and not exercise.normalize and not same(exercise, value, expected):
        i = next(i for i, part in enumerate(ours) if not close(theirs[i], part, exercise.tolerance))
        said = [say("Look at part {i} of its {n} parts.", i=i + 1, n=len(ours))]
    said += [*_about_the_code(trial), say("For help, run `hint({name})`.", name=exercise.name)]
    return finding(name, title, failure, *said)._replace(is_open=True)


def _about_the_code(trial: Trial) -> Iterator[str]:
    """Arguments that are unused or hidden, and data that is no argument."""
    if not (tree := definition_of(trial.function)):
        return
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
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
