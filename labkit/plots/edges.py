"""Lesson 07's own figures: a digit's moments, its gradients, and local planes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from labkit._engine import Array
from labkit._engine.display import BLUE, COLORS, ORANGE
from labkit._engine.language import say
from labkit.plots.figure import MARKERS, shown_figure

ARROWS = tuple("→↘↓↙←↖↑↗")  # the eight directions, in the order of the direction maps


def slant_lines(
    images: Array, centers: Sequence[Sequence[float]], slants: Sequence[float], *, alt: str
) -> None:
    """Over each image, mark its `(row, col)` centre and the line through it with its slant."""
    with shown_figure(1.05 * len(images), 1.35, alt) as figure:
        panels = figure.subplots(1, len(images), squeeze=False)[0]
        for axes, image, (row, col), slant in zip(panels, images, centers, slants, strict=True):
            _pale(axes, image)
            axes.axline((col, row), (col + slant, row + 1), color=ORANGE, linewidth=1.5)
            axes.plot(col, row, "o", color=ORANGE, markeredgecolor="white")
            axes.set(title=f"{slant:+.2f}", xticks=[], yticks=[])


def gradient_arrows(image: Array, down: Array, across: Array, *, alt: str) -> None:
    """Draw each pixel's gradient over the image, given its two slopes in the image's shape."""
    magnitude = np.hypot(down, across)
    rows, cols = np.nonzero(magnitude > 0.2 * magnitude.max())  # shorter arrows would be dots
    with shown_figure(4.8, 4.8, alt) as figure:
        axes = figure.subplots()
        _pale(axes, image)
        axes.quiver(
            *(cols, rows, across[rows, cols], down[rows, cols]),
            angles="xy",  # rows count downwards
            scale_units="xy",
            scale=0.7 * magnitude.max() or 1,
            pivot="middle",
            color=BLUE,
            width=0.0045,
        )
        axes.set(xlabel=say("column"), ylabel=say("row"))


def zone_histogram(image: Array, hog: Array, zone: tuple[int, int], *, alt: str) -> None:
    """Mark one `(row, col)` zone on the image, beside its bars from the `(8, zones, zones)` HOG."""
    row, col = zone
    height, width = np.divide(image.shape, hog.shape[1:])
    corner = (col * width - 0.5, row * height - 0.5)
    with shown_figure(7.2, 2.7, alt) as figure:
        left, right = figure.subplots(1, 2, width_ratios=[1, 1.8])
        _pale(left, image)
        left.add_patch(Rectangle(corner, width, height, fill=False, color=ORANGE, linewidth=2.5))
        left.set(title=say("one zone"), xlabel=say("column"), ylabel=say("row"))
        right.bar(ARROWS, hog[:, row, col], color=ORANGE)
        right.set(
            title=say("its histogram"), xlabel=say("orientation"), ylabel=say("mean magnitude")
        )
        right.tick_params("x", labelsize=16)


def local_lines(x: Array, classes: Mapping[str, Array], *, alt: str) -> None:
    """Show the way from `x` to each class's `(n, 2)` points: to the nearest, and to their line."""
    with shown_figure(8.4, 3.3, alt) as figure:
        left, right = figure.subplots(1, 2, sharex=True, sharey=True)
        for (name, points), color, marker in zip(classes.items(), COLORS, MARKERS, strict=False):
            mean = points.mean(axis=0)
            along = np.linalg.svd(points - mean)[2][0]
            right.axline(mean, mean + along, color=color, linewidth=1)
            nearest = points[np.linalg.norm(points - x, axis=1).argmin()]
            for axes, end in ((left, nearest), (right, mean + (x - mean) @ along * along)):
                axes.scatter(*points.T, 50, color, marker=marker, label=name, zorder=3)
                axes.plot(*np.transpose([x, end]), color=color, linestyle=":", linewidth=2)
        titles = say("to the nearest example"), say("to the line through them")
        for axes, title in zip((left, right), titles, strict=True):
            axes.scatter(*x, 170, "black", marker="*", label=say("new digit"), zorder=4)
            axes.set(title=title, xlabel=say("feature 1"), aspect="equal")
            axes.margins(0.1)
        left.set(ylabel=say("feature 2"))
        figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _pale(axes: Axes, image: Array) -> None:
    """Draw the ink in light grey, so that marks show on it."""
    axes.imshow(image, cmap="gray_r", vmin=0, vmax=2.5 * image.max() or 1)
    axes.spines[:].set(visible=True, color="#b0b0b0")
