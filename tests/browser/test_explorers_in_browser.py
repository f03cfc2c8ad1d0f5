"""Each explorer in real JupyterLab: a key is pressed, and the right picture arrives."""

import base64
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from labkit import widgets

FETCH_PICTURE = """async image => {
    const bytes = new Uint8Array(await (await fetch(image.src)).arrayBuffer());
    await image.decode();
    return btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""));
}"""


@pytest.fixture(scope="module")
def show(lab):
    """`show(name)` gives a new explorer. They share a page, because JupyterLab loads slowly."""

    def new_explorer(name, language="en"):
        first = f"from labkit import set_language, widgets\nset_language({language!r})"
        lab.run_instead(page, f"{first}\nwidgets.{name}_explorer()")
        explorer = page.locator(".labkit-explorer")
        expect(explorer.locator("img")).to_have_js_property("naturalWidth", 1760)
        return explorer

    with lab.run("") as page:
        yield new_explorer


@pytest.mark.parametrize(
    ("name", "control", "value"),
    [
        ("retina", "rows", 6),
        ("overlap", "size", 4),
        ("pca", "count", 11),
        ("autoencoder", "hidden", 32),
        ("kmeans", "k", 11),
        ("knn", "k", 16),
    ],
)
def test_a_key_press_brings_the_right_picture(show, name, control, value):
    twin = getattr(widgets, f"{name}_explorer")()
    twin.controls[control].value = value
    caption = twin.wait().caption
    explorer = show(name)
    place = explorer.bounding_box()
    explorer.get_by_role("slider").first.press("ArrowRight")
    expect(explorer.get_by_role("status")).to_have_text(caption)
    shown = explorer.locator("img").evaluate(FETCH_PICTURE)
    assert base64.b64decode(shown) == bytes(twin.picture.value)
    assert explorer.bounding_box() == place
    assert explorer.page.locator(".jp-OutputArea img:visible").count() == 1


def test_typed_values_are_applied_and_the_passes_play(show):
    explorer = show("kmeans")
    box, status = explorer.locator("input[type=text]"), explorer.get_by_role("status")
    for typed, key, applied in [("3", "Enter", 3), ("x", "Enter", 3), ("4.9", "Tab", 5)]:
        box.fill(typed)
        box.press(key)
        expect(box).to_have_value(str(applied))
        expect(status).to_contain_text(f"After pass {applied} of")
    beside_k = explorer.locator(".widget-readout").first
    beside_k.fill("12")
    beside_k.press("Enter")
    expect(status).to_contain_text("k = 12, random start, seed 0")
    explorer.get_by_role("button", name="Play the passes").click()
    expect(box).to_have_value("all")
    expect(explorer.get_by_role("button", name="Play the passes")).to_be_enabled()


def test_a_french_explorer_takes_a_french_word_and_shows_its_labels_whole(show):
    explorer = show("kmeans", "fr")
    box, status = explorer.locator("input[type=text]"), explorer.get_by_role("status")
    for typed, caption in [("0", "Aucune itération"), ("toutes", "Après l’itération")]:
        box.fill(typed)
        box.press("Enter")
        expect(status).to_contain_text(caption)
    cut_off = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(e => e.outerHTML)"
    assert explorer.locator("label, button, input[type=text]").evaluate_all(cut_off) == []


def test_a_fast_drag_ends_on_the_last_value(show):
    explorer = show("overlap")
    for _ in range(7):
        explorer.get_by_role("slider").first.press("ArrowRight")
    expected = "Retina 10 × 10, box-centring on, 10,000 images. The overlap rate is 4.90%."
    expect(explorer.get_by_role("status")).to_have_text(expected)
    explorer.page.wait_for_timeout(1000)  # a stale frame would arrive now
    assert explorer.get_by_role("status").inner_text() == expected


def test_an_explorer_answers_after_the_whole_student_lesson_has_run(lab):
    with lab.open("01_retina_coding.ipynb") as page:
        lab.command(page, "notebook:run-all-cells")
        lab.show_cell(page, "retina_explorer(")
        explorer = page.locator(".labkit-explorer")
        explorer.get_by_role("slider").first.press("ArrowRight")
        expect(explorer.get_by_role("status")).to_contain_text("6 × 5 = 30")


def test_the_server_opens_on_the_first_lesson_and_wants_its_token(lab):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{lab.address}/api/contents")
    page = lab.browser.new_page()
    page.goto(f"{lab.address}/?token={lab.token}")
    expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()
    page.close()
