"""Brains that play through a client, on the virtual network."""

from pathlib import Path

from jetfall.netbench.headless import BrainPlayer, Link
from jetfall.shared.sim.enums import Mode
from tests.support.scenarios import enter, network, stage

GLIDER = str(Path(__file__).parents[2] / "examples" / "glider.py")
LINK = Link.of(80, 10, 1)


def test_a_python_bot_takes_the_flag_and_plays_on_after_a_change_of_map():
    net = network("highland", bots=0)
    peer = enter(net, link=LINK, player=BrainPlayer(GLIDER))
    net.run_until(lambda: peer.on_server.tally.grabs, 240)
    net.server.game.start_match(stage("cinder"))
    net.run_until(lambda: peer.core.game_map.name == stage("cinder").game_map.name)
    net.run_until(lambda: peer.on_server.tally.grabs, 240)


def test_the_script_fights_through_a_client():
    net = network("cinder", bots=4, modes=(Mode.DEATHMATCH,))
    peer = enter(net, link=LINK, player=BrainPlayer())
    net.run_until(lambda: peer.on_server.tally.kills >= 2, 240)
