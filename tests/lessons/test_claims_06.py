"""Lesson 06's explanations, each put to an experiment that could refute it."""

from functools import partial

import numpy as np
import pytest
from scipy import ndimage
from sklearn.datasets import load_digits, make_moons
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import NearestCentroid

import labkit
from labkit import KNNClassifier, plots, widgets
from labkit.checker.registry import all_exercises
from tests.helpers.executed import number, table_in

DIGITS = load_digits()
TRAIN = DIGITS.data[1000:], DIGITS.target[1000:]
SPARE = DIGITS.data[500:1000], DIGITS.target[500:1000]
shown_table = partial(table_in, "06_knn_comparison")
codes = partial(labkit.retina_code, rows=15, center=False)


@pytest.mark.parametrize("seed", [0, 2, 3, 4, 5])
def test_the_validation_curve_is_a_u_and_not_only_for_the_points_shown(seed):
    points = make_moons(200, noise=0.35, random_state=seed)
    model = KNNClassifier().fit(*points)
    new = model.error_by_k(*make_moons(5000, noise=0.35, random_state=1), 151)
    own = model.error_by_k(*points, 151)
    # The depth varies with the points drawn, so the lesson claims only the shape.
    assert min(new[0], new[150]) > new[14] + 0.01
    assert own[0] == 0
    assert own[150] > own[14] + 0.03


def test_the_picture_colours_each_training_point_as_1nn_answers():
    points, classes = make_moons(12, noise=0.1, random_state=0)
    models = {"k = 1": KNNClassifier(1).fit(points, classes)}
    plots.decision_boundaries(points, classes, models, alt="Two regions.")
    regions = [c for c in plots.last_figure().axes[0].collections if getattr(c, "filled", False)]
    inside = [region.get_paths()[0].contains_points(points) for region in regions]
    np.testing.assert_array_equal(inside, [classes == 0, classes == 1])
    with pytest.raises(ValueError, match="two columns"):
        plots.decision_boundaries(*TRAIN, models, alt="Too many features.")


def test_the_score_that_chose_k_promises_too_much():
    model = KNNClassifier().fit(*make_moons(200, noise=0.35, random_state=0))
    samples = [make_moons(100, noise=0.35, random_state=seed) for seed in range(1, 41)]
    errors = np.array([model.error_by_k(*sample, 31) for sample in samples])
    of_the_chosen_on_all = errors.mean(axis=0)[errors.argmin(axis=1)]
    assert errors.min(axis=1).mean() < of_the_chosen_on_all.mean() - 0.01


def test_mixed_labels_bring_the_u_back_to_the_digits():
    X, y = TRAIN
    random = np.random.default_rng(0)
    mixed = np.where(random.random(len(y)) < 0.2, random.integers(0, 10, len(y)), y)
    one, ten, hundred = (cross_val_score(KNNClassifier(k), X, mixed).mean() for k in (1, 10, 100))
    assert ten > max(one, hundred) + 0.03


def test_of_two_neighbours_that_disagree_the_nearer_is_a_better_guess_than_the_smaller():
    X, y = DIGITS.data[500:], DIGITS.target[500:]
    two = y[KNNClassifier(2).fit(X, y).kneighbors()[1]]
    assert np.sum(two[:, 0] == y) > np.sum(two.min(axis=1) == y)


def test_k_means_lacks_both_the_labels_and_enough_vectors():
    start = TRAIN[0][[338, 483, 573, 103, 362, 444, 323, 625, 655, 209]]
    ten_without_labels = labkit.ClusterClassifier(10, init=start).fit(*TRAIN).score(*SPARE)
    varies = TRAIN[0].std(axis=0) > 1
    means = NearestCentroid().fit(TRAIN[0][:, varies], TRAIN[1])
    ten_with_labels = means.score(SPARE[0][:, varies], SPARE[1])
    all_with_labels = KNNClassifier(1).fit(*TRAIN).score(*SPARE)
    assert ten_without_labels + 0.03 < ten_with_labels < all_with_labels - 0.03


def test_in_the_explorer_a_larger_k_spoils_image_60_and_mends_image_81():
    labels, explorer = labkit.load_mnist()[1][55_000:], widgets.knn_explorer()
    for image, k, right in [(60, 1, True), (60, 7, False), (81, 1, False), (81, 7, True)]:
        explorer.controls["digit"].value, explorer.controls["k"].value = image, k
        assert (explorer.wait().facts["vote"] == labels[image]) == right


