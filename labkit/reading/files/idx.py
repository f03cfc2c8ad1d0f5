"""IDX, the format of MNIST: two zero bytes, a type, a count of axes, their sizes, the numbers."""

import struct
from math import prod
from typing import BinaryIO

import numpy as np

from labkit._engine import Array
from labkit._engine.image_checks import as_images
from labkit._engine.language import refusal, say
from labkit.reading.files.pixel_checks import MOST_DATA_BYTES, PIXEL_RULE, is_pixel, is_square

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def is_idx(start: bytes) -> bool:
    """Whether a file that begins with these bytes is an IDX file."""
    return len(start) >= 3 and start[:2] == b"\0\0" and start[2] in _TYPES


def read_images(stream: BinaryIO) -> Array:
    """Return the uint8 `(n, side, side)` images of an IDX file."""
    dtype, shape = _header(stream)
    if len(shape) == 1:
        raise refusal("this file holds labels. Call read_digits(image_file, labels=label_file).")
    if len(shape) > 3 or len(set(shape[1:])) != 1 or not is_square(prod(shape[1:])):
        raise refusal("its shape is {x}, but square grey images are (n, side, side).", x=shape)
    images = _numbers(stream, dtype, shape)
    if dtype != np.uint8 and not (fits := is_pixel(images)).all():
        place = np.unravel_index(fits.argmin(), shape)
        fact = say("image {number} has the value {value}.", number=place[0], value=images[place])
        raise ValueError(" ".join([fact, say(PIXEL_RULE)]))
    return as_images(images.astype(np.uint8, copy=False))


def read_labels(stream: BinaryIO, n_images: int) -> Array:
    """Return the `(n_images,)` integer labels of an IDX file."""
    dtype, shape = _header(stream)
    if shape != (n_images,) or dtype.kind == "f":
        raise refusal(
            "it does not hold {n} integer labels. Pass the label file of these images.", n=n_images
        )
    return _numbers(stream, dtype, shape).astype(np.int64)


def _header(stream: BinaryIO) -> tuple[np.dtype, tuple[int, ...]]:
    start = bytes(_exactly(stream, 4))
    if not is_idx(start):
        raise refusal("this is not an IDX file. Pass one such as train-labels-idx1-ubyte.gz.")
    dtype = np.dtype(_TYPES[start[2]])
    shape = struct.unpack(f">{start[3]}I", _exactly(stream, 4 * start[3]))
    if not shape or 0 in shape:
        raise refusal("its header says that it is empty. Download it again.")
    if prod(shape) * dtype.itemsize > MOST_DATA_BYTES:
        raise refusal(
            "its header promises more than the limit of {most:,} bytes. Download it again if it "
            "is damaged, or split it.",
            most=MOST_DATA_BYTES,
        )
    return dtype, shape


def _numbers(stream: BinaryIO, dtype: np.dtype, shape: tuple[int, ...]) -> Array:
    content = _exactly(stream, prod(shape) * dtype.itemsize)
    if stream.read(1):  # reading to the end also makes gzip verify its checksum
        raise refusal("the file is longer than its header says. Download it again.")
    return np.frombuffer(content, dtype).reshape(shape)


def _exactly(stream: BinaryIO, size: int) -> bytearray:
    # Read in pieces, so that a wrong size in the header cannot reserve too much memory.
    content = bytearray()
    while len(content) < size:
        piece = stream.read(min(size - len(content), 2**20))
        if not piece:
            raise EOFError
        content += piece
    return content
