"""A multiple-choice question, and how to choose questions that cannot be guessed."""

from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

VARIANTS = 8  # of each question on an exercise
MOST_ALIKE = 2  # variants with the same right choice


class Question(NamedTuple):
    ask: str  # Markdown, like the rest
    choices: list[str]  # the right one first
    feedback: list[str]  # for each choice
    why: str = ""
    sizes: tuple[float, ...] = (0, 0, 0, 0)  # the sum of each choice's numbers


def hardest_to_guess(candidates: list[Question], tally: np.ndarray) -> list[Question]:
    """Choose variants that spread the right choice evenly over `_places`. Update `tally`.

    Their right choices differ where they can, or a student could whisper one to the next.
    """
    left, chosen = [(each, _places(each) - 1 / 4) for each in candidates], list[Question]()

    def n_alike(question: Question) -> int:
        return sum(each.choices[0] == question.choices[0] for each in chosen)

    while left and len(chosen) < VARIANTS:
        best, places = min(
            left, key=lambda pair: (n_alike(pair[0]), np.sum((tally + pair[1]) ** 2))
        )
        tally += places
        chosen.append(best)
        left = [pair for pair in left if pair[0].ask != best.ask and n_alike(pair[0]) < MOST_ALIKE]
    return chosen


def _places(question: Question) -> np.ndarray:
    """(3, 4): the right choice's place by size, by length and by likeness to the others."""
    texts = question.choices
    likeness = [sum(SequenceMatcher(None, a, b).ratio() for b in texts) for a in texts]
    clues = np.array([question.sizes, list(map(len, texts)), likeness])
    places = np.sort(clues) == clues[:, :1]
    return places / places.sum(axis=1, keepdims=True)
