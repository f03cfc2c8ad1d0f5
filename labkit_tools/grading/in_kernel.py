"""IPython's kernel, with a journal of what the notebook does. Students' code runs here.

The journal is a file, so that its last line survives a crash. Each line holds one of:

    line        the line of the cell at which a statement begins
    error       why the cell ended early
    defined     the names of exercises that now hold a function
    examining   the exercise that the checker has begun, or null when it has finished
    checked     an exercise, with the `verdict` of its `check`
    answer      the value of an expression such as `recorder.judge("distance")`
"""

import base64
import inspect
import json
import os
import pickle
import pkgutil
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from unittest.mock import MagicMock

from ipykernel.kernelapp import IPKernelApp

import labkit
from labkit._engine.language import Sentence
from labkit.checker import commands
from labkit.checker.declaration import Exercise, Function
from labkit.checker.judge import examine, students_own
from labkit.checker.registry import all_exercises
from labkit.checker.verdict import Verdict
from labkit_tools.grading.replies import pack_value, pack_verdict
from labkit_tools.grading.results import unchecked

# A lesson's first cell imports these. An exam's notebook may have no such cell.
FIRST_LINES = "import numpy as np, labkit\nfrom labkit import check, hint, plots, use, widgets"


class Recorder:
    """Writes the journal. Its public methods are what the marking may ask of the kernel."""

    def __init__(self, shell: Any, journal: Path, other_names: list[str]) -> None:
        self._shell, self._journal = shell, journal.open("a", encoding="ascii")
        self._names = [*all_exercises(), *other_names]
        self._functions: dict[str, Function] = {}  # the last one under each of those names
        self._lines_to_skip: list[int] = []
        self._to_disable: dict[str, str] = {}
        self._disabled: dict[Function, str] = {}  # each with the reason
        self._examining = False
        self._run_statement, shell.run_code = shell.run_code, self._run_code
        shell.events.register("post_run_cell", self._after_cell)
        vars(commands)["examine"] = self._examine  # every verdict in the notebook passes here

    def leave_out(self, lines: list[int], exercises: dict[str, str]) -> None:
        """In the next cell, skip what made an earlier kernel crash."""
        self._lines_to_skip, self._to_disable = lines, exercises

    def judge(self, name: str, diagnose: bool, crashed: dict[str, str]) -> None:
        for other, reason in crashed.items():
            self._disable(self._functions[other], reason)
        verdict = self._examine(all_exercises()[name], self._functions[name], diagnose=diagnose)
        self._write(answer=pack_verdict(verdict))

    def lend_model(self, name: str, source: str) -> None:
        """Give a report's exercise its model answer, in place of recorded results."""
        model = all_exercises()[name].model
        exec(compile(source, model.__code__.co_filename, "exec"), model.__globals__)
        model.__code__ = model.__globals__[name].__code__

    def call(self, name: str, pickled_arguments: str) -> None:
        """The answer is the function's result with the arguments as it left them, or its error."""
        arguments = pickle.loads(base64.b64decode(pickled_arguments))
        try:
            result = self._functions[name](*arguments)
        except BaseException as error:  # `exit()` too
            self._write(answer={"error": _described(error)})
        else:
            # The contest's arguments are large and not needed afterwards, so they are not sent.
            after = arguments if name != "recognize" else ()
            self._write(answer={"result": pack_value(result), "arguments": pack_value(after)})

    async def _run_code(self, code: CodeType, result: Any = None, **options: Any) -> bool:
        """IPython calls this for each statement of a cell, and ends the cell if it gives True."""
        line = next((line for *_, line in code.co_lines() if line), 0)
        if line in self._lines_to_skip:
            return False
        self._write(line=line)
        failed = await self._run_statement(code, result, **options)
        if failed and isinstance(result.error_in_exec, KeyboardInterrupt | MemoryError):
            self._write(error=_described(result.error_in_exec))
            result.error_in_exec = None
            return False  # the marking's limits stopped it, so the rest of the cell still runs
        return bool(failed)

    def _after_cell(self, result: Any) -> None:
        self.leave_out([], {})
        if isinstance(error := result.error_before_exec or result.error_in_exec, SyntaxError):
            self._write(line=error.lineno or 1)
        if error is not None:
            self._write(error=_described(error))
        found = {name: self._shell.user_ns.get(name) for name in self._names}
        self._functions |= {name: value for name, value in found.items() if callable(value)}
        self._write(defined=list(self._functions))

    def _examine(self, exercise: Exercise, function: Function, **options: Any) -> Verdict:
        if self._examining:  # the function that is being examined calls `use` or `check` itself
            return examine(exercise, function, **options)
        name, function = exercise.name, students_own(function)
        self._functions[name] = function
        if name in self._to_disable:
            self._disable(function, self._to_disable[name])
        self._write(examining=name)
        self._examining = True
        try:
            reason = self._disabled.get(function)
            verdict = (
                unchecked(name, Sentence(reason))
                if reason
                else examine(exercise, function, **options)
            )
        finally:
            self._examining = False
        self._write(examining=None)
        callers = [frame.f_code for frame, _ in traceback.walk_stack(inspect.currentframe())]
        if commands.check.__code__ in callers:  # and not `use` or `progress`
            self._write(checked=name, verdict=pack_verdict(verdict))
        return verdict

    def _disable(self, function: Function, reason: str) -> None:
        """Make `function` raise an error, or every answer that calls it would crash the kernel."""
        self._disabled[function] = reason
        with suppress(AttributeError, ValueError):
            function.__code__ = _raise_at_once.__code__

    def _write(self, **entry: Any) -> None:
        print(json.dumps(entry), file=self._journal, flush=True)


