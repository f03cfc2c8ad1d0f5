"""Redraw a digit as MNIST's were: a broad pen, a 20-pixel box, centred by its mass."""

import numpy as np
from PIL import Image
from scipy import ndimage

from labkit._engine import Array

IMAGE_SIDE, DIGIT_SIDE = 28, 20
PEN_WIDTH = 2.3  # the least width of a stroke, in pixels of the result
ENLARGEMENT = 5  # strokes are thickened at this many times the final size


def in_mnist_style(ink: Array) -> Array:
    """Turn cropped strokes `(rows, columns)`, from 0 to 1, into a uint8 `(28, 28)` image."""
    large = _fit(ink, DIGIT_SIDE * ENLARGEMENT)
    radius = round((PEN_WIDTH * ENLARGEMENT - _stroke_width(large)) / 2)
    if radius >= 1:
        y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
        nib = x**2 + y**2 <= radius**2 + 1
        ink = ndimage.grey_dilation(np.pad(large, radius), footprint=nib)
    small = _fit(ink, DIGIT_SIDE).clip(0)
    small /= min(small.max(), 1)

    height, width = small.shape
    corner = np.rint(IMAGE_SIDE / 2 - np.array(ndimage.center_of_mass(small))).astype(int)
    top, left = corner.clip(0, [IMAGE_SIDE - height, IMAGE_SIDE - width])
    image = np.zeros((IMAGE_SIDE, IMAGE_SIDE), np.uint8)
    image[top : top + height, left : left + width] = np.rint(255 * small.clip(0, 1))
    return image


def _fit(ink: Array, side: int) -> Array:
    """Resize so that the longer side is `side`."""
    height, width = (max(1, round(length * side / max(ink.shape))) for length in ink.shape)
    image = Image.fromarray(ink.astype(np.float32))
    return np.array(image.resize((width, height), Image.Resampling.BICUBIC))


def _stroke_width(ink: Array) -> float:
    # A stroke's area is length × width, and its outline is twice its length.
    solid = np.pad(ink / ink.max(), 2).clip(0, 0.6)
    return float(2 * solid.sum() / np.hypot(*np.gradient(solid)).sum())
