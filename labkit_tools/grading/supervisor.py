"""Talking to a worker while watching what it uses, and ending it with all that it started."""

import json
import os
import secrets
import signal
import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import psutil

from labkit_tools.grading.sandbox import SETTINGS

MOST_MEMORY = 2**30  # bytes, for all of a submission's processes together
MOST_PROCESSES = 20
LONGEST_REPLY = 2**20  # bytes
WAITING_FACTOR = 4  # processor time is what counts, but mere waiting must end too
LOOK_EVERY = 0.2  # seconds; a look costs milliseconds, and most replies come sooner


class Worker:
    """A running worker.py. Setting `cancelled` makes it give up."""

    def __init__(self, command: list[str], cancelled: Event) -> None:
        self._cancelled = cancelled
        self._folder = TemporaryDirectory(prefix="labkit-", ignore_cleanup_errors=True)
        self._line = ThreadPoolExecutor(1)  # Windows cannot wait on a pipe with a time limit
        self._process = Popen(
            command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            cwd=self._folder.name,
            env=os.environ | SETTINGS,
            start_new_session=True,
        )
        self._first = psutil.Process(self._process.pid)
        self._seen = {self._first}

    def ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        """The reply, or ValueError with the reason that there is none."""
        token = secrets.token_hex(8)
        exchange = self._line.submit(self._exchange, request | {"token": token})
        given_up_at, used_before = time.monotonic() + seconds * WAITING_FACTOR, None
        while not wait([exchange], LOOK_EVERY).done:
            if self._cancelled.is_set():
                raise CancelledError
            used = self._processor_time()
            used_before = used if used_before is None else used_before
            if used - used_before > seconds or time.monotonic() > given_up_at:
                raise ValueError("it ran too long, and was stopped")
            if self._process.poll() is not None and not wait([exchange], 1).done:
                raise ValueError("it crashed Python")  # and a fork holds the pipe open
        if exchange.exception() or not exchange.result():
            raise ValueError("it crashed Python")
        with suppress(ValueError, RecursionError):
            reply = json.loads(exchange.result())
            if isinstance(reply, dict) and reply.get("token") == token:
                return reply
        raise ValueError("it interfered with the marking")

    def _processes(self) -> set[psutil.Process]:
        """The worker and its living descendants, including those since orphaned."""
        with suppress(psutil.Error):
            self._seen.update(self._first.children(recursive=True))
        self._seen = {process for process in self._seen if process.is_running()}
        return self._seen

    def close(self) -> None:
        descendants = self._processes() - {self._first}
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        if descendants:  # let bubblewrap collect its child, or a zombie may be left
            with suppress(TimeoutExpired):
                self._process.wait(1)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._line.submit(self._process.__exit__, None, None, None)  # closes the pipes
        self._line.shutdown(wait=False)
        self._folder.cleanup()

    def _exchange(self, request: dict[str, Any]) -> bytes:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        return self._process.stdout.readline(LONGEST_REPLY)

    def _processor_time(self) -> float:
        """The seconds used so far. Raises ValueError if another limit has been passed."""
        processes, seconds, memory = self._processes(), 0.0, 0
        if len(processes) > MOST_PROCESSES:
            raise ValueError("it started too many processes")
        for process in processes:
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        if memory > MOST_MEMORY:
            raise ValueError(f"it used more than {MOST_MEMORY // 2**30} GB of memory")
        return seconds
