"""Generated pages in Chromium. Set JETFALL_SCREENSHOTS to a folder to keep pictures of them."""

import os
from pathlib import Path

import pytest

from tests.support.browser import chromium

PHONE_PX = 360
LOOKS = [(PHONE_PX, "dark"), (1280, "light")]

# The least contrast of any visible text with what is behind it, by WCAG's formula.
_CONTRAST = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => parts(colour).slice(0, 3).map((part) => part / 255)
    .map((part) => (part < 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.startsWith("rgb(") ? colour : behind(element.parentElement);
  };
  const texts = [...document.querySelectorAll("body *:not(svg *)")].filter((element) =>
    [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
  const ratios = texts.map((each) => light(getComputedStyle(each).color) / light(behind(each)));
  const least = ratios.reduce((low, ratio) => Math.min(low, Math.max(ratio, 1 / ratio)), 21);
  return [light(behind(document.body)), least];
}"""
# How far each table's row names move when it is scrolled to its end.
_ROW_NAME_SHIFTS = """() => [...document.querySelectorAll("table")].flatMap((table) => {
  const box = table.parentElement, name = table.querySelector("tbody th");
  if (!name || box.scrollWidth <= box.clientWidth) return [];
  const before = name.getBoundingClientRect().left;
  box.scrollLeft = box.scrollWidth;
  return [Math.round(before - name.getBoundingClientRect().left)];
})"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def open_page(browser, path):
    """Without the page's own policy, so that only escaping stands between text and markup."""
    page = browser.new_page(bypass_csp=True)
    page.requested, page.complaints = [], []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("console", lambda message: page.complaints.append(message.text))
    page.goto(path.as_uri())
    return page


def check_is_one_file(page):
    assert len([url for url in page.requested if not url.startswith("data:")]) == 1
    assert page.complaints == [] and page.locator("script, [onerror], #in").count() == 0
    targets = "all => all.map(link => link.getAttribute('href')).filter(id => !document.querySelector(id))"  # noqa: E501
    assert page.eval_on_selector_all("a[href]", targets) == []


def check_reads_well(page, name, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    if folder := os.environ.get("JETFALL_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}-{width}-{scheme}.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    background, contrast = page.evaluate(_CONTRAST)
    assert (background < 0.2) == (scheme == "dark") and contrast >= 4
    shifts = page.evaluate(_ROW_NAME_SHIFTS)
    assert not any(shifts) and (shifts or width > PHONE_PX)
