"""Votes by real key presses, and a plugin's zone, in a real window against a real server."""

import os

import numpy as np
import pytest
from PIL import ImageGrab

from jetfall.client.view.palette import ACCENT, GOOD
from jetfall.netbench.harness.udp_network import UdpNetwork
from jetfall.shared.compiled.kernel import prepare_entries
from jetfall.shared.net.invite import format_invite
from jetfall.shared.wire.messages import Display, Say
from tests.support.commands import run_here
from tests.support.display import display, game  # noqa: F401
from tests.support.plugins import plugin_file
from tests.support.served import Served

pytestmark = pytest.mark.usefixtures("display")
GREEN, YELLOW = (np.array(colour[:3]) * 255 for colour in (GOOD, ACCENT))
PANELS = (980, 185, 1265, 300)


def pixels_of(colour, box=None):
    screen = ImageGrab.grab(box, xdisplay=os.environ["DISPLAY"]).convert("RGB")
    return int((np.abs(np.asarray(screen, int) - colour).max(axis=2) < 12).sum())


def test_the_map_and_the_mode_are_voted_by_keys():
    prepare_entries()
    with (
        Served("--no-record") as server,
        game("join", format_invite(server.invite), "--name", "Ada") as window,
        UdpNetwork(server.invite) as network,
    ):
        window.until(lambda: server.events("join"))
        network.enter(bo := network.join("Bo"))

        def until(is_true):
            window.until(is_true, lambda: network.run(0.1))

        def question():
            shown = [each for each in bo.core.inbox if isinstance(each, Display)]
            return [panel.heading for panel in shown[-1].panels]

        bo.core.send(Say("!vote mode deathmatch", False))
        until(lambda: pixels_of(YELLOW, PANELS) > 200)
        window.press("F1")
        until(lambda: server.state()["mode"] == "deathmatch")
        until(lambda: pixels_of(YELLOW, PANELS) == 0 and bo.is_playing)
        window.press("F6", "Return", "Down", "Return")
        until(lambda: question() == ["Change the map to tallow?"])
        bo.core.send(Say("!yes", False))
        until(lambda: bo.core.start.map_name.lower() == "tallow")
        assert server.state()["mode"] == "deathmatch"


def test_a_zone_is_drawn_until_it_is_removed(tmp_path):
    body = """
        def on_load(self):
            self.server.add_admin_command("clear", lambda _: self.server.remove("zone"))
        def on_spawn(self, player):
            self.server.zone("zone", player.position, 12, 3, colour="green")
    """
    plugin = plugin_file(tmp_path / "ring.py", body)
    with game("play", "--bots", "0", "--name", "Ada", "--plugin", plugin) as window:
        window.until(lambda: pixels_of(GREEN, (300, 360, 980, 560)) > 1000)
        window.until(lambda: run_here("admin", "run", "clear").status == 0)
        window.until(lambda: pixels_of(GREEN, (300, 360, 980, 560)) < 100)
