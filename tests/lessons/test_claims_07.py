"""Lesson 07's explanations that no headline cell shows, each put to an experiment."""

from io import BytesIO
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.stats import rankdata

import labkit
from labkit import edges
from labkit.straighten import moments, read_between, straighten
from labkit.widgets.pad_reader import COPIES, Example, Reader
from labkit.widgets.pictures import pictures
from tests.helpers.executed import number, table_in
from tests.helpers.picture_sheets import sheet_photo
from tests.helpers.picture_strokes import hooked_nine

pytestmark = pytest.mark.slow

N = 10_000


@pytest.fixture(scope="module")
def data():
    images, labels = labkit.load_mnist()
    return images[:N], labels[:N], images[50_000:], labels[50_000:]


@pytest.fixture(scope="module")
def model(data):
    return labkit.digit_recognizer().fit(*data[:2])


def overlap(features, labels):
    return labkit.overlap_rate(features.reshape(len(labels), -1), labels)


def drawn(points):
    paper, file = Image.new("L", (300, 300), 255), BytesIO()
    ImageDraw.Draw(paper).line(points, fill=0, width=10, joint="curve")
    paper.save(file, "PNG")
    return labkit.read_picture(file)


def test_the_retina_misreads_digits_that_are_thin_or_of_unusual_size_or_slant(data):
    images, labels, val_images, truth = data
    known, asked = (labkit.retina_code(batch, 15, center=False) for batch in (images, val_images))
    wrong = labkit.KNNClassifier(3).fit(known, labels).predict(asked) != truth
    _, _, var_row, _, covariance = moments(val_images / 255)

    def risk(values, is_unusual):
        place = np.zeros(N)  # from 0 to 1, within the digit's own class
        for digit in range(10):
            place[truth == digit] = rankdata(values[truth == digit]) / np.sum(truth == digit)
        return wrong[is_unusual(place)].mean() / wrong[~is_unusual(place)].mean()

    assert risk(val_images.sum(axis=(1, 2)), lambda place: place < 0.1) > 2
    assert risk(var_row, lambda place: abs(place - 0.5) > 0.4) > 2
    assert risk(covariance / var_row, lambda place: abs(place - 0.5) > 0.4) > 1.25


def test_centring_gains_by_a_fraction_of_a_pixel_and_about_half_by_blur(data):
    images, labels = data[:2]
    ink = images / np.float32(255)
    row, col = moments(ink)[:2, :, None, None]
    assert 0.49 < np.abs(row - 14).max() < 0.501
    y, x = np.indices((28, 28), np.float32) - 13.5
    centred = read_between(ink, row + y, col + x)
    blurred = read_between(ink, 14 + y[None], 14 + x[None])  # the same shift for every digit
    before = overlap(images, labels)
    assert 0.35 < (before - overlap(blurred, labels)) / (before - overlap(centred, labels)) < 0.65


def test_a_thin_tail_moves_the_box_far_more_than_the_moments(data):
    clean = data[0][:200]
    tailed = clean.copy()
    tailed[:, 23:, 14] = 255

    def change(code):
        before, after = (code(batch).reshape(200, -1) for batch in (clean, tailed))
        return np.linalg.norm(after - before) / np.linalg.norm(before)

    assert change(lambda batch: labkit.retina_code(batch, 28)) > 1.5 * change(straighten)


def test_the_hog_gains_by_keeping_orientations_apart_not_by_its_soft_zones(data):
    images, labels = data[:2]
    straight, zones = straighten(images), edges.soft_zones(28, 7, 0.5)
    hog = overlap(edges.edge_code(straight), labels)
    mean_arrows = np.stack([zones @ slope @ zones.T for slope in edges.slopes(straight)], axis=1)
    assert overlap(mean_arrows, labels) > 1.5 * hog
    assert overlap(zones @ straight @ zones.T, labels) > 1.5 * hog


def test_edges_without_orientations_lose_to_pixels_even_with_400_zones(data):
    straight, zones = straighten(data[0]), edges.soft_zones(28, 20, 0.5)
    added = zones @ edges.edge_maps(straight).sum(axis=1) @ zones.T
    assert overlap(added, data[1]) > 1.2 * overlap(straight, data[1])


def test_leave_one_out_mistakes_vary_more_than_independent_ones_would():
    images, labels = (array[:30_000].reshape(100, 300, -1) for array in labkit.load_mnist())
    straight = straighten(images.reshape(-1, 28, 28)).reshape(images.shape)

    def mistakes(sets):
        pairs = zip(sets, labels[..., 0], strict=True)
        return np.array([y[labkit.nearest_others(X)] != y for X, y in pairs], float)

    before = mistakes(images)
    for counted in (before, before - mistakes(straight)):  # the interval's count, and McNemar's
        assert counted.sum(axis=1).var() > 1.2 * 300 * counted.var()


