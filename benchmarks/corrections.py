"""What the pad gains from corrections. `python -m benchmarks.corrections [FILE.npz]`

For each writer, some misread digits are corrected, and the writer's *other* digits are read again.
The counts are means over several random choices of what to correct.

FILE.npz holds `images`, `labels` and `writers`. Without it, other settings are compared too, on
scikit-learn's digits. These come writer by writer, about 129 from each.
"""

import sys
from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

import labkit
from benchmarks.timing import print_table
from labkit._engine import Array
from labkit.widgets import pad_reader
from labkit.widgets.pictures import pictures

CHOICES = 5
Trials = list[tuple[Array, Array]]  # the indices of the digits corrected, and of those read


def scikit_learns_writers() -> list[Array]:
    found = []
    for i, (row, label) in enumerate(zip(*load_digits(return_X_y=True), strict=True)):
        paper = Image.fromarray((255 - 15 * np.pad(row.reshape(8, 8), 2)).astype(np.uint8))
        paper.resize((96, 120)).save(file := BytesIO(), "PNG")
        with suppress(ValueError):  # too blurred
            found.append((labkit.read_picture(file), label, i // 129))
    return [np.array(column) for column in zip(*found, strict=True)]


def one_of_each_class(own: Array, labels: Array, is_wrong: Array) -> Trials:
    wrong = own[is_wrong[own]]
    corrected = wrong[np.unique(labels[wrong], return_index=True)[1]]
    return [(corrected, np.setdiff1d(own, corrected))]


def each_half_for_the_other(own: Array, labels: Array, is_wrong: Array) -> Trials:
    halves = [own[::2], own[1::2]]
    return [(half[is_wrong[half]], other) for half, other in (halves, halves[::-1])]


def outcomes(choose: Any, model: Any, images: Array, labels: Array, writers: Array) -> Array:
    """`(n, 3)`: the label, the answer before and the answer after, for each digit read."""
    reader = pad_reader.Reader(model, pictures(None, None))
    examples = [pad_reader.Example(x / 255, y, True) for x, y in zip(images, labels, strict=True)]
    before, random, rows = model.predict(images), np.random.default_rng(0), []
    for writer in np.repeat(np.unique(writers), CHOICES):
        own = random.permutation(np.flatnonzero(writers == writer))
        for corrected, read in choose(own, labels, before != labels):
            readings = reader.read(list(images[read]), [examples[i] for i in corrected])
            rows += zip(labels[read], before[read], [r.prediction for r in readings], strict=True)
    return np.array(rows)


def counts(name: str, rows: Array) -> list[str]:
    wrong_before, wrong_after = (rows[:, 1:] != rows[:, :1]).T
    numbers = len(rows), wrong_before.sum(), wrong_after.sum(), (wrong_after > wrong_before).sum()
    return [name, *(f"{number / CHOICES:g}" for number in numbers)]


def main(file: str | None = None) -> None:
    model = labkit.digit_recognizer().fit(*labkit.load_mnist())
    names = ("images", "labels", "writers")
    data = [np.load(file)[name] for name in names] if file else scikit_learns_writers()
    table = []
    for choose in (one_of_each_class, each_half_for_the_other):
        rows = outcomes(choose, model, *data)
        table.append(counts(choose.__name__.replace("_", " "), rows))
        table += [counts(f"its {digit}s", rows[rows[:, 0] == digit]) for digit in (1, 9, 7, 3)]
    for copies, bend in [] if file else [(0, 0), (30, 1), (30, 2)]:
        pad_reader.COPIES, pad_reader.BEND = copies, bend
        rows = outcomes(one_of_each_class, model, *data)
        table.append(counts(f"one of each class, {copies} copies, bend {bend}", rows))
    print_table(["corrected", "read", "wrong before", "wrong after", "newly wrong"], table)


if __name__ == "__main__":
    main(*sys.argv[1:])
