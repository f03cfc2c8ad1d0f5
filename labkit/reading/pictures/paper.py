"""Take away the paper: its colour, its shadows, its grain and its ruling."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from labkit._engine import Array
from labkit.reading.pictures.ruled_lines import along_rows, ruled_lines, straight_runs

DARK_LINE = 0.5  # the share of the light that a printed box takes


@dataclass
class View:
    """One way to look at a picture: for dark ink or light, for narrow strokes or broad."""

    light: Array  # (height, width): what a difference from the paper is measured against
    ink: Array  # (height, width), 0 on bare paper
    page: "Page"

    def without(self, lines: Array) -> "View":
        """Take away `(height, width)` lines, and keep the strokes that cross them."""
        # Where a stroke crosses a line, it darkens the light that the line has left.
        ink = (self.ink - lines).clip(0) / (1 - lines).clip(0.4)
        if lines.any():
            ink[lines > DARK_LINE] = 0  # it hides a stroke, and its own flaws would look like one
            reach = 4 + max(ink.shape) // 400
            bridged = -spread(-spread(ink, reach), reach)  # closes the gaps left in strokes
            ink = np.where(lines > 0.03, np.maximum(ink, np.minimum(bridged, self.ink)), ink)
        return View(self.light, ink, self.page)


class Page:
    """A `(channels, height, width)` picture, supposed to have dark ink or light."""

    def __init__(self, picture: Array, ink_is_dark: bool) -> None:
        self.ink_is_dark = ink_is_dark
        self.picture = picture if ink_is_dark else 1 - picture
        self._bytes = np.rint(255 * self.picture).astype(np.uint8)  # a quarter of the work
        brightness = picture.mean(axis=0)
        brightest = max(float(brightness.max()), 0.25)
        self.is_dim = brightness < 0.6 * brightest
        # A shadow dims dark ink and paper alike. The lower limit spares a dark table's grain.
        self._light_range = (brightest / 2 if ink_is_dark else brightest, brightest)
        light, thin_ink = self._light_and_ink(max(picture.shape) / 25)
        self.grain = _background(thin_ink)
        self._lines = ruled_lines(thin_ink, on_page=light > 0.55 * brightest)
        self.ruling = float(np.median(self._lines[self._lines > 0])) if self._lines.any() else 0

    def view(self, widest: float, longest: int | None = None) -> View:
        """Look for strokes up to `widest` pixels wide, and straight for under `longest` pixels."""
        light, ink = self._light_and_ink(widest)
        ink, lines = ink - _background(ink), self._lines
        if longest:
            # Ruling is known only to within a band. A run shows just where in it the line lies.
            runs = 1.15 * straight_runs(ink, longest)
            is_traced = spread(runs, 4 + max(ink.shape) // 140) > 0.6 * lines
            lines = np.where(is_traced, runs, np.maximum(lines, runs))
        return View(light, ink, self).without(lines)

    def _light_and_ink(self, widest: float) -> tuple[Array, Array]:
        # Spreading the light pixels and shrinking them back (a "closing") paints over all that
        # is narrow, and keeps shadows and table tops. What remains is the bare paper.
        reach = max(1, round(widest / 2))
        paper = ~spread(~spread(self._bytes, reach), reach)
        light = (paper.mean(axis=0, dtype=np.float32) / 255).clip(*self._light_range)
        squares = np.square(paper - self._bytes, dtype=np.float32)
        return light, np.sqrt(squares.mean(axis=0)) / (255 * light)


def calmed(picture: Array) -> Array:
    """Turn `(height, width, channels)` into `(channels, height, width)`, with less noise."""
    planes = np.ascontiguousarray(picture.transpose(2, 0, 1))
    return ndimage.gaussian_filter(planes, min(max(picture.shape) / 300, 0.7), axes=(1, 2))


def widest_stroke(pen: float, size: float) -> float:
    """The `widest` of a view of such digits, with room for the places where strokes meet."""
    return max(3 * pen + 2, size / 4, 9)


def spread(values: Array, reach: int) -> Array:
    """The largest value within `reach` pixels, over the last two axes."""
    for _ in "yx":
        padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(reach, reach)], "edge")
        values = along_rows(np.maximum, padded, 2 * reach + 1).swapaxes(-1, -2)
    return values


def _background(ink: Array) -> float:
    return float(np.percentile(ink[::3, ::3], 30))
