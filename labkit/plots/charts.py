"""Curves, intervals and matrices."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import Formatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.display import BLUE, COLORS
from labkit._engine.language import Sentence, say
from labkit.plots.figure import MARKERS, shown_figure


def _percent(share: float, _position: float) -> str:
    return f"{100 * share:g}%"


def _number(number: float, _position: float) -> str:
    return Formatter.fix_minus(say("{number:,.8g}", number=number))


def curves(
    x: Any,
    lines: Mapping[str, ArrayLike],
    *,
    xlabel: str,
    ylabel: str,
    percent: bool = False,
    log: str = "",
    levels: Mapping[str, float] | None = None,
    markers: bool = True,
    alt: str = Sentence("A line chart."),
) -> None:
    """Plot each named line against `x`; one that is shorter than `x` just ends sooner.

    `percent` labels shares as percentages, `log` is "x", "y" or "xy" for logarithmic axes, and
    `levels` are named horizontal lines to compare with. A formula's graph needs no `markers`.
    """
    x = np.asarray(x)
    with shown_figure(7.2, 3.6, alt) as figure:
        axes = figure.subplots()
        shapes = cycle(MARKERS if markers else [""])
        for (label, y), color, marker in zip(lines.items(), cycle(COLORS), shapes):
            every = max(1, len(x) // 20)
            style: Any = {"color": color, "marker": marker, "markersize": 5, "markevery": every}
            axes.plot(x[: np.size(y)], y, label=label, **style)
        for (label, level), dashes in zip((levels or {}).items(), cycle(["--", ":", "-."])):
            axes.axhline(level, color="#555555", linestyle=dashes, linewidth=1.2, label=label)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        if "x" in log:
            axes.set(xscale="log", xticks=x, xticklabels=[f"{value:g}" for value in x])
            axes.xaxis.set_minor_locator(NullLocator())
        elif x.dtype.kind in "iu":
            axes.locator_params("x", integer=True, steps=[1, 2, 5, 10])
        if "y" in log:
            axes.set_yscale("log")
            axes.locator_params("y", subs=(1, 2, 3, 4, 5, 7))
            axes.yaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(_percent if percent else _number)
        axes.grid()
        if len(lines) > 1 or levels:
            axes.legend()


def error_bars(intervals: Mapping[str, Sequence[float]], *, xlabel: str, alt: str) -> None:
    """Plot named `(error, low, high)` triples, as `labkit.error_interval` gives, one to a line."""
    error, low, high = np.transpose(list(intervals.values()))
    with shown_figure(7.2, 0.9 + 0.36 * len(intervals), alt) as figure:
        axes = figure.subplots()
        spans = [error - low, high - error]
        axes.errorbar(error, list(intervals), xerr=spans, fmt="o", color=BLUE, capsize=4)
        axes.set(xlabel=xlabel, ylim=(len(intervals) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(_percent)
        axes.grid(axis="x")


def matrix(
    values: Array,
    *,
    xlabel: str,
    ylabel: str,
    scale: str,
    ticks: Sequence[Any] | Array | None = None,
    hide_diagonal: bool = False,
    alt: str = Sentence("A matrix, with its values as shades."),
) -> None:
    """Shade a square matrix; `scale` says what the shades mean. Small ones get their numbers.

    A run of equal `ticks` is labelled once. `hide_diagonal` lets the rare confusions stand out.
    """
    hidden = np.eye(len(values), dtype=bool) & hide_diagonal
    shown = np.ma.masked_array(values, hidden)
    signed = shown.min() < 0
    largest = np.abs(shown).max() or 1
    with shown_figure(5.6, 4.5, alt) as figure:
        axes = figure.subplots()
        shades = axes.imshow(
            shown, cmap="RdBu_r" if signed else "Blues", vmin=-largest * signed, vmax=largest
        )
        figure.colorbar(shades, label=scale, ticks=MaxNLocator("auto", steps=[1, 2, 5, 10]))
        if len(values) <= 12:
            for row, column in np.argwhere(~hidden & (values != 0)).tolist():
                color = "white" if abs(values[row, column]) > 0.55 * largest else "black"
                text = f"{values[row, column]:.4g}"
                axes.text(column, row, text, ha="center", va="center", color=color, size=9)
        if ticks is not None or len(values) <= 12:
            labels = np.arange(len(values)) if ticks is None else np.asarray(ticks)
            starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
            middles = (starts + np.append(starts[1:], len(labels)) - 1) / 2
            axes.set_xticks(middles, labels[starts])
            axes.set_yticks(middles, labels[starts])
            if len(starts) < len(labels):  # show where each run ends
                for border in starts[1:] - 0.5:
                    axes.axhline(border, color="black", linewidth=1)
                    axes.axvline(border, color="black", linewidth=1)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        axes.spines[:].set_visible(True)
