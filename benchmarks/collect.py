"""How `labkit collect` does on an imitation class of 30, with faulty pages and rows.

python -m benchmarks.collect FOLDER [SEED]

The photographs go to FOLDER/photos, and the command's output to FOLDER/data. Look at
FOLDER/suspects.png: it shows each row in use that was written with a slip, or in which a digit is
most like another of the row as it was written. A speck or a ruled line can cause that too.
"""

import sys
import time
from collections import Counter
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from labkit.project import load_writers
from labkit.project.page import PLACES, read_pages, reader
from labkit_tools.class_data.command import collect
from tests.helpers import class_photos
from tests.helpers.picture_scenes import PENCIL
from tests.helpers.picture_sheets import sheet_photo

WRITERS = 30
SLIP_RATE = 0.12
PAPERS = [(), ("ruled",), ("squared",), ("shadow",), ("table",), ("vignette", "specks")]
FAULTS = ["sideways", "upside down", "mirrored", "mirrored and upside down", "in columns", "1 to 0"]


def photograph(rows, rng):
    """12 megapixels, enlarged from a smaller picture."""
    small = sheet_photo(
        rows,
        rng,
        *PAPERS[rng.integers(len(PAPERS))],
        pen=rng.uniform(0.05, 0.11),
        ink=PENCIL if rng.random() < 0.15 else None,
        slope=rng.normal(0, 0.03),
        gap=rng.uniform(0.5, 0.9),
    )
    image = Image.open(BytesIO(small))
    scale = (12e6 / image.width / image.height) ** 0.5
    image.resize((round(image.width * scale), round(image.height * scale))).save(
        file := BytesIO(), "JPEG", quality=85
    )
    return file.getvalue()


def tally(counts, page, written, slips):
    """Count the rows of a page, and return pictures of those that may have a wrong label."""
    counts.update("rows with a slip" if slip else "good rows" for slip in slips)
    if len(page.rows) != len(written):  # which row is which is then unknown
        counts.update({"pages with a row too many or too few": 1})
        return [np.hstack(list(row.images)) for row in page.usable]
    suspects = []
    for number, row in enumerate(page.rows):
        if len(row.images) != 10:
            continue
        used = not (page.problem or row.problem)
        kind = f"{'rows with a slip' if slips[number] else 'good rows'} of ten marks"
        kind += " used" if used else " set aside"
        counts.update({kind: 1, f"digits misread in {kind}": int(np.sum(row.read != PLACES))})
        truth = class_photos.true_labels(row.images, written[number])
        if used and (slips[number] or (truth != PLACES).any()):
            suspects.append(np.hstack(list(row.images)))
    return suspects


def main(folder, seed):
    rng = np.random.default_rng(seed)
    (folder / "photos").mkdir(parents=True)
    counts, suspects = Counter(), []
    for number, page in enumerate(class_photos.writers(WRITERS, rng)):
        fault = FAULTS[number] if number < len(FAULTS) else None
        page = class_photos.LAYOUTS.get(fault, np.asarray)(page)
        slips = [rng.choice(class_photos.SLIPS) if rng.random() < SLIP_RATE else None for _ in page]
        rows = [class_photos.with_slip(*pair, rng) for pair in zip(page, slips, strict=True)]
        photo = photograph([np.array([image for image, _ in row]) for row in rows], rng)
        photo = class_photos.turned(photo, fault) if fault in class_photos.TURNS else photo
        (folder / "photos" / f"student{number:02}.jpg").write_bytes(photo)
        [(_, found)] = read_pages(photo)
        if fault:
            counts.update({"faulty pages": 1, "faulty pages used": bool(found.usable)})
        else:
            counts.update({"good pages": 1, "good pages used": bool(found.usable)})
            suspects += tally(counts, found, rows, slips)
    if suspects:
        Image.fromarray(255 - np.vstack(suspects)).save(folder / "suspects.png")
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")
    reader.cache_clear()
    start, processor = time.perf_counter(), time.process_time()
    collect(folder / "photos", folder / "data")
    print(f"collect: {time.perf_counter() - start:.0f} s")
    print(f"processor time: {time.process_time() - processor:.0f} s")
    files = [load_writers(folder / "data" / name) for name in ("train.csv", "hidden.csv")]
    print(f"writers: {len({writer for *_, writers in files for writer in writers})}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
