"""Labelled axes on a canvas."""

import math
from collections.abc import Callable, Iterable

from matplotlib.ticker import LogLocator, MaxNLocator

from labkit.widgets.canvas import BLUE, FAINT, GREY, Canvas, Point


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


class Chart:
    """Axes that fill `area` (x, y, width, height), their title and labels included.

    `x` and `y` are each `(label, lowest, highest)`; `x` is marked at whole numbers.
    With `log`, the y axis is logarithmic, and must lie above zero.
    """

    def __init__(
        self,
        canvas: Canvas,
        area: tuple[float, float, float, float],
        title: str,
        x: tuple[str, float, float],
        y: tuple[str, float, float],
        y_text: Callable[[float], str] = "{:.4g}".format,
        log: bool = False,
    ) -> None:
        self._canvas = canvas
        self._scale: Callable[[float], float] = math.log if log else float
        self._left, self._right = area[0] + 68, area[0] + area[2] - 14
        self._top, self._bottom = area[1] + 36, area[1] + area[3] - 46
        self._x_range = x[1], x[2] if x[2] > x[1] else x[1] + 1
        self._y_range = y[1], y[2] if y[2] > y[1] else y[1] + 1
        middle = (self._left + self._right) / 2
        canvas.heading(middle, area[1] + 12, title, align=0.5)
        canvas.text(middle, self._bottom + 34, x[0], align=0.5)
        canvas.upright_text(area[0] + 10, (self._top + self._bottom) / 2, y[0])
        for tick in _ticks(*self._y_range, log=log):
            _, height = self._place(x[1], tick)
            canvas.line([(self._left, height), (self._right, height)], FAINT)
            canvas.text(self._left - 5, height, y_text(tick), align=1, size=13)
        for tick in _ticks(*self._x_range, whole=True):
            across, _ = self._place(tick, y[1])
            canvas.line([(across, self._bottom), (across, self._bottom + 4)])
            canvas.text(across, self._bottom + 14, f"{tick:g}", align=0.5, size=13)
        canvas.line(
            [(self._left, self._top), (self._left, self._bottom), (self._right, self._bottom)]
        )

    def curve(self, points: Iterable[Point], color: int = BLUE, dots: bool = False) -> None:
        places = [self._place(*point) for point in points]
        self._canvas.line(places, color, width=2)
        for place in places if dots else []:
            self._canvas.dot(*place, 3.5, color)

    def mark(self, x: float, y: float) -> None:
        """Ring the point that the controls have chosen."""
        self._canvas.ring(*self._place(x, y))

    def level(self, y: float, label: str) -> None:
        """A horizontal line to compare with, named beneath if there is room."""
        _, height = self._place(0, y)
        self._canvas.line([(self._left, height), (self._right, height)], GREY, width=2)
        offset = 16 if height + 24 < self._bottom else -12
        self._canvas.text(self._left + 6, height + offset, label, size=13)

    def _place(self, x: float, y: float) -> Point:
        (x_low, x_high), (y_low, y_high) = self._x_range, map(self._scale, self._y_range)
        across = (x - x_low) / (x_high - x_low)
        up = min((self._scale(y) - y_low) / (y_high - y_low), 1)
        return (
            self._left + across * (self._right - self._left),
            self._bottom - up * (self._bottom - self._top),
        )


def _ticks(low: float, high: float, whole: bool = False, log: bool = False) -> list[float]:
    if log and high > 4 * low:  # a narrower range would have too few logarithmic ticks
        ticks = LogLocator(subs=[1, 2, 3, 5], numticks=20).tick_values(low, high)
    else:
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    return [tick for tick in ticks if low - 1e-9 <= tick <= high + 1e-9]
