"""What a check borrows from the whole kernel: printing, `input`, random numbers and files.

Checks can overlap, on different threads, and end in any order. So the first to begin borrows
each of these, and the last to end gives it back.
"""

import builtins
import io
import math
import random
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import compress
from operator import is_not
from typing import Any

import numpy as np

from labkit._engine.language import say
from labkit.checker.file_backup import files_restored, watch_files

MOST_PRINTED = 1500  # characters kept
LIBRARIES = {"np": np, "np.random": np.random, "random": random, "math": math}

_printed: dict[threading.Thread, io.StringIO] = {}  # for each call under way


class _Shared:
    """A context that is entered once, however many threads are inside it."""

    def __init__(self, context: Callable[[], AbstractContextManager[None]]) -> None:
        self._context, self._entered = context, ExitStack()
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._entered.enter_context(self._context())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._entered.close()


@contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    usual = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if getattr(owner, name) is value:  # Jupyter sets `input` too, for every cell
            setattr(owner, name, usual)


class _Output:
    """Keeps the first lines that a checked call prints, and lets other threads' lines through."""

    def __init__(self, usual: Any) -> None:
        self._usual = usual

    def write(self, text: str) -> int:
        if (printed := _printed.get(threading.current_thread())) is None:
            return self._usual.write(text)
        printed.write(text[: max(0, MOST_PRINTED - printed.tell())])
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._usual, name)


@contextmanager
def _console() -> Iterator[None]:
    usual_input = builtins.input

    def no_input(*prompt: object) -> str:
        if threading.current_thread() in _printed:
            raise RuntimeError(say("nobody can type an answer here; use the function's arguments"))
        return usual_input(*prompt)

    with (
        _replaced(sys, "stdout", _Output(sys.stdout)),
        _replaced(builtins, "input", no_input),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


@contextmanager
def _seeded_and_backed_up() -> Iterator[None]:
    pythons, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    # Not with `seed(0)`: a student's `np.random.seed = seed` may have replaced that function.
    random.setstate(random.Random(0).getstate())
    np.random.set_state(np.random.RandomState(0).get_state())  # noqa: NPY002
    try:
        with files_restored():
            yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)  # noqa: NPY002


watch_files(lambda: threading.current_thread() in _printed)
_shared_console = _Shared(_console)

# Inside this context, global random numbers are seeded. Afterwards, they and files are restored.
leaving_no_trace = _Shared(_seeded_and_backed_up)


@contextmanager
def libraries_restored(replaced: list[str]) -> Iterator[None]:
    """Afterwards, undo a line such as `np.random.seed = 3`, and add that name to `replaced`."""
    libraries = [(prefix, vars(each), dict(vars(each))) for prefix, each in LIBRARIES.items()]
    try:
        yield
    finally:
        for prefix, now, before in libraries:
            for name in compress(before, map(is_not, before.values(), map(now.get, before))):
                now[name] = before[name]
                replaced.append(f"{prefix}.{name}")


@contextmanager
def quiet(thread: threading.Thread, printed: io.StringIO) -> Iterator[None]:
    """Within the block, what `thread` prints goes to `printed`, and it cannot ask for input."""
    _printed[thread] = printed
    try:
        with _shared_console:
            yield
    finally:
        del _printed[thread]
