"""The known results on the real data."""

import random as standard_random

import numpy as np
import pytest

import labkit
from tests.helpers.oracles import autoencoder_objective

SIZES = [2, 3, 5, 7, 10, 15, 20]
OVERLAP = {
    True: [0.4830, 0.1883, 0.0619, 0.0445, 0.0490, 0.0499, 0.0620],
    False: [0.5777, 0.3293, 0.1330, 0.0638, 0.0452, 0.0398, 0.0413],
}
FIRST_START = [338, 483, 573, 103, 362, 444, 323, 625, 655, 209]
SECOND_START = [565, 488, 453, 533, 266, 63, 561, 14, 95, 736]


@pytest.fixture(scope="module")
def codes(mnist):
    return labkit.retina_code(mnist[0], 10)


@pytest.mark.parametrize("center", OVERLAP)
@pytest.mark.parametrize("size", SIZES)
def test_overlap_of_the_first_10000(mnist, size, center):
    images, labels = (part[:10_000] for part in mnist)
    rate = labkit.overlap_rate(labkit.retina_code(images, size, center=center), labels)
    near_ties = 0.0002 if size == 2 else 0
    assert rate == pytest.approx(OVERLAP[center][SIZES.index(size)], abs=near_ties + 1e-9)


@pytest.mark.slow
def test_overlap_of_all_60000(mnist):
    rate = labkit.overlap_rate(labkit.retina_code(mnist[0], 2), mnist[1])
    assert rate == pytest.approx(0.4935, abs=0.0002)


@pytest.mark.parametrize(("share", "count"), [(0.8, 25), (0.9, 41), (0.95, 56), (0.99, 81)])
def test_components_kept(codes, share, count):
    assert labkit.PCA(share).fit(codes).n_components_ == count


def test_overlap_after_pca(codes, mnist):
    components = labkit.PCA().fit_transform(codes)
    assert labkit.overlap_rate(components[:10_000], mnist[1][:10_000]) == pytest.approx(0.0464)


@pytest.mark.slow
def test_nearest_neighbour_errors(mnist, mnist_test, codes):
    def mistakes(train, test):
        return np.sum(labkit.KNNClassifier(1).fit(train, mnist[1]).predict(test) != mnist_test[1])

    test_codes, pca = labkit.retina_code(mnist_test[0], 10), labkit.PCA().fit(codes)
    assert mistakes(mnist[0].reshape(-1, 784), mnist_test[0].reshape(-1, 784)) == 309
    assert mistakes(codes, test_codes) == 309
    assert mistakes(pca.transform(codes), pca.transform(test_codes)) == 292


def test_the_starts_are_the_fourth_and_fifth_draws():
    generator = standard_random.Random(0)
    assert [generator.sample(range(797), 10) for _ in range(5)][3:] == [FIRST_START, SECOND_START]


@pytest.mark.parametrize(
    ("start", "inertia", "accuracy"),
    [(FIRST_START, 497072.3036, 0.730), (SECOND_START, 506490.6824, 0.662)],
)
def test_kmeans_with_majority_names(small_digits, start, inertia, accuracy):
    X, y, X_test, y_test = small_digits
    model = labkit.ClusterClassifier(10, init=X[start]).fit(X, y)
    assert model.kmeans_.inertia_ == pytest.approx(inertia, rel=1e-6)
    assert model.score(X_test, y_test) == pytest.approx(accuracy)


def test_kmeans_with_names_read_off_the_centres(small_digits):
    X, _, X_test, y_test = small_digits
    clusters = labkit.KMeans(10, init=X[SECOND_START]).fit(X).predict(X_test)
    names = np.array([1, 9, 5, 7, 5, 6, 4, 2, 4, 0])
    assert np.mean(names[clusters] == y_test) == pytest.approx(0.664)


def test_nearest_neighbour_on_the_small_digits(small_digits):
    X, y, X_test, y_test = small_digits
    assert labkit.KNNClassifier(1).fit(X, y).score(X_test, y_test) == pytest.approx(0.958)


@pytest.mark.parametrize(
    ("hidden", "most", "about", "floor"),
    [
        (25, 19.7, 17.4, 15.29),
        (32, 17.0, 14.7, 12.42),
        (64, 10.9, 8.3, 6.10),
        (128, 7.5, 4.5, 2.50),
    ],
)
@pytest.mark.slow
def test_the_default_autoencoder(mnist, hidden, most, about, floor):
    X = labkit.retina_code(mnist[0], 20)
    model = labkit.SparseAutoencoder(hidden, random_state=hidden).fit(X)
    objective, error = autoencoder_objective(X, model.coefs_, model.intercepts_)
    assert objective <= most
    assert error == pytest.approx(about, abs=0.2)
    pca = labkit.PCA(hidden).fit(X)
    misses = X - pca.inverse_transform(pca.transform(X))
    assert np.square(misses).sum(axis=1).mean(dtype=float) == pytest.approx(floor, abs=0.005)
