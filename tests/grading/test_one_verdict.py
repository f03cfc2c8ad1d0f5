"""The mark is what `check` says after Restart and Run All. nbclient is the oracle."""

import random

import pytest
from nbformat import v4

from labkit_tools.kernels import run_notebook
from tests.helpers.marking_one import ACCURACY, DISTANCE, HEAD, NEAREST, SQUARED, STUB, mark

FIRST = "import numpy as np\nimport labkit\nfrom labkit import check, hint, plots, use, widgets"
GAP = "(np.array(u, float) - v)"
POWER = f"{HEAD}return np.linalg.norm({GAP}, P)"

# Ways to answer, each as the cells above the check. Many share the names `helper` and `P`.
ANSWERS = {
    "distance": [
        [SQUARED],
        [STUB],
        [f"distance = lambda u, v: np.linalg.norm({GAP})"],
        [DISTANCE.replace("distance", "mine"), "distance = mine"],
        ["def helper(x): return x * x", f"{HEAD}return sum(helper({GAP})) ** 0.5"],
        ["1 / 0\n" + DISTANCE],
        [STUB, "distance = use(distance)"],
    ],
    "nearest_center": [
        [NEAREST],
        [NEAREST.replace("argmin", "argmax")],
        ["def helper(x, c): return distance(x, c)", NEAREST.replace("[distance", "[helper")],
    ],
    "accuracy": [[ACCURACY], [ACCURACY.replace("return", "return 100 *")]],
}
HABITS = [["from numpy import *"], ["sum = 0", "del sum"], ["plots.digits([np.eye(8)])"]]
# Each of these is right only in a real IPython.
IN_IPYTHON = [
    ["%%writefile mine.py\nP = 2", "%run mine.py", POWER],
    ["1 + 1", "P = _", POWER],
    [
        "np.save('p.npy', labkit.retina_code([np.eye(4)], 2).size // 2)",
        "P = np.load('p.npy')",
        POWER,
    ],
    ["!no-such-program\nP = %time 1 + 1\nnp.sum?", "%%capture\n" + POWER],
]


def generated(seed):
    chance, cells = random.Random(seed), []
    for name in ANSWERS:
        cells += [*chance.choice(ANSWERS[name]), f"check({name})", *chance.choice(HABITS)]
    return cells


def in_nbclient(cells, folder):
    """The exercises that a `check` calls right."""
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    run_notebook(notebook, allow_errors=True, resources={"metadata": {"path": folder}})
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    texts = [output.get("data", {}).get("text/plain", "") for output in outputs]
    return {text[2:].partition(":")[0] for text in texts if text.startswith("✓")}


def in_marking(cells):
    return {name for name, result in mark(*cells).results.items() if result.verdict.passed}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_mark_is_what_check_says(seed, tmp_path):
    cells = [FIRST, *generated(seed)]
    assert in_marking(cells) == in_nbclient(cells, tmp_path), "\n\n".join(cells)


@pytest.mark.parametrize("cells", IN_IPYTHON, ids=["%run", "_", "a file", "magics"])
def test_what_only_ipython_can_do_earns_its_mark(cells):
    assert in_marking([FIRST, *cells, "check(distance)"]) == {"distance"}
