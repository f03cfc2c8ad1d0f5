"""Labelled controls, all of one style."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

import ipywidgets
import traitlets

DEMO_VARIABLE = "LABKIT_DEMO"  # `labkit demo` sets it


def in_a_demo() -> bool:
    return DEMO_VARIABLE in os.environ


def _look(label: str, width: int) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": f"{width}px", "margin": "2px 16px 2px 2px"},
    }


def slider(label: str, low: int, high: int, value: int) -> ipywidgets.IntSlider:
    return ipywidgets.IntSlider(min(value, high), low, high, **_look(label, 330))


class Stepper(ipywidgets.HBox, ipywidgets.ValueWidget):
    """A slider over a list of values, and a box in which to type one.

    The read-out of a `SelectionSlider` can be typed in too, but ignores what is typed.
    """

    value = traitlets.Any()

    def __init__(self, label: str, options: Sequence[Any], value: Any) -> None:
        self.description, self.options = label, tuple(options)
        self.slider = ipywidgets.SelectionSlider(
            options=options, value=value, readout=False, **_look(label, 260)
        )
        self.box = ipywidgets.Text(str(value), continuous_update=False, layout={"width": "64px"})
        super().__init__([self.slider, self.box], layout={"margin": "0 2px 0 0"})
        traitlets.link((self.slider, "value"), (self, "value"))
        self.observe(self._show_value, "value")
        self.box.observe(self._take_typed, "value")

    def _show_value(self, _: Any = None) -> None:
        self.box.value = str(self.value)

    def _take_typed(self, _: Any) -> None:
        self.value = self._option_for(self.box.value.strip().lower())
        self._show_value()

    def _option_for(self, typed: str) -> Any:
        """The word typed, or the option nearest to the number typed, or else the present value."""
        if typed in self.options:
            return typed
        numbers = [option for option in self.options if not isinstance(option, str)]
        if all(isinstance(number, int) for number in numbers):
            typed = re.sub(r"[.,'’\s](?=\d{3}\b)", "", typed)  # 5.000, 5,000 and 5 000 are 5000
        try:
            wanted = float(typed.replace(",", "."))
        except ValueError:
            return self.value
        if not math.isfinite(wanted):
            return self.value
        return min(numbers, key=lambda number: abs(number - wanted))


def menu(label: str, options: Sequence[str], value: str) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(options=options, value=value, **_look(label, 230))


def checkbox(label: str, value: bool) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(value=value, indent=False, **_look(label, 160))


def reveal(label: str) -> ipywidgets.Checkbox:
    """A box that shows an answer. In a demo it starts empty, and the presenter's key ticks it."""
    box = checkbox(label, not in_a_demo())
    box.add_class("labkit-reveal")
    return box
