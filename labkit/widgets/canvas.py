"""Drawing quickly enough for a slider: a few milliseconds a picture, on any thread.

A picture has one byte a pixel, which is what makes it quick to encode. Low values run from
paper to ink, so that letters have smooth edges; the rest are colours.
"""

import io
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from labkit._engine import Array
from labkit._engine.display import COLORS

WIDTH = 880  # in screen pixels, as all lengths here are
SHARPNESS = 2  # picture pixels to a screen pixel
BADGE = 10  # radius

PAPER, FAINT, GREY, INK = 0, 16, 60, 159
ZERO, SIGNED_STEPS = 200, 40  # the shades of signed values lie on either side of ZERO
BLUE, ORANGE, *_ = range(241, 241 + len(COLORS))
# With ink, Paul Tol's "muted" colours make ten that colour-blind readers can tell apart.
_MUTED = (
    "#cc6677",
    "#332288",
    "#ddcc77",
    "#117733",
    "#88ccee",
    "#882255",
    "#44aa99",
    "#999933",
    "#aa4499",
)
GROUP_COLORS = (*range(256 - len(_MUTED), 256), INK)

_PALETTE = np.vstack(
    [
        np.linspace([255, 255, 255], [20, 20, 20], INK + 1),
        np.linspace([5, 70, 140], [255, 255, 255], SIGNED_STEPS, endpoint=False),
        np.linspace([255, 255, 255], [170, 30, 20], SIGNED_STEPS + 1),
        [ImageColor.getrgb(color) for color in COLORS + _MUTED],
    ]
).astype(np.uint8)

Point = tuple[float, float]


class Canvas:
    """A white card, `WIDTH` wide. It is legible in the dark theme too."""

    def __init__(self, height: int) -> None:
        self.height = height
        self._picture = Image.new("L", (WIDTH * SHARPNESS, height * SHARPNESS), PAPER)
        self._pen = ImageDraw.Draw(self._picture)

    def copy(self) -> "Canvas":
        copy = Canvas(self.height)
        copy._picture.paste(self._picture)
        return copy

    def text(
        self, x: float, y: float, words: Any, align: float = 0, size: int = 14, shade: int = INK
    ) -> None:
        """Write one line, centred on `y`. `align` is 0 to start at `x`, 0.5 to centre, 1 to end."""
        mask = _text_mask(str(words), size, bold=False)
        self._paste_text(mask, x, y, align, shade)

    def heading(self, x: float, y: float, words: str, align: float = 0) -> None:
        self._paste_text(_text_mask(words, 15, bold=True), x, y, align, INK)

    def upright_text(self, x: float, y: float, words: str, shade: int = INK) -> None:
        """Write upwards, centred on the point, as beside a vertical axis."""
        mask = _text_mask(words, 14, bold=False).transpose(Image.Transpose.ROTATE_90)
        self._paste_text(mask, x, y, 0.5, shade)

    def line(self, points: Iterable[Point], color: int = INK, width: float = 1) -> None:
        scaled = [(x * SHARPNESS, y * SHARPNESS) for x, y in points]
        self._pen.line(scaled, color, round(width * SHARPNESS), joint="curve")

    def dot(self, x: float, y: float, radius: float, color: int) -> None:
        self._pen.circle((x * SHARPNESS, y * SHARPNESS), radius * SHARPNESS, color)

    def ring(self, x: float, y: float) -> None:
        """Mark the point that the controls have chosen."""
        for radius, color in ((10, PAPER), (8.5, ORANGE), (5, PAPER), (2.5, INK)):
            self.dot(x, y, radius, color)

    def badge(self, x: float, y: float, label: str, color: int) -> None:
        """A label in a coloured circle, which is made wider for a longer label."""
        reach = 5 * (len(label) - 1)
        for radius, shade in ((BADGE + 1.5, PAPER), (BADGE, color), (BADGE - 2.5, PAPER)):
            self.box(x - reach, y - radius, 2 * reach, 2 * radius, shade)
            for end in (x - reach, x + reach):
                self.dot(end, y, radius, shade)
        self.heading(x, y, label, align=0.5)

    def box(
        self, x: float, y: float, width: float, height: float, color: int, edge: float = 0
    ) -> None:
        """A filled rectangle, or its outline if `edge` gives a thickness."""
        corners = [round(value * SHARPNESS) for value in (x, y, x + width, y + height)]
        self._pen.rectangle(corners, None if edge else color, color, round(edge * SHARPNESS))

    def image(
        self,
        x: float,
        y: float,
        side: float,
        values: Array | None,
        full_ink: float | None = 1,
        smooth: bool = False,
    ) -> None:
        """Fill a square with 2-D `values`, or leave it empty for None.

        With `full_ink=None` the values are signed: red above zero and blue below.
        With `smooth`, the pixels are blended, and do not show as squares.
        """
        if values is not None:
            if full_ink is None:
                shades = ZERO + SIGNED_STEPS * values / (np.abs(values).max() or 1)
            else:
                shades = INK * np.clip(values / full_ink, 0, 1)
            tile = Image.fromarray(np.rint(shades).astype(np.uint8))
            # Only bilinear: other methods can give values above INK, which are colours.
            method = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
            tile = tile.resize((round(side * SHARPNESS),) * 2, method)
            if smooth:  # fewer shades look the same, and make a smaller file
                tile = tile.point([shade - shade % 5 for shade in range(256)])
            self._picture.paste(tile, (round(x * SHARPNESS), round(y * SHARPNESS)))
        self.box(x, y, side, side, GREY, edge=0.5)

    def image_row(self, y: float, title: str, images: Any, full_ink: float | None = 1) -> None:
        """A title at the left edge of the card, with up to eight small images below it."""
        self.heading(16, y, title)
        for i, values in enumerate(images):
            self.image(16 + 66 * i, y + 16, 62, values, full_ink)

    def png(self) -> bytes:
        picture = self._picture.copy()
        picture.putpalette(_PALETTE.tobytes())
        picture.save(file := io.BytesIO(), "PNG", compress_level=1)
        return file.getvalue()

    def _paste_text(self, mask: Image.Image, x: float, y: float, align: float, shade: int) -> None:
        corner = round(x * SHARPNESS - align * mask.width), round(y * SHARPNESS - mask.height / 2)
        self._picture.paste(shade, corner, mask)


@lru_cache(maxsize=1024)
def _text_mask(words: str, size: int, bold: bool) -> Image.Image:
    font = _font(size, bold)
    words = " ".join(words[:120].splitlines())
    mask = Image.new("L", (int(font.getlength(words)) + 2, sum(font.getmetrics())))
    ImageDraw.Draw(mask).text((1, 0), words, 255, font)
    return mask


@lru_cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    return ImageFont.truetype(path, size * SHARPNESS, layout_engine=ImageFont.Layout.BASIC)
