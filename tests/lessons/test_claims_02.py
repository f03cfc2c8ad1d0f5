"""Lesson 02's explanations, each against an experiment that could refute it."""

import numpy as np
import pytest
from scipy.ndimage import center_of_mass, gaussian_filter
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from labkit import nearest_others, overlap_matrix, overlap_rate, retina_code
from tests.helpers.executed import number, table_in


@pytest.fixture(scope="module")
def sample(mnist):
    return mnist[0][:3000], mnist[1][:3000]


def rate(images, labels):
    return overlap_rate(images.reshape(len(images), -1), labels)


def test_the_overlap_rate_is_the_leave_one_out_error_of_1nn(sample):
    codes, labels = retina_code(sample[0][:60], 7), sample[1][:60]
    right = cross_val_score(KNeighborsClassifier(1), codes, labels, cv=LeaveOneOut())
    assert overlap_rate(codes, labels) == pytest.approx(1 - right.mean())


def test_noise_overlaps_by_nine_in_ten(sample, random):
    assert overlap_rate(random.random((3000, 5)), sample[1]) == pytest.approx(0.9, abs=0.02)


def test_in_the_distance_matrix_1s_vary_least_and_a_4_is_almost_as_near_a_9(sample):
    codes = {d: retina_code(sample[0][sample[1] == d][:20], 10) for d in (0, 1, 4, 9)}
    within = {d: cdist(each, each).sum() / (20 * 19) for d, each in codes.items()}
    assert min(within, key=within.get) == 1
    assert cdist(codes[4], codes[9]).mean() < 1.1 * within[4]


def test_blur_alone_makes_the_finest_retina_as_good_as_a_coarse_one(sample):
    images, labels = sample
    finest = retina_code(images, 20).reshape(-1, 20, 20)
    blurred = rate(gaussian_filter(finest, (0, 1, 1)), labels)
    assert blurred < rate(retina_code(images, 7), labels) + 0.003 < rate(finest, labels) - 0.01


def test_a_small_retina_gains_from_centring_mostly_by_losing_the_margin(sample):
    images, labels = sample
    whole = rate(retina_code(images, 3, center=False), labels)
    no_margin = rate(retina_code(images[:, 4:24, 4:24], 3, center=False), labels)
    assert whole - no_margin > (whole - rate(retina_code(images, 3), labels)) / 2 > 0


def test_putting_the_centre_of_mass_back_undoes_the_harm_of_box_centring(sample):
    images, labels = sample
    boxed = np.pad(retina_code(images, 20).reshape(-1, 20, 20), ((0, 0), (4, 4), (4, 4)))
    steps = [np.round(14 - np.array(center_of_mass(image))).astype(int) for image in boxed]
    restored = np.array([np.roll(a, step, (0, 1)) for a, step in zip(boxed, steps, strict=True)])
    assert rate(restored, labels) < rate(images, labels) + 0.003 < rate(boxed, labels) - 0.01


def test_more_images_bring_neighbours_closer_but_do_not_help_four_features(mnist):
    def gap_and_rate(size, count):
        codes, labels = retina_code(mnist[0][:count], size), mnist[1][:count]
        nearest = nearest_others(codes)
        gap = np.linalg.norm(codes - codes[nearest], axis=1).mean()
        return np.array([gap, np.mean(labels[nearest] != labels)])

    gap, overlap = gap_and_rate(2, 6000) / gap_and_rate(2, 1000)
    assert gap < 0.8 and overlap > 0.9
    gap, overlap = gap_and_rate(10, 6000) / gap_and_rate(10, 1000)
    assert gap < 1 and overlap < 0.6


def test_the_commonest_confusions(mnist):
    counts = overlap_matrix(retina_code(mnist[0][:10_000], 10), mnist[1][:10_000])
    np.fill_diagonal(counts, 0)
    assert [divmod(i, 10) for i in np.argsort(-counts.ravel())[:3]] == [(4, 9), (5, 3), (2, 7)]


def test_box_centring_wins_once_the_digits_are_moved(sample):
    images, labels = sample
    moved = [np.roll(image, i % 5 - 2, axis=1) for i, image in enumerate(images)]
    boxed, whole = (
        [rate(retina_code(each, size, center=center), labels) for each in (images, moved)]
        for size, center in [(7, True), (15, False)]
    )
    assert whole[0] < boxed[0] == pytest.approx(boxed[1], abs=0.005)
    assert boxed[1] < whole[1] - 0.01
    changed = (retina_code(moved, 7) != retina_code(images, 7)).any(axis=1)
    padded = np.pad(images, ((0, 0), (0, 0), (2, 2)))
    over_the_edge = [
        np.roll(image, i % 5 - 2, axis=1)[:, [0, 1, -2, -1]].any() for i, image in enumerate(padded)
    ]
    assert np.array_equal(changed, over_the_edge)
    assert 0 < changed.mean() < 0.01


def test_the_same_two_retinas_lead_in_all_six_sets():
    rates = np.array([[*map(number, row[1:])] for row in table_in("02_overlap_rate", "set")])
    assert rates.argsort(axis=1)[:, :2].tolist() == [[3, 0]] * 6
    assert (rates[:, 1] < rates[:, 2]).tolist() == [True] + [False] * 5


def test_the_toys_bayes_error_is_16_percent_and_1nn_errs_on_22(random):
    x = np.linspace(-8, 10, 1801)
    first, second = norm.pdf(x, 0), norm.pdf(x, 2)
    bayes = 0.01 * np.minimum(first, second).sum() / 2
    limit_of_1nn = 0.01 * np.sum(first * second / (first + second))
    assert (round(bayes, 2), round(limit_of_1nn, 2)) == (0.16, 0.22)
    labels = np.arange(20_000) % 2
    points = random.normal(2 * labels)[:, None]
    assert overlap_rate(points, labels) == pytest.approx(limit_of_1nn, abs=0.01)
    # Lesson 06: for normal classes, QDA is the Bayes classifier.
    qda = QuadraticDiscriminantAnalysis().fit(points, labels)
    assert 1 - qda.score(points, labels) == pytest.approx(bayes, abs=0.01)


def test_a_better_classifier_of_four_features_stays_above_half_of_their_overlap(mnist):
    codes, labels = retina_code(mnist[0][:22_000], 2), mnist[1][:22_000]
    many = KNeighborsClassifier(50).fit(codes[2000:], labels[2000:])
    assert 0.49 / 2 < 1 - many.score(codes[:2000], labels[:2000]) < 0.44
