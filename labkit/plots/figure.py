"""One look for every figure, without pyplot and without touching the student's own settings."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from IPython.display import display
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

from labkit._engine.display import picture_bundle
from labkit._engine.language import refusal, say, translated
from labkit._engine.lettering import METADATA_KEY, lines_of

SCREEN_DPI = 96
SHARPNESS = 1.5  # picture pixels to a screen pixel
MARKERS = "os^Dv<>PX*"  # shape as well as colour tells groups apart
STYLE: Any = {
    "font.size": 10.5,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "text.parse_math": False,  # a label with a $ in it stays text
}
FORMATS = (".png", ".svg", ".pdf")
PRINT_DPI = 300

_latest: dict[Figure, str] = {}  # the figure shown last, and its description


@contextmanager
def shown_figure(width: float, height: float, alt: str) -> Iterator[Figure]:
    """Give a figure of this size in inches to draw on, then show it."""
    _latest.clear()  # if the drawing fails, an older figure must not be saved in its place
    with rc_context(STYLE):
        figure = Figure((width, height), layout="constrained", facecolor="white")
        yield figure
    show(figure, alt=translated(alt))


def last_figure() -> Figure:
    """Return the matplotlib figure that was shown last. Restyle it, then `show` or `save` it."""
    if not _latest:
        raise refusal("There is no figure yet. Draw one first, for example with plots.digits.")
    return next(iter(_latest))


def show(figure: Figure | None = None, *, alt: str | None = None) -> None:
    """Show a matplotlib figure: by default the last one again, with any changes."""
    figure = figure or last_figure()
    alt, png = alt or _latest.get(figure, say("A figure.")), io.BytesIO()
    _latest.clear()
    lines = []  # the figure is drawn twice, and only the last drawing is cropped like the picture
    listener = figure.canvas.mpl_connect("draw_event", lambda _: lines.append(lines_of(figure)))
    _write(figure, png, "png", SHARPNESS * SCREEN_DPI)
    figure.canvas.mpl_disconnect(listener)
    _latest[figure] = alt
    data, metadata = picture_bundle(png.getvalue(), alt, round(Image.open(png).width / SHARPNESS))
    metadata["image/png"][METADATA_KEY] = json.dumps(lines[-1])
    display(data, metadata=metadata, raw=True)


def save(path: str | PathLike[str], figure: Figure | None = None) -> None:
    """Save a figure, by default the last one shown, as a .png, .svg or .pdf file."""
    path, content = Path(path).expanduser(), io.BytesIO()
    if path.suffix.lower() not in FORMATS:
        raise refusal("The name must end in .png, .svg or .pdf, unlike {name!r}.", name=path.name)
    _write(figure or last_figure(), content, path.suffix[1:].lower(), PRINT_DPI)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.getvalue())  # only now, so that a failure spoils no earlier file


def _write(figure: Figure, file: io.BytesIO, kind: str, dpi: float) -> None:
    with rc_context(STYLE):
        figure.savefig(file, format=kind, dpi=dpi, bbox_inches="tight")
