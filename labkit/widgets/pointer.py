"""A point that is moved over parts of an explorer's picture, by mouse, finger or arrow keys."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
import traitlets

from labkit._engine.language import say
from labkit.widgets.canvas import Point
from labkit.widgets.scripted import Scripted


class Pointer(Scripted, ipywidgets.ValueWidget):
    """Its `value` is None, or `(area, across, up)`: an area's name, and two shares of that area.

    `areas` gives each name its (left, top, width, height), as shares of the picture.
    `meaning` and `titles`, one for each area, tell a screen reader what they show.
    `place_in(area)` says where the point is now drawn, which is where a key moves it from.
    """

    value = traitlets.Any(None)

    def __init__(
        self, areas: dict[str, Any], meaning: str, place_in: Callable[[str], Point], titles: Any
    ) -> None:
        where = say("{across}% across, {up}% up")  # the script fills it in
        super().__init__("pointer.js", areas=areas, meaning=meaning, titles=titles, where=where)
        self.areas, self._place_in = areas, place_in

    def receive(self, move: dict[str, Any], _: Any) -> None:
        start = np.clip(move["to"] or self._place_in(move["area"]), 0, 1)
        self.value = point = move["area"], *np.clip(start + move["by"], 0, 1).tolist()
        self.answer(question=move["question"], point=point)
