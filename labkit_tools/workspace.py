"""Writing files without ever writing over an existing one."""

from itertools import count
from pathlib import Path


def write_new(files: dict[Path, bytes]) -> list[Path]:
    """Write all of `files` or none, and return them. Raises FileExistsError if one exists."""
    written = []
    try:
        for path, content in files.items():
            if path.exists():
                raise FileExistsError(f"{path} exists already. Delete it, or choose another name.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
    except BaseException:
        for path in written:  # or a half-written notebook would later be kept as the student's work
            path.unlink()
        raise
    return written


def write_beside(path: Path, content: bytes, word: str) -> Path:
    """Write `content` under the name of `path` with `word` added, and a number if that is taken."""
    paths = (path.with_stem(f"{path.stem}_{word}{n if n > 1 else ''}") for n in count(1))
    return write_new({next(free for free in paths if not free.exists()): content})[0]
