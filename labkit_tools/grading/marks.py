"""The mark for one exercise, and its passage out of the sandbox as plain data.

No HTML and no pickle comes out: only text and numbers, which are checked on arrival.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labkit.checker.comparing import parts
from labkit.checker.rendering import Note, as_text
from labkit.checker.verdict import Example, Status, Verdict

LONGEST_TEXT = 2000  # characters
LARGEST_PICTURE = 10_000  # pixels
MOST_ITEMS = 12


@dataclass
class Mark:
    verdict: Verdict
    notes: list[str] = field(default_factory=list)  # for the instructor
    ran_away: bool = False  # it had to be stopped


def failed(name: str, reason: str, ran_away: bool = False) -> Mark:
    """The mark for a function that the checker could not judge."""
    sentence = f"It could not be checked: {reason}."
    return Mark(Verdict(name, Status.WRONG, sentence, sentence), [reason], ran_away)


def pack(mark: Mark) -> dict[str, Any]:
    verdict, example = mark.verdict, mark.verdict.example
    return {
        "status": verdict.status.name,
        "advice": verdict.advice,
        "mistake": verdict.mistake,
        "notes": mark.notes,
        "ran_away": mark.ran_away,
        "example": example
        and {
            "inputs": {k: _packed(v, example.images) for k, v in example.inputs.items()},
            "results": {k: _packed(v, example.images) for k, v in example.results.items()},
            "error": example.error,
            "printed": example.printed,
        },
    }


def unpack(name: str, data: Any) -> Mark:
    """Rebuild a mark from what a sandbox sent. Raises ValueError if that is anything else."""
    try:
        example = None
        if shown := data["example"]:
            inputs, results = (
                {_text(k): _unpacked(v) for k, v in list(shown[side].items())[:MOST_ITEMS]}
                for side in ("inputs", "results")
            )
            example = Example(inputs, results, _text(shown["error"]), _text(shown["printed"]), True)
        advice, mistake = _text(data["advice"]), _text(data["mistake"])
        verdict = Verdict(name, Status[data["status"]], advice, mistake, example)
        notes = [_text(note) for note in data["notes"][:MOST_ITEMS]]
        return Mark(verdict, notes, bool(data["ran_away"]))
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise ValueError("it interfered with the marking") from error


def _packed(value: Any, as_image: bool) -> Any:
    arrays = parts(value, like=None) if as_image else None
    return arrays[0].tolist() if arrays and _is_picture(arrays[0]) else as_text(value)


def _unpacked(value: Any) -> Any:
    if isinstance(value, list) and _is_picture(image := np.array(value, float)):
        return image
    return Note(_text(value), html="")  # as_html shows its text, escaped and without quotes


def _is_picture(array: np.ndarray) -> bool:
    return array.ndim == 2 and 0 < array.size <= LARGEST_PICTURE


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value[:LONGEST_TEXT]
