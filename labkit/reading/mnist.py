"""The MNIST digits that come with the course."""

import gzip
import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from labkit._engine import Array
from labkit._engine.language import refusal, say
from labkit._engine.paths import DATA
from labkit.reading.refusals import refusing_plainly

_FILE_PREFIX = {"train": "train", "test": "t10k"}


@refusing_plainly()
def load_mnist(split: str = "train") -> tuple[Array, Array]:
    """Return `(images, labels)`: uint8 `(n, 28, 28)`, 0 for paper, and integers `(n,)`.

    `split` is "train" (60,000 images) or "test" (10,000). The arrays are yours to change.
    """
    if not isinstance(split, str) or split not in _FILE_PREFIX:
        raise refusal('split must be "train" or "test", not {split!r}.', split=split)
    images = _verified_bytes(DATA / f"{_FILE_PREFIX[split]}-images-idx3-ubyte.gz")
    labels = _verified_bytes(DATA / f"{_FILE_PREFIX[split]}-labels-idx1-ubyte.gz")
    # The checksum vouches for the headers, so they can simply be skipped.
    return images[16:].reshape(-1, 28, 28).copy(), labels[8:].astype(np.int64)


@cache
def _verified_bytes(path: Path) -> Array:
    if not path.is_file():
        raise FileNotFoundError(say("{path} is missing. Download the course again.", path=path))
    packed = path.read_bytes()
    entry = f"{hashlib.sha256(packed).hexdigest()}  {path.name}"
    if entry not in path.with_name("SHA256SUMS").read_text(encoding="ascii"):
        raise OSError(say("{path} is damaged. Download the course again.", path=path))
    return np.frombuffer(gzip.decompress(packed), np.uint8)
