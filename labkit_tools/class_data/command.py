"""The steps of `labkit collect`, and the folder that it writes."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from labkit_tools.class_data.photos import Photo, read_photos
from labkit_tools.class_data.review import review_page, summary
from labkit_tools.class_data.same_writer import find_writers
from labkit_tools.class_data.split import FEWEST_WRITERS, split

REVIEW = "review.html"
CODE = re.compile(r"p[0-9a-f]{7}(-\d+)?")


def collect(source: Path, output: Path, leave_out: Sequence[str] = ()) -> None:
    """Write train.csv, hidden.csv and the review page into the new folder `output`."""
    codes = re.findall(r"[^\s,;]+", " ".join(leave_out).lower())
    _check(source, output, codes)
    photos, others = read_photos(source)
    if not photos:
        raise ValueError(f"There is no photograph in {source}. Use JPEG, PNG, HEIC or PDF files.")
    writers = find_writers(photos)  # before leaving out, or a copy would replace a left-out page
    for code in codes:
        _leave_out(code, photos)
    parts, files = split(writers)
    lines = summary(photos, parts)
    review = review_page(summary=lines, photos=photos, others=others, parts=parts, left_out=codes)
    _write_folder(output, files | {REVIEW: review})
    print("\n".join(lines))
    if others:
        print(f"Files that are not photographs: {len(others)}.")
    print(f"Look over {(output / REVIEW).resolve().as_uri()}")
    if not parts:
        raise ValueError(f"Fewer than {FEWEST_WRITERS} writers were found. {REVIEW} says why.")
    print("Give the class train.csv, and nothing else from that folder.")


def _check(source: Path, output: Path, codes: list[str]) -> None:
    """Raise now what would otherwise be raised after every photograph has been read."""
    if not source.exists():
        raise FileNotFoundError(f"There is no folder or file {source}.")
    if output.is_symlink() or (output.exists() and (not output.is_dir() or any(output.iterdir()))):
        raise FileExistsError(f"{output} exists, and nothing is overwritten. Name a new folder.")
    if output.resolve() == Path.cwd():
        raise FileExistsError("--output is the folder that you are in. Name a new folder.")
    for code in codes:
        if not CODE.fullmatch(code):
            raise ValueError(f"{code!r} is not a code from {REVIEW}, like p0a1b2c3 or p0a1b2c3-4.")
    output.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=output.parent).close()


def _leave_out(code: str, photos: list[Photo]) -> None:
    page_code, _, row = code.partition("-")
    pages = [photo.page for photo in photos if photo.code == page_code]
    if not pages or (row and not 1 <= int(row) <= len(pages[0].rows)):
        raise ValueError(f"No page or row has the code {code}. Copy it from {REVIEW}.")
    for page in pages:
        part = page.rows[int(row) - 1] if row else page
        part.problem = "You left it out."
        if not page.usable:
            page.problem = page.problem or part.problem


def _write_folder(output: Path, files: dict[str, bytes]) -> None:
    """The folder appears whole or not at all, so that its files always come from one run."""
    with TemporaryDirectory(dir=output.parent, prefix=".unfinished-") as scratch:
        folder = Path(scratch, "folder")
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        if output.exists():
            output.rmdir()  # it fails unless the folder is still empty
        folder.rename(output)
