"""The retina explorer: zones drawn over a digit, beside its code."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ipywidgets
import numpy as np
from numpy.typing import ArrayLike

from labkit._engine import Array
from labkit._engine.language import Sentence, say
from labkit.checker.safe_call import run, students_line
from labkit.checker.source import is_stub
from labkit.retina import ink_squares, retina_code
from labkit.widgets.canvas import BLUE, GREY, INK, ORANGE, PAPER, Canvas
from labkit.widgets.controls import checkbox, in_a_demo, reveal, slider
from labkit.widgets.explorer import Explorer, Frame, Frames
from labkit.widgets.pictures import pictures

SIDE = 270  # of each panel
UNSEEN = 42  # an image that is in none of the first figures, so that a demo's audience must guess


def retina_explorer(
    images: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    *,
    function: Callable[[Array, int, int], Any] | None = None,
) -> Explorer:
    """Vary the retina on one of the first 100 images. `function` is your own `retina_vector`."""
    data = pictures(images, labels, most=100)

    def draw(
        digit: int, rows: int, cols: int, center: bool, shown: bool, own: bool = False
    ) -> Frames:
        image = data.images[digit]
        code = means = retina_code([image], rows, cols, center=center, max_value=data.full_ink)[0]
        if function and own:
            code = _own_code(function, image, rows, cols)
        canvas = Canvas(330)
        canvas.heading(16 + SIDE / 2, 22, say("The image and its zones"), align=0.5)
        if shown:
            _draw_zones(canvas, image / data.full_ink, rows, cols, center)
        else:
            canvas.image(16, 44, SIDE, None)
            canvas.text(16 + SIDE / 2, 44 + SIDE / 2, "?", align=0.5, size=84, shade=GREY)
        _draw_code(canvas, code.reshape(rows, cols), own)
        text = Sentence("Image {digit}, labelled {label}.") if shown else Sentence("Image {digit}.")
        sizes = Sentence("Its {pixels} pixels become {rows} × {cols} = {count} numbers.")
        sentences = [
            say(text, digit=digit, label=data.labels[digit]),
            say("Box-centring is on.") if center else say("Box-centring is off."),
            say(sizes, pixels=image.size, rows=rows, cols=cols, count=code.size),
        ]
        if own:
            sentences.append(say("Your function computed them."))
        if not np.allclose(code, means, atol=0.005):
            sentences.append(say("They are not the means of the zones drawn on the left."))
        yield Frame(canvas, " ".join(sentences), facts={"code": code})

    size, first = (2, UNSEEN) if in_a_demo() else (5, 0)
    controls = {
        "rows": slider(say("Rows"), 1, 20, size),
        "cols": slider(say("Columns"), 1, 20, size),
        "digit": slider(say("Image"), 0, len(data.images) - 1, first),
        "center": checkbox(say("Box-centring"), True),
        "shown": reveal(say("Show the image")),
    }
    if in_a_demo():
        # Rows moves Columns too, and each new image starts hidden.
        ipywidgets.dlink((controls["rows"], "value"), (controls["cols"], "value"))
        ipywidgets.dlink(
            (controls["digit"], "value"), (controls["shown"], "value"), lambda _: False
        )
    elif function:
        controls["own"] = checkbox(say("Run my function"), False)
        _centre_while_ticked(controls["own"], controls["center"])
    return Explorer(draw, controls)


def _centre_while_ticked(own: ipywidgets.Checkbox, center: ipywidgets.Checkbox) -> None:
    """`retina_vector` always centres, so Box-centring must not be shown as off while it runs."""

    def follow_own(_: Any) -> None:
        center.disabled = own.value
        center.value |= own.value

    def follow_center(_: Any) -> None:  # a click can come before the box is disabled
        own.value &= center.value

    own.observe(follow_own, "value")
    center.observe(follow_center, "value")


def _own_code(function: Callable[..., Any], image: Array, rows: int, cols: int) -> Array:
    """`(rows * cols,)`: what the student's function returns, if it can be drawn."""
    if is_stub(function):
        raise ValueError(say("Write retina_vector first. Then run its cell, and this one again."))
    outcome, count = run(function, (image, rows, cols)), rows * cols
    advice = say("check(retina_vector) will say more.")
    if outcome.endless:
        raise ValueError(say("Your function ran too long.") + " " + advice)
    if (error := outcome.error) is not None:
        place = students_line(error, function) or "retina_vector"
        text = say("Your function raised {error!r} in {place}.", error=error, place=place)
        raise ValueError(f"{text} {advice}")
    with suppress(TypeError, ValueError):
        code = np.asarray(outcome.value, float)
        if code.shape == (count,) and np.isfinite(code).all():
            return code
    text = Sentence("Your function must return {n} numbers in a flat array, with no nan or inf.")
    raise ValueError(f"{say(text, n=count)} {advice}")


