"""McNemar's test, against SciPy and against counting every way that the coins can fall."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest

import labkit


def predictions(only_first, only_second):
    """With these counts, and samples that both get right, both get wrong alike, and differently."""
    rows = [(1, 0)] * only_first + [(0, 2)] * only_second + [(0, 0), (1, 1), (1, 2)] * 3
    return *np.transpose(rows), np.zeros(len(rows), int)


@pytest.mark.parametrize("counts", [(0, 1), (5, 5), (6, 0), (40, 61), (2100, 1990), (900, 30)])
def test_it_is_the_two_sided_binomial_test(counts):
    expected = binomtest(counts[0], sum(counts)).pvalue
    found = labkit.mcnemar_test(*predictions(*counts))
    assert found == pytest.approx((*counts, expected), rel=1e-9, abs=0)


def test_it_is_the_share_of_coin_tosses_that_are_as_unequal():
    for a, b in product(range(6), repeat=2):
        gaps = [abs(sum(tosses)) for tosses in product([-1, 1], repeat=a + b)]
        expected = np.mean(np.array(gaps) >= abs(a - b))
        assert labkit.mcnemar_test(*predictions(a, b))[2] == pytest.approx(expected)


def test_labels_may_be_words_but_must_pair_up():
    assert labkit.mcnemar_test(["a", "b"], ["a", "a"], ["a", "a"]) == (1, 0, 1.0)
    with pytest.raises(ValueError, match="one label for each"):
        labkit.mcnemar_test([1, 2, 3], [1], [1, 2, 3])
    with pytest.raises(ValueError, match="empty"):
        labkit.mcnemar_test([], [], [])
