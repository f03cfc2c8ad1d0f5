"""Lesson 08's explanations, each put to an experiment that could refute it."""

from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, special, stats
from sklearn.metrics import confusion_matrix, log_loss

import labkit
from labkit import NetworkClassifier, plots, use
from labkit.checker.registry import all_exercises
from tests.answers import lesson08 as students
from tests.helpers.executed import number, table_in

pytestmark = pytest.mark.slow

lesson = SimpleNamespace(**{name: each.model for name, each in all_exercises().items()})
shown_table = partial(table_in, "08_networks")

TINY = [
    (np.array([[1.0, -1.0]]), np.array([1.0, 0.0])),
    (np.array([[2.0], [5.0]]), np.array([-7.0])),
]
ACROSS = np.linspace(-1.5, 1.5, 100)
NOISE = np.random.default_rng(0).normal(0, 0.05, (100, 2))
ARCH = np.column_stack([ACROSS, 0.8 * np.cos(2 * ACROSS)]) + NOISE
LATENT = labkit.PCA(1).fit_transform(ARCH)


@pytest.fixture(scope="module")
def digits():
    """Retina codes and labels: 4,000 for training, and 2,000 of the validation set."""
    images, labels = labkit.load_mnist()
    some, others = slice(4000), slice(50_000, 52_000)
    X, X_valid = (labkit.retina_code(images[part], 20) for part in (some, others))
    return X, labels[some], X_valid, labels[others]


def decoder(seed):
    random = np.random.default_rng(seed)
    return [(random.normal(0, d**-0.5, (d, m)), np.zeros(m)) for d, m in pairwise([1, 8, 8, 2])]


def arch_error(weights):
    return lesson.reconstruction_error(ARCH, lesson.forward(LATENT, weights)[-1])


def slopes(loss, array):
    """Finite differences of `loss()`, for each entry of `array`."""
    found = np.zeros_like(array)
    for place, value in np.ndenumerate(array.copy()):
        array[place] = value + 1e-6
        above = loss()
        array[place] = value - 1e-6
        found[place], array[place] = (above - loss()) / 2e-6, value
    return found


def test_the_tiny_network_is_as_worked_by_hand():
    x, wanted = np.array([[2.0]]), np.array([[1.0]])
    activations = lesson.forward(x, TINY)
    assert [each.tolist() for each in activations] == [[[2]], [[3, 0]], [[-1]]]
    gradients = lesson.backward(activations, TINY, np.array([[-4.0]]))
    listed = [[each.tolist() for each in pair] for pair in gradients]
    assert listed == [[[[-16, 0]], [-8, 0]], [[[-12], [0]], [-4]]]
    after = lesson.train_network(x, wanted, TINY, 0.01, 1)
    assert after[0][0][0, 0] == pytest.approx(1.16)
    assert (lesson.forward(x, after)[-1].item() - 1) ** 2 == pytest.approx(0.57, abs=0.005)


