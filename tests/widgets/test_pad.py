import base64
import pickle
from concurrent.futures import Future
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import labkit
from labkit.widgets.pad import Pad, drawing_pad
from labkit.widgets.pad_reader import Reader
from labkit.widgets.pictures import pictures
from tests.helpers.picture_scenes import encode, strokes
from tests.helpers.picture_sheets import sheet_photo
from tests.helpers.picture_strokes import hooked_nine, in_a_row, placed

IMAGES, LABELS = (part[:2000] for part in labkit.load_mnist())
ROWS = IMAGES.reshape(len(IMAGES), -1)
ZERO = encode(1 - strokes(labkit.load_mnist("test")[0][10], 100))


@pytest.fixture(scope="module")
def model():
    return labkit.digit_recognizer().fit(IMAGES, LABELS)


def answer(pad, file=ZERO):
    pad.sheet.value = file
    return pad.wait()


def test_it_shows_what_read_picture_and_the_model_give(model):
    facts = answer(drawing_pad(model=model)).facts
    image = labkit.read_picture(ZERO)
    features = model[:-1].transform(IMAGES)
    distances = np.linalg.norm(features - model[:-1].transform([image]), axis=1)
    np.testing.assert_array_equal(facts["image"], image)
    np.testing.assert_array_equal(facts["nearest"], distances.argsort()[:7])
    assert facts["prediction"] == model.predict([image])[0] == 0


def test_it_learns_from_all_of_your_images_in_the_end(model):
    ours, given = (answer(drawing_pad(IMAGES, LABELS, model=m)).facts for m in (None, model))
    np.testing.assert_array_equal(ours["nearest"], given["nearest"])


def test_it_answers_while_it_is_still_learning(model):
    few = pictures(IMAGES[:100], LABELS[:100])
    better = Future()
    pad = Pad(
        Reader(labkit.digit_recognizer().fit(few.images, few.labels), few), range(10), better.result
    )
    try:
        pad.sheet.value = ZERO
        assert "Still learning" in pad.caption.value and "Read as 0" in pad.caption.value
    finally:
        better.set_result(Reader(model, pictures(IMAGES, LABELS)))
    assert pad.wait().facts["nearest"].max() >= 100
    assert "Still learning" not in pad.caption.value


def test_small_images_with_names_that_stay_text():
    small = load_digits()
    pad = drawing_pad(small.data, np.array([f"<i>{digit}" for digit in small.target]))
    assert answer(pad).facts["prediction"] == "<i>0"
    assert "&lt;i&gt;0" in pad.caption.value and "<i>" not in pad.caption.value


def test_models_of_your_own():
    retina = make_pipeline(labkit.RetinaCoder(7), labkit.KNNClassifier()).fit(IMAGES, LABELS)
    for own in retina, labkit.KNNClassifier().fit(ROWS, LABELS):
        facts = answer(drawing_pad(IMAGES, LABELS, model=own)).facts
        assert facts["prediction"] == 0 and len(facts["nearest"]) == 7


@pytest.mark.parametrize("own", [RidgeClassifier(), labkit.KNNClassifier()], ids=["none", "others"])
def test_neighbours_are_left_out_rather_than_wrong(own):
    frame = answer(drawing_pad(IMAGES, LABELS, model=own.fit(ROWS[500:], LABELS[500:])))
    assert frame.facts["prediction"] == 0 and len(frame.facts["nearest"]) == 0
    assert "fitted on" in frame.caption and not frame.facts["can_correct"]


def test_a_refusal_replaces_the_last_answer(model):
    pad = drawing_pad(IMAGES, LABELS, model=model)
    cleared = answer(pad, b"").canvas.png()
    assert answer(pad).canvas.png() != cleared
    assert answer(pad, encode(np.ones((40, 40)))).canvas.png() == cleared
    assert "blank, too faint" in pad.caption.value


def drawing(lines):
    """The file that the sheet sends for these lines, given in the pixels of the screen."""
    sheet = Image.new("L", (280, 280), 255)
    for line in lines:
        ImageDraw.Draw(sheet).line([tuple(point) for point in line], 17, 7, joint="curve")
    return encode(np.array(sheet.resize((168, 168), Image.Resampling.BILINEAR)) / 255)


@pytest.fixture(scope="module")
def drawn_on(model):
    pad = drawing_pad(IMAGES, LABELS, model=model)
    pad.sheet.drawn = True
    return lambda lines: answer(pad, drawing(lines))


@pytest.mark.parametrize("x", [0, 5, 140, 275, 279])
@pytest.mark.parametrize(("top", "bottom"), [(0, 280), (40, 240), (0, 60)])
def test_a_drawn_one_is_read_wherever_it_stands(drawn_on, x, top, bottom):
    assert drawn_on([[(x, top), (x, bottom)]]).facts["prediction"] == 1


