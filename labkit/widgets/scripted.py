"""The base of the widgets that have a script of their own."""

import json
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class _Script(anywidget.AnyWidget):
    _esm = traitlets.Unicode().tag(sync=True)
    _css = _read("style.css")
    settings = traitlets.Dict().tag(sync=True)


class Scripted(ipywidgets.Box):
    """Runs the script in `file`, and calls `receive` with each message that the script sends.

    The script reads Python's answers from a hidden element of the page. It cannot use its own
    model for that: if a page takes two seconds to load it, anywidget drops every later message.
    """

    def __init__(self, file: str, **settings: Any) -> None:
        script = _Script(_esm=_read("scripted.js") + _read(file), settings=settings)
        script.on_msg(lambda _, message, buffers: self.receive(message, buffers))
        self._board, self._serial = ipywidgets.HTML(layout={"display": "none"}), count()
        super().__init__([script, self._board], layout={"display": "contents"})

    def receive(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        raise NotImplementedError

    def answer(self, **message: Any) -> None:
        """Send `message` to the script, which notices only changes. So each has a serial number."""
        self._board.value = escape(json.dumps(message | {"serial": next(self._serial)}))
