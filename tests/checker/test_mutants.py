"""The checker rejects every mutant of a model answer, but those shown to behave the same."""

import sys
from importlib import import_module

import pytest

from labkit.checker import safe_call
from labkit.checker.registry import all_exercises
from labkit.checker.trial import try_out
from labkit_tools.editions import exercise_code
from tests.helpers.mutation import mutants


def survivors(exercise):
    """The changed lines of the mutants that pass, and how many mutants there are."""
    found, passing = list(mutants(exercise_code(exercise, solved=True))), set()
    for line, source in found:
        namespace = dict(vars(sys.modules[exercise.model.__module__]))
        exec(source, namespace)
        if not try_out(exercise, namespace[exercise.name]).failures:
            passing.add(line)
    return passing, len(found)


@pytest.mark.parametrize("exercise", all_exercises().values(), ids=all_exercises())
@pytest.mark.slow
def test_only_equivalent_mutants_pass(exercise, monkeypatch):
    monkeypatch.setattr(safe_call, "TIME_LIMIT", 0.5)
    answers = import_module(f"tests.answers.lesson{exercise.lesson}")
    listed = getattr(answers, "EQUIVALENT", [])
    assert survivors(exercise)[0] == {line for name, line, _ in listed if name == exercise.name}


if __name__ == "__main__":
    results = [survivors(exercise) for exercise in all_exercises().values()]
    total, passing = sum(count for _, count in results), sum(len(lines) for lines, _ in results)
    print(f"{len(results)} exercises, {total} mutants, {total - passing} rejected")
