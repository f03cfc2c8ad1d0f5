"""Read a data set of small square images from a CSV or IDX file."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from labkit._engine import Array
from labkit._engine.language import Sentence, refusal, say
from labkit.reading.files import idx
from labkit.reading.files.csv_rows import read_csv
from labkit.reading.refusals import refusing_plainly

_OTHER = Sentence(
    "read_digits reads only CSV and IDX files. Load this {kind} file with {reader}, and reshape "
    "its pixels to (n, side, side)."
)
_REFUSAL_BY_START = {  # the first pattern that fits counts
    rb"\Z": Sentence("the file is empty. Save or download it again."),
    rb"(\xef\xbb\xbf)?\s*<": Sentence("this is a web page. Download the file that it links to."),
    rb"\x93NUMPY|PK\x03\x04.{26,99}\.npy": Sentence(_OTHER, kind="NumPy", reader="np.load"),
    rb"MATLAB 5\.0 MAT": Sentence(_OTHER, kind="MATLAB", reader="scipy.io.loadmat"),
    rb"(?i)(.*\n)?\W{0,3}@relation\s": Sentence(_OTHER, kind="ARFF", reader="scipy.io.arff"),
    rb"BZh\d": Sentence("this file is packed with bzip2. Unpack it first."),
    rb"[-+.\d]+ \d+:\S+ \d+:": Sentence(_OTHER, kind="LIBSVM", reader="load_svmlight_file"),
    rb"PK\x03\x04": Sentence("this is a zip archive or a workbook. Unzip it, or save it as CSV."),
    rb".{0,511}\x00": Sentence(
        'this is neither IDX nor UTF-8 text. Save a table (UTF-16 text too) as "CSV UTF-8", '
        "unpack an archive, or open a picture with read_picture."
    ),
}


@refusing_plainly()
def read_digits(
    path: str | PathLike[str],
    labels: str | PathLike[str] | None = None,
    label_column: int | str | None = None,
    *,
    transpose: bool = False,
) -> tuple[Array, Array | None]:
    """Return `(images, labels)`: uint8 `(n, side, side)`, and `(n,)` or None if there are none.

    `path` is a CSV file with one image a row, or an IDX file; either may be gzipped.
    `labels` is the IDX file of labels that goes with it.
    `label_column` is the name or position (0 first, -1 last) of a CSV file's labels.
    `transpose` swaps each image's rows and columns, which EMNIST needs.
    """
    with _opened(path) as stream:
        if not idx.is_idx(stream.peek(4)):
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
            images, found = read_csv(text, label_column)
        elif label_column is None:
            images, found = idx.read_images(stream), None
        else:
            raise refusal("an IDX file has no label_column. Pass its label file as labels=.")
    if labels is not None:
        if found is not None:
            raise refusal("{path} has labels of its own. Leave out labels=.", path=path)
        with _opened(labels) as stream:
            found = idx.read_labels(stream, len(images))
    return np.ascontiguousarray(images.transpose(0, 2, 1) if transpose else images), found


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator[Any]:
    """Open a file, unpacked if it is gzipped, and add its name to every ValueError about it."""
    if not isinstance(path, str | PathLike):
        raise refusal('Pass the name of a file, like "digits.csv".')
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(Path(path).expanduser().open("rb"))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            start = stream.peek(4096)[:4096]
            for pattern, reason in _REFUSAL_BY_START.items():
                if re.match(pattern, start, re.DOTALL) and not idx.is_idx(start):
                    raise refusal(reason)
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise refusal(
            "{path}: it is cut short or damaged. Download it again.", path=path
        ) from error
    except ValueError as error:
        error.args = (say("{path}: {reason}", path=path, reason=error),)  # it keeps its type
        raise
