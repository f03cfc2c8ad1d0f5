import tracemalloc

import numpy as np
import pytest
from sklearn import decomposition

import labkit


@pytest.mark.parametrize(
    ("dtype", "offset"),
    [(np.uint8, 128), (np.int64, 10**9), (np.float32, 0), (np.float32, 1e5), (np.float64, 1e10)],
)
@pytest.mark.parametrize(("n", "d"), [(6, 9), (9000, 12)])
def test_it_agrees_with_scikit_learns_svd(random, dtype, offset, n, d):
    X = (random.uniform(-8, 8, (n, d)) * np.arange(1, d + 1) + offset).astype(dtype)
    ours, theirs = labkit.PCA(4).fit(X), decomposition.PCA(4, svd_solver="full")
    expected = theirs.fit_transform(X.astype(float) - offset)
    np.testing.assert_allclose(ours.mean_ - offset, theirs.mean_, atol=1e-4)
    np.testing.assert_allclose(ours.components_, theirs.components_, atol=1e-4)
    np.testing.assert_allclose(ours.explained_variance_, theirs.explained_variance_, 1e-5)
    np.testing.assert_allclose(
        ours.explained_variance_ratio_, theirs.explained_variance_ratio_, 1e-5
    )
    np.testing.assert_allclose(ours.transform(X), expected, atol=0.02)
    np.testing.assert_allclose(ours.transform(X[:1].tolist()), expected[:1], atol=0.02)
    rebuilt = ours.inverse_transform(expected) - offset
    np.testing.assert_allclose(rebuilt, theirs.inverse_transform(expected), atol=0.02)


def test_a_share_reached_exactly_is_enough():
    X = np.vstack([np.eye(4), -np.eye(4)]) * 0.3
    counts = [labkit.PCA(share).fit(X).n_components_ for share in (0.25, 0.26, 0.75, 1.0)]
    assert counts == [1, 2, 3, 4]


def test_data_that_never_varies_comes_back_unchanged():
    X = np.full((5, 3), 7.0)
    pca = labkit.PCA().fit(X)
    np.testing.assert_array_equal(pca.inverse_transform(pca.transform(X)), X)


def test_wide_data_costs_what_its_own_size_suggests(random):
    X = random.normal(size=(30, 20_000)) * np.geomspace(100, 1, 30)[:, None]
    tracemalloc.start()
    ours = labkit.PCA().fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * X.nbytes
    np.testing.assert_allclose(ours.transform(X), decomposition.PCA(0.95).fit_transform(X), 1e-6)


@pytest.mark.parametrize("count", [3, 7, 12])
def test_there_may_be_more_axes_than_samples(random, count):
    X = random.normal(size=(3, 12))
    pca = labkit.PCA(count).fit(X)
    np.testing.assert_allclose(pca.components_ @ pca.components_.T, np.eye(count), atol=1e-12)
    np.testing.assert_allclose(pca.explained_variance_[2:], 0, atol=1e-12)
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(X)), X)
