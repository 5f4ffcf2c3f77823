"""Pauses, outages, very long paths and changes of match, and play after each."""

from dataclasses import replace

import pytest

from jetfall.netbench.links import Link
from jetfall.shared.sim.enums import Button, EventKind
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.scenarios import (
    Corrections,
    ServerLog,
    Wanderer,
    enter,
    network,
    queue_over,
    stage,
    true_player_state,
)

LOW_GRAVITY = {"movement.gravity": 5.0}


def assert_plays_exactly(net, peer, seconds=2):
    corrections = Corrections(peer)
    assert queue_over(net, peer, seconds)[1] == 0
    assert len(corrections) > 25 * seconds
    assert max(corrections) == 0


def assert_sees(peer, other):
    figure = peer.scene.figures[other.seat]
    true = true_player_state(peer.network, other.seat, round(peer.scene.tick))
    assert figure.shown
    assert max(map(abs, figure.position - true.position)) < 1.5


@pytest.mark.parametrize("seconds", [2, 5, 9])
@pytest.mark.parametrize("ways", [{True}, {False}, {True, False}], ids=["up", "down", "both"])
@pytest.mark.parametrize("is_held_back", [False, True], ids=["lost", "held"])
def test_play_is_exact_soon_after_an_outage(seconds, ways, is_held_back):
    net = network()
    peer, _ = enter(net, link=Link.of(80, 5), player=Wanderer()), enter(net, "Bo")
    friend = enter(net, "Cy", player=Wanderer(1))
    net.run(2)
    ends_at = net.now + seconds
    if is_held_back:
        peer.stall(seconds, True in ways, False in ways)
    else:
        net.taps.append(lambda it: it.peer is not peer or it.is_up not in ways or it.time > ends_at)
    net.run(seconds + 1.5)
    assert_sees(peer, friend)
    assert_plays_exactly(net, peer)


@pytest.mark.parametrize("rtt_ms", [1000, 1600, 2000])
def test_a_very_long_path_still_plays_exactly(rtt_ms):
    net = network()
    peer, _ = enter(net, link=Link.of(rtt_ms, 10), player=Wanderer()), enter(net, "Bo")
    friend = enter(net, "Cy", player=Wanderer(1))
    net.run(8)
    assert_sees(peer, friend)
    assert_plays_exactly(net, peer, 5)


def test_a_client_that_is_in_from_tick_0_sees_the_others_at_once():
    net = network()
    net.server.set_paused(True)
    peers = [net.join(name, phase_s=0) for name in ("Ada", "Bo", "Cy")]
    net.run(1)
    assert net.world.tick == 0
    net.server.set_paused(False)
    net.run_until(lambda: peers[0].scene)
    assert peers[0].scene.figures[2].shown
    net.run(1)
    assert_plays_exactly(net, peers[0])


def test_comings_and_goings_are_told_during_a_pause():
    net = network()
    stays, goes = enter(net), enter(net, "Bo")
    net.server.set_paused(True)
    goes.leave()
    net.join("Cy")
    net.run(1)
    assert [row.name for row in stays.core.roster.values()] == ["Ada", "Cy"]


def test_the_keys_count_again_a_round_trip_after_a_pause():
    net = network()
    peer = enter(net, link=Link.of(60))
    peer.controls.buttons = Button.FIRE
    net.run(1)
    net.server.set_paused(True)
    net.run(3)
    peer.controls.buttons = 0
    log = ServerLog(net)
    net.server.set_paused(False)
    net.run(1)
    assert sum(inputs[0].buttons == Button.FIRE for inputs in log.inputs) <= 6


@pytest.mark.parametrize("joins_in_it", [False, True])
def test_a_pause_is_not_taken_for_a_long_round_trip(joins_in_it):
    net = network()
    net.server.set_paused(joins_in_it)
    peer = net.join("Ada", Link.of(60), has_maps=False)
    net.run(2)
    net.server.set_paused(True)
    net.run(3)
    net.server.set_paused(False)
    for _ in range(30):
        net.run(0.032)
        assert peer.core.match_client.replica.world.tick - net.world.tick < 6


def test_a_pause_before_the_first_frame_still_gives_a_whole_scene():
    net = network()
    peer = enter(net)
    net.server.set_paused(True)
    net.run(0.5)
    assert peer.scene.own.alive
    assert peer.scene.tuning.movement.gravity > 0


def test_a_spectator_takes_up_new_tuning():
    net = network(allow_spectators=True)
    peer = enter(net, spectate=True)
    net.server.game.retune(LOW_GRAVITY)
    net.run(2)
    assert peer.scene.tuning.movement.gravity == 5


@pytest.mark.parametrize("delay_s", [0.0, 0.8, 1.4, 1.6])
def test_tuning_on_its_way_reaches_a_newcomer_and_the_next_match(delay_s):
    net = network()
    early = enter(net, link=Link.of(100), player=Wanderer())
    net.server.game.retune(LOW_GRAVITY)
    late = net.join("Bo", Link.of(100), Wanderer(1), has_maps=False)
    net.run(delay_s)
    net.server.game.start_match(stage("ridge"))
    net.run(4)
    for peer in (early, late):
        assert peer.scene.tuning.movement.gravity == 5
        assert_plays_exactly(net, peer)


def test_a_timed_run_goes_from_match_to_match_on_a_lossy_link():
    shortest = {name: TUNING_VARS[name].low for name in ("match.time_limit", "match.intermission")}
    net = network("flat", "ridge", tuning=shortest)
    peer = enter(net, link=Link.of(100, 20, 10), player=Wanderer(), has_maps=False)
    net.run_until(lambda: peer.core.start.number == 3 and peer.is_playing, 200)
    assert peer.core.start.map_hash == stage("flat").hash
    assert net.server.ticks_run == net.world.tick


def test_a_map_that_is_not_the_one_announced_is_refused():
    net = network()
    net.server.game.start_match(replace(stage("ridge"), packed=stage("flat").packed))
    peer = net.join()
    net.run(2)
    assert "map" in peer.core.disconnect.reason


@pytest.mark.parametrize("end", ["low", "high"])
def test_the_wire_carries_a_match_with_all_tuning_at_its_limit(end):
    tuning = {name: getattr(variable, end) for name, variable in TUNING_VARS.items()}
    net = network(tuning=tuning | {"match.time_limit": 600})
    peers = [enter(net, name, player=Wanderer(ord(name), list(Weapon))) for name in "ABC"]
    net.run(20)
    assert not net.server.listener.dropped
    assert not any(peer.core.dialer.dropped or peer.core.disconnect for peer in peers)


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": EventKind.FLAG_TAKEN, "target": 2},
        {"kind": EventKind.FLAG_CAPTURED, "target": -1},
        {"kind": EventKind.FLAG_DROPPED, "detail": 4},
        {"kind": EventKind.REFIT, "detail": 3},
        {"kind": EventKind.KILL, "target": -1},
    ],
)
def test_an_event_that_names_no_real_team_frame_or_victim_never_reaches_the_window(fields):
    net = network()
    peer = enter(net)
    events = net.world.events
    event = events.ring[events.count]
    for name, value in {"tick": net.world.tick, **fields}.items():
        setattr(event, name, value)
    events.count += 1
    net.run(3)
    assert peer.scene.events.count == 0
    assert peer.core.dialer.dropped["malformed_snapshot"]
