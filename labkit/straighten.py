"""Straightening (lesson 07): undo each digit's position, slant and size, judged by its moments."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.checks import as_between
from labkit._engine.image_checks import as_light_ink
from labkit._engine.language import refusal, say
from labkit._engine.threads import in_blocks
from labkit.retina import retina_code

NEW_SIDE = 28  # of a straightened image
PIXEL_VARIANCE = 1 / 12  # a pixel is a square, not a point, so no ink has a spread of zero


def straighten(
    images: ArrayLike, *, reach: float = 2.2, stretch: float = 0.5, unslant: bool = True
) -> Array:
    """Redraw images of light ink on 0 as float32 `(n, 28, 28)`: centred, upright, of one size.

    `images` is `(n, height, width)`, or `(n, side²)` for square ones; the strongest ink of each
    counts as 1. The frame ends `reach` standard deviations from the centre of the ink. With
    `stretch=0` a digit keeps its proportions; with 1 it becomes as wide as it is tall.
    """
    images = as_light_ink(images)
    reach = as_between(reach, "reach", 0)
    if not isinstance(stretch, Real) or not 0 <= stretch <= 1:
        raise refusal("stretch must be a number from 0 to 1, not {stretch!r}.", stretch=stretch)
    if max(images.shape[1:]) > 2 * NEW_SIDE:  # or the sampling could miss a thin stroke
        images = retina_code(images, NEW_SIDE).reshape(-1, NEW_SIDE, NEW_SIDE)
    steps = reach * ((2 * np.arange(NEW_SIDE, dtype=np.float32) + 1) / NEW_SIDE - 1)

    def redraw(some: Array) -> Array:
        peak = some.max(axis=(1, 2), keepdims=True)
        ink = np.divide(some, np.where(peak, peak, 1), dtype=np.result_type(peak, "f4"))
        ink = ink.astype(np.float32, copy=False)
        row, col, var_row, var_col, covariance = moments(ink)[:, :, None, None]
        slant = covariance / var_row * unslant
        tall, wide = np.sqrt(var_row), np.sqrt(var_col - slant * covariance)
        longer = np.maximum(tall, wide)
        # For each new pixel, work out where to read the old image.
        down = steps[:, None] * longer * (tall / longer) ** stretch
        across = steps * longer * (wide / longer) ** stretch
        return read_between(ink, row + down, col + slant * down + across).astype("f4", copy=False)

    label = say("Straightening")  # of the progress bar
    return in_blocks(redraw, images, row_length=NEW_SIDE**2, numbers=2**17, label=label)


def moments(ink: Array) -> Array:
    """`(5, n)`: the mean row and column, their variances and their covariance, weighted by ink.

    `ink` is `(n, height, width)` floats.
    """
    total = ink.sum(axis=(1, 2), keepdims=True)
    share = ink / np.where(total, total, 1)
    in_row, in_col = np.einsum("nrc->nr", share), np.einsum("nrc->nc", share)
    rows, cols = (np.arange(length, dtype=ink.dtype) for length in ink.shape[1:])
    row, col = np.vecdot(in_row, rows), np.vecdot(in_col, cols)
    down, across = rows - row[:, None], cols - col[:, None]
    var_row = np.vecdot(in_row, down**2) + PIXEL_VARIANCE
    var_col = np.vecdot(in_col, across**2) + PIXEL_VARIANCE
    covariance = (down[:, None, :] @ share @ across[:, :, None]).ravel()
    return np.array([row, col, var_row, var_col, covariance])


def read_between(images: Array, rows: Array, cols: Array) -> Array:
    """Read `(n, height, width)` images at fractional places, mixing the four pixels around each.

    `rows` and `cols` broadcast to the result's shape, `(n, ·, ·)`. Outside an image there is 0.
    """
    padded = np.pad(images, ((0, 0), (1, 2), (1, 2)))
    n, height, width = padded.shape
    rows, cols = np.clip(rows + 1, 0, height - 2), np.clip(cols + 1, 0, width - 2)
    top, left = np.floor(rows), np.floor(cols)
    corner = (np.arange(n)[:, None, None] * height + top.astype(int)) * width + left.astype(int)
    a, b, c, d = (padded.ravel()[step:].take(corner) for step in (0, 1, width, width + 1))
    upper, lower = a + (cols - left) * (b - a), c + (cols - left) * (d - c)
    return upper + (rows - top) * (lower - upper)
