import multiprocessing
import os
import subprocess
import sys
import threading
import time

import nbformat
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from labkit._engine.paths import COURSE
from labkit._engine.threads import N_THREADS, map_blocks, one_blas_thread
from labkit_tools.kernels import run_notebook


def test_results_come_in_order_even_from_blocks_within_blocks():
    def rows_of(block):
        numbers = range(100)[block]
        return [n for part in map_blocks(numbers.__getitem__, len(numbers), 2) for n in part]

    assert [n for part in map_blocks(rows_of, 100, 7) for n in part] == list(range(100))


def meet_a_helper():
    meeting = threading.Barrier(2, timeout=20)
    return len(map_blocks(lambda _: meeting.wait(), 2, 1))


@pytest.mark.skipif(sys.platform != "linux" or N_THREADS < 2, reason="needs fork and two cores")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_has_helpers_of_its_own():
    meet_a_helper()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(meet_a_helper) == 2


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("failing", [0, 1, 2])
def test_an_error_in_any_block_is_raised_and_ends_the_work(error, failing):
    begun = []

    def work(block):
        begun.append(block)
        if block.start == failing:
            raise error
        time.sleep(0.01)

    with pytest.raises(error):
        map_blocks(work, 1000, 1)
    assert len(begun) < 500


def blas_threads(*_):
    """The fewest that any library has: labkit sets only those loaded before its first call."""
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    if not pools:
        pytest.skip("threadpoolctl cannot see this BLAS, as with Accelerate on macOS")
    return min(pool["num_threads"] for pool in pools)


def test_blas_is_held_to_one_thread_and_then_restored():
    with threadpool_limits(2):
        before = blas_threads()
        with one_blas_thread():
            assert map_blocks(blas_threads, 3, 1) == [1, 1, 1]
            assert blas_threads() == 1
        assert blas_threads() == before


def test_blas_is_restored_when_the_first_thread_in_is_the_first_out():
    inside, may_leave = threading.Event(), threading.Event()

    def second():
        with one_blas_thread():
            inside.set()
            may_leave.wait(20)

    with threadpool_limits(2):
        before = blas_threads()
        with one_blas_thread():
            (thread := threading.Thread(target=second)).start()
            inside.wait(20)
        may_leave.set()
        thread.join()
        assert blas_threads() == before


def test_any_thread_can_hold_blas_after_another_has():
    code = """
from concurrent.futures import ThreadPoolExecutor
from labkit._engine.threads import one_blas_thread
from tests.engine.test_threads import blas_threads

def held():
    with one_blas_thread():
        return blas_threads()

print(held(), ThreadPoolExecutor().submit(held).result())
"""
    blas_threads()  # skips where there is none to see
    two = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=two, cwd=COURSE).split()
        == [b"1"] * 2
    )


def test_a_kernel_is_left_as_it_was_found():
    code = """
import sklearn.base, threadpoolctl
threadpoolctl.threadpool_limits(2)
before = threadpoolctl.threadpool_info()
import labkit
images, labels = labkit.load_mnist("test")
explorer = labkit.widgets.overlap_explorer(images[:3000], labels[:3000])
explorer.controls["size"].value += 1
explorer.wait()
labkit.KMeans().fit(labkit.retina_code(images, 4))
assert threadpoolctl.threadpool_info()[: len(before)] == before
"""
    run_notebook(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))


def test_work_is_shared_where_no_blas_can_be_controlled(monkeypatch):
    monkeypatch.setattr("labkit._engine.threads._blas_libraries", list)
    assert map_blocks(lambda rows: rows.start, 5, 2) == [0, 2, 4]
