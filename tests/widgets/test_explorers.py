"""Every control through its whole range, with what is shown checked against the algorithms."""

import io
import threading
import time

import ipywidgets
import numpy as np
import pytest
from PIL import Image
from sklearn import decomposition
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import labkit
from labkit import widgets
from labkit.widgets.canvas import BLUE, SHARPNESS, Canvas
from labkit.widgets.controls import Stepper
from labkit.widgets.explorer import Explorer, Frame
from tests.answers import lesson01
from tests.helpers import oracles

NAMES = [name for name in widgets.__all__ if name.endswith("_explorer")]


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    with threadpool_limits(1):  # on busy cores, threads slow the oracles' many small fits
        yield


@pytest.fixture(scope="module")
def some(mnist):
    return mnist[0][:600], mnist[1][:600]


def whole_range(control):
    if hasattr(control, "areas"):
        return [(area, share, share) for area in control.areas for share in (0, 1)]
    if hasattr(control, "options"):
        return [each[1] if isinstance(each, tuple) else each for each in control.options]
    return range(control.min, control.max + 1) if hasattr(control, "max") else [True, False]


def sweep(explorer):
    """Yield `(values, facts)` for each value of each control, the others staying as they began."""
    size, values_by_caption = pixels(explorer).shape, {}
    for control in explorer.controls.values():
        assert control.description
        first, seen = control.value, set()
        for value in whole_range(control):
            control.value = value
            frame = explorer.wait()
            assert not frame.busy
            assert bytes(explorer.picture.value) == frame.canvas.png()
            assert pixels(explorer).shape == size
            # Two settings share a caption only if the passes ran out before either.
            settings = explorer.values | {"passes": frame.facts.get("inertia")}
            assert values_by_caption.setdefault(frame.caption, settings) == settings
            seen.add(bytes(explorer.picture.value))
            yield explorer.values, frame.facts
        assert (
            len(seen) > 1 or len(whole_range(control)) == 1 or control.description.startswith("Run")
        )
        control.value = first


def pixels(explorer):
    return np.array(Image.open(io.BytesIO(explorer.picture.value)).convert("L"))


def ink_at(explorer, x, y, side, shape):
    """The ink, from 0 to 1, near a corner of each cell of the image drawn at (x, y)."""
    rows, cols = (((np.arange(n) + 0.2) / n * side).astype(float) for n in shape)
    places = np.ix_(((y + rows) * SHARPNESS).astype(int), ((x + cols) * SHARPNESS).astype(int))
    return (255 - pixels(explorer)[places].ravel()) / 235


@pytest.mark.slow
def test_retina(mnist):
    explorer = widgets.retina_explorer(function=lesson01.retina_vector)
    for v, facts in sweep(explorer):
        expected = oracles.retina(mnist[0][v["digit"]], v["rows"], v["cols"], v["center"])
        np.testing.assert_allclose(facts["code"], expected, atol=1e-6)
        if max(v["rows"], v["cols"]) <= 5 or max(v["rows"], v["cols"]) > 7:  # clear of the numbers
            drawn = ink_at(explorer, 306, 44, 270, (v["rows"], v["cols"]))
            np.testing.assert_allclose(drawn, expected, atol=0.02)


def test_retina_runs_the_students_function_and_shows_its_errors():
    explorer = widgets.retina_explorer(function=lambda image, rows, cols: np.full(25, 0.5))
    explorer.controls["own"].value = True
    assert explorer.wait().facts["code"].tolist() == [0.5] * 25
    explorer.controls["rows"].value = 6
    assert "must return 30 numbers" in explorer.caption.value
    with pytest.raises(ValueError, match="30 numbers"):
        explorer.wait()
    explorer.controls["rows"].value = 5
    assert "Your function computed" in explorer.wait().caption


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda *_: 1 / 0, "raised ZeroDivisionError.* in <lambda>, line"),
        (lambda *_: None, "Write retina_vector first"),
        (lambda *_: print("no result"), "must return 25 numbers"),
        (lambda *_: ["ink"] * 25, "must return 25 numbers"),
        (lambda *_: [[1, 2], [3]], "must return 25 numbers"),
        (lambda *_: np.full(25, np.nan), "no nan"),
    ],
)
def test_a_failing_function_leaves_no_picture_of_a_code(function, words, some):
    explorer = widgets.retina_explorer(*some, function=function)
    assert ink_at(explorer, 306, 44, 270, (5, 5))[:5].max() > 0.5  # the top row
    explorer.controls["own"].value = True
    with pytest.raises(ValueError, match=words):
        explorer.wait()
    assert ink_at(explorer, 306, 44, 270, (5, 5))[:5].max() == 0


