"""Each weapon's state machine, and the flight of its projectiles."""

import math
from itertools import pairwise

import pytest
from pytest import approx

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, EventKind, Frame
from jetfall.shared.sim.tuning_vars import TUNING_VARS
from jetfall.shared.sim.weapons.definitions import Weapon
from tests.support import arenas
from tests.unit.shared.sim.helpers import Game, M, angle, armed, size, ticks

THROWN = [Weapon.IMPULSE, Weapon.CANNON, Weapon.GRENADE, Weapon.MORTAR]


def firing_ticks(game):
    return [event.tick for event in game.events(EventKind.SHOT) + game.events(EventKind.BEAM)]


def fire_once(game, shooter, **fields):
    shooter.hold(Button.FIRE, **fields)
    game.run_until(lambda: shooter.tally.shots)
    shooter.hold()
    return game.events(EventKind.SHOT)[0]


@pytest.mark.parametrize(("weapon", "cycle_s"), list(enumerate((1.75, 0.15, 1, 2.5, 0.9, 2.8))))
@pytest.mark.parametrize("mashing", [False, True])
def test_a_weapon_never_fires_faster_than_its_cycle(weapon, cycle_s, mashing):
    game, shooter = armed(weapon)
    shooter.hold(Button.FIRE, pitch=angle(45))
    game.run(ticks(0.6))
    for count in range(ticks(8)):
        shooter.hold(0 if mashing and count % 3 == 0 else Button.FIRE)
        game.step()
    fired = firing_ticks(game)
    gaps = {later - earlier for earlier, later in pairwise(fired)}
    assert min(gaps) >= ticks(cycle_s) if mashing else gaps == {ticks(cycle_s)}


@pytest.mark.parametrize(
    ("frame", "weapon", "rounds"),
    [
        *((frame, Weapon.IMPULSE, 15) for frame in Frame),
        *((frame, Weapon.CANNON, rounds) for frame, rounds in enumerate((100, 150, 200))),
        *((frame, Weapon.GRENADE, rounds) for frame, rounds in enumerate((10, 12, 15))),
        (Frame.BULWARK, Weapon.MORTAR, 10),
    ],
)
def test_a_weapon_fires_its_load_and_then_stops(frame, weapon, rounds):
    game = Game()
    shooter = game.join(frame=frame, weapon=weapon).hold(Button.FIRE, pitch=angle(45))
    game.run(ticks(45))
    assert (len(firing_ticks(game)), shooter.arms.ammo[weapon]) == (rounds, 0)


def test_the_cannon_spins_up_for_half_a_second_and_runs_down_again():
    game, shooter = armed(Weapon.CANNON)
    for _ in range(2):
        before = shooter.hold(Button.FIRE).tally.shots
        assert game.run_until(lambda: shooter.tally.shots > before) == ticks(0.5) + 1  # noqa: B023
        shooter.hold()
        game.run(ticks(0.5))


def test_a_switch_takes_half_a_second():
    game, shooter = armed(Weapon.IMPULSE)
    shooter.hold(Button.FIRE, weapon=Weapon.LANCE)
    assert game.run_until(lambda: shooter.tally.shots) == ticks(0.5) + 1
    assert game.events(EventKind.BEAM)[0].detail == Weapon.LANCE


def test_switching_away_and_back_does_not_shorten_a_cycle():
    game, shooter = armed(Weapon.IMPULSE)
    shooter.tap(Button.FIRE)
    shooter.tap(0, weapon=Weapon.CANNON)
    shooter.hold(Button.FIRE, weapon=Weapon.IMPULSE)
    game.run(ticks(2))
    first, second = firing_ticks(game)
    assert second - first == ticks(1.75)


def test_a_weapon_that_is_not_carried_cannot_be_drawn():
    _, shooter = armed(Weapon.IMPULSE)
    shooter.tap(0, weapon=Weapon.MORTAR)
    assert shooter.arms.weapon == Weapon.IMPULSE


