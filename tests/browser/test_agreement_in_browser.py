"""What is on the screen agrees with itself: after typing, in a second tab, and after a restart."""

import base64
from io import BytesIO

import pytest
from playwright.sync_api import expect

from tests.browser.lab import READY
from tests.helpers.picture_strokes import drawn, placed, press_and_move

CODE = """import labkit
from labkit import widgets

images, labels = (part[:600] for part in labkit.load_mnist("test"))
display(widgets.overlap_explorer(), widgets.drawing_pad(images, labels))
model = labkit.PCA(2).fit(labkit.retina_code(images, 10))
widgets.code_map_explorer(images, labels, model=model)"""
TALL = {"width": 1400, "height": 1900}
# Returns whether the page took the file. If it does not, the browser opens the file in a new tab.
DROP = """async (target, png) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(png), c => c.charCodeAt(0))], "a.png"));
    const options = {dataTransfer, bubbles: true, cancelable: true};
    return ["dragover", "drop"].every(type => !target.dispatchEvent(new DragEvent(type, options)));
}"""
HAS_INK = "sheet => sheet.getContext('2d').getImageData(0, 0, 560, 560).data.some(v => v < 99)"


@pytest.fixture(scope="module")
def page(lab):
    with lab.run(CODE, viewport=TALL) as page:
        expect(page.locator(".labkit-pointer [role=slider]")).to_have_count(2)
        yield page


def explorers(page):
    """The overlap explorer, the pad and the code map."""
    return [page.locator(".labkit-explorer").nth(i) for i in range(3)]


def test_a_click_selects_a_number_and_leaving_it_applies_what_was_typed(page):
    overlap = explorers(page)[0]
    size, count = overlap.locator(".widget-readout").first, overlap.locator("input[type=text]")
    status = overlap.get_by_role("status")
    for box, typed, leave, caption in [
        (size, "15", lambda: page.keyboard.press("Tab"), "Retina 15 × 15"),
        (size, "99", status.click, "Retina 20 × 20"),
        (size, "4", lambda: page.keyboard.press("Enter"), "Retina 4 × 4"),
        (count, "5.000", status.click, " 5,000 images"),
        (size, "6", count.click, "Retina 6 × 6"),
        (size, "many", status.click, "Retina 6 × 6"),
    ]:
        box.click()
        page.keyboard.type(typed)
        leave()
        expect(status).to_contain_text(caption)
    expect(size).to_have_text("6")
    expect(count).to_have_value("5000")


def test_a_file_dropped_beside_the_frame_is_read(page):
    status = explorers(page)[1].get_by_role("status")
    for digit, target in [(0, status), (1, page.locator(".jp-OutputPrompt").last)]:
        drawn(placed(digit)).save(file := BytesIO(), "PNG")
        assert target.evaluate(DROP, base64.b64encode(file.getvalue()).decode())
        expect(status).to_contain_text(f"Read as {digit}.")


def test_the_controls_follow_a_second_tab(lab, page):
    overlap, pad, _ = explorers(page)
    lab.command(page, "docmanager:save")
    path = page.evaluate("jupyterapp.shell.currentWidget.context.path")
    second = page.context.new_page()
    second.goto(f"{lab.address}/lab/workspaces/second/tree/{path}")
    second.wait_for_function(READY, polling=100)
    explorers(second)[0].locator(".widget-readout").first.fill("2")
    second.keyboard.press("Enter")
    explorers(second)[0].get_by_role("checkbox").click()
    expect(overlap.get_by_role("status")).to_contain_text("box-centring off")
    expect(overlap.get_by_role("checkbox")).not_to_be_checked()
    expect(overlap.locator(".widget-readout").first).to_have_text("2")

    press_and_move(page, placed(1))
    assert pad.locator("canvas").evaluate(HAS_INK)
    press_and_move(second, placed(0))
    expect(pad.get_by_role("status")).to_contain_text("Read as 0.")
    page.wait_for_function(
        f"sheet => !({HAS_INK})(sheet)", arg=pad.locator("canvas").element_handle()
    )
    second.close()


def test_after_a_restart_each_explorer_says_why_it_does_not_answer(page):
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    overlap, pad, code_map = explorers(page)
    expect(page.get_by_text("Waiting for Python")).to_have_count(0)
    overlap.get_by_role("slider").first.press("ArrowRight")
    press_and_move(page, placed(1))
    code_map.get_by_role("slider", name="PCA").click()
    for explorer in (code_map, pad, overlap):
        expect(explorer.get_by_text("Waiting for Python")).to_be_visible()
