"""A real window in three keyboard layouts. Keys are pressed by X11 key code, so by position."""

import json
import shutil
from pathlib import Path

import pytest

from jetfall.client.settings import PlayerSettings
from jetfall.shared.net.invite import Invite, format_invite
from jetfall.shared.sim.enums import Button
from tests.e2e.window.test_window import HOST, PASSWORD, server  # noqa: F401
from tests.support.display import copy, display, game, in_process, set_layout, xdotool  # noqa: F401

pytestmark = pytest.mark.usefixtures("display")
VERSION_1 = Path(__file__).parents[2] / "fixtures" / "settings-version-1-azerty.json"
ONE, TWO, W, E, T, BRACKET, A, V = 10, 11, 25, 26, 28, 34, 38, 55


class Player:
    def __init__(self, window, observer):
        self.window, self.server = window, observer
        (session,) = window.until(lambda: list(observer.core.session_manager.sessions.values()))
        self.order = observer.core.game.match.inputs.seats[session.seat]
        window.until(lambda: self.order.buttons, lambda: xdotool("key", "space", "sleep", 0.02))

    def does(self, **wanted):
        def is_so():
            return all(getattr(self.order, name) == value for name, value in wanted.items())

        self.window.until(is_so, timeout_s=15)

    def goes_on(self, ticks=12):
        """Returns what it did meanwhile."""
        first = len(self.server.moments)
        self.window.until(lambda: len(self.server.moments) > first + ticks)
        return self.server.moments[first:]

    def sends(self, text):
        count = len(self.server.chat)
        self.window.press("Return")
        self.window.until(lambda: self.server.chat[count:], timeout_s=15)
        assert self.server.chat[-1].text == text


def keys_work_by_position(player):
    for layout in ("us", "fr", "ru"):
        set_layout(layout)
        xdotool("key", TWO, "keydown", W, "keydown", A)
        player.does(weapon=1, forward=1, right=-1)
        xdotool("keyup", W, "keyup", A, "key", ONE)
        player.does(weapon=0, forward=0, right=0)


def a_key_that_shift_changes_does_not_stick(player):
    set_layout("us")
    for _ in range(2):
        xdotool("keydown", TWO, "keydown", "Shift_L", "keyup", TWO, "keyup", "Shift_L")
        player.does(weapon=1)
        xdotool("key", ONE)
        player.does(weapon=0)


def dead_keys_compose(player):
    set_layout("fr")
    xdotool("key", "--delay", 0, T, BRACKET, E, T, BRACKET, E)
    player.sends("\xeat\xea")
    set_layout("us", "intl")
    xdotool("key", T, 48, E)
    player.sends("\xe9")


def paste_works_in_another_script(player):
    set_layout("ru")
    with copy("gg \U0001f468\u200d\U0001f680"):
        xdotool("key", T, W, "sleep", 0.5, "keydown", "Control_L", "key", V, "keyup", "Control_L")
        player.sends("\u0446gg \U0001f468\u200d\U0001f680")


def a_glide_outlasts_every_page(player):
    set_layout("us")
    for opener in ("t", "n", "l", "x", "Escape"):
        xdotool("keydown", "space", "keydown", W)
        player.does(buttons=Button.JUMP, forward=1)
        xdotool("key", opener, "keyup", "space")
        player.does(forward=0)
        player.goes_on()
        player.does(buttons=Button.JUMP, forward=0)
        xdotool("keydown", A, "key", "Escape")
        player.does(buttons=0, forward=1, right=-1)
        xdotool("keyup", W, "keyup", A)
        player.does(forward=0, right=0)


def the_key_that_opens_chat_types_nothing(player):
    set_layout("us")
    xdotool("keydown", T, "sleep", 1, "keyup", T, "type", "tt")
    player.sends("tt")


def no_key_sticks_when_the_focus_goes(player):
    set_layout("us")
    own = xdotool("getwindowfocus").strip()
    root = xdotool("search", "--maxdepth", 0, "--name", "").split()[0]
    xdotool("windowmove", own, 10, 10)  # the root gives keys to the window under the pointer
    for opener in ("Shift_L", "t"):
        xdotool("keydown", "space", "keydown", W)
        player.does(buttons=Button.JUMP, forward=1)
        xdotool("key", opener, "sleep", 0.3, "windowfocus", root)
        player.does(buttons=0, forward=0)
        xdotool("mousemove", 0, 0, "keyup", "space", "keyup", W)
        player.goes_on()
        xdotool("mousemove", 600, 600, "windowfocus", "--sync", own, "key", "Escape")
        assert {moment[:2] for moment in player.goes_on()} == {(0, 0)}


def keys_work_after_a_change_of_full_screen(player):
    for _ in range(2):
        xdotool("key", "F11", "sleep", 1, "search", "--name", "^Jetfall$", "windowfocus")

        def press_again():
            xdotool("keyup", W, "key", "Escape", "keydown", W, "sleep", 0.7)

        player.window.until(lambda: player.order.forward, press_again, timeout_s=20)
        xdotool("keyup", W)
        player.does(forward=0)


STEPS = (
    *(keys_work_by_position, a_key_that_shift_changes_does_not_stick),
    *(dead_keys_compose, paste_works_in_another_script, a_glide_outlasts_every_page),
    *(the_key_that_opens_chat_types_nothing, no_key_sticks_when_the_focus_goes),
    keys_work_after_a_change_of_full_screen,
)


def test_keys_and_typing_in_a_match(server):  # noqa: F811
    invite = format_invite(Invite((HOST,), server.port, server.pin, PASSWORD))
    with game("join", invite, "--name", "Ada") as window:
        player = Player(window, server)
        for step in STEPS:
            step(player)


def read_labels():
    from jetfall.cli.commands.play import open_app
    from jetfall.client.actions import ACTIONS

    app = open_app()
    context = app.context
    labels = {action: context.label_for(action) for action in ACTIONS}
    assert [labels[name] for name in ("forward", "left", "zoom", "throw")] == [*"ZQM\xd9"]
    assert [labels[name] for name in ("last_weapon", "jet", "fire")] == ["1", "LSHIFT", "LMB"]
    keyboard = context.window.keyboard
    for layout, expected in {"us": "WA[", "ru": "\u0426\u0424\u0425", "fr": "ZQ^"}.items():
        set_layout(layout)
        xdotool("windowfocus", "--sync", context.window.native._window)
        xdotool("key", "Shift_L", "sleep", 0.1)
        app.frame()
        assert [keyboard.label(name) for name in ("W", "A", "BRACKETLEFT")] == [*expected]
    app.close()


def test_bindings_of_version_1_stay_on_their_keys_and_show_the_layouts_labels(home):
    set_layout("fr")
    home.mkdir()
    shutil.copy(VERSION_1, home / "settings.json")
    in_process(read_labels, LC_ALL="C")
    old, new = (json.loads(path.read_bytes()) for path in (VERSION_1, home / "settings.json"))
    keys = {
        "forward": "W",
        "left": "A",
        "jet": "LSHIFT",
        "zoom": "SEMICOLON",
        "throw": "APOSTROPHE",
    }
    keys |= {"last_weapon": "_1", "weapon_1": "_2", "weapon_2": "Q"}  # its own key was taken
    assert new == PlayerSettings().model_dump() | old | {"version": 2, "keys": keys}
