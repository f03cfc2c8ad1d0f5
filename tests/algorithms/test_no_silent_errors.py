"""Slips that give an array of a legal shape must be refused, and legal input must not be."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.datasets import load_digits

import labkit
from labkit._engine.progress_bar import ProgressBar
from labkit.local_plane import LocalPlaneClassifier
from labkit.straighten import straighten

SMALL, SMALL_LABELS = load_digits(return_X_y=True)
X, Y = SMALL[:200], SMALL_LABELS[:200]


def answers(model):
    return model.predict(X) if hasattr(model, "predict") else model.transform(X)


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (labkit.KNNClassifier(), {"n_neighbors": 999}),
        (labkit.KMeans(), {"n_clusters": 999}),
        (labkit.ClusterClassifier(), {"n_clusters": 999}),
        (labkit.PCA(), {"n_components": 999}),
        (labkit.SparseAutoencoder(epochs=1), {"sparsity_target": 2}),
        (LocalPlaneClassifier(), {"penalty": -1}),
    ],
)
def test_a_refused_refit_leaves_the_model_as_it_was(model, change):
    before, settings = answers(model.fit(X, Y)), model.get_params()
    with pytest.raises(ValueError):
        model.set_params(**change).fit(3 * SMALL[-300:, :40], SMALL_LABELS[-300:] + 20)
    np.testing.assert_array_equal(answers(model.set_params(**settings)), before)


def test_a_pipeline_whose_last_step_refuses_keeps_its_earlier_steps_too():
    model = labkit.digit_recognizer().fit(X, Y)
    before = model[:-1].transform(X)
    with pytest.raises(ValueError, match="one label for each sample"):
        model.fit(SMALL[-300:], Y)
    np.testing.assert_array_equal(model[:-1].transform(X), before)


@pytest.mark.parametrize(
    "model", [labkit.KMeans(), labkit.ClusterClassifier(), labkit.SparseAutoencoder(epochs=1)]
)
def test_an_interrupted_refit_leaves_the_model_as_it_was(model, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = answers(model.fit(X, Y))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(ProgressBar, "update", interrupt)
        model.fit(3 * SMALL[-300:], SMALL_LABELS[-300:] + 20)
    np.testing.assert_array_equal(answers(model), before)


@pytest.mark.parametrize("shape", [(16, 16), (36, 36), (48, 64), (64, 64), (256, 256)])
def test_one_image_is_not_taken_for_many_flat_ones(mnist, shape):
    for image in mnist[0][:40]:
        resized = ndimage.zoom(image, np.divide(shape, 28), order=1)
        for picture in (resized, 255 - resized):
            with pytest.raises(ValueError, match=r"single image. Pass \[image\]"):
                labkit.retina_code(picture, 5)


def test_as_many_flat_images_as_each_has_pixels_are_still_a_batch(mnist):
    by_class = SMALL[np.argsort(SMALL_LABELS, kind="stable")]
    batches = [
        each[start : start + 64] for each in (SMALL, by_class) for start in range(0, 1700, 9)
    ]
    batches += [labkit.retina_code(mnist[0][: side**2], side) for side in (4, 5, 7, 10, 20, 28)]
    for batch in batches:
        assert len(labkit.retina_code(batch, 2)) == len(batch)


@pytest.mark.parametrize("shape", [(28, 28, 1), (28, 28, 3), (64, 48, 4), (5, 28, 28, 3)])
def test_colours_are_not_taken_for_columns(shape):
    with pytest.raises(ValueError, match="seems to hold colours"):
        straighten(np.ones(shape))


def test_dark_ink_on_light_paper_is_refused_even_among_other_images(mnist, random):
    for image in mnist[0][:50]:
        for dark in (255 - image, 200 - image * 0.5 + random.normal(0, 5, image.shape)):
            with pytest.raises(ValueError, match="Image 1 has dark ink on light paper"):
                straighten([image, dark])


def test_text_labels_are_never_compared_with_numbers():
    model = labkit.KNNClassifier().fit(X, Y)
    for text in (Y.astype(str), Y.astype(str).astype(object)):
        for call in (
            lambda text: labkit.error_interval(Y, text),
            lambda text: labkit.error_interval(text, Y),
            lambda text: model.error_by_k(X, text, 3),
        ):
            with pytest.raises(ValueError, match="none can be equal"):
                call(text)
        assert labkit.error_interval(text, Y.astype(str))[0] == 0
    assert labkit.error_interval(Y.astype(float), Y.astype(object))[0] == 0


@pytest.mark.parametrize(
    "classifier",
    [
        labkit.KNNClassifier,
        labkit.ClusterClassifier,
        labkit.NetworkClassifier,
        LocalPlaneClassifier,
    ],
)
def test_no_classifier_scores_text_against_numbers(classifier):
    model = classifier().fit(X, Y)
    assert model.score(X, Y) == np.mean(model.predict(X) == Y)
    for text in (Y.astype(str), Y.astype(str).astype(object)):
        with pytest.raises(ValueError, match="none can be equal"):
            model.score(X, text)


class Missing:
    """Like pandas' NA, it is no number, and cannot even say whether it equals itself."""

    def __ne__(self, other):
        return self

    def __bool__(self):
        raise TypeError


@pytest.mark.parametrize("gap", [None, Missing()])
@pytest.mark.parametrize("call", [labkit.overlap_rate, labkit.KNNClassifier(1).fit])
def test_a_missing_value_gets_a_sentence(call, gap):
    with pytest.raises(ValueError, match="Remove or fill"):
        call([[1, 2], [3, gap]], [0, 1])
    for label in (0, "a"):
        with pytest.raises(ValueError, match="labels are missing"):
            call([[1, 2], [3, 4]], [label, gap])
