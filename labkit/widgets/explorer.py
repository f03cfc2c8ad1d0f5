"""The mechanism of every explorer: controls above, a picture and a caption below.

An explorer supplies `draw`, a generator that takes the controls' values and yields frames.
The first frame must be quick, and is shown at once. If it is marked busy, a background thread
runs the generator on, and drops it as soon as a control moves again. That thread shows
nothing itself: it leaves its latest frame, and hurries the explorer's clock, which collects it.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from html import escape
from io import BytesIO
from time import sleep
from typing import Any

import ipywidgets
from PIL import Image

from labkit._engine.display import ORANGE
from labkit.widgets import still
from labkit.widgets.canvas import WIDTH, Canvas
from labkit.widgets.clock import Clock, Steps

HEAD_START = 0.035  # seconds for the quick frame to reach the screen, before the cores get busy
# Seconds between two looks for a frame that was not announced. Each look makes JupyterLab redraw,
# so frequent ones would take a core from the work.
COLLECT_EVERY = 0.3


@dataclass
class Frame:
    """One picture. `busy` says what is still being computed; `facts` are the numbers drawn.

    A `draft` is sent less sharp. Another frame must follow it, as one must follow a busy frame.
    """

    canvas: Canvas
    caption: str
    busy: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    draft: bool = False

    @property
    def is_last(self) -> bool:
        return not (self.busy or self.draft)


Frames = Iterator[Frame | None]  # None draws nothing, but lets stale work be dropped


@dataclass
class _Drawn:
    """A frame that is ready to be shown, for the values that the controls had at that turn."""

    turn: int
    frame: Frame
    png: bytes
    error: Exception | None = None


class Explorer(ipywidgets.VBox):
    """Shows `draw(**values)` for the values of `controls`. `extras` are shown beside them."""

    def __init__(
        self,
        draw: Callable[..., Frames],
        controls: dict[str, ipywidgets.ValueWidget],
        extras: Sequence[ipywidgets.Widget] = (),
    ) -> None:
        self.controls, self._draw = controls, draw
        self.picture = ipywidgets.Image(layout={"width": "100%", "margin": "4px 0"})
        self.caption = ipywidgets.HTML(layout={"min_height": "3.4em"})
        self.clock = Clock()
        self.error: Exception | None = None
        self._turn = 0  # counts the changes, so that work can tell when it has gone stale
        self._finished_turn = 0  # the last whose final frame is on show
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        self._latest: _Drawn | None = None  # drawn, and not yet shown
        # The first picture is finished here: it is also the still, and an error fails the cell.
        *_, last = filter(None, draw(**self.values))
        self._leave(self._turn, last)
        self._show_latest()
        row = ipywidgets.HBox([*controls.values(), *extras], layout={"flex_flow": "row wrap"})
        parts = [row, self.picture, self.caption, self.clock]
        super().__init__(parts, layout={"max_width": "1100px"})
        self.add_class("labkit-explorer")
        for control in controls.values():
            control.observe(self._on_change, "value")

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def wait(self) -> Frame:
        """Return the finished frame for the present values, or raise what drawing it raised."""
        if self._job:
            self._job.result()
        self._show_latest()
        if self.error:
            raise self.error
        return self.frame

    def _on_change(self, _: Any) -> None:
        with self._lock:
            self._turn += 1
            turn, frames = self._turn, self._draw(**self.values)
        unfinished = self._advance(frames, turn)
        self._show_latest()
        if unfinished:
            self.clock.run(collector := self._collect(turn))
            self._job = self._worker.submit(self._finish, frames, turn, collector)

    def _collect(self, turn: int) -> Steps:
        while turn == self._turn != self._finished_turn:
            yield COLLECT_EVERY
            self._show_latest()

    def _finish(self, frames: Frames, turn: int, collector: Steps) -> None:
        if turn == self._turn:  # a drag leaves many stale jobs behind, which must cost nothing
            sleep(HEAD_START)
        unfinished, announced = True, None
        while turn == self._turn and unfinished:
            unfinished = self._advance(frames, turn)
            if (latest := self._latest) and latest is not announced:
                self.clock.hurry(collector)
                announced = latest

    def _advance(self, frames: Frames, turn: int) -> bool:
        """Draw the next frame, and return whether there is more to come."""
        try:
            frame = next(frames)
            if frame is not None:
                self._leave(turn, frame)
            return frame is None or not frame.is_last
        except Exception as error:
            # The last good picture belongs to other values, so an empty card takes its place.
            shown = Image.open(BytesIO(self.picture.value))
            height = shown.height * WIDTH // shown.width
            canvas = Canvas(height)
            canvas.text(WIDTH / 2, height / 2, "No picture: see the error below.", 0.5, size=18)
            self._leave(turn, Frame(canvas, f"{type(error).__name__}: {error}"), error)
            return False

    def _leave(self, turn: int, frame: Frame, error: Exception | None = None) -> None:
        drawn = _Drawn(turn, frame, frame.canvas.png(frame.draft), error)
        with self._lock:
            if turn == self._turn:
                self._latest = drawn

    def _show_latest(self) -> None:
        with self._lock:
            drawn, self._latest = self._latest, None
            if drawn and drawn.turn == self._turn:
                self.frame, self.error = drawn.frame, drawn.error
                self.picture.value = drawn.png
                busy = self.frame.busy and f"{self.frame.busy}…"
                self._say("Error." if self.error else busy, self.frame.caption)
                if self.frame.is_last:
                    self._finished_turn = drawn.turn

    def _say(self, alert: str, caption: str) -> None:
        badge = f"background:{ORANGE};color:white;padding:0 .5em;border-radius:.3em"
        self.caption.value = (
            '<div role="status" class="tex2jax_ignore" style="font-size:1.2em;line-height:1.4">'
            + (f'<b style="{badge}">{escape(alert)}</b> ' if alert else "")
            + f"{escape(caption)}</div>"
        )

    def _repr_mimebundle_(self, **_: Any) -> still.Bundle:
        """The widget, and a still picture for where there is no kernel."""
        return still.bundle_with_still(self, bytes(self.picture.value), self.frame.caption)

    def _ipython_display_(self, **_: Any) -> None:
        still.display_with_still(self)


class Memo:
    """The results that were used last, so that a value already visited is instant."""

    def __init__(self, size: int) -> None:
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._size = size
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The result kept under `key`, or None."""
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
            return self._results.get(key)

    def keep(self, key: Hashable, result: Any) -> Any:
        with self._lock:
            self._results[key] = result
            if len(self._results) > self._size:
                self._results.popitem(last=False)
        return result
