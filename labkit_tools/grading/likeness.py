"""Noting two versions from one student, and answers that are not the student's own work."""

import inspect
import io
import re
import tokenize
from collections import defaultdict
from contextlib import suppress
from unicodedata import combining, normalize

from labkit.checker.registry import all_exercises
from labkit_tools.grading.rows import Row
from labkit_tools.grading.students import platform_name, student_of
from labkit_tools.grading.submissions import Submission

Answer = tuple[str, ...]  # the lines of a function's body, without comments, docstring or spacing

ENOUGH = 8  # identical lines, names of variables included
ENOUGH_OF_SOLUTIONS = 5  # lower: pairs of students match by chance far more often
SHORTEST_CONCLUSION = 100  # characters
MOST_NAMED = 3
LIBRARY_IMPORT = re.compile(r"^\s*from (?:labkit|sklearn)(?!\.datasets)[\w.]* import (.*)", re.M)
NOT_READY_MADE = {"as", "check", "hint", "plots", "progress", "widgets"}
DEFINITION = re.compile(r"^def (\w+)\(.*(?:\n(?:[ \t#)].*)?$)*", re.M)


def note_likeness(rows: list[Row], earlier: list[Submission]) -> None:
    """Add to the remarks of `rows`. The `earlier` submissions are compared, but have no row."""
    submissions = earlier + [row.submission for row in rows]
    by_file = {each.file: each for each in submissions}
    answers = {each.file: answers_in(each.cells) for each in submissions}
    files_of, writers, authors = defaultdict(list), defaultdict(list), defaultdict(list)
    files_with = defaultdict(list)
    for each in submissions:
        for part in _personal_parts(each):
            files_with[part].append(each.file)
        files_of[student_of(each.file) or each.file].append(each.file)
        if len(each.conclusion) >= SHORTEST_CONCLUSION:
            writers[each.conclusion].append(each.file)
        for name, answer in answers[each.file].items():
            authors[name, answer].append(each.file)
    attempted = [all_exercises()[name] for name in {n for row in rows for n in row.attempted}]
    models = answers_in([inspect.getsource(exercise.model) for exercise in attempted])

    for row in rows:
        students_files = files_of[student_of(row.file) or row.file]
        others = [file for file in students_files if file != row.file]
        if versions := [f for f in others if _same_lesson(row, by_file[f], answers[f])]:
            row.remarks.append(f"another version from this student: {_some(versions)}")
        # A name such as "report (1)" may be another student's, so only a platform's is trusted.
        own_files = students_files if platform_name(row.file) else [row.file]
        own = {name: answers[row.file].get(name, ()) for name in row.attempted}
        copied = [name for name, answer in own.items() if answer and answer == models.get(name)]
        if _is_enough_to_note(copied, own, ENOUGH_OF_SOLUTIONS):
            row.remarks.append(f"{', '.join(copied)}: identical to the solutions")
            own = {name: answer for name, answer in own.items() if name not in copied}
        row.remarks += _shared_answers(own, authors, own_files)
        if files := [f for f in writers[row.submission.conclusion] if f not in own_files]:
            row.remarks.append(f"conclusion: identical to {_some(files)}")
        row.remarks += _shared_in_reports(row.submission, files_with, own_files)
        row.remarks += _ready_made(row)


def entrant(submission: Submission) -> str:
    """A key that is the same for every version of one student's project."""
    file, report = submission.file, submission.report
    if report and report.number and not platform_name(file):
        return " ".join(sorted(_plain(f"{report.name} {report.number}").split()))
    return student_of(file) or file


def _ready_made(row: Row) -> list[str]:
    """Right answers that name labkit or scikit-learn, themselves or through their helpers."""
    code, texts = "\n".join(row.submission.cells), _texts(row.submission.cells)
    imported = set(re.findall(r"\w+", " ".join(LIBRARY_IMPORT.findall(code))))
    libraries = (imported | {"labkit", "sklearn"}) - NOT_READY_MADE - texts.keys()
    remarks = []
    for name in (name for name in row.exercises if name in row.right):
        words = [name]
        for word in words:  # the loop adds to this list
            body = " ".join(_lines(texts.get(word, ""))[1:]).replace(" . ", ".")
            words += set(re.findall(r"(?<![\w.])(?!labkit\.plots)\w+", body)) - set(words)
        if taken := sorted(libraries.intersection(words)):
            remarks.append(f"{name}: it uses ready-made code ({', '.join(taken)})")
    return remarks


