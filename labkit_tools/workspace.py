"""Writing files without ever writing over an existing one."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path


def refuse_existing(paths: Iterable[Path]) -> None:
    for path in filter(Path.exists, paths):
        raise FileExistsError(f"{path} exists already. Delete it, or choose another --output.")


def write_new(files: dict[Path, bytes]) -> list[Path]:
    """Write all of `files` or none, and return them. Raises FileExistsError if one exists."""
    refuse_existing(files)
    written = []
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
    except BaseException:
        for path in written:  # or a half-written notebook would later be kept as the student's work
            path.unlink()
        raise
    return written


def write_missing(files: dict[Path, bytes]) -> list[Path]:
    """Write those of `files` that do not exist yet, and return them."""
    written = []
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)  # an error here must not be passed over
        with suppress(FileExistsError):
            written += write_new({path: content})
    return written


def write_beside(path: Path, content: bytes, word: str) -> Path:
    """Write `content` under the name of `path` with `word` added, and a number if that is taken."""
    paths = (path.with_stem(f"{path.stem}_{word}{n if n > 1 else ''}") for n in count(1))
    return next(free for free in paths if write_missing({free: content}))
