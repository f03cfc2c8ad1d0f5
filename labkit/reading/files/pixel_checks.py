"""What every file of digits must hold: square images of bytes, and not too many of them."""

from math import isqrt

import numpy as np

from labkit._engine import Array
from labkit._engine.language import Sentence

MOST_DATA_BYTES = 2**30  # in one file: 1 GB, twice the largest part of EMNIST
PIXEL_RULE = Sentence("Pixels must be whole numbers from 0 to 255: scale and round them first.")


def is_square(n_pixels: int) -> bool:
    """Whether that many pixels make a square image, of 2 × 2 or more."""
    return n_pixels >= 4 and isqrt(n_pixels) ** 2 == n_pixels


def is_pixel(values: Array) -> Array:
    """True for each value that fits a uint8 unchanged."""
    with np.errstate(invalid="ignore"):  # NaN is simply not a pixel
        return (values >= 0) & (values <= 255) & (values == np.floor(values))
