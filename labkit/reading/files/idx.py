"""IDX, the format of MNIST: two zero bytes, a type, a count of axes, their sizes, the numbers."""

import struct
from math import prod
from typing import BinaryIO

import numpy as np

from labkit._engine import Array
from labkit._engine.image_checks import as_images
from labkit._engine.language import refusal
from labkit.reading.files.pixel_checks import MOST_DATA_BYTES, is_square

UNSIGNED_BYTE = 8  # the type of MNIST and all its relatives; the other types are 9 to 14


def is_idx(start: bytes) -> bool:
    """Whether a file that begins with these bytes is an IDX file."""
    return len(start) >= 3 and start[:2] == b"\0\0" and 8 <= start[2] <= 14


def read_images(stream: BinaryIO) -> Array:
    """Return the uint8 `(n, side, side)` images of an IDX file."""
    shape = _header(stream)
    if len(shape) == 1:
        raise refusal("this file holds labels. Call read_digits(image_file, labels=label_file).")
    if len(shape) > 3 or len(set(shape[1:])) != 1 or not is_square(prod(shape[1:])):
        raise refusal("its shape is {x}, but square grey images are (n, side, side).", x=shape)
    return as_images(_numbers(stream, shape))


def read_labels(stream: BinaryIO, n_images: int) -> Array:
    """Return the `(n_images,)` integer labels of an IDX file."""
    if _header(stream) != (n_images,):
        raise refusal(
            "it does not hold {n} integer labels. Pass the label file of these images.", n=n_images
        )
    return _numbers(stream, (n_images,)).astype(np.int64)


def _header(stream: BinaryIO) -> tuple[int, ...]:
    start = bytes(_exactly(stream, 4))
    if not is_idx(start):
        raise refusal("this is not an IDX file. Pass one such as train-labels-idx1-ubyte.gz.")
    if start[2] != UNSIGNED_BYTE:
        raise refusal("its numbers are not bytes. Save them as uint8, from 0 to 255.")
    shape = struct.unpack(f">{start[3]}I", _exactly(stream, 4 * start[3]))
    if not shape or 0 in shape:
        raise refusal("its header says that it is empty. Download it again.")
    if prod(shape) > MOST_DATA_BYTES:
        raise refusal(
            "its header promises more than the limit of {most:,} bytes. Download it again if it "
            "is damaged, or split it.",
            most=MOST_DATA_BYTES,
        )
    return shape


def _numbers(stream: BinaryIO, shape: tuple[int, ...]) -> Array:
    content = _exactly(stream, prod(shape))
    if stream.read(1):  # reading to the end also makes gzip verify its checksum
        raise refusal("the file is longer than its header says. Download it again.")
    return np.frombuffer(content, np.uint8).reshape(shape)


def _exactly(stream: BinaryIO, size: int) -> bytearray:
    if len(content := stream.read(size)) < size:
        raise EOFError
    return bytearray(content)  # an array made from bytes could not be changed
