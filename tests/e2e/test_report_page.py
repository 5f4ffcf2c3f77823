"""The report in Chromium."""

# ruff: noqa: F401, F811 (the browser fixture)
import shlex

import pytest

from tests.support.pages import LOOKS, browser, check_is_one_file, check_reads_well, open_page
from tests.support.recordings import (
    FORMULA_CHAT,
    FORMULA_NAME,
    MARKUP_NAME,
    MARKUP_NOTE,
    record_playtest,
    rewrite,
)
from tests.support.reports import Reported, replay_of

MARKUP_SERVER = '</title><i id="in">Night'
MARKUP_VARIANT = '<i id="in">"B"'


def with_an_awkward_server(block):
    if block.kind == b"HEAD":
        block.document["server"] = f"\x1b]0;title\x07{MARKUP_SERVER}"
    return block


@pytest.fixture(scope="module")
def playtest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    first, second = record_playtest(folder / "played", match_s=45, bots=12)
    first = rewrite(first, folder / "one; two.jfr", with_an_awkward_server)
    return Reported(folder, second, first)


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    config = folder / "config.toml"
    config.write_text(f"[variants.A]\n[variants.'{MARKUP_VARIANT}'.strider]\njet_acceleration = 30")
    options = "--runs", 2, "--duration", 90, "--workers", 1, "--record", folder
    return Reported(folder, "--config", config, *options, command="experiment")


@pytest.mark.parametrize("name", ["playtest", "experiment"])
def test_it_is_one_file_that_reads_well_at_any_width_in_either_scheme(browser, request, name):
    page = open_page(browser, request.getfixturevalue(name).path)
    check_is_one_file(page)
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) >= 5 and all(widths)
    for link in page.locator("nav a").all():
        assert page.locator(f"section{link.get_attribute('href')} .card").first.is_visible()
    for look in LOOKS:
        check_reads_well(page, name, *look)


def test_what_people_typed_stays_text(browser, playtest):
    page = open_page(browser, playtest.path)
    assert page.inner_text("h1") == MARKUP_SERVER and page.title().startswith(MARKUP_SERVER)
    assert page.inner_text("#bookmark-1 .note") == MARKUP_NOTE
    assert page.locator("#links tbody th").all_inner_texts() == [MARKUP_NAME, FORMULA_NAME]
    assert page.inner_text("#match-1 .ratings").startswith(f"Rated 4 by {MARKUP_NAME}")
    page.click("#match-1 .chat summary")
    assert FORMULA_CHAT in page.inner_text("#match-1 .chat")
    file = playtest.path.with_name("one; two.jfr")
    assert f"replay {shlex.quote(str(file))} --at 0:2" in page.inner_text("#bookmark-1 code")
    assert "\x1b" not in page.content()
    page.click("#match-1 .lane .pin")
    assert page.locator("#bookmark-1:target").count() == 1


def test_the_findings_come_first(browser, experiment):
    page = open_page(browser, experiment.path)
    assert page.inner_text("main h3").startswith(f"{MARKUP_VARIANT} against A, for bots in 2 pair")


def test_no_mark_on_the_map_is_covered_and_each_mark_opens_its_replay(browser, experiment):
    page = open_page(browser, experiment.path)
    is_on_top = """all => all.map(mark => {
      mark.scrollIntoView({block: "center"});
      const {x, y, width, height} = mark.getBoundingClientRect();
      return mark.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    })"""
    failed = [carry for carry in experiment.table("carries") if carry["ending"] != "captured"]
    assert failed and page.eval_on_selector_all(".cross", is_on_top) == [True] * len(failed)
    page.locator(".cross").first.click()
    assert page.locator(":target code").first.inner_text() == failed[0]["replay_end"]
    page.locator("#match-2 .tick").last.click()
    assert page.locator(":target code").first.is_visible()
    assert replay_of(page.locator(":target code").first.inner_text())[0].exists()
