"""What lesson 04 says, where no headline cell shows it."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit, logit, rel_entr

import labkit

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def X(mnist):
    return labkit.retina_code(mnist[0][:50_000], 20)


@pytest.fixture(scope="module")
def fit(X):
    return cache(lambda size, **how: labkit.SparseAutoencoder(size, random_state=0, **how).fit(X))


def error(model, data):
    return ((model.inverse_transform(model.transform(data)) - data) ** 2).sum(axis=1).mean()


def test_the_sigmoid_distorts_distances_and_sparsity_removes_no_information(fit, X, mnist):
    def overlap(features):
        return labkit.overlap_rate(features, mnist[1][:10_000])

    some = X[:10_000]
    sparse, dense = fit(64).transform(some), fit(64, sparsity_weight=0).transform(some)
    of_h, of_z = overlap(sparse), overlap(logit(sparse))
    assert of_h - of_z > 0.5 * (of_h - overlap(labkit.PCA(64).fit_transform(some))) > 0.01
    assert overlap(np.sqrt(sparse)) < of_h - 0.01  # any stretching of the low end helps
    assert [overlap(dense), overlap(logit(dense))] == pytest.approx([of_z, of_z], abs=0.005)
    assert np.mean(sparse < 0.1) > 0.5 > 0.15 > np.mean(dense < 0.1)
    assert np.diff(expit([[-5, -3], [-1, 1]])).round(2).ravel().tolist() == [0.04, 0.46]


def test_pixels_up_to_255_would_put_most_sums_where_the_sigmoid_is_flat(fit, X):
    start = fit(25)._random_weights(400, np.random.RandomState(0))[0]
    assert np.mean(abs(255 * X[:200] @ start) > 5) > 0.8
    assert np.mean(abs(X[:200] @ start) > 5) == 0


def test_the_sparsity_term_is_small_only_because_it_is_in_the_loss(fit, X):
    def penalty(model):
        q = model.transform(X[:200]).mean(axis=0)
        return np.sum(rel_entr(0.15, q) + rel_entr(0.85, 1 - q))

    assert penalty(fit(64, sparsity_weight=0)) > 10 * penalty(fit(64))


def test_the_penalties_give_compact_smooth_filters_at_a_cost_in_error(fit, X):
    both, no_sparsity, no_l2 = fit(64), fit(64, sparsity_weight=0), fit(64, l2=0)

    def share_in_40_pixels(model):
        squares = np.sort(model.coefs_[0].T ** 2)
        return np.median(squares[:, -40:].sum(axis=1) / squares.sum(axis=1))

    def roughness(model):
        filters = model.coefs_[0].reshape(20, 20, -1)
        return np.sum(np.diff(filters, axis=0) ** 2) / np.sum(filters**2)

    assert share_in_40_pixels(both) > max(0.75, share_in_40_pixels(no_sparsity) + 0.03)
    assert roughness(no_l2) > 1.2 * roughness(both)
    assert error(both, X[:5000]) > max(error(no_sparsity, X[:5000]), error(no_l2, X[:5000]))


def test_without_l2_the_filters_are_smaller_and_the_decoder_grows(fit):
    encoder, decoder = (np.linalg.norm(W) for W in fit(64).coefs_)
    free_encoder, free_decoder = (np.linalg.norm(W) for W in fit(64, l2=0).coefs_)
    assert free_encoder < 0.8 * encoder and free_decoder > 1.5 * decoder


def test_without_penalties_it_comes_close_to_pca_from_above(fit, X):
    assert 1 < error(fit(25, l2=0, sparsity_weight=0), X) / error(labkit.PCA(25).fit(X), X) < 1.05


def test_more_units_gain_much_more_than_more_epochs(fit, X):
    usual, longer = (error(fit(25, epochs=epochs), X[:5000]) for epochs in (4, 8))
    assert usual - longer < 0.5 and usual - error(fit(64), X[:5000]) > 5


def test_it_overfits_200_images_but_not_50_000(fit, X, mnist):
    unseen = labkit.retina_code(mnist[0][50_000:55_000], 20)
    small = labkit.SparseAutoencoder(128, random_state=0).fit(X[:200])
    assert error(small, unseen) > 5 * error(small, X[:200])
    assert error(fit(64), unseen) == pytest.approx(error(fit(64), X[:5000]), rel=0.05)


def test_two_units_draw_nearly_the_average_digit(fit, X):
    rebuilt = fit(2).inverse_transform(fit(2).transform(X[:2000]))
    assert rebuilt.var(axis=0).sum() < 0.2 * X[:2000].var(axis=0).sum()


def test_descent_overshoots_at_a_rate_of_2_but_not_at_0_8(fit, X):
    H = fit(25).transform(X[:200])
    steepest = np.linalg.eigvalsh(2 / len(H) * H.T @ H).max()
    # Along the steepest direction, a step multiplies the distance to the minimum by this.
    assert abs(1 - 0.8 * steepest) < 1 < abs(1 - 2 * steepest)


@pytest.mark.parametrize("size", [25, 32, 64])
def test_no_size_beats_the_7_by_7_retina(fit, X, mnist, size):
    images, labels = mnist[0][:10_000], mnist[1][:10_000]
    of_retina = labkit.overlap_rate(labkit.retina_code(images, 7), labels)
    assert labkit.overlap_rate(logit(fit(size).transform(X[:10_000])), labels) > of_retina
