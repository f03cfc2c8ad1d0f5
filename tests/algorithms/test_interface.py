"""scikit-learn's conventions, bad input, the data files, and sharing the machine."""

import subprocess
import sys
from importlib.util import find_spec

import jedi
import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import labkit
from labkit import PCA, ClusterClassifier, KMeans, KNNClassifier, SparseAutoencoder
from labkit._engine.paths import COURSE, DATA

ESTIMATORS = [PCA, SparseAutoencoder, KMeans, ClusterClassifier, KNNClassifier]
X, Y, IMAGES = np.arange(60.0).reshape(20, 3) % 7, np.arange(20) % 2, np.ones((2, 5, 5))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_check_estimator(estimator):
    check_estimator(estimator(), on_skip=None)


@pytest.mark.parametrize(
    "model",
    [
        PCA(2),
        KMeans(4),
        SparseAutoencoder(5, epochs=1),
        labkit.DeepAutoencoder(6, epochs=1),
        labkit.NetworkClassifier((8, 7), epochs=1),
        labkit.NetworkClassifier((), epochs=1),
        labkit.RetinaCoder(2, 3),
    ],
    ids=repr,
)
def test_a_transformer_names_its_columns_and_takes_set_output(model, small_digits):
    X, y = small_digits[:2]
    pipeline = make_pipeline(StandardScaler(), model).set_output(transform="default")
    width, prefix = pipeline.fit_transform(X, y).shape[1], type(model).__name__.lower()
    names = [f"{prefix}{i}" for i in range(width)]
    assert pipeline.get_feature_names_out().tolist() == names
    if find_spec("pandas"):  # the course does not need it
        assert list(pipeline.set_output(transform="pandas").fit_transform(X, y)) == names


@pytest.mark.parametrize(
    ("model", "most"), [(SparseAutoencoder, 0.3), (labkit.DeepAutoencoder, 0.2)]
)
def test_an_autoencoder_learns_from_standardised_data(model, most, small_digits):
    X = StandardScaler().fit_transform(small_digits[0])
    model = model(random_state=0)
    missed = model.inverse_transform(model.fit_transform(X)) - X
    assert np.sum(missed**2) / np.sum(X**2) < most


@pytest.mark.parametrize(
    ("model", "least"),
    [
        (KNNClassifier(), 0.85),
        (labkit.NetworkClassifier(random_state=0), 0.85),
        (ClusterClassifier(30, random_state=0), 0.7),
    ],
)
def test_a_classifier_learns_from_standardised_data(model, least, small_digits):
    X, y, new, truth = small_digits
    assert make_pipeline(StandardScaler(), model).fit(X, y).score(new, truth) > least


