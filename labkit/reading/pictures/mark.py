"""A mark is one connected patch of ink. How much does it look like a pen stroke?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy import ndimage

from labkit._engine import Array
from labkit.reading.pictures.paper import View, spread

FAINTEST_INK = 0.06  # ink must differ from the paper by this share of the light
INK_SHARES = 0.4, 0.15  # thresholds, of the strongest ink; the second finds pencil beside a speck
Box = tuple[slice, slice]


@dataclass(eq=False)
class Mark:
    view: View
    box: Box
    shape: Array  # True on the mark, within its box

    @property
    def size(self) -> int:
        return max(self.shape.shape)

    @property
    def height(self) -> int:
        return self.shape.shape[0]

    @property
    def width(self) -> int:
        return self.shape.shape[1]

    @cached_property
    def outline(self) -> Array:
        """`(n, 2)`: the row and column, in the picture, of each pixel on its outline."""
        inside = ndimage.binary_erosion(self.shape)
        return np.argwhere(self.shape & ~inside) + [part.start for part in self.box]

    @cached_property
    def holes(self) -> Array:
        """True on the paper that it encloses, within its box."""
        paper = ndimage.label(np.pad(~self.shape, 1, constant_values=True))[0]
        return paper[1:-1, 1:-1] > 1  # the paper outside is the first patch

    @cached_property
    def strength(self) -> float:
        return float(np.percentile(self.view.ink[self.box][self.shape], 80))

    @cached_property
    def pen(self) -> int:
        """The width of its broadest stroke.

        Pinholes are filled, or writing would make a page look slender.
        """
        if self.size > 64 and 0 < self.holes.sum() < 0.1 * self.shape.sum():
            eye = _broadest(self.holes)  # a thick marker leaves a small, round one in a 6 or a 9
            if eye < self.size / 24 or self.holes.sum() > 4 * eye**2:
                return _broadest(self.shape | self.holes)
        return _broadest(self.shape)

    @property
    def length(self) -> float:
        """Of its strokes, laid end to end."""
        return self.shape.sum() / self.pen

    @property
    def center(self) -> tuple[float, float]:
        return self.box[0].start + self.height / 2, self.box[1].start + self.width / 2

    @cached_property
    def share_at_edge(self) -> float:
        """How much of its outline is the picture's edge: half, for a strip of table."""
        height, width = self.view.ink.shape
        if height > 2 * width:  # a closely cropped 1 is nearly all edge
            return 0
        contact = outline = 0
        for lines, part, end in (
            (self.shape, self.box[0], height),
            (self.shape.T, self.box[1], width),
        ):
            contact += lines[0].sum() * (part.start == 0) + lines[-1].sum() * (part.stop == end)
            outline += np.diff(lines, axis=0, prepend=False, append=False).sum()
        return contact / outline

    @cached_property
    def contrast(self) -> float:
        """How much darker it is than the paper on *every* side, as the edge of a shadow is not."""
        reach = 1 + min(self.pen // 3, self.size // 20)
        around, shape = self._with_margin(reach)
        beside = spread(shape, reach) & ~spread(shape, reach - 1)
        if not beside.any():
            return 0
        # Compare each pixel beside the mark with the nearby ink, which lies in the same light.
        picture, weight = self.view.page.picture[:, *around], shape * self.view.ink[around] ** 2
        total, count = (
            ndimage.uniform_filter(values, 4 * reach + 1, axes=(1, 2))[:, beside]
            for values in (picture * weight, weight[None])
        )
        steps = (picture[:, beside] - total / count.clip(1e-9)).clip(0)
        steps = np.sqrt(np.mean(steps**2, axis=0)) / self.view.light[around][beside]
        return float(np.percentile(steps, [12, 30]).mean())

    @cached_property
    def is_stroke(self) -> bool:
        page = self.view.page
        least = max(FAINTEST_INK, self.strength / 4, 1.5 * page.grain)
        if page.is_dim[self.box].mean() > 0.8:  # it may be the grain of the table
            least = max(least, 2.5 * FAINTEST_INK)
        # It may be the stub of a ruled line that leaves the picture, or a line that was missed.
        if self.share_at_edge > 0 or self.size > 40 * self.pen:
            is_straight = min(self.shape.shape) < 0.3 * self.size
            least = max(least, 1.3 * (page.ruling if is_straight else min(page.ruling, 0.2)))
        return self.share_at_edge < 0.4 and self.contrast > least

    @cached_property
    def score(self) -> float:
        """Higher if it is strong, large, slender and clear of the edge; 0 if it is no digit."""
        side = max(self.view.ink.shape)
        too_small = self.size < min(12, side / 5)
        too_flat = self.size > 5 * len(self.shape)
        if too_small or too_flat or self._lines_the_edge() or not self.stands_alone:
            return 0
        slenderness = self.length / self.pen
        is_dot = self.size < min(side / 3, 2 * self.pen)
        is_blot = slenderness < (1.6 if self.size > 64 else 0.8)
        if is_dot or is_blot or self.is_grid or self._is_light_or_shade() or not self.is_stroke:
            return 0
        clearance = 1 - 2 * self.share_at_edge
        return self.contrast * np.sqrt(self.length * min(slenderness, 8)) * clearance

    @cached_property
    def is_grid(self) -> bool:
        """Whether it has more strokes or loops than any digit. An 8 is 3 times its size long."""
        areas = np.bincount(ndimage.label(self.holes)[0].ravel())[1:]
        return bool(self.length > 6 * self.size or np.sum(areas > (self.size / 10) ** 2) >= 4)

    @property
    def is_speck_sized(self) -> bool:
        """Whether it is too small for its picture to be a digit, unless there are many like it."""
        return self.size < max(self.view.ink.shape) / 60

    @property
    def is_unmistakable(self) -> bool:
        is_bold = self.contrast > 0.5 and self.size > 4 * self.pen
        return is_bold and self.share_at_edge < 0.1 and not self._matches_the_rim

    def is_gap_in(self, other: "Mark") -> bool:
        """Whether it is only the background, seen between the strokes of `other`."""
        return (
            other.view.page is not self.view.page
            and all(
                around.start <= part.start + 1 and part.stop - 1 <= around.stop
                for part, around in zip(self.box, other.box, strict=True)
            )
            and self._matches_the_rim
            and not other._matches_the_rim
        )

    def ink(self) -> Array:
        """Its strokes alone, cropped, from 0 to 1."""
        around, shape = self._with_margin(1)
        ink = np.clip((self.view.ink[around] / self.strength - 0.1) / 0.8, 0, 1) * spread(shape, 1)
        return ink[ndimage.find_objects((ink > 0).view(np.uint8))[0]]

    def part(self, rows: Array, columns: Array) -> "Mark":
        """The mark made of some of its pixels, which are counted from the corner of its box."""
        return _mark_at(self.view, rows + self.box[0].start, columns + self.box[1].start)

    def pixels(self) -> Array:
        """`(2, n)`: the row and column, in the picture, of each of its pixels."""
        return (np.argwhere(self.shape) + [part.start for part in self.box]).T

    @cached_property
    def _matches_the_rim(self) -> bool:
        """Whether the picture's rim is as dark: so is a gap in a digit, or ink on a dark table."""
        return self._step_from(self.view.page.picture) < self.strength / 5

    def _step_from(self, patch: Array) -> float:
        """How much darker it is than the rim of a `(channels, rows, columns)` patch."""
        own = np.median(self.view.page.picture[:, *self.box][:, self.shape], axis=1)
        light = self.view.light[self.box][self.shape].mean()
        return float((np.median(_rim(patch), axis=1) - own).max() / light)

    def _is_light_or_shade(self) -> bool:
        """Such a patch is broad and fades away on some side, or comes in from the edge."""
        is_broad = self.pen > max(max(self.view.ink.shape) / 8, 12)
        if is_broad and self.contrast < self.strength / 2:
            return True
        most_at_edge = 0.1 if is_broad and self.pen > 0.3 * self.size else 0.28
        return self.size > 64 and self.strength < 0.7 and self.share_at_edge > most_at_edge

    def _lines_the_edge(self) -> bool:
        """Whether it lies almost wholly in the picture's outer rim, as the edge of a page may."""
        rim = min(self.view.ink.shape) // 30
        if self.size <= 5 * rim:
            return False
        places = self.pixels().T
        is_inside = (places >= rim) & (places < np.subtract(self.view.ink.shape, rim))
        return bool(is_inside.all(axis=1).mean() < 0.2)

    @cached_property
    def stands_alone(self) -> bool:
        """Whether it differs from the paper farther off, unlike grain or the hole in a 0."""
        around, _ = self._with_margin(self.size // 3)
        step = self._step_from(self.view.page.picture[:, *around])
        grain = np.median(_rim(self.view.ink[around]))
        return bool(step > self.strength / 5 and self.strength > 4 * grain)

    def _with_margin(self, margin: int) -> tuple[Box, Array]:
        """A larger box, and the mark's shape within it."""
        rows, cols = (slice(max(0, part.start - margin), part.stop + margin) for part in self.box)
        shape = np.zeros(self.view.ink[rows, cols].shape, bool)
        top, left = self.box[0].start - rows.start, self.box[1].start - cols.start
        shape[top : top + self.height, left : left + self.width] = self.shape
        return (rows, cols), shape


def heaviest_marks(
    view: View, threshold: float | Array, count: int, largest: float = np.inf, smallest: float = 0
) -> list[Mark]:
    """The `count` marks of these sizes with the most ink above `threshold`, heaviest first."""
    inked = view.ink > threshold
    pieces, _ = ndimage.label(inked, np.ones((3, 3)))
    masses = np.bincount(pieces[inked], view.ink[inked])[1:]
    boxes = ndimage.find_objects(pieces)
    fitting = (i for i in np.argsort(-masses) if smallest <= max(pieces[boxes[i]].shape) <= largest)
    return [Mark(view, boxes[i], pieces[boxes[i]] == i + 1) for i in islice(fitting, count)]


def joined(a: Mark, b: Mark) -> Mark:
    return _mark_at(a.view, *np.hstack([a.pixels(), b.pixels()]))


def _mark_at(view: View, rows: Array, columns: Array) -> Mark:
    top, left = int(rows.min()), int(columns.min())
    shape = np.zeros((np.ptp(rows) + 1, np.ptp(columns) + 1), bool)
    shape[rows - top, columns - left] = True
    return Mark(view, np.s_[top : top + shape.shape[0], left : left + shape.shape[1]], shape)


def _broadest(shape: Array) -> int:
    return 2 * int(ndimage.distance_transform_cdt(np.pad(shape, 1), "taxicab").max()) - 1


def _rim(patch: Array) -> Array:
    return np.concatenate([patch[..., 0, :], patch[..., -1, :], patch[..., 0], patch[..., -1]], -1)
