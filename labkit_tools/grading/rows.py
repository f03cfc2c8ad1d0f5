"""From what marking found to one row for each notebook: its lesson, its points and its notes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from inspect import getfile
from pathlib import Path

from labkit._engine.language import Sentence
from labkit.checker.registry import counted_exercises, coursework_among, marked_exercises
from labkit.checker.verdict import Status
from labkit_tools.grading.reports import saved_outputs_note
from labkit_tools.grading.results import Marked
from labkit_tools.grading.submissions import Submission

PROJECT = "11"  # it has no exercises: its function is scored
RARE = 10  # a lesson gets no columns if the commonest has this many times as many notebooks


@dataclass
class Row:
    submission: Submission
    marked: Marked
    lessons: list[str]
    remarks: list[str] = field(default_factory=list)  # for the instructor alone

    def __post_init__(self) -> None:
        found = self.marked.results
        self.exercises = counted_exercises(self.lessons, found, self.submission.left_out)
        self.results = {name: found[name] for name in self.exercises if name in found}
        statuses = {name: result.verdict.status for name, result in self.results.items()}
        self.right = {name for name, status in statuses.items() if status is Status.RIGHT}
        self.attempted = [n for n, status in statuses.items() if status is not Status.NOT_ATTEMPTED]

    @property
    def has_total(self) -> bool:
        """False for a project, or a file that could not be marked: a 0 would look like a mark."""
        return bool(self.exercises) and not (self.submission.problem or self.marked.failed)

    @property
    def file(self) -> str:
        return self.submission.file

    @property
    def problem(self) -> str:
        """Why nothing in it was judged."""
        if self.submission.problem:
            return f"Not marked: {self.submission.problem}."
        if not (self.marked.results or self.marked.notes or PROJECT in self.lessons):
            return Sentence("No function in it has the name of an exercise.")
        return ""

    def notes(self, columns: list[str]) -> list[str]:
        """What the instructor should know, each thing once, after the exercises it concerns."""
        concerned = defaultdict(list)
        for name, result in self.marked.results.items():
            if name not in self.results:
                # A report asks for the lessons' functions, and an edition may supply some.
                if not coursework_among(self.results) and name not in self.submission.left_out:
                    concerned["not counted, from another lesson"].append(name)
                continue
            for note in result.notes:
                concerned[note].append(name)
        notes = [self.problem] if self.problem else []
        if self.results and (unseen := [name for name in self.exercises if name not in columns]):
            concerned["counted in its total, but this sheet has no such column"] = unseen
        notes += [*self._coursework_notes(), *self.remarks, *self.marked.notes]
        return notes + [f"{', '.join(names)}: {text}" for text, names in concerned.items()]

    def _coursework_notes(self) -> list[str]:
        report, score, notes = self.submission.report, self.marked.score, []
        if report and not (report.name and report.number):
            notes.append("the name or the number is not filled in")
        if score and score.note:
            notes.append("; ".join(filter(None, [f"recognize: {score.note}", score.detail])))
        elif not score and PROJECT in self.lessons and not self.submission.problem:
            notes.append("recognize: not scored, since that needs --hidden")
        if any("FileNotFoundError" in note for note in self.marked.notes) and report:
            notes.append("if it reads the class's data, name that file with --data")
        return notes + saved_outputs_note(report, self.marked.outputs) if report else notes


def rows_for(
    submissions: list[Submission],
    marked: list[Marked],
    class_lessons: list[str] | None = None,
    private: Collection[str] = (),
) -> tuple[list[Row], list[str]]:
    """The rows, and the lessons that get columns. A class's sheet may have fixed those already."""
    asked = set(private)
    guesses = [
        (lessons, True) if (lessons := lessons_of(asked & {*each.results})) else _guess(each)
        for each in marked
    ]
    marked = list(marked)
    for number, submission in enumerate(submissions):
        # A lesson or a report may have a `recognize` too, and a project may copy a lesson's code.
        results, sure = marked[number].results, guesses[number][1]
        is_other_work = coursework_among(results) or (sure and not submission.report)
        if submission.is_project and not is_other_work:
            guesses[number], marked[number] = ([PROJECT], True), replace(marked[number], results={})
    if class_lessons is None:
        class_lessons = sorted({*_common([lessons for lessons, _ in guesses]), *lessons_of(asked)})
    rows = [
        Row(submission, each, class_lessons if len(class_lessons) == 1 and not sure else lessons)
        for submission, each, (lessons, sure) in zip(submissions, marked, guesses, strict=True)
    ]
    _note_other_editions(rows)
    return rows, class_lessons


def columns_for(rows: list[Row], lessons: list[str]) -> list[str]:
    """The exercises of these lessons that count for somebody."""
    counted = {name for row in rows if row.results for name in row.exercises}
    missing = set(lessons) - set(lessons_of(counted))
    return [
        name for name in exercises_of(lessons) if name in counted or name in exercises_of(missing)
    ]


def _note_other_editions(rows: list[Row]) -> None:
    """Note rows that leave out other exercises than the class, since students can edit the list."""
    editions: dict[str, Counter[str]] = defaultdict(Counter)
    for row in (marked := [row for row in rows if row.results]):
        editions[" ".join(row.lessons)][", ".join(row.submission.left_out)] += 1
    for row in marked:
        own, usual = ", ".join(row.submission.left_out), editions[" ".join(row.lessons)]
        if usual[own] < max(usual.values()) or len(usual) == usual.total() > 1:
            row.remarks.append(f"unlike other notebooks, it leaves out {own or 'no exercise'}")


def declared_in(exercise_files: Collection[Path]) -> dict[str, str]:
    """The marked exercises of these files, each with its file's name."""
    files = {path.resolve() for path in exercise_files}
    homes = {name: Path(getfile(each.model)) for name, each in marked_exercises().items()}
    return {name: home.name for name, home in homes.items() if home in files}


def exercises_of(lessons: Iterable[str]) -> list[str]:
    return [name for name, exercise in marked_exercises().items() if exercise.lesson in lessons]


def lessons_of(names: Iterable[str]) -> list[str]:
    exercises = marked_exercises()
    return sorted({exercises[name].lesson for name in names if name in exercises})


def _guess(marked: Marked) -> tuple[list[str], bool]:
    """The lesson, or the joined lessons, of most of its exercises; and whether that is certain.

    A `check` counts as much as a definition, because helpers and pasted functions have none.
    """
    if coursework := coursework_among(marked.results):
        return sorted(coursework), True
    exercises = marked_exercises()
    size = Counter(exercise.lesson for exercise in exercises.values())
    defined = Counter(exercises[name].lesson for name in marked.results)
    checked = Counter(exercises[n].lesson for n, r in marked.results.items() if r.checked)
    share = {lesson: (n + checked[lesson]) / size[lesson] for lesson, n in defined.items()}
    if not share:
        return [], False
    main = max(share, key=lambda lesson: (share[lesson], defined[lesson]))
    if 2 * defined[main] < size[main]:
        return [main], False
    joined = [
        lesson for lesson, n in defined.items() if n > 1 and share[lesson] > 0.6 * share[main]
    ]
    return sorted({main, *joined}), True


def _common(lessons_of_each: list[list[str]]) -> list[str]:
    counts = Counter(lesson for lessons in lessons_of_each for lesson in lessons)
    most = max(counts.values(), default=0)
    return sorted(each for each, n in counts.items() if n * RARE > most and (n > 1 or most < 3))
