"""A whole match run from the admin page, in Chromium."""

import re

import pytest

from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.netbench.links import Link
from jetfall.shared.config import load_config
from jetfall.shared.wire.messages import Bookmark, Chat, Say
from tests.support.browser import chromium, hosting
from tests.support.hosted import strafe_jets
from tests.support.served import EXAMPLE_CONFIG, Served, jetfall

MARKUP_NAME = "<img src=x onerror=f()>"
MARKUP_CHAT = "<script>document.title='x'</script> &amp; =1+1"


@pytest.fixture
def host():
    with (
        chromium() as browser,
        Served("--bots", 16, "--config", EXAMPLE_CONFIG) as server,
        UdpNetwork(server.invite) as net,
        hosting(browser, server, net) as host,
    ):
        yield host


def test_a_host_runs_a_match_from_the_page(host, home, tmp_path):
    (home / "recordings").write_text("a file where the folder should be")
    ada = host.net.join("Ada", Link.of(100, 20, 2), strafe_jets)
    eve = host.net.join(f"\x1b[31m{MARKUP_NAME}")
    host.until(lambda: ada.is_playing and eve.is_playing)
    host.sees("#alerts", "recordings")
    markup_stays_text(host, eve)
    tunes_and_saves(host, tmp_path)
    moves_a_player(host, ada)
    bans_and_relents(host, eve)
    picks_brains(host)
    steers_the_match(host, ada)
    host.server.process.kill()
    host.sees("#alerts", "Lost touch")


def markup_stays_text(host, eve):
    eve.core.send(Say(f"\x1b]0;title\x07{MARKUP_CHAT}", False))
    eve.core.send(Bookmark(1, "<b>floaty</b>", {}))
    host.sees("#log", f"{MARKUP_NAME}: {MARKUP_CHAT}")
    host.sees("#log", "<b>floaty</b>")
    host.sees("#players", MARKUP_NAME)
    host.until(lambda: re.search(r"\d+ ms", host.page.inner_text("#players")))
    assert host.page.locator("main img, main script, #log b").count() == 0
    table = jetfall("admin", "players").stdout
    assert (MARKUP_NAME in table, "\x1b" in table) == (True, False)


def tunes_and_saves(host, folder):
    page = host.page
    page.click("#variants button:has(b:text-is('B'))")
    host.state_has(variant="B")
    host.photograph("playing")
    page.fill("#filter", "movement gravity")
    page.fill("[name='movement.gravity']", "12")
    host.until(lambda: host.server.state()["tuning"].get("movement.gravity") == 12)
    page.fill("[id='movement.gravity']", "9999")
    page.keyboard.press("Tab")
    host.sees("#toast", "must be from")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(folder / "saved.toml")
    assert load_config(folder / "saved.toml").start_on().tuning == host.server.state()["tuning"]


def moves_a_player(host, ada):
    page, team = host.page, ada.core.roster[ada.seat].team
    page.click("#players td:text-is('Ada')")
    page.click("#swap")
    host.until(lambda: ada.core.roster[ada.seat].team != team)
    host.until(
        lambda: any(p["alive"] for p in host.server.state()["players"] if p["name"] == "Ada")
    )
    page.click("#place")
    page.click("#map")
    host.sees("#log", "Moved Ada")
    x, y = map(int, re.search(r"Moved Ada to (\d+), (\d+)", page.inner_text("#log")).groups())
    assert (x, y) == pytest.approx((1024, 1024), abs=10)  # the middle of the canvas and the map


def bans_and_relents(host, eve):
    page = host.page
    page.locator("#players tr", has_text=MARKUP_NAME).click()
    page.click("#ban")
    page.fill("#reason", "<i>rude</i>")
    host.photograph("ban")
    page.keyboard.press("Enter")
    host.until(lambda: eve.core.disconnect)
    host.sees("#bans", f"{MARKUP_NAME} · <i>rude</i>")
    page.click("#bans button")
    host.state_has(bans=[], humans=1)


def picks_brains(host):
    def brains():
        return {p["name"]: p["brain"] for p in host.server.state()["players"] if p["is_bot"]}

    host.page.select_option("#brains", "scripted")
    host.until(lambda: set(brains().values()) == {"scripted"})
    host.page.click("#players td:text-is('Basalt')")
    host.page.select_option("#brain", "duellist")
    host.sees("#players", "duellist")
    assert [name for name, brain in brains().items() if brain != "scripted"] == ["Basalt"]
    host.photograph("brains")


def steers_the_match(host, ada):
    page = host.page
    page.fill("#say", "hello")
    page.keyboard.press("Enter")
    host.until(lambda: any(type(m) is Chat and m.text == "hello" for m in ada.core.inbox))
    page.click("#pause")
    host.sees("#pause", "Resume")
    page.click("#pause")
    page.select_option("#difficulty", "hard")
    page.fill("#bots", "6")
    page.keyboard.press("Tab")
    page.click("#restart")
    page.click("#confirm")
    host.state_has(paused=False, difficulty="hard", bots=5, match=2)
    page.fill("#map-name", "tallow")
    page.keyboard.press("Enter")
    host.sees("#map-hint", "tallow")
    host.until(lambda: ada.is_playing and ada.core.game_map.name == "tallow")
    page.set_viewport_size({"width": 420, "height": 1500})
    host.photograph("narrow")
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
