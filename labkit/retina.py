"""Retina coding (lesson 01): describe an image by the mean ink in each zone of a grid."""

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.checks import as_between
from labkit._engine.image_checks import as_grid, as_images
from labkit._engine.language import say
from labkit._engine.threads import in_blocks
from labkit._engine.zones import inked_span, zone_means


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
    rows, cols = as_grid(rows, cols, len(images))
    max_value = as_between(max_value, "max_value", 0)

    def code(some: Array) -> Array:
        # 1. Box-centre: find the square that cropping to the ink, then padding, would give.
        if center:
            top, left, side = ink_squares(some)
            box: tuple = top, left, side, side
        else:
            box = 0, 0, *some.shape[1:]
        # 2. Lay the grid over that box, and take each zone's mean, so that full ink is 1.
        means = zone_means(some, box, rows, cols, unit=max_value)
        # 3. Flatten the grid into one row.
        return means.reshape(len(some), rows * cols)

    return in_blocks(code, images, numbers=2**20, label=say("Coding images"))


def ink_squares(images: Array) -> tuple[Array, Array, Array]:
    """Return `(top, left, side)`, each `(n,)`: the square centred on each image's ink.

    The square may stick out of the image, where there is only blank paper.
    """
    (top, tall), (left, wide) = inked_span(images)  # the bounding box
    side = np.maximum(tall, wide)
    # Of an odd margin, the larger half goes to the top or the left.
    return top - (side - tall + 1) // 2, left - (side - wide + 1) // 2, side
