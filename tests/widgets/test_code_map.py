"""The code map, checked against scikit-learn's PCA and the model's own encoder and decoder."""

import io

import numpy as np
import pytest
from PIL import Image
from sklearn import decomposition
from sklearn.neighbors import NearestNeighbors

import labkit
from labkit import widgets
from labkit.widgets import code_map_card as card
from labkit.widgets.canvas import SHARPNESS
from labkit.widgets.controls import DEMO_VARIABLE


@pytest.fixture(scope="module")
def some(mnist):
    return mnist[0][:600], mnist[1][:600]


@pytest.fixture(scope="module")
def X(some):
    return labkit.retina_code(some[0], 10)


@pytest.fixture(scope="module")
def model(X):
    return labkit.DeepAutoencoder(2, epochs=60, random_state=0).fit(X)


@pytest.fixture
def explorer(some, model, monkeypatch):
    monkeypatch.setattr(labkit.DeepAutoencoder, "fit_in_steps", None)  # nothing trains twice
    return widgets.code_map_explorer(*some, model=model)


def move(explorer, area, to=None, by=(0, 0)):
    """What the browser sends."""
    explorer.pointer.receive({"area": area, "to": to, "by": by, "question": 1}, [])
    return explorer.wait().facts


def drawn_at(explorer, x, y, side):
    """The ink in the middle of each pixel of a 10 × 10 image, which has a margin of one."""
    explorer.wait()
    picture = np.array(Image.open(io.BytesIO(explorer.picture.value)).convert("L"))
    middles = (np.arange(1, 11) + 0.5) / 12 * side
    rows, columns = (((start + middles) * SHARPNESS).astype(int) for start in (y, x))
    return (255 - picture[np.ix_(rows, columns)].ravel()) / 235


def test_a_point_is_decoded_and_drawn_and_found_on_the_other_map(explorer, model, X, some, random):
    pca = decomposition.PCA(2, svd_solver="full").fit(X)
    for place in random.random((8, 2)).tolist():
        facts = move(explorer, "Autoencoder", place)
        code = facts["codes"]["Autoencoder"]
        decoded = model.inverse_transform([code])
        flattened = pca.inverse_transform(pca.transform(decoded))
        for name, expected in [("Autoencoder", decoded), ("PCA", flattened)]:
            drawn = drawn_at(explorer, card.DECODED_LEFT[name], card.TOP, card.LARGE)
            np.testing.assert_allclose(drawn, np.clip(expected[0], 0, 1), atol=0.08)
        nearest = np.linalg.norm(model.transform(X) - code, axis=1).argmin()
        np.testing.assert_array_equal(facts["compared"].ravel(), X[nearest])
        assert f"labelled {some[1][nearest]}." in explorer.frame.caption


def test_the_first_number_grows_to_the_right_and_the_second_upwards(explorer):
    for name, left in card.LEFT.items():
        low, high = (move(explorer, name, to)["codes"][name] for to in ([0.1, 0.2], [0.25, 0.75]))
        assert (high > low).all()
        picture = Image.open(io.BytesIO(explorer.picture.value)).convert("RGB")
        on_the_ring = left + card.SIDE / 4 + 7, card.TOP + card.SIDE / 4
        assert picture.getpixel(tuple(SHARPNESS * v for v in on_the_ring)) == (0xD5, 0x5E, 0)


def test_the_overlap_rates(explorer, model, X, some):
    for name, codes in [
        ("PCA", decomposition.PCA(2, svd_solver="full").fit_transform(X)),
        ("autoencoder", model.transform(X)),
    ]:
        nearest = NearestNeighbors(n_neighbors=1).fit(codes).kneighbors()[1][:, 0]
        assert f"{name} {np.mean(some[1][nearest] != some[1]):.1%}" in explorer.frame.caption


