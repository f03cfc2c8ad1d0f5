"""What lesson 05 says, where no headline cell shows it."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import labkit
from labkit.checker.registry import all_exercises, marked_exercises

FIRST_START = [338, 483, 573, 103, 362, 444, 323, 625, 655, 209]


@pytest.fixture(scope="module")
def first(small_digits):
    X, y, *_ = small_digits
    return labkit.ClusterClassifier(10, init=X[FIRST_START]).fit(X, y)


@pytest.fixture(scope="module")
def runs(small_digits):
    X, y, *_ = small_digits
    return {
        init: [labkit.ClusterClassifier(10, init, random_state=s).fit(X, y) for s in range(30)]
        for init in ("random", "k-means++")
    }


def test_plain_kmeans_is_practice_so_the_lesson_keeps_its_13_marks():
    assert set(all_exercises()) - set(marked_exercises()) >= {"plain_kmeans"}
    assert sum(each.lesson == "05" for each in marked_exercises().values()) == 13


def test_the_run_to_follow_by_hand():
    start = np.array([[0.0], [1], [7], [10]]), np.array([[0.0], [1]])
    centers, clusters = all_exercises()["plain_kmeans"].model(*start)
    assert (centers.tolist(), clusters.tolist()) == ([[0.5], [8.5]], [0, 0, 1, 1])
    assert all_exercises()["kmeans"].model(*start)[2] == [42, 5, 5]


def test_the_inertia_never_rises_and_the_first_passes_change_the_centroids_most(runs):
    shares = []
    for run in runs["random"]:
        assert np.diff(run.kmeans_.inertia_history_).max() <= 1e-6
        moves = np.linalg.norm(np.diff(run.kmeans_.center_history_, axis=0), axis=(1, 2))
        shares.append(moves[:4].sum() / moves.sum())
    assert np.median(shares) > 0.6


def test_stopping_when_progress_is_slow_would_miss_a_further_drop(first):
    inertias = first.kmeans_.inertia_history_
    slow = np.argmax(-np.diff(inertias) < 100)
    assert inertias[slow] - inertias[-1] > 5000


def test_no_cluster_is_named_3_or_8_and_the_9s_narrowly_outvote_the_3s(first, small_digits):
    _, y, _, y_test = small_digits
    assert sorted(first.cluster_names_) == [0, 1, 1, 2, 2, 4, 5, 6, 7, 9]
    votes = np.bincount(y[first.cluster_names_[first.kmeans_.labels_] == 9])
    assert 0.9 * votes[9] < votes[3] < votes[9]
    assert np.isin(y_test, [3, 8]).mean() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("init", ["random", "k-means++"])
def test_the_3_and_the_8_go_missing_into_the_classes_nearest_to_them(runs, small_digits, init):
    X, y, *_ = small_digits
    named = np.mean([np.isin(range(10), run.cluster_names_) for run in runs[init]], axis=0)
    assert np.delete(named, [3, 8]).min() >= 0.8 and named[[3, 8]].max() < 0.5
    gaps = squareform(pdist([X[y == digit].mean(axis=0) for digit in range(10)]))
    for digit, other in [(3, 9), (8, 1)]:
        assert gaps[digit].argsort()[1] == other
        lacking = [run for run in runs[init] if digit not in run.cluster_names_]
        read_as = np.concatenate([run.predict(X[y == digit]) for run in lacking])
        assert np.bincount(read_as).argmax() == other


def test_with_30_clusters_every_digit_has_one_and_they_are_purer(runs, small_digits):
    X, y, *_ = small_digits
    for seed in range(3):
        run = labkit.ClusterClassifier(30, random_state=seed).fit(X, y)
        assert set(run.cluster_names_) == set(range(10))
        assert run.score(X, y) > max(each.score(X, y) for each in runs["k-means++"])


def test_kmeans_plus_plus_helps_on_the_toy_but_restarts_gain_more_on_the_digits(small_digits):
    def ends(X, k):
        return np.array(
            [
                [labkit.KMeans(k, init, random_state=seed).fit(X).inertia_ for seed in range(200)]
                for init in ("random", "k-means++")
            ]
        )

    clumps = np.repeat([[0, 0], [6, 1], [2.5, 5.5]], 40, axis=0)
    on_toy = ends(clumps + np.random.default_rng(0).normal(size=(120, 2)), 3)
    plain_failures, plus_failures = (on_toy > 1.5 * on_toy.min()).sum(axis=1)
    assert plain_failures > 2 * plus_failures

    plain, plus = ends(small_digits[0], 10)
    gain = np.median(plain) - np.median(plus)
    assert abs(gain) < 0.25 * plain.std()
    assert np.median(plain) - np.median(plain.reshape(-1, 5).min(axis=1)) > 2 * gain


def test_blurred_centroids_tend_to_be_mixed(mnist):
    X, y = labkit.retina_code(mnist[0][:10_000], 15, center=False), mnist[1][:10_000]
    run = labkit.ClusterClassifier(50, random_state=0).fit(X, y)
    centroids, clusters = run.kmeans_.cluster_centers_, run.kmeans_.labels_
    greyness = (centroids * (1 - centroids)).sum(axis=1) / centroids.sum(axis=1)
    purity = [np.mean(y[clusters == i] == name) for i, name in enumerate(run.cluster_names_)]
    assert spearmanr(greyness, purity)[0] < -0.3
