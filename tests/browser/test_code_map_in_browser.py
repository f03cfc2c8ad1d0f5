"""The code map in real JupyterLab, in a narrow window: mouse, keys and finger."""

import base64

import pytest
from playwright.sync_api import expect

from labkit.widgets.code_map_card import MAP_AREAS
from tests.browser.test_explorers_in_browser import FETCH_PICTURE

CODE = """import labkit
images, labels = (part[:600] for part in labkit.load_mnist("test"))
model = labkit.PCA(2).fit(labkit.retina_code(images, 10))
explorer = labkit.widgets.code_map_explorer(images, labels, model=model)
explorer"""
ACTIVE_CELL = "jupyterapp.shell.currentWidget.content.activeCellIndex"


def test_a_fast_drag_keys_and_a_finger_end_on_the_right_picture(lab):
    exec(CODE, variables := {})
    twin = variables["explorer"]
    with lab.run(CODE, "", viewport={"width": 800, "height": 1000}, has_touch=True) as page:
        explorer = page.locator(".labkit-explorer")
        picture, area = explorer.locator("img"), page.get_by_role("slider", name="Autoencoder")
        expect(picture).to_have_js_property("naturalWidth", 1760)
        area.scroll_into_view_if_needed()
        whole, box = picture.bounding_box(), area.bounding_box()
        shares = [
            (box["x"] - whole["x"]) / whole["width"],
            (box["y"] - whole["y"]) / whole["height"],
        ]
        assert shares == pytest.approx(MAP_AREAS["Autoencoder"][:2], abs=0.003)

        def expect_the_point(*point):
            twin.pointer.value = point
            expect(explorer.get_by_role("status")).to_have_text(twin.wait().caption)
            page.wait_for_timeout(300)  # a stale frame would arrive now
            assert base64.b64decode(picture.evaluate(FETCH_PICTURE)) == bytes(twin.picture.value)
            assert picture.bounding_box() == whole

        page.mouse.move(box["x"] + 20, box["y"] + 100)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] + 9, box["y"] - 9, steps=60)  # out, at a corner
        page.mouse.up()
        page.mouse.move(box["x"] + 20, box["y"] + 100)
        expect_the_point("Autoencoder", 1, 1)

        cell = page.evaluate(ACTIVE_CELL)
        for key in ["ArrowDown"] * 5 + ["Shift+ArrowDown", "Shift+ArrowLeft", "ArrowUp"]:
            page.keyboard.press(key)
        expect(area).to_have_attribute("aria-valuetext", "90% across, 82% up")
        assert page.evaluate(ACTIVE_CELL) == cell

        other = page.get_by_role("slider", name="PCA")
        finger, start = page.context.new_cdp_session(page), other.bounding_box()
        for kind, points in [
            ("touchStart", [{"x": start["x"] + 50, "y": start["y"] + 50}]),
            ("touchMove", [{"x": start["x"] - 9, "y": start["y"] + start["height"] + 9}]),
            ("touchEnd", []),
        ]:
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        expect_the_point("PCA", 0, 0)
