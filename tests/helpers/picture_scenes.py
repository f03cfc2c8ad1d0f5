"""Seeded imitations of the pictures people take, made from MNIST digits.

`SCENES[name](digit, rng)` returns the bytes of a picture file. A blank digit gives a blank page.
"""

from functools import partial
from io import BytesIO

import numpy as np
import pillow_heif
from PIL import Image
from scipy import ndimage

BLACK, BLUE, PENCIL = (0.12, 0.12, 0.14), (0.15, 0.2, 0.6), (0.62, 0.62, 0.64)
COLOURS = [BLUE, (0.85, 0.15, 0.15), (0.1, 0.55, 0.25), (1, 0.55, 0.1), (0.95, 0.85, 0.1)]


def encode(pixels, format="PNG", **options):
    """The file for an image, or for an array from 0 to 1."""
    if isinstance(pixels, np.ndarray):
        pixels = Image.fromarray(np.rint(255 * pixels.clip(0, 1)).astype(np.uint8))
    pillow_heif.register_heif_opener()
    file = BytesIO()
    pixels.save(file, format, **options)
    return file.getvalue()


def resized(array, height, width):
    image = Image.fromarray(array.astype(np.float32))
    return np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))


def centre_line(shape):
    """Wear a shape away from each side in turn, sparing line ends and pixels that join parts."""
    shape = np.pad(shape, 1)
    ring = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
    for side in [0, 4, 2, 6] * 10:
        around = np.array([np.roll(shape, step, (0, 1)) for step in ring])
        runs = (around & ~np.roll(around, 1, 0)).sum(axis=0)
        shape &= ~(~around[side] & (runs == 1) & (around.sum(axis=0) > 2))
    return shape[1:-1, 1:-1]


def strokes(digit, size, pen=None):
    """The digit's coverage, `size` pixels tall, with its own strokes or a pen that wide."""
    side = round(size * 1.4)
    if pen is None or not digit.any():
        return (2 * resized(digit / 255, side, side) - 0.4).clip(0, 1)
    points = np.argwhere(centre_line(resized(digit, 84, 84) > 100))
    paper = np.ones((side, side), bool)
    paper[tuple(((points + 0.5) * side / 84).astype(int).T)] = False
    radius = max(pen / 2, 0.8 * side / 84)
    return (radius + 0.5 - ndimage.distance_transform_edt(paper)).clip(0, 1)


def photo(digit, rng, *faults, size=(0.25, 0.55), pen=(0.03, 0.09), ink=None, side=(220, 420)):
    """A JPEG of one digit on a sheet of paper."""
    width = int(rng.uniform(*side))
    height = int(width * rng.choice([0.75, 1, 1.3]))
    short = min(height, width)
    tall = short * rng.uniform(*size) * (0.7 if "table" in faults else 1)
    patch = strokes(digit, tall, pen and max(1.5, tall * rng.uniform(*pen)))
    spread = (0.4, 0.6) if "table" in faults else (0.1, 0.9)
    top, left = (rng.uniform(*spread, 2) * (np.array([height, width]) - len(patch))).astype(int)
    cover = np.zeros((height, width), np.float32)
    cover[top : top + len(patch), left : left + len(patch)] = patch
    return photograph(cover, rng, *faults, ink=ink)


