"""A student's own sample: always the same for them, and not their neighbour's."""

import hashlib

import numpy as np
import pytest

from labkit import overlap_rate, personal_sample, retina_code
from labkit.project import condition
from labkit.project.condition import FOR_LARGE_IMAGES, FOR_SMALL_IMAGES, Condition


def numbered(n, side=3, names=(0, 1, 2)):
    """Image i holds the number i in every pixel."""
    return np.arange(n)[:, None, None] * np.ones((side, side), int), np.resize(names, n)


def rows(images):
    return images[:, 0, 0].tolist()


def test_the_draw_is_the_documented_order_of_hashes():
    stream = hashlib.shake_256(b"abcde/42").digest(8 * 50)
    order = sorted(range(50), key=lambda i: int.from_bytes(stream[8 * i : 8 * i + 8], "little"))
    sample = personal_sample("Cab Ed", "42", numbered(50), size=30, test_size=9)
    assert (rows(sample.images), rows(sample.test_images)) == (order[:30], order[30:39])


def test_a_sample_of_mnist_never_changes(mnist, mnist_test):
    assert personal_sample("Model answer", "0", mnist, mnist_test).code == "95C5E1"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Zoé D'Été-Straße", "e0123"), ("  zoe  d’ete STRASSE\N{NO-BREAK SPACE}", "E 0123")),
        (("Zoe\N{COMBINING ACUTE ACCENT} Un", "0042"), ("UN Zoé", 42)),
        (("Łøđ Işık Cœur", "7"), ("LOD ISIK COEUR", "７")),
        (("学 生", "7"), ("生学", "7")),
    ],
)
def test_the_way_of_typing_changes_nothing(one, other):
    assert personal_sample(*one, numbered(99)).code == personal_sample(*other, numbered(99)).code


@pytest.mark.parametrize("test_data", [None, numbered(40)])
def test_neighbours_get_other_images_even_from_a_small_file(test_data):
    people = [("A", "1"), ("A", "2"), ("B", "1"), ("学", "1"), ("生", "1")]
    samples = [personal_sample(*person, numbered(60), test_data) for person in people]
    assert len({frozenset(rows(sample.images)) for sample in samples}) == len(people)
    assert len({frozenset(rows(sample.test_images[:8])) for sample in samples}) == len(people)


def test_images_keep_their_labels_and_test_images_are_not_trained_on():
    images, labels = data = numbered(40, names=["shoe", "bag", "<b>"])
    sample = personal_sample("A", "1", data)
    assert sorted(rows(sample.images) + rows(sample.test_images)) == list(range(40))
    assert (sample.class_names[sample.labels] == labels[rows(sample.images)]).all()
    assert (sample.class_names[sample.test_labels] == labels[rows(sample.test_images)]).all()
    assert "0 = &lt;b&gt;; 1 = bag; 2 = shoe" in sample._repr_html_()


@pytest.mark.parametrize(
    ("name", "number", "missing"),
    [("", "", "NAME and NUMBER"), ("...", 0, "NAME"), ("A", " ", "NUMBER")],
)
def test_a_forgotten_name_is_noticed(name, number, missing):
    assert f"fill in {missing}." in repr(personal_sample(name, number, numbered(20)))


@pytest.mark.parametrize(
    ("data", "test_data", "message"),
    [
        ("digits.csv", None, "read_digits"),
        ((numbered(20)[0], None), None, "no labels"),
        ((np.zeros((20, 9)), np.arange(20)), None, "shape"),
        (numbered(9), None, "at least 10 images"),
        (numbered(20, names=[4]), None, "same label"),
        (numbered(20), numbered(20, side=4), "3 × 3 in data.*test_data = None"),
        (numbered(20, names=["0", "b"]), numbered(20), "no label in common"),
    ],
)
def test_unusable_data_is_explained(data, test_data, message):
    with pytest.raises(ValueError, match=message):
        personal_sample("A", "1", data, test_data)


CHANGES = [(change, side) for change in FOR_LARGE_IMAGES for side in (16, 41)]
CHANGES += [(change, side) for change in FOR_SMALL_IMAGES for side in (2, 15)]


@pytest.mark.parametrize(("change", "side"), CHANGES)
def test_a_condition_changes_any_images_and_keeps_their_type_and_units(random, change, side):
    for strength, dtype, full_ink in [(1, np.uint8, 255), (2, float, 16), (3, np.float32, 1)]:
        images = (random.random((20, side, side)) ** 4 * full_ink).astype(dtype)
        images[0], before = 0, images[1:].copy()
        (changed,) = Condition(change, strength, seed=1).applied_to(images)
        assert (changed.shape, changed.dtype) == (images.shape, images.dtype)
        assert changed.min() >= 0 and changed.max() <= full_ink
        assert not np.allclose(changed, images)
        np.testing.assert_array_equal(images[1:], before)


def test_no_condition_ever_changes(mnist, small_digits):
    codes, seen = hashlib.sha256(), set()
    small = small_digits[0][:20].reshape(-1, 8, 8), small_digits[1][:20]
    for data in [(mnist[0][:20], mnist[1][:20]), small]:
        for number in range(1, 200):
            sample = personal_sample("A", number, data, condition=True)
            codes.update(sample.code.encode())
            seen.add(sample.condition)
    assert len(seen) == len({*FOR_LARGE_IMAGES, *FOR_SMALL_IMAGES})
    assert codes.hexdigest()[:12] == "4e8ab9482743"


def test_a_condition_changes_both_sets_of_the_same_rows_and_is_not_shown(mnist_test):
    plain, changed = (
        personal_sample("Zoé Un", "7", mnist_test, size=40, test_size=40, condition=condition)
        for condition in (False, True)
    )
    assert (plain.labels == changed.labels).all()
    assert (plain.test_labels == changed.test_labels).all()
    assert (plain.images != changed.images).any()
    assert (plain.test_images != changed.test_images).any()
    assert changed._repr_html_() == plain._repr_html_().replace(plain.code, changed.code)
    again = personal_sample("un ZOE", "07", mnist_test, size=40, test_size=40, condition=True)
    assert again.code == changed.code


@pytest.mark.parametrize(
    ("change", "size", "least_gain", "most_gain"),
    [
        (condition.moved, 10, 0.1, 1),
        (condition.resized, 7, 0.1, 1),
        (condition.shrunk, 7, 0.1, 1),
        (condition.specked, 10, -1, -0.01),
        (condition.on_grey_paper, 15, -0.015, 0.015),
        (condition.thickened, 15, -1, 0.01),
        (condition.blurred, 15, -1, 0.01),
        (condition.outlined, 15, -1, 0.01),
    ],
)
def test_box_centring_does_what_the_model_answers_say(mnist, change, size, least_gain, most_gain):
    (images,), labels = Condition(change, 2, seed=0).applied_to(mnist[0][:3000]), mnist[1][:3000]
    codes = (retina_code(images, size, center=center) for center in (False, True))
    without, centred = (overlap_rate(X, labels) for X in codes)
    assert least_gain < without - centred < most_gain
