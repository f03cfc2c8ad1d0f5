"""Marking one notebook: which cells to run, and which verdict is the mark."""

import io
import re
import tokenize
from collections.abc import Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from labkit._engine.language import Sentence
from labkit._engine.paths import SOURCES
from labkit.checker.registry import coursework_among, marked_exercises
from labkit.checker.verdict import Status
from labkit_tools.editions import edition
from labkit_tools.grading.cell_outputs import Output
from labkit_tools.grading.contest import Contest
from labkit_tools.grading.parts import only_asks_for_help
from labkit_tools.grading.private import confirm, judge_outside
from labkit_tools.grading.reports import caption_of
from labkit_tools.grading.results import UNCHECKED, Marked, Result, unchecked
from labkit_tools.grading.running import NOT_STARTED, Run
from labkit_tools.grading.sandbox import Sandbox
from labkit_tools.grading.submissions import Submission
from labkit_tools.grading.supervisor import KernelLost
from labkit_tools.lessons import find_lesson

# Seconds of processor time for one statement.
LESSON_SECONDS = 60.0
PROJECT_SECONDS = 300.0  # a project may train its entry in a cell
MOST_NOTES = 5
RIGHT_LATER = "not right at its last check, but right further down"


@dataclass(frozen=True)
class Marker:
    """All that is the same for each notebook of a class."""

    sandbox: Sandbox
    private: Mapping[str, str] = field(default_factory=dict)  # from --exercises: each one's file
    contest: Contest | None = None

    def mark(self, submission: Submission) -> Marked:
        try:
            return Marked() if submission.problem else self._mark(submission)
        except CancelledError:
            raise
        except Exception as error:  # a bug in labkit must not stop the marking of the others
            return Marked(notes=[f"not marked, because labkit failed: {error!r}"], failed=True)

    def _mark(self, submission: Submission) -> Marked:
        cells = submission.cells
        seconds = PROJECT_SECONDS if submission.is_project else LESSON_SECONDS
        with self._run(cells, seconds, figures=bool(submission.report)) as run:
            if not (submission.report or submission.is_project):
                run.run_cells(_up_to_last_exercise(cells))
            if submission.report or submission.is_project or _may_need_later_cells(run):
                run.run_cells(len(cells))
            marked = Marked(self._results(run, cells), _notes(run))
            marked.failed = run.problem == NOT_STARTED
            if submission.report:
                marked.outputs = dict(run.outputs)
            for name, result in sorted(
                marked.results.items(), key=lambda p: not p[1].verdict.passed
            ):
                if (exercise := marked_exercises()[name]).coursework:
                    confirm(run, exercise, result)
            if self.contest and submission.is_project:
                marked.score = self.contest.score(run, PROJECT_SECONDS)
        if submission.report and (lessons := coursework_among(marked.results)):
            marked.model_outputs = self._model_outputs(submission, min(lessons))
        return marked

    def _run(self, cells: list[str], seconds: float, figures: bool) -> Run:
        unneeded, code = ["widgets"] if figures else ["widgets", "plots"], "\n".join(cells)
        settings = {
            "switched_off": [name for name in unneeded if f"{name} import *" not in code],
            "private": list(self.private),
            "empty_modules": [Path(file).stem for file in self.private.values()],
        }
        return Run(self.sandbox, list(map(self._as_run_here, cells)), seconds, settings)

    def _as_run_here(self, cell: str) -> str:
        """Rewrite the paths of the class's data files, which here are in the working folder."""
        for name in self.sandbox.data_names:
            stem, dot, ending = map(re.escape, name.partition("."))
            path = rf"""(["'])(?:[^"'\n]*[/\\])?{stem}(?: ?\(\d+\))?{dot}{ending}\1"""
            cell = re.sub(path, repr(name).replace("\\", r"\\"), cell)
        # The project's photograph is handed in separately, so the cell that reads it would fail.
        return "" if re.search(r"^photo = .*\n\nif photo is None:", cell) else cell

    def _results(self, run: Run, cells: list[str]) -> dict[str, Result]:
        """An answer is right if its last `check` says so, or else if it is right at the end."""
        results: dict[str, Result] = {}
        crashed: dict[str, str] = {}
        for name, exercise in marked_exercises().items():
            verdict = at_check = run.checked.get(name)
            notes = []
            if name in run.defined and name in self.private:
                verdict = judge_outside(run, exercise)
            elif name in run.defined and not (at_check and at_check.passed):
                is_new = at_check is None or at_check.status is Status.NOT_ATTEMPTED
                try:
                    at_end = run.judge(name, diagnose=is_new, crashed=crashed)
                except KernelLost as lost:
                    at_end, crashed[name] = unchecked(name, lost.reason), lost.reason
                verdict = at_end if is_new or at_end.passed else at_check
                notes = [RIGHT_LATER] if at_check is not None and at_end.passed else []
            if verdict is None or verdict.status is Status.NOT_ATTEMPTED:
                if failure := _failed_definition(name, run, cells):
                    verdict = unchecked(name, failure)
            elif verdict.mistake in (UNCHECKED, "endless-loop"):
                notes.append(verdict.summary)
            if verdict is not None:
                results[name] = Result(verdict, notes, checked=at_check is not None)
        return results

    def _model_outputs(self, submission: Submission, lesson: str) -> dict[str, list[Output]]:
        """The filled-in report's tables and figures, for the sample of this student's first cell.

        That cell is the student's code, but nothing from this run reaches the student.
        """
        solved = edition(find_lesson(lesson, SOURCES, ".md"), True, (), submission.language)
        cells = [cell.source for cell in solved.cells if cell.cell_type == "code"][1:]
        assert submission.report
        cells = [submission.report.identity, *(c for c in cells if not only_asks_for_help(c))]
        with self._run(cells, LESSON_SECONDS, figures=True) as run:
            run.run_cells(len(cells))
        captions = {number: caption_of(cells[number]) for number in run.outputs}
        return {caption: run.outputs[number] for number, caption in captions.items() if caption}


