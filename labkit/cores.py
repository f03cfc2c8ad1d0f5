"""Sharing work between the processor's cores, on a machine that others may be using too.

NumPy's matrix library (BLAS) splits each product between threads that wait for one another
by spinning. On a busy server that makes small products dozens of times slower. So BLAS is held
to one thread while labkit computes, and whole blocks of rows go to ordinary threads instead.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar

import numpy  # noqa: F401  (loads the BLAS that the controller is to find)
from threadpoolctl import ThreadpoolController

from labkit.waiting import ProgressBar, in_a_kernel

Result = TypeVar("Result")

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
N_THREADS = min(_USABLE or 1, 8)  # each thread has its own scratch memory

_controller = cache(ThreadpoolController)


def one_blas_thread() -> Any:
    """Hold BLAS to one thread: for the length of a `with` block, or else from now on."""
    return _controller().limit(limits=1, user_api="blas")


if in_a_kernel():
    # For good: the lessons' own small products gain too, and a widget's thread is not always
    # allowed to change the setting.
    one_blas_thread()


@cache
def _helpers() -> ThreadPoolExecutor:
    """Threads that help the caller's. Some BLAS libraries keep their setting for each apart."""
    return ThreadPoolExecutor(N_THREADS - 1, "labkit", initializer=one_blas_thread)


if hasattr(os, "register_at_fork"):  # a forked process inherits the pool, but not its threads
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def map_blocks(
    work: Callable[[slice], Result], n_rows: int, block_size: int, label: str = "Working"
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
                for number in takewhile(lambda _: not failed, numbers):
                    results[number] = work(blocks[number])
                    bar.update(len(results) / len(blocks))
            except BaseException as error:  # "Interrupt kernel" too: every thread stops
                failed.append(error)

        with ProgressBar(label) as bar:
            helpers = [_helpers().submit(take_turns, bar) for _ in blocks[1:N_THREADS]]
            take_turns(bar)
            wait([helper for helper in helpers if not helper.cancel()])  # some never got a turn
        if failed:
            raise failed[0]
        return [results[number] for number in range(len(blocks))]


def blocks_of(n_rows: int, block_size: int) -> list[slice]:
    return [slice(i, min(i + block_size, n_rows)) for i in range(0, n_rows, block_size)]


def rows_per_block(row_length: int, numbers: int = 2**18) -> int:
    """How many rows hold about `numbers` numbers: by default, a block that fits the cache."""
    return max(1, numbers // row_length)
