"""A student's own part of a data set, drawn from their name and number."""

import hashlib
import unicodedata
from dataclasses import dataclass
from html import escape
from numbers import Integral
from typing import Any

import numpy as np

from labkit._engine import Array
from labkit._engine.display import BLUE, ORANGE, card
from labkit._engine.language import Sentence, refusal, say
from labkit.project.condition import draw_condition

FEWEST_IMAGES = 10
MOST_CLASSES_LISTED = 50
# Letters that Unicode does not split into a plain letter and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


@dataclass(frozen=True, repr=False, eq=False)
class PersonalSample:
    """Training and test images `(n, side, side)`, in an order of their own, and their labels.

    A label is an index into `class_names`, which holds the data's own labels, sorted.
    `code` depends on the whole sample: two people have the same one only if they have the same
    images. `seed` is for whatever else is random in the report. `condition` says how the
    images were changed. The student must find that out, so showing the sample does not tell it.
    """

    name: str
    number: str
    images: Array
    labels: Array
    test_images: Array
    test_labels: Array
    class_names: Array
    code: str
    seed: int
    condition: str

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        headline, *lines = self._lines()
        body = "".join(f"<div>{escape(line)}</div>" for line in lines)
        return card(headline, body, BLUE if self._is_filled_in() else ORANGE)

    def _is_filled_in(self) -> bool:
        return bool(_plain(self.name) and _plain(self.number))

    def _lines(self) -> list[str]:
        typed = {"NAME": self.name, "NUMBER": self.number}
        missing = [variable for variable, text in typed.items() if not _plain(text)]
        if not missing:  # marking finds the code by the comma and the space that follow it
            text = Sentence("Sample {code}, of {name}, number {number}.")
            lines = [say(text, code=self.code, name=self.name, number=self.number)]
        else:
            lines = [
                say("⚠ This is not your sample yet: fill in NAME and NUMBER.")
                if len(missing) == 2
                else say("⚠ This is not your sample yet: fill in {name}.", name=missing[0]),
                say("Type between the quotes in the first code cell, then run all cells again."),
            ]
        side, names = self.images.shape[1], [str(name) for name in self.class_names]
        n, m, k = len(self.images), len(self.test_images), len(names)
        text = Sentence(
            "{n:,} training images and {m:,} test images, of {s} × {s} pixels, in {k} classes."
        )
        lines.append(say(text, n=n, m=m, s=side, k=k))
        if names != [str(label) for label in range(len(names))]:
            pairs = [f"{label} = {name}" for label, name in enumerate(names[:MOST_CLASSES_LISTED])]
            more = "; …" if len(names) > MOST_CLASSES_LISTED else "."
            lines.append(say("The labels: {pairs}", pairs="; ".join(pairs) + more))
        return lines


def personal_sample(
    name: str,
    number: str | int,
    data: tuple[Any, Any],
    test_data: tuple[Any, Any] | None = None,
    *,
    size: int = 10_000,
    test_size: int = 10_000,
    condition: bool = False,
) -> PersonalSample:
    """Draw this student's sample, which is the same on every computer.

    `data` and `test_data` are `(images, labels)`, as `read_digits` returns them. The training
    images are `size` of `data`, but at most four fifths of it, so that students' samples differ.
    The test images are at most `test_size` of `test_data`, or else of the rest of `data`.
    With `condition`, all these images are changed in one way, which depends on the student.
    """
    if not isinstance(name, str) or not isinstance(number, str | Integral):
        raise refusal('Put your name and number between quotes, like NUMBER = "0123".')
    if not all(isinstance(each, Integral) and each >= 2 for each in (size, test_size)):
        raise refusal("size and test_size must be whole numbers, at least 2.")
    name, number = " ".join(name.split()), str(number).strip()
    # Sorted, so that the family name may come first or last.
    key = f"{''.join(sorted(_plain(name)))}/{_plain(number).lstrip('0')}"

    images, labels = _labelled(data, "data", FEWEST_IMAGES)
    train, test = np.split(_shuffled(len(images), key), [min(size, len(images) * 4 // 5)])
    test_images, test_labels = images, labels
    if test_data is not None:
        test_images, test_labels = _labelled(test_data, "test_data", 2)
        _check_alike(images, labels, test_images, test_labels)
        test = _shuffled(len(test_images), f"{key}/test")
    test = test[:test_size]

    class_names = np.union1d(labels, test_labels)
    if len(class_names) < 2:
        raise refusal("All the images have the same label. A report needs two classes or more.")
    images, test_images = images[train], test_images[test]
    change = say("The images are not changed.")
    if condition:
        own = draw_condition(key, side=images.shape[1])
        (images, test_images), change = own.applied_to(images, test_images), str(own)
    parts = (
        images,
        np.searchsorted(class_names, labels[train]),
        test_images,
        np.searchsorted(class_names, test_labels[test]),
    )
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.astype("<f4").tobytes())
    code = digest.hexdigest()[:6]
    return PersonalSample(name, number, *parts, class_names, code.upper(), int(code, 16), change)


def _plain(text: str) -> str:
    """The letters and digits of `text`, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(PLAIN_LETTERS)
    return "".join(c for c in letters if c.isalnum() and unicodedata.category(c) != "Lm")


def _shuffled(n: int, key: str) -> Array:
    """0 to n − 1, ordered by a hash. NumPy's generators may change from version to version."""
    ranks = np.frombuffer(hashlib.shake_256(key.encode()).digest(8 * n), "<u8")
    return np.argsort(ranks, kind="stable")


def _labelled(data: Any, called: str, fewest: int) -> tuple[Array, Array]:
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise refusal(
            '{name} must be (images, labels). Use labkit.read_digits("file.csv").', name=called
        )
    if data[1] is None:
        raise refusal(
            "{called} has no labels, and a report needs them. Give read_digits the file of labels "
            "as labels=, or the column of a CSV file as label_column=.",
            called=called,
        )
    images, labels = np.asarray(data[0]), np.asarray(data[1])
    if images.ndim != 3 or images.shape[1] != images.shape[2] or labels.shape != images.shape[:1]:
        shapes = images.shape, labels.shape
        raise refusal(
            "{name} needs the shapes (n, side, side) and (n,), not {x}.", name=called, x=shapes
        )
    if len(images) < fewest:
        raise refusal("{name} needs at least {n} images.", name=called, n=fewest)
    return images, labels


def _check_alike(images: Array, labels: Array, test_images: Array, test_labels: Array) -> None:
    remedy = say("Name the test file that belongs to this data, or write test_data = None.")
    if (side := images.shape[1]) != (test_side := test_images.shape[1]):
        raise refusal(
            "The images are {a} × {a} in data, but {b} × {b} in test_data. {remedy}",
            a=side,
            b=test_side,
            remedy=remedy,
        )
    if not set(labels.tolist()) & set(test_labels.tolist()):
        raise refusal("data and test_data have no label in common. {remedy}", remedy=remedy)
