"""The admin page in Chromium. Set JETFALL_SCREENSHOTS to a folder to keep pictures of it."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_S = 20


@contextmanager
def chromium():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET) as browser,
    ):
        yield browser


class Host:
    """A browser on the page, and clients that play while it waits."""

    def __init__(self, server, net, page):
        self.server, self.net, self.page = server, net, page

    def until(self, is_true):
        for _ in range(PATIENCE_S * 10):
            self.net.run(0.1)
            if is_true():
                return
        pytest.fail(f"it never happened; the page says {self.page.inner_text('#toast')!r}")

    def sees(self, selector, text):
        self.until(lambda: text in self.page.inner_text(selector))

    def state_has(self, **wanted):
        self.until(lambda: self.server.state().items() >= wanted.items())

    def act(self, action, **arguments):
        """As `jetfall admin` would, behind the page's back."""
        status, text = self.server.fetch(f"/api/{action}", json.dumps(arguments).encode())
        assert status == 200, text

    def photograph(self, name, **options):
        if folder := os.environ.get("JETFALL_SCREENSHOTS"):
            self.net.run(3)
            self.page.screenshot(path=Path(folder) / f"admin-{name}.png", **options)


@contextmanager
def hosting(browser, server, net, width=1440, height=900, **options):
    """Fails on a script error, or on anything in the console but a failed request."""
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Failed to load" in line.text or faults.append(line.text))
        page.goto(server.page_url)
        page.wait_for_selector("#players tr")
        yield Host(server, net, page)
        assert [str(fault) for fault in faults] == []