def test_back_propagation_gives_the_slope_of_every_weight_and_bias():
    weights = lesson.train_network(LATENT, ARCH, decoder(0), 0.05, 3)  # no bias is 0 any more
    activations = lesson.forward(LATENT, weights)
    gradients = lesson.backward(activations, weights, 2 / 100 * (activations[-1] - ARCH))
    for pair, found in zip(weights, gradients, strict=True):
        for array, gradient in zip(pair, found, strict=True):
            assert_allclose(gradient, slopes(lambda: arch_error(weights), array), atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_decoder_bends_from_any_start_until_mostly_noise_is_left(seed):
    x, height = ARCH.T
    of_the_true_curve = np.mean((height - 0.8 * np.cos(2 * x)) ** 2)
    error = arch_error(lesson.train_network(LATENT, ARCH, decoder(seed), 0.05, 1000))
    assert error < 2 * of_the_true_curve < height.var() / 10


def test_from_zero_only_the_last_bias_learns():
    zeros = [(0 * W, 0 * b) for W, b in decoder(0)]
    trained = lesson.train_network(LATENT, ARCH, zeros, 0.05, 100)
    *others, last_bias = [array for pair in trained for array in pair]
    assert not any(array.any() for array in others)
    assert_allclose(last_bias, ARCH.mean(axis=0), atol=1e-4)


def test_a_students_own_lists_come_through_use_as_pairs_of_arrays():
    trained = use(students.train_network)(LATENT, ARCH, decoder(0), 0.05, 2)
    assert [type(pair) for pair in trained] == [tuple] * 3
    expected = lesson.train_network(LATENT, ARCH, decoder(0), 0.05, 2)
    results = use(students.forward)(LATENT, trained)
    assert_allclose(results[-1], lesson.forward(LATENT, expected)[-1])


def test_the_picture_joins_each_point_to_its_rebuilt_one():
    plots.reconstructions(ARCH, {"flat": ARCH * [1, 0]}, alt="An arch over a line.")
    links = plots.last_figure().axes[0].collections[0].get_segments()
    assert_allclose(links, np.stack([ARCH, ARCH * [1, 0]], axis=1))


def test_softmax_its_loss_and_their_gradient_agree_with_the_references():
    Z, labels = np.random.default_rng(0).normal(0, 2, (6, 3)), np.array([0, 1, 2, 2, 1, 0])
    P = lesson.softmax(Z)
    assert_allclose(P, special.softmax(Z, axis=1))
    assert lesson.cross_entropy(P, labels) == pytest.approx(log_loss(labels, P))
    measured = slopes(lambda: log_loss(labels, special.softmax(Z, axis=1)), Z)
    assert_allclose(lesson.score_gradient(P, labels), measured, atol=1e-6)
    assert not slopes(lambda: np.mean(Z.argmax(axis=1) != labels), Z).any()


def test_it_is_the_hidden_layers_that_beat_pca_and_not_the_sigmoid_or_the_training(digits):
    X, _, X_valid, _ = digits
    methods = [
        labkit.DeepAutoencoder(10, sizes, epochs=20, random_state=0) for sizes in ([], [128])
    ]
    shallow, deep, pca = (
        lesson.reconstruction_error(X_valid, each.inverse_transform(each.transform(X_valid)))
        for each in (method.fit(X) for method in [*methods, labkit.PCA(10)])
    )
    assert deep < 0.8 * min(shallow, pca)


def test_the_digits_that_mix_on_the_map_are_those_that_share_their_ink(digits):
    X, y, X_valid, y_valid = digits
    places = labkit.DeepAutoencoder(2, epochs=25, random_state=0).fit(X).transform(X_valid)
    counts = confusion_matrix(y_valid, y_valid[labkit.nearest_others(places)])
    pairs = np.triu_indices(10, 1)
    mixed = (counts + counts.T)[pairs]
    most_mixed = np.transpose(pairs)[np.argsort(-mixed)[:3]].tolist()
    assert all(pair in [[4, 9], [7, 9], [3, 5], [3, 8], [5, 8]] for pair in most_mixed)
    means = np.array([X[y == digit].mean(axis=0) for digit in range(10)])
    distances = lesson.pairwise_distances(means, means)
    assert stats.spearmanr(mixed, distances[pairs]).statistic < -0.5


def test_the_weights_of_the_0_are_against_ink_in_the_middle(digits):
    X, y, _, _ = digits
    zero = NetworkClassifier([], epochs=5, random_state=0).fit(X, y).coefs_[0][:, 0]
    assert zero.reshape(20, 20)[8:12, 8:12].max() < 0


def test_it_is_the_labels_that_make_a_hidden_layer_a_better_description(digits):
    X, y, X_valid, y_valid = digits
    true, shuffled = (
        NetworkClassifier([256], epochs=8, random_state=0).fit(X, labels).transform(X_valid)
        for labels in (y, np.random.default_rng(0).permutation(y))
    )
    with_labels, *others = (labkit.overlap_rate(F, y_valid) for F in (true, shuffled, X_valid))
    assert with_labels < min(others) - 0.01


def test_overfitting_makes_the_mistakes_surer_and_l2_keeps_the_weights_small(digits):
    X, y, X_valid, y_valid = digits

    def history(l2):
        model = NetworkClassifier([256], epochs=150, l2=l2, random_state=0)
        seen = [model.predict_proba(X_valid) for _ in model.fit_in_steps(X[:500], y[:500], every=8)]
        losses = -np.log(np.array(seen)[:, np.arange(len(y_valid)), y_valid])
        return losses, np.argmax(seen, axis=2) != y_valid, np.linalg.norm(model.coefs_[-1])

    (losses, wrong, size), (with_l2, _, size_with_l2) = history(0), history(0.003)
    best = losses.mean(axis=1).argmin()
    assert losses[-1].mean() > 1.4 * losses[best].mean()
    assert wrong[-1].mean() == pytest.approx(wrong[best].mean(), abs=0.02)
    assert losses[-1][wrong[-1]].mean() > 1.3 * losses[best][wrong[best]].mean()
    assert with_l2[-1].mean() < 1.1 * with_l2.mean(axis=1).min()
    assert size_with_l2 < size


def test_shuffled_pixels_are_learnt_as_well(digits):
    X, y, X_valid, y_valid = digits
    in_order, shuffled = (
        NetworkClassifier(epochs=5, random_state=0).fit(X[:, c], y).score(X_valid[:, c], y_valid)
        for c in (np.arange(400), np.random.default_rng(1).permutation(400))
    )
    assert shuffled == pytest.approx(in_order, abs=0.012)


def test_lesson_07s_slopes_are_a_window_of_three_weights_at_every_position():
    image = labkit.load_mnist()[0][1].astype(float)
    windows = [ndimage.correlate1d(image, [-1, 0, 1], axis, mode="constant") for axis in (0, 1)]
    assert_allclose(lesson.slopes(image), windows)


def test_one_hidden_layer_gains_most():
    none, one, two = (number(row[-1]) for row in shown_table("hidden layers"))
    assert one < none / 3
    assert abs(two - one) < (none - one) / 10


def test_learnt_features_overlap_least_and_are_flattered_by_their_training_images():
    seen, unseen = np.transpose([[*map(number, row[2:])] for row in shown_table("description")])
    assert abs(unseen[0] - unseen[1]) < 0.6  # PCA and the deep autoencoder
    assert unseen[2:].max() < unseen[:2].min()
    assert (unseen - seen)[2:].min() > (unseen - seen)[:2].max()
    assert (unseen > seen).tolist() == [False, False, True, True]
    assert unseen.argmin() == 3


def test_each_remedy_improves_what_the_lesson_says():
    rows = [[*map(number, row[1:])] for row in shown_table("trained on")]
    (training, error, loss), little, much, turned, real = rows
    assert training == 0
    assert abs(little[1] - error) < 1 and little[2] < 0.8 * loss
    assert much[0] > training + 2 and much[1] > error + 2
    assert real[1] + 1 < turned[1] < min(error, little[1]) - 1


def test_labels_gain_significantly_and_the_hog_gains_most():
    rows = shown_table("description, classifier")
    errors = np.array([number(row[1]) for row in rows])
    steps = 1 + np.argsort(errors[1:] / errors[:-1])[:2]
    assert [rows[step][0].split()[0] for step in steps] == ["HOG", "learnt"]
    assert [rows[step][3] for step in steps] == ["below 0.001"] * 2
    assert errors[3] < min(errors[1:3])  # the deep autoencoder, among those of 25 numbers
    assert rows[4][0].startswith("uncentred retina") and errors[4] < errors[3] + 0.1
    assert len(rows) - 1 == 9  # the tests made
