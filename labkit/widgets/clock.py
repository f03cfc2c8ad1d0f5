"""Changing widgets as time passes, without a thread.

Colab drops what a background thread sends to a widget (colabtools#3373). So the browser keeps
the time: it calls Python back, and widgets are changed only in answer to such a call.
"""

import threading
from collections.abc import Iterator
from time import monotonic
from typing import Any

from labkit._engine.language import say
from labkit.widgets.scripted import Scripted

Steps = Iterator[float]  # a generator that yields the seconds to pause, in place of sleeping


class Clock(Scripted):
    """Runs generators of `Steps`. Its script also tells the student if Python does not answer."""

    def __init__(self) -> None:
        waiting = say("Waiting for Python. If no cell is running, choose Run ▸ Run All Cells.")
        super().__init__("clock.js", waiting=waiting)
        self.alarm: float | None = None  # the seconds after which the browser is to call
        self._due: dict[Steps, float] = {}
        self._lock = threading.RLock()  # a cell and the browser's messages may have a thread each

    def receive(self, *_: Any) -> None:
        self.tick()

    def run(self, steps: Steps) -> None:
        """Take the first step now, and each of the others after its pause."""
        with self._lock:
            self._step(steps)
            self._set_alarm()

    def hurry(self, steps: Steps) -> None:
        """End the pause of `steps` now, from any thread. If Colab drops this, it ends as usual."""
        with self._lock:
            if steps in self._due:
                self._due[steps] = monotonic()
                self._set_alarm()

    def tick(self) -> None:
        """Take the steps that are due. Without a browser, call this until `alarm` is None."""
        with self._lock:
            try:
                for steps in [steps for steps, due in self._due.items() if due <= monotonic()]:
                    self._step(steps)
            finally:
                self._set_alarm()

    def _step(self, steps: Steps) -> None:
        self._due.pop(steps, None)
        if (pause := next(steps, None)) is not None:
            self._due[steps] = monotonic() + pause

    def _set_alarm(self) -> None:
        self.alarm = max(0, min(self._due.values()) - monotonic()) if self._due else None
        self.answer(alarm=self.alarm)
