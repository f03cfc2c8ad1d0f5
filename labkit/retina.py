"""Retina coding (lesson 01): describe an image by the mean ink in each zone of a grid."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labkit.cores import map_blocks, rows_per_block
from labkit.validation import Array, as_between, as_count, as_images

MOST_NUMBERS = 2**31  # in one result: 8 GB, far beyond any sensible retina


def retina_code(
    images: ArrayLike,
    rows: int,
    cols: int | None = None,
    *,
    center: bool = True,
    max_value: float = 255,
) -> Array:
    """Return `(n, rows * cols)` codes: each zone's mean over `max_value`, row by row.

    `images` is `(n, height, width)`, or `(n, side²)` for square ones. With `center`, the grid
    covers the smallest square around the ink; without, the whole image. The codes are float32
    for uint8 or float32 images, and float64 for wider types.
    """
    images = as_images(images)
    rows = as_count(rows, "rows")
    cols = rows if cols is None else as_count(cols, "cols")
    max_value = as_between(max_value, "max_value", 0)
    n, height, width = images.shape
    if n * rows * cols > MOST_NUMBERS:
        raise ValueError(
            f"{n} codes of {rows} × {cols} zones are more than {MOST_NUMBERS:,} numbers. "
            "Choose a smaller retina or fewer images."
        )
    codes = np.empty((n, rows, cols), np.result_type(images.dtype, np.float32))

    def code_block(block: slice) -> None:
        batch = images[block]
        if center:
            top, left, tall = ink_squares(batch)
            wide = tall
        else:
            top, left, tall, wide = np.array([[0], [0], [height], [width]])
        # Summing over zones is a product with one small matrix on each side of the image.
        down = _zone_weights(top, tall, rows, height, codes.dtype)
        across = _zone_weights(left, wide, cols, width, codes.dtype)
        sums = down @ batch.astype(codes.dtype) @ across.transpose(0, 2, 1)
        np.divide(sums, (tall * wide * max_value).astype(codes.dtype)[:, None, None], codes[block])

    map_blocks(code_block, n, rows_per_block(height * width, 2**20), "Coding images")
    return codes.reshape(n, rows * cols)


def ink_squares(images: Array) -> tuple[Array, Array, Array]:
    """Return `(top, left, side)`, each `(n,)`: the square centred on each image's ink.

    The square may stick out of the image, where there is only blank paper.
    """
    # With the images along the last axis, NumPy scans many of them at each step.
    ink: Any = np.ascontiguousarray((images != 0).transpose(1, 2, 0))
    top, tall = _span(ink.any(axis=1))
    left, wide = _span(ink.any(axis=0))
    side = np.maximum(tall, wide)
    # Of an odd margin, the larger half goes to the top or the left.
    return top - (side - tall + 1) // 2, left - (side - wide + 1) // 2, side


def _span(inked: Array) -> tuple[Array, Array]:
    """The first True of each column of `(length, n)`, and the length from there to the last."""
    first = inked.argmax(axis=0)
    return first, len(inked) - inked[::-1].argmax(axis=0) - first


def _zone_weights(start: Array, length: Array, zones: int, pixels: int, dtype: np.dtype) -> Array:
    """`(n, zones, pixels)`: how much of each pixel lies in each zone, along one axis.

    Lengths are counted in steps of 1/zones of a pixel, so that they are all whole numbers.
    """
    # Few images differ in (start, length), so each distinct matrix is worked out once.
    key = start * (length.max() + 1) + length
    _, distinct, which = np.unique(key, return_index=True, return_inverse=True)
    start, length = start[distinct, None, None], length[distinct, None, None]
    zone_start = start * zones + np.arange(zones)[:, None] * length
    pixel_start = np.arange(pixels) * zones
    begin = np.maximum(zone_start, pixel_start)
    end = np.minimum(zone_start + length, pixel_start + zones)
    return np.maximum(end - begin, 0).astype(dtype)[which]
