"""What every file of digits must hold: square images of bytes, and not too many of them."""

from math import isqrt

MOST_DATA_BYTES = 2**30  # in one file: 1 GB, twice the largest part of EMNIST


def is_square(n_pixels: int) -> bool:
    """Whether that many pixels make a square image, of 2 × 2 or more."""
    return n_pixels >= 4 and isqrt(n_pixels) ** 2 == n_pixels
