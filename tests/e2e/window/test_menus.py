"""Hosting, the name prompt, the LAN list and the dialogs, in a real window."""

import socket
import subprocess
from types import SimpleNamespace

import pytest

from jetfall.client.recording.library import read_library, summarise
from jetfall.client.settings import load_settings
from jetfall.client.status_query import query_status
from jetfall.shared.errors import RunFailedError
from jetfall.shared.net.invite import Invite, parse_address
from jetfall.shared.util.keys import load_server_key
from tests.e2e.window.test_join_window import Seat
from tests.e2e.window.test_window import HOST, PASSWORD, InputLog, serving
from tests.support.display import copy, display, in_process, xdotool  # noqa: F401

pytestmark = pytest.mark.usefixtures("display")


def clipboard(seat):
    """The window hands it over only while it runs."""
    command = ["timeout", "5", "xclip", "-selection", "clipboard", "-o"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        seat.until(lambda: reader.poll() is not None)
        return reader.stdout.read().decode()


def press(seat, *keys, until, within_s=30):
    xdotool("key", *keys)
    seat.until(lambda: seat.page == until, within_s)


def host_from_the_menu():
    seat = Seat(name="")
    seat.context.window.clipboard.write("Zoé's server")
    assert clipboard(seat) == "Zoé's server"
    with copy("from elsewhere"):
        assert seat.context.window.clipboard.read() == "from elsewhere"
    seat.app.show_menu()
    seat.app.ask_name()
    press(seat, "Return", *"Ada", "Return", until="MainMenu")  # no name is no answer
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind((HOST, 0))
        port = taken.getsockname()[1]
        press(seat, "Down", "Down", "Return", until="HostPage")
        press(seat, *["Down"] * 6, "Delete", *str(port), *["Up"] * 6, "Return", until="function")
    xdotool("key", "Down", "Return")  # Copy this text
    seat.until(lambda: "already in use" in clipboard(seat))

    press(seat, "Escape", "Down", "Down", "Return", until="HostPage")
    xdotool("key", "Down", "Down", "Right", "Down", *["Left"] * 3)  # the second map, and 2v2
    xdotool("key", "Down", "Down", "Right")  # the second mode
    press(seat, *["Up"] * 5, "Return", until="InvitePage", within_s=180)  # it may compile
    seat.until(lambda: seat.is_playing)
    press(seat, "Escape", "Escape", until="partial")
    press(seat, "Down", "Return", "Return", until="InvitePage")  # Copy invite, from the pause menu
    seat.until(lambda: "jetfall://" in clipboard(seat))
    invite = parse_address(clipboard(seat))
    assert (invite.port, invite.password) == (port, load_server_key().password)
    wanted = {"name": "Ada's server", "map": "tallow", "mode": "deathmatch", "humans": 1, "bots": 3}
    assert wanted.items() <= query_status(invite).items()

    press(seat, "Escape", "Up", "Up", "Return", until="function")  # Leave match
    press(seat, "Return", until="partial")  # Cancel
    assert query_status(invite)["humans"] == 1
    press(seat, "Up", "Up", "Return", "Down", "Return", until="MainMenu")
    with pytest.raises(RunFailedError):
        query_status(invite, 0.2)
    saved = load_settings()[0]
    assert (saved.name, saved.hosting.port) == ("Ada", port)
    [path] = read_library().paths  # the server's recording, and none by the client
    assert summarise(path, "Ada").map_name == "tallow"


def test_a_new_player_hosts_from_the_menu_and_copies_the_invite():
    in_process(host_from_the_menu, JETFALL_HOST=HOST)


def join_from_the_lan_list():
    from jetfall.client import lan_browser

    def names():
        return [each.hello.name for each in server.core.session_manager.sessions.values()]

    with serving(InputLog()) as server:
        found, searches = [], []

        def search():
            searches.append("open")
            return SimpleNamespace(servers=lambda: found, close=lambda: searches.append("closed"))

        lan_browser.LanBrowser, seat = search, Seat(name="")
        seat.app.show_menu()
        press(seat, "Down", "Return", until="JoinPage")
        assert not searches
        press(seat, "Up", "Return", until="LanPage")
        press(seat, "Escape", until="JoinPage")
        found.append(lan_browser.LanServer("Bo's", Invite((HOST,), server.port), True))
        press(seat, "Up", "Return", "Return", until="AskPassword")
        assert searches == ["open", "closed"] * 2
        press(seat, *PASSWORD, "Return", until="AskName")
        assert names() == ["Player"]
        xdotool("key", *"Ada", "Return")
        seat.until(lambda: names() == ["Ada"] and seat.is_playing and not seat.page)
        seat.app.close()


def test_a_new_player_joins_from_the_lan_list_and_is_asked_for_a_name():
    in_process(join_from_the_lan_list)
