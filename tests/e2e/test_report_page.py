"""The report in Chromium. Set JETFALL_SCREENSHOTS to a folder to keep a picture of it."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.recordings import (
    FORMULA_CHAT,
    FORMULA_NAME,
    MARKUP_NAME,
    MARKUP_NOTE,
    record_playtest,
    rewrite,
)
from tests.support.served import jetfall_json

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP_SERVER = '</title><i id="in">Night'


def with_an_awkward_server(block):
    if block.kind == b"HEAD":
        block.document["server"] = f"\x1b]0;title\x07{MARKUP_SERVER}"
    return block


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    folder = tmp_path_factory.mktemp("report")
    first, second = record_playtest(folder / "played", match_s=45, bots=12)
    first = rewrite(first, folder / "one; two.jfr", with_an_awkward_server)
    jetfall_json("report", second, first, "--out", folder / "report.html")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET) as browser,
    ):
        # Without the page's own policy, so that only escaping stands in the way.
        page = browser.new_page(bypass_csp=True)
        page.requested, page.complaints = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("console", lambda message: page.complaints.append(message.text))
        page.goto((folder / "report.html").as_uri())
        if shots := os.environ.get("JETFALL_SCREENSHOTS"):
            page.screenshot(path=Path(shots) / "report.png", full_page=True)
        yield page


def test_it_needs_no_other_file_and_every_picture_draws(page):
    assert [url for url in page.requested if not url.startswith("data:")] == [page.url]
    assert page.complaints == []
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) == 6 and all(widths)


def test_what_people_typed_stays_text(page):
    assert page.locator("script, [onerror], #in").count() == 0
    assert page.inner_text("h1") == MARKUP_SERVER and page.title().startswith(MARKUP_SERVER)
    assert page.inner_text("#bookmark-1 .note") == MARKUP_NOTE
    assert page.locator("#links tbody th").all_inner_texts() == [MARKUP_NAME, FORMULA_NAME]
    page.click("#match-1 .chat summary")
    assert FORMULA_CHAT in page.inner_text("#match-1 .chat")
    assert "jetfall replay 'one; two.jfr' --at 0:2" in page.inner_text("#bookmark-1 code")
    assert "\x1b" not in page.content()


def test_every_part_is_there_and_a_mark_on_the_timeline_leads_to_its_bookmark(page):
    for link in page.locator("nav a").all():
        assert page.locator(f"section{link.get_attribute('href')} .card").first.is_visible()
    assert page.locator("#variants thead .chip").all_inner_texts() == ["A", "B"]
    assert "ratings: 2" in page.inner_text("#variants")
    page.click("#match-1 .mark text")
    assert page.locator("#bookmark-1:target").count() == 1


@pytest.mark.parametrize("width", [400, 1280])
def test_the_page_never_scrolls_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
