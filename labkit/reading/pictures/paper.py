"""Take away the paper: its colour, its shadows, its grain and its ruling."""

from dataclasses import dataclass

import numpy as np

from labkit._engine import Array
from labkit.reading.pictures.ruled_lines import long_lines, ruled_lines

DARK_LINE = 0.5  # the share of the light that a printed box takes


@dataclass
class View:
    """One way to look at a picture: for dark ink or light, for narrow strokes or broad."""

    light: Array  # (height, width): what a difference from the paper is measured against
    ink: Array  # (height, width), 0 on bare paper
    all_lines: Array  # (height, width): the strength of the long lines in the picture
    lines: Array  # the same, once the straight ruling is taken away
    page: "Page"


class Page:
    """A `(channels, height, width)` picture, supposed to have dark ink or light."""

    def __init__(self, picture: Array, ink_is_dark: bool) -> None:
        self.ink_is_dark = ink_is_dark
        self.picture = picture if ink_is_dark else 1 - picture
        self._bytes = np.rint(255 * self.picture).astype(np.uint8)  # a quarter of the work
        brightness = picture.mean(axis=0)
        brightest = max(float(brightness.max()), 0.25)
        self.is_dim = brightness < 0.6 * brightest
        # A shadow dims dark ink and paper alike. The lower limit keeps a dark table's grain faint.
        self._light_range = (brightest / 2 if ink_is_dark else brightest, brightest)
        light, thin_ink = self._light_and_ink(max(picture.shape) / 25)
        self.grain = np.percentile(thin_ink[::3, ::3], 30)
        self.ruling = ruled_lines(thin_ink, on_page=light > 0.55 * brightest)
        self.is_ruled = bool(self.ruling.any())

    def view(self, widest: float, longest: float = np.inf) -> View:
        """Look for strokes up to `widest` pixels wide, in digits under `longest` pixels long."""
        light, ink = self._light_and_ink(widest)
        ink -= np.percentile(ink[::3, ::3], 30)  # what bare paper has
        long, ruling = long_lines(ink, longest), self.ruling
        if self.is_ruled and long.any():
            # Ruling is known only to within a band. A long line shows where in the band it lies.
            is_traced = spread(1.5 * long, 4 + max(ink.shape) // 140) > 0.6 * ruling
            ruling = np.where(is_traced, np.minimum(ruling, 1.5 * long), ruling)
        ink = _without(ruling, ink)
        # Look again, because each stroke that touched the ruling seemed long too.
        others = long_lines(ink, longest) if self.is_ruled else long
        return View(light, _without(1.5 * others, ink), long, others, self)

    def _light_and_ink(self, widest: float) -> tuple[Array, Array]:
        # Spreading the light pixels and shrinking them back (a "closing") paints over all that
        # is narrow, and keeps shadows and table tops. What remains is the bare paper.
        reach = max(1, round(widest / 2))
        paper = ~spread(~spread(self._bytes, reach), reach)
        light = (paper.mean(axis=0, dtype=np.float32) / 255).clip(*self._light_range)
        squares = np.square(paper - self._bytes, dtype=np.float32)
        return light, np.sqrt(squares.mean(axis=0)) / (255 * light)


def _without(lines: Array, ink: Array) -> Array:
    """Take `(height, width)` lines out of the ink, and keep the strokes that cross them."""
    if not lines.any():
        return ink.clip(0)
    # Where a stroke crosses a line, measure it against the light that the line lets through.
    rest = (ink - lines).clip(0) / (1 - lines).clip(0.4)
    rest[(lines > DARK_LINE) & (rest < 0.3)] = 0  # a dark line's own flaws look like faint strokes
    reach = 4 + max(ink.shape) // 400
    bridged = -spread(-spread(rest, reach), reach)  # closes the gaps left in strokes
    return np.where(lines > 0.03, np.maximum(rest, np.minimum(bridged, ink)), rest)


def spread(values: Array, reach: int) -> Array:
    """The largest value within `reach` pixels, over the last two axes."""
    for _ in "yx":
        padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(reach, reach)], "edge")
        covered = 1
        while covered <= 2 * reach:  # doubling the window is much quicker than SciPy's filter
            step = min(covered, 2 * reach + 1 - covered)
            padded = np.maximum(padded[..., :-step], padded[..., step:])
            covered += step
        values = padded.swapaxes(-1, -2)
    return values
