"""start.py, and the copying of lessons."""

import ast
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from labkit.paths import COURSE, NOTEBOOKS
from labkit_tools.cli import main
from labkit_tools.lessons import lesson_files


def test_copy_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "mes leçons/été"
    assert main(["copy", str(folder)]) == 0
    assert [path.name for path in lesson_files(folder)] == [p.name for p in lesson_files(NOTEBOOKS)]
    (folder / "03_pca.ipynb").write_text("my work")
    (folder / "02_overlap_rate.ipynb").unlink()
    for options in ([], ["--fresh", "03"], ["--fresh", "3"], ["--solutions"]):
        assert main(["copy", str(folder), *options]) == 0
    assert (folder / "03_pca.ipynb").read_text() == "my work"
    assert (folder / "02_overlap_rate.ipynb").exists()
    assert (folder / "solutions/03_pca.ipynb").exists()
    for name in ("03_pca_fresh.ipynb", "03_pca_fresh2.ipynb"):
        assert (folder / name).read_bytes() == (NOTEBOOKS / "03_pca.ipynb").read_bytes()
    assert main(["copy", str(folder), "--fresh", "42"]) == 1
    assert "03_pca" in capsys.readouterr().err


def test_lab_passes_options_on_and_leaves_the_token_and_the_address_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launch := Mock())
    monkeypatch.chdir(tmp_path)
    assert main(["lab", "--port", "9000"]) == 0
    assert launch.call_args.args[0] == [
        f"--ServerApp.root_dir={tmp_path.resolve() / 'my-work'}",
        "--LabApp.default_url=/lab/tree/00_start_here.ipynb",
        "--port",
        "9000",
    ]


class Start:
    """Runs a copy of start.py, with its subprocesses recorded in place of run."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        for name in ("start.py", "pyproject.toml"):
            shutil.copy(COURSE / name, folder)
        monkeypatch.setattr("signal.signal", Mock())

    def __call__(self, *arguments, interrupt=False):
        steps = []

        def check_call(command, **_):
            steps.append("clear" if "--clear" in command else command[2])
            if "--clear" in command:
                shutil.rmtree(command[-1], ignore_errors=True)
                for python in (
                    Path(command[-1], "bin/python"),
                    Path(command[-1], "Scripts/python.exe"),
                ):
                    python.parent.mkdir(parents=True)
                    python.touch()
            if interrupt and "pip" in command:
                raise KeyboardInterrupt

        self.monkeypatch.setattr(subprocess, "check_call", check_call)
        self.monkeypatch.setattr(subprocess, "Popen", lambda c, **_: steps.append(c[2]) or Mock())
        self.monkeypatch.setattr(sys, "argv", ["start.py", *arguments])
        with pytest.raises(SystemExit) as self.stop:
            runpy.run_path(str(self.folder / "start.py"))
        return steps


def test_start_installs_once_and_recovers_from_an_interruption(tmp_path, monkeypatch):
    start = Start(tmp_path, monkeypatch)
    assert start(interrupt=True) == ["clear", "venv", "pip"]
    assert "Run the same command" in str(start.stop.value)
    assert start() == ["clear", "venv", "pip", "labkit_tools"]
    assert start() == ["labkit_tools"]
    assert start("test") == ["pip", "pytest"]
    assert start("test") == ["pytest"]
    (tmp_path / "pyproject.toml").write_text("# updated")
    assert start() == ["pip", "labkit_tools"]


def test_an_old_python_is_told_so(tmp_path, monkeypatch):
    start = Start(tmp_path, monkeypatch)
    ast.parse((COURSE / "start.py").read_text(), feature_version=(3, 4))
    with monkeypatch.context() as old:
        old.setattr(sys, "version_info", (3, 9, 1))
        assert start() == []
    assert "3.11 or newer, and this is Python 3.9" in str(start.stop.value)
