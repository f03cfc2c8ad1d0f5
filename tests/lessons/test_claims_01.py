"""Lesson 01's explanations, each against an experiment that could refute it."""

import numpy as np
import pytest
from numpy.linalg import norm

from labkit import overlap_rate, retina_code


@pytest.fixture(scope="module")
def sample(mnist):
    return mnist[0][:2000], mnist[1][:2000]


def shift_against_other_digit(sample, step, size):
    """For each image: the distance to its shifted copy, over that to an image of another digit."""
    images, labels = sample
    codes = retina_code(images, size, center=False)
    shifted = retina_code(np.roll(images, step, axis=2), size, center=False)
    ratios = norm(codes - shifted, axis=1) / norm(codes - np.roll(codes, 1, axis=0), axis=1)
    return ratios[labels != np.roll(labels, 1)]


def test_the_moved_6_has_half_its_ink_on_paper_and_is_farther_than_the_2(mnist):
    six, two = mnist[0][[13, 5]].astype(float)
    moved = np.roll(six, 3, axis=1)
    assert 0.4 < moved[six == 0].sum() / six.sum() < 0.5
    assert norm(six - moved) > norm(six - two)


def test_a_shift_of_three_counts_about_as_much_as_a_change_of_digit(sample):
    assert np.median(shift_against_other_digit(sample, 3, 28)) == pytest.approx(1, abs=0.1)


def test_larger_zones_reduce_the_effect_of_a_small_shift(sample):
    effects = [np.median(shift_against_other_digit(sample, 1, size)) for size in (28, 14, 7, 4)]
    assert all(np.diff(effects) < 0)


def test_rows_tell_6_from_9_and_columns_hardly_do(sample):
    images, labels = sample
    six, nine = retina_code(images[[13, 45]], 10, 1)
    assert six[5:].sum() > six[:5].sum() and nine[:5].sum() > nine[5:].sum()
    both = np.isin(labels, (6, 9))
    assert overlap_rate(retina_code(images[both], 10, 1), labels[both]) < 0.02
    assert overlap_rate(retina_code(images[both], 1, 10), labels[both]) > 0.2


def test_without_centring_the_middle_nine_zones_hold_most_ink(sample):
    zones = retina_code(sample[0], 5, center=False).reshape(-1, 5, 5)
    assert zones[:, 1:4, 1:4].sum() / zones.sum() == pytest.approx(0.85, abs=0.02)


def test_an_invisible_speck_changes_the_code_as_much_as_another_digit_does(mnist):
    images = mnist[0][[13, 13, 5]]
    images[1, 27, 0] = 1
    six, specked, two = retina_code(images, 7)
    assert norm(six - specked) > 0.8 * norm(six - two)
