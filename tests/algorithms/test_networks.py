import tracemalloc
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

import labkit
from labkit import DeepAutoencoder, NetworkClassifier
from labkit._engine import threads, training
from labkit._engine.adam import Adam

BOTH = [DeepAutoencoder, NetworkClassifier]


def run(X, weights):
    """The definition: ReLU between the layers, and none after the last."""
    for number, (W, b) in enumerate(weights):
        X = (X.clip(0) if number else X) @ W + b
    return X


def layers_of(model):
    return list(zip(model.coefs_, model.intercepts_, strict=True))


def rebuilding_error(model, X):
    return np.square(model.inverse_transform(model.transform(X)) - X).sum(axis=1).mean()


def autoencoder_loss(X, weights, targets):
    Z = run(run(X, weights[: len(weights) // 2]), weights[len(weights) // 2 :])
    loss = -(targets * log_expit(Z) + (1 - targets) * log_expit(-Z)).sum(axis=1).mean()
    return loss, np.square(expit(Z) - targets).sum(axis=1).mean()


def classifier_loss(X, weights, labels):
    Z = run(X, weights)
    return -log_softmax(Z, axis=1)[range(len(X)), labels].mean(), np.mean(Z.argmax(1) != labels)


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")  # its labels of infinity
@pytest.mark.parametrize("network", BOTH)
def test_check_estimator(network):
    check_estimator(network(hidden_sizes=(16, 8), epochs=60), on_skip=None)


@pytest.mark.parametrize(
    ("network", "definition", "sizes"),
    [
        (DeepAutoencoder, autoencoder_loss, [4, 2, 4]),
        (DeepAutoencoder, autoencoder_loss, [4, 6, 5, 2, 5, 6, 4]),
        (NetworkClassifier, classifier_loss, [4, 3]),
        (NetworkClassifier, classifier_loss, [4, 6, 5, 3]),
    ],
)
def test_the_gradient_matches_finite_differences(random, network, definition, sizes):
    X = random.normal(size=(9, 4))
    targets = random.random((9, 4)) if network is DeepAutoencoder else np.arange(9) % 3
    shapes = pairwise(sizes)
    weights = [(random.normal(0, 0.6, shape), random.normal(size=shape[1])) for shape in shapes]
    loss, error, gradients, _ = network.back_propagate(weights, X, targets)
    assert (loss, error) == pytest.approx(definition(X, weights, targets))
    for array, gradient in zip(sum(weights, ()), sum(gradients, ()), strict=True):
        assert gradient.any()
        for index in np.ndindex(array.shape):
            ends = []
            for step in (1e-6, -2e-6, 1e-6):
                array[index] += step
                ends.append(definition(X, weights, targets)[0])
            assert gradient[index] == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("halved", [False, True])
def test_with_no_hidden_layer_it_is_logistic_regression(small_digits, monkeypatch, halved):
    monkeypatch.setattr(training, "WORTH_TWO_CORES", 0 if halved else np.inf)
    X, y = (small_digits[0] > 8).astype(float), small_digits[1]
    ours = NetworkClassifier((), l2=0.01, random_state=0).fit(X, y)
    theirs = LogisticRegression(C=1 / (0.01 * len(X)), tol=1e-8, max_iter=1000).fit(X, y)
    np.testing.assert_allclose(ours.coefs_[0].T, theirs.coef_, atol=0.03)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=0.02)
    loss = classifier_loss(X, layers_of(ours), y)[0] + 0.005 * np.square(ours.coefs_[0]).sum()
    assert ours.loss_curve_[-1] == pytest.approx(loss, rel=0.005)


@pytest.mark.parametrize(
    "convert",
    [lambda X: X.astype(np.uint8), lambda X: (15 * X - 120).astype(np.int8), lambda X: 1e9 + X],
)
def test_units_do_not_matter_and_the_weights_act_on_the_data_itself(small_digits, convert):
    X, y, new, truth = small_digits
    X, new, names = convert(X), convert(new), np.array(list("abcdefghij"))
    before, span = X.copy(), float(X.max()) - float(X.min())

    classifier = NetworkClassifier(epochs=30, random_state=0).fit(X, names[y])
    assert classifier.score(new, names[truth]) > 0.9
    weights = layers_of(classifier)
    same = partial(np.testing.assert_allclose, atol=1e-6)  # sums of 1e9 are rounded near 1e-7
    same(classifier.predict_proba(new), softmax(run(new, weights), axis=1))
    same(classifier.transform(new), run(new, weights[:-1]).clip(0))

    model = DeepAutoencoder(8, epochs=60, random_state=0).fit(X)
    codes = model.transform(X)
    same(codes, run(X, layers_of(model)[:2]))
    rebuilt = expit(run(codes, layers_of(model)[2:])) * span + float(X.min())
    same(model.inverse_transform(codes), rebuilt)
    assert rebuilding_error(model, X) / span**2 == pytest.approx(model.error_curve_[-1], rel=0.03)
    assert rebuilding_error(model, X) < 0.5 * rebuilding_error(labkit.PCA(8).fit(X), X)
    np.testing.assert_array_equal(X, before)


def test_each_feature_may_have_its_own_units():
    X, y = load_wine(return_X_y=True)  # ranges from 0.5 to 1,400
    model = NetworkClassifier(epochs=100, random_state=0).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.92


@pytest.mark.parametrize("network", BOTH)
@pytest.mark.parametrize("X", [[[3.0, 1]], [[0, 0], [0, 0]], [[1e-30], [-1e-30]], [[1e140], [0]]])
def test_the_least_data_gives_finite_answers(network, X):
    assert np.isfinite(network(epochs=40, random_state=0).fit_transform(X, range(len(X)))).all()


@pytest.mark.parametrize("network", BOTH)
def test_very_many_features_do_not_upset_the_default_learning_rate(mnist, network):
    X = np.tile(mnist[0][:100].reshape(100, -1), 12)
    curve = network(hidden_sizes=64, epochs=20, random_state=0).fit(X, mnist[1][:100]).error_curve_
    assert curve[-1] < curve[0] / 2


@pytest.mark.parametrize("network", BOTH)
def test_pauses_and_cores_do_not_change_the_result(small_digits, monkeypatch, network):
    monkeypatch.setattr(training, "WORTH_TWO_CORES", 0)
    X, y = small_digits[:2]
    whole, paused = network(epochs=5, random_state=1).fit(X, y), network(epochs=5, random_state=1)
    monkeypatch.setattr(threads, "N_THREADS", 1)
    steps = paused.fit_in_steps(*[X, y][: 1 + (network is NetworkClassifier)], every=8)
    seen = [(share, len(paused.error_curve_), paused.transform(X)) for share, _ in steps]
    assert [each[:2] for each in seen] == [(0.4, 2), (0.8, 4), (1, 5)]
    assert not np.allclose(seen[0][2], seen[-1][2])
    np.testing.assert_array_equal(seen[-1][2], whole.transform(X))
    assert paused.loss_curve_ == whole.loss_curve_


@pytest.mark.parametrize("network", BOTH)
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"learning_rate": 3}, "diverged.*smaller learning_rate"),
        ({"learning_rate": 1e300}, "diverged"),
        ({"learning_rate": 100, "epochs": 1}, "diverged"),  # in its one and only step
        ({"learning_rate": 0}, "learning_rate > 0"),
        ({"l2": -1}, "l2 ≥ 0"),
        ({"epochs": 0}, "epochs must be"),
        ({"hidden_sizes": (8, 0)}, "hidden_sizes.* must be"),
        ({"hidden_sizes": "8"}, "hidden_sizes.* must be"),
        ({"hidden_sizes": (10**5, 10**5)}, "smaller layers"),
    ],
)
def test_a_failed_run_says_why_and_leaves_the_model(small_digits, network, change, words):
    X, y = small_digits[:2]
    model = network(epochs=2, random_state=0).fit(X, y)
    before, curve = model.transform(X), model.loss_curve_
    with pytest.raises(ValueError, match=words):
        model.set_params(**{"epochs": 30} | change).fit(X[:200, :40], y[:200] + 20)
    np.testing.assert_array_equal(model.transform(X), before)
    assert model.loss_curve_ == curve


