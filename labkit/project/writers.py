"""Digits with their writers: the class's file, or a stand-in while there is none."""

from os import PathLike

import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits

from labkit._engine import Array
from labkit._engine.language import refusal
from labkit.reading.files.digits import read_digits
from labkit.reading.refusals import refusing_plainly

# scikit-learn's digits name no writer, but their labels go through one sequence 14 times, with a
# few gaps, as if 14 copies of a form had been filled in. These are the first image of each.
FORM_STARTS = (0, 130, 256, 386, 516, 646, 776, 906, 1029, 1157, 1287, 1415, 1545, 1667)


def load_writers(path: str | PathLike[str] | None = None) -> tuple[Array, Array, Array]:
    """Return `(images, labels, writers)`: uint8 `(n, 28, 28)`, and integers `(n,)` twice.

    `path` is a file that `labkit collect` wrote. With none, the images are scikit-learn's 8 × 8
    digits, enlarged, and each of the 14 runs of their labels counts as a writer.
    """
    if path is None:
        return _enlarged_digits()
    images, labels = read_digits(path)
    with refusing_plainly(path):
        try:
            _, writers = read_digits(path, label_column="writer")
        except ValueError:
            writers = None
        if labels is None or writers is None or images.shape[1:] != (28, 28):
            raise refusal(
                'This is not the class\'s file, which has the columns "label" and "writer" and '
                "28 × 28 images. Download train.csv again."
            )
    return images, labels, writers


def as_csv(images: Array, labels: Array, writers: Array) -> bytes:
    """The file that `load_writers` reads."""
    table = np.column_stack([labels, writers, images.reshape(len(images), -1)])
    names = ["label", "writer", *(f"pixel{i}" for i in range(table.shape[1] - 2))]
    lines = [",".join(names), *(",".join(map(str, row.tolist())) for row in table)]
    return "\n".join([*lines, ""]).encode()


def _enlarged_digits() -> tuple[Array, Array, Array]:
    digits = load_digits()
    tall = ndimage.zoom(digits.images * 255 / 16, (1, 2.5, 2.5), order=1)  # 20 pixels, as in MNIST
    images = np.rint(np.pad(tall, [(0, 0), (4, 4), (4, 4)])).astype(np.uint8)
    forms = np.searchsorted(FORM_STARTS, np.arange(len(images)), side="right")
    return images, digits.target, forms
