"""A student writes a conclusion, saves, stops, and opens the lesson on another day."""

import json
import os
import stat
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from labkit_tools.grading.submissions import read_submission

CELLS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.sharedModel.source)"
TALL = {"width": 1400, "height": 1800}


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def test_a_conclusion_written_as_told_is_marked_and_shortcuts_delete_nothing(lab):
    name, answer = "01_retina_coding.ipynb", "I pick 7 x 7. My reason: it adds 100 zones."
    with lab.open(name) as page:
        before = page.evaluate(CELLS)
        lab.show_cell(page, "## Your conclusion")
        expect(page.get_by_text("double-click the bold line below").last).to_be_visible()
        line = page.locator("strong", has_text="My conclusion.")
        line.dblclick()
        page.locator(".cm-line", has_text="My conclusion.").click()  # past the end of the words
        page.keyboard.type(answer)
        page.keyboard.press("Shift+Enter")
        expect(line).to_be_visible()
        written = [text + answer * text.startswith("**My conclusion.**") for text in before]
        assert page.evaluate(CELLS) == written

        page.keyboard.press("Escape")
        page.keyboard.type("k x dd k x dd", delay=20)
        assert page.evaluate(CELLS) == written
        lab.command(page, "docmanager:save")
        assert page.get_by_text("Jupyter news").count() == 0
    assert read_submission(name, (lab.folder / name).read_bytes()).conclusion == answer


def test_a_reopened_lesson_shows_the_still_and_the_way_back(lab):
    text = new_markdown_cell("$x^2$\n\n<details><summary>Answer</summary>\n\nFolded.\n\n</details>")
    cells = ["from labkit import check, widgets", "widgets.retina_explorer()", "check.__name__"]
    with lab.run(*cells, text, "def half(", "half.__name__", viewport=TALL) as page:
        expect(page.locator(".labkit-explorer img")).to_be_visible()
        expect(page.locator(".labkit-still")).to_be_hidden()
        lab.command(page, "docmanager:save")
        saved = page.evaluate("jupyterapp.shell.currentWidget.context.path")
    (lab.folder / "next_day.ipynb").write_bytes((lab.folder / saved).read_bytes())

    with lab.open("next_day.ipynb", viewport=TALL) as page:
        expect(page.get_by_text("model not found")).to_be_attached()
        expect(page.get_by_text("model not found")).to_be_hidden()
        expect(page.locator(".labkit-still img")).to_be_visible()
        expect(page.locator(".labkit-still")).to_contain_text("Run ▸ Run All Cells")

        choose(page, "File", "Save and Export Notebook As")
        downloads = []
        page.context.on("page", lambda tab: tab.on("download", lambda file: downloads.append(file)))
        page.on("download", lambda file: downloads.append(file))
        page.locator(".lm-Menu").get_by_text("HTML", exact=True).click()
        accept = page.locator(".jp-Dialog .jp-mod-accept")
        for _ in range(600):
            if accept.is_visible():  # with "Sanitize" ticked; an older JupyterLab does not ask
                accept.click()
                accept.wait_for(state="detached")
            if not downloads:
                page.wait_for_timeout(100)
        downloads[0].save_as(lab.folder / "export.html")
        export = page.context.new_page()
        export.route("https://**", lambda request: request.abort())
        export.goto((lab.folder / "export.html").as_uri())
        expect(export.locator(".labkit-still img")).to_have_js_property("naturalWidth", 1760)
        expect(export.get_by_text("This is a saved picture.")).to_be_visible()
        assert "<" not in export.locator("body").inner_text()
        expect(export.locator(".highlight pre").first).to_have_css("white-space", "pre-wrap")
        expect(export.locator("math msup")).to_be_visible()
        expect(export.get_by_text("Folded.")).to_be_visible()
        export.close()

        page.locator(".cm-line", has_text="check.__name__").click()
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("Python does not know this name yet")).to_be_visible()
        choose(page, "Run", "Run All Above Selected Cell")
        expect(page.locator(".labkit-explorer img")).to_be_visible()
        expect(page.locator(".labkit-still")).to_be_hidden()
        page.locator(".cm-line", has_text="check.__name__").click()
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-CodeCell").nth(2).locator("pre")).to_have_text("'check'")

        page.locator(".cm-line", has_text="half.__name__").click()
        lab.command(page, "notebook:run-all-above")
        page.locator(".cm-line", has_text="half.__name__").click()
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("If a cell above then shows an error")).to_be_visible()


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such sockets")
def test_a_kernel_listens_only_in_a_private_folder(lab):
    code = "import ipykernel; print(ipykernel.get_connection_info())"
    with lab.run(code) as page:
        connection = json.loads(page.locator(".jp-OutputArea-output pre").inner_text())
        socket = Path(f"{connection['ip']}-{connection['iopub_port']}")
        assert socket.is_socket()
        assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700
