"""A real JupyterLab on loopback, and a notebook in it that Playwright types into."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

PATIENCE = 120

_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextmanager
def server(folder):
    """Serve `folder` with settings of its own, and give the address of its JupyterLab."""
    for name, values in _SETTINGS.items():
        file = folder / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    folders = {f"JUPYTER_{name.upper()}_DIR": name for name in ("config", "data", "runtime")}
    folders["IPYTHONDIR"] = "ipython"
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    environment = os.environ | {key: str(folder / name) for key, name in folders.items()}
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in log.read_text():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        info = json.loads(next((folder / "runtime").glob("jpserver-*.json")).read_text())
        yield f"http://127.0.0.1:{info['port']}/lab?token={info['token']}"
    finally:
        process.terminate()
        process.wait(PATIENCE)


class Notebook:
    """A new notebook with a running kernel."""

    def __init__(self, page, address):
        self.page = page
        page.goto(address)
        page.wait_for_function("window.jupyterapp")
        page.evaluate("""async () => {
            await jupyterapp.restored;
            window.panel = await jupyterapp.commands.execute(
                "notebook:create-new", {kernelName: "python3"});
            await panel.sessionContext.ready;
            await panel.sessionContext.session.kernel.info;
        }""")
        self._cells = page.locator(".jp-NotebookPanel").first.locator(".jp-CodeCell")

    def run(self, code):
        """Run code in a new cell, and return the cell's output area."""
        index = self.page.evaluate(
            """async (code) => {
                const index = panel.content.activeCellIndex = panel.content.widgets.length - 1;
                panel.content.activeCell.model.sharedModel.setSource(code);
                await jupyterapp.commands.execute("notebook:run-cell-and-insert-below");
                return index;
            }""",
            code,
        )
        return self._cells.nth(index).locator(".jp-OutputArea")

    def clear(self):
        """Leave one empty cell."""
        self.page.evaluate("""() => {
            jupyterapp.shell.activateById(panel.id);
            const cells = panel.model.sharedModel;
            cells.deleteCellRange(0, cells.cells.length - 1);
        }""")

    def open(self, name):
        """Open another notebook without a kernel, and return its panel."""
        identity = self.page.evaluate(
            """async (path) => {
                const kernelPreference = {shouldStart: false, canStart: false};
                return (await jupyterapp.commands.execute(
                    "docmanager:open", {path, kernelPreference})).id;
            }""",
            name,
        )
        return self.page.locator(f'.jp-NotebookPanel[id="{identity}"]')
