import os

import nbval.kernel

from labkit_tools.kernels import PrivateKernelManager

# Two test processes already fill two cores. Further BLAS and OpenMP threads would only spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# nbval has no option for this, and its kernels would race each other for ports.
nbval.kernel.KernelManager = PrivateKernelManager


def pytest_addoption(parser):
    parser.addoption(
        "--all", action="store_true", help="add the slow tests, the browser and every edition"
    )


def pytest_collection_modifyitems(config, items):
    """A lesson's editions do the same long computations. One of them is enough for a quick run."""
    if not config.getoption("--all") and config.args_source is not config.ArgsSource.ARGS:
        config.hook.pytest_deselected(items=list(filter(_is_slow, items)))
        items[:] = [item for item in items if not _is_slow(item)]


def _is_slow(item):
    has_a_solved_twin = (item.path.parent / "solutions" / item.path.name).exists()
    is_another_edition = has_a_solved_twin or item.path.parent.name in ("fr", "instructors")
    needs_a_browser = item.path.parent.name == "browser"
    return is_another_edition or needs_a_browser or bool(item.get_closest_marker("slow"))


def pytest_collectstart(collector):
    """nbval compares text alone. On a slow machine a cell also shows a progress bar, in HTML."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
