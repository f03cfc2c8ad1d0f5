"""Labelled controls, all of one style."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets
import traitlets

DEMO_VARIABLE = "LABKIT_DEMO"  # `labkit demo` sets it


def in_a_demo() -> bool:
    return DEMO_VARIABLE in os.environ


def _look(label: str, width: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "margin": "2px 16px 2px 2px"},
    }


def slider(label: str, low: int, high: int, value: int) -> ipywidgets.IntSlider:
    return ipywidgets.IntSlider(min(value, high), low, high, **_look(label, "330px"))


class Stepper(ipywidgets.HBox, ipywidgets.ValueWidget):
    """A slider over a list of values, and a box in which to type one.

    One option may be a string, and `word` is shown for it. (The number beside a `SelectionSlider`
    can be typed over too, but that has no effect.)
    """

    value = traitlets.Any()

    def __init__(self, label: str, options: Sequence[Any], value: Any, word: str = "") -> None:
        self.description, self.options, self._word = label, tuple(options), word
        self.slider = ipywidgets.SelectionSlider(
            options=options, value=value, readout=False, **_look(label, "260px")
        )
        self.box = ipywidgets.Text(continuous_update=False, layout={"width": "64px"})
        super().__init__([self.slider, self.box], layout={"margin": "0 2px 0 0"})
        self.observe(self._show_value, "value")
        traitlets.link((self.slider, "value"), (self, "value"))
        self.box.observe(self._take_typed, "value")

    def text(self, option: Any) -> str:
        return self._word if isinstance(option, str) else str(option)

    def _show_value(self, _: Any = None) -> None:
        self.box.value = self.text(self.value)

    def _take_typed(self, _: Any) -> None:
        self.value = self._option_for(self.box.value.strip().lower())
        self._show_value()

    def _option_for(self, typed: str) -> Any:
        """The word typed, or the option nearest to the number typed, or else the present value."""
        if typed and typed == self._word.lower():
            return next(option for option in self.options if isinstance(option, str))
        numbers = [option for option in self.options if not isinstance(option, str)]
        if all(isinstance(number, int) for number in numbers):
            typed = re.sub(r"[.,'’\s](?=\d{3}\b)", "", typed)  # 5.000, 5,000 and 5 000 are 5000
        if not re.fullmatch(r"-?\d*[.,]?\d+", typed):
            return self.value
        wanted = float(typed.replace(",", "."))
        return min(numbers, key=lambda number: abs(number - wanted))


def menu(label: str, options: Mapping[str, str], value: str) -> ipywidgets.Dropdown:
    """`options` gives the text to show for each value."""
    pairs = [(text, option) for option, text in options.items()]
    return ipywidgets.Dropdown(options=pairs, value=value, **_look(label, "auto"))


def checkbox(label: str, value: bool) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(value=value, indent=False, **_look(label, "auto"))


def button(label: str, act: Callable[[], None]) -> ipywidgets.Button:
    widget = ipywidgets.Button(description=label, layout={"width": "auto", "min_width": "34px"})
    widget.on_click(lambda _: act())
    return widget


def row_of(*widgets: ipywidgets.Widget) -> ipywidgets.HBox:
    """A row that goes on in a new line if the window is narrow."""
    return ipywidgets.HBox(widgets, layout={"flex_flow": "row wrap"})


def reveal(label: str) -> ipywidgets.Checkbox:
    """A box that shows an answer. In a demo it starts empty, and the presenter's key ticks it."""
    box = checkbox(label, not in_a_demo())
    box.add_class("labkit-reveal")
    return box
