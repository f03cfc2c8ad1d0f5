"""Marking a class of 100 on lesson 05, and each lesson beside nbclient running every cell."""

import json
import random
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from benchmarks.timing import duration, print_table
from labkit._engine.paths import NOTEBOOKS
from labkit._engine.threads import N_THREADS
from labkit_tools.kernels import run_notebook

LESSON = "05_kmeans_from_scratch.ipynb"
CLASS_SIZE = 100
N_COPIES = 2 * N_THREADS
# An exercise, and a body for it that a student might write.
WRONG = [
    ("to_vector", "return np.array(matrix).T.ravel()"),
    ("to_matrix", "return np.reshape(vector, (8, 8))"),
    ("distance", "return sum((a - b) ** 2 for a, b in zip(u, v))"),
    ("random_centers", "return X[np.random.default_rng(seed).integers(len(X), size=k)]"),
    ("nearest_center", "return min(distance(x, center) for center in centers)"),
    ("update_centers", "return [cluster_center(X, clusters, i) for i in range(len(centers))]"),
    ("inertia", "return sum(distance(x, centers[i]) for x, i in zip(X, clusters))"),
    ("cluster_center", "return X_train[clusters == i].mean(axis=0)"),
    ("accuracy", "return 100 * np.mean(predicted == truth"),
]
ENDLESS = [
    ("kmeans", "while True:\n        clusters = assign_clusters(X, centers)"),
    ("distance", "i = total = 0\n    while i < len(u):\n        total += (u[i] - v[i]) ** 2"),
]


def write_class(folder: Path) -> None:
    """Solved notebooks with their outputs: some flawed, some unfinished, one in 25 endless."""
    chance = random.Random(0)
    for number in range(CLASS_SIZE):
        notebook = json.loads((NOTEBOOKS / "solutions" / LESSON).read_bytes())
        cells = {
            found[1]: cell
            for cell in notebook["cells"]
            if (found := re.match(r"def (\w+)", "".join(cell["source"])))
        }
        bodies = dict(chance.sample(WRONG, chance.choice([0, 0, 1, 1, 2, 3])))
        if chance.random() < 0.25:
            given_up = list(cells)[chance.randrange(len(cells)) :]
            bodies |= dict.fromkeys(given_up, "raise NotImplementedError")
        if number % 25 == 12:
            bodies |= [ENDLESS[number % 2]]
        for name, body in bodies.items():
            cells[name]["source"] = f"{cells[name]['source'][0]}    {body}"
        (folder / f"student_{number:03}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def execute(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    run_notebook(notebook, allow_errors=True, extra_arguments=["--log-level=ERROR"])


def mark(folder: Path) -> float:
    """The seconds that the command takes."""
    output = ["--output", str(folder / "grades.csv")]
    trust = ["--trust"] * (sys.platform != "linux")  # the notebooks are our own
    start = time.perf_counter()
    command = [sys.executable, "-m", "labkit_tools", "grade", str(folder), *output, *trust]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def side_by_side(lesson: Path) -> list[str]:
    with TemporaryDirectory() as folder:
        copies = [Path(shutil.copy(lesson, f"{folder}/{n}.ipynb")) for n in range(N_COPIES)]
        ours, start = mark(Path(folder)), time.perf_counter()
        with ThreadPoolExecutor(N_THREADS) as pool:
            list(pool.map(execute, copies))
        theirs = time.perf_counter() - start
    each = [duration(seconds / N_COPIES) for seconds in (ours, theirs)]
    return [lesson.stem[:2], *each, f"{theirs / ours:.1f}×", duration(100 * ours / N_COPIES)]


def main() -> None:
    print_table(
        [f"lesson, {N_THREADS} at a time", "labkit grade", "nbclient", "ratio", "so 100 take"],
        [side_by_side(lesson) for lesson in sorted(NOTEBOOKS.glob("solutions/0*.ipynb"))],
    )
    with TemporaryDirectory() as folder:
        write_class(Path(folder))
        print(f"A class of {CLASS_SIZE} with mistakes, lesson 05: {duration(mark(Path(folder)))}")


if __name__ == "__main__":
    main()
