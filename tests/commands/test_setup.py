"""The copying of lessons, and the start of JupyterLab."""

import re
import shutil
import sys
from unittest.mock import Mock

import nbformat
import pytest

from labkit._engine.paths import NOTEBOOKS
from labkit_tools.cli import main
from labkit_tools.export import clean_html
from labkit_tools.lessons import lesson_files, student_edition
from tests.helpers.extras import require_extra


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


def test_a_file_that_appears_meanwhile_is_kept_and_stops_nothing(tmp_path, monkeypatch):
    def edition_while_another_copy_runs(name, language):
        if name == "03_pca":
            (tmp_path / "00_start_here.ipynb").touch()
        return student_edition(name, language)

    monkeypatch.setattr("labkit_tools.copying.student_edition", edition_while_another_copy_runs)
    assert main(["copy", str(tmp_path)]) == 0
    first, *others = (path.stat().st_size for path in lesson_files(tmp_path))
    assert first == 0 and all(others) and len(others) == len(lesson_files(NOTEBOOKS)) - 1


def test_lab_passes_options_on_and_leaves_the_token_and_the_address_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launch := Mock())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")  # so that it is put back afterwards
    assert main(["lab", "--port", "9000"]) == 0
    options = launch.call_args.args[0]
    assert options[:2] + options[-2:] == [
        f"--ServerApp.root_dir={tmp_path.resolve() / 'my-work'}",
        "--LabApp.default_url=/lab/tree/00_start_here.ipynb",
        "--port",
        "9000",
    ]
    assert not re.search(r"token|\bip\b", " ".join(options[2:]))


def test_copies_are_clean_whatever_was_done_in_the_notebooks_folder(tmp_path, monkeypatch):
    course, folder = tmp_path / "notebooks", tmp_path / "my-work"
    shutil.copytree(NOTEBOOKS / "source", course / "source")
    monkeypatch.setattr("labkit_tools.lessons.SOURCES", course / "source")
    monkeypatch.setattr("labkit_tools.copying.NOTEBOOKS", course)
    for name in ("03_pca", "03_pca-Copy1", "03_a_try", "00_notes"):
        (course / f"{name}.ipynb").write_text("typed in")
    (course / "source/03_pca copy.md").write_text("typed in")
    assert lesson_files(course) == [course / "03_pca.ipynb"]
    assert main(["copy", str(folder)]) == main(["copy", str(folder), "--fresh", "03"]) == 0
    built = [*lesson_files(NOTEBOOKS), NOTEBOOKS / "glossary.ipynb"]
    shipped = {path.name: path.read_bytes() for path in built}
    copied = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert copied == shipped | {"03_pca_fresh.ipynb": shipped["03_pca.ipynb"]}


def test_the_install_cell_hands_pip_the_url_as_text(tmp_path, monkeypatch):
    url = "git+https://example.org/é/{x}$HOME'\";`ls`\\n.git@v1"
    assert main(["copy", str(tmp_path), "--solutions", "--install-from", url]) == 0
    for name in ("03_pca.ipynb", "solutions/03_pca.ipynb"):
        install, *rest = nbformat.read(tmp_path / name, as_version=4).cells
        assert rest == nbformat.read(NOTEBOOKS / name, as_version=4).cells
    monkeypatch.setattr("subprocess.run", run := Mock(return_value=Mock(returncode=0)))
    exec(install.source, {})
    run.assert_not_called()  # the course is here already
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    exec(install.source, {})
    assert run.call_args.args == ([sys.executable, "-m", "pip", "install", "--quiet", url],)
    run.return_value = Mock(returncode=1, stderr="No such repository")
    with pytest.raises(RuntimeError, match="No such repository"):
        exec(install.source, {})


def test_a_french_notebook_has_a_french_install_cell(tmp_path, capsys):
    url = "https://example.org/digits.zip"
    assert main(["copy", str(tmp_path), "--language", "fr", "--install-from", url]) == 0
    exec(nbformat.read(tmp_path / "fr" / "03_pca.ipynb", as_version=4).cells[0].source, {})
    assert capsys.readouterr().out.endswith("Le cours est installé.\n")


@pytest.mark.parametrize("url", ["", "labkit", "--pre", "https://a.org/b c", "https://a.org\n"])
def test_an_install_cell_needs_a_url(tmp_path, capsys, url):
    assert main(["copy", str(tmp_path), f"--install-from={url}"]) == 1
    assert "is not a URL" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_sanitized_export_keeps_the_lesson_and_drops_scripts():
    lesson = '<h1>A</h1><p><img src="data:image/png;base64,AAAA" alt="a 5"></p>'
    assert clean_html(lesson) == lesson
    cleaned = clean_html('<script>f()</script><a href="javascript:f()" onclick="f()">a</a>')
    assert cleaned == "<a>a</a>"


@pytest.mark.parametrize("command", [["lab"], ["demo", "01"]])
def test_widgets_that_cannot_be_drawn_are_refused(command, monkeypatch, tmp_path, capsys):
    if command[0] == "demo":
        require_extra("demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("labkit_tools.lab.version", {"ipywidgets": "7.7.1"}.get)
    assert main(command) == 1
    assert "pip install -U ipywidgets" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
