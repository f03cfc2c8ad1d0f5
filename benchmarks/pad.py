"""The drawing pad in real JupyterLab: from lifting the pen to the answer on the screen."""

import tempfile
from statistics import median

from benchmarks.timing import duration, print_table
from tests.browser.lab import jupyter_lab
from tests.helpers.picture_strokes import clear, draw, pad_page, placed

CELL = """\
import time
from labkit.widgets.pad import drawing_pad
start = time.perf_counter()
pad = drawing_pad()
print("ready", time.perf_counter() - start)
pad"""

# Settles once the picture that follows the next lift has been decoded and painted.
STOPWATCH = """() => {
  const picture = document.querySelector(".labkit-explorer img");
  window.answer = new Promise((settle) => document.addEventListener("pointerup", (lift) => {
    const stop = () => requestAnimationFrame(() => settle(performance.now() - lift.timeStamp));
    picture.addEventListener("load", stop, { once: true });
  }, { once: true, capture: true }));
}"""


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_lab(folder) as lab,
        pad_page(lab, CELL) as page,
    ):
        ready = page.locator(".jp-OutputArea-output", has_text="ready").inner_text().split()[-1]
        seconds = []
        for digit in [0, 1, 2, 3, 6, 7, 9] * 3:  # those of one stroke
            clear(page)
            page.evaluate(STOPWATCH)
            draw(page, placed(digit))
            seconds.append(page.evaluate("window.answer") / 1000)
    print_table(
        ["drawing pad", "time"],
        [
            ["first `drawing_pad()`, with loading MNIST", duration(float(ready))],
            [f"pen up to answer, median of {len(seconds)}", duration(median(seconds))],
            ["pen up to answer, slowest", duration(max(seconds))],
        ],
    )


if __name__ == "__main__":
    main()
