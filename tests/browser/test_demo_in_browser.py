import os
import re
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.lab import chromium, serving
from tests.extras import require_extra
from tests.picture_strokes import caption, draw, placed

require_extra("demo")

pytestmark = pytest.mark.skipif(os.name == "nt", reason="stops the server with a POSIX signal")


@contextmanager
def demo(lesson, folder):
    """The page, at the address that the command prints. It must stay offline, and tidy up."""
    (temporary := folder / "temporary").mkdir()
    with serving(["demo", lesson], folder, TMPDIR=str(temporary)) as address, chromium() as browser:
        page, outside = browser.new_page(viewport={"width": 1920, "height": 1080}), []
        page.route(
            lambda url: not url.startswith(address),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        assert "/login" in page.request.get(f"{address}/?token=wrong").url
        printed = re.search(rf"{address}/\?token=\w{{32,}}", (folder / ".server.log").read_text())
        page.goto(printed[0], timeout=120_000)
        expect(caption(page)).to_be_visible()
        yield page
        assert outside == []
        assert any(temporary.iterdir())
    assert list(temporary.iterdir()) == []


def test_figures_and_a_slider_on_a_projector(tmp_path):
    with demo("01", tmp_path) as page:
        expect(page.get_by_role("heading", name="Why pixels are not enough")).to_be_visible()
        assert not re.search(r"Using |Exercise|import |widgets\.|Error", page.inner_text("body"))
        for shown in page.locator(".labkit-saved img, .labkit-explorer").all():
            box = shown.bounding_box()
            assert box["width"] > 1600 and box["height"] < 1080
        expect(caption(page)).to_contain_text("5 × 5 = 25")
        page.get_by_role("slider").first.press("ArrowRight")
        expect(caption(page)).to_contain_text("6 × 5 = 30")


def test_a_reload_leaves_no_kernel_behind(tmp_path):
    def kernels():
        running = psutil.process_iter(["cmdline"])
        return [p for p in running if str(tmp_path) in " ".join(p.info["cmdline"] or [])]

    with demo("01", tmp_path) as page:
        (first,) = kernels()
        page.reload()
        expect(caption(page)).to_be_visible()
        first.wait(30)
        assert len(kernels()) == 1


def test_the_drawing_pad(tmp_path):
    with demo("00", tmp_path) as page:
        draw(page, placed(3, size=340))
        expect(caption(page)).to_contain_text("Read as 3.")
