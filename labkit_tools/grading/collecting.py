"""Finding the notebooks in a folder or a zip file."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from labkit_tools.grading.students import NOTEBOOK_SUFFIX, platform_name, student_of
from labkit_tools.grading.submissions import Submission, read_submission
from labkit_tools.handed_in import Finder, distinct_name

NOTEBOOK_FILES = Finder("notebook", NOTEBOOK_SUFFIX, "Clear its outputs")
ZIP_IN_PATH = re.compile(r"(?<![^/])([^/]*)\.zip/", re.I)
IN_PLACE_OF_A_NOTEBOOK = re.compile(r"\.(html?|pdf|py|docx?|odt|zip|rar|7z|tar|tar\.gz)$", re.I)


@dataclass
class HandedIn:
    submissions: list[Submission] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # files that are not notebooks, and glossaries


def read_handed_in(source: Path, leave_out: tuple[Path, ...] = ()) -> HandedIn:
    """Read all that is in `source`: a folder, a zip file or one notebook."""
    found = HandedIn()
    for file in NOTEBOOK_FILES.files(source, leave_out):
        if not file.wanted:
            found.others.append(file.name)
        elif file.problem:
            found.submissions.append(Submission(file.name, problem=file.problem))
        else:
            found.submissions.append(read_submission(file.name, file.content))
    work = [each for each in found.submissions if not _is_glossary(each)]
    glossaries = [each.file for each in found.submissions if _is_glossary(each)]
    others = sorted(found.others + glossaries)
    work += _without_a_notebook(others, [each.file for each in work])
    return HandedIn(_named_apart(_each_once(work)), others)


def _without_a_notebook(others: list[str], notebooks: list[str]) -> list[Submission]:
    """One row for each student who handed in something else, and no notebook."""
    students = set(map(student_of, notebooks))
    owners = defaultdict(set)  # of each folder
    for file in notebooks:
        owners[PurePosixPath(file).parent].add(student_of(file))
    rows = []
    for file in others:
        student = student_of(IN_PLACE_OF_A_NOTEBOOK.sub("", file))
        folders = PurePosixPath(file).parents[:-1]
        in_own_folder = any(len(owners[folder]) == 1 for folder in folders)
        is_work = platform_name(file) or (IN_PLACE_OF_A_NOTEBOOK.search(file) and not in_own_folder)
        if is_work and student not in students:
            students.add(student)
            rows.append(Submission(file, problem="it is not a notebook. The .ipynb file is needed"))
    return rows


def _is_glossary(submission: Submission) -> bool:
    """Whether it is the glossary, handed in with a whole folder. One with code may be work."""
    named_so = submission.file.rpartition("/")[2] == "glossary.ipynb"
    return named_so and not (submission.problem or any(submission.cells))


def _each_once(submissions: list[Submission]) -> list[Submission]:
    """Leave out a zip file's notebook if it also lies there unpacked and unchanged."""
    kept: list[Submission] = []
    unpacked: dict[str, Submission] = {}
    for each in sorted(submissions, key=lambda s: (".zip/" in s.file.lower(), -len(s.file))):
        places = [ZIP_IN_PATH.sub(r"\1/", each.file), ZIP_IN_PATH.sub("", each.file)]
        if twins := [
            p for p in places if p in unpacked and replace(unpacked[p], file=each.file) == each
        ]:
            del unpacked[twins[0]]  # it can be the copy of only one zipped notebook
        else:
            kept.append(each)
            below = each.file.partition("/")[2]  # as a platform's zip file names it
            unpacked[below if platform_name(below) else each.file] = each
    return kept


def _named_apart(submissions: list[Submission]) -> list[Submission]:
    """In alphabetical order, and numbered where two files have one name."""
    named: dict[str, Submission] = {}
    for submission in sorted(submissions, key=lambda each: (each.file.casefold(), each.file)):
        name = distinct_name(submission.file, named)
        named[name] = replace(submission, file=name)
    return list(named.values())
