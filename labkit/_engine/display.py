"""What figures, explorers and checks have in common: colours, and how things are shown."""

import base64
from html import escape
from typing import Any

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, ORANGE, GREEN = COLORS[:3]
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def picture_bundle(png: bytes, alt: str, width: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Jupyter's `(data, metadata)` for a picture. JupyterLab gives alt text only to HTML."""
    encoded = base64.b64encode(png).decode()
    source = f"data:image/png;base64,{encoded}"
    html = f'<img alt="{escape(alt)}" width="{width}" style="max-width:100%" src="{source}">'
    data = {"text/html": html, "image/png": encoded, "text/plain": alt}
    return data, {"image/png": {"width": width, "alt": alt}}


def card(headline: str, body: str, color: str) -> str:
    """A tinted box. It sets no text colour, so it suits the light and the dark theme.

    `headline` is plain text, and `body` is HTML.
    """
    style = f"border-left:5px solid {color};background:{color}1a;padding:.5em .9em;line-height:1.5"
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="{style}"><b>{escape(headline)}</b> {body}</div>'
