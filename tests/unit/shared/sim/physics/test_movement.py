"""Running, gliding, falling and impacts on open terrain."""

import math

import pytest
from pytest import approx

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import CEILING_M, TICK_S
from jetfall.shared.sim.enums import Button, EventKind, Frame
from jetfall.shared.sim.weapons.definitions import IMPACT
from tests.support import arenas
from tests.unit.shared.sim.helpers import GRAVITY, M, alone, angle, ticks

HILLS = arenas.shaped(arenas.hills)


def glide(actor):
    actor.body.jump_held = True
    return actor.hold(Button.JUMP)


def direction(degrees):
    return Vec3(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), 0)


def energy_of(actor):
    return actor.speed**2 / 2 + GRAVITY * actor.position.z


@pytest.mark.parametrize(
    ("frame", "health", "energy", "forward", "side", "jump"),
    [
        (Frame.STRIDER, 0.66, 60, 15, 13, 8.3),
        (Frame.RANGER, 1.1, 80, 12, 10, 8.5),
        (Frame.BULWARK, 1.32, 110, 7.5, 5, 8.3),
    ],
)
def test_each_frame_has_its_documented_values(frame, health, energy, forward, side, jump):
    game, runner = alone(frame=frame)
    assert (runner.health, runner.energy) == approx((health, energy), abs=1e-3)
    for keys, velocity in {(1, 0): (forward, 0), (-1, 0): (-side, 0), (0, 1): (0, -side)}.items():
        runner.hold(forward=keys[0], right=keys[1])
        game.run(ticks(1))
        assert runner.velocity == approx((*velocity, 0), abs=0.01)
    runner.hold(Button.JUMP)
    apex = max(game.watch(ticks(1), lambda: runner.position.z))
    assert apex == approx(jump**2 / (2 * GRAVITY), abs=0.03)


def test_a_runner_with_no_input_brakes_and_then_holds_a_slope():
    game, runner = alone(arenas.slope(40))
    runner.hold(forward=-1)
    game.run(ticks(1))
    runner.hold(forward=0)
    assert game.run_until(lambda: runner.speed < 0.01) == approx(ticks(13 / 55), abs=1)
    rest = runner.position
    game.run(ticks(10))
    assert runner.position == approx(rest, abs=0.01)


def test_a_strider_gains_80_m_on_a_45_degree_flank_in_about_8_s():
    game, runner = alone(arenas.slope(45))
    runner.hold(forward=1)
    assert game.run_until(lambda: runner.position.z >= 80) * TICK_S == approx(8, abs=0.5)


@pytest.mark.parametrize(("degrees", "climbs"), [(55, True), (63, True), (64, False), (80, False)])
def test_slopes_up_to_63_degrees_are_runnable(degrees, climbs):
    game, runner = alone(arenas.slope(degrees))
    runner.hold(forward=1)
    game.run(ticks(2))
    assert runner.position.z > 20 if climbs else runner.position.z < -20


@pytest.mark.parametrize("frame", Frame)
def test_a_runner_on_hills_is_grounded_in_every_tick(frame):
    game, runner = alone(HILLS, frame)
    for degrees in [*range(0, 360, 45), *range(7, 360, 23)]:
        runner.put(M, M).hold(forward=1, yaw=angle(degrees))
        assert all(game.watch(ticks(25), lambda: runner.grounded)), degrees


@pytest.mark.parametrize("grade", [0.7, -0.7])
@pytest.mark.parametrize("degrees", [0, 1, 20, 90])
def test_a_runner_keeps_footing_and_pace_on_a_sharp_ridge_or_gully(grade, degrees):
    game, runner = alone(arenas.shaped(lambda x, y: abs(y - M) * grade), y=M - degrees / 5)
    runner.hold(forward=1, yaw=angle(degrees))
    assert all(game.watch(ticks(4), lambda: runner.grounded))
    assert runner.speed == approx(15, abs=0.5)


def test_a_glide_on_level_ground_has_no_friction_and_no_steering():
    game, glider = alone()
    glide(glider.put(200, M, velocity=(40, 0, 0))).hold(Button.JUMP, forward=-1, right=1)
    assert all(game.watch(ticks(10), lambda: glider.grounded))
    assert glider.velocity == (40, 0, 0)


@pytest.mark.parametrize("speed", [20, 28, 31, 35, 60])
def test_hopping_on_level_ground_gains_no_speed(speed):
    game, actor = alone()
    actor.put(100, M, velocity=(speed, 0, 0))
    hops = 0
    for _ in range(ticks(10)):
        lands = actor.body.grounded and actor.body.jump_held
        if lands:  # let go for a tick in the air would do the same, without the braking
            actor.body.jump_held, hops = False, hops + 1
        actor.hold(Button.JUMP)
        game.run(1)
    assert hops > 10
    assert math.hypot(*actor.body.velocity[:2]) < speed + 0.5


def test_a_fall_onto_a_slope_turns_into_speed_along_it():
    game, glider = alone(arenas.slope(45))
    glide(glider.put(M, M, 0.2, velocity=(0, 0, -40)))
    game.run(1)
    assert glider.velocity == approx((-20.4, 0, -20.4), abs=0.1)


