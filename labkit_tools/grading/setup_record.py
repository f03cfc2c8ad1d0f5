"""How a class was marked, kept beside its sheet so that late work is marked in the same way."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from labkit_tools.grading.likeness import entrant
from labkit_tools.grading.ranking import Entry
from labkit_tools.grading.rows import Row
from labkit_tools.grading.students import student_of, version_order


@dataclass
class Setup:
    exercises: dict[str, str] = field(default_factory=dict)  # from --exercises: each one's file
    hidden: str = ""  # the fingerprint of the contest's digits
    trusted: bool = False  # some of the contest ran with no sandbox
    entries: list[Entry] = field(default_factory=list)
    data: list[str] = field(default_factory=list)  # the names of the files given to --data
    marked: dict[str, str] = field(default_factory=dict)  # each row's file, and its digest

    def as_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def take_in(self, before: "Setup", rows: list[Row]) -> None:
        """Record what was marked `before` and now. Rank only each student's last project."""
        self.trusted |= before.trusted
        self.marked = before.marked | {row.file: row.submission.digest for row in rows}
        self.entries = list(before.entries)
        for row in sorted(rows, key=lambda row: version_order(row.file)):
            if (score := row.marked.score) and score.interval and not score.note:
                who = entrant(row.submission)
                for old in [old for old in self.entries if _is_by(old, who, row.file)]:
                    self.entries.remove(old)
                    row.remarks.append(f"it is ranked in place of {old.file}")
                self.entries.append(Entry(row.file, score.interval, score.errors, who))


def _is_by(entry: Entry, who: str, file: str) -> bool:
    if entry.entrant:
        return entry.entrant == who
    return student_of(entry.file) == student_of(file) != ""


def read_setup(path: Path) -> Setup:
    """The record saved beside a sheet, or an empty one if there is no such file."""
    if not path.exists():
        return Setup()
    try:
        saved = json.loads(path.read_bytes())
        return Setup(**saved | {"entries": [Entry(*each) for each in saved["entries"]]})
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(
            f"Nothing was added: {path} is damaged. Delete it, and give the options with which "
            "the class was marked."
        ) from error