def _personal_parts(submission: Submission) -> dict[tuple[str, ...], str]:
    """What no two reports should share, each with its name in a note."""
    if not (report := submission.report):
        return {}
    # The title distinguishes report 09 from report 10.
    title = next((part.text for part in report.parts if part.kind == "task"), "")
    first = title.partition("\n")[0]
    parts: dict[tuple[str, ...], str] = {
        (label, _plain(first), " ".join(sorted(_plain(value).split()))): label
        for label, value in (("name", report.name), ("number", report.number))
        if value
    }
    for number, answer in enumerate(report.answers, 1):
        if len(answer) >= SHORTEST_CONCLUSION:
            parts["answer", _plain(answer)] = f"answer {number}"
    return parts


def _shared_in_reports(
    own: Submission, files_with: dict[tuple[str, ...], list[str]], own_files: list[str]
) -> list[str]:
    shared = defaultdict(list)
    for part, label in _personal_parts(own).items():
        for file in files_with[part]:
            shared[file].append(label)
    return _remarks(shared, own_files)


def _plain(text: str) -> str:
    """Its words alone, in small letters and without accents."""
    letters = "".join(each for each in normalize("NFKD", text) if not combining(each))
    return " ".join(re.findall(r"\w+", letters)).casefold()


def _shared_answers(
    own: dict[str, Answer], authors: dict[tuple[str, Answer], list[str]], own_files: list[str]
) -> list[str]:
    shared = defaultdict(list)
    for name, answer in own.items():
        for file in authors[name, answer]:
            shared[file].append(name)
    return _remarks(
        {f: n for f, n in shared.items() if _is_enough_to_note(n, own, ENOUGH)}, own_files
    )


def _remarks(shared: dict[str, list[str]], own_files: list[str]) -> list[str]:
    """Turn what each other file shares with a student's into remarks, one per list of parts."""
    alike = defaultdict(list)
    for file, names in shared.items():
        if file not in own_files:
            alike[", ".join(names)].append(file)
    return [f"{names}: identical to {_some(files)}" for names, files in alike.items()][:MOST_NAMED]


def _same_lesson(row: Row, other: Submission, answers: dict[str, Answer]) -> bool:
    if row.submission.is_project:
        return other.is_project
    if bool(row.submission.report) != bool(other.report):  # a report holds a lesson's functions
        return False
    defined = sum(name in answers for name in row.results)
    return 2 * defined > len(row.results)


def _is_enough_to_note(identical: list[str], own: dict[str, Answer], least: int) -> bool:
    """Whether enough is identical. One-line answers alone never are: many students write them."""
    longer = {name: len(answer) for name, answer in own.items() if len(answer) > 1}
    shared = [longer[name] for name in identical if name in longer]
    if len(shared) > 1 and len(identical) == len(own) > 2:
        return sum(map(len, own.values())) >= least
    half = sum(longer.values()) / 2
    return max(shared, default=0) >= ENOUGH or sum(shared) >= max(ENOUGH, half)


def answers_in(cells: list[str]) -> dict[str, Answer]:
    """The last definition of each exercise. Found in the text, so other errors do not hide it."""
    exercises = all_exercises()
    return {name: _lines(text)[1:] for name, text in _texts(cells).items() if name in exercises}


def definition(name: str, cells: list[str]) -> Answer:
    return _lines(_texts(cells).get(name, ""))[1:]


def _texts(cells: list[str]) -> dict[str, str]:
    return {match[1]: match[0] for cell in cells for match in DEFINITION.finditer(cell)}


def _lines(source: str) -> Answer:
    lines: list[str] = []
    line: list[tokenize.TokenInfo] = []
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(source + "\n").readline):
            if token.type == tokenize.NEWLINE:
                if any(each.type != tokenize.STRING for each in line):
                    lines.append(" ".join(each.string for each in line))
                line = []
            elif token.string.strip() and token.type != tokenize.COMMENT:
                line.append(token)
    return tuple(line for line in lines if not line.startswith("raise NotImplementedError"))


def _some(files: list[str]) -> str:
    more = len(files) - MOST_NAMED
    return ", ".join(files[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
