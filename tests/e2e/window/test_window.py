"""The real window, under Xvfb, against a real server core on loopback."""

import json
import math
import os
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from jetfall.client.transport import Transport
from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.settings import Settings
from jetfall.shared.compiled.kernel import prepare_entries
from jetfall.shared.net.invite import Invite, format_invite, pin_of
from jetfall.shared.sim.enums import Button
from jetfall.shared.squad import OrderKind, Stance
from jetfall.shared.util.keys import known_pin, remember_pin
from jetfall.shared.util.sockets import bind
from jetfall.shared.wire.messages import Bookmark, WatchBot
from tests.support.display import display, game, xdotool  # noqa: F401
from tests.support.hosted import stage
from tests.support.served import jetfall

pytestmark = pytest.mark.usefixtures("display")
HOST, PASSWORD = "127.0.0.1", "letmein"


class InputSample(NamedTuple):
    forward: int
    buttons: int
    yaw: int
    speed: float
    is_grounded: bool
    shots: int


class InputLog(Observer):
    """A server on a thread, which notes what its one player does in each tick."""

    def __init__(self, **options):
        prepare_entries()
        options = {"password": PASSWORD, "fixed_duration": True, **options}
        settings = Settings((stage("highland"),), **options)
        self.core = ServerCore(settings, os.urandom(32), os.urandom, time.perf_counter())
        self.moments, self.chat, self.bookmarks, self.is_done = [], [], [], False
        self.core.game.observers.append(self)
        self.core.session_manager.handlers[Bookmark] = lambda _, mark, now: self.bookmarks.append(
            mark
        )
        self._socket, self._transport = bind(HOST, 0), Transport([])
        self._transport.sockets[self._socket.family] = self._socket
        self.port, self.pin = self._socket.getsockname()[1], pin_of(self.core.listener.public_key)

    def on_chat(self, chat):
        self.chat.append(chat)

    def run(self):
        core, transport = self.core, self._transport
        while not self.is_done:
            transport.wait(core.next_tick_at - time.perf_counter())
            for data, address in transport.receive():
                transport.send(core.receive(data, address, time.perf_counter()))
            if core.next_tick_at <= time.perf_counter():
                transport.send(core.tick(time.perf_counter()))
                self._note(core.game.match)
        transport.close()

    def _note(self, match):
        input, player = match.inputs.seats[0], match.world.players[0]
        body = player.pawn.body
        motion = math.hypot(*body.velocity), body.grounded
        self.moments.append(
            InputSample(input.forward, input.buttons, input.yaw, *motion, player.tally.shots)
        )

    def latest(self):
        return self.moments[-1]


@contextmanager
def serving(observer):
    thread = threading.Thread(target=observer.run)
    thread.start()
    try:
        yield observer
    finally:
        observer.is_done = True
        thread.join()


@pytest.fixture
def server(request):
    with serving(InputLog(**getattr(request, "param", {}))) as observer:
        yield observer


def test_a_player_goes_from_the_menu_through_a_match_to_quitting(server, home):
    invite = format_invite(Invite((HOST,), server.port, server.pin, PASSWORD))
    with game() as window:
        window.press(*"Ada", "Return")
        window.until((home / "settings.json").exists)  # the name is saved
        window.click(200, 384)  # Join a server
        window.type(invite)
        window.press("Return")
        window.until(lambda: server.core.session_manager.sessions)
        runs(window, server, "w")
        skis(window, server)
        fires_while_turning(window, server)
        chats_and_bookmarks(window, server)
        lets_go_when_the_focus_does(window, server)
        rebinds_forward(window, server)
        window.press("Escape", "Up", "Return")  # Quit game
        status, said = window.end()
    assert (status, "Traceback" in said) == (0, False)
    saved = json.loads((home / "settings.json").read_text())
    assert (saved["keys"], saved["recent"]) == ({"forward": "I"}, [invite])


def runs(window, server, key):
    def is_running():
        return server.latest().forward == 1 and server.latest().speed > 10

    def press_again():
        if not server.latest().forward:
            xdotool("keyup", key, "keydown", key, "sleep", 0.3)

    window.until(is_running, press_again)


def skis(window, server):
    """Only a Glide goes faster than running, on the ground, with no key that pushes."""

    def is_skiing():
        now = server.latest()
        return now.is_grounded and now.buttons == Button.JUMP and not now.forward and now.speed > 17

    window.until(lambda: server.latest().speed > 14)
    start_yaw = server.latest().yaw
    xdotool("sleep", 3, "keydown", "space", "keyup", "w")  # off the base's level pad
    window.until(is_skiing)
    xdotool("keyup", "space")
    assert server.latest().yaw == start_yaw


def fires_while_turning(window, server):
    first = len(server.moments)
    xdotool("key", "2", "mousedown", 1)
    window.until(lambda: server.latest().shots >= 8, lambda: xdotool("mousemove_relative", 25, 0))
    xdotool("mouseup", 1)
    firing = [each for each in server.moments[first:] if each.buttons & Button.FIRE]
    assert len({each.yaw for each in firing if each.shots}) >= 3