def test_the_fastest_weapon_with_the_longest_life_loses_no_round():
    life_s, cycle_s = TUNING_VARS["cannon.lifetime"].high, TUNING_VARS["cannon.cycle"].low
    tuning = {"cannon.lifetime": life_s, "cannon.cycle": cycle_s, "cannon.speed": 10}
    game, shooter = armed(Weapon.CANNON, tuning=tuning | {"strider.ammo_cannon": 999})
    shooter.hold(Button.FIRE, pitch=angle(45))
    game.run(ticks(30))
    assert shooter.projectiles.count == approx(ticks(life_s) / ticks(cycle_s), abs=1)
    assert game.world.tick - shooter.projectiles.items[0].born_tick >= ticks(life_s) - ticks(
        cycle_s
    )


@pytest.mark.parametrize(
    ("weapon", "speed", "inherit", "gravity"),
    list(zip(THROWN, (95, 750, 75, 76), (0.75, 1, 0.85, 0.5), (0, 0, 18.6, 10.8), strict=True)),
)
def test_a_projectile_has_its_speed_its_share_of_the_shooters_and_its_arc(
    weapon, speed, inherit, gravity
):
    game, shooter = armed(weapon, tuning={"cannon.spread": 0, "cannon.spin_up": 0})
    shooter.put(M, M, 200, velocity=(0, 40, 26.9 * TICK_S))
    launch = fire_once(game, shooter)
    assert launch.vector == approx((speed, 40 * inherit, 0), abs=0.04)
    game.run(49)
    travel = shooter.projectiles.items[0].position - launch.position
    assert travel == approx((speed * 1.6, 40 * inherit * 1.6, -gravity * 1.6**2 / 2), abs=0.1)


@pytest.mark.parametrize(("weapon", "life_s"), [(Weapon.IMPULSE, 5), (Weapon.CANNON, 2)])
def test_a_projectile_into_the_sky_lasts_its_lifetime(weapon, life_s):
    game, shooter = armed(weapon)
    fire_once(game, shooter, pitch=angle(80))
    assert game.run_until(lambda: not shooter.projectiles.count) * TICK_S == approx(
        life_s, abs=0.05
    )


def cannon_angles(seat, tick):
    game = Game(tick=tick - seat)
    shooter = [game.join(weapon=Weapon.CANNON) for _ in range(seat + 1)][-1]
    shooter.hold(Button.FIRE, pitch=angle(0))
    game.run(ticks(17))
    shots = [event.vector for event in game.events(EventKind.SHOT)]
    return [math.degrees(math.atan2(part, shot.x)) for shot in shots for part in shot[1:]]


def test_cannon_spread_fills_1_1_degrees_either_side():
    angles = cannon_angles(0, 1000)
    for axis in (angles[::2], angles[1::2]):
        assert -1.11 < min(axis) < -1 and 1 < max(axis) < 1.11
        assert sum(axis) / len(axis) == approx(0, abs=0.2)


def test_spread_derives_from_the_seat_and_the_tick():
    assert cannon_angles(0, 1000) == cannon_angles(0, 1000)
    assert cannon_angles(1, 1000) != cannon_angles(0, 1000) != cannon_angles(0, 1001)


@pytest.mark.parametrize(
    ("weapon", "kept", "arming_s"), [(Weapon.GRENADE, 0.3, 0.65), (Weapon.MORTAR, 0.15, 1.5)]
)
def test_an_unarmed_shell_bounces_and_an_armed_one_bursts_on_contact(weapon, kept, arming_s):
    game, shooter = armed(weapon, arenas.flat(arenas.box(M + 8, M, 1, 50, 50)))
    launch = fire_once(game, shooter)
    shell = shooter.projectiles.items[0]
    game.run_until(lambda: shell.velocity.x < 0)
    assert shell.velocity.x == approx(-launch.vector.x * kept)
    game.run_until(lambda: not shooter.projectiles.count)
    (blast,) = game.events(EventKind.BLAST)
    assert 0 <= (blast.tick - launch.tick) * TICK_S - arming_s + TICK_S < 0.3
    assert blast.position.z == approx(0, abs=0.02)


def test_an_armed_grenade_flies_on_until_it_meets_something():
    game, shooter = armed(Weapon.GRENADE)
    fire_once(game, shooter, pitch=angle(45))
    game.run_until(lambda: not shooter.projectiles.count)
    reach = size(game.events(EventKind.BLAST)[0].position - Vec3(M, M, 0))
    assert reach == approx(75**2 / 18.6 + 2, abs=0.5)
