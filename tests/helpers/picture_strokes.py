"""Digits as pen strokes in the unit square, and ways to draw them on the pad in a browser."""

from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import expect


def arc(x, y, across, down, start, end):
    """Points on an ellipse. Angles are in degrees, clockwise from the right."""
    turn = np.radians(np.linspace(start, end, 16))
    return list(zip(x + across * np.cos(turn), y + down * np.sin(turn), strict=True))


STROKES = {
    0: [arc(0.5, 0.5, 0.3, 0.5, -90, -455)],
    1: [[(0.55, 0), (0.45, 1)]],
    2: [[*arc(0.48, 0.27, 0.28, 0.27, -170, 40), (0.15, 1), (0.9, 0.97)]],
    3: [arc(0.45, 0.24, 0.28, 0.24, -160, 90) + arc(0.45, 0.74, 0.33, 0.26, -90, 160)],
    4: [[(0.3, 0), (0.15, 0.55), (0.85, 0.55)], [(0.7, 0.05), (0.65, 1)]],
    5: [[(0.3, 0.05), *arc(0.45, 0.7, 0.32, 0.3, -130, 150)], [(0.42, 0.03), (0.9, 0)]],
    6: [arc(0.7, 0.7, 0.48, 0.7, -95, -180) + arc(0.5, 0.75, 0.28, 0.25, 180, -170)],
    7: [[(0.1, 0.03), (0.85, 0), (0.4, 1)]],
    8: [arc(0.5, 0.23, 0.24, 0.23, 90, 450), arc(0.5, 0.73, 0.29, 0.27, -90, 270)],
    9: [[*arc(0.48, 0.25, 0.27, 0.25, 0, -360), (0.65, 1)]],
}


def placed(digit, size=200, corner=(40, 40)):
    """The digit's strokes in the pad's pixels."""
    return [(np.array(stroke) * size + corner).tolist() for stroke in STROKES[digit]]


def hooked_nine(random):
    """A 9 whose tail curls to the left, as in France. Each is a little different."""
    wide, loop, hook = np.array([0.22, 0.14, 175]) * random.uniform(0.92, 1.08, 3)
    stroke = arc(0.5, loop, wide, loop, -10, -350) + arc(0.45, 0.66, 0.36, 0.34, -45, hook)
    return [(np.array(stroke) * 200 + 40).tolist()]


def in_a_row(number, size=72, step=64):
    """The strokes of a number, side by side on the pad."""
    return [
        line for i, d in enumerate(number) for line in placed(int(d), size, (8 + i * step, 100))
    ]


def drawn(lines, pen=7, size=(280, 280)):
    sheet = Image.new("L", size, 255)
    for line in lines:
        ImageDraw.Draw(sheet).line([tuple(point) for point in line], 0, pen, joint="curve")
    return sheet


def written(number, pen=8, step=0.9):
    """A drawing of several digits, `step` times their height apart."""
    corners = [(40 + 160 * step * place, 40) for place in range(len(number))]
    lines = [line for i, c in enumerate(corners) for line in placed(int(number[i]), 160, c)]
    return drawn(lines, pen, (round(corners[-1][0]) + 200, 240))


def draw(page, strokes, pointer="mouse"):
    """Draw on the pad, and wait for its answer."""
    press_and_move(page, strokes, pointer)
    expect(page.locator(".labkit-pad")).to_have_attribute("aria-busy", "false")


def press_and_move(page, strokes, pointer="mouse"):
    """Send the browser real input from a "mouse", a "pen" or a "touch"."""
    sheet = page.locator(".labkit-pad canvas")
    sheet.scroll_into_view_if_needed()
    box, browser = sheet.bounding_box(), page.context.new_cdp_session(page)
    for stroke in strokes:
        points = [{"x": box["x"] + x, "y": box["y"] + y} for x, y in stroke]
        for phase, point in [(0, points[0]), *((1, p) for p in points[1:]), (2, points[-1])]:
            if pointer == "touch":
                kind = ("touchStart", "touchMove", "touchEnd")[phase]
                event = {"type": kind, "touchPoints": [point] if phase < 2 else []}
                browser.send("Input.dispatchTouchEvent", event)
            else:
                kind = ("mousePressed", "mouseMoved", "mouseReleased")[phase]
                event = {"type": kind, "button": "left", "pointerType": pointer, **point}
                browser.send("Input.dispatchMouseEvent", event | {"buttons": int(phase < 2)})


@contextmanager
def pad_page(lab, code, **context_options):
    """A page on which `code` has shown a pad, and the pad has finished learning."""
    with lab.run(code, **context_options) as page:
        expect(caption(page)).to_contain_text("This example is read as")
        expect(caption(page)).not_to_contain_text("Still learning")
        yield page


def caption(page):
    return page.locator(".labkit-explorer [role=status]")


def clear(page):
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(caption(page)).to_have_text(
        "Draw a digit or a number in the blue frame, or open a picture of one."
    )
