"""The Lance, the Shock Lance, and the history that they are judged against."""

import pytest
from pytest import approx

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS, TICK_S
from jetfall.shared.sim.enums import NOBODY, Button, EventKind
from jetfall.shared.sim.match import Seat, Vacate
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support import arenas
from tests.unit.shared.sim.helpers import FLAT, M, angle, armed, ticks

CHEST = Vec3(0, 0, 1.2)


def duel(weapon, range_m, arena=FLAT, tuning=None):
    game, shooter = armed(weapon, arena, {"strider.health": 5} | (tuning or {}))
    victim = game.join(M + range_m, team=1, weapon=weapon).hold(yaw=angle(180))
    game.run(MAX_REWIND_TICKS + 1)
    return game, shooter, victim


def lag(seconds):
    return round(seconds / TICK_S * SUBTICKS)


@pytest.mark.parametrize("charge", [1, 0.5])
@pytest.mark.parametrize(("height", "bonus"), [(1.2, 1), (2.1, 1.3)])
def test_the_lance_empties_the_tank_and_damages_by_its_square(charge, height, bonus):
    _, shooter, victim = duel(Weapon.LANCE, 100)
    shooter.body.energy = 60 * charge - 8 * TICK_S
    shooter.shoot((M + 100, M, height))
    assert 5 - victim.health == approx(0.4 * 1.1 * charge**2 * bonus, abs=1e-3)
    assert shooter.energy == 0


@pytest.mark.parametrize(
    ("weapon", "range_m", "hits"),
    [(Weapon.LANCE, 999, 1), (Weapon.LANCE, 1002, 0), (Weapon.SHOCK, 16, 1), (Weapon.SHOCK, 17, 0)],
)
def test_a_hitscan_shot_has_its_reach(weapon, range_m, hits):
    _, shooter, victim = duel(weapon, 50)
    shooter.put(10, M)
    victim.put(10 + range_m, M)
    shooter.shoot(victim.position + CHEST)
    assert shooter.tally.hits == hits


def test_a_hitscan_shot_stops_at_a_wall():
    game, shooter, victim = duel(Weapon.LANCE, 50, arenas.flat(arenas.box(M + 20, M, 0.1, 9, 9)))
    shooter.shoot(victim.position + CHEST)
    (beam,) = game.events(EventKind.BEAM)
    assert (beam.target, beam.vector.x) == (NOBODY, approx(M + 19.95, abs=0.02))


def test_a_hitscan_shot_stops_at_the_nearest_player():
    game, shooter, far = duel(Weapon.LANCE, 50)
    near = game.join(M + 30, team=1)
    shooter.shoot(far.position + CHEST)
    assert [hit.target for hit in game.events(EventKind.HIT)] == [near.seat]


@pytest.mark.parametrize(("facing", "bonus"), [(180, 1), (90, 1), (0, 3), (-40, 3)])
def test_the_shock_lance_kicks_and_triples_from_behind(facing, bonus):
    _, shooter, victim = duel(Weapon.SHOCK, 10)
    victim.hold(yaw=angle(facing))
    shooter.shoot(victim.position + CHEST)
    assert 5 - victim.health == approx(0.45 * bonus, abs=1e-3)
    assert (victim.speed, shooter.energy) == approx((1800 / 90, 45), abs=0.01)


def test_the_shock_lance_needs_its_energy_but_a_miss_costs_none():
    game, shooter, _ = duel(Weapon.SHOCK, 30)
    shooter.body.energy = 14
    shooter.hold(Button.FIRE)
    assert game.run_until(lambda: shooter.tally.shots) == 4
    assert shooter.energy >= 15


def shoot_at_the_past(weapon, speed, ago_s, lag_compensation=True, projectile_rewind=16):
    """Returns whether a shot at where a crossing target was `ago_s` before hits."""
    game, shooter, victim = duel(
        weapon, 10, tuning={"cannon.spin_up": 0, "match.projectile_rewind": projectile_rewind}
    )
    game.world.lag_compensation = lag_compensation
    victim.put(M + 10, M - speed * (20 * TICK_S - ago_s), velocity=(0, speed, 0))
    victim.hold(Button.JUMP).body.jump_held = True
    game.run(19)
    shooter.shoot(Vec3(M + 10, M, 0) + CHEST, view_lag=lag(ago_s))
    game.run(ticks(0.3))
    return shooter.tally.hits == 1


@pytest.mark.parametrize("weapon", [Weapon.LANCE, Weapon.SHOCK])
def test_a_shot_at_where_a_15_m_s_target_stood_190_ms_ago_lands_only_with_lag_compensation(weapon):
    assert shoot_at_the_past(weapon, 15, 0.19)
    assert not shoot_at_the_past(weapon, 15, 0.19, lag_compensation=False)


@pytest.mark.parametrize("weapon", [Weapon.IMPULSE, Weapon.CANNON])
def test_with_no_projectile_rewind_only_a_still_target_is_hit(weapon):
    assert shoot_at_the_past(weapon, 0, 0.19, projectile_rewind=0)
    assert not shoot_at_the_past(weapon, 15, 0.19, projectile_rewind=0)


@pytest.mark.parametrize("ago_ticks", [0.5, 4.25, 5.5, 15.75, 16])
def test_a_shot_at_a_75_m_s_target_between_ticks_hits(ago_ticks):
    assert shoot_at_the_past(Weapon.LANCE, 75, ago_ticks * TICK_S)


def test_rewind_goes_back_no_more_than_16_ticks():
    assert not shoot_at_the_past(Weapon.LANCE, 75, 17 * TICK_S)


def respawn(game, victim):
    victim.pawn.alive = False


def change_occupant(game, victim):
    game.apply(Vacate(victim.seat))
    game.apply(Seat(victim.seat, 1))


@pytest.mark.parametrize(
    ("between", "hits"), [(lambda *_: None, 1), (respawn, 0), (change_occupant, 0)]
)
def test_history_belongs_to_one_life(between, hits):
    game, shooter, victim = duel(Weapon.LANCE, 50)
    seen = victim.position + CHEST
    between(game, victim)
    game.run(3)
    assert victim.alive
    shooter.shoot(seen, view_lag=lag(0.19))
    assert shooter.tally.hits == hits


@pytest.mark.parametrize(
    ("dead_ticks", "claimed_ticks", "hits"), [(3, 6, 1), (7, 6, 0), (MAX_REWIND_TICKS + 1, 60, 0)]
)
def test_a_hitscan_shot_fired_before_its_owner_saw_its_own_death_still_counts(
    dead_ticks, claimed_ticks, hits
):
    game, shooter, victim = duel(Weapon.LANCE, 50)
    shooter.pawn.health = 0.1
    victim.shoot(shooter.position + CHEST)
    assert not shooter.alive
    game.run(dead_ticks - 1)
    claim = {"view_lag": claimed_ticks * SUBTICKS, "has_muzzle": True, "muzzle": shooter.eye}
    shooter.shoot(victim.position + CHEST, **claim)
    assert shooter.tally.hits == hits


@pytest.mark.parametrize(("off_m", "believed"), [(0.2, True), (3, False), (float("nan"), False)])
def test_a_claimed_muzzle_counts_only_near_the_true_one(off_m, believed):
    game, shooter, _ = duel(Weapon.LANCE, 50)
    claim = shooter.eye + Vec3(0, off_m, 0)
    shooter.tap(Button.FIRE, has_muzzle=True, muzzle=claim)
    assert game.events(EventKind.BEAM)[0].position == approx(claim if believed else shooter.eye)
