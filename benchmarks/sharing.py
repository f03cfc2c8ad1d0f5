"""A class on one server: eight kernels at once, against the same eight two at a time."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.notebooks import measure
from benchmarks.timing import duration, print_table
from labkit._engine.paths import NOTEBOOKS
from labkit_tools.lessons import find_lesson


def batch_seconds(lesson: Path, at_once: int) -> float:
    start = time.perf_counter()
    with ProcessPoolExecutor(at_once) as pool:
        list(pool.map(measure, [lesson] * 8))
    return time.perf_counter() - start


def main() -> None:
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # as in docs/installing.md

    def row(number: str) -> list[str]:
        lesson = find_lesson(number, NOTEBOOKS)
        two, eight = batch_seconds(lesson, 2), batch_seconds(lesson, 8)
        return [lesson.stem, duration(two), duration(eight), f"**{eight / two:.2f}**"]

    print_table(["8 runs of", "two at a time", "all at once", "ratio"], map(row, ["02", "04"]))
