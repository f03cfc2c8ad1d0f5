"""Work it by hand: the wrong choices are the results of declared mistakes."""

from collections.abc import Iterator
from dataclasses import replace
from inspect import cleandoc
from itertools import combinations, islice
from typing import Any

import numpy as np

from labkit._engine.language import Sentence, say
from labkit.checker.comparing import is_right, parts, shapes
from labkit.checker.declaration import Case, Exercise, Mistake
from labkit.checker.diagnosis.evidence import result_of
from labkit.checker.diagnosis.variations import reproducible, varied
from labkit_tools.quiz.inputs import fresh_inputs, is_neat
from labkit_tools.quiz.question import Question


def by_hand(exercise: Exercise, doc: str, random: np.random.Generator) -> Iterator[Question]:
    # With single mistakes only, the right result would be the one that is most like the others.
    pairs = combinations([each for each in exercise.mistakes if each.edit], 2)
    groups = [*combinations(reproducible(exercise), 1), *pairs]
    slips = [(_feedback(*group), varied(exercise, *group)) for group in groups]
    tried = ((case, result_of(exercise.model, case)) for case in fresh_inputs(exercise, random))
    solved = list(islice(((c, x) for c, x in tried if is_neat(_flat(x)) and _flat(x).size < 7), 99))
    possible = np.concatenate([[], *(_flat(right) for _, right in solved)])
    for case, right in solved:
        judge = replace(exercise, make_cases=lambda _: [case], mistakes=())  # noqa: B023
        found = {_shown(right): ("", _flat(right).sum())}
        for advice, function in slips:
            result = result_of(function, case)
            alike = shapes(result, right) == shapes(right, right)
            if alike and _looks_possible(result, possible) and not is_right(judge, result, 0):
                found.setdefault(_shown(result), (advice, _flat(result).sum()))
        for _ in range(2 if len(found) >= 4 and not _has_tie(exercise, case, random) else 0):
            choices = [_shown(right), *random.permutation(list(found)[1:])[:3].tolist()]
            feedback, sizes = zip(*(found[choice] for choice in choices), strict=True)
            yield Question(_ask(exercise, doc, case), choices, list(feedback), sizes=sizes)


def _feedback(first: Mistake, second: Mistake | None = None) -> str:
    if second is None:
        return say(first.advice)
    text = Sentence("Two mistakes together give this result. (1) {first} (2) {second}")
    return say(text, first=say(first.advice), second=say(second.advice))


def _looks_possible(result: Any, possible: np.ndarray) -> bool:
    """Whether a wrong result is plausible. A share of 75 or an index of 0.5 is clearly wrong."""
    numbers = _flat(result)
    in_range = is_neat(numbers) and np.all(
        (possible.min() <= numbers) & (numbers <= possible.max())
    )
    return bool(in_range and (np.any(possible % 1) or not np.any(numbers % 1)))


def _has_tie(exercise: Exercise, case: Case, random: np.random.Generator) -> bool:
    """Whether a tiny change of the input changes the result, so that others are right too."""

    def nudged(x: Any) -> Any:
        is_measured = np.ndim(x) and x.dtype.kind != "i"
        return x * random.normal(1, 1e-9, x.shape) if is_measured else x

    cases = [case, *(tuple(map(nudged, case)) for _ in range(24))]
    return len({tuple(_flat(exercise.model(*each)).round(4)) for each in cases}) > 1


def _ask(exercise: Exercise, doc: str, case: Case) -> str:
    names = exercise.parameters
    given = "\n".join(_written(x, f"{name} = ") for name, x in zip(names, case, strict=False))
    described = "\n".join(f"> {line}" for line in cleandoc(doc).splitlines() if line)
    call = f"{exercise.name}({', '.join(names)})"
    ask = say("What does `{call}` return?", call=call)
    return f"{ask}\n\n{described}\n\n```\n{given}\n```"


def _flat(result: Any) -> np.ndarray:
    return np.concatenate([part.ravel() for part in parts(result, result) or [np.array(np.nan)]])


def _shown(result: Any) -> str:
    return "```\n" + ", ".join(map(_written, parts(result, result) or [])) + "\n```"


def _written(value: Any, before: str = "") -> str:
    numbers = np.round(np.asarray(value, float), 2) + 0  # adding 0 turns -0 into 0
    style: Any = {"all": "{:g}".format}
    return before + np.array2string(numbers, separator=", ", prefix=before, formatter=style)
