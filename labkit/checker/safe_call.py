"""Calling a student's function once, so that nothing it does can harm the notebook."""

import ctypes
import io
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from inspect import unwrap
from types import FrameType
from typing import Any

import numpy as np

from labkit._engine.language import say
from labkit.checker.borrowing import libraries_restored, quiet
from labkit.checker.declaration import Case, Function

# Only the call's own processor time counts, so that a busy machine makes no answer look endless.
TIME_LIMIT = 2.0  # seconds for one call
WAITING_FACTOR = 5  # a call that waits, and does not compute, is given this many times as long
IDLE_SHARE = 0.02  # a call that computes for less than this share of its time counts as waiting
TICK = 0.02  # seconds between two looks at a call

_limit: ContextVar[float | None] = ContextVar("limit", default=None)


class Stopped(BaseException):
    """Raised inside a function that has run too long. `except Exception` does not catch it."""


@dataclass
class Outcome:
    """What one call did. `arguments` are the copies that the function was given."""

    arguments: Case
    value: Any = None
    error: BaseException | None = None
    printed: str = ""
    replaced: list[str] = field(default_factory=list)  # names of a library that it assigned to

    @property
    def endless(self) -> bool:
        return isinstance(self.error, Stopped)


def run(function: Function, case: Case, seconds: float | None = None) -> Outcome:
    """Call `function` on a copy of `case`, on a thread that is stopped after `seconds`."""
    outcome = Outcome(deepcopy(case))

    def call() -> None:
        try:
            # Tracing must be on, or `_overruns` and `_stop` could not reach into this thread.
            # As a trace function, `getattr` does nothing, and `Stopped` cannot arise inside it.
            sys.settrace(getattr)
            with np.errstate(all="ignore"):
                outcome.value = function(*outcome.arguments)
        except BaseException as error:  # `exit()` too
            outcome.error = error

    thread = threading.Thread(target=call, daemon=True)
    with quiet(thread, printed := io.StringIO()), libraries_restored(outcome.replaced):
        thread.start()
        try:
            overran = _overruns(thread, seconds or _limit.get() or TIME_LIMIT)
        finally:
            _stop(thread)
    if overran and not outcome.endless:
        outcome.error = Stopped()
    outcome.printed = printed.getvalue()
    return outcome


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Within the block, give each call from this thread `seconds` in place of `TIME_LIMIT`."""
    token = _limit.set(seconds or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def students_line(error: BaseException, function: Function) -> str:
    """Where `error` arose in the student's own code, or "" if it never got there."""
    namespace = getattr(unwrap(function), "__globals__", None)
    own = [at for at in traceback.walk_tb(error.__traceback__) if at[0].f_globals is namespace]
    places = traceback.StackSummary.extract(iter(own[-1:]))
    return "".join(quoted_line(at.name, at.lineno, at.line) for at in places)


def quoted_line(function: str, number: int | None, code: str | None) -> str:
    text = say("{function}, line {n}:  {code}", function=function, n=number, code=code)
    return text if code else text.rstrip(": \N{NO-BREAK SPACE}")


def _overruns(thread: threading.Thread, seconds: float) -> bool:
    """Wait for `thread`. Return True if it uses up its time. Time spent on imports is free."""
    clock = read = used = waited = 0.0

    def read_clock(frame: FrameType, *_: object) -> None:
        # Windows and macOS show a thread's clock only to that thread, so this runs inside it.
        nonlocal clock
        clock, frame.f_trace = time.thread_time(), None

    while used < seconds and (waited < seconds * WAITING_FACTOR or used > waited * IDLE_SHARE):
        thread.join(TICK)
        frame = sys._current_frames().get(thread.ident or 0)
        if not thread.is_alive() or frame is None:
            return False
        latest = clock
        if not any(f.f_code.co_name == "_find_and_load" for f, _ in traceback.walk_stack(frame)):
            used, waited = used + latest - read, waited + TICK
        read = latest
        if used < seconds:
            _run_at_next_step(frame, read_clock)
    return True


def _stop(thread: threading.Thread) -> None:
    """End `thread`. If a bare `except:` in a loop keeps it going, put it to sleep for ever."""
    for _ in range(20):
        if not thread.is_alive():
            return
        identity = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(Stopped))
        thread.join(0.01)
    asleep = threading.Event()

    def sleep(*_: object) -> None:
        asleep.set()
        threading.Event().wait()

    for _ in range(50):
        if frame := sys._current_frames().get(thread.ident or 0):
            _run_at_next_step(frame, sleep)
        if frame is None or asleep.wait(0.02):
            return


def _run_at_next_step(frame: FrameType, action: Function) -> None:
    frame.f_trace = action
    frame.f_trace_opcodes = True  # `while True: pass` never reaches a new line
