"""A progress bar that appears in a notebook only once a job has proved slow."""

import sys
import threading
from html import escape
from time import monotonic
from typing import Any, Self

from labkit._engine.language import say

PATIENCE = 1.0  # seconds before the bar appears
REDRAW = 0.2  # seconds between two drawings


class ProgressBar:
    """Use as `with ProgressBar(label) as bar`, calling `bar.update(share_done)` now and then."""

    def __init__(self, label: str) -> None:
        self._label = label or say("Working")
        self._next_drawing = monotonic() + PATIENCE
        self._display: Any = None

    def __enter__(self) -> Self:
        return self

    def update(self, share_done: float | None = None) -> None:
        """Show how far the job is, from 0 to 1. Without a share, show only that it is running."""
        if monotonic() < self._next_drawing or not _in_a_notebook_cell():
            return
        self._next_drawing = monotonic() + REDRAW
        value = "" if share_done is None else f' value="{share_done:.3f}"'
        bar = {"text/html": f"<label>{escape(self._label)} <progress{value}></progress></label>"}
        if self._display is None:
            self._display = sys.modules["IPython"].display.display(bar, raw=True, display_id=True)
        else:
            self._display.update(bar, raw=True)

    def __exit__(self, *exception: object) -> None:
        if self._display is not None:
            self._display.update({"text/html": ""}, raw=True)


def _in_a_notebook_cell() -> bool:
    ipython = sys.modules.get("IPython")
    in_a_kernel = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    # Other threads belong to widgets, which show their own busy state.
    return in_a_kernel and threading.current_thread() is threading.main_thread()
