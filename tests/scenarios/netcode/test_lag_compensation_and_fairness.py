from itertools import pairwise
from math import dist

import pytest

from jetfall.netbench.links import Link
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import SUBTICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY, Button, EventKind
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.scenarios import UNPROTECTED, ServerLog, aim_at, enter, forge, network, place

CHEST = Vec3(0, 0, 1.2)


def duel(link, **settings):
    net = network(tuning=UNPROTECTED, **settings)
    shooter, target = enter(net, link=link), enter(net, "Bo")
    place(net, shooter, 500, 400)
    place(net, target, 480, 500)
    shooter.controls.weapon = Weapon.LANCE
    net.run(1)
    return net, shooter, target, ServerLog(net)


def fire_at_drawn(net, shooter, target):
    def fire(peer, scene):
        aim_at(peer, scene, scene.figures[target.seat].position + CHEST)
        peer.controls.buttons, peer.player = Button.FIRE, release

    def release(peer, scene):
        peer.controls.buttons = 0

    shooter.player = fire
    net.run(0.5)


@pytest.mark.parametrize(("compensates", "lands"), [(True, True), (False, False)])
def test_a_shot_at_where_a_runner_stood_190_ms_ago_lands_only_with_lag_compensation(
    compensates, lands
):
    net, shooter, target, log = duel(Link.of(145), lag_compensation=compensates)
    target.controls.forward = 1
    net.run(1)
    fire_at_drawn(net, shooter, target)
    (claim,) = [inputs[0] for inputs in log.inputs if inputs[0].has_muzzle]
    assert claim.view_lag / SUBTICKS * TICK_S == pytest.approx(0.19, abs=0.01)
    assert target.on_server.pawn.body.velocity.x == pytest.approx(15, abs=0.01)
    assert log.of(EventKind.BEAM)[0].target == (target.seat if lands else NOBODY)


@pytest.mark.parametrize("rtt_ms", [50, 61, 72, 200, 290, 440])
def test_a_shot_at_a_drawn_75_m_s_target_hits_between_ticks(rtt_ms):
    net, shooter, target, log = duel(Link.of(rtt_ms))
    target.controls.buttons = Button.JUMP
    net.run(1)
    target.on_server.pawn.body.velocity = Vec3(75, 0, 0)
    net.run(0.6)
    fire_at_drawn(net, shooter, target)
    assert target.on_server.pawn.body.velocity.x == 75
    assert log.of(EventKind.BEAM)[0].target == target.seat


def test_a_lagged_shot_does_not_damage_the_next_life():
    net, shooter, target, log = duel(Link.of(250))
    net.server.game.move_to_team(target.session.member, 1)
    net.run(TICK_S)
    place(net, target, 480, 500)
    fire_at_drawn(net, shooter, target)
    assert log.of(EventKind.BEAM)[0].target == NOBODY


@pytest.mark.parametrize("claim_ticks", [16, 0])
def test_a_claim_is_clamped_near_the_measured_delay(claim_ticks):
    net, shooter, _, log = duel(Link.of(130))
    claim = Input(has_muzzle=True, view_lag=claim_ticks * SUBTICKS, weapon=Weapon.LANCE)
    forge(shooter, net.world.tick + 7, claim)
    net.run(0.5)
    (ran,) = [inputs[0] for inputs in log.inputs if inputs[0].has_muzzle]
    assert 3.5 <= ran.view_lag / SUBTICKS <= 10.5
    assert shooter.session.link_metrics()["clamped_claims"] == 1


def test_a_muzzle_far_from_the_shooter_is_ignored():
    net, shooter, _, log = duel(Link.of(20))
    claim = Input(has_muzzle=True, muzzle=Vec3(500, 420, 2), buttons=Button.FIRE, weapon=2)
    forge(shooter, net.world.tick + 5, claim)
    net.run(0.5)
    assert log.of(EventKind.BEAM)[0].position.y == 400


@pytest.mark.parametrize("every_ticks", [0.5, 16], ids=["twice the rate", "hoarded"])
def test_no_timing_of_inputs_moves_or_fires_more_than_an_honest_client(every_ticks):
    net, cheat, honest, log = duel(Link.of(20))
    input = Input(forward=1, buttons=Button.FIRE, pitch=8000)
    honest.controls, cheat.controls.weapon = input, Weapon.IMPULSE
    cheat.core.paused = True  # its own inputs stop, and it still reads snapshots
    first_tick = net.world.tick
    for sent in range(int(160 / every_ticks)):
        ahead = first_tick + sent if every_ticks < 1 else net.world.tick + 8
        forge(cheat, ahead + 2, *[input] * 16)
        net.run(every_ticks * TICK_S)
    shots = [shot.actor for shot in log.of(EventKind.SHOT)]
    moved = cheat.on_server.pawn.body.position.x - 500
    assert 10 < moved <= honest.on_server.pawn.body.position.x - 480 + 1.5
    assert 0 < shots.count(cheat.seat) <= shots.count(honest.seat)
    assert cheat.core.disconnect is None


@pytest.mark.parametrize(
    "extreme",
    [
        {"forward": 2},
        {"right": -(2**40)},
        {"yaw": 65536},
        {"pitch": 16385},
        {"buttons": sum(Button) + 1},
        {"weapon": 6},
        {"weapon": -1},
        {"has_muzzle": True, "view_lag": -1},
        {"has_muzzle": True, "muzzle": Vec3(1e9, 0, 0)},
        {"has_muzzle": True, "launch_velocity": Vec3(1e9, 0, 0)},
    ],
)
def test_an_extreme_input_is_refused_at_decoding(extreme):
    net = network()
    peer = enter(net)
    forge(peer, net.world.tick + 5, Input(**extreme))
    net.run(0.5)
    assert net.server.listener.dropped == {"malformed_input": 1}
    assert peer.is_playing


def test_the_next_in_a_seat_inherits_no_shot_or_score():
    net, shooter, _, log = duel(Link.of(20))
    shooter.controls.weapon, shooter.controls.pitch = Weapon.IMPULSE, 8000
    shooter.controls.buttons = Button.FIRE
    net.run_until(lambda: log.of(EventKind.SHOT))
    shooter.on_server.tally.score, seat = 9, shooter.seat
    shooter.leave()
    net.run(0.1)
    heir = enter(net, "Cy")
    assert heir.seat == seat
    assert (heir.on_server.projectiles.count, heir.on_server.tally.score) == (0, 0)


@pytest.mark.parametrize("away_m", [5, 500])
def test_a_respawn_is_a_clean_cut_even_if_its_snapshot_is_lost(away_m):
    net = network()
    watcher, other = enter(net, link=Link.of(60)), enter(net, "Bo")
    net.server.game.move_to_team(other.session.member, 0)
    net.server.game.set_bots(4)
    net.run(0.1)
    spawn = other.on_server.pawn.body.position
    place(net, other, spawn.x + away_m, spawn.y)
    net.run(1)
    net.server.game.move_to_team(other.session.member, 0)
    lose_until = net.now + 2 * TICK_S
    net.taps.append(lambda datagram: datagram.is_up or datagram.time > lose_until)
    drawn = []
    for _ in range(100):
        net.run(0.01)
        drawn.append(watcher.scene.figures[other.seat].position)
    steps = sorted(dist(*pair) for pair in pairwise(drawn))
    assert steps[-1] == pytest.approx(away_m, abs=0.1)
    assert steps[-2] < 0.05
