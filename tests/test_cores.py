import multiprocessing
import sys
import threading
import time

import pytest

from labkit.cores import N_THREADS, map_blocks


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
