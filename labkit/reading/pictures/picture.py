"""From a photo or drawing of one digit to an image like MNIST's."""

from dataclasses import dataclass

import numpy as np

from labkit._engine import Array
from labkit._engine.language import say
from labkit.reading.picture_file import Source, open_picture
from labkit.reading.pictures.as_mnist import in_mnist_style
from labkit.reading.pictures.joining import find_digits
from labkit.reading.pictures.mark import Mark
from labkit.reading.refusals import refusing_plainly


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
    if_none = say(
        "No digit was found: the picture is blank, too faint, or of something else. "
        "Write one digit with a dark pen, and let it fill about half of the picture."
    )
    if_several = say("There seems to be more than one digit. Crop to one, or use read_sheet.")
    return _stages(picture, find_digits(picture), if_none, if_several)


def stages_of_drawing(picture: Array) -> Stages:
    """Like `stages_of`, for dark strokes on a white screen."""
    if_none = say("A dot or a flat line is not a digit yet. Go on drawing, or press Clear.")
    if_several = say("The digits run together. Press Clear, and leave a gap between them.")
    return _stages(picture, find_digits(with_margin(picture)[0]), if_none, if_several)


def _stages(picture: Array, marks: list[Mark], if_none: str, if_several: str) -> Stages:
    best = max(marks, key=lambda mark: mark.score, default=None)
    if best is None or best.width > 3 * best.height:
        raise ValueError(if_none)
    for other in marks:
        is_as_clear = other.contrast > 0.7 * best.contrast and other.share_at_edge < 0.1
        is_as_tall = other.height > (0.6 if other.solidity > 0.8 else 0.45) * best.height
        if other is not best and other.score and is_as_clear and is_as_tall:
            raise ValueError(if_several)
    ink = best.ink()
    return Stages(picture, ink, in_mnist_style(ink))


def with_margin(drawing: Array) -> tuple[Array, int]:
    """The drawing with white paper on every side, and the width of that margin."""
    # In a photo, a line along the edge is the end of the page. In a drawing it is ink.
    margin = max(drawing.shape) // 8
    return np.pad(drawing, [(margin, margin), (margin, margin), (0, 0)], constant_values=1), margin
