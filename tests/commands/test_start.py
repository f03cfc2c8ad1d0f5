"""start.py with a real venv and the real pip, on a tiny course whose packages are made here."""

import ast
import os
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import packaging
import pytest

from labkit_tools import installation

COURSE = Path(__file__).parents[2]
PROJECT = """\
[project]
dependencies = ["packaging", "pencil>=1", "absent; python_version < '3'"]
optional-dependencies = {demo = ["projector"], site = ["lead"]}
"""


def write_wheel(folder, name, version=1, needs=(), files=None):
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    records = {
        "METADATA": about + "".join(f"Requires-Dist: {need}\n" for need in needs),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in (files or {f"{name}.py": f"version = {version}"}).items():
            wheel.writestr(path, text)
        for path, text in records.items():
            wheel.writestr(f"{name}-{version}.dist-info/{path}", text)


class Course:
    """A folder with start.py. Its command prints its arguments and where labkit came from."""

    def __init__(self, root):
        self.folder, self.wheels = root / "Hélène Álvarez/digits course", root / "wheels"
        for folder in (self.folder / "labkit", self.folder / "labkit_tools", self.wheels):
            folder.mkdir(parents=True)
            (folder / "__init__.py").touch()
        for name in ("start.py", "labkit_tools/installation.py"):
            shutil.copy(COURSE / name, self.folder / name)
        (self.folder / "pyproject.toml").write_text(PROJECT)
        (self.folder / "labkit_tools/__main__.py").write_text(
            "import sys, labkit, lead, pencil; print(ascii([labkit.__file__, *sys.argv[1:]]))"
        )
        real = Path(packaging.__file__).parent
        files = {p.relative_to(real.parent).as_posix(): p.read_bytes() for p in real.rglob("*.py")}
        write_wheel(self.wheels, "packaging", files=files)
        write_wheel(self.wheels, "pencil", needs=["lead", "absent; extra == 'colour'"])
        write_wheel(self.wheels, "lead")

    def start(self, *arguments, online=False):
        ours = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "PYTHON"))}
        ours |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1"}
        ours |= {"PIP_FIND_LINKS": self.wheels.as_uri()} if online else {}
        command = [sys.executable, self.folder / "start.py", *arguments]
        return subprocess.run(
            command, cwd=self.wheels, env=ours, capture_output=True, errors="replace"
        )

    def works_without_pip(self, *arguments):
        said = ascii([str(self.folder / "labkit/__init__.py"), *arguments])
        done = self.start(*arguments)
        assert (done.returncode, done.stdout.strip()) == (0, said), done.stderr

    def find(self, pattern):
        return next(self.folder.glob(f".venv/**/site-packages/{pattern}"))


@pytest.fixture(scope="module")
def course():
    """Installed at the second attempt. Each test leaves it working."""
    with TemporaryDirectory() as root:  # on Windows, start.py would find pytest's own too long
        course = Course(Path(root).resolve())
        assert "run the same command" in course.start("copy").stderr
        done = course.start("copy", online=True)
        assert done.returncode == 0, done.stderr
        yield course


@pytest.mark.slow
def test_a_failed_extra_costs_nothing(course):
    failed = course.start("demo", "03")
    assert (failed.returncode, "run the same command" in failed.stderr) == (1, True)
    course.works_without_pip("copy", "here")


def test_pip_is_not_run_if_all_is_there(course):
    (course.folder / "pyproject.toml").write_text(f"{PROJECT}# updated")
    course.works_without_pip("site")


def test_options_alone_are_for_jupyterlab(course):
    said = ast.literal_eval(course.start("--port", "9000").stdout)
    assert said[1:] == ["lab", str(course.folder / "my-work"), "--port", "9000"]


def test_the_folder_can_be_moved_and_moved_back(course):
    for place in (course.folder.with_name("elsewhere"), course.folder):
        course.folder = course.folder.rename(place)
        course.works_without_pip("copy")


def test_any_kernel_of_the_environment_finds_the_course_itself_with_no_pth_file(course):
    for path in course.folder.rglob("*.pth"):
        path.unlink()
    (course.folder / "labkit/edited.py").write_text("print('just written')")
    python = course.folder / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    said = subprocess.check_output([python, "-I", "-c", "import labkit.edited"], cwd=course.wheels)
    assert said.strip() == b"just written"


def test_a_half_written_package_is_installed_again(course):
    course.find("lead.py").write_text("version =")
    course.find("lead-1.dist-info/INSTALLER").unlink()
    assert course.start("copy", online=True).returncode == 0


def test_an_update_gets_the_newer_package_that_it_needs(course):
    write_wheel(course.wheels, "pencil", 2, needs=["lead"])
    (course.folder / "pyproject.toml").write_text(PROJECT.replace(">=1", ">=2"))
    assert course.start("copy", online=True).returncode == 0
    assert course.find("pencil.py").read_text() == "version = 2"


def test_the_packages_outlive_the_python_that_installed_them(course):
    if os.name == "nt":
        (course.folder / ".venv/Scripts/python.exe").unlink()
    for link in course.folder.glob(".venv/bin/python*"):
        link.unlink()
        link.symlink_to(course.folder / "uninstalled")
    course.works_without_pip("copy")


def test_a_path_too_long_for_windows_is_refused_before_pip_runs(monkeypatch):
    monkeypatch.setattr(installation, "COURSE", Path("x" * 96))
    monkeypatch.setattr(installation, "_paths_are_limited", lambda: True)
    monkeypatch.setattr(installation, "subprocess", None)
    with pytest.raises(SystemExit, match="96 characters.*\n.*Move the folder"):
        installation._install([])


def test_an_old_python_is_told_so(monkeypatch):
    ast.parse((COURSE / "start.py").read_text(), feature_version=(3, 4))
    with pytest.raises(SystemExit) as stop, monkeypatch.context() as old:
        old.setattr(sys, "version_info", (3, 9, 1))
        runpy.run_path(str(COURSE / "start.py"))
    assert "3.11 or newer, and this is Python 3.9" in str(stop.value)