def chats_and_bookmarks(window, server):
    window.press("t")
    window.type("good gamee")
    window.press("BackSpace", "Return", "b", "n")
    window.type("floaty")
    window.press("Return")
    window.until(lambda: server.chat and len(server.bookmarks) == 2)
    assert [chat.text for chat in server.chat] == ["good game"]
    at_once, noted = server.bookmarks
    assert (noted.tick, noted.note) == (at_once.tick, "floaty")
    assert at_once.figures["down_kb_per_s"] > 0


def lets_go_when_the_focus_does(window, server):
    own = xdotool("getwindowfocus").strip()
    xdotool("keydown", "s")
    window.until(lambda: server.latest().forward == -1)
    xdotool("windowfocus", xdotool("search", "--maxdepth", 0, "--name", "").split()[0])
    window.until(lambda: server.latest().forward == 0)
    xdotool("keyup", "s", "windowfocus", "--sync", own)


def rebinds_forward(window, server):
    window.press(*["Down"] * 3, "Return")  # Settings, from the menu that losing the focus opened
    window.click(860, 570)  # Key bindings
    window.press("Return", "i", "Escape", "Escape", "Escape")
    window.until(
        lambda: server.latest().forward == 1,
        lambda: xdotool("keyup", "i", "keydown", "i", "sleep", 0.3),
    )
    xdotool("keyup", "i")


@pytest.mark.parametrize(
    "server", [{"bots": 6, "allow_spectators": True, "allow_overlay": True}], indirect=True
)
def test_a_player_leads_wingmen_uses_the_autopilot_and_then_opens_the_bot_view(server, monkeypatch):
    monkeypatch.setenv("JETFALL_PASSWORD", "of another server")
    invite = format_invite(Invite((HOST,), server.port, server.pin, PASSWORD))
    with game("join", invite, "--name", "Ada") as window:
        (session,) = window.until(lambda: list(server.core.session_manager.sessions.values()))
        input = server.core.game.match.inputs.seats[session.seat]
        window.until(lambda: input.weapon == 1, lambda: window.press("2"))  # it takes keys now
        leads_wingmen(window, server.core.game.crew.state.wingmen, session.seat)
        window.press("p")
        window.until(lambda: session.client.on_autopilot)
        window.press("w")
        window.until(lambda: not session.client.on_autopilot)
        looks_into_a_bot(window, server, session)


def leads_wingmen(window, wingmen, seat):
    def wings():
        return [each for each in wingmen[:6] if each.following and each.leader == seat]

    def give(call, *keys):
        window.until(
            lambda: [wing.call for wing in wings()] == [call] * 2,
            lambda: xdotool("key", *keys, "sleep", 0.6),
        )

    window.press("x", "Left", *["Down"] * 3, "Right")  # two wingmen, who flank
    window.click(1096, 405)  # the far end of the leash's slider
    window.until(lambda: len(wings()) == 2 and all(w.weights.leash_m > 280 for w in wings()))
    assert {wing.stance for wing in wings()} == {Stance.FLANK}
    window.press("Escape")
    give(OrderKind.HOLD_HERE, "v", "2")
    xdotool("mousemove_relative", 0, 20, "sleep", 0.1)
    give(OrderKind.TAKE_THAT, "c")
    give(OrderKind.GO_HOME, "v", "Escape", "v", "5")  # Escape closes the orders, and opens no menu


def looks_into_a_bot(window, server, session):
    asked, handlers = [], server.core.session_manager.handlers
    handle = handlers[WatchBot]
    handlers[WatchBot] = lambda *wish: (asked.append(wish[1].seat), handle(*wish))
    window.press("l", "Down", "Down", "Return", "Escape")  # Spectate
    window.until(lambda: session.member is None and session.is_ready and asked)
    window.press("F5")
    window.until(lambda: asked[-1] in server.core.game.crew.seats)
    ticks = len(server.moments)
    window.until(lambda: len(server.moments) > ticks + 32)  # it draws what comes, and lives


def test_a_wrong_password_ends_join_with_one_line(server):
    done = jetfall("join", f"{HOST}:{server.port}", "--password", "guess")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "Wrong or missing password" in done.stderr.splitlines()[-1]


def test_a_changed_key_gets_the_password_only_when_the_player_trusts_it(server):
    remember_pin(HOST, server.port, bytes(16))
    with game("join", f"{HOST}:{server.port}", "--password", PASSWORD) as window:
        time.sleep(2)
        assert not server.core.session_manager.sessions
        window.until(lambda: server.core.session_manager.sessions, lambda: window.click(630, 440))
        window.until(lambda: known_pin(HOST, server.port) == server.pin)


def test_an_old_opengl_is_named_in_one_line(monkeypatch):
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", "2.1")
    done = jetfall("join", f"{HOST}:9")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "OpenGL 3.3" in done.stderr.splitlines()[-1]


def test_a_missing_display_is_named_in_one_line(monkeypatch):
    monkeypatch.delenv("DISPLAY")
    done = jetfall("play")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "no display" in done.stderr


def test_play_passes_on_why_its_server_would_not_start():
    done = jetfall("play", "--map", "nowhere")
    assert done.returncode == 2
    assert "there is no map 'nowhere'" in done.stderr.splitlines()[-1]