def _raise_at_once(*arguments: Any, **named: Any) -> None:
    raise RuntimeError("this function had to be stopped")


def _described(error: BaseException) -> str:
    text = ""
    with suppress(Exception):  # even its message is the student's code
        text = str(error)
        if isinstance(error, SyntaxError):
            text = f"{error.msg}, at `{(error.text or '').strip()}`"
    return f"{type(error).__name__} ({text[:150]})".removesuffix(" ()")


def _switch_off(package: str) -> None:
    """Make each function of labkit.plots or labkit.widgets do nothing."""
    folder = Path(labkit.__path__[0], package)
    modules = [f".{module.name}" for module in pkgutil.iter_modules([str(folder)])]
    for name in ["", *modules]:
        sys.modules[f"labkit.{package}{name}"] = module = ModuleType(f"labkit.{package}{name}")
        vars(module)["__getattr__"] = MagicMock().__getattr__
    setattr(labkit, package, sys.modules[f"labkit.{package}"])


def _without_private_models(private: list[str]) -> Callable[[Function], Function]:
    """`use`, for a notebook whose private exercises have no model answer here."""

    def use(function: Function) -> Function:
        is_private = getattr(function, "__name__", "") in private
        return function if is_private else commands.use(function)

    return use


def _slow_down_forks() -> None:
    """Limit a forked process, so that the supervisor can stop `while True: os.fork()`."""
    import resource

    os.nice(19)
    resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))


def main() -> None:
    folder = Path(os.environ["IPYTHONDIR"])
    settings = json.loads((folder / "settings").read_text())
    for package in settings["switched_off"]:
        _switch_off(package)
    for name in settings["empty_modules"]:  # where students have such a file, they import it
        sys.modules.setdefault(name, ModuleType(name))
    if settings["private"]:
        vars(labkit)["use"] = _without_private_models(settings["private"])
    if sys.platform == "linux":
        os.register_at_fork(after_in_child=_slow_down_forks)

    app: Any = IPKernelApp.instance()
    app.initialize([*sys.argv[1:], "--HistoryManager.enabled=False", "--xmode=Minimal"])
    app.shell.ask_exit = lambda: None  # `exit()` would end the kernel during some later cell
    app.shell.ex(FIRST_LINES)
    sys.modules["marking"] = marking = ModuleType("marking")
    other_names = [*settings["private"], "recognize"]
    vars(marking)["recorder"] = Recorder(app.shell, folder / "journal", other_names)
    app.start()


if __name__ == "__main__":
    main()
