"""What every benchmark shares. Each module has a `main()` that prints one Markdown table."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import Any

SETTLE = 0.2  # seconds for one library's spinning threads to stop before the next is timed


def side_by_side(
    jobs: dict[str, Callable[[], Any]], repeats: int = 5
) -> tuple[dict[str, float], dict[str, Any]]:
    """Run the jobs in turn, `repeats` times over. Return their median seconds and their results."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    results = {}
    for _ in range(repeats):
        for name, job in jobs.items():
            time.sleep(SETTLE)
            start = time.perf_counter()
            results[name] = job()
            seconds[name].append(time.perf_counter() - start)
    return {name: median(times) for name, times in seconds.items()}, results


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print each row as soon as it is measured."""
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
