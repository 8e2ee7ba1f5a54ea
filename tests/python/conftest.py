"""A browser, for the tests of the report."""

import shutil

import pytest

import softsim

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="install playwright to test the page")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("put chromium on PATH to test the page")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if that logs anything, opens a dialog or asks for any other URL."""
    context = browser.new_context(offline=True)
    faults = []

    def opened(path):
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        for player in page.locator("#player, #rig-player").all():
            player.wait_for()
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def show(visit, tmp_path, monkeypatch):
    """Opens the page of a run, without the plots, which take most of the time."""

    def shown(run):
        monkeypatch.setattr("softsim._report.panels.of", lambda _: [])
        softsim.report(run, tmp_path / "page.html")
        return visit(tmp_path / "page.html")

    return shown