def test_a_dead_unit_leaves_no_denormal_numbers():
    weight = np.ones(3, np.float32)
    adam = Adam([weight])
    for step in range(1200):
        adam.step([1e-4 * weight], 0.01 * (1 - step / 1200))
        for array in (weight, *adam._means):
            assert np.all((array == 0) | (np.abs(array) >= np.finfo(np.float32).tiny))


def test_wide_layers_predict_in_little_memory(random):
    model = NetworkClassifier(4000, epochs=1).fit(random.random((9, 2)), np.arange(9) % 2)
    tracemalloc.start()
    model.predict(np.zeros((5000, 2)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 4000 * 8 / 2


@pytest.mark.slow
def test_the_defaults_reach_the_documented_figures(mnist, mnist_test):
    X, new = labkit.retina_code(mnist[0], 20), labkit.retina_code(mnist_test[0], 20)
    truth = mnist_test[1]
    assert rebuilding_error(DeepAutoencoder(random_state=0).fit(X), new) <= 5.3
    flat = DeepAutoencoder(2, random_state=0).fit(X)
    assert labkit.overlap_rate(flat.transform(new), truth) <= 0.40
    classifier = NetworkClassifier(random_state=0).fit(X, mnist[1])
    assert classifier.score(new, truth) >= 0.98
    assert labkit.overlap_rate(classifier.transform(new), truth) <= 0.03
