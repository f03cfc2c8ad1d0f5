"""The digits of a page: neighbours that touch are cut apart."""

from dataclasses import dataclass

import numpy as np

from labkit._engine import Array
from labkit.reading.pictures.as_mnist import in_mnist_style
from labkit.reading.pictures.mark import Box, Mark, mark_at


@dataclass(eq=False)
class Digit:
    box: Box  # where it is in the picture
    height: int
    width: int
    ink: Array  # (rows, columns), 0 to 1: its strokes alone, cropped
    image: Array  # uint8 (28, 28), like MNIST's


def as_digit(mark: Mark) -> Digit:
    ink = mark.ink()
    return Digit(mark.box, mark.height, mark.width, ink, in_mnist_style(ink))


def without_touching(marks: list[Mark]) -> list[Mark]:
    """The marks, with each that is too wide for one digit cut into several."""
    height = float(np.median([mark.height for mark in marks]))
    usual_outline = np.median([mark.outline_length for mark in marks])
    digits = []
    for mark in marks:
        # A wide mark with few strokes is more likely to be one wide digit, however bold it is.
        widest = height * (1.1 if mark.outline_length > 1.6 * usual_outline else 1.5)
        digits += _cut_apart(mark, widest, height)
    return digits


def _cut_apart(mark: Mark, widest: float, height: float) -> list[Mark]:
    """Cut a mark broader than `widest` into digits `height` tall, through the fewest strokes."""
    if mark.width <= max(widest, 1.1 * mark.height):
        return [mark]
    count = max(2, round(mark.width / (0.75 * height)))
    share = mark.width / count
    y, x = np.nonzero(mark.shape)
    places = np.arange(round(0.45 * share), round(1.55 * share))
    cuts = []
    for slant in -0.15, 0, 0.15, 0.3:
        column = np.rint(x + slant * (y - mark.height / 2)).astype(int).clip(0)
        upright = np.zeros((mark.height + 1, mark.width + mark.height), bool)
        upright[y + 1, column] = True
        strokes = np.sum(upright[1:] & ~upright[:-1], axis=0)
        severed = (0.1 * strokes + 0.3 * upright.mean(axis=0))[places]
        costs = severed + 0.25 * np.abs(places / share - 1) + 0.1 * abs(slant)
        cuts.append((costs.min(), column < places[costs.argmin()]))
    is_left = min(cuts, key=lambda cut: cut[0])[1]
    # The long foot of a 2, or the top of a 5, is wide but not tall.
    least = max(0.7 * mark.height, 0.65 * height)
    if any(not side.any() or np.ptp(y[side]) < least for side in (is_left, ~is_left)):
        return [mark]
    left, right = (mark_at(mark.view, mark.pixels[:, side]) for side in (is_left, ~is_left))
    return [left, *_cut_apart(right, widest, height)]
