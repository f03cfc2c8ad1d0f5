"""The mechanism of every explorer: controls above, a picture and a caption below.

An explorer supplies `draw`, a generator that takes the controls' values and yields frames.
The first frame must be quick, and is shown at once. If it is marked busy, a background thread
takes the next frames, until a control moves again. That thread never changes the picture itself
(see clock.py): it stores its latest frame, and the explorer's clock shows it.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from html import escape
from time import sleep
from typing import Any

import ipywidgets

from labkit._engine.display import ORANGE
from labkit._engine.language import say
from labkit.widgets import still
from labkit.widgets.canvas import WIDTH, Canvas
from labkit.widgets.clock import Clock, Steps
from labkit.widgets.controls import row_of

HEAD_START = 0.035  # seconds for the quick frame to reach the screen, before the cores get busy
# Seconds between two checks for a new frame, in case `Clock.hurry` is lost. Each check makes
# JupyterLab redraw, so frequent ones would slow the work.
COLLECT_EVERY = 0.3


@dataclass
class Frame:
    """One picture. `facts` are the numbers that it shows.

    `busy` says what is still being computed. Another frame must then follow.
    """

    canvas: Canvas
    caption: str
    busy: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    error: Exception | None = None


Frames = Iterator[Frame | None]  # None draws nothing, but lets work for old values be stopped


class Explorer(ipywidgets.VBox):
    """Shows `draw(**values)` for the values of `controls`. `extras` are shown beside them.

    The cell ends when the first picture is finished, or with `waits=False` at the first frame.
    """

    def __init__(
        self,
        draw: Callable[..., Frames],
        controls: dict[str, ipywidgets.ValueWidget],
        extras: Sequence[ipywidgets.Widget] = (),
        waits: bool = True,
    ) -> None:
        self.controls, self._draw = controls, draw
        self.picture = ipywidgets.Image(layout={"width": "100%", "margin": "4px 0"})
        self.caption = ipywidgets.HTML(layout={"min_height": "3.4em"})
        self.clock = Clock()
        self._turn = 0  # counts the changes, so that work can tell when its values are old
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        frames = filter(None, draw(**self.values))  # an error here makes the cell fail
        self._latest: Frame | None = list(frames)[-1] if waits else next(frames)
        self._show_latest()
        parts = [row_of(*controls.values(), *extras), self.picture, self.caption, self.clock]
        super().__init__(parts, layout={"max_width": "1100px"})
        self.add_class("labkit-explorer")
        for control in controls.values():
            control.observe(self.redraw, "value")
        if self.frame.busy:
            self.redraw()

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def wait(self) -> Frame:
        """Return the finished frame for the present values, or raise what drawing it raised."""
        if self._job:
            self._job.result()
        self._show_latest()
        if self.frame.error:
            raise self.frame.error
        return self.frame

    def redraw(self, _: Any = None) -> None:
        with self._lock:
            self._turn += 1
            turn, frames = self._turn, self._draw(**self.values)
        unfinished = self._advance(frames, turn, None)
        self._show_latest()
        if unfinished:
            self.clock.run(collector := self._collect(turn))
            self._job = self._worker.submit(self._finish, frames, turn, collector)

    def _collect(self, turn: int) -> Steps:
        while turn == self._turn and self.frame.busy:
            yield COLLECT_EVERY
            self._show_latest()

    def _finish(self, frames: Frames, turn: int, collector: Steps) -> None:
        if turn == self._turn:  # a drag queues many outdated jobs, which must not wait
            sleep(HEAD_START)
        while turn == self._turn and self._advance(frames, turn, collector):
            pass

    def _advance(self, frames: Frames, turn: int, collector: Steps | None) -> bool:
        """Draw and store the next frame. Return True if there is more to come."""
        try:
            frame = next(frames)
        except Exception as error:
            # The last good picture belongs to other values, so an empty card takes its place.
            canvas = Canvas(height := self.frame.canvas.height)
            canvas.text(
                WIDTH / 2, height / 2, say("No picture: see the error below."), 0.5, size=18
            )
            frame = Frame(canvas, f"{type(error).__name__}: {error}", error=error)
        if frame is None:
            return True
        with self._lock:
            if turn == self._turn:
                self._latest = frame
        if collector:
            self.clock.hurry(collector)
        return bool(frame.busy)

    def _show_latest(self) -> None:
        with self._lock:
            frame, self._latest = self._latest, None
            if frame:
                self._show(frame)

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        self.picture.value = frame.canvas.png()
        self.caption.value = _caption_html(frame)

    def _ipython_display_(self, **_: Any) -> None:
        """Show the widget, and a still picture for where there is no kernel."""
        still.display_with_still(self, bytes(self.picture.value), self.frame.caption)


def _caption_html(frame: Frame) -> str:
    alert = say("Error.") if frame.error else frame.busy and f"{frame.busy}…"
    badge = f"background:{ORANGE};color:white;padding:0 .5em;border-radius:.3em"
    return (
        '<div role="status" class="tex2jax_ignore" style="font-size:1.2em;line-height:1.4">'
        + (f'<b style="{badge}">{escape(alert)}</b> ' if alert else "")
        + f"{escape(frame.caption)}</div>"
    )
