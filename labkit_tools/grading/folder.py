"""Marking what was handed in, from the first checks to the written sheet and pages."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from labkit._engine.threads import N_THREADS
from labkit.checker.registry import load_exercises
from labkit_tools.grading import sandbox
from labkit_tools.grading.collecting import read_handed_in
from labkit_tools.grading.contest import FUNCTION, STARTER, TRAINING_FILE, read_contest, starter
from labkit_tools.grading.functions import functions_in
from labkit_tools.grading.late_work import check_marked_alike, print_safely, set_apart_marked
from labkit_tools.grading.likeness import note_likeness
from labkit_tools.grading.marking import Marker
from labkit_tools.grading.outputs import Outputs
from labkit_tools.grading.pages import feedback_page, ranking_part, summary_page, with_new_ranking
from labkit_tools.grading.ranking import Entry
from labkit_tools.grading.results import Marked
from labkit_tools.grading.rows import PROJECT, Row, columns_for, declared_in, lessons_of, rows_for
from labkit_tools.grading.setup_record import Setup, read_setup
from labkit_tools.grading.sheet import new_sheet, read_saved_sheet
from labkit_tools.grading.students import moodle_folder, page_name
from labkit_tools.grading.submissions import Submission


def grade(
    source: Path,
    output: Path,
    trust: bool = False,
    overwrite: bool = False,
    add: bool = False,
    exercises: Sequence[Path] = (),
    hidden: Path | None = None,
    data: Sequence[Path] = (),
) -> None:
    """Mark a folder, a zip file or a notebook into the sheet `output`, with pages beside it."""
    if not source.exists():
        raise ValueError(f"{source} is not a folder or a file. Give the one with the notebooks.")
    for path in exercises:
        load_exercises(path)
    outputs = Outputs(output)
    outputs.check_writable(may_exist=overwrite or add)
    contest = read_contest(hidden) if hidden else None
    setup = Setup(declared_in(exercises), contest.fingerprint if contest else "", trust)
    setup.data = [path.name for path in data]
    before = read_setup(outputs.setup) if add else Setup()
    saved = read_saved_sheet(output) if add else None
    private = [*exercises, *([hidden] if hidden else [])]
    data = _checked_data([*data, *([hidden.with_name(TRAINING_FILE)] if hidden else [])], private)
    handed_in = read_handed_in(source, leave_out=(*outputs.paths, *private, *data))
    if not handed_in.submissions:
        raise ValueError(f"There is no .ipynb file in {source}.")
    new, earlier = handed_in.submissions, list[Submission]()
    if saved:
        check_marked_alike(saved, before, setup)
        new, earlier = set_apart_marked(new, saved, before, outputs)
    marker = Marker(_sandbox(source, private, data, trust), setup.exercises, contest)

    marked = _mark_all(marker, new)
    fixed = (lessons_of(saved.columns) or [PROJECT]) if saved else None
    rows, lessons = rows_for(new, marked, fixed, setup.exercises)
    note_likeness(rows, earlier)
    for row in rows if saved else ():
        usual = saved and saved.out_of.get(" ".join(row.lessons))
        if usual and row.has_total and usual != len(row.exercises):
            row.remarks.append(f"the earlier rows of its lesson are out of {usual}")
    baseline = _set_apart_starters(rows, marker) if contest else None
    setup.take_in(before, rows)
    ranking = ranking_part(setup, baseline, len(contest.labels), outputs) if contest else b""

    files = _pages(rows, outputs, add) | {outputs.setup: setup.as_bytes()}
    if saved:
        saved = read_saved_sheet(output)  # afresh: it may have been edited during the marking
        columns, files[output] = saved.columns, saved.with_rows(rows)
        if before.hidden and outputs.summary.exists():
            files[outputs.summary] = with_new_ranking(outputs.summary.read_bytes(), ranking)
    else:
        columns = columns_for(rows, lessons)
        files[outputs.summary] = summary_page(rows, columns, handed_in.others, outputs, ranking)
        files[output] = new_sheet(rows, columns, contest=bool(contest))
    copies = outputs.write(files, add)

    for row in rows if add else ():
        _print_late_row(row, columns, outputs)
    _print_outputs(outputs, copies)
    if n_noted := sum(bool(row.notes(columns)) for row in rows):
        print(f"Notebooks with notes for you to read: {n_noted}")
    if handed_in.others:
        print(f"Files that are not notebooks, and were not marked: {len(handed_in.others)}")


def _checked_data(data: list[Path], private: list[Path]) -> list[Path]:
    by_name: dict[str, Path] = {}
    for path in data:
        if not path.is_file():
            raise ValueError(f"There is no file {path}. --data takes the class's data files.")
        if any(path.samefile(each) for each in private):
            raise ValueError(f"{path} is private, but every notebook can read what --data names.")
        if not by_name.setdefault(path.name, path).samefile(path):
            raise ValueError(f"Two data files are called {path.name}. Mark their classes apart.")
    return [path.resolve() for path in by_name.values()]


def _sandbox(source: Path, private: list[Path], data: list[Path], trust: bool) -> sandbox.Sandbox:
    if trust:
        if private:
            print(f"With --trust, a notebook can open {private[0]}. Read the code where it counts.")
        return sandbox.trusted(data)
    try:
        return sandbox.confined(source, private, data)
    except OSError as error:
        raise OSError(
            f"Nothing was marked. Submissions are other people's code and run in a sandbox, but "
            f"{error}. With --trust they run without it, and can then do whatever you can."
        ) from error


def _mark_all(marker: Marker, submissions: list[Submission], what: str = "Marked") -> list[Marked]:
    with ThreadPoolExecutor(N_THREADS) as pool:
        try:
            jobs = [pool.submit(marker.mark, submission) for submission in submissions]
            for done, _ in enumerate(as_completed(jobs), 1):
                end = "\r" if sys.stderr.isatty() and done < len(jobs) else "\n"
                print(f"{what} {done} of {len(jobs)}", end=end, file=sys.stderr, flush=True)
        except BaseException:  # so that Ctrl+C acts at once
            marker.sandbox.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [job.result() for job in jobs]


def _set_apart_starters(rows: list[Row], marker: Marker) -> Entry | None:
    """Score the starter. Add a note to each project with the same `def` and predictions."""
    handed_out = starter()
    score = _mark_all(marker, [handed_out], "The starter: scored")[0].score
    if not (score and score.interval):
        return None
    starters_code = functions_in(handed_out.cells).get(FUNCTION)
    for row in rows:
        own, code = row.marked.score, functions_in(row.submission.cells).get(FUNCTION)
        if own and code == starters_code and own.digest == score.digest:
            own.note = STARTER
    return Entry("", score.interval, score.errors)


def _pages(rows: list[Row], outputs: Outputs, add: bool) -> dict[Path, bytes]:
    files, for_moodle = {}, {}
    for row in rows:
        name = page_name(row.file)
        files[outputs.feedback / name] = page = feedback_page(row)
        if folder := moodle_folder(row.file):
            for_moodle[f"{folder}/{name}"] = page
        if row.marked.model_outputs:
            files[outputs.instructors_pages / name] = feedback_page(row, for_instructor=True)
    if for_moodle:
        files[outputs.moodle] = outputs.moodle_zip(for_moodle, add)
    return files


def _print_late_row(row: Row, columns: list[str], outputs: Outputs) -> None:
    result = f"{len(row.right)} of {len(row.exercises)}" if row.has_total else "No mark"
    if (score := row.marked.score) and score.interval:
        result = f"Error {score.interval[0]:.2%}"
    print_safely(f"{result}: {outputs.feedback / page_name(row.file)}")
    for note in row.notes(columns):  # the sheet may no longer have a column for them
        print_safely(f"  {note}")
    if outputs.moodle.exists() and not moodle_folder(row.file):
        print("  It is not in Moodle's zip file, since no Moodle folder names its student.")


def _print_outputs(outputs: Outputs, copies: Path | None) -> None:
    for what, path in {
        "Marks": outputs.sheet,
        "Class summary, for you alone": outputs.summary,
        "Reports beside the model's results, for you alone": outputs.instructors_pages,
        "Pages to send": outputs.feedback,
        "The same, for Moodle's 'Upload multiple feedback files in a zip'": outputs.moodle,
        "Copies of the files that this replaced, with any changes by hand": copies,
    }.items():
        if path and path.exists():
            print(f"{what}: {path}")
