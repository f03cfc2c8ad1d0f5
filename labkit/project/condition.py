"""A student's own condition: one kind of change, made to every image of their sample.

Each change takes one `(side, side)` image, with 0 for paper and 1 for full ink, a strength of
1, 2 or 3, and a generator. The result must be the same on every computer. So the generator is
NumPy's `RandomState`, whose numbers never change between versions, and nothing is interpolated.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.random import RandomState
from scipy import ndimage

from labkit._engine import Array
from labkit._engine.language import say

Change = Callable[[Array, int, RandomState], Array]


def moved(image: Array, strength: int, random: RandomState) -> Array:
    most = max(1, len(image) * (2 + strength) // 28)
    down, across = random.randint(-most, most + 1, 2)
    lines = np.arange(len(image))
    return _read(image, lines - down, lines - across)


def resized(image: Array, strength: int, random: RandomState) -> Array:
    return _shrink(image, 1 + random.random_sample() * (3 + strength) / 5)


def shrunk(image: Array, strength: int, random: RandomState) -> Array:
    return _shrink(image, (9 + strength) / 5)


def thickened(image: Array, strength: int, random: RandomState) -> Array:
    return ndimage.maximum_filter(image, 1 + max(1, len(image) * (2 + strength) // 40))


def outlined(image: Array, strength: int, random: RandomState) -> Array:
    return thickened(image, strength, random) - image


def blurred(image: Array, strength: int, random: RandomState) -> Array:
    width = len(image) * (4 + strength) // 28
    padded, side = np.pad(image, width // 2), len(image)
    # A library's filter could add in another order, and so round in another way.
    down = reduce(np.add, (padded[i : i + side] for i in range(width)))
    return reduce(np.add, (down[:, i : i + side] for i in range(width))) / width**2


def specked(image: Array, strength: int, random: RandomState) -> Array:
    n_specks = strength * max(1, len(image) // 3)
    return np.where(random.random_sample(image.shape) < n_specks / image.size, 1, image)


def crossed(image: Array, strength: int, random: RandomState) -> Array:
    side = len(image)
    row = random.randint(side // 7, side - side // 7)
    return np.maximum(image, (np.arange(side) == row)[:, None])


def cut_off(image: Array, strength: int, random: RandomState) -> Array:
    return image * (np.arange(len(image)) >= len(image) * (11 + strength) // 28)[:, None]


def on_grey_paper(image: Array, strength: int, random: RandomState) -> Array:
    return np.maximum(image, random.random_sample() * (3 + strength) / 10)


def faded(image: Array, strength: int, random: RandomState) -> Array:
    return image * (1 - random.random_sample() * (5 + strength) / 10)


def inverted(image: Array, strength: int, random: RandomState) -> Array:
    return 1 - image if random.random_sample() < 1 / 2 else image


# Adding, removing or reordering a change gives the students other samples.
FOR_LARGE_IMAGES: list[Change] = [
    moved, resized, shrunk, thickened, outlined, blurred, specked, crossed, cut_off, on_grey_paper,
]  # fmt: skip
# Shrinking, thickening or blurring would leave nothing to read in an 8 × 8 digit.
FOR_SMALL_IMAGES: list[Change] = [moved, specked, crossed, on_grey_paper, faded, inverted]
LARGE_SIDE = 16


@dataclass(frozen=True)
class Condition:
    """A change and its strength. `seed` decides what the change does to each image."""

    change: Change
    strength: int
    seed: int

    def applied_to(self, *sets: Array) -> list[Array]:
        """Changed copies of sets of `(n, side, side)` images, in their own type and units."""
        random, full_ink = RandomState(self.seed), float(max(map(np.max, sets))) or 1
        copies = [images.copy() for images in sets]
        for images in copies:
            for image in images:
                new = self.change(image.astype(float) / full_ink, self.strength, random) * full_ink
                image[:] = new if images.dtype.kind == "f" else np.rint(new)
        return copies

    def __str__(self) -> str:
        sentences: dict[Change, str] = {
            moved: say("Each image is moved by a random amount."),
            resized: say("Each image is made smaller by a random amount."),
            shrunk: say("Every image is made smaller by the same amount."),
            thickened: say("The strokes are thickened."),
            outlined: say("Only the outlines of the strokes are left."),
            blurred: say("The images are blurred."),
            specked: say("Specks of ink are scattered over each image."),
            crossed: say("A horizontal line crosses each image, at a random height."),
            cut_off: say("The top of every image is erased."),
            on_grey_paper: say("The paper of each image has a random shade of grey."),
            faded: say("The ink of each image is faded by a random amount."),
            inverted: say("In about half of the images, ink and paper are swapped."),
        }
        return sentences[self.change]


def draw_condition(key: str, side: int) -> Condition:
    """The condition of the student with this key, for images of this side."""
    digest = hashlib.shake_256(f"{key}/condition".encode()).digest(12)
    change, strength, seed = np.frombuffer(digest, "<u4").tolist()
    changes = FOR_LARGE_IMAGES if side >= LARGE_SIDE else FOR_SMALL_IMAGES
    return Condition(changes[change % len(changes)], 1 + strength % 3, seed)


def _shrink(image: Array, factor: float) -> Array:
    middle = (len(image) - 1) / 2
    lines = np.rint(middle + (np.arange(len(image)) - middle) * factor).astype(int)
    return _read(image, lines, lines)


def _read(image: Array, rows: Array, cols: Array) -> Array:
    """The pixels in these rows and columns. Outside the image there is paper."""
    padded = np.zeros((len(image) + 2,) * 2)
    padded[1:-1, 1:-1] = image
    return padded.take(rows + 1, axis=0, mode="clip").take(cols + 1, axis=1, mode="clip")
