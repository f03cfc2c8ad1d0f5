"""What Google Colab needs: its packages left alone, and no widget changed from a thread."""

import sys
import threading
import time
import tomllib
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import ipywidgets
import pytest
from packaging.requirements import Requirement

from labkit import widgets
from labkit_tools.install_cell import install_code

TESTS = Path(__file__).parents[1]


def test_pip_has_no_reason_to_replace_a_package_of_colabs():
    lines = (TESTS / "colab-versions.txt").read_text(encoding="utf-8").splitlines()
    installed = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((TESTS.parent / "pyproject.toml").read_text(encoding="utf-8"))
    needs = map(Requirement, project["project"]["dependencies"])
    admitted = {n.name: installed[n.name] in n.specifier for n in needs if n.name in installed}
    assert {"ipython", "ipywidgets"} <= set(admitted)
    assert [name for name in admitted if not admitted[name]] == []


@pytest.mark.parametrize("on_colab", [True, False])
def test_only_colab_gets_an_older_pillow_heif(on_colab, monkeypatch):
    run = Mock(return_value=Mock(returncode=0))
    monkeypatch.setattr("subprocess.run", run)
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    if on_colab:
        monkeypatch.setitem(sys.modules, "google.colab", Mock())
    exec(install_code("file:///course"), {})
    assert ("pillow-heif<1.9" in run.call_args.args[0]) == on_colab


@pytest.fixture
def senders(monkeypatch):
    """The threads that have changed a widget. A request to hurry is lost, as on Colab."""
    threads, notify = set(), ipywidgets.Widget.notify_change
    monkeypatch.setattr("labkit.widgets.clock.Clock.hurry", lambda *_: None)

    def note(widget, change):
        threads.add(threading.current_thread())
        notify(widget, change)

    monkeypatch.setattr(ipywidgets.Widget, "notify_change", note)
    return threads


def be_the_browser(explorer):
    while explorer.clock.alarm is not None:
        time.sleep(0.001)
        explorer.clock.tick()


@pytest.mark.parametrize("name", widgets.__all__)
def test_the_last_frame_arrives_with_no_widget_changed_from_a_thread(
    name, mnist, senders, monkeypatch
):
    monkeypatch.setattr("labkit.widgets.clock.monotonic", count().__next__)  # no pause lasts
    monkeypatch.setattr("labkit.widgets.pad.FIRST_LEARNT", 100)
    monkeypatch.setattr("labkit.deep_autoencoder.DEFAULT_STEPS", 100)
    explorer = getattr(widgets, name)(mnist[0][:200], mnist[1][:200])
    for control in explorer.children[0].children:
        if isinstance(control, ipywidgets.Button):
            control.click()
        elif hasattr(control, "options"):
            control.index = 0
        elif hasattr(control, "min"):
            control.value = control.min
        be_the_browser(explorer)
        assert not explorer.frame.busy and not explorer.frame.error
        assert bytes(explorer.picture.value) == explorer.frame.canvas.png()
    assert senders == {threading.current_thread()}
