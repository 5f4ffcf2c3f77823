"""The admin page under a host's hands: keyboard, phone, haste, and a server that goes away."""

import os
import signal
import socket
from contextlib import ExitStack

import pytest

from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.shared.config import load_config
from tests.support.browser import chromium, hosting
from tests.support.served import Served, jetfall

CONFIG = """
[server]
maps = ["highland", "tallow"]
bots = 16
[match]
warm_up = 0
[movement]
gravity = 20
[variants.A]
[variants.B.strider]
lateral_jet_control = 1.0
"""
GRAVITY, SLIDER = "[id='movement.gravity']", "[name='movement.gravity']"
GRAVITY_ROW = f".knob:has({GRAVITY})"
LONG_NAME = "Wilhelmina Featherstone"
TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "playtest.toml"
    path.write_text(CONFIG)
    return path


@pytest.fixture(scope="module")
def server(config):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JETFALL_HOME", str(config.parent / "home"))
        served = Served("--config", config, "--no-record")
    with served:
        yield served


@pytest.fixture
def open_page(browser, server):
    """On the one server, put back as it started."""
    with ExitStack() as stack:

        def open_page(*size, **options):
            net = stack.enter_context(UdpNetwork(server.invite))
            host = stack.enter_context(hosting(browser, server, net, *size, **options))
            for ban in server.state()["bans"]:
                host.act("unban", number=ban["number"])
            host.act("resume")
            host.act("rotate", on=False)
            host.act("variant", name="A")
            host.act("restart")
            host.act("bots", players=16)
            host.until(lambda: shown_gravity(host) == 20)
            return host

        yield open_page


@pytest.fixture
def host(open_page):
    return open_page()


def gravity(host):
    return host.server.state()["tuning"]["movement.gravity"]


def shown_gravity(host):
    return float(host.page.input_value(GRAVITY))


def type_in(page, selector, text):
    page.focus(selector)
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def join(host, *names, **options):
    peers = [host.net.join(name, **options) for name in names]
    host.until(lambda: all(peer.is_playing for peer in peers))
    for name in names:
        host.sees("#players", name)
    return peers


def ban(host, *names):
    join(host, *names)
    for name in names:
        host.act("ban", player=name)
    host.sees("#bans", names[-1])


def has_focus(page, selector):
    return page.evaluate("selector => document.activeElement.matches(selector)", selector)


def tab_to(page, selector, key="Tab"):
    for _ in range(100):
        page.keyboard.press(key)
        if has_focus(page, selector):
            return
    pytest.fail(f"{key} never reaches {selector}")


def saved_by(host, folder):
    with host.page.expect_download() as download:
        host.page.click("#save")
    download.value.save_as(folder / "saved.toml")
    return folder / "saved.toml"


# Keyboard.


def test_tab_goes_through_the_whole_page_and_back(host):
    page = host.page
    stops = ["#pause", "#bots", "#players tr", "#say", "#variants button", "#save", GRAVITY]
    for selector in stops:
        tab_to(page, selector)
    for selector in reversed(stops[:-1]):
        tab_to(page, selector, "Shift+Tab")


def test_a_player_is_picked_placed_and_kicked_by_keyboard(host):
    page, [ada] = host.page, join(host, "Ada")
    tab_to(page, "#players tr")
    page.keyboard.press("ArrowDown")
    assert page.inner_text("#chosen") == page.inner_text("#players tr:nth-child(2) td")
    page.keyboard.press("ArrowUp")
    tab_to(page, "#place")
    for key in ("Enter", "Shift+ArrowRight", "Enter"):
        host.net.run(0.3)
        page.keyboard.press(key)
    host.sees("#log", "Moved Ada to 1124, 1024")
    tab_to(page, "#kick")
    page.keyboard.press("Enter")
    page.keyboard.type("idle\n")
    host.until(lambda: ada.core.disconnect and page.is_disabled("#kick"))
    assert has_focus(page, "section:has(#players)")


def test_focus_outlasts_redraws(host):
    page = host.page
    page.focus("#variants button:has-text('B')")
    page.keyboard.press("Enter")
    host.until(
        lambda: "B" in "".join(page.locator("#variants [aria-pressed=true] b").all_inner_texts())
    )
    assert has_focus(page, "#variants [aria-pressed=true]")
    row = page.locator("#players tr", has_text="Alder")
    row.focus()
    name_at = page.inner_text("#players").index("Alder")
    team = next(each["team"] for each in host.server.state()["players"] if each["name"] == "Alder")
    host.act("team", player="Alder", team="red" if team == "blue" else "blue")
    host.until(lambda: page.inner_text("#players").index("Alder") != name_at)
    join(host, "Bo")
    assert row.evaluate("row => row === document.activeElement")


# Haste.


def test_a_value_typed_just_before_save_is_in_the_file(host, tmp_path):
    type_in(host.page, GRAVITY, "12")
    assert load_config(saved_by(host, tmp_path)).start_on().tuning["movement.gravity"] == 12


