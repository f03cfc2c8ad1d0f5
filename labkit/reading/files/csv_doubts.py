"""Refuse a table that can be read as images, but whose values suggest that it is something else."""

import re

import numpy as np

from labkit._engine import Array
from labkit._engine.image_checks import is_one_picture
from labkit._engine.language import refusal
from labkit.reading.files.csv_layout import ASK_COLUMN, Layout


def refuse_if_doubtful(table: Array, labels: Array | None, layout: Layout) -> None:
    """Judge the `(n, side²)` pixels and `(n,)` labels that were read according to `layout`."""
    n, first, last = len(table), table[:, 0], table[:, -1]
    for row, others in (table[0], table[1:]), (table[-1], table[:-1]):
        if n > 2 and row.any() and (others[:9] <= row).all() and (others.sum(0) == row).all():
            raise refusal("its first or last row is the total of the others. Delete that row.")
    if layout.label_is_named:
        return
    if n == table.shape[1] + layout.label_is_assumed < 64 or is_one_picture(table):
        raise refusal("it looks like one image saved as a grid. Load it with np.loadtxt.")
    if labels is None:
        stands_out = np.count_nonzero(first) > 2 * np.count_nonzero(table[:, 1])
        if _could_be_labels(first) and stands_out and not layout.has_header and n >= 10:
            raise refusal(
                "the first column looks like labels, but then each row is one pixel short. "
                "Restore the missing column or, if they are all pixels, add a line of names."
            )
    elif _could_be_ids(labels):
        raise refusal(
            "one column looks like ids or file names, not labels. Delete it or, if it does hold "
            "the labels, pass label_column={column}.",
            column=layout.label,
        )
    elif layout.label_is_assumed and labels.dtype.kind == "i":
        # A last column of zeros may be labels too: then the first is a corner, and mostly blank.
        clearly_first = _could_be_labels(labels) and not _could_be_labels(last)
        if not (clearly_first if last.any() else np.mean(labels != 0) >= 0.25):
            raise refusal("the labels could be the first column or the last. {ask}", ask=ASK_COLUMN)


def _could_be_labels(column: Array) -> bool:
    # The alternative is a corner pixel, which is nearly always blank or else reaches high values.
    return bool(np.mean(column != 0) >= 0.25 and column.max() < 100)


def _could_be_ids(labels: Array) -> bool:
    """Classes repeat and ids do not. With ten rows or fewer, judge by the form of the values."""
    if (n := len(labels)) > 10:
        return len(np.unique(labels)) > 0.9 * n
    if labels.dtype.kind != "i":
        return all(re.search(r".\d|\.\w{3,4}$", name) for name in labels)
    counts_up = n > 2 and (np.diff(labels) == 1).all()
    return bool(labels.min() >= 100 or counts_up) and labels.tolist() != list(range(10))
