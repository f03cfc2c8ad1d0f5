"""An IPython extension: after a NameError, say how to run the cells that were skipped."""

import os
from contextlib import suppress
from pathlib import Path

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.display import HTML, display

from labkit._engine.language import Sentence, current_language, say, speaking

ADVICE = Sentence(
    "<b>Python does not know this name yet.</b> It starts with an empty memory when you open or "
    "restart a lesson, and it skips the cells below an error. Your work is kept. Click this cell, "
    "and choose <b>Run ▸ Run All Above Selected Cell</b>. If a cell above then shows an error, "
    "correct it or put # before its unfinished lines, and try again. Then run this cell. If its "
    "error stays, check the spelling of the name."
)


def advise(result: ExecutionResult) -> None:
    if type(result.error_in_exec) is NameError:
        with speaking(_language_of_notebook()):
            display(HTML(say(ADVICE)))


def _language_of_notebook() -> str:
    """In a new kernel, the cell that sets the language has not run yet. So look in the file."""
    with suppress(OSError, LookupError):
        text = Path(os.environ["JPY_SESSION_NAME"]).read_text("utf-8", "replace")
        if 'set_language(\\"fr' in text:
            return "fr"
    return current_language()


def load_ipython_extension(shell: InteractiveShell) -> None:
    shell.events.register("post_run_cell", advise)
