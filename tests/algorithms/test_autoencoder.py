import numpy as np
import pytest
from scipy.special import expit

import labkit
from tests.helpers.oracles import autoencoder_objective


def test_the_gradient_matches_finite_differences_of_the_definition(random):
    X = random.random((9, 5))
    weights = [random.normal(size=shape) for shape in [(5, 3), 3, (3, 5), 5]]

    def objective():
        W1, b1, W2, b2 = weights
        return autoencoder_objective(X, [W1, W2], [b1, b2], 0.3, 2, 0.2)

    model = labkit.SparseAutoencoder(3, l2=0.3, sparsity_weight=2, sparsity_target=0.2)
    loss, error, gradients = model.loss_and_gradients(weights, X)
    assert (loss, error) == pytest.approx(objective())
    for array, gradient in zip(weights, gradients, strict=True):
        for index in np.ndindex(array.shape):
            ends = []
            for step in (1e-6, -2e-6, 1e-6):
                array[index] += step
                ends.append(objective()[0])
            assert gradient[index] == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.astype(np.uint8),
        lambda X: (15 * X - 120).astype(np.int8),
        lambda X: 1e9 + 50 * X,
    ],
)
def test_units_do_not_matter_and_the_weights_act_on_scaled_inputs(small_digits, convert):
    scaled, X = small_digits[0] / 16, convert(small_digits[0])
    before = X.copy()
    model, plain = (labkit.SparseAutoencoder(12, random_state=0).fit(data) for data in (X, scaled))
    (W1, W2), (b1, b2) = model.coefs_, model.intercepts_
    H = model.transform(X)
    np.testing.assert_allclose(H, expit(scaled @ W1 + b1), atol=1e-9)
    low, span = float(X.min()), float(X.max()) - float(X.min())
    np.testing.assert_allclose((model.inverse_transform(H) - low) / span, H @ W2 + b2, atol=1e-8)
    objective = autoencoder_objective(scaled, model.coefs_, model.intercepts_)[0]
    assert objective == pytest.approx(plain.loss_curve_[-1], rel=0.03)
    np.testing.assert_array_equal(X, before)


def test_the_curve_has_one_falling_entry_an_epoch_and_the_seed_repeats_it(small_digits):
    first, second = (
        labkit.SparseAutoencoder(epochs=6, random_state=1).fit(small_digits[0]) for _ in range(2)
    )
    assert len(first.loss_curve_) == 6
    assert first.loss_curve_ == second.loss_curve_ == sorted(first.loss_curve_, reverse=True)


def test_the_sparsity_target_is_approached(small_digits):
    for target in (0.05, 0.4):
        model = labkit.SparseAutoencoder(sparsity_target=target, random_state=0)
        assert model.fit_transform(small_digits[0]).mean() == pytest.approx(target, abs=0.02)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("size", [2, 5, 20])
def test_codes_of_mnist_are_scaled_by_their_range(mnist, size, center):
    X = labkit.retina_code(mnist[0], size, center=center)
    model = labkit.SparseAutoencoder(2)
    next(model.fit_in_steps(X, every=1))
    assert (model.data_min_, model.data_range_) == pytest.approx((X.min(), np.ptp(X)))
