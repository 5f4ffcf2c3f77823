"""A client that is left running holds no seat that is wanted, and keeps no recording going."""

import pytest

from jetfall.server.core.sessions import activity, manager
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.reader import Recording
from jetfall.shared.wire.messages import Autopilot, ChooseSide, Say
from tests.support.recordings import Recorded
from tests.support.scenarios import Wanderer, enter, network, stage

IDLE_S = 6


@pytest.fixture(autouse=True)
def _short_patience(monkeypatch):
    monkeypatch.setattr(activity, "IDLE_TICKS", round(IDLE_S / TICK_S))


def test_the_longest_idle_gives_way_but_only_when_the_seat_is_wanted():
    net = network(max_players=3)
    busy, first = enter(net, "Busy", player=Wanderer()), enter(net, "First")
    net.run(2)
    second = enter(net, "Second")
    early = net.join("Early")
    net.run(IDLE_S + 2)
    assert "full" in early.core.disconnect.reason and first.is_playing
    enter(net, "Late")
    net.run(0.2)
    assert "idle" in first.core.disconnect.reason
    assert busy.is_playing and second.is_playing


def look_around(peer, scene):
    peer.controls.yaw = (peer.controls.yaw + 50) % 65536


@pytest.mark.parametrize("doing", ["looking", "chatting", "paused"])
def test_one_who_stands_still_is_not_therefore_idle(doing):
    net = network(max_players=1)
    peer = enter(net, player=look_around if doing == "looking" else None)
    net.server.set_paused(doing == "paused")
    for _ in range(4):
        if doing == "chatting":
            peer.core.send(Say("still here", False))
        net.run(IDLE_S / 2)
    late = net.join("Late")
    net.run(1)
    assert "full" in late.core.disconnect.reason


def test_a_stuck_key_the_autopilot_and_new_matches_are_not_activity():
    net = network(max_players=1)
    peer = enter(net)
    peer.controls.forward = 1
    peer.core.send(Autopilot(True))
    for _ in range(3):
        net.run(IDLE_S * 0.7)
        net.server.game.start_match(stage("flat"))
    assert enter(net, "Late").is_playing


def test_spectators_take_an_idle_seat_and_give_up_an_idle_place(monkeypatch):
    monkeypatch.setattr(manager, "MAX_SPECTATORS", 1)
    net = network(max_players=1, allow_spectators=True)
    player, watcher = enter(net), enter(net, "Bo", spectate=True)
    net.run(IDLE_S + 2)
    late = enter(net, "Cy", spectate=True)
    late.core.send(ChooseSide(0))
    net.run(1)
    assert late.session.member
    assert "idle" in player.core.disconnect.reason and "idle" in watcher.core.disconnect.reason


def test_recording_rests_while_everybody_is_idle(tmp_path):
    net = Recorded(tmp_path, always=False, bots=4)
    peer = net.enter("Ada")
    net.run(IDLE_S + 4)
    net.game.start_match(net.game.stage)
    net.run(3)
    net.game.start_match(net.game.stage)
    net.run(3)
    peer.controls.forward, woke_tick = 1, net.world.tick
    net.run(3)
    first, second = map(Recording, net.finish())
    assert IDLE_S <= first.ticks * TICK_S <= IDLE_S + 3
    assert 0 <= (second.first_tick - woke_tick) * TICK_S < 1.5
