"""Set the course up in .venv on first use, then run it.

    python start.py            open the lessons in JupyterLab
    python start.py test       run the tests
    python start.py COMMAND    any other labkit command, such as demo, grade or copy

This file keeps to old syntax, so that an old Python gets as far as being told so.
"""

import sys

if sys.version_info < (3, 11):
    sys.exit(
        "This course needs Python 3.11 or newer, and this is Python %d.%d.\n"
        "Install a newer one from https://www.python.org/downloads/ and run start.py with it."
        % sys.version_info[:2]
    )

import os
import signal
import subprocess
import venv
from pathlib import Path

EXTRAS_FOR = {"test": ["test"], "demo": ["demo"], "site": ["site"]}

course = Path(__file__).resolve().parent
environment = course.joinpath(".venv")
settings = environment.joinpath("pyvenv.cfg")
python = str(environment.joinpath("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def environment_starts() -> bool:
    try:
        return settings.exists() and subprocess.call([python, "-I", "-c", ""]) == 0
    except OSError:
        return False


def make_environment() -> None:
    """Make .venv, or give it this Python in place of one that is gone."""
    version = b"version = %d.%d." % sys.version_info[:2]
    packages_fit = settings.exists() and version in settings.read_bytes()
    for link in environment.glob("bin/python*"):
        link.unlink()
    venv.create(environment, clear=not packages_fit, symlinks=os.name != "nt")


def run(*command: str, folder: "Path | None" = None) -> None:
    """Run .venv's Python, and stop here if it fails."""
    child = subprocess.Popen((python,) + command, cwd=folder)
    on_ctrl_c = signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is the child's to answer
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    if child.wait():
        sys.exit(child.returncode)
    signal.signal(signal.SIGINT, on_ctrl_c)  # or the next child would ignore it too


arguments = sys.argv[1:]
if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
    arguments = ["lab", str(course.joinpath("my-work"))] + arguments

if not environment_starts():
    try:
        make_environment()
    except (OSError, ValueError) as error:
        sys.exit("%s\nMove the course to another folder, and run start.py there." % error)
run("-I", str(course.joinpath("labkit_tools/installation.py")), *EXTRAS_FOR.get(arguments[0], []))
if arguments[0] == "test":
    run("-m", "pytest", "-n", "2", *arguments[1:], folder=course)
else:
    run("-P", "-m", "labkit_tools", *arguments)