def _draw_zones(canvas: Canvas, image: Array, rows: int, cols: int, center: bool) -> None:
    top, left, (tall, wide) = 0, 0, image.shape
    if center:
        top, left, tall = (int(value[0]) for value in ink_squares(image[None]))
        wide = tall
    # Show the whole image, and blank paper wherever the zones stick out of it.
    margin = max(0, -top, -left, top + tall - len(image), left + wide - image.shape[1])
    page = np.pad(image, [(margin, margin + max(image.shape) - length) for length in image.shape])
    pixel = SIDE / len(page)
    canvas.image(16, 44, SIDE, page)
    xs = 16 + pixel * (margin + np.linspace(left, left + wide, cols + 1))
    ys = 44 + pixel * (margin + np.linspace(top, top + tall, rows + 1))
    thickness = 1.5 if max(rows, cols) <= 10 else 1
    for x in xs:
        canvas.line([(x, ys[0]), (x, ys[-1])], ORANGE, thickness)
    for y in ys:
        canvas.line([(xs[0], y), (xs[-1], y)], ORANGE, thickness)


def _draw_code(canvas: Canvas, code: Array, own: bool) -> None:
    # A student's numbers may leave 0 to 1. The scale then grows, so that none is cut off.
    low, high = min(0, code.min()), max(1, code.max())
    shares, zero = (code - low) / (high - low), -low / (high - low)
    title = say("What your function returns") if own else say("The mean of each zone")
    canvas.heading(306 + SIDE / 2, 22, title, align=0.5)
    canvas.image(306, 44, SIDE, shares)
    if max(code.shape) <= 7:
        size = min(24, 91 // max(code.shape))
        for (row, column), value in np.ndenumerate(code):
            x, y = (column + 0.5) / code.shape[1], (row + 0.5) / len(code)
            words = f"{value:.2f}" if abs(value) < 10 else f"{value:.0f}"
            shade = PAPER if shares[row, column] > 0.55 else INK
            canvas.text(306 + SIDE * x, 44 + SIDE * y, words, 0.5, size, shade)

    left, width, floor, height = 630, 234, 44 + SIDE - 40, SIDE - 48
    canvas.heading(left + width / 2, 22, say("The code, row by row"), align=0.5)
    bar = width / code.size
    for i, share in enumerate(shares.ravel()):
        top = floor - max(share, zero) * height
        canvas.box(left + i * bar, top, 0.8 * bar, abs(share - zero) * height, BLUE)
    canvas.line([(left, floor - height), (left, floor), (left + width, floor)])
    canvas.upright_text(left - 26, floor - height / 2, say("value") if own else say("mean ink"))
    canvas.text(left + width / 2, floor + 30, say("zone"), align=0.5)
    for x, y, number in [(-6, 0, low), (-6, -height, high), (8, 14, 1), (width, 14, code.size)]:
        canvas.text(left + x, floor + y, f"{number:.3g}", align=1, size=13)
