"""The picture beside the drawing pad: the stages above, the answer and its neighbours below."""

from math import isqrt
from typing import Any

import numpy as np

from labkit._engine import Array
from labkit._engine.language import Sentence, say
from labkit.reading.pictures.picture import Stages
from labkit.widgets.canvas import BLUE, GREY, ORANGE, WIDTH, Canvas
from labkit.widgets.pad_reader import Reading

MOST_STEPS = 4
HEIGHT, STRIP_HEIGHT = 330, 140
MOST_IN_STRIP = 10
# Where each of the HOG's eight directions goes in a 3 × 3 grid: right, then clockwise.
COMPASS = [(1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0), (0, 1), (0, 2)]


def card(stages: Stages | None, reading: Reading | None, with_strip: bool = False) -> Canvas:
    """Draw a reading, or empty frames if there is none. Room for a strip is left below."""
    canvas = Canvas(HEIGHT + STRIP_HEIGHT * with_strip)
    first = [say("Picture"), say("Ink"), "28 × 28"]
    tiles: list[tuple[str, Array | None]] = [(title, None) for title in first]
    if stages and reading:
        shown = [1 - stages.picture.mean(axis=2), stages.ink, stages.image / 255]
        tiles = list(zip(first, map(_squared, shown), strict=True))
        titles = {"straighten": say("Straightened"), "edges": say("Edges")}
        titles |= {"balance": say("Balanced"), "pca": say("PCA")}
        steps = list(reading.steps.items())[:MOST_STEPS]
        tiles += [(titles.get(name, name[:12]), _tile(name, values)) for name, values in steps]
    pitch = (WIDTH - 16) / (3 + MOST_STEPS)
    for place, (title, tile) in enumerate(tiles):
        x = 16 + place * pitch
        canvas.text(x + 53, 22, title, align=0.5, size=16)
        canvas.image(x, 40, 106, tile, None if tile is not None and tile.min() < -0.01 else 1)
        if place:
            canvas.text(x - 9, 92, "›", align=0.5, size=20)

    canvas.heading(69, 182, say("Read as"), align=0.5)
    canvas.box(16, 200, 106, 106, BLUE if reading else GREY, edge=3 if reading else 0.5)
    if reading:
        answer = str(reading.prediction)[:10]
        canvas.text(69, 253, answer, align=0.5, size=min(84, 140 // max(1, len(answer))))
    if reading and reading.neighbors:
        title = say("Nearest digits (orange frame: another label; blue: your correction)")
        canvas.heading(16 + pitch, 182, title)
        for rank, neighbor in enumerate(reading.neighbors):
            x = 16 + pitch + rank * 105
            canvas.image(x, 200, 94, _squared(neighbor.image))
            canvas.text(x + 47, 310, str(neighbor.label)[:9], align=0.5, size=17)
            if neighbor.is_correction or neighbor.label != reading.prediction:
                canvas.box(x, 200, 94, 94, BLUE if neighbor.is_correction else ORANGE, edge=3)
    return canvas


def draw_strip(canvas: Canvas, images: list[Array], predictions: list[Any], chosen: int) -> None:
    """Draw the digits of a number with their answers: the ten among which `chosen` is."""
    first = chosen - chosen % MOST_IN_STRIP
    places = range(first, min(first + MOST_IN_STRIP, len(images)))
    title = Sentence("Digits {first} to {last} (blue frame: chosen with the slider)")
    canvas.heading(16, HEIGHT + 14, say(title, first=first + 1, last=places.stop))
    for place in places:
        x = 16 + (place - first) * (WIDTH - 16) / MOST_IN_STRIP
        canvas.image(x, HEIGHT + 32, 72, images[place] / 255)
        answer = str(predictions[place])[:9]
        canvas.text(x + 36, HEIGHT + 123, answer, align=0.5, size=28 if len(answer) < 4 else 14)
        if place == chosen:
            canvas.box(x, HEIGHT + 32, 72, 72, BLUE, edge=4)


def _tile(name: str, values: Array) -> Array:
    """Lay out what a step gave as a square, scaled so that the largest value is 1."""
    values = values / (np.abs(values).max() or 1)
    if values.ndim == 2:
        return _squared(values)
    zones = isqrt(values.size // 8)
    if name in ("edges", "balance") and values.size == 8 * zones**2:
        grid = np.zeros((3, 3, zones, zones))
        grid[*np.transpose(COMPASS)] = values.reshape(8, zones, zones)
        return grid.transpose(0, 2, 1, 3).reshape(3 * zones, 3 * zones)
    side = isqrt(values.size - 1) + 1
    return np.pad(values.ravel(), (0, side**2 - values.size)).reshape(side, side)


def _squared(image: Array) -> Array:
    margins = [max(image.shape) - length for length in image.shape]
    return np.pad(image, [(margin // 2, margin - margin // 2) for margin in margins])