def test_a_digit_that_leans_or_is_thin_or_thick_is_misread_more_often():
    images, labels = labkit.load_mnist()
    model = KNNClassifier(1).fit(codes(images[:5000]), labels[:5000])
    clean, truth = images[50_000:51_000], labels[50_000:51_000]
    shear = [[1, 0, 0], [0, 1, 0], [0, 0.4, 1]]
    leaning = ndimage.affine_transform(clean, shear, offset=(0, 0, -0.4 * 14), order=1)
    thin, thick = ndimage.grey_erosion(clean, (1, 2, 2)), ndimage.grey_dilation(clean, (1, 3, 3))
    as_written, *changed = (
        model.score(codes(batch), truth) for batch in (clean, leaning, thin, thick)
    )
    assert max(changed) < as_written - 0.02


def test_about_95_intervals_in_100_hold_the_true_error():
    errors = np.random.default_rng(0).binomial(10_000, 0.03, 5000) / 10_000
    holds = np.abs(errors - 0.03) < 2 * np.sqrt(errors * (1 - errors) / 10_000)
    assert holds.mean() == pytest.approx(0.95, abs=0.015)


def test_the_cross_validation_example_is_as_worked_by_hand():
    error_of = all_exercises()["cross_validation_error"].model
    assert error_of(np.array([[0.0], [1.0], [5.0], [7.0]]), np.array([0, 0, 0, 1]), 1, 2) == 0.5


def test_the_final_table_has_the_reference_errors_and_counts_the_axes_and_the_encoder():
    pixels, retina, pca, network = ([*map(number, row[1:])] for row in shown_table("description"))
    assert pixels == [784, 3.18, 60_000 * 784]
    assert retina == [225, 2.44, 60_000 * 225]
    assert pca == [61, 2.29, 60_000 * 61 + 61 * 225 + 225]
    assert network[2] == 60_000 * 64 + 225 * 64 + 64
    assert round(pixels[2] / pca[2]) == 13
    assert 0.2 < 1 - retina[1] / pixels[1] < 0.25


def test_only_the_retinas_gain_is_significant_and_hard_images_are_shared():
    rows = shown_table("first")
    assert [number(row[4]) < 0.05 for row in rows] == [True, False, False]
    assert number(rows[0][2]) > number(rows[0][3])
    # Each makes over 220 mistakes. Were hard images not shared, almost all would be its own.
    assert all(number(row[3]) < 100 for row in rows)


def test_it_is_the_blur_that_lets_the_retina_beat_the_pixels(mnist):
    images, labels = mnist[0][:4000], mnist[1][:4000]
    blurred = ndimage.gaussian_filter(images.astype(float), (0, 0.8, 0.8))
    sharp, soft, retina = (
        labkit.overlap_rate(F.reshape(4000, -1), labels) for F in (images, blurred, codes(images))
    )
    assert max(soft, retina) < sharp - 0.005


@pytest.mark.parametrize("seed", [1, 2])
def test_at_equal_memory_centroids_beat_images_with_any_seed_and_only_50_labels(mnist, seed):
    X, y = codes(mnist[0][:8000]), mnist[1][:8000]
    X, y, new = X[2000:], y[2000:], (X[:2000], y[:2000])

    def error(vectors, names):
        return 1 - KNNClassifier(1).fit(vectors, names).score(*new)

    def centroids(k, rows):
        return labkit.KMeans(k, random_state=seed).fit(rows).cluster_centers_

    some, unlabelled = np.random.default_rng(seed).choice(len(X), 50), centroids(50, X)
    of_centroids = error(unlabelled, KNNClassifier(1).fit(X, y).predict(unlabelled))
    by_digit = np.vstack([centroids(5, X[y == digit]) for digit in range(10)])
    assert of_centroids == pytest.approx(1 / 5, abs=0.04)
    assert error(X[some], y[some]) > of_centroids + 0.08
    assert error(by_digit, np.repeat(range(10), 5)) < of_centroids - 0.05


def test_lda_is_far_behind_knn_and_qda_and_the_svm_are_significantly_ahead():
    rows = shown_table("classifier")
    error, p = ({row[0]: number(row[column]) for row in rows} for column in (1, 2))
    assert error["LDA"] > 2 * error["k-NN"]
    assert max(error["QDA"], error["SVM"]) < error["k-NN"]
    assert max(p["QDA"], p["SVM"]) < 0.05