def photograph(cover, rng, *faults, ink=None, ruling=(0.07, 0.3), page_reach=(0.33, 0.65)):
    """A JPEG of paper with ink where `cover` is 1, with any of the faults named in the body."""
    height, width = cover.shape
    short = min(height, width)

    def blotches(count):
        return resized(rng.random((count, count)), height, width)

    y, x = (np.mgrid[:height, :width] - np.array([height, width])[:, None, None] / 2) / short
    tilt, perspective = rng.normal(0, 0.06), 1 + rng.normal(0, 0.05) * y + rng.normal(0, 0.05) * x
    across, down = (x + tilt * y) / perspective, (y - tilt * x) / perspective
    page = np.ones((height, width, 3)) * rng.uniform(0.7, 0.95) * rng.uniform(0.9, 1, 3)

    def paint(coverage, colour):
        page[...] *= 1 - coverage[..., None] * (1 - np.array(colour))

    def line(distance):
        return (max(1, short / 350) - np.abs(distance) * short).clip(0, 1)

    spacing = rng.uniform(*ruling)
    rule = (0.3, 0.3, 0.35) if "dark rules" in faults else np.array([0.6, 0.72, 0.9])
    if {"ruled", "squared", "dark rules"} & set(faults):
        paint(line((down + rng.random()) % spacing - spacing / 2), rule)
    if "ruled" in faults:
        paint(line(across + rng.uniform(0.2, 0.45)), (0.95, 0.45, 0.5))
    if "squared" in faults:
        paint(line((across + rng.random()) % spacing - spacing / 2), rule)
    if "specks" in faults:
        for row, column in rng.uniform(-0.5, 0.5, (12, 2)):
            paint(np.hypot(y - row, x - column) < rng.uniform(0.002, 0.008), BLACK)
    if ink is PENCIL:
        cover *= rng.uniform(0.5, 1.2, cover.shape)
    colour = COLOURS[rng.integers(5)] if ink is COLOURS else ink or [BLACK, BLUE][rng.integers(2)]
    paint(cover * (0.75 + 0.25 * blotches(8)), colour)
    if "chalk" in faults:
        page = 1.05 - page * (1, 0.85, 0.95)
    if "table" in faults:
        a, b, c, d = rng.uniform(*page_reach, 4)
        wood = rng.uniform(0.2, 0.6) + 0.1 * resized(rng.random((60, 4)), height, width)
        off_page = (across < -a) | (across > b) | (down < -c) | (down > d)
        page[off_page] = wood[off_page, None] * (1, 0.75, 0.5)
        if "things" in faults:  # on a pale table, where the page's edge throws a thin shadow
            page[off_page] += rng.uniform(0, 0.3)
            paint(line(across - b) * (np.abs(down) < c) * blotches(9).clip(0, 1), [0.4] * 3)
            paint(line(down - d) * (np.abs(across) < a) * blotches(9).clip(0, 1), [0.4] * 3)
            for row, column in rng.uniform(-0.5, 0.5, (5, 2)):  # coins, crumbs and pen caps
                row, column = rng.permutation([row, np.sign(column) * 0.49])
                distance = np.hypot((y - row) * rng.uniform(0.4, 1), x - column)
                paint((distance < rng.uniform(0.01, 0.025)) & off_page, rng.uniform(0.1, 0.7, 3))
    if "dim corners" in faults:
        paint((x**2 + y**2) / (x**2 + y**2).max(), [0.2] * 3)
    if "shadow" in faults:
        row, column = rng.uniform(-0.6, 0.6, 2)
        edge = np.hypot(y - row, (x - column) * rng.uniform(1, 2)) - rng.uniform(0.3, 0.7)
        paint((0.5 - edge / rng.uniform(0.005, 0.15)).clip(0, 1), [rng.uniform(0.4, 0.75)] * 3)
    if "vignette" in faults:
        paint((x**2 + y**2) / (x**2 + y**2).max(), [rng.uniform(0.3, 0.6)] * 3)
    page *= (0.92 + 0.08 * blotches(3))[..., None] * (0.35 if "dim" in faults else 1)
    page = ndimage.gaussian_filter(page, (*[rng.uniform(0.4, 1.2)] * 2, 0))
    page += rng.normal(0, 0.05 if "noise" in faults else 0.012, (height, width, 1))
    return encode(page, "JPEG", quality=int(rng.uniform(40, 92)))


def scene(*faults, **settings):
    return lambda digit, rng: photo(digit, rng, *faults, **settings)


def cropped(digit, rng, pen):
    """Strokes that touch all four edges."""
    cover = strokes(digit, rng.uniform(30, 200), pen)
    if digit.any():
        cover = cover[ndimage.find_objects((cover > 0.5).astype(int))[0]]
    return encode(cover if rng.random() < 0.5 else 1 - cover)


def transparent(digit, rng):
    alpha = strokes(digit, 120, rng.uniform(3, 14))
    colour = [(0, 0, 0), (1, 1, 1), (0.5, 0.5, 0.5), BLUE][rng.integers(4)]
    return encode(np.dstack([np.broadcast_to(colour, (*alpha.shape, 3)), alpha]))


def in_a_corner(digit, rng):
    patch = strokes(digit, rng.uniform(25, 60), rng.uniform(2, 6))
    return encode(1 - np.pad(patch, [rng.permutation([0, 300 - len(patch)]) for _ in "yx"]))


SCENES = {
    "MNIST as PNG": lambda digit, rng: encode(digit / 255),
    "28 px, grey and noisy": lambda digit, rng: encode(rng.normal(0.8 - digit / 450, 0.03)),
    "transparent": transparent,
    "small, in a corner": in_a_corner,
    "cropped, broad pen": partial(cropped, pen=None),
    "cropped, thin pen": partial(cropped, pen=3),
    "marker": scene(pen=None, size=(0.2, 0.7)),
    "thin pen": scene(pen=(0.005, 0.02)),
    "pencil": scene(ink=PENCIL),
    "coloured ink": scene(ink=COLOURS),
    "chalk": scene("chalk", ink=BLACK),
    "far away": scene("vignette", size=(0.04, 0.1), side=(600, 700)),
    "dim and noisy": scene("dim", "noise"),
    "specks": scene("specks"),
    "shadow": scene("shadow"),
    "vignette": scene("vignette"),
    "table": scene("table"),
    "ruled": scene("ruled"),
    "squared": scene("squared"),
    "dark rules": scene("dark rules"),
    "pencil on squared": scene("squared", ink=PENCIL),
    "pencil in shadow": scene("shadow", "specks", ink=PENCIL),
    "all at once": scene("ruled", "table", "shadow", "specks", "vignette"),
}
