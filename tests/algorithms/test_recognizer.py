"""The recogniser's steps against SciPy and scikit-learn, and the whole on awkward input."""

import pickle

import numpy as np
import pytest
from scipy import ndimage
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

import labkit
from labkit.edges import balance, edge_code, edge_maps, slopes
from labkit.local_plane import LocalPlaneClassifier
from labkit.straighten import moments, read_between, straighten

IMAGES, LABELS = labkit.load_mnist()
NEW, NEW_LABELS = IMAGES[-1000:], LABELS[-1000:]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def model():
    return labkit.digit_recognizer().fit(IMAGES[:5000], LABELS[:5000])


def test_moments_are_weighted_means_and_covariances(rng):
    image = rng.random((9, 14)) ** 4
    places = np.indices(image.shape).reshape(2, -1)
    spread = np.cov(places, aweights=image.ravel(), bias=True) + np.eye(2) / 12
    expected = [*ndimage.center_of_mass(image), spread[0, 0], spread[1, 1], spread[0, 1]]
    assert moments(image[None])[:, 0] == pytest.approx(expected)


def test_read_between_is_bilinear_with_blank_paper_outside(rng):
    images = rng.random((3, 6, 9))
    rows, cols = rng.uniform(-4, 13, (2, 3, 20, 20))
    expected = [
        ndimage.map_coordinates(image, places, order=1, mode="grid-constant")
        for image, *places in zip(images, rows, cols, strict=True)
    ]
    np.testing.assert_allclose(read_between(images, rows, cols), expected, atol=1e-12)


def test_straightened_digits_are_centred_upright_and_of_one_size():
    row, col, var_row, var_col, covariance = moments(straighten(NEW, reach=3.5, stretch=1))
    np.testing.assert_allclose([row, col], 13.5, atol=0.5)  # far ink may leave the frame
    np.testing.assert_allclose(np.sqrt(var_row), 14 / 3.5, rtol=0.05)
    assert np.median(np.sqrt(var_col)) == pytest.approx(14 / 3.5, rel=0.02)
    assert np.quantile(np.abs(covariance / var_row), 0.99) < 0.05


@pytest.mark.parametrize("stretch, ratio", [(0, 0.5), (0.5, 0.5**0.5), (1, 1)])
def test_stretch_sets_the_proportions(stretch, ratio):
    rows, cols = np.indices((55, 55)) - 27
    blob = np.exp(-((rows / 8) ** 2 + (cols / 4) ** 2) / 2)
    _, _, var_row, var_col, _ = moments(straighten([blob], reach=4, stretch=stretch))
    assert np.sqrt(var_col / var_row)[0] == pytest.approx(ratio, rel=0.05)


def test_unslant_can_be_switched_off():
    _, _, var_row, _, covariance = moments(straighten([np.eye(20)], unslant=False))
    assert (covariance / var_row)[0] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("scale", [1 / 255, 1e-100, 1e100])
def test_the_unit_of_ink_does_not_matter(scale):
    np.testing.assert_allclose(straighten(NEW[:50] * scale), straighten(NEW[:50]), atol=1e-4)


def test_a_hairline_in_a_large_image_stays_unbroken():
    image = np.zeros((400, 400))
    image[50:350, 200] = image[50, 80:200] = 1
    assert ndimage.label(straighten([image])[0] > 0.2, np.ones((3, 3)))[1] == 1


def test_slopes_are_sobels(rng):
    image = rng.random((7, 11))
    for axis, slope in enumerate(slopes(image[None])):
        np.testing.assert_allclose(slope[0], ndimage.sobel(image, axis, mode="constant") / 4)


@pytest.mark.parametrize("directions", [2, 3, 8, 12])
def test_maps_share_each_slope_between_the_two_nearest_directions(rng, directions):
    image = rng.random((7, 11))
    down, across = (ndimage.sobel(image, axis, mode="constant") / 4 for axis in (0, 1))
    angles = np.arange(directions) * 2 * np.pi / directions
    expected = [
        np.hypot(down, across) * np.interp(np.arctan2(down, across), angles, one, period=2 * np.pi)
        for one in np.eye(directions)
    ]
    np.testing.assert_allclose(edge_maps([image], directions)[0], expected, atol=1e-5)


def test_a_zone_is_a_gaussian_mean_around_its_middle(rng):
    image = rng.random((15, 25))

    def blurred(values):
        return ndimage.gaussian_filter(values, (1.5, 2.5), mode="constant", truncate=8)[1::3, 2::5]

    expected = [blurred(values) / blurred(np.ones_like(image)) for values in edge_maps([image])[0]]
    np.testing.assert_allclose(edge_code([image], zones=5)[0], np.ravel(expected), atol=1e-5)


def test_balance_takes_roots_then_unit_length_and_leaves_its_input(rng):
    codes = np.vstack([rng.random((5, 9)), np.zeros(9)])
    before = codes.copy()
    np.testing.assert_allclose(balance(codes), normalize(np.sqrt(codes)))
    np.testing.assert_allclose(balance(codes, power=1), normalize(codes))
    np.testing.assert_array_equal(codes, before)


