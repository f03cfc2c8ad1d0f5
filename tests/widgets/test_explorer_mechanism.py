"""What every explorer has from `Explorer` and its clock."""

import time
from io import BytesIO
from threading import Event

import ipywidgets
import pytest
from PIL import Image
from threadpoolctl import threadpool_info, threadpool_limits

from labkit.widgets.canvas import INK, Canvas
from labkit.widgets.clock import Clock
from labkit.widgets.explorer import Explorer, Frame


def explorer_that_fails_at(bad, late):
    def draw(value):
        canvas = Canvas(100)
        canvas.box(0, 0, 50, 50, INK)
        if late:
            yield Frame(canvas, "soon", busy="Working")
        if value == bad:
            raise ArithmeticError("no")
        yield Frame(canvas, "good", facts={"value": value})

    return Explorer(draw, {"value": ipywidgets.IntSlider()})


def shown(explorer):
    return Image.open(BytesIO(explorer.picture.value)).convert("L")


@pytest.mark.parametrize("late", [False, True], ids=["at once", "in the background"])
def test_an_error_takes_the_last_good_picture_away(late):
    explorer = explorer_that_fails_at(1, late)
    good = shown(explorer)
    explorer.controls["value"].value = 1
    with pytest.raises(ArithmeticError):
        explorer.wait()
    assert good.getpixel((20, 20)) < 50 and shown(explorer).getpixel((20, 20)) == 255
    assert shown(explorer).size == good.size and explorer.frame.facts == {}
    explorer.controls["value"].value = 2
    assert explorer.wait().facts == {"value": 2} and shown(explorer) == good


def test_an_explorer_leaves_the_number_of_blas_threads_alone():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        explorer = explorer_that_fails_at(None, late=True)
        explorer.controls["value"].value = 1
        explorer.wait()
        assert threadpool_info() == before


def test_a_new_frame_calls_the_browser_at_once_and_nothing_else_does(monkeypatch):
    monkeypatch.setattr("labkit.widgets.explorer.COLLECT_EVERY", 1000)
    may_finish = Event()

    def draw(value):
        yield Frame(Canvas(10), "soon", busy="Working")
        while value and not may_finish.wait(0.001):
            yield None
        yield Frame(Canvas(10), "good")

    explorer = Explorer(draw, {"value": ipywidgets.IntSlider()})
    explorer.controls["value"].value = 1
    time.sleep(0.1)
    assert explorer.clock.alarm > 900
    may_finish.set()
    explorer._job.result()
    assert explorer.clock.alarm == 0 and explorer.frame.caption == "soon"
    explorer.clock.tick()
    assert explorer.clock.alarm is None and explorer.frame.caption == "good"


def test_the_clock_keeps_each_pause_and_outlives_an_error():
    taken = []

    def steps(name, pause):
        yield pause
        taken.append(name)
        raise ArithmeticError

    clock = Clock()
    clock.run(steps("late", 1000))
    clock.run(steps("soon", 0))
    assert clock.alarm == 0
    with pytest.raises(ArithmeticError):
        clock.tick()
    assert taken == ["soon"] and clock.alarm > 900