def energy_kept(degrees, depth_m, start_speed, slant_degrees=0):
    """The least and greatest energy over one valley, as shares of that at the start."""
    start = Vec3(M + 1.3, M + 2.9, 0) - direction(degrees) * 170
    game, glider = alone(arenas.valley(degrees, depth_m))
    glide(glider.put(start.x, start.y))
    game.run(1)
    glider.body.velocity += direction(degrees + slant_degrees) * start_speed
    first, shares = energy_of(glider), []
    while arenas.toward(degrees, *glider.position[:2]) < 130:
        game.step()
        shares.append(energy_of(glider) / first)
        assert len(shares) < ticks(30)
    assert not game.events(EventKind.HIT)
    return min(shares), max(shares)


@pytest.mark.parametrize("degrees", range(0, 360, 15))
def test_a_glide_over_a_smooth_valley_keeps_its_energy_within_5_percent(degrees):
    for run in [(30, 0), (60, 0), (70, 5), (40, 20), (60, 15, 40)]:
        assert energy_kept(degrees, *run) == approx((1, 1), abs=0.05), run


@pytest.mark.parametrize("degrees", [0, 30, 45, 135])
def test_a_glide_over_a_smooth_valley_never_flickers_off_the_ground(degrees):
    start = Vec3(M, M + 1, 0) - direction(degrees) * 150
    game, glider = alone(arenas.valley(degrees), x=start.x, y=start.y)
    glide(glider)
    trail = "".join(game.watch(ticks(9), lambda: "_" if glider.grounded else "^"))
    assert "_^_" not in trail  # a true hop off a crease lasts longer
    assert trail.count("_") > 0.95 * len(trail)


def test_a_fast_glide_takes_off_from_a_crest():
    game, glider = alone(arenas.valley(), x=M - 20)
    glide(glider).body.velocity = Vec3(95, 0, 0)
    game.run_until(lambda: glider.position.x > M + 200)
    assert not any(game.watch(ticks(1), lambda: glider.grounded))


@pytest.mark.parametrize(("degrees", "kept"), [(5, 1), (14, 1), (20, math.cos(math.radians(20)))])
def test_only_a_crease_over_15_degrees_costs_speed(degrees, kept):
    grade = math.tan(math.radians(degrees))
    game, glider = alone(arenas.shaped(lambda x, y: (x - M + abs(x - M)) / 2 * grade))
    glide(glider.put(M - 20, M, velocity=(60, 0, 0)))
    game.run(ticks(0.6))
    assert math.sqrt(2 * energy_of(glider)) == approx(60 * kept, rel=0.005)


def test_even_a_sharp_crease_at_top_speed_does_not_hurt():
    game, glider = alone(arenas.shaped(lambda x, y: (x - M + abs(x - M)) / 2))
    glide(glider.put(M - 100, M, velocity=(150, 0, 0)))
    game.run(ticks(1.5))
    assert glider.position.z > 30
    assert not game.events(EventKind.HIT)


def test_air_has_gravity_but_no_drag_and_no_control():
    game, flier = alone()
    flier.put(200, M, 500, velocity=(70, 0, 0)).hold(forward=-1, right=1)
    game.run(50)
    assert flier.velocity[:2] == (70, 0)
    assert flier.position.z == approx(500 - GRAVITY * 1.6**2 / 2, abs=0.1)


@pytest.mark.parametrize(("frame", "decay"), list(enumerate((0.35, 0.23, 0.18))))
def test_upward_speed_above_21_decays(frame, decay):
    game, flier = alone(frame=frame)
    flier.put(M, M, 100, velocity=(0, 0, 41))
    game.run(1)
    assert flier.velocity.z == approx(41 - (GRAVITY + 20 * decay) * TICK_S, abs=0.01)


@pytest.mark.parametrize("tuning", [{}, {"movement.rise_decay_above": 150}])
def test_upward_speed_is_capped_at_52(tuning):
    game, flier = alone(tuning=tuning | {"strider.rise_decay": 0})
    flier.put(M, M, 100, velocity=(0, 0, 90)).hold(Button.JET)
    assert game.watch(5, lambda: flier.velocity.z) == [52] * 5


def test_total_speed_is_capped_at_150():
    game, flier = alone()
    flier.put(100, M, 3000, velocity=(100, 0, 0))
    assert max(game.watch(ticks(8), lambda: flier.speed)) == approx(150, abs=0.01)


def test_the_edges_and_the_ceiling_hold_a_body_in():
    game, flier = alone(tuning={"movement.gravity": 1})
    flier.put(30, arenas.SIZE_M - 30, CEILING_M - 10, velocity=(-90, 90, 50))
    game.run(ticks(0.5))
    assert flier.position == approx((2, arenas.SIZE_M - 2, CEILING_M), abs=0.1)


@pytest.mark.parametrize(("frame", "rate"), list(enumerate((0.0022, 0.0023, 0.003))))
@pytest.mark.parametrize(
    ("air_ticks", "speed", "hurts"), [(8, 46, True), (7, 100, False), (15, 44, False)]
)
def test_an_impact_needs_8_airborne_ticks_and_45_m_s(frame, rate, air_ticks, speed, hurts):
    game, faller = alone(frame=frame)
    faller.put(M, M, 0.5, velocity=(60, 0, -speed)).body.air_ticks = air_ticks
    game.run(3)
    hits = [(hit.detail, hit.amount) for hit in game.events(EventKind.HIT)]
    assert hits == [(IMPACT, approx(speed * rate, rel=0.02))] * hurts
