"""Marking a list of cells, and the answers that tests of marking share."""

import os

import psutil

from labkit_tools.grading import sandbox
from labkit_tools.grading.marking import Marker
from labkit_tools.grading.submissions import Submission

HEAD = "def distance(u, v):\n    "
DISTANCE = HEAD + "return np.sqrt(np.sum((np.array(u, float) - v) ** 2))\n"
SQUARED = HEAD + "return np.sum((np.array(u, float) - v) ** 2)\n"
STUB = HEAD + "raise NotImplementedError\n"
RETURN = "\n    return np.linalg.norm(np.array(u, float) - v)"
ACCURACY = "def accuracy(predicted, truth):\n    return np.mean(np.array(predicted) == truth)\n"
NEAREST = (
    "def nearest_center(x, centers):\n    return int(np.argmin([distance(x, c) for c in centers]))"
)
SLEEPER = (
    "import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)',"
    f" 'sleeper-of-{os.getpid()}'], start_new_session=True)"
)


def mark(*cells, inside=None, private=None):
    marker = Marker(inside or sandbox.trusted(), private or {})
    return marker.mark(Submission("a.ipynb", list(cells)))


def right(marked):
    return {name for name, result in marked.results.items() if result.verdict.passed}


def notes(marked):
    """Those on the notebook and on its exercises."""
    on_answers = [note for result in marked.results.values() for note in result.notes]
    return " | ".join(marked.notes + on_answers)


def sleepers():
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return [command for command in commands if "sleeper-of-" + str(os.getpid()) in command]
