"""Seeded imitations of photographed pages of digits, made from MNIST's."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from tests.helpers.picture_scenes import PENCIL, photograph, resized, strokes


def sheet_photo(rows, rng, *faults, side=1000, pen=0.08, ink=None, slope=0.0, gap=0.5):
    """A JPEG, `side` pixels wide, of `rows` of `(n, 28, 28)` digits.

    `pen` and `gap` are shares of a digit's height; `pen=None` keeps MNIST's broad strokes.
    The faults are those of `photograph`, "lifted pen", "touching", "unequal" (heights),
    "flat" (the first row), "light row" (the last) and "drawn grid".
    """
    longest = max(map(len, rows))
    across, down = longest * (0.8 + gap) + 1, len(rows) * 1.8 + 1  # in heights of a digit
    across, down = across + abs(slope) * down, down + abs(slope) * across
    room = 1.45 if "table" in faults else 1.05
    tall = side / (room * max(across, down if "table" in faults else 0))
    height = side if "table" in faults else round(room * down * tall)
    cover = np.zeros((height, side), np.float32)
    for number, row in enumerate(rows):
        x = (side - tall * (longest * (0.7 + gap) - gap)) / 2
        y = height / 2 + 1.8 * tall * (number - (len(rows) - 1) / 2)
        for place, digit in enumerate(row):
            scale = rng.uniform(0.88, 1.1)
            if "unequal" in faults:
                scale *= 1.6 if place == len(row) - 1 else rng.uniform(0.65, 1)
            patch = _written(digit, tall * scale, pen, rng, "lifted pen" in faults)
            if "flat" in faults and number == 0 and place % 2 and patch.shape[1] > 0.6 * len(patch):
                patch = _written(digit, 0.9 * tall, 0.8 * pen, rng, False, squeeze=0.45)
            if "light row" in faults and number == len(rows) - 1:
                patch *= 0.55
            if "drawn grid" in faults:
                x = side / 2 + tall * (0.8 + gap) * (place - (longest - 1) / 2) - patch.shape[1] / 2
            top, left = round(y + tall * rng.normal(0, 0.06) - len(patch) / 2), round(x)
            there = cover[top : top + len(patch), left : left + patch.shape[1]]
            np.maximum(there, patch[: there.shape[0], : there.shape[1]], out=there)
            touches = "touching" in faults and place == 2 + number % 5
            x += patch.shape[1] + tall * (-0.08 if touches else gap * rng.uniform(0.7, 1.3))
    if "drawn grid" in faults:
        cell = tall * np.array([1.8, 0.8 + gap])
        cover = np.maximum(cover, _drawn_grid(cover.shape, (len(rows), longest), cell, pen, rng))
    turned = Image.fromarray(cover).rotate(-np.degrees(np.arctan(slope)), Image.Resampling.BILINEAR)
    spacing = tall / min(height, side) * np.array([0.7, 1.8])
    return photograph(
        np.array(turned), rng, *faults, ink=ink, ruling=spacing, page_reach=(0.43, 0.48)
    )


def _drawn_grid(shape, counts, cell, pen, rng):
    """Lines that wobble, overshoot their ends, and are darker in some places than in others."""
    grid = Image.new("L", shape[::-1])
    for axis in 0, 1:
        for line in np.arange(counts[axis] + 1) - counts[axis] / 2:
            start, stop = counts[1 - axis] / 2 + rng.uniform(0, 0.3, 2)
            along = np.linspace(-start, stop, 60)
            wobble = 0.04 * np.sin(along * rng.uniform(0.8, 2.5) + rng.uniform(0, 6))
            points = np.roll([line + wobble + rng.normal(0, 0.004) * along, along], axis, axis=0)
            points = (points.T * cell + np.divide(shape, 2))[:, ::-1]
            ImageDraw.Draw(grid).line(points.ravel().tolist(), 255, round(pen * cell[0] / 2.2))
    return np.array(grid) / 255 * resized(rng.uniform(0.5, 1, (12, 12)), *shape).clip(0, 1)


def _written(digit, tall, pen, rng, lifted, squeeze=1):
    if squeeze < 1:
        digit = np.pad(
            resized(digit, round(28 * squeeze), 28), [(7, 21 - round(28 * squeeze)), (0, 0)]
        )
    patch = strokes(digit, tall, pen and max(1.5, pen * tall))
    patch = patch[ndimage.find_objects((patch > 0.3).astype(int))[0]].copy()
    if lifted and rng.random() < 0.4:
        row = round(len(patch) * rng.uniform(0.2, 0.8))
        patch[row : row + round(0.1 * tall)] = 0
    return patch


def sheet(*faults, **settings):
    return lambda rows, rng, **more: sheet_photo(rows, rng, *faults, **settings | more)


SHEETS = {
    "plain": sheet(),
    "sloping up": sheet(slope=-0.2),
    "sloping down": sheet(slope=0.12),
    "ruled": sheet("ruled"),
    "squared": sheet("squared"),
    "dark rules": sheet("dark rules"),
    "shadow": sheet("shadow", "vignette"),
    "table": sheet("table"),
    "specks": sheet("specks"),
    "lifted pen": sheet("lifted pen"),
    "thin pencil": sheet(ink=PENCIL, pen=0.04),
    "pencil on squared": sheet("squared", ink=PENCIL, pen=0.05),
    "thick marker": sheet(pen=None),
    "chalk": sheet("chalk"),
    "close together": sheet(gap=0.2),
    "touching": sheet("touching"),
    "all at once": sheet("ruled", "table", "shadow", "specks", "vignette", slope=0.06),
    "unequal heights": sheet("unequal", pen=0.06),
    "flat digits": sheet("flat", pen=0.06),
    "dim corners": sheet("dim corners", "light row"),
    "drawn grid": sheet("drawn grid", gap=0.9, pen=0.06),
    "things on the table": sheet("table", "things"),
}
