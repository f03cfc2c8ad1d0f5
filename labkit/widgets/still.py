"""The saved picture that takes an explorer's place wherever the explorer is not running.

JupyterLab shows an error, and never another format of the same output, for a widget whose kernel
is gone. So this still picture is a separate output, hidden while the widget is on the page.
"""

from html import escape

import ipywidgets
from IPython.display import display

from labkit._engine.display import WIDGET_VIEW, picture_bundle
from labkit._engine.language import say
from labkit.widgets.canvas import WIDTH

# The last rule hides JupyterLab's "model not found", which is the output before the still.
STYLE = """<style>
body:has(.live-KEY) :is(.still-KEY, .jp-OutputArea-child:has(.still-KEY)) {display: none}
.jp-OutputArea-child:has(+ * .still-KEY):not(:has(.live-KEY)) {visibility: hidden; height: 0;
  display: block; overflow: hidden}
</style>"""


def display_with_still(widget: ipywidgets.DOMWidget, png: bytes, caption: str) -> None:
    """Show two outputs: the live `widget`, and then `png` with its caption and what to do."""
    alt = say("An explorer, which has controls when the notebook is run.") + " " + caption
    advice = say(
        "<b>This is a saved picture.</b> To get the controls, open the lesson and choose "
        "<b>Run ▸ Run All Cells</b>."
    )
    data, metadata = picture_bundle(png, alt, WIDTH)
    data["text/html"] = (
        f'<div class="labkit-still still-{widget.model_id} tex2jax_ignore"><p>{advice}</p>'
        f"{data['text/html']}<p>{escape(caption)}</p></div>{STYLE.replace('KEY', widget.model_id)}"
    )
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    widget.add_class(f"live-{widget.model_id}")
    display({WIDGET_VIEW: view, "text/plain": ""}, raw=True)
    display(data, metadata=metadata, raw=True)
