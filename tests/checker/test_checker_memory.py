"""The edited copies of an answer, which `check` runs to find a slip, never fill the memory.

The sizes here are large enough to be seen, and harmless if a guard should fail.
"""

import ast
import tracemalloc

import numpy as np
import pytest

from labkit import check
from labkit.checker.diagnosis.edits import edits_of
from labkit.checker.diagnosis.rewriting import code_of, define
from tests.checker.test_diagnosis import answer


def source_of(body):
    return "\n    ".join(["def f(n):", *body.split("; ")])


def guarded(body):
    return define(code_of(source_of(body)), lambda: None, {"np": np})


@pytest.mark.parametrize(
    "large",
    [
        "np.ones((n, n))",
        "np.full(shape=[n, n], fill_value=1)",
        "np.eye(n)",
        "np.arange(n * n)",
        "range(n * n)",
        "np.bincount([n * n])",
        "np.ones(n).repeat(n)",
        "np.tile(np.ones(n), n)",
        "np.kron(np.ones(n), np.ones(n))",
        "np.pad(np.ones((1, 1)), n // 2)",
        "[0] * (n * n)",
        "n * n * [0]",
        "[np.ones(n) for _ in range(n)]",
    ],
)
def test_a_large_result_is_refused_and_a_small_one_is_made(large):
    function = guarded(f"return {large}")
    with pytest.raises(MemoryError):
        function(4000)
    assert np.array_equal(function(4), eval(large, {"np": np, "n": 4}))


@pytest.mark.parametrize(
    "body",
    [
        "a = [0]; for _ in range(n):;     a += a",
        "a = np.ones(1); for _ in range(n):;     a = np.append(a, a)",
        "a = 2; for _ in range(n):;     a *= a",
        "a = []; for _ in range(n):;     row = [a];     a.append(row)",
    ],
)
def test_a_variable_that_grows_without_limit_is_stopped(body):
    with pytest.raises(MemoryError, match="without limit"):
        guarded(body)(20)


def test_a_long_loop_is_stopped():
    with pytest.raises(RuntimeError, match="too many turns"):
        guarded("while n:;     n -= 1")(1000)


def test_an_array_that_is_its_own_index_is_not_written_past_its_end():
    """NumPy before 2.3 reads the index while it writes. The spare zeros make that harmless."""
    body = "a = n[:6].reshape(2, 3); a[:] = [1, 2, 0]; a[0, a] = np.full((2, 3), 50); a[1, 1:] += 1"
    guarded(body)(memory := np.zeros(400, int))
    assert memory[:6].tolist() == [50, 50, 50, 1, 3, 1] and not memory[6:].any()


def test_no_edit_puts_a_list_into_itself():
    source = source_of("rows = [0]; rows.append(n); rows[0] = n; return rows")
    edits = edits_of(ast.parse(source).body[0], source.splitlines(True), [0], [])
    lines = {line.strip() for edit in edits for line in edit.lines}
    assert edits and not lines & {"rows.append(rows)", "n.append(n)", "rows[0] = rows"}


@pytest.mark.parametrize(
    "body",
    [
        "best = 3 * 10**7; n = len(u); d = [0] * n; return np.tanh(u - v).sum()",
        "best = 3 * 10**7; n = len(u); m = n + 0; d = np.ones(m); return np.tanh(u - v).sum()",
        "d = np.ones(1); for _ in range(25):;     np.append(d, d); return np.tanh(u - v).sum()",
    ],
)
@pytest.mark.slow
def test_a_check_stays_small_where_one_edit_would_not(body):
    function = answer("distance", body)
    tracemalloc.start()
    try:
        assert not check(function).passed
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
