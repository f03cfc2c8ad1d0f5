import os
import re
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.lab import chromium, serving
from tests.helpers.extras import require_extra
from tests.helpers.picture_strokes import caption, draw, placed

require_extra("demo")

pytestmark = pytest.mark.skipif(os.name == "nt", reason="stops the server with a POSIX signal")


@contextmanager
def demo(lesson, folder):
    """The page, at the address that the command prints. It must stay offline, and tidy up."""
    (temporary := folder / "temporary").mkdir()
    with serving(["demo", lesson], folder, TMPDIR=str(temporary)) as address, chromium() as browser:
        page, outside = browser.new_page(viewport={"width": 1024, "height": 768}), []
        page.route(
            lambda url: not url.startswith(address),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        assert "/login" in page.request.get(f"{address}/?token=wrong").url
        printed = re.search(rf"{address}/\?token=\w{{32,}}", (folder / ".server.log").read_text())
        page.goto(printed[0], timeout=120_000)
        expect(caption(page)).to_be_attached()
        yield page
        assert outside == []
        assert any(temporary.iterdir())
    assert list(temporary.iterdir()) == []


def go_to_the_explorer(page):
    """Press a clicker's key, and see on the way that each slide fits the screen."""
    for _ in range(int(page.inner_text("footer").split("/")[1])):
        if caption(page).is_visible():
            return
        page.keyboard.press("PageDown")
        assert not re.search(r"Using |Exercise|import |widgets\.|Error|my function", shown(page))
        for cell in page.locator(".labkit-now").all():
            box = cell.bounding_box()
            assert box["y"] + box["height"] <= 768


def shown(page):
    return page.inner_text("body")


def test_a_clicker_asks_reveals_and_leaves_the_sliders_alone(tmp_path):
    with demo("01", tmp_path) as page:
        covers = page.locator(".labkit-cover:visible")
        page.keyboard.press("ArrowRight")
        expect(covers.first).to_be_visible()
        page.keyboard.press("ArrowRight")
        expect(covers).to_have_count(0)
        page.keyboard.press("PageUp")
        expect(covers.first).to_be_visible()

        go_to_the_explorer(page)
        place = page.inner_text("footer")
        page.get_by_role("slider").first.click()
        page.keyboard.press("ArrowRight")
        expect(caption(page)).to_contain_text("3 × 3 = 9")
        assert "labelled" not in shown(page)
        page.keyboard.press("PageDown")
        expect(caption(page)).to_contain_text("labelled 7")
        assert "3 × 3 = 9" in shown(page) and page.inner_text("footer") == place
        page.keyboard.press("ArrowRight")
        expect(caption(page)).to_be_hidden()


def test_a_reload_keeps_the_slide_and_leaves_no_kernel_behind(tmp_path):
    def kernels():
        running = psutil.process_iter(["cmdline"])
        return [p for p in running if str(tmp_path) in " ".join(p.info["cmdline"] or [])]

    with demo("01", tmp_path) as page:
        (first,) = kernels()
        go_to_the_explorer(page)
        page.reload()
        expect(caption(page)).to_be_visible()
        first.wait(30)
        assert len(kernels()) == 1


def test_the_drawing_pad(tmp_path):
    with demo("00", tmp_path) as page:
        go_to_the_explorer(page)
        draw(page, placed(3, size=170))
        expect(caption(page)).to_contain_text("Read as 3.")
