"""Read the photographs that were handed in."""

import hashlib
import re
import sys
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from labkit._engine import Array
from labkit.project.page import Page, read_pages
from labkit_tools.handed_in import File, Finder, distinct_name

ENDING = re.compile(r"\.(jpe?g|jfif|png|hei[cf]|avif|webp|tiff?|bmp|gif|pdf)( ?\(\d+\))?$", re.I)
PHOTOGRAPHS = Finder("photograph", ENDING, "Shrink it")
MOST_FILES = 1000
THUMBNAIL_SIDE = 360


@dataclass
class Photo:
    file: str
    page: Page
    number: int = 1  # of the page in its file
    digest: str = ""  # of its content, so adding or removing other photographs does not change it
    thumbnail: bytes = b""  # JPEG
    writer: int = 0  # 0 until it has one

    @property
    def code(self) -> str:
        """Its name for --leave-out. The letter keeps a shell from taking it for a number."""
        return self.digest and f"p{self.digest[:7]}"


def read_photos(source: Path) -> tuple[list[Photo], list[str]]:
    """One photograph for each page, in alphabetical order, and the names of the other files."""
    others = sorted(file.name for file in PHOTOGRAPHS.files(source) if not file.wanted)
    if sum(file.wanted for file in PHOTOGRAPHS.files(source)) > MOST_FILES:
        raise ValueError(f"{source} holds more than {MOST_FILES:,} photographs, the limit.")
    files: dict[str, list[Photo]] = {}
    for file in PHOTOGRAPHS.files(source):
        if file.wanted:
            name = distinct_name(file.name, files)
            files[name] = _read(name, file)
            if sys.stderr.isatty():
                print(f"Files read: {len(files)}", end="\r", file=sys.stderr)
    return [photo for name in sorted(files, key=str.casefold) for photo in files[name]], others


def _read(name: str, file: File) -> list[Photo]:
    if file.problem:
        return [Photo(name, Page([], f"It was not read: {file.problem}."))]
    photos, digest = [], hashlib.sha256(file.content)
    try:
        for number, (picture, page) in enumerate(read_pages(file.content), 1):
            photos.append(Photo(name, page, number, digest.hexdigest(), _thumbnail(picture)))
            digest.update(b"next page")
    except ValueError as error:
        photos.append(Photo(name, Page([], str(error)), len(photos) + 1, digest.hexdigest()))
    return photos


def _thumbnail(picture: Array) -> bytes:
    image = Image.fromarray(np.rint(255 * picture.mean(axis=2)).astype(np.uint8))
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    image.save(file := BytesIO(), "JPEG", quality=70)
    return file.getvalue()
