"""The filters of JupyterLab's HTML export."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter

from labkit._engine.paths import NOTEBOOKS
from labkit_tools.export import clean_html, markdown_html, wrapped_code


def test_code_still_wraps_after_it_is_sanitized():
    html = clean_html(wrapped_code("rows=[[h,round(error(m,X),2)]]"))
    assert "white-space:pre-wrap" in html and "overflow-wrap:anywhere" in html


def exported(cells, sanitize=True):
    filters = {"clean_html": clean_html, "markdown2html": markdown_html}
    exporter = HTMLExporter(filters=filters, sanitize_html=sanitize)
    html, _ = exporter.from_notebook_node(nbformat.v4.new_notebook(cells=cells))
    return BeautifulSoup(html, "html.parser").body


def test_no_lesson_is_exported_with_raw_tex_or_a_folded_answer():
    lessons = [nbformat.read(path, 4) for path in NOTEBOOKS.glob("*.ipynb")]
    cells = [cell for lesson in lessons for cell in lesson.cells if cell.cell_type == "markdown"]
    body = exported([nbformat.v4.new_markdown_cell("\n\n".join(cell.source for cell in cells))])
    assert len(body.select("math")) > 100 and len(body.select("details[open]")) > 30
    assert not body.select("details:not([open])")
    assert not [text for math in body.select("math") if "\\" in (text := math.get_text())]
    assert "$" not in body.get_text()


@pytest.mark.parametrize("sanitize", [True, False])
def test_a_students_formulas_stay_text_and_a_pasted_picture_is_kept(sanitize):
    cell = nbformat.v4.new_markdown_cell(
        r"$a<b$, $\text{<img src=x onerror=f()>}$, $x^$, `<details>` ![mine](attachment:a.png)",
        attachments={"a.png": {"image/png": "AAAA"}},
    )
    body = exported([cell], sanitize)
    assert body.math.get_text() == "a<b" and not body.select("[onerror]")
    assert "$x^$" in body.get_text() and body.code.get_text() == "<details>"
    assert body.select_one("img[alt=mine]")["src"] == "data:image/png;base64,AAAA"
