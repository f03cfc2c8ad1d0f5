"""Putting back the files that a checked function writes, renames or removes."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from uuid import uuid4

_copies: dict[Path, Path] = {}  # a file that did not exist has no copy on the disk
_folders: list[Path] = []  # where the copies go, while a check is under way


@contextmanager
def files_restored() -> Iterator[None]:
    _folders.append(folder := Path(gettempdir(), f"labkit-{uuid4()}").resolve())
    try:
        yield
    finally:
        _folders.clear()
        for path in sorted(_copies, reverse=True):  # a new file before its new folder
            if (copy := _copies.pop(path)).exists():
                shutil.copy2(copy, path)
            else:
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()
        shutil.rmtree(folder, ignore_errors=True)


def watch_files(is_checked: Callable[[], bool]) -> None:
    """From now on, copy a file before it changes, if `is_checked()` is true of the thread."""

    def hear(event: str, details: tuple[Any, ...]) -> None:
        if not _folders or event not in ("open", "os.remove", "os.rename", "os.mkdir"):
            return
        if is_checked() and (event != "open" or details[2] & (os.O_WRONLY | os.O_RDWR)):
            for name in details[: 2 if event == "os.rename" else 1]:
                if not isinstance(name, int):  # a number is a file that is open already
                    _back_up(Path(os.fsdecode(name)).resolve())

    sys.addaudithook(hear)  # Python calls it just before each event, whichever library causes it


def _back_up(path: Path) -> None:
    if path in _copies or _folders[0] in (path, path.parent) or "__pycache__" in path.parts:
        return
    if not path.exists() or (path.is_file() and os.access(path, os.W_OK)):
        _folders[0].mkdir(0o700, exist_ok=True)  # only now: most checks write nothing
        copy = _folders[0] / str(len(_copies))
        _copies[path] = Path(shutil.copy2(path, copy)) if path.exists() else copy