@pytest.mark.parametrize(
    ("button", "outcome"),
    [("#variants button:has-text('B')", {"variant": "B"}), ("#rotate", {"rotate": True})],
)
def test_a_value_typed_just_before_a_click_does_not_undo_it(host, button, outcome):
    type_in(host.page, GRAVITY, "13.5")
    lines = host.page.locator("#log li", has_text="gravity = 13.5")
    before = lines.count()
    host.page.click(button)
    host.until(lambda: lines.count() > before)
    host.net.run(0.5)
    assert host.server.state().items() >= outcome.items()


@pytest.mark.parametrize(("count", "names"), [(2, "Mal Eve"), (1, "Mal Eve"), (1, "Eve Mal")])
def test_a_double_click_or_two_quick_clicks_lift_one_ban(host, count, names):
    ban(host, *names.split())
    box = host.page.locator("#bans li:has-text('Eve') button").bounding_box()
    host.page.mouse.move(box["x"] + 9, box["y"] + 9)
    for click_count in (1, count):
        host.page.mouse.down(click_count=click_count)
        host.page.mouse.up(click_count=click_count)
        host.net.run(0.35)
    host.until(lambda: "Eve" not in host.page.inner_text("#bans-section"))
    assert [each["name"] for each in host.server.state()["bans"]] == ["Mal"]


def test_all_whom_a_ban_would_strike_are_named_first(host):
    join(host, "Cy", "Di", token=bytes(range(16)))
    join(host, "Flo")
    host.page.click("#players td:text-is('Cy')")
    host.page.click("#ban")
    host.sees("#question", "also bans Di, with")
    host.page.check("#dialog [type=checkbox]")
    host.sees("#question", "Flo")
    host.page.uncheck("#dialog [type=checkbox]")
    host.page.click("#confirm")
    host.sees("#log", "Banned Cy, Di")


def test_the_command_names_them_first_too(host):
    join(host, "Gus", "Hal", token=bytes(range(1, 17)))
    done = jetfall("admin", "ban", "gus", "--url", host.server.page_url)
    assert ("also bans Hal" in done.stderr, done.stdout) == (True, "Banned Gus, Hal\n")


# What is in force.


def test_reset_and_changed_go_by_the_config(host):
    assert host.page.locator(".knob.changed").count() == 0
    host.act("tune", values={"movement.gravity": 26.9})
    host.page.click(f"{GRAVITY_ROW}.changed button")
    host.until(lambda: gravity(host) == 20)


def drag_away_and_back(host):
    page, box = host.page, host.page.locator(SLIDER).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(x, y)
    host.until(lambda: gravity(host) != 20)
    host.net.run(0.6)
    page.mouse.down()
    page.mouse.move(x + 30, y)
    page.mouse.move(x, y)
    page.mouse.up()


def leave_the_cursor(host):
    host.page.focus(GRAVITY)


def type_too_much(host):
    type_in(host.page, GRAVITY, "999\n")
    host.sees("#toast", "must be from 1 to 60")
    host.until(lambda: shown_gravity(host) == 20)


def empty_the_field(host):
    host.page.fill(GRAVITY, "")
    host.page.keyboard.press("Enter")


@pytest.mark.parametrize(
    "fumble", [drag_away_and_back, leave_the_cursor, type_too_much, empty_the_field]
)
def test_a_row_goes_on_following_the_server(host, fumble):
    fumble(host)
    host.act("tune", values={"movement.gravity": 41})
    host.until(lambda: shown_gravity(host) == float(host.page.input_value(SLIDER)) == 41)


def test_the_other_fields_follow_the_server_too(host):
    type_in(host.page, "#bots", "999\n")
    host.act("bots", players=5)
    host.until(lambda: host.page.input_value("#bots") == "5")
    host.page.focus("#difficulty")
    host.act("difficulty", difficulty="easy")
    host.until(lambda: host.page.input_value("#difficulty") == "easy")


def test_a_value_that_is_typed_or_on_its_way_is_not_shown_as_in_force(host):
    host.act("pause")
    type_in(host.page, GRAVITY, "30")
    host.sees(GRAVITY_ROW, "20 in force")
    host.page.keyboard.press("Enter")
    host.sees("#change", "after the pause")
    host.photograph("coming")
    assert "20 in force" in host.page.inner_text(GRAVITY_ROW)
    host.act("resume")
    host.until(lambda: "in force" not in host.page.inner_text(GRAVITY_ROW))
    assert shown_gravity(host) == 30


def test_a_server_started_from_the_saved_file_matches_the_page(host, tmp_path):
    def settings(server):
        state = server.state()
        brains = {each["name"]: each["brain"] for each in state["players"] if each["is_bot"]}
        keys = ("map", "variants", "variant", "rotate", "tuning", "fill_to", "difficulty")
        return {key: state[key] for key in keys} | {"brains": (brains["Alder"], brains["Basalt"])}

    host.act("map", map="tallow")
    host.act("brain", brain="scripted")
    host.act("brain", brain="duellist", player="Basalt")
    host.act("variant", name="B")
    host.act("tune", values={"movement.gravity": 9})
    with Served("--config", saved_by(host, tmp_path), "--no-record") as again:
        assert settings(again) == settings(host.server)


