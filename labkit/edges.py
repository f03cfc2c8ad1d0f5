"""A histogram of oriented gradients, or HOG (lesson 07): a retina for each edge direction."""

import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.checks import as_between, as_count, as_rows, float_type
from labkit._engine.image_checks import as_images
from labkit._engine.language import refusal, say
from labkit._engine.threads import in_blocks


def edge_code(
    images: ArrayLike, *, directions: int = 8, zones: int = 7, blur: float = 0.5
) -> Array:
    """Return float32 `(n, directions * zones²)`: the mean edge of each direction in each zone.

    `images` is `(n, height, width)`, or `(n, side²)` for square ones. A zone has no border: its
    weights fade as a bell curve whose standard deviation is `blur` times the zones' spacing.
    """
    images = as_images(images)
    height, width = images.shape[1:]
    directions = _as_directions(directions)
    zones = as_count(zones, "zones", most=max(height, width), of="pixels")
    down, across = (soft_zones(side, zones, blur) for side in (height, width))

    def code(some: Array) -> Array:
        maps = edge_maps(some, directions)
        narrowed = maps.reshape(-1, width) @ across.T  # one large product is quicker than many
        return (down @ narrowed.reshape(-1, directions, height, zones)).reshape(len(some), -1)

    return in_blocks(code, images, numbers=2**19 // directions, label=say("Finding edges"))


def edge_maps(images: ArrayLike, directions: int = 8) -> Array:
    """Return `(n, directions, height, width)`: how steeply the ink rises towards each direction.

    Direction 0 is to the right, and the others follow clockwise. A slope that lies between two
    of them is shared out, the nearer getting more.
    """
    directions = _as_directions(directions)
    down, across = slopes(as_images(images).astype(np.float32, copy=False))
    strength = np.sqrt(down**2 + across**2)
    turn = np.arctan2(down, across) * (directions / (2 * np.pi))
    maps = np.empty((directions, *turn.shape), np.float32)
    for direction, edge_map in enumerate(maps):
        gap = np.abs(turn - (direction if 2 * direction <= directions else direction - directions))
        gap = np.minimum(gap, directions - gap)  # the shorter way round the circle
        np.multiply(strength, np.clip(1 - gap, 0, 1), out=edge_map)
    return maps.swapaxes(0, 1)


def slopes(images: Array) -> tuple[Array, Array]:
    """`(down, across)`, each shaped as the `(n, height, width)` float images: Sobel's gradient.

    The pixel after minus the pixel before, averaged over three lines with weights ¼, ½, ¼.
    """
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)))
    down = padded[:, 2:] - padded[:, :-2]
    across = padded[:, :, 2:] - padded[:, :, :-2]
    return (
        (down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]) / 4,
        (across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]) / 4,
    )


def soft_zones(pixels: int, zones: int, blur: float) -> Array:
    """`(zones, pixels)`: the weight of each pixel in each zone, along one axis. Rows sum to 1."""
    place = (np.arange(pixels) + 0.5) * zones / pixels  # in units of one zone
    squares = ((place - (np.arange(zones)[:, None] + 0.5)) / as_between(blur, "blur", 0)) ** 2
    bells = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
    bells[bells < 1e-9] = 0  # processors are slow with numbers that are nearly too small to store
    return (bells / bells.sum(axis=1, keepdims=True)).astype(np.float32)


def balance(codes: ArrayLike, power: float = 0.5) -> Array:
    """Take square roots of `(n, features)` codes, then scale each row to length 1.

    Roots give weak edges more weight beside strong ones. A row of zeros stays as it is.
    """
    codes = as_rows(codes, "codes")
    if codes.min() < 0:
        raise refusal("codes has negative values, which have no square root. Pass amounts ≥ 0.")
    roots = codes.astype(float_type(codes), copy=False) ** as_between(power, "power", 0)
    lengths = np.sqrt(np.vecdot(roots, roots))[:, None]
    roots /= np.where(lengths, lengths, 1)
    return roots


def _as_directions(value: int) -> int:
    if not 2 <= as_count(value, "directions") <= 64:
        raise refusal("directions must be from 2 to 64, not {value}.", value=value)
    return value