@pytest.mark.parametrize("percent", [0, 30, 100])
def test_sliding_blends_the_pixels_and_the_codes(explorer, model, X, some, percent):
    move(explorer, "PCA", [0.9, 0.9])
    for name, value in {"start": "3", "end": "7", "percent": percent}.items():
        explorer.controls[name].value = value
    frame = explorer.wait()
    assert frame.caption.startswith(f"{percent}% of the way from a typical 3 to a typical 7.")
    ends, weights = frame.facts["ends"], np.array([100 - percent, percent]) / 100
    assert some[1][ends].tolist() == [3, 7]
    in_codes = model.inverse_transform([weights @ model.transform(X[ends])])[0]
    np.testing.assert_allclose(frame.facts["decoded"]["Autoencoder"].ravel(), in_codes, atol=1e-4)
    np.testing.assert_allclose(frame.facts["compared"].ravel(), weights @ X[ends], atol=1e-6)
    for row, expected in enumerate([weights @ X[ends], in_codes]):
        x = card.STRIP_LEFT + percent // 10 * card.STRIP_PITCH
        drawn = drawn_at(explorer, x, card.STRIP_TOP + row * (card.STRIP_TILE + card.STRIP_GAP), 58)
        np.testing.assert_allclose(drawn, expected, atol=0.15)


def test_keys_move_on_from_the_ring_and_stop_at_the_edge(explorer):
    before = explorer.frame.facts["places"]["PCA"]
    after = move(explorer, "PCA", by=[0.02, 0])["places"]["PCA"]
    np.testing.assert_allclose(after - before, [0.02, 0], atol=1e-6)
    assert move(explorer, "PCA", by=[5, -5])["places"]["PCA"].tolist() == [1, 0]


def test_a_demo_hides_what_lies_between_until_it_is_revealed(some, model, monkeypatch):
    monkeypatch.setenv(DEMO_VARIABLE, "1")
    explorer = widgets.code_map_explorer(*some, model=model)
    halfway = card.STRIP_LEFT + 5 * card.STRIP_PITCH, card.STRIP_TOP, card.STRIP_TILE
    assert explorer.values["percent"] == 0 and drawn_at(explorer, *halfway).sum() < 3
    explorer.controls["steps_shown"].value = True
    assert drawn_at(explorer, *halfway).sum() > 10


def test_tiles_cover_the_map_with_what_is_decoded_there(explorer):
    side = card.SIDE / card.TILES
    expected = move(explorer, "Autoencoder", [1 - 0.5 / card.TILES] * 2)["decoded"]["Autoencoder"]
    move(explorer, "Autoencoder", [0, 0])
    explorer.controls["tiled"].value = True
    drawn = drawn_at(explorer, card.LEFT["Autoencoder"] + card.SIDE - side, card.TOP, side)
    np.testing.assert_allclose(drawn, expected.ravel(), atol=0.25)


def test_fitting_the_model_again_leaves_the_map_alone(some, X):
    model = labkit.DeepAutoencoder(2, epochs=60, random_state=0).fit(X)
    explorer = widgets.code_map_explorer(*some, model=model)
    before = bytes(explorer.picture.value)
    model.set_params(epochs=1).fit(X)
    explorer.controls["percent"].value = 0
    explorer.controls["percent"].value = 50
    explorer.wait()
    assert bytes(explorer.picture.value) == before


@pytest.mark.parametrize("labels", [np.zeros(600, int), np.arange(600)], ids=["one", "many"])
def test_any_number_of_classes(some, model, labels):
    explorer = widgets.code_map_explorer(some[0], labels, model=model)
    assert len(explorer.controls["start"].options) == min(30, len(set(labels)))
    assert f"autoencoder {labels.any():.1%}" in explorer.wait().caption


def test_blank_images():
    explorer = widgets.code_map_explorer(np.zeros((2, 8, 8)), [0, 1])
    assert np.isfinite(move(explorer, "PCA", [1, 1])["decoded"]["Autoencoder"]).all()


def test_a_model_that_would_draw_a_false_map_is_refused(some, X):
    def fitted(rows, code_size=2):
        return labkit.DeepAutoencoder(code_size, epochs=1, random_state=0).fit(rows)

    for model, words in [
        (labkit.DeepAutoencoder(2), "Pass model="),
        (fitted(X, 25), "Pass model="),
        (fitted(X[:, :50]), "Pass model="),
        (fitted(some[0].reshape(600, -1)), r"Fit it on labkit.retina_code\(images, 28"),
    ]:
        with pytest.raises(ValueError, match=words):
            widgets.code_map_explorer(*some, model=model)
