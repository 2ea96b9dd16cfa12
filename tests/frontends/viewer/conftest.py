import contextlib
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from kachaka_isaac_sim.frontends.viewer.server import viewing
from tests.frontends.viewer.tab import Tab


@pytest.fixture
def browser():
    """Not shared: Playwright's event loop would stay in the way of other tests' own."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "--browser needs chromium on PATH"
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture
def open_tab(browser):
    """After the test, no page may have failed, or have asked for anything beyond loopback."""
    tabs = []

    def open_at(address, **options):
        tabs.append(Tab(browser, address, **options))
        return tabs[-1]

    yield open_at
    for tab in tabs:
        tab.context.close()
        urls = [urlsplit(url) for url in tab.urls]
        assert {url.hostname for url in urls if url.scheme not in ("blob", "data")} == {"127.0.0.1"}
        assert tab.errors == []


@pytest.fixture
def view(serve, caplog):
    """Starts a viewer on a runner, and gives its address. It stops before the runner does."""
    with contextlib.ExitStack() as stack:
        yield lambda runner: stack.enter_context(viewing(runner, 0))
    assert [each.message for each in caplog.get_records("call") if each.exc_info] == []