@pytest.mark.parametrize("call", [labkit.overlap_rate, *(each().fit for each in ESTIMATORS)])
@pytest.mark.parametrize(
    ("data", "words"),
    [
        (np.where(X == 3, np.nan, X), "NaN or infinity. Remove"),
        (np.where(X == 3, -np.inf, X), "NaN or infinity. Remove"),
        (X * 1e200, "Scale them down"),
        ([], "is empty. Pass at least"),
        (X[:, 0], "Reshape your data"),
        (np.ones((20, 4, 4)), r"reshape\(len\("),
        ([[1, 2], [3]], "rows of equal length"),
        ([["a", "b"]] * 20, "numbers only"),
    ],
)
def test_bad_data_gets_a_sentence(call, data, words):
    with pytest.raises(ValueError, match=words):
        call(data, Y)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: labkit.overlap_rate(X, Y[:5]), "one label for each sample"),
        (lambda: labkit.overlap_rate(X, None), "no labels"),
        (lambda: labkit.overlap_rate(X, Y * np.nan), "labels are missing"),
        (lambda: labkit.overlap_rate(X[:1], Y[:1]), "at least 2"),
        (lambda: KNNClassifier().fit(X, Y[:5]), "one label for each sample"),
        (lambda: KNNClassifier(21).fit(X, Y), "n_neighbors=21 .* from 1 to 20"),
        (lambda: KNNClassifier(2.5).fit(X, Y), "whole number"),
        (lambda: KNNClassifier().fit(X, Y).predict(X[:, :2]), "expecting 3 features"),
        (lambda: KMeans(21).fit(X), "n_clusters=21 .* from 1 to 20"),
        (lambda: KMeans(2, init=X[:3]).fit(X), "Change init or n_clusters"),
        (lambda: KMeans(2, init="best").fit(X), "init must be"),
        (lambda: PCA(95).fit(X), "n_components=95 .* from 1 to 3"),
        (lambda: PCA(95.0).fit(X), "0.95 for 95%"),
        (lambda: PCA(2).fit(X).inverse_transform(X), "what transform returned"),
        (lambda: PCA().fit(np.broadcast_to(np.uint8(1), (10_001, 10_001))), "Shrink the images"),
        (lambda: SparseAutoencoder(sparsity_target=1).fit(X), "0 < sparsity_target < 1"),
        (lambda: SparseAutoencoder(l2=-1).fit(X), "l2 ≥ 0"),
        (lambda: SparseAutoencoder(10**9).fit(X), "smaller hidden_size"),
        (lambda: labkit.retina_code(np.ones((28, 28)), 5), r"pass \[image\]"),
        (lambda: labkit.retina_code(IMAGES[:0], 5), "empty"),
        (lambda: labkit.retina_code(IMAGES * np.nan, 5), "NaN"),
        (lambda: labkit.retina_code(IMAGES, 0), "rows must be a whole number"),
        (lambda: labkit.retina_code(IMAGES, 5, max_value=0), "max_value > 0"),
        (lambda: labkit.retina_code(IMAGES, 10**6), "smaller retina"),
        (lambda: labkit.load_mnist("valid"), '"train" or "test"'),
    ],
)
def test_bad_settings_get_a_sentence(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_mnist_is_whole_and_each_caller_gets_a_copy():
    for split, n, zeros in [("train", 60_000, 5923), ("test", 10_000, 980)]:
        labkit.load_mnist(split)[0][:] = 0
        images, labels = labkit.load_mnist(split)
        assert (images.shape, images.dtype, images.max()) == ((n, 28, 28), np.uint8, 255)
        assert np.sum(labels == 0) == zeros


def test_a_damaged_or_missing_file_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("labkit.reading.mnist.DATA", tmp_path)
    name = "t10k-images-idx3-ubyte.gz"
    with pytest.raises(FileNotFoundError, match=name):
        labkit.load_mnist("test")
    (tmp_path / name).write_bytes((DATA / name).read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{name}: it is cut short or damaged"):
        labkit.load_mnist("test")


@pytest.mark.parametrize(("wrong", "n"), [(0, 10), (3, 7), (52, 10_000)])
def test_the_error_interval_is_wilsons(wrong, n):
    expected = binomtest(wrong, n).proportion_ci(method="wilson")
    found = labkit.error_interval(np.arange(n) < wrong, np.zeros(n, bool))
    assert found == pytest.approx((wrong / n, *expected), abs=1e-7)


def test_the_first_lessons_do_not_wait_for_scikit_learn():
    code = "import sys; from labkit import check, overlap_rate, plots, retina_code, widgets"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'sklearn' not in sys.modules"], check=True
    )


@pytest.mark.parametrize("package", [labkit, labkit.widgets])
@pytest.mark.slow
def test_an_editor_sees_every_public_name_without_running_anything(package):
    script = jedi.Script(f"import {package.__name__} as p; p.", project=jedi.Project(COURSE))
    seen = {name.name for name in script.complete() if name.type != "statement"}
    assert set(package.__all__) <= seen
    assert all(getattr(package, name) for name in package.__all__)
