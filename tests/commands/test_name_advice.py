"""Which advice follows a NameError, after each history of cells."""

import pytest
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult

from labkit_tools import name_advice


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["x"], "just opened"),
        (["x", "y"], "just opened"),
        (["1", "x", "x"], "just opened"),
        (["x", "1", "def f(", "x"], "(SyntaxError).</b> It is cell [3], which begins <code>def f("),
        (
            ["x", "1", "1 < y", "x", "x"],
            "(NameError).</b> It is cell [3], which begins <code>1 &lt;",
        ),
        (["1 / 0", "x"], "(ZeroDivisionError)"),
        (["1 / 0", "1", "x"], "just opened"),
    ],
)
def test_the_advice_points_to_the_cell_at_which_running_stopped(cells, words, monkeypatch):
    advice, shown = name_advice.NameAdvice(), []
    monkeypatch.setattr(name_advice, "display", shown.append)
    for number, code in enumerate(cells, 1):
        result = ExecutionResult(ExecutionInfo(code, True, False, True, cell_id=code))
        result.execution_count = number
        try:
            exec(code, {})
        except Exception as error:
            result.error_in_exec = error
        advice.after_cell(result)
    assert words in shown[-1].data
