"""An IPython extension: after a NameError, say how to run the cells that were skipped."""

import os
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.display import HTML, display

from labkit._engine.language import current_language, say, speaking


class NameAdvice:
    def __init__(self) -> None:
        self._last_succeeded = False
        # The cell at which running stopped, until some cell runs without an error.
        self._stopped_at: ExecutionResult | None = None

    def after_cell(self, result: ExecutionResult) -> None:
        lacks_name = type(result.error_in_exec) is NameError
        if lacks_name:
            with speaking(_language_of_notebook()):
                display(HTML(self._advice(result)))
        if result.success:
            self._stopped_at = None
        elif self._last_succeeded or not lacks_name:  # a new kernel lacks every name
            self._stopped_at = result
        self._last_succeeded = result.success

    def _advice(self, result: Any) -> str:
        stopped: Any = self._stopped_at
        if stopped is None or stopped.info.cell_id == result.info.cell_id:
            return say(
                "<b>Have you just opened this lesson, or restarted it?</b> Python starts with an "
                "empty memory, although the old results are still on the page. Click this cell, "
                "choose <b>Run ▸ Run All Above Selected Cell</b>, and then run this cell again. "
                "Your work is kept. If the error stays, check the spelling of the name."
            )
        error = type(stopped.error_before_exec or stopped.error_in_exec).__name__
        first_line = escape((stopped.info.raw_cell or "").strip().partition("\n")[0][:80])
        return say(
            "<b>Another cell stopped with an error ({error}).</b> It is cell [{number}], which "
            "begins <code>{line}</code>. Jupyter skips the cells below an error. If that cell is "
            "above this one, correct it, or put # before its unfinished lines. Then click this "
            "cell, choose <b>Run ▸ Run All Above Selected Cell</b>, and run this cell again.",
            error=error,
            number=stopped.execution_count,
            line=first_line,
        )


def _language_of_notebook() -> str:
    """In a new kernel, the cell that sets the language has not run yet. So look in the file."""
    with suppress(OSError, LookupError):
        if 'set_language(\\"fr' in Path(os.environ["JPY_SESSION_NAME"]).read_text(
            "utf-8", "replace"
        ):
            return "fr"
    return current_language()


def load_ipython_extension(shell: InteractiveShell) -> None:
    shell.events.register("post_run_cell", NameAdvice().after_cell)
