"""Restart and Run All, going on past errors, in a kernel inside the sandbox.

A statement that runs too long is interrupted. If the kernel is lost, a new one runs the notebook
again from the top, without the statement or the answer that was at fault.
"""

import base64
import pickle
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Self

from labkit._engine.language import Sentence
from labkit.checker.verdict import Verdict
from labkit_tools.grading.cell_outputs import Output, add_output
from labkit_tools.grading.replies import MALFORMED, text, unpack_value, unpack_verdict
from labkit_tools.grading.sandbox import Sandbox
from labkit_tools.grading.supervisor import INTERFERED, KernelLost, Worker

# Seconds of processor time.
START_SECONDS = 60.0
SECONDS_TO_STOP = 2.0  # after an interruption, before the kernel is given up
HURRIED_SECONDS = 5.0  # for each statement, once the notebook has used up its time
# A notebook's time is this many times a statement's. At twice as much, no further cell is run.
NOTEBOOK_FACTOR = 5
MOST_KERNELS = 20
MOST_SHOWN = 15_000_000  # characters of outputs, where a picture's byte takes 4/3

TOO_LONG = Sentence("it ran too long and was stopped")
NOT_STARTED = Sentence("not marked: Python stopped before it ran any cell")
UNFINISHED = Sentence("it could not be run to its end, so later answers may be unmarked")


