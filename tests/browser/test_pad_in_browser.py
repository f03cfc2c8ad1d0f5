import numpy as np
import pytest
from playwright.sync_api import expect

import labkit
from tests.helpers.picture_scenes import SCENES, encode, resized
from tests.helpers.picture_strokes import (
    caption,
    clear,
    draw,
    hooked_nine,
    in_a_row,
    pad_page,
    placed,
)

IMAGES, LABELS = labkit.load_mnist("test")
CODE = """import labkit
images, labels = labkit.load_mnist()
labkit.widgets.drawing_pad(images[:10_000], labels[:10_000])"""


@pytest.fixture(scope="module")
def page(lab):
    with pad_page(lab, CODE, has_touch=True) as page:
        yield page


@pytest.fixture(autouse=True)
def _clean_sheet(page):
    clear(page)


def choose(page, content, name="digit.png"):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a picture").click()
    chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": content})


@pytest.mark.parametrize("digit", range(10))
def test_each_digit_by_mouse(page, digit):
    draw(page, placed(digit))
    expect(caption(page)).to_contain_text(f"Read as {digit}. Its nearest training digits")


@pytest.mark.parametrize(("digit", "corner"), [(3, (2, 4)), (6, (230, 228)), (4, (232, 3))])
def test_small_in_a_corner(page, digit, corner):
    draw(page, placed(digit, 48, corner))
    expect(caption(page)).to_contain_text(f"Read as {digit}.")


def test_a_number_and_the_stages_of_its_second_digit(page):
    draw(page, in_a_row("2027"))
    expect(caption(page)).to_contain_text("Read as 2027.")
    page.get_by_role("slider").press("ArrowRight")
    expect(caption(page)).to_contain_text("Digit 2 of 4 is chosen. Its nearest training digits: 0")


def test_a_correction_is_remembered_until_it_is_forgotten(page):
    first, second = (hooked_nine(np.random.default_rng(seed)) for seed in range(2))
    draw(page, first)
    expect(caption(page)).not_to_contain_text("Read as 9.")
    page.get_by_role("button", name="9", exact=True).click()
    expect(caption(page)).to_contain_text("Read as 9.")
    clear(page)
    draw(page, second)
    expect(caption(page)).to_contain_text("so it decides: 9 (yours)")
    page.get_by_role("button", name="Forget my corrections").click()
    expect(caption(page)).not_to_contain_text("yours")


def test_a_one_along_the_edge(page):
    draw(page, [[(5, 40), (5, 240)]])
    expect(caption(page)).to_contain_text("Read as 1.")


@pytest.mark.parametrize(("digit", "pointer"), [(5, "touch"), (8, "pen")])
def test_other_pointers(page, digit, pointer):
    draw(page, placed(digit), pointer)
    expect(caption(page)).to_contain_text(f"Read as {digit}.")


def test_a_stroke_that_ends_outside_the_sheet(page):
    draw(page, placed(7, 260, (10, 45)))
    expect(caption(page)).to_contain_text("Read as 7.")


def test_a_photo(page):
    choose(page, SCENES["ruled"](IMAGES[4], np.random.default_rng(0)))
    expect(caption(page)).to_contain_text(f"Read as {LABELS[4]}.")


def test_a_file_too_large_for_one_message(page):
    grey = 1 - resized(IMAGES[0] / 255, 2100, 2100)
    content = encode(np.dstack([grey] * 3), "BMP")
    assert len(content) > 12e6
    choose(page, content)
    expect(caption(page)).to_contain_text(f"Read as {LABELS[0]}.")


def test_refusals_are_shown_and_the_pad_goes_on(page):
    choose(page, b"<b>not a picture</b>")
    expect(caption(page)).to_contain_text("not a picture that can be opened")
    choose(page, b"")
    expect(page.locator(".labkit-pad p")).to_contain_text("not empty")
    draw(page, placed(1))
    expect(caption(page)).to_contain_text("Read as 1.")
    expect(page.locator(".labkit-pad p")).to_be_empty()
