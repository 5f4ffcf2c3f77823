"""Checks that test_windows.py runs in Windows Python: `on_windows.py CHECK [ARGUMENT]`."""

import asyncio
import ctypes
import sys
import threading
import time

_HELD_S = 12  # longer than a connection's timeout


def full_screen_keeps_the_focus_and_vertical_sync():
    from jetfall.client.view.window import Window

    window = Window((800, 450))
    for is_full in (False, True, False):
        window.set_full_screen(is_full)
        for _ in range(30):
            window.poll()
            time.sleep(0.01)
        assert "blur" not in [event.kind for event in window.events]
        assert window.native.context.get_vsync()
        assert (window.size == (800, 450)) != is_full


def the_clipboard_keeps_text():
    from jetfall.client.view.window import Window

    clipboard = Window().clipboard
    clipboard.write("Zoé's server")
    assert clipboard.read() == "Zoé's server"


def the_search_for_gamepads_works():
    from jetfall.client.settings import PlayerSettings
    from jetfall.client.view.gamepad import Gamepads
    from jetfall.client.view.window import Window

    # Wine 8 lacks XInput's function 108, which pyglet looks up and never calls.
    look_up = ctypes.CDLL.__getitem__
    ctypes.CDLL.__getitem__ = lambda library, name: look_up(library, 100 if name == 108 else name)
    window, give_up_at = Window(), time.monotonic() + 30
    gamepads = Gamepads(window.events, PlayerSettings())
    while not (gamepads._manager or gamepads.news) and time.monotonic() < give_up_at:
        gamepads.search()
        window.poll()
        time.sleep(0.01)
    assert gamepads._manager, gamepads.news
    assert gamepads.names == []


def a_taken_port_is_named():
    from jetfall.server.admin.endpoint import open_endpoint
    from jetfall.shared.errors import BadInputError
    from jetfall.shared.util.sockets import bind

    for open_port in (bind, lambda *place: open_endpoint(*place).listening):
        with open_port("127.0.0.1", 0) as first:
            try:
                said = repr(open_port(*first.getsockname()))
            except BadInputError as error:
                said = str(error)
            assert "Address already in use" in said, said


def the_event_loop_has_a_fine_timer():
    """Wine's own waits are fine-grained anyway, so this sees only the request and the clock."""
    from jetfall.shared.util.event_loop import run_loop

    async def readings():
        loop, end = asyncio.get_running_loop(), time.perf_counter() + 0.1
        seen = set()
        while time.perf_counter() < end:
            seen.add(loop.time())
        return seen

    winmm, answers = ctypes.windll.winmm, []
    request = winmm.timeBeginPeriod
    winmm.timeBeginPeriod = lambda period_ms: answers.append((period_ms, request(period_ms)))
    assert len(run_loop(readings())) > 20  # the usual clock gives 7 or 8
    assert answers == [(1, 0)]


def the_connection_outlasts_a_held_title_bar(invite):
    from pyglet.libs.win32 import _user32, constants

    from jetfall.cli.commands.play import open_app
    from jetfall.shared.net.invite import parse_address

    app = open_app()
    app.join(parse_address(invite), "Ada")
    while not getattr(app.screen, "view", None):
        app.frame()
    dialer, window = app.screen.source.core.dialer, app.context.window.native._hwnd
    connection = dialer.connection
    holds = [
        ((constants.WM_SYSCOMMAND, constants.SC_MOVE + constants.HTCAPTION, 0), "the title bar"),
        ((constants.WM_NCLBUTTONDOWN, constants.HTMINBUTTON, 0), "a button on it"),
    ]
    for message, what in holds:
        _user32.PostMessageW(window, *message)
        release = window, constants.WM_LBUTTONUP, 0, 0
        threading.Timer(_HELD_S, _user32.PostMessageW, release).start()
        started = time.perf_counter()
        app.frame()
        assert time.perf_counter() - started > _HELD_S - 1, f"{what} did not hold the window"
        app.frame()
        assert dialer.connection is connection and not app.screen.source.status, what
    app.close()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
