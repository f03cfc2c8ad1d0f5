"""A first cell that installs the course, for a service such as Colab that starts without it."""

import re

import nbformat

from labkit._engine.language import say

CODE = """\
# {purpose}
import importlib.util
import subprocess
import sys

if importlib.util.find_spec("labkit") is None:
    course_url = {url!r}
    pip_command = [sys.executable, "-m", "pip", "install", "--quiet", course_url]
    if "google.colab" in sys.modules:
        pip_command.append("pillow-heif<1.9")  # {why_older}
    pip_run = subprocess.run(pip_command, capture_output=True, text=True)
    if pip_run.returncode:
        raise RuntimeError({failure!r} + "\\n" + pip_run.stderr)
    importlib.invalidate_caches()
print({success!r})"""


def install_code(url: str) -> str:
    return CODE.format(
        url=url,
        purpose=say(
            "This cell installs the course if it is missing. "
            "Run it first, each time you open the lesson."
        ),
        why_older=say("a later one would replace Colab's own Pillow"),
        failure=say("The course was not installed."),
        success=say("The course is installed."),
    )


def with_install_cell(lesson: bytes, url: str) -> bytes:
    """The notebook file `lesson`, beginning with a cell that installs the course from `url`."""
    if not re.fullmatch(r"(git\+)?(https?|file)://\S+", url):
        raise ValueError(
            f"{url!r} is not a URL that pip can install from. Give one with no spaces, such as "
            "git+https://example.org/you/digits.git or https://example.org/digits.zip."
        )
    notebook = nbformat.reads(lesson.decode(), as_version=4)
    cell = nbformat.v4.new_code_cell(install_code(url), id="install")
    cell.metadata.deletable = False
    notebook.cells.insert(0, cell)
    return f"{nbformat.writes(notebook)}\n".encode()