@parametrize_with_checks([LocalPlaneClassifier()])
def test_local_planes_follow_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_class_distances_are_those_of_ridge_regression(rng):
    X, queries = rng.normal(size=(84, 10)), rng.normal(size=(5, 10))
    y = np.array(["a"] * 40 + ["b"] * 40 + ["rare"] * 4)
    fitted = LocalPlaneClassifier(n_neighbors=6, penalty=0.3).fit(X, y)
    penalty = 0.3 * np.trace(np.cov(X.T, bias=True))
    for x, distances in zip(queries, fitted.class_distances(queries), strict=True):
        for label, distance in zip(fitted.classes_, distances, strict=True):
            near = np.array(sorted(X[y == label], key=lambda p: np.linalg.norm(p - x))[:6])
            V, target = (near - near.mean(axis=0)).T, x - near.mean(axis=0)
            w = Ridge(penalty, fit_intercept=False).fit(V, target).coef_
            assert distance**2 == pytest.approx(np.sum((target - V @ w) ** 2) + penalty * w @ w)


def test_a_plane_overrules_the_nearest_sample_unless_the_jury_agrees():
    X, y, query = [[-3, 0], [3, 0], [0, 1], [0, 2]], ["line", "line", "dots", "dots"], [[0, 0]]
    assert LocalPlaneClassifier(2, jury=3).fit(X, y).predict(query) == ["line"]
    assert LocalPlaneClassifier(2, jury=2).fit(X, y).predict(query) == ["dots"]


def test_the_last_step_finds_the_nearest_training_digits(model):
    known, asked = model[:-1].transform(IMAGES[:5000]), model[:-1].transform(NEW[:20])
    distances, indices = model[-1].kneighbors(asked, 5)
    expected = NearestNeighbors().fit(known.astype(float)).kneighbors(asked.astype(float), 5)
    np.testing.assert_allclose(distances, expected[0], atol=1e-5)
    np.testing.assert_array_equal(indices, expected[1])


def test_it_makes_a_fraction_of_the_errors_of_pixels(model):
    pixels = labkit.KNNClassifier().fit(IMAGES[:5000].reshape(5000, -1), LABELS[:5000])
    pixel_error = 1 - pixels.score(NEW.reshape(1000, -1), NEW_LABELS)
    assert 1 - model.score(NEW, NEW_LABELS) < pixel_error / 3


@pytest.mark.parametrize(
    "change",
    [
        lambda image: np.pad(image, ((0, 25), (14, 0))),
        lambda image: ndimage.zoom(image, 0.6, order=1),
        lambda image: np.kron(image, np.ones((5, 5))),
        lambda image: ndimage.affine_transform(
            np.pad(image, 8), [[1, 0], [0.4, 1]], (0, -9), order=1
        ),
        lambda image: image > 128,
        lambda image: image.ravel().tolist(),
    ],
    ids=["in a corner", "small", "large", "slanted", "boolean", "flat list"],
)
def test_the_same_digits_written_differently_are_read_alike(model, change):
    digits = NEW[:200].astype(float)
    assert np.mean(model.predict([change(d) for d in digits]) == model.predict(digits)) >= 0.97


def test_one_at_a_time_equals_all_at_once_and_survives_pickling(model):
    copy = pickle.loads(pickle.dumps(model))
    assert [copy.predict([d])[0] for d in NEW[:100]] == model.predict(NEW[:100]).tolist()


@pytest.mark.filterwarnings("error")
def test_blank_and_degenerate_images_give_finite_features(model):
    images = np.zeros((5, 28, 28), np.uint8)
    images[1, 0, 0] = images[2, 27, :] = images[3] = 255
    images[4] = np.eye(28)
    assert np.isfinite(model[-1].class_distances(model[:-1].transform(images))).all()
    assert not model[:3].transform(images)[0].any()


def test_it_learns_flat_eight_by_eight_digits():
    X, y = load_digits(return_X_y=True)
    assert labkit.digit_recognizer().fit(X[1000:], y[1000:]).score(X[:500], y[:500]) > 0.95


def test_it_learns_from_one_example_of_each_class():
    names = np.array(["five", "zero", "four"])
    assert (labkit.digit_recognizer().fit(IMAGES[:3], names).predict(IMAGES[:3]) == names).all()


def test_a_grid_search_reaches_its_settings():
    grid = {"edges__kw_args": [{"zones": 1}, {"zones": 7}], "pca__n_components": [8]}
    search = GridSearchCV(labkit.digit_recognizer(), grid, cv=2).fit(IMAGES[:400], LABELS[:400])
    assert search.best_params_["edges__kw_args"] == {"zones": 7}


def test_an_unfitted_model_says_so(model):
    with pytest.raises(NotFittedError):
        clone(model).predict(NEW[:1])
    with pytest.raises(NotFittedError):
        LocalPlaneClassifier().kneighbors()


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: straighten(IMAGES[0]), r"pass \[image\]"),
        (lambda: straighten(NEW - 1.0), "negative"),
        (lambda: straighten(NEW * np.nan), "NaN"),
        (lambda: straighten(NEW, stretch=2), "stretch"),
        (lambda: straighten(NEW, stretch="half"), "stretch"),
        (lambda: straighten(NEW, reach=0), "reach"),
        (lambda: edge_code(NEW, zones=29), "zones"),
        (lambda: edge_code(NEW, directions=1), "directions"),
        (lambda: edge_code(NEW, blur=0), "blur"),
        (lambda: balance([[1, -1]]), "negative"),
        (lambda: LocalPlaneClassifier(penalty=0).fit([[0], [1]], [0, 1]), "penalty"),
        (lambda: LocalPlaneClassifier(jury=0).fit([[0], [1]], [0, 1]), "jury"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
