import os

import pytest

from tests.browser.lab import CHROMIUM, jupyter_lab


@pytest.fixture(scope="session", autouse=True)
def _needs_a_browser():
    if CHROMIUM is None:
        reason = "browser tests need Chromium on the PATH, or its path in LABKIT_BROWSER"
        (pytest.fail if os.environ.get("LABKIT_REQUIRE_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """`with lab.run(code, ...) as page` or `with lab.open(lesson) as page`."""
    with jupyter_lab(tmp_path_factory.mktemp("mes leçons")) as running:
        yield running
