"""Real JupyterLab, started by `labkit lab`, in headless Chromium. The benchmarks use it too."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome"]
CHROMIUM = os.environ.get("LABKIT_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# The toolbar says "idle" before the notebook has been read, so ask the application itself.
READY = """() => {
    const panel = window.jupyterapp?.shell.currentWidget;
    const kernel = panel?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus === "connected" && kernel.status === "idle"
        && panel.context.isReady && panel.sessionContext.isReady && panel.isRevealed;
}"""
GAPS_AROUND = """elements => elements.map(element => {
    const [before, own, after] = [element.previousElementSibling, element,
        element.nextElementSibling].map(each => each.getBoundingClientRect());
    return [own.top - before.bottom, after.top - own.bottom];
})"""
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def serving(command, folder, **variables):
    """Run `labkit COMMAND...` on a free loopback port, and give its address once it listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    private = {f"JUPYTER_{n}_DIR": str(Path(folder, ".jupyter", n)) for n in ("CONFIG", "RUNTIME")}
    log = Path(folder, ".server.log")
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "labkit_tools", *command, "--no-browser", f"--port={port}"],
            env=os.environ | private | variables,
            stdout=output,
            stderr=output,
        )
    try:
        for _ in range(1200):
            assert server.poll() is None, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait(30)


class Lab:
    def __init__(self, browser, address, token, folder):
        self.browser, self.address, self.token, self.folder = browser, address, token, folder
        self._numbers = count()

    @contextmanager
    def open(self, name, **context_options):
        """A page with that notebook open and its kernel ready."""
        options = {"viewport": {"width": 1400, "height": 1000}} | context_options
        context = self.browser.new_context(**options)
        page = context.new_page()
        workspace = f"lab/workspaces/w{next(self._numbers)}"
        page.goto(f"{self.address}/{workspace}/tree/{name}?token={self.token}")
        try:
            page.wait_for_function(READY, polling=100, timeout=120_000)
            yield page
        finally:
            self.command(page, "kernelmenu:shutdown")
            context.close()

    @contextmanager
    def run(self, *cells, **context_options):
        """A page on which a new notebook of these cells has been run. A string is a code cell."""
        name = f"scratch{next(self._numbers)}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        code = [nbformat.v4.new_code_cell(c) if isinstance(c, str) else c for c in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=code, metadata=kernel), self.folder / name)
        with self.open(name, **context_options) as page:
            self.command(page, "notebook:run-all-cells")
            yield page

    def run_instead(self, page, code):
        """Put `code` in the page's first cell, and run it in the same kernel."""
        script = """code => window.jupyterapp.shell.currentWidget.content.widgets[0]
            .model.sharedModel.setSource(code)"""
        page.evaluate(script, code)
        self.command(page, "notebook:run-all-cells")

    @staticmethod
    def show_cell(page, words):
        """Scroll to the first cell that holds `words`; JupyterLab draws only what is in view."""
        script = """async words => {
            const notebook = window.jupyterapp.shell.currentWidget.content;
            const holds = cell => cell.model.sharedModel.source.includes(words);
            await notebook.scrollToItem(notebook.widgets.findIndex(holds), "start");
        }"""
        page.evaluate(script, words)

    @staticmethod
    def command(page, name, **arguments):
        """Run one of JupyterLab's commands to its end."""
        script = """([name, args]) => new Promise((resolve, reject) => {
            setTimeout(() => reject(new Error(`${name} did not finish`)), 180000);
            window.jupyterapp.commands.execute(name, args).then(() => resolve(), reject);
        })"""
        page.evaluate(script, [name, arguments])


@contextmanager
def jupyter_lab(folder):
    token = secrets.token_hex()
    command = ["lab", str(folder), "--allow-root", "--LabApp.expose_app_in_browser=True"]
    with serving(command, folder, JUPYTER_TOKEN=token) as address, chromium() as browser:
        yield Lab(browser, address, token, Path(folder))
