"""Lesson 03's explanations, each against an experiment that could refute it."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from labkit import PCA, overlap_matrix, overlap_rate, retina_code


@pytest.fixture(scope="module")
def lesson(mnist):
    codes = retina_code(mnist[0], 10)
    pca = PCA(100).fit(codes)
    T = pca.transform(codes)
    means = np.array([T[mnist[1] == digit].mean(axis=0) for digit in range(10)])
    return SimpleNamespace(codes=codes, pca=pca, T=T, labels=mnist[1], class_means=means)


def test_each_step_of_the_proof(random):
    X = random.normal(size=(50, 4)) @ random.normal(size=(4, 4))
    pca = PCA(4).fit(X)
    for v in random.normal(size=(100, 4)):
        v /= np.linalg.norm(v)
        variance, a = np.var(X @ v, ddof=1), pca.components_ @ v
        assert variance == pytest.approx(v @ np.cov(X.T) @ v)
        assert variance == pytest.approx(pca.explained_variance_ @ a**2)
        assert variance <= pca.explained_variance_[0]


def test_a_zone_covaries_most_with_itself_and_positively_with_its_neighbours(lesson):
    C = np.cov(lesson.codes[:1000].T)
    for zone in (14, 42, 55, 86):
        assert C[zone].argmax() == zone
        assert all(C[zone, zone + np.array([-10, -1, 1, 10])] > 0)


def test_later_axes_are_finer_and_the_last_lies_on_the_edge(lesson):
    axes = lesson.pca.components_.reshape(-1, 10, 10)
    roughness = [sum(np.sum(np.diff(axes[i], axis=a) ** 2) for a in (0, 1)) for i in (0, 4, 19, 49)]
    assert all(np.diff(roughness) > 0)
    assert np.sum(axes[-1, 1:-1, 1:-1] ** 2) < 0.1


def test_the_map_of_two_components(lesson):
    first, second = lesson.class_means.T[:2]
    assert (first.argmin(), first.argmax()) == (1, 0)
    assert np.abs(first[2:]).max() < np.abs(first[:2]).min() / 3
    assert (set(second.argsort()[:2]), second.argmax()) == ({7, 9}, 6)
    counts = overlap_matrix(lesson.T[:3000, :2], lesson.labels[:3000])
    recognised = counts.diagonal() / counts.sum(axis=1)
    assert recognised[:2].min() > 0.45 and recognised[2:].max() < 0.35


def test_the_last_axes_add_almost_as_much_distance_within_a_class_as_between(lesson):
    T, same = lesson.T[:1000], pdist(lesson.labels[:1000, None]) == 0
    first, last = pdist(T[:, :40], "sqeuclidean"), pdist(T[:, 40:], "sqeuclidean")
    assert last[same].mean() / last[~same].mean() > 0.95
    assert first[same].mean() / first[~same].mean() < 0.8


@pytest.mark.parametrize("start", [10_000, 20_000])
def test_dropping_the_last_axes_helps_on_other_images_too(lesson, start):
    T, labels = lesson.T[start : start + 10_000], lesson.labels[start : start + 10_000]
    assert overlap_rate(T[:, :40], labels) < overlap_rate(T, labels) - 0.003


def test_40_components_match_the_7_by_7_retina_on_images_that_did_not_choose_them(lesson, mnist):
    part = slice(30_000, 40_000)
    labels = lesson.labels[part]
    retina = overlap_rate(retina_code(mnist[0][part], 7), labels)
    assert overlap_rate(lesson.T[part, :40], labels) == pytest.approx(retina, abs=0.004)
