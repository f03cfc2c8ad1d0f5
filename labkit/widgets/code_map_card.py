"""The code map's picture: two maps, what their points decode to, and two strips below."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from labkit._engine import Array
from labkit._engine.language import say
from labkit.widgets.canvas import BADGE, GREY, GROUP_COLORS, INK, ORANGE, PAPER, WIDTH, Canvas
from labkit.widgets.code_map_plane import Plane

HEIGHT = 500
TOP, SIDE = 48, 288  # of each map
LEFT = {"PCA": 24, "Autoencoder": 568}
LARGE = 116  # side of the images between the maps
DECODED_LEFT = {"PCA": 320, "Autoencoder": 444}
LENS = 46  # side of the image that travels with the point
STRIP_LEFT, STRIP_TOP, STRIP_TILE, STRIP_PITCH = 112, 366, 58, 68.6
STRIP_LENGTH, STRIP_GAP = 11, 12
TRACK_LEFT, TRACK_WIDTH = STRIP_LEFT + STRIP_TILE / 2, (STRIP_LENGTH - 1) * STRIP_PITCH
TRACK_Y = STRIP_TOP + STRIP_TILE + STRIP_GAP / 2
MOST_DOTS = 5000
TILES = 12  # along each side of a tiled map
LONGEST_NAME = 8
CELLS = 72  # along each side of a map, for counting the images in each part
BLUR = 2.2  # cells
SOFT_INK = 117
# Each map's (left, top, width, height), as shares of the picture.
MAP_AREAS = {
    name: [left / WIDTH, TOP / HEIGHT, SIDE / WIDTH, SIDE / HEIGHT] for name, left in LEFT.items()
}


def map_titles() -> dict[str, str]:
    return {"PCA": say("PCA"), "Autoencoder": say("Autoencoder")}


def draw_map(
    canvas: Canvas, name: str, plane: Plane, path: Array, labels: Array, named: Array, tiled: bool
) -> None:
    """One map, with the path through `(n, 2)` places. The classes in `named` are written on it."""
    members = labels == named[:, None]  # (named classes, images)
    colors = np.resize(GROUP_COLORS, len(named))
    if tiled:
        _draw_tiles(canvas, name, plane)
    else:
        dot_colors = np.where(members.any(axis=0), colors[members.argmax(axis=0)], GREY)
        _draw_dots(canvas, name, plane.places[:MOST_DOTS], dot_colors[:MOST_DOTS])
    _draw_frame(canvas, name, plane)
    steps = _on_screen(name, path).tolist()
    for color, width in ((PAPER, 5), (INK, 2)):
        canvas.line(steps, color, width)
        for x, y in (steps[0], steps[-1]):
            canvas.dot(x, y, 3 + width / 2, color)
    if not tiled:
        for (x, y), group in _places_for_names(name, plane.places, members):
            canvas.badge(x, y, str(named[group])[:LONGEST_NAME], int(colors[group]))


def draw_point(
    canvas: Canvas, name: str, place: Array, code: Array, decoded: Array, held: bool
) -> None:
    """The ring on one map, and its image between the maps. A `held` ring carries the image too."""
    x, y = _on_screen(name, place).tolist()
    left = DECODED_LEFT[name]
    squares: list[tuple[float, float, float]] = [(left, TOP, LARGE)]
    if held:
        # Above the ring, where a finger does not hide it, unless the map ends there.
        top = y - LENS - 15 if y - LENS - 15 >= TOP else y + 15
        canvas.line([(x, y), (x, top + LENS / 2)], ORANGE, 2)
        squares.append((min(max(x - LENS / 2, LEFT[name]), LEFT[name] + SIDE - LENS), top, LENS))
    canvas.ring(x, y)
    for square in squares:
        _draw_digit(canvas, *square, decoded)
        canvas.box(*square, square[2], ORANGE, edge=2)
    canvas.text(left + LARGE / 2, TOP - 13, map_titles()[name], align=0.5)
    canvas.text(left + LARGE / 2, TOP + LARGE + 13, written(code), align=0.5)


def draw_comparison(canvas: Canvas, title: str, image: Array) -> None:
    """The heading of the two decoded images, and below them a third, which no decoder made."""
    canvas.heading(WIDTH / 2, TOP - 33, say("Decoded from two numbers"), align=0.5)
    top = TOP + SIDE - LARGE
    canvas.text(WIDTH / 2, top - 13, title, align=0.5)
    _draw_digit(canvas, (WIDTH - LARGE) / 2, top, LARGE, image)


def draw_strips(canvas: Canvas, in_pixels: Array, in_codes: Array, steps_shown: bool) -> None:
    """Two rows of `STRIP_LENGTH` images, with a track between them."""
    strips = [(say("In pixels"), in_pixels), (say("In codes"), in_codes)]
    for row, (title, images) in enumerate(strips):
        top = STRIP_TOP + row * (STRIP_TILE + STRIP_GAP)
        canvas.heading(LEFT["PCA"], top + STRIP_TILE / 2, title)
        for i, image in enumerate(images):
            left = STRIP_LEFT + i * STRIP_PITCH
            if steps_shown or i in (0, STRIP_LENGTH - 1):
                _draw_digit(canvas, left, top, STRIP_TILE, image)
            else:
                canvas.image(left, top, STRIP_TILE, None)
                canvas.text(left + STRIP_TILE / 2, top + STRIP_TILE / 2, "?", 0.5, 22, GREY)
    ends = [(TRACK_LEFT, TRACK_Y), (TRACK_LEFT + TRACK_WIDTH, TRACK_Y)]
    canvas.line(ends, INK, 2)
    for end in ends:
        canvas.dot(*end, 4, INK)


def written(code: Array) -> str:
    return "({:z.1f}, {:z.1f})".format(*code).replace("-", "−")


def _on_screen(name: str, places: Array) -> Array:
    """A place beyond the map is drawn on its edge."""
    return (LEFT[name], TOP + SIDE) + np.clip(places, 0, 1) * (SIDE, -SIDE)


def _density(places: Array) -> Array:
    """`(CELLS, CELLS)`, the top row first: the images in each cell of the map, blurred."""
    counts, *_ = np.histogram2d(1 - places[:, 1], places[:, 0], CELLS, [(0, 1), (0, 1)])
    return ndimage.gaussian_filter(counts.astype(np.float32), BLUR)


def _places_for_names(name: str, places: Array, members: Array) -> Iterator[tuple[Array, int]]:
    """For each class, a place where it is dense and the others are not. No name covers another."""
    middles = (np.arange(CELLS) + 0.5) / CELLS
    spots = _on_screen(name, np.dstack(np.meshgrid(middles, middles[::-1])))
    free = (np.abs(spots - spots.mean(axis=(0, 1))) < SIDE / 2 - BADGE).all(axis=2)
    everyone = _density(places) + 1e-9
    for group, is_member in enumerate(members):
        own = _density(places[is_member])
        score = (own / everyone) ** 2 * own**0.75 * free
        if score.any():
            spot = spots.reshape(-1, 2)[score.argmax()]
            free[np.linalg.norm(spots - spot, axis=2) <= 2 * BADGE + 4] = False
            yield spot.tolist(), group


def _draw_dots(canvas: Canvas, name: str, places: Array, colors: Array) -> None:
    inside = (np.abs(places - 0.5) < 0.495).all(axis=1)
    radius = 1 if len(places) > 1000 else 2.5
    dots = np.rint(_on_screen(name, places[inside]) * 2) / 2  # on whole pixels, so all look alike
    for (x, y), color in zip(dots.tolist(), colors[inside].tolist(), strict=True):
        canvas.dot(x, y, radius, color)


def _draw_digit(canvas: Canvas, x: float, y: float, side: float, image: Array) -> None:
    canvas.image(x, y, side, _with_margin(image), smooth=True)


def _with_margin(image: Array) -> Array:
    """Add a margin, because a box-centred image has ink on its very edge."""
    return np.pad(image, max(1, len(image) // 10))


def _draw_tiles(canvas: Canvas, name: str, plane: Plane) -> None:
    middles = (np.arange(TILES) + 0.5) / TILES
    tiles = plane.decode([(across, up) for up in middles[::-1] for across in middles])
    sheet = np.block([[_with_margin(tile) for tile in row] for row in np.split(tiles, TILES)])
    canvas.image(LEFT[name], TOP, SIDE, sheet, smooth=True)


def _draw_frame(canvas: Canvas, name: str, plane: Plane) -> None:
    left, bottom = LEFT[name], TOP + SIDE
    canvas.box(left, TOP, SIDE, SIDE, GREY, edge=0.5)
    canvas.heading(left + SIDE / 2, TOP - 33, map_titles()[name], align=0.5)
    overlap = say("overlap rate {rate:.1%}", rate=plane.overlap)
    canvas.text(left + SIDE / 2, TOP - 13, overlap, align=0.5)
    canvas.text(left + SIDE / 2, bottom + 13, say("first number"), align=0.5, shade=SOFT_INK)
    beside = left - 12 if left < WIDTH / 2 else left + SIDE + 11
    canvas.upright_text(beside, TOP + SIDE / 2, say("second number"), SOFT_INK)
