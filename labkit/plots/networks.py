"""Figures about neural networks: their layers, and how they learn."""

from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise, product
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.display import BLUE, COLORS
from labkit._engine.language import say
from labkit.plots.figure import shown_figure


def layers(sizes: Mapping[str, int], steps: Sequence[str] = (), *, alt: str) -> None:
    """Draw fully connected layers from left to right, each over its name and number of units.

    `steps`, if given, say what happens between each layer and the next.
    """
    heights = [_unit_heights(size) for size in sizes.values()]
    top = max(column.max() for column in heights) + 0.8
    with shown_figure(min(8.6, 2.4 * len(sizes)), 3.9, alt) as figure:
        axes = figure.subplots()
        for x, (left, right) in enumerate(pairwise(heights)):
            links = [[(x, start), (x + 1, end)] for start, end in product(left, right)]
            axes.add_collection(LineCollection(links, color="#b0b0b0", linewidth=0.6, zorder=1))
        for x, ((name, size), column) in enumerate(zip(sizes.items(), heights, strict=True)):
            axes.scatter([x] * len(column), column, s=150, color="white", ec=BLUE, linewidth=1.8)
            if size > len(column):
                axes.scatter([x] * 3, [-0.3, 0, 0.3], s=5, color="black")
            axes.text(x, -top, f"{name}\n" + say("{size:,}", size=size), ha="center", va="top")
        for x, step in enumerate(steps):
            axes.text(x + 0.5, top, f"{step}  →", ha="center", va="bottom")
        axes.set(xlim=(-0.3, len(sizes) - 0.7), ylim=(-top, top))
        axes.set_axis_off()


def learning_curves(runs: Mapping[str, ArrayLike], *, ylabel: str, alt: str) -> None:
    """Plot named runs, each a list of `(epochs so far, training error, validation error)`."""
    with shown_figure(7.6, 4.6, alt) as figure:
        axes = figure.subplots()
        training: Any = {"linewidth": 1.8}
        validation: Any = {"linestyle": "", "marker": "o", "markersize": 4, "fillstyle": "none"}
        for (name, run), color in zip(runs.items(), cycle(COLORS)):
            epochs, on_training, on_validation = np.transpose(run)
            axes.plot(epochs, on_training, color=color, **training)
            axes.plot(epochs, on_validation, color=color, **validation)
            end = epochs[-1], on_training[-1]
            axes.annotate(name, end, (8, 0), textcoords="offset points", va="center")
        keys = [Line2D([], [], color="black", **style) for style in (training, validation)]
        axes.legend(keys, [say("training images"), say("validation images")])
        axes.set(xlabel=say("epochs"), ylabel=ylabel, xlim=(0, None), ylim=(0, None))
        axes.locator_params("x", integer=True)
        axes.grid()


def _unit_heights(size: int) -> Array:
    """Where a layer's circles go. A large layer gets a few, around a gap for three dots."""
    if size <= 4:
        return np.arange(size) - (size - 1) / 2
    half = np.arange(1, np.clip(round(np.log2(size)) - 3, 2, 6) + 1)
    return np.concatenate([-half, half])
