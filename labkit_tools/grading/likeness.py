"""Noting two versions from one student, and answers that are not the student's own work."""

import re
from collections import defaultdict
from typing import NamedTuple
from unicodedata import combining, normalize

from labkit.checker.registry import marked_exercises
from labkit_tools.grading.functions import Body, functions_in, ready_made
from labkit_tools.grading.rows import Row
from labkit_tools.grading.students import platform_name, student_of
from labkit_tools.grading.submissions import Submission

ENOUGH = 8  # identical lines, names of variables included
ENOUGH_OF_SOLUTIONS = 5  # lower: pairs of students match by chance far more often
SHORTEST_PROSE = 100  # characters
MOST_NAMED = 3


class Piece(NamedTuple):
    """A function, a written answer, a name or a number, which two notebooks may share."""

    label: str
    content: object
    lines: int = ENOUGH  # of a function. Any other piece is enough by itself


def note_likeness(rows: list[Row], earlier: list[Submission]) -> None:
    """Add to the remarks of `rows`. The `earlier` submissions are compared, but have no row."""
    submissions = earlier + [row.submission for row in rows]
    functions = {each.file: functions_in(each.cells) for each in submissions}
    pieces = {each.file: _answers(functions[each.file]) + _writing(each) for each in submissions}
    solutions = _answers(functions_in([each.source for each in marked_exercises().values()]))
    versions, holders = defaultdict(list), defaultdict(list)
    for each in submissions:
        versions[student_of(each.file) or each.file].append(each)
        for piece in pieces[each.file]:
            holders[piece.content].append(each.file)

    for row in rows:
        others = [v for v in versions[student_of(row.file) or row.file] if v.file != row.file]
        if same := [each.file for each in others if _same_lesson(row, each, functions[each.file])]:
            row.remarks.append(f"another version from this student: {_some(same)}")
        not_attempted = marked_exercises().keys() - row.attempted
        own = [piece for piece in pieces[row.file] if piece.label not in not_attempted]
        copied = [piece for piece in own if piece in solutions]
        if _size(copied) >= ENOUGH_OF_SOLUTIONS:
            row.remarks.append(f"{_labels(copied)}: identical to the solutions")
            own = [piece for piece in own if piece not in copied]
        # A name such as "report (1)" may be another student's, so only a platform's is trusted.
        own_files = [row.file, *(other.file for other in others if platform_name(row.file))]
        row.remarks += _shared(own, holders, own_files)
        for name in (name for name in row.exercises if name in row.right):
            if taken := ready_made(name, functions[row.file], row.submission.cells):
                row.remarks.append(f"{name}: it uses ready-made code ({', '.join(taken)})")


def entrant(submission: Submission) -> str:
    """A key that is the same for every version of one student's project."""
    file, report = submission.file, submission.report
    if report and report.number and not platform_name(file):
        return " ".join(sorted(_words(f"{report.name} {report.number}")))
    return student_of(file) or file


def _answers(functions: dict[str, Body]) -> list[Piece]:
    answers = [(name, functions[name]) for name in marked_exercises() if name in functions]
    return [Piece(name, (name, body), len(body)) for name, body in answers]


def _writing(submission: Submission) -> list[Piece]:
    pieces = []
    if report := submission.report:
        # The title distinguishes report 09 from report 10.
        task = next((part.text for part in report.parts if part.kind == "task"), "")
        for label, typed in (("name", report.name), ("number", report.number)):
            content = (label, task.partition("\n")[0], *sorted(_words(typed)))
            pieces += [Piece(label, content)] if typed else []
    for number, answer in enumerate(report.answers if report else [submission.conclusion], 1):
        if len(answer) >= SHORTEST_PROSE:
            pieces.append(Piece(f"answer {number}" if report else "conclusion", _words(answer)))
    return pieces


def _shared(own: list[Piece], holders: dict[object, list[str]], own_files: list[str]) -> list[str]:
    """One remark for each set of pieces that other files have too."""
    shared, alike = defaultdict(list), defaultdict(list)
    for piece in own:
        for file in dict.fromkeys(holders[piece.content]):
            shared[file].append(piece)
    for file, pieces in shared.items():
        if file not in own_files and _size(pieces) >= ENOUGH:
            alike[_labels(pieces)].append(file)
    return [f"{names}: identical to {_some(files)}" for names, files in alike.items()]


def _size(pieces: list[Piece]) -> int:
    """Many students write the same one-line answers, so these count only beside two longer ones."""
    longer = [piece.lines for piece in pieces if piece.lines > 1]
    return sum(piece.lines for piece in pieces) if len(longer) > 1 else sum(longer)


def _same_lesson(row: Row, other: Submission, its_functions: dict[str, Body]) -> bool:
    if row.submission.is_project:
        return other.is_project
    if bool(row.submission.report) != bool(other.report):  # a report holds a lesson's functions
        return False
    return 2 * len(row.results.keys() & its_functions) > len(row.results)


def _words(text: str) -> tuple[str, ...]:
    """In small letters and without accents."""
    letters = "".join(each for each in normalize("NFKD", text) if not combining(each))
    return tuple(re.findall(r"\w+", letters.casefold()))


def _labels(pieces: list[Piece]) -> str:
    return ", ".join(piece.label for piece in pieces)


def _some(files: list[str]) -> str:
    more = len(files) - MOST_NAMED
    return ", ".join(files[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
