"""The retina explorer: zones drawn over a digit, beside its code."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
from numpy.typing import ArrayLike

from labkit.checker.running import run
from labkit.retina import ink_squares, retina_code
from labkit.validation import Array
from labkit.widgets.canvas import BLUE, ORANGE, Canvas
from labkit.widgets.controls import checkbox, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import pictures

SIDE = 270  # of each panel


def retina_explorer(
    images: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    *,
    function: Callable[[Array, int, int], Any] | None = None,
) -> Explorer:
    """Vary the retina on one of the first 100 images. `function` is your own `retina_vector`."""
    data = pictures(images, labels, most=100)

    def draw(digit: int, rows: int, cols: int, center: bool, own: bool = False) -> Frames:
        image = data.images[digit]
        if function and own:
            center, code = True, _own_code(function, image, rows, cols)
        else:
            code = retina_code([image], rows, cols, center=center, max_value=data.full_ink)[0]
        canvas = Canvas(330)
        _draw_zones(canvas, image / data.full_ink, rows, cols, center)
        _draw_code(canvas, code.reshape(rows, cols))
        caption = (
            f"Image {digit}, labelled {data.labels[digit]}: its {image.size} pixels become "
            f"{rows} × {cols} = {code.size} numbers{', by your function' if own else ''}."
        )
        yield Frame(canvas, caption, facts={"code": code})

    controls = {
        "rows": slider("Rows", 1, 20, 5),
        "cols": slider("Columns", 1, 20, 5),
        "digit": slider("Image", 0, len(data.images) - 1, 0),
        "center": checkbox("Box-centring", True),
    }
    if function:
        controls["own"] = checkbox("Run my function", False)
        ipywidgets.dlink((controls["own"], "value"), (controls["center"], "disabled"))
    return Explorer(draw, controls)


def _own_code(function: Callable[..., Any], image: Array, rows: int, cols: int) -> Array:
    outcome = run(function, (image, rows, cols))
    if outcome.error is not None:
        what = "ran too long" if outcome.endless else f"raised {outcome.error!r}"
        raise ValueError(f"Your function {what}. check(retina_vector) will say more.")
    if np.shape(outcome.value) != (rows * cols,) or not np.isfinite(outcome.value).all():
        raise ValueError(f"Your function must return {rows * cols} numbers in a flat array.")
    return np.asarray(outcome.value, float)


def _draw_zones(canvas: Canvas, image: Array, rows: int, cols: int, center: bool) -> None:
    top, left, (tall, wide) = 0, 0, image.shape
    if center:
        top, left, tall = (int(value[0]) for value in ink_squares(image[None]))
        wide = tall
    # Show the whole image, and blank paper wherever the zones stick out of it.
    margin = max(0, -top, -left, top + tall - len(image), left + wide - image.shape[1])
    page = np.pad(image, [(margin, margin + max(image.shape) - length) for length in image.shape])
    pixel = SIDE / len(page)
    canvas.heading(16 + SIDE / 2, 22, "The image and its zones", align=0.5)
    canvas.image(16, 44, SIDE, page)
    xs = 16 + pixel * (margin + np.linspace(left, left + wide, cols + 1))
    ys = 44 + pixel * (margin + np.linspace(top, top + tall, rows + 1))
    thickness = 1.5 if max(rows, cols) <= 10 else 1
    for x in xs:
        canvas.line([(x, ys[0]), (x, ys[-1])], ORANGE, thickness)
    for y in ys:
        canvas.line([(xs[0], y), (xs[-1], y)], ORANGE, thickness)


def _draw_code(canvas: Canvas, code: Array) -> None:
    canvas.heading(306 + SIDE / 2, 22, "The mean of each zone", align=0.5)
    canvas.image(306, 44, SIDE, code)
    if max(code.shape) <= 7:
        for (row, column), value in np.ndenumerate(code):
            x, y = (column + 0.5) / code.shape[1], (row + 0.5) / len(code)
            shade = {"shade": 0} if value > 0.55 else {}
            canvas.text(306 + SIDE * x, 44 + SIDE * y, f"{value:.2f}", 0.5, 13, **shade)

    left, width, floor, height = 630, 234, 44 + SIDE - 40, SIDE - 48
    canvas.heading(left + width / 2, 22, "The code, row by row", align=0.5)
    bar = width / code.size
    for i, value in enumerate(np.clip(code.ravel(), 0, 1)):
        canvas.box(left + i * bar, floor - value * height, 0.8 * bar, value * height, BLUE)
    canvas.line([(left, floor - height), (left, floor), (left + width, floor)])
    canvas.upright_text(left - 26, floor - height / 2, "mean ink")
    canvas.text(left + width / 2, floor + 30, "zone", align=0.5)
    for x, y, text in [(-6, 0, 0), (-6, -height, 1), (8, 14, 1), (width, 14, code.size)]:
        canvas.text(left + x, floor + y, text, align=1, size=13)
