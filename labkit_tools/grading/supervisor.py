"""Talking to a worker while watching what it uses, and ending it with all that it started."""

import json
import os
import shutil
import signal
import sys
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, Full, Queue
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import psutil

from labkit._engine.language import Sentence
from labkit_tools.grading.sandbox import SETTINGS, Sandbox

MOST_MEMORY = 2 * 2**30  # bytes, for the kernel and all that it starts
WORKERS_MEMORY = 2**27  # bytes more, for the worker itself
MOST_PROCESSES = 20
LONGEST_MESSAGE = 2**23  # bytes
WAITING_FACTOR = 4  # idle time counts this many times less than processor time
LOOK_EVERY = 0.2  # seconds; measuring the processes costs milliseconds

CRASHED = Sentence("it crashed Python")
INTERFERED = Sentence("it interfered with the marking")


class KernelLost(Exception):
    """The worker cannot go on."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class Worker:
    """A running worker.py.

    `spent` is its processor time, plus a share of the time in which it did nothing. So time
    spent waiting on a busy machine counts too, but divided by `WAITING_FACTOR`.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self.spent = 0.0
        self._cancelled, self._closed = sandbox.cancelled, Event()
        self._folder = TemporaryDirectory(prefix="labkit-", ignore_cleanup_errors=True)
        for path in sandbox.files_to_copy:
            shutil.copy(path, self._folder.name)
        self._process = Popen(
            sandbox.command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            cwd=self._folder.name,
            env=os.environ | SETTINGS,
            start_new_session=True,
        )
        self._first = psutil.Process(self._process.pid)
        self._seen = {self._first}
        self._used: dict[psutil.Process, float] = {}
        self._next_look = time.monotonic() + LOOK_EVERY
        # Each pipe has a thread, since Windows cannot wait on a pipe with a time limit.
        self._requests: Queue[bytes] = Queue()
        self._lines: Queue[bytes] = Queue(8)
        for job in (self._write_requests, self._read_lines):
            Thread(target=job, daemon=True).start()

    def send(self, **request: Any) -> None:
        self._requests.put(json.dumps(request).encode() + b"\n")

    def listen(self) -> dict[str, Any]:
        """The next message, or {} if none comes soon. Raises KernelLost."""
        if self._cancelled.is_set():
            raise CancelledError
        if time.monotonic() >= self._next_look:
            self._look()
        try:
            line = self._lines.get(timeout=LOOK_EVERY)
        except Empty:
            return {}
        with suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(line), dict):
                return message
        raise KernelLost(INTERFERED if line else CRASHED)

    def close(self) -> None:
        self._closed.set()
        descendants = self._processes() - {self._first}
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        self._requests.put(b"")
        with suppress(TimeoutExpired):  # let bubblewrap collect its child, or a zombie may be left
            self._process.wait(1)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    def _processes(self) -> set[psutil.Process]:
        """The worker and its living descendants, including those whose parent has ended."""
        with suppress(psutil.Error):
            self._seen.update(self._first.children(recursive=True))
        self._seen = {process for process in self._seen if process.is_running()}
        return self._seen

    def _write_requests(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while request := self._requests.get():
                pipe.write(request)
                pipe.flush()

    def _read_lines(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            line = pipe.readline(LONGEST_MESSAGE)
            while not self._closed.is_set():
                with suppress(Full):
                    self._lines.put(line, timeout=LOOK_EVERY)
                    if not line:
                        break
                    line = pipe.readline(LONGEST_MESSAGE)

    def _look(self) -> None:
        """Bring `spent` up to date. Raise KernelLost if another limit has been passed."""
        processes, before, memory = self._processes(), sum(self._used.values()), 0
        for process in processes:
            with suppress(psutil.Error):
                self._used[process] = sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        self.spent += max(sum(self._used.values()) - before, LOOK_EVERY / WAITING_FACTOR)
        self._next_look = time.monotonic() + LOOK_EVERY
        if len(processes) > MOST_PROCESSES:
            raise KernelLost(Sentence("it started too many processes"))
        if memory > MOST_MEMORY + WORKERS_MEMORY:
            raise KernelLost(Sentence("it used too much memory"))
