"""What a projectile does on the shooter's screen and on the victim's, it does on the server."""

from math import dist

import pytest

from jetfall.netbench.links import Link
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, EventKind, Frame, Phase
from jetfall.shared.sim.math.angles import HALF_TURN
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support.scenarios import (
    UNPROTECTED,
    Corrections,
    ServerLog,
    aim_at,
    enter,
    network,
    place,
)

TUNING = UNPROTECTED | {f"{frame.name.lower()}.health": 20 for frame in Frame}
TUNING |= {"cannon.spread": 0, "cannon.spin_up": 0}


def duel(shooter_link, target_link, weapon, range_m, **tuning):
    net = network(tuning=TUNING | tuning)
    shooter, target = enter(net, link=shooter_link), enter(net, "Bo", target_link)
    place(net, shooter, 500, 400)
    place(net, target, 485, 400 + range_m)
    shooter.controls.weapon = weapon
    net.run(1)
    target.controls.forward = 1
    net.run(0.8)
    return net, shooter, target, ServerLog(net)


def lead_and_fire(shooter, target):
    """Once, at where the drawn target will be when the drawn round gets there."""

    def fire(peer, scene):
        drawn, speed = scene.figures[target.seat], scene.tuning.weapons[peer.controls.weapon].speed
        point = drawn.position
        for _ in range(4):
            flight_s = dist(point, scene.own.body.position) / speed
            point = drawn.position + drawn.velocity * flight_s
        aim_at(peer, scene, point + Vec3(0, 0, 1.2))
        peer.controls.buttons, peer.player = Button.FIRE, release

    def release(peer, scene):
        peer.controls.buttons = 0

    shooter.player = fire


def hits(log, target):
    return [hit for hit in log.of(EventKind.HIT) if hit.target == target.seat]


@pytest.mark.parametrize("weapon", [Weapon.IMPULSE, Weapon.CANNON])
@pytest.mark.parametrize("range_m", [10, 50, 120])
@pytest.mark.parametrize("rtt_ms", [1, 100, 400])
def test_a_round_that_leads_the_drawn_runner_hits(rtt_ms, range_m, weapon):
    net, shooter, target, log = duel(Link.of(rtt_ms), Link.of(30), weapon, range_m)
    corrections = Corrections(shooter)
    lead_and_fire(shooter, target)
    net.run(2.5)
    assert len(hits(log, target)) == 1
    assert max(corrections) == 0


@pytest.mark.parametrize(("cap_ticks", "lands"), [(0, False), (2, False), (8, True)])
def test_the_host_can_cap_the_compensation(cap_ticks, lands):
    tuning = {"match.projectile_rewind": cap_ticks}
    net, shooter, target, log = duel(Link.of(200), Link.of(30), Weapon.CANNON, 50, **tuning)
    lead_and_fire(shooter, target)
    net.run(2)
    assert bool(hits(log, target)) == lands


def test_a_close_hit_throws_its_shooter_just_as_the_screen_then_predicts():
    net, shooter, target, log = duel(Link.of(150), Link.of(30), Weapon.IMPULSE, 4)
    target.controls.forward = 0
    place(net, target, 500, 404)
    net.run(1)
    corrections = Corrections(shooter)
    lead_and_fire(shooter, target)
    net.run(2)
    assert hits(log, shooter)
    assert (corrections.pushes, max(corrections)) == (1, 0)


@pytest.mark.parametrize("dodges", [False, True])
def test_a_dodge_on_the_screen_is_a_dodge_on_the_server(dodges):
    net, shooter, target, log = duel(Link.of(100), Link.of(100), Weapon.IMPULSE, 100)
    nearest_m = []

    def watch(peer, scene):
        for missile in scene.missiles[: scene.missile_count]:
            nearest_m.append(dist(missile.position, scene.own.body.position + Vec3(0, 0, 1.2)))
            if dodges and nearest_m[-1] < 36:  # under 0.4 s before it would strike
                peer.controls.yaw = HALF_TURN

    target.player = watch
    lead_and_fire(shooter, target)
    net.run(2)
    struck = [blast for blast in log.of(EventKind.BLAST) if blast.target == target.seat]
    assert bool(struck) != dodges
    assert nearest_m[0] > 90  # it is first drawn near its muzzle
    assert (min(nearest_m) > 2.5) if dodges else (min(nearest_m) < 95 * TICK_S / 2 + 1)


def test_a_round_fired_before_its_shooter_could_see_its_own_death_still_flies():
    net, shooter, target, log = duel(Link.of(200), Link.of(30), Weapon.IMPULSE, 50)
    lead_and_fire(shooter, target)
    player = shooter.on_server
    player.pawn.alive, player.died_tick = False, net.world.tick
    player.pawn.respawn_tick = net.world.tick + 100
    net.run(2)
    assert hits(log, target)


def test_a_round_of_the_warm_up_does_not_fly_on_into_the_match():
    net = network(tuning={"match.warm_up": 3}, fixed_duration=False)
    peer = enter(net, link=Link.of(60))
    peer.controls.pitch, peer.controls.buttons = 8000, Button.FIRE
    net.run_until(lambda: peer.scene.missile_count)
    peer.controls.buttons = 0
    net.run_until(lambda: peer.scene.standing.phase == Phase.PLAYING)
    assert (
        peer.scene.missile_count == peer.core.match_client.replica.confirmed_projectiles.count == 0
    )
