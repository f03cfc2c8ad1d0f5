import re
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urldefrag

import nbformat
import pytest
from playwright.sync_api import expect

import labkit
from labkit._engine.paths import NOTEBOOKS
from labkit_tools.glossary import terms
from labkit_tools.lessons import lesson_files
from tests.browser.lab import GAPS_AROUND, chromium
from tests.helpers.extras import require_extra

require_extra("site")

LESSONS = lesson_files(NOTEBOOKS / "solutions")
IDS_AND_LINKS = """async address => {
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    const values = name => [...page.querySelectorAll(`:not(use)[${name}]`)]  // <use> is an icon
        .map(element => element.getAttribute(name));
    const links = [...values("href"), ...values("src")].map(link => new URL(link, address).href);
    return [values("id"), links];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The site's address. It is served from a subfolder, as on GitHub Pages."""
    root = tmp_path_factory.mktemp("mon site é")
    command = [sys.executable, "-m", "labkit_tools", "site", str(root / "course")]
    subprocess.run(command, check=True)
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, site):
    """A page on which no request may leave the site or fail, and no script may crash."""
    faults = []
    with browser.new_page() as page:
        page.route(
            lambda url: not url.startswith(site),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page.on("response", lambda response: response.status < 400 or faults.append(response.url))
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert faults == []


def test_every_link_and_anchor_leads_somewhere(page, site):
    page.goto(site)
    links, anchors = [f"{site}index.html"], {}
    for link in links:
        address, anchor = urldefrag(link)
        if address not in anchors:
            assert address.startswith(site) and page.request.head(address).ok, address
            anchors[address] = set()
            if address.endswith(".html"):
                ids, found = page.evaluate(IDS_AND_LINKS, address)
                anchors[address] = set(ids)
                links += {each for each in found if each.startswith("http://127.0.0.1")}
        assert not anchor or unquote(anchor) in anchors[address], link
    pages = [f"notebooks/{path.stem}" for path in LESSONS] + ["notebooks/glossary"]
    assert {f"{site}{name}.html" for name in pages} <= set(anchors)
    assert not [each for each in anchors if re.search("docs/|report|_project", each)]
    public = {f"labkit.{name}" for name in labkit.__all__ if callable(getattr(labkit, name))}
    assert public | {"labkit.widgets.drawing_pad"} <= anchors[f"{site}reference.html"]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_its_pictures_maths_and_folds(page, site, path):
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    alts = [o.metadata["image/png"]["alt"] for o in outputs if "image/png" in o.get("data", {})]
    page.goto(f"{site}notebooks/{path.stem}.html")

    drawn = "images => images.map(image => image.naturalWidth && image.alt)"
    assert page.eval_on_selector_all("article img", drawn) == alts
    expect(page.locator(".still")).to_contain_text(["An explorer"])

    formulas = page.locator("math").all_text_contents()
    assert len(formulas) == len(re.findall(r"\$\$.+?\$\$|\$.+?\$", prose, re.S))
    assert "\\" not in "".join(formulas)  # how an unknown command comes through

    answers = page.locator("details > summary + *")
    assert answers.count() == prose.count("</details>")
    expect(answers.first).to_be_hidden()
    page.locator("summary").first.click()
    expect(answers.first).to_be_visible()


def test_a_fraction_is_typeset_in_the_sites_own_font(page, site):
    page.goto(f"{site}notebooks/03_pca.html")
    above, below = (part.bounding_box() for part in page.locator("mfrac > *").all()[:2])
    assert above["y"] + above["height"] < below["y"]
    assert page.evaluate("document.fonts.ready.then(f => [...f].map(e => e.status))") == ["loaded"]


def test_on_a_phone_wide_tables_and_formulas_scroll_alone_and_bars_match(page, site):
    too_wide = "boxes => boxes.filter(b => b.scrollWidth > b.clientWidth).map(b => b.tagName)"
    cut_off = """formulas => formulas.filter(formula => formula.getBoundingClientRect().left
        > formula.firstChild.getBoundingClientRect().left + 1).map(formula => formula.textContent)
    """
    bar_heights = """signs => signs.filter(sign => ["‖", "|"].includes(sign.textContent))
        .map(bar => bar.getBoundingClientRect().height / parseFloat(getComputedStyle(bar).fontSize))
    """
    page.set_viewport_size({"width": 360, "height": 740})
    heights = []
    for name in [*(path.stem for path in LESSONS), "glossary"]:
        page.goto(f"{site}notebooks/{name}.html")
        page.eval_on_selector_all("details", "folds => folds.forEach(fold => fold.open = true)")
        page.evaluate("document.body.offsetHeight, document.fonts.ready")  # laying out loads them
        assert not page.eval_on_selector_all("html, .content", too_wide), name
        assert not page.eval_on_selector_all("math[display=block]", cut_off), name
        heights += page.eval_on_selector_all("mo:not([stretchy=true])", bar_heights)
    assert len(heights) > 10 and max(heights) < 1.2 * min(heights)


def test_a_fold_is_nearer_to_its_question_than_to_what_follows(page, site):
    page.goto(f"{site}notebooks/03_pca.html")
    gaps = page.eval_on_selector_all("p + details:has(+ p)", GAPS_AROUND)
    assert gaps and all(0 <= 2 * above < below for above, below in gaps)


def test_a_search_puts_the_lesson_on_that_topic_first(page, site):
    page.goto(site)
    page.get_by_placeholder("Search").fill("PCA")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("Search finished")
    page.wait_for_load_state("networkidle")  # each result fetches its summary

    lessons = {term: lesson[:2] for term, lesson in terms().items()}
    lessons |= {"retina": "01", "overlap": "02", "acp": "03", "regularization": "04"}
    lessons |= {"kmeans": "05", "k-NN": "06", "KNN": "06", "k nearest neighbors": "06", "hog": "07"}
    ranked = "query => Search._performSearch(...Search._parseQuery(query))"  # the best is last
    best = page.evaluate(f"all => all.map({ranked}).map(found => found.at(-1)[1])", list(lessons))
    assert {query: title[:2] for query, title in zip(lessons, best, strict=True)} == lessons

    page.locator("#search-results a").first.click()
    expect(page.locator("article h1")).to_contain_text("03")
