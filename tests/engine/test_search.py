"""The search against float64 brute force, on data chosen to trouble each of its short cuts."""

import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

import labkit
from labkit._engine.search import lower_bounds, neighbors
from labkit._engine.search.neighbors import NeighborSearch
from tests.helpers import oracles


def _low_rank(r, n, d):
    return r.normal(size=(n, 4)) @ r.normal(size=(4, d)) + 0.2 * r.normal(size=(n, d))


KINDS = {
    "plain": lambda r, n, d: r.normal(size=(n, d)),
    "low rank": _low_rank,
    "uint8": lambda r, n, d: r.integers(0, 256, (n, d), np.uint8),
    "int8": lambda r, n, d: r.integers(-128, 128, (n, d), np.int8),
    "float32": lambda r, n, d: _low_rank(r, n, d).astype(np.float32),
    "full of ties": lambda r, n, d: r.integers(0, 2, (n, d)),
    "repeated rows": lambda r, n, d: r.normal(size=(5, d))[r.integers(0, 5, n)],
    "all equal": lambda r, n, d: np.full((n, d), 0.1),
    "far from the origin": lambda r, n, d: 1e9 + _low_rank(r, n, d),
    "large integers": lambda r, n, d: 10**12 + r.integers(0, 50, (n, d)),
    "clusters far apart": lambda r, n, d: r.normal(size=(n, d)) + 1e7 * r.integers(0, 3, (n, 1)),
    "one outlier": lambda r, n, d: (
        r.normal(size=(n, d)) * np.where(np.arange(n) == 1, 1e30, 1)[:, None]
    ),
    "tiny": lambda r, n, d: 1e-60 * _low_rank(r, n, d),
    "huge": lambda r, n, d: 1e60 * _low_rank(r, n, d),
    "column by column": lambda r, n, d: np.asfortranarray(r.normal(size=(n, d))),
}


@pytest.fixture(autouse=True)
def _use_every_short_cut_on_small_data(monkeypatch):
    monkeypatch.setattr(lower_bounds, "FREE_AXES", 1)
    monkeypatch.setattr(neighbors, "STRIP", 8)
    monkeypatch.setattr(neighbors, "_worth_shortening", lambda *sizes: True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "d", "k"), [(2, 1, 1), (30, 3, 29), (333, 2, 3), (700, 50, 25)])
def test_the_neighbours_are_those_of_brute_force(random, kind, n, d, k):
    data = KINDS[kind](random, n + 150, d)
    points, queries = data[:n], data[n:]
    search = NeighborSearch(points)
    for found, expected in [
        (search.nearest(queries, k), oracles.nearest(queries, points, k)),
        (search.nearest(None, k), oracles.nearest(points, points, k, leave_out=True)),
    ]:
        np.testing.assert_allclose(found[0], expected[0], rtol=1e-12)
        np.testing.assert_array_equal(found[1], expected[1])


@pytest.mark.filterwarnings("error")
def test_queries_may_be_of_another_type_and_scale(random):
    points = random.integers(0, 256, (500, 8), np.uint8)
    for queries in (random.random((40, 8)) * 255, random.normal(size=(40, 8)) * 1e40):
        found = NeighborSearch(points).nearest(queries, 4)
        np.testing.assert_allclose(found[0], oracles.nearest(queries, points, 4)[0], rtol=1e-12)


def test_real_digits(mnist, mnist_test):
    points, queries = mnist[0][:5000].reshape(-1, 784), mnist_test[0][:200].reshape(-1, 784)
    found = NeighborSearch(points).nearest(queries, 10)[1]
    np.testing.assert_array_equal(found, oracles.nearest(queries, points, 10)[1])


@pytest.mark.parametrize("kind", ["plain", "all equal"])
def test_memory_stays_far_below_the_full_matrix(random, kind, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr("labkit._engine.threads.N_THREADS", 2)
    X = KINDS[kind](random, 20_000, 5)
    tracemalloc.start()
    labkit.nearest_others(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 4  # a sixteenth of that matrix in float32


def test_overlap_with_string_labels_and_lists(random):
    X, labels = random.integers(0, 4, (200, 3)), random.choice(["cat", "ant", "bee"], 200)
    theirs = labels[oracles.nearest(X, X, 1, leave_out=True)[1][:, 0]]
    assert labkit.overlap_rate(X.tolist(), labels.tolist()) == np.mean(theirs != labels)
    np.testing.assert_array_equal(
        labkit.overlap_matrix(X, labels), confusion_matrix(labels, theirs)
    )


@pytest.mark.parametrize("k", [1, 2, 4, 9])
def test_knn_agrees_with_scikit_learn_tied_votes_included(random, k):
    X, queries = random.normal(size=(300, 4)), random.normal(size=(90, 4))
    y, truth = random.choice(list("dcba"), 300), random.choice(list("abcde"), 90)
    ours, theirs = labkit.KNNClassifier(k).fit(X, y), KNeighborsClassifier(k).fit(X, y)
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(queries))
    np.testing.assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    np.testing.assert_array_equal(ours.kneighbors()[1], theirs.kneighbors()[1])
    errors = labkit.KNNClassifier().fit(X, y).error_by_k(queries, truth, most=9)
    assert errors[k - 1] == pytest.approx(1 - theirs.score(queries, truth))


def test_changing_the_data_after_fit_changes_nothing():
    X = np.array([[0.0], [10.0]])
    model = labkit.KNNClassifier(1).fit(X, ["low", "high"])
    X[:] = X[::-1]
    assert model.predict([[1]]) == ["low"]


def test_many_classes_cost_no_more_memory_than_few(random, monkeypatch):
    monkeypatch.undo()
    X, peaks = random.normal(size=(6000, 5)), []
    for y in (np.arange(6000) % 2, np.arange(6000) // 3):
        model = labkit.KNNClassifier().fit(X, y)
        tracemalloc.start()
        model.predict(X), model.error_by_k(X, y, 3)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2.5 * peaks[0] + 2**20 < 6000 * 2000 * 8
