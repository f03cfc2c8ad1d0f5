"""The mechanism of every explorer: controls above, a picture and a caption below.

An explorer supplies `draw`, a generator that takes the controls' values and yields frames.
The first frame must be quick, and is shown at once. If it is marked busy, a background thread
runs the generator on, and drops it as soon as a control moves again.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from html import escape
from time import sleep
from typing import Any

import ipywidgets

from labkit.cores import one_blas_thread
from labkit.display import ORANGE, picture_bundle
from labkit.widgets.canvas import WIDTH, Canvas

HEAD_START = 0.035  # seconds for the quick frame to reach the screen, before the cores get busy


@dataclass
class Frame:
    """One picture. `busy` says what is still being computed; `facts` are the numbers drawn."""

    canvas: Canvas
    caption: str
    busy: str = ""
    facts: dict[str, Any] = field(default_factory=dict)


Frames = Iterator[Frame | None]  # None draws nothing, but lets stale work be dropped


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
        self.error: Exception | None = None
        self._turn = 0  # counts the changes, so that work can tell when it has gone stale
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1, initializer=one_blas_thread)
        self._job: Future[None] | None = None
        one_blas_thread()  # from now on, since the background thread may not be allowed to set it
        # The first picture is finished here: it is also the still, and an error fails the cell.
        *_, last = filter(None, draw(**self.values))
        self._show(last, self._turn)
        row = ipywidgets.HBox([*controls.values(), *extras], layout={"flex_flow": "row wrap"})
        super().__init__([row, self.picture, self.caption], layout={"max_width": "1100px"})
        self.add_class("labkit-explorer")
        for control in controls.values():
            # The kernel would send each new value back, ahead of the picture. (Traitlets reads
            # a trait's metadata from these attributes.)
            control._value_metadata = control._index_metadata = {"echo_update": False}
            control.observe(self._on_change, "value")

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def wait(self) -> Frame:
        """Return the finished frame for the present values, or raise what drawing it raised."""
        if self._job:
            self._job.result()
        if self.error:
            raise self.error
        return self.frame

    def _on_change(self, _: Any) -> None:
        with self._lock:
            self._turn += 1
            turn, frames = self._turn, self._draw(**self.values)
        if self._advance(frames, turn):
            self._job = self._worker.submit(self._finish, frames, turn)

    def _finish(self, frames: Frames, turn: int) -> None:
        if turn == self._turn:  # a drag leaves many stale jobs behind, which must cost nothing
            sleep(HEAD_START)
        while turn == self._turn and self._advance(frames, turn):
            pass

    def _advance(self, frames: Frames, turn: int) -> bool:
        """Show the next frame, and return whether there is more to come."""
        try:
            frame = next(frames)
            if frame is not None:
                self._show(frame, turn)
            return frame is None or bool(frame.busy)
        except Exception as error:
            with self._lock:
                if turn == self._turn:
                    self.error = error
                    self._say("Error.", f"{type(error).__name__}: {error}")
            return False

    def _show(self, frame: Frame, turn: int) -> None:
        png = frame.canvas.png()
        with self._lock:
            if turn == self._turn:
                self.frame, self.error = frame, None
                self.picture.value = png
                self._say(frame.busy and f"{frame.busy}…", frame.caption)

    def _say(self, alert: str, caption: str) -> None:
        badge = f"background:{ORANGE};color:white;padding:0 .5em;border-radius:.3em"
        self.caption.value = (
            '<div role="status" class="tex2jax_ignore" style="font-size:1.2em;line-height:1.4">'
            + (f'<b style="{badge}">{escape(alert)}</b> ' if alert else "")
            + f"{escape(caption)}</div>"
        )

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The widget, and a still picture for where there is no kernel."""
        alt = f"An explorer, which has controls when the notebook is run. {self.frame.caption}"
        data, metadata = picture_bundle(bytes(self.picture.value), alt, WIDTH)
        return super()._repr_mimebundle_(**options) | data, metadata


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
