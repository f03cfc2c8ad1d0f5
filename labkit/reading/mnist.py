"""The MNIST digits that come with the course."""

from functools import cache
from pathlib import Path
from typing import Any

from labkit._engine import Array
from labkit._engine.language import refusal
from labkit._engine.paths import DATA
from labkit.reading.files.digits import read_digits
from labkit.reading.refusals import refusing_plainly

_FILE_PREFIX = {"train": "train", "test": "t10k"}


@refusing_plainly()
def load_mnist(split: str = "train") -> tuple[Array, Array]:
    """Return `(images, labels)`: uint8 `(n, 28, 28)`, 0 for paper, and integers `(n,)`.

    `split` is "train" (60,000 images) or "test" (10,000). The arrays are yours to change.
    """
    if not isinstance(split, str) or split not in _FILE_PREFIX:
        raise refusal('split must be "train" or "test", not {split!r}.', split=split)
    images, labels = _read(DATA / _FILE_PREFIX[split])
    return images.copy(), labels.copy()


@cache
def _read(prefix: Path) -> tuple[Array, Any]:
    return read_digits(f"{prefix}-images-idx3-ubyte.gz", f"{prefix}-labels-idx1-ubyte.gz")