def _may_need_later_cells(run: Run) -> bool:
    """Whether an answer has no `check`, or met a NameError there: a helper may be further down."""
    errors = [verdict.example.error for verdict in run.checked.values() if verdict.example]
    never_checked = (run.defined - run.checked.keys()) & marked_exercises().keys()
    return bool(never_checked) or any("NameError" in error for error in errors)


def _up_to_last_exercise(cells: list[str]) -> int:
    """The number of cells up to the last one that names an exercise."""
    names = marked_exercises().keys()
    return max((n for n, cell in enumerate(cells, 1) if names & _names_in(cell)), default=0)


def _names_in(cell: str) -> set[str]:
    """The variables in its code. If it is not Python, all its words."""
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        tokens = tokenize.generate_tokens(io.StringIO(f"\n{cell}").readline)
        return {token.string for before, token in pairwise(tokens) if before.string != "."}
    return set(re.findall(r"\w+", cell))


def _failed_definition(name: str, run: Run, cells: list[str]) -> str:
    """The error in the last cell with a `def` of this name, if it kept that `def` from running."""
    definition = re.compile(rf"^ *def +{name}\b", re.M)
    for number in reversed(range(len(cells))):
        if found := definition.search(cells[number]):
            def_line = cells[number].count("\n", 0, found.start()) + 1
            errors = [
                _note(cell, line, error)
                for (cell, line), error in run.errors.items()
                if cell == number and (line <= def_line or re.match("Syntax|Indent|Tab", error))
            ]
            return errors[-1] if errors else ""
    return ""


def _notes(run: Run) -> list[str]:
    notes = [_note(cell, line, error) for (cell, line), error in sorted(run.errors.items())]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [Sentence("further cells have errors too")]
    return [run.problem] * bool(run.problem) + notes


def _note(cell: int, line: int, error: str) -> str:
    return Sentence(
        "code cell {cell}, line {line}: {error}", cell=cell + 1, line=line or 1, error=error
    )
