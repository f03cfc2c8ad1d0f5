"""Open a picture file of any usual kind as an upright, opaque array of modest size."""

import warnings
from collections.abc import Iterator
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif
import pypdfium2
from PIL import Image, ImageOps, ImageSequence

from labkit._engine import Array
from labkit._engine.language import refusal
from labkit.reading.refusals import refusing_plainly

Source = str | PathLike[str] | bytes | bytearray | memoryview | BinaryIO

MOST_MEGAPIXELS = 150
MOST_PAGES = 200
WORKING_SIDE = 800  # a ballpoint line on a whole A4 page is still a pixel wide
SMALLEST_SIDE = 8
# Pillow knows more formats, but it hands some of them to other programs.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF", "HEIF")
_DECODERS_ERRORS = (OSError, SyntaxError, ValueError, TypeError, EOFError, RuntimeError)


def open_picture(source: Source, side: int = WORKING_SIDE) -> Array:
    """Return float32 `(height, width, channels)` from 0 to 1, with one channel if it is grey.

    A picture of more than `side` pixels a side is shrunk to that.
    """
    with refusing_plainly(source):
        pages = open_pages(source, side)
        first = next(pages)
        if next(pages, None) is not None:
            raise refusal("The file has several pages. Save only one, or use read_sheet.")
        return first


def open_pages(source: Source, side: int) -> Iterator[Array]:
    """Like `open_picture`, for each page of a PDF or TIFF file. Other files have one page."""
    if isinstance(source, str | PathLike):
        with Path(source).expanduser().open("rb") as file:
            yield from open_pages(file, side)
        return
    if isinstance(source, bytes | bytearray | memoryview):
        source = BytesIO(source)
    if not hasattr(source, "read") or not isinstance(source.read(0), bytes):
        raise refusal(
            'Pass the name of a picture, like "seven.jpg", its bytes, or a file opened with "rb".'
        )
    pages = _decode(source if source.seekable() else BytesIO(source.read()), side)
    for number, image in enumerate(pages, 1):
        if number > MOST_PAGES:
            raise refusal("The file has more than {most} pages. Split it.", most=MOST_PAGES)
        yield _pixels(image)


def _pixels(image: Image.Image) -> Array:
    if max(image.size) < SMALLEST_SIDE:
        raise refusal("The picture is too small. Use one of about 28 pixels a side or more.")
    pixels = np.atleast_3d(np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0))
    if image.mode == "F":  # 16-bit and 32-bit pictures seldom use their whole range
        return pixels.clip(0) / (pixels.max() if pixels.max() > 0 else 1)
    colours = _without_transparency(pixels / 255) if image.mode == "RGBA" else pixels / 255
    is_grey = np.abs(np.diff(colours)).max(initial=0) < 0.02
    return colours[..., :1] if is_grey else colours


def _decode(file: BinaryIO, side: int) -> Iterator[Image.Image]:
    file.seek(0)
    is_pdf = file.read(5) == b"%PDF-"
    file.seek(0)
    try:
        if is_pdf:
            with pypdfium2.PdfDocument(file.read()) as pdf:
                yield from (page.render(side / max(page.get_size())).to_pil() for page in pdf)
            return
        pillow_heif.register_heif_opener()  # what an iPhone saves
        Image.init()
        with warnings.catch_warnings(action="ignore"):  # about size, or odd camera data
            image = Image.open(file, formats=[name for name in FORMATS if name in Image.OPEN])
        # In other formats, further frames are an animation or a preview.
        for page in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            yield _upright_and_small(page, side)
    except Image.DecompressionBombError:
        raise refusal(
            "The picture has more than {n} megapixels. Crop or shrink it.", n=MOST_MEGAPIXELS
        ) from None
    except Image.UnidentifiedImageError:
        raise refusal("This file is not a picture that can be opened. Use PNG or JPEG.") from None
    except _DECODERS_ERRORS as error:
        raise refusal(
            "The file is cut short, damaged or locked by a password. Save or copy it again."
        ) from error


def _upright_and_small(image: Image.Image, side: int) -> Image.Image:
    if image.width * image.height > MOST_MEGAPIXELS * 10**6:
        raise Image.DecompressionBombError
    image.draft(None, (side, side))  # a JPEG can be decoded directly at a smaller size
    with warnings.catch_warnings(action="ignore"):
        ImageOps.exif_transpose(image, in_place=True)
    mode = "RGBA" if image.has_transparency_data else Image.getmodebase(image.mode)
    image = image.convert("F" if image.mode[0] in "IF" else "RGB" if mode == "P" else mode)
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return image


def _without_transparency(pixels: Array) -> Array:
    """Lay `(height, width, 4)` pixels on a background against which the ink shows."""
    colours, alpha = pixels[..., :3], pixels[..., 3:]
    if alpha.min() == alpha.max():
        return colours * (alpha > 0)
    solid = colours[alpha[..., 0] > alpha.max() / 2]
    usual = np.median(solid, axis=0)
    is_paper = len(solid) > alpha.size / 2 and np.abs(solid - usual).max() > 0.2
    background = usual if is_paper else np.float32(usual.mean() < 0.5)
    return colours * alpha + background * (1 - alpha)
