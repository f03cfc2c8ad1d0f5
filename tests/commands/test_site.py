import hashlib
import shutil

import pytest

from tests.helpers.extras import require_extra

require_extra("site")

from labkit_tools.site import RECORD, publish  # noqa: E402


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_rebuild_updates_and_removes_its_own_files_only(tmp_path):
    mine = {"CNAME": "mine", "docs/mine.html": "mine"}
    site = write(tmp_path / "my site", mine)
    first = {"index.html": "1", "docs/old page.html": "1", "edited.html": "1", "gone.html": "1"}
    publish(write(tmp_path / "first", first), site)
    assert contents(site) == mine | first
    write(site, {"edited.html": "mine"})
    (site / "gone.html").unlink()
    publish(write(tmp_path / "second", {"index.html": "2"}), site)
    assert contents(site) == mine | {"index.html": "2", "edited.html": "mine"}


@pytest.mark.parametrize("built_before", [False, True])
def test_somebody_elses_page_is_never_replaced(tmp_path, built_before):
    site = tmp_path / "site"
    if built_before:
        publish(write(tmp_path / "first", {"index.html": "1"}), site)
    write(site, {"index.html": "mine"})
    with pytest.raises(ValueError, match="index.html was not written by"):
        publish(write(tmp_path / "second", {"a.html": "2", "index.html": "2"}), site)
    assert contents(site) == {"index.html": "mine"}


def test_the_record_cannot_remove_a_file_outside_the_folder(tmp_path):
    write(tmp_path, {"mine": "1", f"site/{RECORD}": f"{hashlib.sha256(b'1').hexdigest()} ../mine"})
    publish(write(tmp_path / "built", {"index.html": "1"}), tmp_path / "site")
    assert (tmp_path / "mine").exists()


def test_an_interrupted_build_can_be_run_again(tmp_path, monkeypatch):
    site, copy = tmp_path / "site", shutil.copyfile

    def copy_one_file(source, target):
        copy(source, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfile", copy_one_file)
        publish(write(tmp_path / "first", {"a": "1", "b": "1"}), site)
    publish(write(tmp_path / "second", {"a": "2", "b": "2"}), site)
    assert contents(site) == {"a": "2", "b": "2"}
