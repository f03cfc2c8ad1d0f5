"""Sharing work between the processor's cores, on a machine that others may be using too.

NumPy's matrix library (BLAS) splits each product between threads that wait for one another
by spinning. On a busy server that makes small products dozens of times slower. So BLAS is held
to one thread while labkit computes, and whole blocks of rows go to ordinary threads instead.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from labkit._engine import Array
from labkit._engine.progress_bar import ProgressBar

Result = TypeVar("Result")

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
N_THREADS = min(_USABLE or 1, 8)  # each thread has its own scratch memory


class _Shared:
    """What the threads of one process share."""

    def __init__(self) -> None:
        self.helpers = ThreadPoolExecutor(max(1, N_THREADS - 1), "labkit")
        self.lock = threading.Lock()
        self.holders: set[int] = set()  # the threads that are inside `one_blas_thread`
        self.as_found: list[int] = []  # each BLAS library's threads, before the first hold


_shared = _Shared()
if hasattr(os, "register_at_fork"):  # a forked process inherits all that, but not the threads
    os.register_at_fork(after_in_child=lambda: _Shared.__init__(_shared))


@cache
def _blas_libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_blas_threads(counts: list[int] | None = None) -> None:
    for number, library in enumerate(_blas_libraries()):
        library.set_num_threads(counts[number] if counts else 1)
        # threadpoolctl 3.8 ignores other threads until the first caller gives up control.
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()


def one_blas_thread() -> AbstractContextManager[None]:
    """Hold BLAS to one thread for the length of a `with` block."""
    me = threading.get_ident()
    return nullcontext() if me in _shared.holders else _hold(me)


@contextmanager
def _hold(me: int) -> Iterator[None]:
    """Some libraries have one setting for the process, and some one for each thread. So on leaving,
    every thread restores the setting that the first thread found, not the one it found itself."""
    try:
        with _shared.lock:
            if not _shared.holders:
                _shared.as_found = [library.get_num_threads() for library in _blas_libraries()]
            _shared.holders.add(me)
            _set_blas_threads()
        yield
    finally:
        with _shared.lock:
            _shared.holders.discard(me)
            _set_blas_threads(_shared.as_found)


def in_blocks(
    work: Callable[[Array], Array],
    X: Array,
    *,
    row_length: int | None = None,
    numbers: int = 2**18,
    label: str = "",
) -> Array:
    """Return `work(X)`, worked out for a few rows at a time and on every core.

    A block holds about `numbers` numbers, counting `row_length`, or its own size, for each row.
    """
    block_size = rows_per_block(row_length or X[0].size, numbers)
    with one_blas_thread():
        if len(X) <= block_size:
            return work(X)
        first = work(X[:1])
        results = np.empty((len(X), *first.shape[1:]), first.dtype)
        map_blocks(lambda rows: np.copyto(results[rows], work(X[rows])), len(X), block_size, label)
    return results


def map_blocks(
    work: Callable[[slice], Result], n_rows: int, block_size: int, label: str = ""
) -> list[Result]:
    """Call `work` on consecutive slices of `range(n_rows)`, and return the results in order."""
    blocks = blocks_of(n_rows, block_size)
    with one_blas_thread():
        if len(blocks) == 1:
            return [work(blocks[0])]
        numbers, results = iter(range(len(blocks))), {}
        failed: list[BaseException] = []

        def take_turns(bar: ProgressBar) -> None:
            try:
                with _shared.lock:
                    _set_blas_threads()  # some libraries have a separate setting for each thread
                for number in takewhile(lambda _: not failed, numbers):
                    results[number] = work(blocks[number])
                    bar.update(len(results) / len(blocks))
            except BaseException as error:  # "Interrupt kernel" too: every thread stops
                failed.append(error)

        with ProgressBar(label) as bar:
            helpers = [_shared.helpers.submit(take_turns, bar) for _ in blocks[1:N_THREADS]]
            take_turns(bar)
            wait([helper for helper in helpers if not helper.cancel()])  # cancel those not begun
        if failed:
            raise failed[0]
        return [results[number] for number in range(len(blocks))]


def blocks_of(n_rows: int, block_size: int) -> list[slice]:
    return [slice(i, min(i + block_size, n_rows)) for i in range(0, n_rows, block_size)]


def rows_per_block(row_length: int, numbers: int = 2**18) -> int:
    """How many rows hold about `numbers` numbers: by default, a block that fits the cache."""
    return max(1, numbers // row_length)
