"""Labelled controls, all of one style."""

from collections.abc import Sequence
from typing import Any

import ipywidgets


def _look(label: str, width: int) -> dict[str, Any]:
    return {
        "description": label,
        "tooltip": label,
        "style": {"description_width": "initial"},
        "layout": {"width": f"{width}px", "margin": "2px 16px 2px 2px"},
    }


def slider(label: str, low: int, high: int, value: int) -> ipywidgets.IntSlider:
    return ipywidgets.IntSlider(min(value, high), low, high, **_look(label, 330))


def stepper(label: str, options: Sequence[Any], value: Any) -> ipywidgets.SelectionSlider:
    """A slider over a list of values."""
    return ipywidgets.SelectionSlider(options=options, value=value, **_look(label, 330))


def menu(label: str, options: Sequence[str], value: str) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(options=options, value=value, **_look(label, 230))


def checkbox(label: str, value: bool) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(value=value, indent=False, **_look(label, 160))
