"""From a photo or drawing of one digit to an image like MNIST's."""

from dataclasses import dataclass

import numpy as np

from labkit._engine import Array
from labkit.reading.picture_file import Source, open_picture
from labkit.reading.pictures.as_mnist import in_mnist_style
from labkit.reading.pictures.find_digit import Refusals, find_digit
from labkit.reading.refusals import refusing_plainly

DRAWING_REFUSALS = Refusals(
    no_digit="This is not a digit yet. Go on drawing, or press Clear and draw it larger.",
    flat_line="This is only a flat line so far. Go on drawing, or press Clear.",
    several_digits="The digits run together. Press Clear, and leave a gap between them.",
)


@dataclass
class Stages:
    picture: Array  # (height, width, channels), 0 to 1: upright, opaque, of modest size
    ink: Array  # (rows, columns), 0 to 1: the digit's strokes alone, cropped
    image: Array  # (28, 28), uint8


def read_picture(path: Source) -> Array:
    """Return a uint8 `(28, 28)` image, light on black, sized and centred as MNIST's are.

    `path` is the name of a picture of one digit, or an open binary file, or the file's bytes.
    If no digit can be made out, a ValueError says why.
    """
    with refusing_plainly(path):
        return stages_of(open_picture(path)).image


def stages_of(picture: Array) -> Stages:
    """Read a picture that `open_picture` gave, and keep the steps on the way."""
    ink = find_digit(picture)
    return Stages(picture, ink, in_mnist_style(ink))


def stages_of_drawing(picture: Array) -> Stages:
    """Like `stages_of`, for dark strokes on a white screen."""
    ink = find_digit(with_margin(picture)[0], DRAWING_REFUSALS)
    return Stages(picture, ink, in_mnist_style(ink))


def with_margin(drawing: Array) -> tuple[Array, int]:
    """The drawing with white paper on every side, and the width of that margin."""
    # In a photo, a line along the edge is the end of the page. In a drawing it is ink.
    margin = max(drawing.shape) // 8
    return np.pad(drawing, [(margin, margin), (margin, margin), (0, 0)], constant_values=1), margin