def test_box_centring_reads_on_while_the_students_function_runs(some):
    explorer = widgets.retina_explorer(*some, function=lesson01.retina_vector)
    own, center = explorer.controls["own"], explorer.controls["center"]
    center.value = False
    own.value = True
    assert (own.value, center.value, center.disabled) == (True, True, True)
    assert explorer.wait().caption.endswith("Your function computed them.")
    center.value = False  # a click that was already on its way
    assert (own.value, center.value, center.disabled) == (False, False, False)
    assert "Box-centring is off" in explorer.wait().caption


def test_numbers_beyond_0_to_1_are_drawn_in_proportion_and_called_wrong(some):
    ramp = np.linspace(-50, 200, 25)
    explorer = widgets.retina_explorer(*some, function=lambda *_: ramp)
    explorer.controls["own"].value = True
    assert "not the means" in explorer.wait().caption
    drawn = ink_at(explorer, 306, 44, 270, (5, 5))
    np.testing.assert_allclose(drawn, np.linspace(0, 1, 25), atol=0.02)


@pytest.mark.parametrize(
    ("options", "typed", "value"),
    [
        ((2, 25, 64), " 64 ", 64),
        ((2, 25, 64), "60", 64),
        ((2, 25, 64), "3", 2),
        *[((64, 25, 2), nonsense, 25) for nonsense in ("26", "", "many", "nan", "inf")],
        ((0.02, 0.15, 0.3, "none"), "0,02", 0.02),
        ((0.02, 0.15, 0.3, "none"), "None", "none"),
        ((200, 500, 5000), "5,000", 5000),
        *[((200, 500, 5000), f"5{mark}000", 5000) for mark in ". '\u202f"],
        ((2, 5, 30), "4,9", 5),
        ((0.02, 0.15, 0.3), "0.020", 0.02),
    ],
)
def test_a_stepper_shows_only_the_value_that_it_applies(options, typed, value):
    stepper = Stepper("Size", options, options[1], word="none")
    stepper.box.value = typed
    assert (stepper.value, stepper.slider.value, stepper.box.value) == (value, value, str(value))


def test_the_overlap_curve_dips_visibly_at_the_best_size():
    explorer = widgets.overlap_explorer()
    for size in (2, 7, 10, 3):
        explorer.controls["size"].value = size
        explorer.wait()
    blue = np.array(Image.open(io.BytesIO(explorer.picture.value))) == BLUE
    # The x axis runs from size 1, at 76 pixels, to size 20, 12 pixels a size.
    best, next_best = (np.flatnonzero(blue[:, (64 + 12 * s) * SHARPNESS]).mean() for s in (7, 10))
    assert best - next_best > 7 * SHARPNESS  # 4.45% and 4.90%: more than a dot's width apart


def test_overlap_draws_a_rate_of_zero():
    images = np.tile([np.eye(6), np.eye(6)[::-1]], (3, 1, 1))
    assert widgets.overlap_explorer(images, [0, 1] * 3).wait().facts["rate"] == 0


@pytest.mark.slow
def test_overlap(some):
    for v, facts in sweep(widgets.overlap_explorer(*some)):
        images, labels = (part[: v["samples"]] for part in some)
        codes = labkit.retina_code(images, v["size"], center=v["center"])
        theirs = labels[oracles.nearest(codes, codes, 1, leave_out=True)[1][:, 0]]
        assert facts["rate"] == np.mean(theirs != labels)
        np.testing.assert_array_equal(facts["pairs"], confusion_matrix(labels, theirs))


