"""Toy examples with two features, where distances and directions can be seen."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from labkit._engine import Array
from labkit._engine.display import BLUE, COLORS, ORANGE
from labkit._engine.language import say
from labkit.plots.figure import MARKERS, shown_figure

# Ten colours cannot all be told apart, so `class_map` also writes each point as its label.
CLASS_COLORS = (*COLORS, "#000000", "#882255", "#777777", "#332288")


def neighbor_arrows(panels: Mapping[str, tuple[Array, Array, Array]], *, alt: str) -> None:
    """For each `(X, labels, nearest)`, draw an arrow from every point to `X[nearest]`.

    Arrows that cross to another class are black and bold.
    """
    with _panels(panels, alt) as all_axes:
        for axes, (X, labels, nearest) in zip(all_axes, panels.values(), strict=True):
            _groups(axes, X, labels, size=36)
            for start, end, crosses in zip(X, X[nearest], labels != labels[nearest], strict=True):
                color, width = ("black", 1.8) if crosses else ("#aaaaaa", 0.9)
                arrow = {"arrowstyle": "->", "color": color, "linewidth": width}
                axes.annotate("", tuple(end), tuple(start), arrowprops=arrow)
        all_axes[0].legend(frameon=True)


def directions(X: Array, panels: Mapping[str, Array], *, alt: str) -> None:
    """For each unit vector, show the `(n, 2)` points and their projections on a line along it."""
    mean = X.mean(axis=0)
    with _panels(panels, alt) as all_axes:
        for axes, direction in zip(all_axes, panels.values(), strict=True):
            projections = mean + np.outer((X - mean) @ direction, direction)
            axes.axline(tuple(mean), tuple(mean + direction), color=ORANGE, linewidth=1)
            _joined(axes, X, projections)


def reconstructions(X: Array, panels: Mapping[str, Array], *, alt: str) -> None:
    """For each `(n, 2)` array of rebuilt points, join them to the `(n, 2)` points `X`."""
    with _panels(panels, alt) as all_axes:
        for axes, rebuilt in zip(all_axes, panels.values(), strict=True):
            _joined(axes, X, rebuilt)
        all_axes[0].legend(loc="upper center", ncols=2, columnspacing=0.6, handletextpad=0)


def clusters(X: Array, panels: Mapping[str, tuple[Array | None, Array]], *, alt: str) -> None:
    """For each `(clusters, centers)`, show the `(n, 2)` points by cluster, and the centres."""
    with _panels(panels, alt) as all_axes:
        for axes, (assigned, centers) in zip(all_axes, panels.values(), strict=True):
            if assigned is None:
                axes.scatter(X[:, 0], X[:, 1], s=14, color="#999999")
            else:
                _groups(axes, X, assigned, size=14)
            x, y = np.transpose(centers)
            axes.scatter(x, y, s=150, marker="X", color="black", edgecolor="white")


def class_map(X: Array, labels: Array, *, xlabel: str, ylabel: str, alt: str) -> None:
    """Show `(n, 2)` points, each drawn as its label."""
    with shown_figure(7.2, 5.2, alt) as figure:
        axes = figure.subplots()
        for label, color in zip(np.unique(labels), cycle(CLASS_COLORS)):
            x, y = X[labels == label].T
            shape = TextPath((0, 0), str(label))
            middle = shape.get_extents().get_points().mean(axis=0)
            marker = shape.transformed(Affine2D().translate(*-middle))
            axes.scatter(x, y, s=65, marker=marker, color=color, linewidth=0.4)
        axes.set(xlabel=xlabel, ylabel=ylabel, aspect="equal")


@contextmanager
def _panels(titles: Mapping[str, Any], alt: str) -> Iterator[list[Axes]]:
    inches = min(4.0, 8.6 / len(titles))
    with shown_figure(inches * len(titles), inches + 0.35, alt) as figure:
        row = list(figure.subplots(1, len(titles), sharex=True, sharey=True, squeeze=False)[0])
        yield row
        # The same scale on both axes, or distances and right angles would mislead.
        limits = np.array([row[0].get_xlim(), row[0].get_ylim()])
        middle, reach = limits.mean(axis=1), np.ptp(limits, axis=1).max() / 2 * np.array([-1, 1])
        for axes, title in zip(row, titles, strict=True):
            axes.set(title=title, xlabel=say("feature 1"), aspect="equal")
        row[0].set(ylabel=say("feature 2"), xlim=middle[0] + reach, ylim=middle[1] + reach)


def _joined(axes: Axes, X: Array, rebuilt: Array) -> None:
    links = list(np.stack([X, rebuilt], axis=1))
    axes.add_collection(LineCollection(links, color="#cccccc", linewidth=0.7, zorder=1))
    axes.scatter(X[:, 0], X[:, 1], s=14, color=BLUE, label=say("points"))
    axes.scatter(rebuilt[:, 0], rebuilt[:, 1], s=14, color=ORANGE, marker="s", label=say("rebuilt"))


def _groups(axes: Axes, X: Array, groups: Array, size: int) -> None:
    for group in np.unique(groups):
        color, marker = COLORS[group % len(COLORS)], MARKERS[group % len(MARKERS)]
        (x, y), name = X[groups == group].T, say("class {label}", label=group)
        axes.scatter(x, y, s=size, color=color, marker=marker, label=name)
