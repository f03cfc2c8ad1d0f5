import numpy as np
import pytest
from sklearn import cluster
from sklearn.model_selection import GridSearchCV

import labkit
from labkit._engine.points import Points
from tests.engine.test_search import KINDS
from tests.helpers import oracles

# Where rows repeat, the rounding of a mean decides between equal centres. They are tested apart.
DISTINCT = [kind for kind in KINDS if kind not in ("repeated rows", "all equal")]


@pytest.fixture(autouse=True, params=[0, 10**9], ids=["by leads", "looking at all"])
def _both_ways_to_assign(request, monkeypatch):
    monkeypatch.setattr("labkit._engine.points.FEW_NUMBERS", request.param)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_each_step_is_the_plain_formula_whatever_came_before(random, kind):
    X = KINDS[kind](random, 200, 6)
    points, plain = Points(X), X.astype(float)
    for k in (5, 5, 1, 9, 9):
        centers = plain[random.choice(200, k)]
        distances, nearest = oracles.nearest(X, centers, 1)
        np.testing.assert_array_equal(points.assign_clusters(centers), nearest[:, 0])
        for clusters in (nearest[:, 0], np.where(np.arange(200) % 9, nearest[:, 0], 0)):
            inertia = np.sum((plain - centers[clusters]) ** 2)
            assert points.inertia(centers, clusters) == pytest.approx(inertia, rel=1e-9, abs=0)
            means = [
                plain[clusters == i].mean(axis=0) if i in clusters else centers[i] for i in range(k)
            ]
            scale = np.abs(plain).max()
            np.testing.assert_allclose(
                points.update_centers(clusters, centers), means, atol=1e-12 * scale
            )
        squares = np.full(200, np.inf)
        for center in centers:
            squares = points.lower(squares, center)
        np.testing.assert_allclose(squares, distances[:, 0] ** 2, rtol=1e-12)


def test_the_score_is_minus_the_inertia_and_a_grid_search_takes_it(small_digits):
    X, _, new, _ = small_digits
    ours, theirs = labkit.KMeans(init=X[:10]).fit(X), cluster.KMeans(10, init=X[:10], tol=0).fit(X)
    assert ours.score(new) == pytest.approx(theirs.score(new))
    np.testing.assert_allclose(ours.transform(new), theirs.transform(new))
    search = GridSearchCV(labkit.KMeans(random_state=0), {"n_clusters": [2, 12]}, cv=2).fit(X)
    assert search.best_params_ == {"n_clusters": 12}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", DISTINCT)
@pytest.mark.parametrize(("n", "d", "k"), [(5, 2, 1), (40, 2, 2), (60, 3, 7), (900, 12, 70)])
def test_it_is_lloyds_iteration(random, kind, n, d, k):
    X = KINDS[kind](random, n, d)
    centers, clusters, history = oracles.lloyd(X, X[:k])
    model = labkit.KMeans(k, init=X[:k]).fit(X)
    if kind not in ("full of ties", "large integers"):  # there, ties between means are rounded
        np.testing.assert_array_equal(model.labels_, clusters)
        np.testing.assert_allclose(model.cluster_centers_, centers, 1e-9, 1e-12 * np.ptp(centers))
        np.testing.assert_allclose(model.inertia_history_, history, rtol=1e-6)
    final = np.sum((X - model.cluster_centers_[model.labels_]) ** 2)
    assert model.inertia_ == pytest.approx(final, rel=1e-9)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    first_pass = oracles.nearest(X, X[:k], 1)[1][:, 0]
    for i in np.unique(first_pass):
        expected = X[first_pass == i].mean(axis=0, dtype=float)
        np.testing.assert_allclose(
            model.center_history_[1, i], expected, 1e-9, 1e-12 * np.ptp(centers)
        )


def test_it_agrees_with_scikit_learn_on_real_digits(mnist):
    X = labkit.retina_code(mnist[0][:10_000], 7).astype(float)
    ours = labkit.KMeans(20, init=X[:20]).fit(X)
    theirs = cluster.KMeans(20, init=X[:20], tol=0).fit(X)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    assert (ours.n_iter_, ours.inertia_) == (theirs.n_iter_, pytest.approx(theirs.inertia_))


def test_an_empty_cluster_keeps_its_centre_and_never_predicts_a_false_label():
    start = np.array([[0.0], [5.0], [99.0]])
    model = labkit.ClusterClassifier(3, init=start).fit([[0], [1], [6], [7], [8]], list("bacca"))
    assert model.kmeans_.cluster_centers_.tolist() == [[0.5], [7], [99]]
    assert model.predict([[0], [7], [99]]).tolist() == ["a", "c", "a"]
    assert start.tolist() == [[0], [5], [99]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("init", ["random", "k-means++"])
@pytest.mark.parametrize("kind", ["repeated rows", "all equal"])
def test_more_clusters_than_distinct_rows(random, init, kind):
    X = KINDS[kind](random, 200, 3)
    model = labkit.KMeans(40, init, random_state=0).fit(X)
    assert model.inertia_ == pytest.approx(0, abs=1e-20)


def test_kmeans_plus_plus_finds_small_distant_clumps(random):
    X = random.normal(size=(506, 2)) + np.repeat([[0, 0], [900, 0], [0, 900]], [500, 3, 3], axis=0)
    for seed in range(5):
        start = labkit.KMeans(3, random_state=seed).fit(X).center_history_[0]
        assert sorted(np.round(start / 900).tolist()) == [[0, 0], [0, 1], [1, 0]]


def test_the_seed_repeats_a_run_and_more_starts_do_better(small_digits):
    one, again, many = (
        labkit.KMeans(10, "random", n, random_state=3).fit(small_digits[0]) for n in (1, 1, 10)
    )
    assert many.inertia_ < one.inertia_ == again.inertia_
