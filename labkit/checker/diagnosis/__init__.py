"""Choosing what to say about a function that fails. It reports only what was observed.

| module | what it tells the student |
|---|---|
| `facts`, `errors` | the line that raised an error, what it held, and the rule of Python it broke |
| `behavior` | what the function was seen to do, such as change an argument or fail on uint8 |
| `declared`, `variations` | the exercise's own mistake, if the results are those that it gives |
| `repairs`, `edits`, `rewriting` | small changes to the student's code that pass every case |
| `results` | how the results differ from the right ones |
"""

from functools import partial
from inspect import isroutine, unwrap

from labkit.checker.declaration import Function
from labkit.checker.diagnosis import behavior, declared, errors, repairs, results
from labkit.checker.diagnosis.edits import OF_PYTHON, TITLES
from labkit.checker.diagnosis.evidence import Finding, plainest_failure
from labkit.checker.safe_call import run
from labkit.checker.trial import Trial

# The first step that finds something is the one that the student reads.
STEPS: list[Function] = [
    behavior.changed_signature,
    behavior.side_effect,
    # These explain every failure.
    partial(repairs.one_edit, kinds=OF_PYTHON),  # Python slips, which no declared mistake explains
    partial(repairs.several_edits, kinds={"result-dropped"}),  # or they look like missing steps
    declared.one_mistake,
    behavior.only_uint8,
    partial(repairs.one_edit, kinds=TITLES.keys() - OF_PYTHON),
    declared.two_mistakes,
    repairs.several_edits,
    declared.failing_kind,
    # These explain the failure that is shown. There may be more to mend.
    declared.mistake_on_plain_cases,
    errors.plainest_error,
    declared.symptom,
    behavior.uint8_matters,
]
_NO_CALLS = [behavior.side_effect, declared.one_mistake, declared.failing_kind]


def find_mistake(trial: Trial) -> Finding:
    """The mistake to tell the student, and a failure that shows it."""
    # Any other callable may stand for a function in another process, so it is not called again.
    is_function = isroutine(unwrap(trial.function)) or isinstance(trial.function, partial)
    for step in STEPS if is_function else _NO_CALLS:
        # A step may call the student's code, so it runs where it can be stopped.
        if found := run(partial(step, trial), ()).value:
            return found
    return errors.plainest_error(trial) or results.difference(trial, plainest_failure(trial))
