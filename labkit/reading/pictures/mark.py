"""A mark is one connected patch of ink. How much does it look like a pen stroke?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy import ndimage

from labkit._engine import Array
from labkit.reading.pictures.paper import View, spread

FAINTEST_INK = 0.06  # ink must differ from the paper by this share of the light
TINY_PICTURE = 64  # pixels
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
    def pixels(self) -> Array:
        """`(2, n)`: the row and column, in the picture, of each of its pixels."""
        return (np.argwhere(self.shape) + [part.start for part in self.box]).T

    @cached_property
    def holes(self) -> Array:
        """True on the paper that it encloses, within its box."""
        paper = ndimage.label(np.pad(~self.shape, 1, constant_values=True))[0]
        return paper[1:-1, 1:-1] > 1  # the paper outside is the first patch

    @property
    def has_loop(self) -> bool:
        return bool(self.holes.sum() > (self.height / 7) ** 2)

    @cached_property
    def solidity(self) -> float:
        """About 1 for a blot or a straight line, and under 0.8 if it has a bend or a loop."""
        # A solid bar's area is 12 times the product of its standard deviations along and across.
        variances = np.cov(self.pixels, bias=True) + np.eye(2) / 12
        return self.shape.sum() / (12 * np.sqrt(np.linalg.det(variances)))

    @cached_property
    def strength(self) -> float:
        return float(np.percentile(self.view.ink[self.box][self.shape], 80))

    @cached_property
    def pen(self) -> int:
        """The width of its broadest stroke."""
        return 2 * int(ndimage.distance_transform_cdt(np.pad(self.shape, 1), "taxicab").max()) - 1

    @property
    def center(self) -> tuple[float, float]:
        return self.box[0].start + self.height / 2, self.box[1].start + self.width / 2

    @cached_property
    def outline_length(self) -> int:
        return sum(np.diff(np.pad(self.shape, 1), axis=axis).sum() for axis in (0, 1))

    @cached_property
    def share_at_edge(self) -> float:
        """How much of its outline is the picture's edge: half, for a strip of table."""
        last = np.subtract(self.view.ink.shape, 1)[:, None]
        contact = np.sum(self.pixels == 0) + np.sum(self.pixels == last)
        return contact / self.outline_length

    @cached_property
    def contrast(self) -> float:
        """How much darker it is than the paper on *every* side. A shadow's edge scores low."""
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

    def level_in(self, lines: Array) -> float:
        """The strength of the `(height, width)` lines that most of it lies on, or 0."""
        return float(np.percentile(lines[*self.pixels], 30))

    @cached_property
    def is_stroke(self) -> bool:
        """Whether it stands out from the paper, and is not what is left of a long line."""
        line, ruling = self.level_in(self.view.lines), self.level_in(self.view.page.ruling)
        if (line > 0.1 and self.strength < 2 * line) or self.strength < 0.4 * ruling:
            return False
        least = max(FAINTEST_INK, self.strength / 4, 1.5 * self.view.page.grain)
        # A shadow comes in from the edge, so a mark that touches the edge must be clearer.
        return self.share_at_edge < 0.4 and self.contrast > max(least, self.share_at_edge)

    @cached_property
    def score(self) -> float:
        """Higher if it is strong, large, slender and clear of the edge; 0 if it is no digit."""
        page, side = self.view.page, max(self.view.ink.shape)
        if self.size < min(12, side / 5) or self.width > 5 * self.height:
            return 0
        length = self.shape.sum() / self.pen  # of its strokes, laid end to end
        is_grid = length > 6 * self.size  # an 8's strokes are only 3 times its size
        is_blot = length < 1.6 * self.pen or (self.pen > 0.4 * self.size and self.solidity > 0.9)
        may_be_bold = side / 3 < self.size < TINY_PICTURE  # a small bold digit looks like a blot
        if is_grid or (is_blot and not may_be_bold) or not (self.stands_alone and self.is_stroke):
            return 0
        if self.is_sheet_of_paper or (self.share_at_edge > 0.25 and self.solidity > 0.9):
            return 0  # the page itself, or a thing that reaches into the picture
        # A faint mark on a dark ground may be the table's grain, and a straight one may be ruling.
        is_doubtful = page.is_dim[self.box].mean() > 0.25 or (page.is_ruled and self.solidity > 0.8)
        if is_doubtful and self.contrast < 0.15:
            return 0
        clearance = 1 - 2 * self.share_at_edge
        return self.contrast * np.sqrt(length * min(length / self.pen, 8)) * clearance

    @property
    def is_sheet_of_paper(self) -> bool:
        """Whether it is a broad, light rectangle. The boldest 0 or 8 still has round corners."""
        if self.view.page.ink_is_dark or self.size < TINY_PICTURE or self.solidity < 0.7:
            return False
        filled = self.shape | self.holes
        outline, angles = np.argwhere(np.diff(np.pad(filled, 1))), np.radians(range(180))
        spans = np.ptp(outline @ [np.cos(angles), np.sin(angles)], axis=0)
        smallest_rectangle = np.min(spans[:90] * spans[90:])
        return bool(filled.sum() > 0.88 * smallest_rectangle and spans.min() > spans.max() / 3)

    def surrounds(self, other: "Mark") -> bool:
        """Whether `other` is large enough for a digit, and lies in a loop of this mark."""
        is_large = self.height > other.height > max(self.height / 4, 3 * other.pen)
        pixel = other.pixels[:, :1] - self.pixels.min(axis=1, keepdims=True)
        return is_large and (np.argwhere(self.holes) == pixel.T).all(axis=1).any()

    def ink(self) -> Array:
        """Its strokes alone, cropped, from 0 to 1."""
        around, shape = self._with_margin(1)
        ink = np.clip((self.view.ink[around] / self.strength - 0.1) / 0.8, 0, 1) * spread(shape, 1)
        return ink[ndimage.find_objects((ink > 0).view(np.uint8))[0]]

    @cached_property
    def stands_alone(self) -> bool:
        """Whether it differs from the paper farther off, unlike grain or the hole in a 0."""
        around, shape = self._with_margin(self.size // 3)
        rim = np.ones_like(shape)
        rim[1:-1, 1:-1] = False
        if self.strength <= 4 * np.median(self.view.ink[around][rim]):
            return False
        picture = self.view.page.picture[:, *around]
        paper = np.median(picture[:, rim] + self.view.page.ruling[around][rim], axis=1)
        step = (paper - np.median(picture[:, shape], axis=1)).max()
        return bool(step > self.view.light[around][shape].mean() * self.strength / 5)

    def _with_margin(self, margin: int) -> tuple[Box, Array]:
        """A larger box, and the mark's shape within it."""
        rows, cols = (slice(max(0, part.start - margin), part.stop + margin) for part in self.box)
        shape = np.zeros(self.view.ink[rows, cols].shape, bool)
        top, left = self.box[0].start - rows.start, self.box[1].start - cols.start
        shape[top : top + self.height, left : left + self.width] = self.shape
        return (rows, cols), shape


def heaviest_marks(
    view: View, threshold: float | Array, count: int, smallest: float = 0
) -> list[Mark]:
    """The `count` marks with the most ink above `threshold`, heaviest first."""
    inked = view.ink > np.maximum(threshold, FAINTEST_INK)
    pieces, _ = ndimage.label(inked, np.ones((3, 3)))
    masses = np.bincount(pieces[inked], view.ink[inked])[1:]
    boxes = ndimage.find_objects(pieces)
    large = (i for i in np.argsort(-masses) if max(pieces[boxes[i]].shape) >= smallest)
    return [Mark(view, boxes[i], pieces[boxes[i]] == i + 1) for i in islice(large, count)]


def mark_at(view: View, pixels: Array) -> Mark:
    """The mark made of `(2, n)` pixels: their rows and columns in the picture."""
    (top, left), (bottom, right) = pixels.min(axis=1).tolist(), (pixels.max(axis=1) + 1).tolist()
    shape = np.zeros((bottom - top, right - left), bool)
    shape[pixels[0] - top, pixels[1] - left] = True
    return Mark(view, np.s_[top:bottom, left:right], shape)
