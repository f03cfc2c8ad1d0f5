"""What marking one notebook finds."""

from dataclasses import dataclass, field

from labkit._engine.language import Sentence
from labkit.checker.verdict import Status, Verdict
from labkit_tools.grading.cell_outputs import Output

UNCHECKED = "unchecked"  # the mistake of a function that the checker could not judge


@dataclass
class Result:
    """One exercise of one notebook."""

    verdict: Verdict
    notes: list[str] = field(default_factory=list)
    # Whether the notebook calls `check` on it. A helper with the same name has no such call.
    checked: bool = False


@dataclass
class Score:
    """How a project's `recognize` did on the hidden digits. With a `note`, it is not ranked."""

    note: str = ""  # written by labkit, so the student may read it
    detail: str = ""  # from the student's code, so it could reveal the hidden images
    interval: tuple[float, float, float] | None = None  # error, low, high
    errors: list[int] = field(default_factory=list)  # in each group of hidden digits
    digest: str = ""  # of the predictions


@dataclass
class Marked:
    """The exercises that a notebook defines, in the course's order, and notes on it as a whole."""

    results: dict[str, Result] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    score: Score | None = None
    outputs: dict[int, list[Output]] = field(default_factory=dict)  # of a report, by code cell
    model_outputs: dict[str, list[Output]] = field(default_factory=dict)  # by their caption
    failed: bool = False  # the notebook could not be run, through no fault of its own


def unchecked(name: str, reason: str) -> Verdict:
    sentence = Sentence("It could not be checked: {reason}.", reason=reason)
    return Verdict(name, Status.WRONG, sentence, UNCHECKED, summary=sentence)
