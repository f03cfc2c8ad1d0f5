"""Labelled controls, all of one style."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets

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


def stepper(
    label: str, options: Sequence[Any], value: Any, word: str = ""
) -> ipywidgets.SelectionSlider:
    """A slider over a list of values. One of them may be a string, and `word` is shown for it."""
    pairs = [(word if isinstance(option, str) else str(option), option) for option in options]
    widget = ipywidgets.SelectionSlider(options=pairs, value=value, **_look(label, "330px"))
    widget.add_class("labkit-stepper")
    return widget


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
