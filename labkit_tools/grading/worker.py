"""The process that starts a notebook's kernel and talks to it. Both are inside the sandbox.

It reads lines of JSON. The first holds the settings of in_kernel.py. Each later one is

    {"cell": code}          to run, as Run All would
    {"expression": code}    to evaluate, leaving no trace in the notebook
    {"interrupt": true}     to stop either

It writes lines of JSON too: each {"output": ...} of a cell, each line of the kernel's journal (see
in_kernel.py), and {"done": true} when the kernel is ready for more. It ends when the kernel dies.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from subprocess import DEVNULL
from threading import Thread
from typing import Any, TextIO

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager

FOLDER = Path(".marking")  # relative, since a socket's path may have only about 100 bytes
LONGEST_OUTPUT = 3_000_000  # characters of one picture or text
LOOK_EVERY = 0.05  # seconds


class ThisPython(KernelSpecManager):
    """IPython's kernel with this Python, whatever kernels the computer has."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        python = [sys.executable, "-P", *["-S"] * sys.flags.no_site]
        launch = ["-m", "labkit_tools.grading.in_kernel", "-f", "{connection_file}"]
        return KernelSpec(argv=python + launch, language="python")


def main() -> None:
    if not (settings := sys.stdin.readline()):  # sandbox.py only wants to know that this starts
        return
    _set_limits()
    FOLDER.mkdir()
    (FOLDER / "settings").write_text(settings)
    (FOLDER / "journal").touch()
    manager = KernelManager(kernel_spec_manager=ThisPython(), connection_file=f"{FOLDER}/kernel")
    if os.name == "posix":  # any account on the computer could listen to a TCP port
        manager.transport, manager.ip = "ipc", f"{FOLDER}/socket"
    settings_of_ipython = {"IPYTHONDIR": str(FOLDER.resolve())}  # not the instructor's own
    manager.start_kernel(env=os.environ | settings_of_ipython, stdout=DEVNULL, stderr=DEVNULL)
    client = manager.client()
    client.start_channels(hb=False)
    client.wait_for_ready()
    _tell({"done": True})

    requests: Queue[dict[str, Any]] = Queue()
    Thread(target=_read_requests, args=[requests, manager], daemon=True).start()
    with (FOLDER / "journal").open(encoding="ascii", errors="replace") as journal:
        while _relay(_send(requests.get(), client), client, manager, journal):
            _tell({"done": True})
    os._exit(1)


def _read_requests(requests: "Queue[dict[str, Any]]", manager: KernelManager) -> None:
    for request in map(json.loads, sys.stdin):
        if "interrupt" in request:
            manager.interrupt_kernel()
        else:
            requests.put(request)
    os._exit(0)  # the marking is over, and the kernel ends with its parent


def _send(request: dict[str, Any], client: BlockingKernelClient) -> str:
    options = {"allow_stdin": False, "stop_on_error": False}
    if "cell" in request:
        return client.execute(request["cell"], **options)
    return client.execute("", silent=True, user_expressions={"": request["expression"]}, **options)


def _relay(
    sent: str, client: BlockingKernelClient, manager: KernelManager, journal: TextIO
) -> bool:
    """Pass on all that comes of the request with this id. Return False if the kernel dies."""
    alive, finished = True, False
    while alive and not finished:
        try:
            message = client.get_iopub_msg(timeout=LOOK_EVERY)
        except Empty:
            alive = manager.is_alive()
        else:
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") == sent:
                finished = content.get("execution_state") == "idle"
                if kind in ("stream", "display_data", "execute_result", "error"):
                    _tell({"output": _shortened(content) | {"output_type": kind}})
        print(journal.read(), end="", flush=True)
    return alive


def _shortened(content: dict[str, Any]) -> dict[str, Any]:
    """The parts of an output that a page can show."""
    data = {
        kind: value[:LONGEST_OUTPUT] if kind.startswith(("image/", "text/")) else ""
        for kind, value in content.get("data", {}).items()
    }
    if "image/png" in data:
        data.pop("text/html", None)  # the same picture again
    return content | {"data": data, "text": content.get("text", "")[:10_000], "traceback": []}


def _tell(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


def _set_limits() -> None:
    """Set limits that Linux enforces, even between the supervisor's checks or without them."""
    if sys.platform == "linux":
        import resource

        limits = {resource.RLIMIT_DATA: 4 * 2**30, resource.RLIMIT_FSIZE: 2**26}
        limits |= {resource.RLIMIT_CPU: 3600, resource.RLIMIT_CORE: 0}
        for kind, most in limits.items():
            with suppress(ValueError):  # this computer's own limit is lower still
                resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    main()
