"""Checks on images. Some mistakes give an array of a legal shape, so the pixels are read too."""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.checks import as_count, as_numbers
from labkit._engine.language import refusal

MOST_ZONES = 2**31  # in one result: 8 GB, far beyond any sensible retina


def as_images(values: ArrayLike) -> Array:
    """Return `(n, height, width)` images, given those or flat square ones `(n, side²)`."""
    images = as_numbers(values, "images")
    if images.size == 0:
        raise refusal("images is empty. Pass at least one image, of at least one pixel.")
    if images.ndim == 2 and (side := isqrt(images.shape[1])) ** 2 == images.shape[1]:
        if is_one_picture(images):
            raise refusal(
                "images looks like a single image. Pass [image]. If it holds flat images, pass "
                "images.reshape(-1, {side}, {side}).",
                side=side,
            )
        return images.reshape(-1, side, side)
    if images.ndim >= 3 and _has_colors(*images.shape[-3:]):
        raise refusal(
            "images has shape {shape}, so its last axis seems to hold colours. Pass (n, height, "
            "width) grey images. read_picture turns a picture file into one.",
            shape=images.shape,
        )
    if images.ndim != 3:
        raise refusal(
            "images has shape {shape}, but must be (n, height, width) or, for square images, (n, "
            "side * side). For a single image, pass [image].",
            shape=images.shape,
        )
    return images


def _has_colors(height: int, width: int, channels: int) -> bool:
    return channels <= 4 and min(height, width) >= (8 if height == width else 16)


def is_one_picture(table: Array) -> bool:
    """Whether `(n, side²)` numbers are the lines of one picture, and not n flat images."""
    n, length = table.shape
    if n < 16 or not length / 2 <= n <= 2 * length:
        return False
    # A picture's line is more like the next line than the one after; samples have no such order.
    lines = table[:: max(1, n // 256)].astype(np.float64)
    one_on, two_on = (np.mean((lines[step:] - lines[:-step]) ** 2) for step in (1, 2))
    has_margin = np.ptp(lines[0]) == 0 or np.ptp(lines[-1]) == 0
    return bool(one_on < (0.8 if has_margin else 0.55) * two_on)


def as_light_ink(values: ArrayLike) -> Array:
    """Return `(n, height, width)` images, which must hold amounts of ink, with 0 for paper."""
    images = as_images(values)
    if images.min() < 0:
        raise refusal(
            "images has negative values. Pass amounts of ink, with 0 for blank paper. "
            "If resizing or rotating made them, use images.clip(min=0)."
        )
    corners = images[:, [0, 0, -1, -1], [0, -1, 0, -1]]
    suspects = np.flatnonzero(np.count_nonzero(corners, axis=1) >= 3)
    if len(dark := suspects[_is_dark_on_light(images[suspects])]):
        raise refusal(
            "Image {i} has dark ink on light paper, but paper must be 0. For a clean image pass "
            "image.max() - image, and for a photograph or a scan use read_picture.",
            i=dark[0],
        )
    return images


def _is_dark_on_light(images: Array) -> Array:
    """`(n,)`: whether each image has some dark pixels, within a border that is mostly light."""
    middle = images.min(axis=(1, 2)) / 2 + images.max(axis=(1, 2)) / 2
    border = np.hstack([images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]])
    return np.mean(border > middle[:, None], axis=1) > 0.68


def as_grid(rows: Any, cols: Any, n_images: int) -> tuple[int, int]:
    """Return a retina's `(rows, cols)`. Without `cols` it is square."""
    rows = as_count(rows, "rows")
    cols = rows if cols is None else as_count(cols, "cols")
    if n_images * rows * cols > MOST_ZONES:
        raise refusal(
            "That is over {n:,} numbers. Choose a smaller retina or fewer images.", n=MOST_ZONES
        )
    return rows, cols
