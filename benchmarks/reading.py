"""Reading files: 60,000 rows of CSV beside NumPy and pandas, and pictures of many kinds.

`python -m benchmarks.reading accuracy [COUNT]` scores the picture readers on imitations instead.
"""

import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

import labkit
from benchmarks.timing import duration, print_table, side_by_side
from tests.helpers.picture_scenes import SCENES, encode, strokes
from tests.helpers.picture_sheets import SHEETS, sheet_photo


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["60,000 CSV rows", "time", "peak memory"], _csv_rows(Path(folder, "train.csv"))
        )
    print_table(["`read_picture`", "time"], _picture_rows())
    print_table(["`read_sheet`, 100 digits", "time"], _sheet_rows())


def _csv_rows(path: Path) -> Iterator[list[str]]:
    images, labels = labkit.load_mnist()
    np.savetxt(path, np.column_stack([labels, images.reshape(len(images), -1)]), "%d", ",")
    # The others are told the delimiter and the narrowest type, which is how they are quickest.
    jobs: dict[str, Callable[[], Any]] = {
        "`read_digits`": partial(labkit.read_digits, path),
        "`np.loadtxt`": partial(np.loadtxt, path, np.uint8, delimiter=","),
    }
    with suppress(ImportError):
        import pandas

        jobs["`pandas.read_csv`"] = partial(pandas.read_csv, path, header=None, dtype=np.uint8)
    seconds, results = side_by_side(jobs, repeats=3)
    assert np.array_equal(results["`read_digits`"][0], images)
    for name, job in jobs.items():
        tracemalloc.start()
        job()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [name, duration(seconds[name]), f"{peak / 1e6:.0f} MB"]


def _picture_rows() -> Iterator[list[str]]:
    digit = labkit.load_mnist()[0][0]
    grey = Image.fromarray(np.uint8(255 * (1 - strokes(digit, 200))))
    colour = ImageOps.colorize(grey, "navy", "ivory")
    files = {
        "28 × 28 PNG": encode(digit / 255),
        "280 × 280 PNG": encode(grey),
        "12 megapixel JPEG": encode(colour.resize((4000, 3000)), "JPEG"),
        "50 megapixel JPEG": encode(colour.resize((8160, 6120)), "JPEG"),
    }
    jobs: dict[str, Callable[[], Any]] = {
        name: partial(labkit.read_picture, file) for name, file in files.items()
    }
    for name, seconds in side_by_side(jobs, repeats=3)[0].items():
        yield [name, duration(seconds)]


def _sheet_rows() -> Iterator[list[str]]:
    digits = labkit.load_mnist("test")[0][:100].reshape(10, 10, 28, 28)
    photo = sheet_photo(digits, np.random.default_rng(0), "ruled", "shadow")
    page = Image.open(BytesIO(photo)).resize((3000, 4000))
    jobs: dict[str, Callable[[], Any]] = {
        f"12 megapixel {name}": partial(labkit.read_sheet, encode(page, format))
        for name, format in [("JPEG", "JPEG"), ("HEIC", "HEIF")]
    }
    seconds, results = side_by_side(jobs, repeats=3)
    for name in jobs:
        assert [len(row) for row in results[name]] == [10] * 10
        yield [name, duration(seconds[name])]


def _sheet_accuracy_rows(model: Any, count: int) -> Iterator[list[str]]:
    """On pages of `count` rows of ten. A row with another number of digits counts as all wrong."""
    images, labels = labkit.load_mnist("test")
    for number, (name, sheet) in enumerate(SHEETS.items()):
        rng = np.random.default_rng([101, number])
        chosen = rng.choice(len(images), (count, 10), replace=False)
        rows = labkit.read_sheet(sheet(images[chosen], rng))
        whole = [pair for pair in zip(rows, labels[chosen], strict=False) if len(pair[0]) == 10]
        right = sum(np.sum(model.predict(row) == truth) for row, truth in whole)
        yield [name, f"{len(whole)} of {count}", f"{right} of {chosen.size}"]


def _accuracy_rows(model: Any, count: int) -> Iterator[list[Any]]:
    images, labels = labkit.load_mnist("test")

    def answer(file: bytes) -> int | None:
        try:
            return model.predict([labkit.read_picture(file)])[0]
        except ValueError:
            return None

    for number, (name, scene) in enumerate(SCENES.items()):
        rng = np.random.default_rng([1, number])
        chosen = rng.choice(len(images), count, replace=False)
        answers = [answer(scene(images[i], rng)) for i in chosen]
        blanks = [answer(scene(np.zeros((28, 28)), rng)) for _ in range(count // 4)]
        right = np.sum(np.array(answers) == labels[chosen])
        refusals = f"{blanks.count(None)} of {len(blanks)}"
        yield [name, f"{right} of {count}", answers.count(None), refusals]


if __name__ == "__main__":
    if sys.argv[1:2] == ["accuracy"]:
        model = labkit.digit_recognizer().fit(*labkit.load_mnist())
        rows = _accuracy_rows(model, int(sys.argv[2]) if sys.argv[2:] else 40)
        print_table(["picture", "read right", "refused", "blank pages refused"], rows)
        print_table(["page", "rows of ten", "read right"], _sheet_accuracy_rows(model, 10))
    else:
        main()