@pytest.mark.slow
def test_pca(some):
    explorer, codes = widgets.pca_explorer(*some), labkit.retina_code(some[0], 10).astype(float)
    shown = codes[[list(some[1]).index(digit) for digit in range(8)]]
    for v, facts in sweep(explorer):
        pca = decomposition.PCA(v["count"], svd_solver="full").fit(codes)
        assert facts["share"] == pytest.approx(pca.explained_variance_ratio_.sum(), abs=1e-5)
        expected = pca.inverse_transform(pca.transform(shown))
        np.testing.assert_allclose(facts["rebuilt"], expected, atol=2e-3)
        drawn = ink_at(explorer, 16, 140, 62, (10, 10))
        np.testing.assert_allclose(drawn, expected[0].clip(0, 1), atol=0.02)


def test_the_share_slider_chooses_the_fewest_components(some):
    explorer, codes = widgets.pca_explorer(*some), labkit.retina_code(some[0], 10)
    count, share = explorer.children[0].children
    for wanted in [*range(1, 101), *range(100, 0, -1)]:
        share.value = wanted
        assert (share.value, count.value) == (
            wanted,
            labkit.PCA(wanted / 100).fit(codes).n_components_,
        )
    for wanted in range(100, 0, -1):
        count.value = wanted
        assert count.value == wanted


@pytest.mark.slow
def test_autoencoder(small_digits):
    images, labels = small_digits[0][:200], small_digits[1][:200]
    X = labkit.retina_code(images, 8, max_value=16)
    shown = X[[list(labels).index(digit) for digit in range(8)]]
    for v, facts in sweep(widgets.autoencoder_explorer(images, labels)):
        none = v["target"] == "none"
        settings = {"sparsity_weight": 0} if none else {"sparsity_target": v["target"]}
        model = labkit.SparseAutoencoder(v["hidden"], random_state=0, **settings).fit(X)
        expected = model.inverse_transform(model.transform(shown))
        np.testing.assert_allclose(facts["rebuilt"], expected, atol=1e-6)
        left_out = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[v["hidden"] :]
        assert facts["floor"] == pytest.approx(np.sum(left_out**2) / len(X), abs=1e-9)
        error = np.sum((model.inverse_transform(model.transform(X)) - X) ** 2) / len(X)
        assert facts["curve"][-1] == pytest.approx((100, error), rel=1e-4)
        assert error > facts["floor"]


def test_the_autoencoder_does_not_seem_to_beat_pca_at_size_2():
    explorer = widgets.autoencoder_explorer()
    explorer.controls["hidden"].value = 2
    assert explorer.wait().caption.endswith("Error 44.2 on all 60,000 images; PCA 43.7.")


@pytest.mark.slow
def test_kmeans(small_digits):
    X, y = small_digits[:2]
    for v, facts in sweep(widgets.kmeans_explorer()):
        model = labkit.ClusterClassifier(v["k"], v["start"], random_state=v["seed"]).fit(X, y)
        centers, _, history = oracles.lloyd(X, model.kmeans_.center_history_[0])
        if v["passes"] == "all":
            np.testing.assert_allclose(facts["centers"], centers, atol=1e-9)
            assert facts["purity"] == pytest.approx(model.score(X, y))
        if v["passes"] != 0:
            so_far = history if v["passes"] == "all" else history[: v["passes"]]
            assert facts["inertia"] == pytest.approx(so_far[-1])


@pytest.mark.parametrize("k", [10, 11, 20, 30])
def test_neighbouring_clusters_differ_in_colour_and_keep_it_through_the_passes(k):
    explorer = widgets.kmeans_explorer()
    explorer.controls["k"].value = k
    for seed in range(5):
        explorer.controls["seed"].value = seed
        facts = explorer.wait().facts
        colors = np.array(facts["colors"])
        assert len(set(colors)) == 10
        neighbors = oracles.nearest(facts["places"], facts["places"], 3, leave_out=True)[1]
        assert (colors[neighbors] != colors[:, None]).all()
    explorer.controls["passes"].value = 1
    assert explorer.wait().facts["colors"] == facts["colors"]


def test_kmeans_plays_every_pass_once_even_after_a_double_click(monkeypatch):
    monkeypatch.setattr("labkit.widgets.kmeans.SECONDS_A_PASS", 0)
    explorer, played = widgets.kmeans_explorer(), []
    explorer.controls["k"].value = 12
    explorer.controls["passes"].observe(lambda change: played.append(change.new), "value")
    button = explorer.children[0].children[-1]
    button.click()
    button.click()
    while explorer.clock.alarm is not None:
        explorer.clock.tick()
    assert played == [*range(explorer.wait().facts["passes"]), "all"]
    assert not button.disabled