# Sizes.


def swipe(page, x, y, across, down):
    touch = page.context.new_cdp_session(page)
    for step in range(11):
        point = {"x": x + across * step / 10, "y": y + down * step / 10}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_phone_shows_whole_names_and_nothing_overflows(open_page):
    host = open_page(360, 740, has_touch=True, is_mobile=True)
    join(host, LONG_NAME)
    host.page.tap(f"#players td:text-is('{LONG_NAME}')")
    host.photograph("phone", full_page=True)
    cut = """selector => [...document.querySelectorAll(selector)]
        .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.outerHTML)"""
    assert host.page.evaluate(cut, "td, th, #chosen, section, .scroll, html") == []
    assert host.page.locator("#players td").first.bounding_box()["height"] < 30
    assert host.page.evaluate("innerWidth") == 360


def test_only_a_sideways_drag_of_a_finger_moves_a_slider(open_page):
    host = open_page(360, 740, has_touch=True, is_mobile=True)

    def touch(across, down):
        host.page.locator(SLIDER).scroll_into_view_if_needed()
        box = host.page.locator(SLIDER).bounding_box()
        swipe(host.page, box["x"] + box["width"] * 0.7, box["y"] + 8, across, down)
        host.net.run(0.8)

    for across, down in ((3, -120), (-8, 60), (0, 0)):
        touch(across, down)
        assert (gravity(host), shown_gravity(host)) == (20, 20)
    touch(40, 2)
    host.until(lambda: gravity(host) > 40)


@pytest.mark.parametrize("size", [(1366, 650), (1280, 720)])
def test_a_laptop_has_the_match_the_players_and_the_log_in_view(open_page, size):
    host = open_page(*size)
    join(host, LONG_NAME)
    host.photograph(f"{size[0]}x{size[1]}")
    for selector in ("#restart", "#map", "#players tr:nth-child(6)", "#ban", "#log", "#say"):
        box = host.page.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= size[1], selector
    assert host.page.locator("#log").bounding_box()["height"] >= 8 * 18  # lines


# A server that goes away.


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="no way to suspend a process")
def test_a_suspended_server_is_not_shown_as_live_and_takes_no_actions_later(host):
    os.kill(host.server.process.pid, signal.SIGSTOP)
    try:
        host.sees("#alerts", "Lost touch")
        host.page.click("#pause")
        host.sees("#toast", "Not done")
    finally:
        os.kill(host.server.process.pid, signal.SIGCONT)
    host.until(lambda: "Lost touch" not in host.page.inner_text("#alerts"))
    assert not host.server.state()["paused"]


def test_a_wrong_token_gets_a_page_that_says_what_to_do(host):
    host.page.goto(f"{host.server.url}/?token=wrong")
    host.photograph("refusal")
    assert host.page.inner_text("section code >> nth=0") == "jetfall admin url"


def test_the_page_follows_its_server_through_restarts_and_stops(browser):
    def serve(token):
        return Served("--no-record", "--bots", 2, "--admin-port", port, "--admin-token", token)

    def hide(is_hidden):
        script = """value => {
            Object.defineProperty(document, "hidden", {value, configurable: true});
            document.dispatchEvent(new Event("visibilitychange"));
        }"""
        host.page.evaluate(script, is_hidden)

    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with ExitStack() as stack:
        first = stack.enter_context(serve(TOKEN))
        net = stack.enter_context(UdpNetwork(first.invite))
        host = stack.enter_context(hosting(browser, first, net))
        for number in range(9):
            host.act("say", text=f"before {number}")
        host.sees("#log", "before 8")
        hide(True)
        net.run(0.6)
        ticks = first.stop()["ticks"]
        host.server = stack.enter_context(serve(TOKEN))
        host.act("say", text="after the restart")
        host.until(lambda: host.server.state()["ticks"] > ticks)
        hide(False)
        host.sees("#log", "after the restart")
        stops_from_the_page(host)
        stack.enter_context(serve(f"new-{TOKEN}"))
        host.sees("#alerts", "no longer takes this page's token")


def stops_from_the_page(host):
    page = host.page
    page.click("#stop")
    page.click("#confirm")
    host.state_has(stops_after_match=True)
    page.click("#stop:text('Cancel stop')")
    host.state_has(stops_after_match=False)
    page.click("#stop:text('Stop…')")
    page.uncheck("#option")
    page.click("#confirm")
    assert host.server.process.wait(30) == 0


def test_the_host_changes_the_mode_after_being_asked(open_page):
    host = open_page()
    try:
        host.page.select_option("#mode", "rabbit")
        host.page.click("dialog button:has-text('Change')")
        host.sees("#subtitle", "rabbit")
        assert host.page.is_hidden("#red")
        host.photograph("rabbit")
    finally:
        host.act("mode", mode="ctf")
