"""Figures made of images. Ink is dark; where values can be negative, those are blue."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.display import BLUE, ORANGE
from labkit._engine.image_checks import as_images
from labkit._engine.language import Sentence, refusal, say, translated
from labkit.plots.figure import shown_figure

MOST_IMAGES = 200
PITCH = 1.1  # from one image to the next, in image widths
BAR_ROOM = 1.0  # inches for a colour bar and its labels
SIGNED_COLORS = "RdBu_r"


def digits(
    images: Any,
    titles: Sequence[Any] | Array | None = None,
    *,
    columns: int = 10,
    signed: bool = False,
    scale: str = Sentence("value"),
    alt: str = Sentence("Images of digits."),
) -> None:
    """Show images, each 2-D or a flat square, `columns` to a row. They may differ in size.

    `signed` images share one colour bar, and `scale` says what its numbers mean.
    """
    images = _each_2d(images)
    columns = min(columns, len(images))
    lines = max(str(title).count("\n") + 1 for title in titles) if titles is not None else 0
    margin, full_ink = BAR_ROOM * signed, _full_ink(images)
    inches = min(1.5, (8.4 - margin) / (columns * PITCH))
    row_pitch = PITCH + lines * 0.2 / inches
    n_rows = -(-len(images) // columns)
    width, height = margin + columns * PITCH * inches, n_rows * row_pitch * inches + 0.1
    with shown_figure(width, height, alt) as figure:
        axes = _bare(figure.subplots(), columns * PITCH, PITCH - row_pitch, n_rows * row_pitch)
        for i, image in enumerate(images):
            x, y = i % columns * PITCH, i // columns * row_pitch
            _place(axes, image, x, y, full_ink, signed)
            if titles is not None:
                axes.text(x + 0.5, y - 0.04, str(titles[i]), ha="center", va="bottom")
        if signed:
            _color_bar(axes, columns * PITCH, 0, (n_rows - 1) * row_pitch + 1, full_ink, scale)


def image_rows(
    rows: Mapping[str, Any],
    titles: Sequence[Any] | Array | None = None,
    *,
    signed: bool = False,
    scale: str = Sentence("value"),
    alt: str = Sentence("Rows of images."),
) -> None:
    """Show one labelled row of images for each entry. `titles` go above the columns.

    Each `signed` row has its own colour bar, and `scale` says what the numbers mean.
    """
    all_images = {label: _each_2d(images) for label, images in rows.items()}
    columns = max(map(len, all_images.values()))
    margin = 0.2 + 0.085 * max(len(line) for label in rows for line in str(label).split("\n"))
    margin += BAR_ROOM * signed
    inches = min(1.1, (8.6 - margin) / (columns * PITCH))
    height = len(rows) * PITCH * inches + (0.1 if titles is None else 0.35)
    with shown_figure(margin + columns * PITCH * inches, height, alt) as figure:
        axes = _bare(figure.subplots(), columns * PITCH, 0, len(rows) * PITCH)
        for row, (label, images) in enumerate(all_images.items()):
            axes.text(-0.15, row * PITCH + 0.5, str(label), ha="right", va="center")
            full_ink = _full_ink(images)
            for column, image in enumerate(images):
                _place(axes, image, column * PITCH, row * PITCH, full_ink, signed)
            if signed:
                _color_bar(axes, columns * PITCH, row * PITCH + 0.1, 0.8, full_ink, scale)
        for column, title in enumerate([] if titles is None else titles):
            axes.text(column * PITCH + 0.5, -0.06, str(title), ha="center", va="bottom")


def pixel_values(
    images: Mapping[str, ArrayLike],
    *,
    zones: tuple[int, int] | None = None,
    alt: str = Sentence("Images with the value of each pixel written on it."),
) -> None:
    """Show small images with their values written in, and `zones` over all but the last."""
    arrays = dict(zip(images, _each_2d(images.values()), strict=True))
    longest = max(max(image.shape) for image in arrays.values())
    inches = min(8.6 / len(arrays), 6.4, 0.9 + 0.38 * longest)
    full_ink = max(float(image.max()) for image in arrays.values()) or 1
    with shown_figure(inches * len(arrays), inches + 0.2, alt) as figure:
        panels = figure.subplots(1, len(arrays), squeeze=False)[0]
        for axes, (title, image) in zip(panels, arrays.items(), strict=True):
            axes.imshow(image, cmap="gray_r", vmin=0, vmax=full_ink)
            size = min(11, 23 * inches / max(image.shape))
            for (row, column), value in np.ndenumerate(image):
                if value or image.size <= 100:
                    color = "white" if value > 0.55 * full_ink else "black"
                    text = axes.text(column, row, f"{value:.3g}", ha="center", va="center")
                    text.set(color=color, size=size, in_layout=False)
                    if zones:  # keep the numbers clear of the grid
                        shade = str(1 - np.clip(value / full_ink, 0, 1))
                        text.set_bbox({"facecolor": shade, "linewidth": 0, "pad": 1})
            axes.set(title=title, xlabel=say("column"), ylabel=say("row"))
            axes.locator_params(integer=True, min_n_ticks=1)
            axes.spines[:].set_visible(True)
            if zones and axes is not panels[-1]:
                for row in range(1, zones[0]):
                    axes.axhline(row * len(image) / zones[0] - 0.5, color=ORANGE, linewidth=2)
                for column in range(1, zones[1]):
                    axes.axvline(column * len(image.T) / zones[1] - 0.5, color=ORANGE, linewidth=2)


def round_trip(image: Array, code: Array, rebuilt: Array, *, alt: str) -> None:
    """Show an image, its `(hidden,)` code as bars, and the image rebuilt from that code."""
    with shown_figure(8.4, 2.4, alt) as figure:
        left, middle, right = figure.subplots(1, 3, width_ratios=[1, 2.2, 1])
        for axes, pixels in ((left, image), (right, rebuilt)):
            _place(_bare(axes, PITCH, 0, PITCH), _each_2d([pixels])[0], 0, 0, image.max(), False)
        left.set_title(say("image  →"))
        right.set_title(say("→  rebuilt"))
        middle.bar(np.arange(len(code)), code, color=BLUE)
        middle.set(title=say("latent vector"), xlabel=say("hidden unit"), ylabel=say("activation"))
        middle.set_ylim(0, 1)


def _each_2d(images: Any) -> list[Array]:
    if not 0 < len(images) <= MOST_IMAGES:
        text = Sentence("Pass from 1 to {most} images, not {count:,}: images[:20].")
        raise refusal(text, most=MOST_IMAGES, count=len(images))
    if any(np.ndim(image) not in (1, 2) for image in images):
        raise refusal("Pass a sequence of images, each 2-D or flat. For one, pass [image].")
    return [as_images([image])[0] for image in images]


def _full_ink(images: list[Array]) -> float:
    """The value drawn darkest. A few very large values must not make the rest pale."""
    values = np.abs(np.concatenate([image.ravel() for image in images]))
    return float(np.percentile(values, 99, method="higher") or values.max() or 1)


def _bare(axes: Axes, width: float, top: float, height: float) -> Axes:
    axes.set(xlim=(-0.05, width - 0.05), ylim=(top + height - 0.05, top - 0.05), aspect="equal")
    axes.set_axis_off()
    return axes


def _color_bar(axes: Axes, x: float, y: float, height: float, limit: float, label: str) -> None:
    """Draw the scale of signed images. Its pointed ends stand for the outliers beyond `limit`."""
    place = axes.inset_axes((x + 0.05, y, 0.12, height), transform=axes.transData)
    colors = ScalarMappable(Normalize(-limit, limit), SIGNED_COLORS)
    bar = axes.figure.colorbar(colors, cax=place, label=translated(label), extend="both")
    end = f"{float(f'{limit:.2g}'):g}"  # two figures, and 250 rather than 2.5e+02
    bar.set_ticks([-limit, 0, limit], labels=[f"−{end}", "0", f"+{end}"])


def _place(axes: Axes, image: Array, x: float, y: float, full_ink: float, signed: bool) -> None:
    """Draw `image` with square pixels in the middle of the unit square at (x, y)."""
    height, width = np.divide(image.shape, max(image.shape))
    x, y = x + (1 - width) / 2, y + (1 - height) / 2
    axes.imshow(
        image,
        extent=(x, x + width, y + height, y),
        cmap=SIGNED_COLORS if signed else "gray_r",
        vmin=-full_ink if signed else 0,
        vmax=full_ink,
        interpolation="nearest",
    )
    axes.add_patch(Rectangle((x, y), width, height, fill=False, color="#b0b0b0", linewidth=0.7))
