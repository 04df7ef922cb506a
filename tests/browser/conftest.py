"""Opens the page that `report --format html` writes in real browsers. `.ci/python` runs these tests."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

# Nothing here is timed, so a wait is long enough for a busy machine.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def write_page(tmp_path, tmp_path_factory):
    """Writes the page of some calls, and returns its file."""

    def write(calls, *flags, exits=0):
        command = [os.environ["EARWITNESS_BINARY"], "report", calls, "--format", "html", *flags]
        environment = {**os.environ, "TZ": "UTC", "XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache")}
        run = subprocess.run(command, capture_output=True, env=environment, cwd=tmp_path)
        assert run.returncode == exits, run.stderr
        file = tmp_path / "page.html"
        file.write_bytes(run.stdout)
        return file

    return write


@pytest.fixture
def show(browser):
    """Opens a file in Chromium. The test fails on any script error, or any request for another file."""
    contexts, faults = [], []

    def open_file(file, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("request", lambda it: it.url.startswith((file.as_uri(), "data:", "blob:")) or faults.append(it.url))
        # The page's policy lets no script fetch what it plays, so that is kept as it is made.
        page.add_init_script("const make = URL.createObjectURL; URL.createObjectURL = it => make(window.played = it)")
        page.goto(file.as_uri())
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert faults == []
