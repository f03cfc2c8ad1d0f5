import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from labkit._engine.votes import count_pairs, winners_so_far


@pytest.mark.parametrize("n_classes", [1, 2, 5, 1000])
def test_the_winner_is_the_most_frequent_and_then_the_smallest(random, n_classes):
    ballots = random.integers(n_classes, size=(60, 12))
    expected = [[np.bincount(row[: k + 1]).argmax() for k in range(12)] for row in ballots]
    np.testing.assert_array_equal(winners_so_far(ballots), expected)


def test_pairs_are_counted_as_in_a_confusion_matrix(random):
    rows, columns = random.integers(3, size=90), random.integers(5, size=90)
    expected = confusion_matrix(rows, columns, labels=range(6))
    np.testing.assert_array_equal(count_pairs(rows, columns, (4, 6)), expected[:4])
