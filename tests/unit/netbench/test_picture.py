"""The measures of what a player sees pass on a true picture, and fail on a false one."""

from random import Random

import numpy as np
import pytest

from jetfall.netbench.clients.fighter_aim import aim_at, dodge_direction
from jetfall.netbench.links import Link
from jetfall.netbench.metrics.collector import MetricsCollector
from jetfall.netbench.metrics.drawn_shots import passes_within
from jetfall.netbench.metrics.ground_truth import GroundTruth, GroundTruthRecorder
from jetfall.netbench.metrics.summary import client_metrics
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, Frame
from jetfall.shared.sim.math.angles import QUARTER_TURN, pitch_of, yaw_of
from jetfall.shared.sim.physics.collision import BodySize
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import ChooseLoadout
from tests.support.arenas import MIDDLE_M
from tests.support.scenarios import network, place

UNCOMPENSATED = {"match.projectile_rewind": 0}
HARMLESS = {
    "match.warm_up": 0,
    "match.protection": 0,
    "cannon.spread": 0,
    **{f"{weapon.name.lower()}.damage": 0.001 for weapon in Weapon},
    **{f"{name}.kick": 0 for name in ("impulse", "grenade", "mortar")},
}
RANGES_M = {Weapon.IMPULSE: 80, Weapon.CANNON: 80, Weapon.GRENADE: 80, Weapon.MORTAR: 140}


class Duel:
    """One client fires at another, on level ground, with the aim of netbench's fighters."""

    def __init__(self, weapon=Weapon.IMPULSE, distance_m=80, rtt_ms=100, fps=0, tuning=None):
        self.net = net = network(tuning=HARMLESS | (tuning or {}))
        truth = GroundTruth()
        GroundTruthRecorder(net.server, truth)
        self.collector = MetricsCollector(net.scheduler, truth)
        self.shooter, self.target = peers = [net.join(name, Link.of(rtt_ms)) for name in "AB"]
        self.aim_error, self.height_share = Vec3(0.0, 0.0, 0.0), 0.5
        net.run_until(lambda: all(peer.is_playing for peer in peers))
        frame = Frame.BULWARK if weapon == Weapon.MORTAR else Frame.STRIDER
        self.shooter.core.send(ChooseLoadout(int(frame), 1 << weapon))
        self.shooter.controls.weapon, self.target.controls.yaw = weapon, QUARTER_TURN
        net.run(0.5)
        self.shooter.on_server.pawn.alive = False  # to spawn again, with that loadout
        net.run(0.5)
        place(net, self.shooter, MIDDLE_M - distance_m, MIDDLE_M)
        place(net, self.target, MIDDLE_M, MIDDLE_M)
        net.run(2)
        for peer in peers:
            self.collector.follow(peer, fps)

    def run_across(self):
        place(self.net, self.target, MIDDLE_M, MIDDLE_M - 60)
        self.target.controls.forward = 1
        self.net.run(1)

    def fire(self, seconds=6):
        self.shooter.player = self._shoot
        self.net.run(seconds)
        self.shooter.player, self.shooter.controls.buttons = None, 0
        return self.metrics(after_s=6)

    def metrics(self, after_s):
        self.net.run(after_s)
        return client_metrics(self.collector)

    def _shoot(self, peer, scene):
        target, eye = scene.figures[self.target.seat], eye_of(scene.own.body, scene.tuning)
        aim, _ = aim_at(scene, peer.core.match_client.arena, target, eye, 0.5, self.height_share)
        aim += self.aim_error
        peer.controls.yaw, peer.controls.pitch = yaw_of(aim), pitch_of(aim)
        peer.controls.buttons = Button.FIRE * target.shown


def misdraw(peer, seat, offset):
    def shift(_, scene):
        scene.figures[seat].position += offset

    peer.watchers.insert(0, shift)


@pytest.mark.parametrize("fps", [0, 60])
@pytest.mark.parametrize("weapon", RANGES_M)
def test_every_shot_at_a_standing_target_is_a_sample_and_agrees(weapon, fps):
    duel = Duel(weapon, RANGES_M[weapon], fps=fps)
    metrics, name = duel.fire(), weapon.name.lower()
    shots = duel.shooter.on_server.tally.shots
    assert metrics[f"projectile_samples_{name}"] == metrics["projectile_samples"] == shots > 1
    assert metrics[f"projectile_agreement_{name}"] == 1
    assert (metrics["phantom_hit_share"], metrics["phantom_hit_samples"]) == (0, shots)
    assert metrics["dodged_hit_share"] == (None if weapon == Weapon.CANNON else 0)


def test_a_bullet_that_hits_before_it_is_first_drawn_is_a_sample():
    duel = Duel(Weapon.CANNON, distance_m=5)
    assert duel.fire(2)["projectile_samples"] == duel.shooter.on_server.tally.shots > 5


@pytest.mark.parametrize("fps", [0, 60])
@pytest.mark.parametrize("weapon", [Weapon.IMPULSE, Weapon.CANNON])
def test_without_compensation_a_runner_is_hit_on_the_screen_alone(weapon, fps):
    duel = Duel(weapon, fps=fps, tuning=UNCOMPENSATED | {"impulse.radius": 1})
    duel.run_across()
    metrics = duel.fire()
    assert metrics["projectile_samples"] == duel.shooter.on_server.tally.shots > 2
    assert metrics["projectile_agreement"] == 0
    assert metrics["projectiles_missed"] == metrics["projectile_samples"]


@pytest.mark.parametrize(("beside_m", "is_sample"), [(3.5, True), (5.5, False)])
def test_a_burst_is_a_sample_within_half_its_radius(beside_m, is_sample):
    duel = Duel()
    duel.height_share, duel.aim_error = 1.0, Vec3(0.0, beside_m, 0.0)
    metrics = duel.fire()
    assert duel.shooter.on_server.tally.hits > 2
    assert metrics["projectile_agreement"] == (1 if is_sample else None)
    assert metrics["phantom_hit_samples"] == 0