def test_the_zero_is_as_described(data):
    zero = data[0][1:2]
    assert ndimage.label(edges.edge_maps(zero)[0, 0, 14] > 50)[1] == 2  # two strokes are entered
    bars = edges.edge_code(zero).reshape(8, 7, 7)[:, 3, 5]
    assert set(bars.argsort()[-2:]) == {0, 4}


def test_roots_give_weak_edges_more_weight_and_a_pale_copy_the_same_code(data):
    codes = edges.edge_code(data[0][:400])
    weak = np.maximum(codes[:200], codes[200:]) < np.quantile(codes, 0.75)

    def share_of_weak(codes):
        squares = (codes[:200] - codes[200:]) ** 2
        return squares[weak].sum() / squares.sum()

    assert share_of_weak(codes) < 0.05
    assert share_of_weak(np.sqrt(codes)) > 3 * share_of_weak(codes)
    pale = edges.edge_code(data[0][:400] / 4)
    assert np.allclose(edges.balance(pale), edges.balance(codes), atol=1e-3)


def test_a_speck_and_grey_paper_do_their_harm_through_the_moments(data, model):
    clean, truth = data[2][:500], data[3][:500]
    specked, grey = clean.copy(), np.maximum(clean, 40)
    specked[:, :3, :3] = 255
    unstraightened = labkit.digit_recognizer().set_params(straighten="passthrough").fit(*data[:2])
    before = moments(clean / 255)
    for spoiled, leans in ((specked, True), (grey, False)):
        assert model.score(spoiled, truth) < 0.92 < 0.97 < unstraightened.score(spoiled, truth)
        after = moments(spoiled / 255)
        assert np.median(after[2] / before[2]) > 1.2
        assert (np.mean(after[4] / after[2] - before[4] / before[2]) > 0.2) == leans


def test_a_one_with_a_long_flat_upstroke_has_sevens_for_neighbours(data, model):
    stem = [(170, 40), (160, 260)]
    ones = [drawn(stem), drawn([(70, 110), *stem])]
    assert model.predict(ones).tolist() == [1, 7]
    nearest = model[-1].kneighbors(model[:-1].transform(ones), 8)[1]
    assert np.mean(data[1][nearest[1]] == 7) > 0.5


def test_european_ones_and_nines_are_misread_until_one_of_each_is_remembered(data, model):
    random, reader = np.random.default_rng(0), Reader(model, pictures(*data[:2]))
    nines = [drawn([tuple(point) for point in hooked_nine(random)[0]]) for _ in range(6)]
    ones = [drawn([(70 + 3 * i, 105 + 2 * i), (170, 40), (150 + 4 * i, 260)]) for i in range(6)]
    for images, label, mistake in [(nines, 9, 3), (ones, 1, 7)]:
        assert np.mean(model.predict(images) == mistake) > 0.5
        readings = reader.read(images[1:], [Example(images[0] / 255, label, is_correction=True)])
        assert [reading.prediction for reading in readings] == [label] * 5
    assert COPIES == 30


def test_each_kind_of_features_fails_where_the_answer_says():
    rows = table_in("07_your_own_digits", "error with")
    clean, *spoiled = np.array([[number(text) for text in row[1:]] for row in rows]).T
    fails = np.array(spoiled) > clean + 5
    assert fails.T.tolist() == [[1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]


def test_the_tally_leaves_out_a_row_that_has_not_ten_digits(data, model, capsys):
    lesson = (Path(__file__).parents[2] / "notebooks/source/07_your_own_digits.md").read_text(
        "utf-8"
    )
    cell = next(part for part in lesson.split("```") if "read_sheet(photo)" in part)
    row = np.array([data[0][data[1] == digit][0] for digit in range(10)])
    swapped = row[[1, 0, *range(2, 10)]]
    photo = sheet_photo([row[1:], swapped], np.random.default_rng(0))
    names = {"labkit": labkit, "plots": Mock(), "model": model, "photo": photo}
    exec(cell.removeprefix("python"), names)
    said = capsys.readouterr().out
    assert "Row 1 is not counted" in said and "8 of 10 digits" in said
    assert [title for _, title in names["misread"]] == ["0 as 1", "1 as 0"]


def test_the_challenge_can_be_met(data, model):
    distances = model[-1].class_distances(model[:-1].transform(data[2][:3000]))
    wrong = distances.argmin(axis=1) != data[3][:3000]
    best, second = np.sort(distances)[:, :2].T
    assert wrong[np.argsort(best / second)[-30:]].sum() > wrong.sum() / 3
    k = drawn([(90, 40), (90, 260), (90, 150), (210, 40), (90, 150), (215, 260)])
    assert model[-1].class_distances(model[:-1].transform([k])).min() > np.quantile(best, 0.99)


def test_a_gap_of_one_image_is_never_significant():
    for n in range(53):
        first = np.arange(2 * n + 1) < n
        assert labkit.mcnemar_test(first, ~first, np.zeros(2 * n + 1, bool))[2] > 0.99