@pytest.mark.parametrize("digit", range(10))
def test_a_drawn_digit_may_reach_the_edges(drawn_on, digit):
    assert drawn_on(placed(digit, 280, (0, 0))).facts["prediction"] == digit


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([[(100, 100), (103, 103)]], "not a digit yet"),
        ([[(40, 100), (240, 150)]], "flat line"),
    ],
)
def test_a_drawing_is_refused_in_words_about_drawing(drawn_on, lines, words):
    refusal = drawn_on(lines).caption
    assert words in refusal and "Clear" in refusal and "picture" not in refusal


@pytest.mark.parametrize("number", ["2027", "10", "11", "45", "386", "914"])
def test_a_drawn_number(drawn_on, number):
    assert drawn_on(in_a_row(number)).caption.startswith(f"Read as {number}.")


def test_a_small_digit_beside_a_large_one_is_not_dropped(drawn_on):
    assert drawn_on(placed(8, 130, (0, 60)) + placed(5, 75, (130, 115))).facts["predictions"] == [
        8,
        5,
    ]


def test_the_slider_chooses_among_the_digits_of_a_page(model):
    digits = labkit.load_mnist("test")[0][:14]
    photo = sheet_photo([digits[:7], digits[7:]], np.random.default_rng(0))
    images = np.concatenate(labkit.read_sheet(photo))
    said = "".join(map(str, model.predict(images)))
    pad = drawing_pad(IMAGES, LABELS, model=model)
    assert answer(pad, photo).caption.startswith(f"Read as {said[:7]}, {said[7:]}.")
    assert pad.choice.layout.display is None
    pad.choice.value = 12
    np.testing.assert_array_equal(pad.wait().facts["image"], images[11])
    assert answer(pad).facts["predictions"] == [0] and pad.choice.layout.display == "none"
    answer(pad, photo)
    pad.choice.value = 12
    assert "blank, too faint" in answer(pad, encode(np.ones((40, 40)))).caption


def press(pad, text):
    """Click a button that is on show, and return the frame that follows."""

    def visible(widget):
        if widget.layout.visibility != "hidden":
            yield widget
            for child in getattr(widget, "children", ()):
                yield from visible(child)

    (button,) = [each for each in visible(pad) if getattr(each, "description", "") == text]
    button.click()
    return pad.wait()


def test_a_correction_mends_similar_drawings_leaves_the_rest_and_can_be_forgotten(model):
    pad, untouched = drawing_pad(IMAGES, LABELS, model=model), pickle.dumps(model)
    pad.sheet.drawn = True
    nines = [drawing(hooked_nine(np.random.default_rng(seed))) for seed in range(8)]
    others = [drawing(placed(digit)) for digit in range(10)]

    def said(files):
        return [answer(pad, file).facts["prediction"] for file in files]

    before = said(nines)
    assert before.count(9) <= 3 and said(nines[:1]) != [9]
    assert press(pad, "5").facts["prediction"] == 5  # a wrong click, which the next one replaces
    caption = press(pad, "9").caption
    assert caption.startswith("Read as 9. Your correction") and caption.count("(yours)") == 1
    assert said(nines) == [9] * 8 and said(others) == list(range(10))
    assert pickle.dumps(model) == untouched
    press(pad, "Forget my corrections")
    assert said(nines) == before


def test_a_correction_is_of_the_chosen_digit_and_the_example_cannot_be_corrected(model):
    pad = drawing_pad(IMAGES, LABELS, model=model)
    pad.correct(7)
    assert pad.wait().facts["prediction"] == 2
    pad.sheet.drawn = True
    answer(pad, drawing(in_a_row("386")))
    pad.choice.value = 2
    assert press(pad, "1").facts["predictions"] == [3, 1, 6]


def test_a_correction_outlasts_the_learning_and_works_on_small_images_with_names(model):
    small, better = load_digits(), Future()
    data = pictures(small.images, np.array(list("abcdefghij"))[small.target])
    first, second = (labkit.KNNClassifier(k).fit(small.data, data.labels) for k in (1, 3))
    pad = Pad(Reader(first, data), first.classes_, better.result)
    pad.sheet.value = ZERO
    pad.correct("j")
    better.set_result(Reader(second, data))
    assert pad.wait().facts["prediction"] == "j"


def test_a_still_stands_in_without_a_kernel(model, monkeypatch):
    data = {}
    monkeypatch.setattr("labkit.widgets.still.display", lambda output, **_: data.update(output))
    drawing_pad(IMAGES, LABELS, model=model)._ipython_display_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert Image.open(BytesIO(base64.b64decode(data["image/png"]))).width >= 880
    assert "read as 2" in data["text/plain"]


def test_bad_arguments():
    with pytest.raises(ValueError, match="not fitted"):
        drawing_pad(model=labkit.digit_recognizer())
    with pytest.raises(ValueError, match="no labels"):
        drawing_pad(IMAGES)
