"""Scoring a project's `recognize` on hidden digits. Their labels never leave this process."""

import builtins
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import labkit
from labkit._engine import Array
from labkit._engine.language import Sentence
from labkit.reading.refusals import NoSuchColumn
from labkit_tools.grading.results import Score
from labkit_tools.grading.running import Run
from labkit_tools.grading.submissions import Submission, read_submission
from labkit_tools.grading.supervisor import KernelLost
from labkit_tools.lessons import student_edition

FUNCTION = "recognize"
TRAINING_FILE = "train.csv"
LARGEST_TRAINING_FILE = 60_000_000  # bytes
MOST_HIDDEN = 50_000  # digits: their predictions must fit in one message

STARTER = Sentence("it is the starter, unchanged, so it is not ranked")
MISSING = Sentence("it has not been written, or its cell has an error")


@dataclass(frozen=True)
class Contest:
    arguments: tuple[Array, Array, Array]  # of `recognize`: all that goes into the sandbox
    labels: Array  # (n,)
    groups: Array  # (n,) numbers from 0: one for each pair of writer and label
    fingerprint: str  # shows whether late work is scored on the same digits as the class

    def score(self, run: Run, seconds: float) -> Score:
        """Call the function once, as the notebook has left it."""
        if FUNCTION not in run.defined:
            return Score(MISSING)
        try:
            answer = run.call(FUNCTION, self.arguments, seconds)
        except KernelLost as lost:
            return Score(lost.reason)
        if error := answer.get("error"):
            kind = error.partition(" ")[0]  # student's code can forge it: show only Python's names
            is_known = kind.endswith("Error") and hasattr(builtins, kind)
            return Score(
                Sentence("it raised an error ({kind})", kind=kind if is_known else "?"), error
            )
        if fault := _fault(answer["result"], len(self.labels)):
            return Score(Sentence("it did not return one digit, 0 to 9, for each image"), fault)
        predicted = np.ravel(answer["result"]).astype(np.uint8)
        return Score(
            interval=labkit.error_interval(predicted, self.labels),
            errors=np.bincount(self.groups, predicted != self.labels).astype(int).tolist(),
            digest=hashlib.sha256(predicted.tobytes()).hexdigest(),
        )


def read_contest(hidden: Path) -> Contest:
    training = hidden.with_name(TRAINING_FILE)
    if not hidden.is_file():
        raise ValueError(f"There is no file {hidden}. Give the hidden.csv of `labkit collect`.")
    if not training.is_file():
        raise ValueError(f"There is no {TRAINING_FILE} beside {hidden}. Put the class's there.")
    if training.stat().st_size > LARGEST_TRAINING_FILE:
        raise ValueError(f"{training} is over {LARGEST_TRAINING_FILE // 10**6} MB. Shorten it.")
    (images, labels), (train_images, train_labels) = _digits(hidden), _digits(training)
    if images.shape[1:] != train_images.shape[1:]:
        raise ValueError(f"The images of {hidden} and {training} are of different sizes.")
    if len(images) > MOST_HIDDEN:
        raise ValueError(f"{hidden} has more than {MOST_HIDDEN:,} digits. Shorten it.")
    writers = _writers(hidden, len(images))

    public = {image.tobytes() for image in train_images}
    kept = [n for n, image in enumerate(images) if image.tobytes() not in public]
    if not kept:
        raise ValueError(f"Every digit of {hidden} is in {training}, so none is hidden.")
    if n_public := len(images) - len(kept):
        print(f"Hidden digits left out, because {TRAINING_FILE} has them too: {n_public}")
    # The order depends on the pixels alone, so it tells nothing of labels, rows or writers.
    kept.sort(key=lambda n: hashlib.sha256(images[n].tobytes()).digest())
    images, labels, writers = images[kept], labels[kept], writers[kept]

    groups = np.unique(np.column_stack([writers, labels]), axis=0, return_inverse=True)[1].ravel()
    everything = (images, labels, groups, train_images, train_labels)
    fingerprint = hashlib.sha256(b"".join(each.tobytes() for each in everything)).hexdigest()
    return Contest((train_images, train_labels, images), labels, groups, fingerprint)


def starter() -> Submission:
    """The project as it is handed out."""
    return read_submission("starter", student_edition("11_project"))


def _digits(path: Path) -> tuple[Array, Array]:
    images, labels = labkit.read_digits(path)
    if labels is None or not np.isin(labels, range(10)).all():
        raise ValueError(f"{path} must have a column `label`, with a digit in each row.")
    return images, labels.astype(np.int64)


def _writers(path: Path, n_digits: int) -> Array:
    """Each digit's writer. If the file has no such column, each digit has a writer of its own."""
    try:
        return np.asarray(labkit.read_digits(path, label_column="writer")[1])
    except NoSuchColumn:
        print(f"{path} has no column `writer`, so the ranking treats its digits as independent.")
        return np.arange(n_digits)
    except ValueError as error:
        raise ValueError(f"The column `writer` cannot be read. {error}") from None


def _fault(result: Any, n_images: int) -> str:
    try:
        predicted = np.asarray(result)
    except ValueError:
        return "it returned rows of unequal lengths"
    if not predicted.ndim:
        return f"it returned {str(result)[:40]}"
    if predicted.dtype.kind not in "iuf":
        return "it returned text, or something else that is not a number"
    if predicted.shape not in [(n_images,), (n_images, 1)]:
        return f"it returned shape {predicted.shape} for {n_images} images"
    others = predicted[~np.isin(predicted, range(10))]
    return f"it returned the value {others[0]}" if len(others) else ""
