"""Writing files without ever writing over an existing one."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path


def refuse_existing(paths: Iterable[Path]) -> None:
    for path in filter(Path.exists, paths):
        raise FileExistsError(f"{path} exists already. Delete it, or choose another --output.")


def write_missing(notebooks: dict[Path, bytes]) -> list[Path]:
    """Write those of `notebooks` that do not exist yet, and return the new files."""
    return [path for path, content in notebooks.items() if _write_if_absent(path, content)]


def write_beside(path: Path, content: bytes, word: str) -> Path:
    """Write `content` under the name of `path` with `word` added, and a number if that is taken."""
    paths = (path.with_stem(f"{path.stem}_{word}{n if n > 1 else ''}") for n in count(1))
    return next(free for free in paths if _write_if_absent(free, content))


def _write_if_absent(target: Path, content: bytes) -> bool:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        target.unlink()  # or a half-written notebook would later be kept as the student's work
        raise
    return True
