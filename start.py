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

import hashlib
import os
import signal
import subprocess
from pathlib import Path

EXTRA_FOR = {"test": "test", "build": "test", "demo": "demo", "site": "site"}

course = Path(__file__).resolve().parent
environment = course.joinpath(".venv")
python = str(environment.joinpath("Scripts/python.exe" if os.name == "nt" else "bin/python"))
unfinished = environment.joinpath("unfinished")

arguments = sys.argv[1:]
if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
    arguments = ["lab", str(course.joinpath("my-work"))] + arguments
extra = EXTRA_FOR.get(arguments[0])

# One receipt for each finished installation. Moving or updating the course changes its name.
recipe = os.fsencode(course) + course.joinpath("pyproject.toml").read_bytes()
receipt = environment.joinpath("installed-%s-%s" % (extra, hashlib.sha256(recipe).hexdigest()[:12]))

broken = unfinished.exists() or not Path(python).exists()
if broken or not receipt.exists():
    print("Installing into .venv. This needs the internet, and a few minutes the first time.")
    steps = [[python, "-m", "pip", "install", "--editable", ".[%s]" % extra if extra else "."]]
    try:
        if broken:  # a package may be half written, so begin again
            subprocess.check_call(
                [sys.executable, "-m", "venv", "--clear", "--without-pip", environment]
            )
            steps.insert(0, [sys.executable, "-m", "venv", str(environment)])
        unfinished.touch()
        for step in steps:
            subprocess.check_call(step, cwd=course)
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit("\nThe installation did not finish. Run the same command to try again.")
    receipt.touch()
    unfinished.unlink()

if arguments[0] == "test":
    child = subprocess.Popen([python, "-m", "pytest", "-n", "2"] + arguments[1:], cwd=course)
else:
    child = subprocess.Popen([python, "-m", "labkit_tools"] + arguments)
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the child's to answer
signal.signal(signal.SIGTERM, lambda *_: child.terminate())
sys.exit(child.wait())