@pytest.mark.slow
def test_knn(some):
    images, labels = some
    voters, held_back = slice(450), slice(450, None)
    codes, centred = labkit.retina_code(images, 10), labkit.retina_code(images, 20)
    network = labkit.SparseAutoencoder(64, random_state=0).fit(centred[voters])
    scaled = (centred - network.data_min_) / network.data_range_
    features = {
        "pixels": images.reshape(600, -1),
        "retina": codes,
        "PCA": labkit.PCA().fit(codes[voters]).transform(codes),
        "autoencoder": scaled @ network.coefs_[0],  # the sums before the sigmoid
    }
    for v, facts in sweep(widgets.knn_explorer(*some)):
        X = features[v["features"]].astype(float)
        model = KNeighborsClassifier(v["k"]).fit(X[voters], labels[voters])
        query = X[held_back][[v["digit"]]]
        np.testing.assert_array_equal(facts["neighbors"], model.kneighbors(query)[1][0])
        assert facts["vote"] == model.predict(query)[0]
        assert facts["error"] == pytest.approx(1 - model.score(X[held_back], labels[held_back]))


def test_knn_never_opens_the_test_set(some, monkeypatch):
    opened = []

    def load_mnist(part="train"):
        opened.append(part)
        return some

    monkeypatch.setattr("labkit.load_mnist", load_mnist)
    monkeypatch.setattr("labkit.widgets.pictures.load_mnist", load_mnist)
    assert "150 validation images" in widgets.knn_explorer().wait().caption
    assert opened == ["train"]


@pytest.mark.parametrize("name", NAMES)
def test_each_takes_odd_data_at_the_ends_of_its_controls_and_has_a_still(name, random, monkeypatch):
    images, labels = random.random((12, 5, 7)), ["<b>é", "twelve letters"] * 6
    explorer = getattr(widgets, name)(images, labels)
    for control in explorer.controls.values():
        for value in (whole_range(control)[0], whole_range(control)[-1]):
            control.value = value
            explorer.wait()
            assert "<b>é" not in explorer.caption.value
    data = {}
    monkeypatch.setattr("labkit.widgets.still.display", lambda output, **_: data.update(output))
    explorer._ipython_display_()
    assert {"image/png", "application/vnd.jupyter.widget-view+json"} <= set(data)
    with pytest.raises(ValueError, match="one label for each"):
        getattr(widgets, name)(images, labels[:5])


@pytest.mark.parametrize("name", ["retina", "pca", "autoencoder", "kmeans"])
def test_those_that_need_no_labels_take_none(name, some):
    assert not getattr(widgets, f"{name}_explorer")(some[0][:40], None).wait().busy


def test_a_fast_drag_drops_stale_work_and_ends_on_the_last_value():
    computed, may_finish = [], threading.Event()

    def draw(value):
        if value:
            yield Frame(Canvas(10), f"quick {value}", busy="Working")
            computed.append(value)
            may_finish.wait(60)
        if value == 99:
            raise ArithmeticError("<late>")
        yield Frame(Canvas(10), f"final {value}")

    slider = ipywidgets.IntSlider()
    explorer, captions = Explorer(draw, {"value": slider}), []
    explorer.caption.observe(lambda change: captions.append(change.new), "value")
    slider.value = 1
    while not computed:
        time.sleep(0.001)
    for slider.value in range(2, 30):
        assert f"Working…</b> quick {slider.value}<" in explorer.caption.value
    may_finish.set()
    assert explorer.wait().caption == "final 29"
    assert computed == [1, 29]
    assert sum("final" in caption for caption in captions) == 1

    slider.value = 99
    with pytest.raises(ArithmeticError):
        explorer.wait()
    assert "ArithmeticError: &lt;late&gt;" in explorer.caption.value


def test_a_value_already_visited_needs_no_work(some):
    explorer = widgets.overlap_explorer(*some)
    explorer.controls["size"].value = 4
    explorer.wait()
    explorer.controls["size"].value = 3
    assert "rate" in explorer.frame.facts
