"""What the function was seen to do, whatever the exercise."""

import inspect
from contextlib import suppress
from typing import Any

from labkit._engine.language import Sentence, say
from labkit.checker.comparing import is_right, same
from labkit.checker.diagnosis.evidence import Finding, finding, is_uint8, result_of
from labkit.checker.trial import Attempt, Trial


def changed_signature(trial: Trial) -> Finding | None:
    exercise, theirs = trial.exercise, inspect.signature(trial.function)
    names = list(theirs.parameters)
    is_reordered = names != exercise.parameters and sorted(names) == sorted(exercise.parameters)
    with suppress(TypeError):  # which `bind` raises if the number of arguments is wrong
        if all(theirs.bind(*failure.case) for failure in trial.failures) and not is_reordered:
            return None
    ours = inspect.signature(exercise.model).parameters.values()
    written = ", ".join(str(each.replace(annotation=each.empty)) for each in ours)
    line = f"def {exercise.name}({written}):"
    text = Sentence("Your function's arguments are not those of the exercise.")
    remedy = say("Its first line must be `{code}`.", code=line)
    return finding("changed-signature", text, None, remedy)


def side_effect(trial: Trial) -> Finding | None:
    for failure in trial.failures:
        for name in failure.outcome.replaced:
            text = Sentence(
                "You replace a library's function. `{name} = ...` stores a value in its place. To "
                "call it, write `{name}(...)`. If you have run your function outside `check`, "
                "restart the kernel too."
            )
            return finding("replaced-library", text, None, name=name)
        if failure.changed and failure.outcome.error is None:
            text = Sentence(
                "Your function changes one of its arguments. The caller still needs `{name}` as it "
                "was, so copy each array or list before you change it. A new name is no copy, nor "
                "is a slice of an array. A copy of a list still shares what is inside it."
            )
            return finding("changed-argument", text, failure, name=failure.changed[0])
    return None


def only_uint8(trial: Trial) -> Finding | None:
    """A function that is right on every case once the same numbers come as floats."""
    right = (is_right(trial.exercise, _on_floats(trial, a), a.number) for a in trial.failures)
    return uint8_matters(trial) if all(right) else None


def uint8_matters(trial: Trial) -> Finding | None:
    for failure in trial.failures:
        wide = _on_floats(trial, failure)
        if wide is not None and not same(trial.exercise, failure.outcome.value, wide):
            given = zip(trial.exercise.parameters, failure.case, strict=False)
            code = "; ".join(f"{n} = {n}.astype(float)" for n, value in given if is_uint8(value))
            text = Sentence(
                "Your result changes when the same numbers come as floats, not as uint8. uint8 "
                "holds only whole numbers from 0 to 255: there 3 − 5 gives 254, and 128 + 128 "
                "gives 0. Begin your function with `{code}`."
            )
            return finding("wrap-around", text, failure, code=code)
    return None


def _on_floats(trial: Trial, attempt: Attempt) -> Any:
    case = tuple(each.astype(float) if is_uint8(each) else each for each in attempt.case)
    return result_of(trial.function, case) if any(map(is_uint8, attempt.case)) else None
