"""The admin page of a server with several matches, by keyboard and on a phone."""

import json
from contextlib import contextmanager

import pytest

from jetfall.netbench.harness.udp_network import UdpNetwork
from tests.e2e.server.test_admin_page import browser  # noqa: F401
from tests.support.browser import hosting
from tests.support.served import Served

LONG_NAME = "Wednesday evening's playtest of the lateral jets, second group"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JETFALL_HOME", str(tmp_path_factory.mktemp("home")))
        served = Served("--matches", 3, "--bots", 4, "--no-record")
    with served:
        yield served


@contextmanager
def page_of(browser, server, *size):  # noqa: F811
    with UdpNetwork(server.invite) as net, hosting(browser, server, net, *size) as host:
        yield host


def rows(server):
    return json.loads(server.fetch("/api/matches")[1])["matches"]


def focused(page):
    return page.evaluate("document.activeElement.innerText")


def test_the_keyboard_opens_another_match_and_acts_on_it_alone(browser, server):  # noqa: F811
    with page_of(browser, server) as host:
        page, (first, second, _) = host.page, rows(server)
        host.sees("#subtitle", f"Port {first['port']}")
        page.focus("#stop-all")
        page.keyboard.press("Tab")
        assert focused(page).startswith(first["name"])
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.id") == "add-name"
        for key in ("Shift+Tab", "End", "ArrowLeft"):
            page.keyboard.press(key)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        host.sees("#subtitle", f"Port {second['port']}")
        assert focused(page).startswith(second["name"])
        page.press("#pause", "Enter")
        host.sees("#matches [aria-current]", "paused")
        assert [row["paused"] for row in rows(server)] == [False, True, False]
        host.photograph("matches")


def test_a_phone_adds_a_match_and_removes_it_and_never_acts_on_another(browser, server):  # noqa: F811
    with page_of(browser, server, 360, 740) as host:
        page = host.page
        page.fill("#add-config", "missing.toml")
        page.click("#add")
        host.sees("#toast", "missing.toml")
        page.fill("#add-config", "")
        page.fill("#add-name", LONG_NAME)
        page.click("#add")
        host.sees("#matches-toggle", "4 matches")
        with page.expect_navigation():
            page.click("#matches a:has-text('Wednesday')")
        host.sees("#name", LONG_NAME)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        host.photograph("matches-phone")
        page.click("#stop")
        page.uncheck("#option")
        page.click("#confirm")
        host.sees("#alerts", "has ended")
        before = rows(server)
        page.click("#pause")
        host.sees("#toast", "this match has ended")
        assert [row["paused"] for row in rows(server)] == [row["paused"] for row in before]
        assert page.locator("#matches a").count() == len(before) == 3
        page.evaluate("scrollTo(0, 0)")
        host.photograph("matches-ended")
