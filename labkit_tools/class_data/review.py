"""What the instructor is told: a summary, and a page that shows every row."""

from base64 import b64encode
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from labkit.project.page import PLACES, Row
from labkit_tools.class_data.photos import Photo
from labkit_tools.pages import render

MOST_SHOWN = 14  # marks of a row


def summary(photos: list[Photo], parts: dict[str, list[Photo]]) -> list[str]:
    """Sentences for the terminal and the page."""
    used = [photo.page for photo in photos if photo.page.usable]
    rows = [row for page in used for row in page.usable]
    rows_aside = sum(len(page.rows) for page in used) - len(rows)
    doubtful = sum(np.sum(row.read != PLACES) for row in rows)
    lines = [
        f"Photographs: {len(used)} used, {len(photos) - len(used)} set aside.",
        f"Rows on those used: {len(rows)} used, {rows_aside} set aside.",
        f"Digits to look at, because the recogniser reads another digit: {doubtful}.",
    ]
    for name, part in parts.items():
        digits = 10 * sum(len(photo.page.usable) for photo in part)
        lines.append(f"{name}: {digits:,} digits. Writers: {len({p.writer for p in part})}.")
    return lines


def review_page(**values: Any) -> bytes:
    title = "The class's digits"
    return render("review.html.j2", title=title, strip=_strip, b64=b64encode, **values)


def _strip(row: Row, used: bool) -> bytes:
    """A PNG of the row. In a row that is used, each digit that is read as another is underlined."""
    cells = np.pad(255 - row.images[:MOST_SHOWN], [(0, 0), (0, 2), (0, 0)], constant_values=255)
    if used:
        cells[row.read != PLACES, -3:-1, 3:-3] = 110  # grey
    Image.fromarray(np.hstack(list(cells))).save(file := BytesIO(), "PNG")
    return file.getvalue()
