"""Marking an exam's exercises outside the sandbox, and confirming a report's there.

The checker runs here. Each of its calls sends the inputs in, and gets the result out.
"""

import builtins
import re
from contextlib import suppress
from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np

from labkit._engine.language import Sentence
from labkit.checker.declaration import Exercise
from labkit.checker.judge import examine
from labkit.checker.registry import exercises_before
from labkit.checker.verdict import Status, Verdict
from labkit_tools.grading.results import Result, unchecked
from labkit_tools.grading.running import Run
from labkit_tools.grading.supervisor import KernelLost

CALL_SECONDS = 5.0  # of processor time: more than `check` allows, since the inputs must travel
SEED = 1  # of a report's new inputs. `check` takes its cases from 0
NO_LIMIT = 1e6  # seconds: the checker only waits here, so its own time limit is switched off

_one_at_a_time = Lock()  # a check replaces the whole process's output and random state


class FunctionInKernel:
    """Calls the notebook's function of this name."""

    def __init__(self, run: Run, name: str) -> None:
        self._run, self._name = run, name
        self.lost = ""  # why the kernel was lost, if it was
        self.is_stub = True

    def __call__(self, *arguments: Any) -> Any:
        if self.lost:
            raise RuntimeError(self.lost)
        try:
            answer = self._run.call(self._name, arguments, CALL_SECONDS)
        except KernelLost as lost:
            self.lost = lost.reason
            raise
        error = answer.get("error", "")
        self.is_stub &= error.startswith("NotImplementedError")
        if error:
            kind = error.partition(" ")[0]
            raise getattr(builtins, kind, RuntimeError) if kind.endswith("Error") else RuntimeError
        for argument, afterwards in zip(arguments, answer["arguments"], strict=False):
            with suppress(TypeError, IndexError):  # a number or a tuple cannot have changed
                argument[:] = afterwards
        return answer["result"]


def judge_outside(run: Run, exercise: Exercise) -> Verdict:
    """The verdict, with no input or result in it: students may not have sat the exam yet."""
    function = FunctionInKernel(run, exercise.name)
    with _one_at_a_time:
        verdict = examine(exercise, function, seconds=NO_LIMIT)
    if function.lost:
        return unchecked(exercise.name, function.lost)
    if function.is_stub:
        return Verdict(exercise.name, Status.NOT_ATTEMPTED, "")
    # The rest of a mistake's advice says how to mend it.
    declared = {m.name: m.title or re.split(r"(?<=\.) ", m.advice)[0] for m in exercise.mistakes}
    advice = declared.get(verdict.mistake, "")
    return Verdict(exercise.name, verdict.status, advice, verdict.mistake, summary=verdict.summary)


def confirm(run: Run, exercise: Exercise, result: Result) -> None:
    """Check a report's answer further, since its `check` has only results that students can read.

    Call this last: where the student's helper is wrong, it sends in that helper's model answer.
    """
    name, verdict = exercise.name, result.verdict
    if verdict.waits_for and not verdict.passed:  # a wrong helper must not lose a second mark
        with suppress(KernelLost):
            for helper in exercises_before(exercise):
                if helper.coursework and helper.name in verdict.waits_for:
                    run.lend_model(helper.name, helper.source)
            if run.judge(name, diagnose=False, crashed={}).passed:
                result.verdict = Verdict(
                    name,
                    Status.RIGHT,
                    Sentence("It is right in itself, but it calls a function that is not."),
                )
    if result.verdict.passed and verdict.waits_for:
        result.notes.append(f"right with the model answer for {', '.join(verdict.waits_for)}")
    elif verdict.passed:
        new_cases = exercise.make_cases(np.random.default_rng(SEED))
        if not judge_outside(run, replace(exercise, make_cases=lambda _: new_cases)).passed:
            result.notes.append("it passes `check`, but fails on new inputs. Read its code")