class Run:
    """One notebook's code `cells`, each statement of which may take `seconds`.

    `settings` are those of in_kernel.py. Cells are numbered from 0, and lines from 1.
    """

    def __init__(
        self, sandbox: Sandbox, cells: list[str], seconds: float, settings: dict[str, Any]
    ) -> None:
        self.defined: set[str] = set()
        self.checked: dict[str, Verdict] = {}  # what the last `check` of each exercise said
        self.errors: dict[tuple[int, int], str] = {}  # by cell and line
        self.outputs: dict[int, list[Output]] = {}
        self.problem = ""  # with the notebook as a whole
        self._sandbox, self._cells = sandbox, cells
        self._seconds, self._settings = seconds, settings
        self._worker: Worker | None = None
        self._n_kernels, self._spent_earlier = 0, 0.0
        self._cell = self._n_wanted = self._line = 0
        self._examining: str | None = None
        self._stopped_lines: dict[int, list[int]] = defaultdict(list)  # by cell; 0 is all of it
        self._stopped_answers: dict[int, dict[str, str]] = defaultdict(dict)  # and the reasons

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def run_cells(self, count: int) -> None:
        """Go on until the first `count` cells have been run."""
        self._n_wanted = count
        while self._n_kernels < MOST_KERNELS or self._worker:
            try:
                if not self._worker:
                    self._start()
                while self._cell < count:
                    if self._spent > 2 * NOTEBOOK_FACTOR * self._seconds:
                        self.problem = UNFINISHED
                        break
                    self._run_cell()
                return
            except KernelLost as lost:
                if self._cell >= 0:
                    self._leave_out(lost.reason)
                elif self._n_kernels > 1 and not self.outputs:  # the second try, too
                    self.problem, self._n_kernels = NOT_STARTED, MOST_KERNELS
                self._close()
        self.problem = self.problem or UNFINISHED

    def judge(self, name: str, diagnose: bool, crashed: dict[str, str]) -> Verdict:
        """The checker's verdict on a function as the notebook has left it. Raises KernelLost."""
        request = f"judge({name!r}, {diagnose}, {crashed!r})"
        return self._ask(request, self._seconds, lambda data: unpack_verdict(name, data))

    def lend_model(self, name: str, source: str) -> None:
        """Raises KernelLost."""
        self._ask(f"lend_model({name!r}, {source!r})", START_SECONDS, lambda _: None)

    def call(self, name: str, arguments: tuple[Any, ...], seconds: float) -> dict[str, Any]:
        """The function's "result" and its "arguments" afterwards, or its "error".

        Raises KernelLost.
        """

        def unpack(data: Any) -> dict[str, Any]:
            if "error" in data:
                return {"error": text(data["error"])}
            return {key: unpack_value(data[key]) for key in ("result", "arguments")}

        pickled = base64.b64encode(pickle.dumps(arguments)).decode()
        return self._ask(f"call({name!r}, {pickled!r})", seconds, unpack)

    @property
    def _spent(self) -> float:
        return self._spent_earlier + (self._worker.spent if self._worker else 0)

    def _start(self) -> None:
        self._worker, self._cell = Worker(self._sandbox), -1
        self._n_kernels += 1
        self._request(self._settings, START_SECONDS)
        self._cell = 0

    def _close(self) -> None:
        if self._worker:
            self._spent_earlier = self._spent
            self._worker.close()
        self._worker = None

    def _run_cell(self) -> None:
        lines, answers = self._stopped_lines[self._cell], self._stopped_answers[self._cell]
        self._line, self._examining, self.outputs[self._cell] = 0, None, []
        if 0 not in lines:
            if lines or answers:
                self._request(_expression(f"leave_out({lines}, {answers})"), START_SECONDS)
            in_time = self._spent < NOTEBOOK_FACTOR * self._seconds
            seconds = self._seconds if in_time else min(self._seconds, HURRIED_SECONDS)
            self._request({"cell": self._cells[self._cell]}, seconds)
        self._cell += 1

    def _leave_out(self, reason: str) -> None:
        """Remember what is running, so that no later kernel runs it."""
        if self._examining and self._examining not in self._stopped_answers[self._cell]:
            self._stopped_answers[self._cell][self._examining] = reason
        else:
            self._stopped_lines[self._cell].append(self._line)
            self.errors[self._cell, self._line] = reason

    def _ask(self, request: str, seconds: float, unpack: Callable[[Any], Any]) -> Any:
        if not self._worker:
            self.run_cells(self._n_wanted)
        try:
            return unpack(self._request(_expression(request), seconds))
        except (KernelLost, *MALFORMED) as error:
            self._close()
            raise error if isinstance(error, KernelLost) else KernelLost(INTERFERED) from None

    def _request(self, request: dict[str, Any], seconds: float) -> Any:
        """Record the worker's messages until it is done. Return the answer among them."""
        if not (worker := self._worker):
            raise KernelLost(UNFINISHED)
        worker.send(**request)
        limit, interrupted, answer = worker.spent + seconds, False, None
        lines_seen: set[int] = set()
        while not (message := worker.listen()).get("done"):
            answer = message.get("answer", answer)
            if "cell" in request:
                try:
                    self._record(message)
                except MALFORMED:
                    raise KernelLost(INTERFERED) from None
                if (
                    self._line not in lines_seen
                    and len(lines_seen) <= request["cell"].count("\n") + 1
                ):
                    lines_seen.add(self._line)  # each statement has its own time
                    limit, interrupted = worker.spent + seconds, False
            if worker.spent > limit:
                if interrupted or "cell" not in request or self._examining:
                    raise KernelLost(TOO_LONG)
                self._leave_out(TOO_LONG)
                worker.send(interrupt=True)
                limit, interrupted = worker.spent + SECONDS_TO_STOP, True
        return answer

    def _record(self, message: dict[str, Any]) -> None:
        self._line = int(message.get("line", self._line))
        self.defined.update(map(text, message.get("defined", [])[:1000]))
        if "examining" in message:
            self._examining = message["examining"] and text(message["examining"])
        if "error" in message:
            self.errors.setdefault((self._cell, self._line), text(message["error"]))
        if "checked" in message and len(self.checked) < 1000:
            name = text(message["checked"])
            self.checked[name] = unpack_verdict(name, message["verdict"])
        if "output" in message:
            shown = (each for outputs in self.outputs.values() for each in outputs)
            if sum(len(each.text) + len(each.address) for each in shown) < MOST_SHOWN:
                add_output(self.outputs[self._cell], message["output"])


def _expression(request: str) -> dict[str, str]:
    return {"expression": f"__import__('marking').recorder.{request}"}
