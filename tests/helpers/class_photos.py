"""An imitation class: writers with styles of their own, and the slips that spoil a row or a page.

The digits are from MNIST's test set, which the recogniser that judges pages has never seen.
"""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

import labkit
from labkit.project.page import reader
from tests.helpers.picture_scenes import encode

NO_DIGIT = -1


def writers(count, rng, rows=10):
    """`(count, rows, 10, 28, 28)`. A writer's 3s are a family of like ones, and nobody else's."""
    images, labels = labkit.load_mnist("test")
    features = reader()[:-1].transform(images)
    free = np.ones(len(images), bool)
    pages = np.zeros((count, rows, 10, 28, 28), np.uint8)
    for page in pages:
        slant, width, european = rng.normal(0, 0.15), rng.uniform(0.8, 1.1), rng.random() < 0.4
        for digit in range(10):
            pool = np.flatnonzero(free & (labels == digit))
            distances = np.linalg.norm(features[pool] - features[rng.choice(pool)], axis=1)
            family = rng.permutation(pool[np.argsort(distances)[:rows]])
            free[family] = False
            for row, image in enumerate(images[family]):
                styled = _european(image, digit, rng) if european else image
                page[row, digit] = _sheared(styled, slant, width)
    return pages


def _european(image, digit, rng):
    """A 1 gets an upstroke, and a 7 a bar."""
    picture = Image.fromarray(image)
    rows = np.flatnonzero((image > 128).any(axis=1))
    y = rows[0] if digit == 1 else rows[len(rows) * 6 // 10]
    x = image[y].argmax()
    ends = {1: [x, y, x - rng.uniform(5, 8), y + rng.uniform(5, 8)], 7: [x - 4, y, x + 5, y]}
    if digit in ends:
        ImageDraw.Draw(picture).line([float(each) for each in ends[digit]], fill=255, width=2)
    return np.array(picture)


def _sheared(image, slant, width):
    matrix = np.array([[1, 0], [slant, 1 / width]])
    return ndimage.affine_transform(image, matrix, 13.5 - matrix @ [13.5, 13.5], order=1)


def _columns(image):
    return np.flatnonzero((image > 128).any(axis=0))


def _split(cells, place):
    image, middle = cells[place][0], round(_columns(cells[place][0]).mean())
    halves = [image * (np.arange(28) < middle), image * (np.arange(28) >= middle)]
    cells[place : place + 1] = [(half, NO_DIGIT) for half in halves]


def _join(cells, place):
    left, right = (image for image, _ in cells[place : place + 2])
    parts = [image[:, _columns(image)[0] : _columns(image)[-1] + 1] for image in (left, right)]
    both = np.zeros((28, 56), np.uint8)
    both[:, : parts[0].shape[1]] = parts[0]
    there = both[:, parts[0].shape[1] - 2 :][:, : parts[1].shape[1]]
    np.maximum(there, parts[1], out=there)
    width = parts[0].shape[1] + parts[1].shape[1] - 2
    joined = np.array(Image.fromarray(both[:, : max(width, 28)]).resize((28, 28)))
    cells[place : place + 2] = [(joined, NO_DIGIT)]


def with_slip(row, slip, rng):
    """A row of ten images with one of `SLIPS` or None, as a list of `(image, true label)`."""
    cells = list(zip(row, range(10), strict=True))
    place, other = rng.choice(9, 2, replace=False)
    if slip in ("missing", "missing and doubled"):
        del cells[place]
    if slip in ("doubled", "missing and doubled"):
        # Next to the gap, it would be one wrong digit in a row that is in step.
        twice = rng.choice([i for i in range(9) if i not in (place - 1, place)])
        cells.insert(twice, cells[twice])
    if slip == "swapped":
        cells[place : place + 2] = cells[place : place + 2][::-1]
    if slip == "split and joined":
        _join(cells, place)
        _split(cells, other)
    return cells


SLIPS = ["missing", "doubled", "missing and doubled", "swapped", "split and joined"]
LAYOUTS = {
    "in columns": lambda page: page.swapaxes(0, 1),
    "1 to 0": lambda page: np.roll(page, -1, axis=1),
    "9 to 0": lambda page: page[:, ::-1],
}
TURNS = {
    "sideways": Image.Transpose.ROTATE_90,
    "other side": Image.Transpose.ROTATE_270,
    "upside down": Image.Transpose.ROTATE_180,
    "mirrored": Image.Transpose.FLIP_LEFT_RIGHT,
    "mirrored and upside down": Image.Transpose.FLIP_TOP_BOTTOM,
}


def turned(photo, turn):
    return encode(Image.open(BytesIO(photo)).transpose(TURNS[turn]), "JPEG", quality=90)


def true_labels(found, cells):
    """What was written where `(n, 28, 28)` were found: the label of the likest of all `cells`."""
    images, labels = map(np.array, zip(*cells, strict=True))
    describe = reader()[:-1].transform
    return labkit.KNNClassifier(1).fit(describe(images), labels).predict(describe(found))