def test_a_grenade_that_passes_through_unarmed_is_no_sample():
    metrics = Duel(Weapon.GRENADE, distance_m=10).fire(3)
    assert metrics["client_shots"] > 2
    assert metrics["projectile_samples"] == 0


def test_a_hit_on_a_protected_enemy_agrees():
    duel = Duel(tuning={"match.protection": 30})
    assert duel.fire()["projectile_agreement"] == 1
    assert duel.shooter.on_server.tally.damage == 0


@pytest.mark.parametrize(
    ("dying", "key", "agreement"),
    [("target", "projectile_dead_targets", None), ("shooter", "projectiles_shooter_dead", 0)],
)
def test_a_dead_target_is_left_out_and_a_dead_shooter_is_not(dying, key, agreement):
    duel = Duel(distance_m=6, rtt_ms=300)
    duel.net.run(0.2)
    pawn = getattr(duel, dying).on_server.pawn
    pawn.alive, pawn.respawn_tick = False, duel.net.world.tick + 1000
    metrics = duel.fire(0.1)
    assert (metrics[key], metrics["projectile_agreement"]) == (1, agreement)


@pytest.mark.parametrize("weapon", [Weapon.IMPULSE, Weapon.CANNON])
@pytest.mark.parametrize(("error_m", "share"), [(1.4, 0), (1.8, 1)])
def test_a_hit_is_a_phantom_if_it_missed_the_drawn_body_by_over_a_metre(weapon, error_m, share):
    duel = Duel(weapon)
    misdraw(duel.shooter, duel.target.seat, Vec3(0.0, error_m, 0.0))
    duel.aim_error = Vec3(0.0, -error_m, 0.0)
    assert duel.fire()["phantom_hit_share"] == share


@pytest.mark.parametrize(
    ("distance_m", "error_m", "share"), [(80, 1.9, 0), (80, 2.3, 1), (50, 2.3, None)]
)
def test_a_hit_from_afar_is_dodged_if_the_victim_saw_it_miss(distance_m, error_m, share):
    duel = Duel(distance_m=distance_m)
    misdraw(duel.target, duel.target.seat, Vec3(0.0, error_m, 0.0))
    assert duel.fire()["dodged_hit_share"] == share


@pytest.mark.parametrize("distance_m", [80, 81, 82])
def test_a_shot_that_is_drawn_faster_than_its_velocity_is_followed_to_the_victim(distance_m):
    def understate(_, scene):
        for missile in scene.missiles[: scene.missile_count]:
            missile.velocity *= 0.1

    duel = Duel(distance_m=distance_m)
    duel.target.watchers.insert(0, understate)
    assert duel.fire()["dodged_hit_share"] == 0


def test_the_lance_is_counted_by_itself_and_among_all_rays():
    duel = Duel(Weapon.LANCE)
    duel.run_across()
    metrics = duel.fire()
    assert metrics["hit_samples_lance"] == metrics["hit_samples"] > 3
    assert (metrics["hit_agreement_lance"], metrics["phantom_hit_share"]) == (1, 0)


@pytest.mark.parametrize("fps", [0, 60])
def test_picture_age_is_the_time_between_two_screens_showing_one_place(fps):
    duel = Duel(fps=fps)
    duel.run_across()
    seat, seen = duel.target.seat, {duel.target: [], duel.shooter: []}
    for peer, places in seen.items():
        peer.watchers.append(
            lambda _, drawn, to=places: to.append((drawn.figures[seat].position.y, duel.net.now))
        )
    reported_ms = duel.metrics(after_s=4)["picture_age_ms"]
    own_s, other_s = (np.interp(MIDDLE_M - 20, *np.array(places).T) for places in seen.values())
    assert 100 < reported_ms == pytest.approx((other_s - own_s) * 1000, abs=5)


@pytest.mark.parametrize("fps", [0, 60])
def test_a_steady_run_has_no_jump_and_a_frozen_picture_has(fps):
    duel = Duel(fps=fps, tuning={"strider.run_speed": 25})
    duel.run_across()
    before = duel.collector.totals.jumps  # being placed was one
    duel.net.run(1)
    assert duel.collector.totals.jumps == before
    duel.shooter.stall(1.0, up=False)
    metrics = duel.metrics(after_s=0.9)
    assert duel.collector.totals.jumps == before + 1
    assert metrics["remote_jump_p99_m"] >= 0.95 * 25 * (1 / fps if fps else TICK_S)
    assert metrics["frozen_frame_share"] > 0


def test_a_fighter_dodges_across_some_shots_that_come_at_it():
    duel, courses = Duel(), []
    duel.target.watchers.append(
        lambda _, drawn: courses.extend(dodge_direction(drawn, seed) for seed in range(8))
    )
    duel.fire(2)
    dodges = [course for course in courses if any(course)]
    assert dodges
    assert all(abs(course.y) > 0.99 for course in dodges)


def test_the_gap_to_a_body_is_round_at_its_rim():
    rng, size = Random(1), BodySize(0.6, 2.3)
    for _ in range(300):
        start, end = (np.array([rng.uniform(-4, 4) for _ in "xyz"]) for _ in range(2))
        x, y, z = np.linspace(start, end, 2000).T
        gap_m = np.hypot(np.maximum(0, np.hypot(x, y) - 0.6), z - z.clip(0, 2.3)).min()
        if abs(gap_m - 1) > 0.01:
            assert passes_within(Vec3(*start), Vec3(*end - start), size, 1.0) == (gap_m < 1)
