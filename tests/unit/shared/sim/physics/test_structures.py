"""Bodies among ramps, decks, walls, corners and wedges."""

import math

import pytest
from pytest import approx

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Button, EventKind, Frame
from tests.support import arenas
from tests.support.arenas import box, ramp, toward
from tests.unit.shared.sim.helpers import M, alone, angle, ticks

YAWS = [0, 17, 45, 90, 133, 200, 291]


def at(degrees, ahead_m, left_m=0.0):
    x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return M + x * ahead_m - y * left_m, M + y * ahead_m + x * left_m


def bunker(yaw, ramp_m):
    """A 12 m deck that starts in the middle of the map, and a ramp up to it."""
    deck = box(*at(yaw, 30), 60, 40, 12, yaw=yaw)
    return arenas.flat(deck, ramp(*at(yaw, -ramp_m / 2), ramp_m, 8, 12, yaw=yaw))


@pytest.mark.parametrize("yaw", YAWS)
@pytest.mark.parametrize("ramp_m", [12, 24, 54])
@pytest.mark.parametrize("frame", Frame)
def test_a_runner_goes_up_a_ramp_onto_a_deck_and_back_without_a_stumble(yaw, ramp_m, frame):
    game, runner = alone(bunker(yaw, ramp_m), frame)
    top_speed = game.world.tuning.frames[frame].run_speed
    for start_m in (5, 5.1, 5.2, 5.3, 5.4):
        for start, course, end_z in ((-ramp_m - start_m, yaw, 12), (start_m, yaw + 180, 0)):
            runner.put(*at(yaw, start), 12.01 - end_z).hold(forward=1, yaw=angle(course))
            game.run(ticks(0.3))
            count = ticks((math.hypot(ramp_m, 12) + 10) / top_speed)
            states = game.watch(count, lambda: (runner.grounded, runner.speed))
            assert all(grounded and speed > 0.65 * top_speed for grounded, speed in states)
            assert runner.position.z == approx(end_z, abs=0.04)


@pytest.mark.parametrize("yaw", YAWS)
def test_a_glide_up_a_ramp_flies_off_its_top_without_catching_the_deck(yaw):
    game, glider = alone(bunker(yaw, 54))
    velocity = Vec3(*at(yaw, 60), 0) - Vec3(M, M, 0)
    glider.put(*at(yaw, -70), velocity=velocity).hold(Button.JUMP).body.jump_held = True
    game.run_until(lambda: toward(yaw, *glider.position[:2]) > 10, ticks(2))
    assert glider.speed**2 + 2 * 26.9 * glider.position.z == approx(60**2, rel=0.01)


@pytest.mark.parametrize(("height", "passes"), [(0.2, True), (0.45, True), (0.7, False)])
def test_a_runner_steps_onto_a_low_ledge(height, passes):
    game, runner = alone(arenas.flat(box(M + 25, M, 40, 40, height)))
    runner.hold(forward=1)
    assert all(game.watch(ticks(1.5), lambda: runner.grounded))
    assert runner.position.x > M + 19 if passes else runner.position.x < M + 5


def test_a_runner_steps_onto_the_low_end_of_a_ramp_from_its_side():
    game, runner = alone(arenas.flat(ramp(M + 10, M + 26, 54, 8, 12, yaw=90)))
    runner.hold(forward=1)
    assert all(game.watch(ticks(1.5), lambda: runner.grounded))
    assert runner.position.x > M + 19


@pytest.mark.parametrize("yaw", YAWS)
@pytest.mark.parametrize("into", [0, 5, 30, 60])
@pytest.mark.parametrize("ground", [lambda x, y: 0.0, arenas.hills], ids=["level", "hills"])
def test_a_runner_slides_along_a_wall_of_many_pieces(yaw, into, ground):
    pieces = [box(*at(yaw, n * 4, 1.2), 4, 1, 100, -50, yaw) for n in range(-1, 25)]
    game, runner = alone(arenas.shaped(ground, *pieces))
    runner.hold(forward=1, yaw=angle(yaw + into))
    game.run(ticks(0.5))
    states = game.watch(ticks(5), lambda: (runner.grounded, runner.speed))
    assert all(grounded for grounded, _ in states)
    assert min(speed for _, speed in states) > 15 * math.cos(math.radians(into)) * 0.5
    assert toward(yaw + 90, *runner.position[:2]) < 0.1


@pytest.mark.parametrize("yaw", YAWS)
@pytest.mark.parametrize("opening", [10, 30, 90, 135])
@pytest.mark.parametrize("speed", [0, 150])
def test_a_corner_stops_a_body_calmly_and_lets_it_out_again(yaw, opening, speed):
    sides = (yaw + opening / 2, yaw - opening / 2)
    walls = [box(M, M, 120, 0.2, 30, yaw=side) for side in sides]
    game, runner = alone(arenas.flat(*walls))
    velocity = Vec3(*at(yaw, speed), 0) - Vec3(M, M, 0)
    runner.put(*at(yaw, -30, 1), velocity=velocity).hold(forward=1, yaw=angle(yaw))
    game.run(ticks(4))
    apex_m = 0.7 / math.sin(math.radians(opening / 2))
    for place in game.watch(ticks(4), lambda: runner.position):
        assert place == approx((*at(yaw, -apex_m), 0), abs=0.15)
    assert runner.speed < 2
    runner.hold(forward=1, yaw=angle(yaw + 180))
    game.run(ticks(1))
    assert toward(yaw, *runner.position[:2]) < -apex_m - 12


@pytest.mark.parametrize("degrees", [2, 5, 15, 40])
@pytest.mark.parametrize("buttons", [0, Button.JET, Button.JUMP])
@pytest.mark.parametrize("floor", ["terrain", "ramp"])
def test_a_wedge_under_a_roof_neither_swallows_a_body_nor_keeps_it(degrees, buttons, floor):
    grade = math.tan(math.radians(degrees))
    roof = box(M, M, 300, 300, 0.3, z=3)
    on_ramp = arenas.shaped(
        lambda x, y: -300.0, roof, ramp(M, M, 200, 99, 200 * grade, -100 * grade)
    )
    game, runner = alone(arenas.slope(degrees, roof) if floor == "terrain" else on_ramp)
    runner.put(M - 5, M, 0.6 - 4 * grade, velocity=(40, 0, 0)).hold(buttons, forward=1)
    assert max(game.watch(ticks(20), lambda: runner.position.z)) < 3 - 2.3 + 0.02
    runner.hold(forward=1, yaw=angle(180))
    game.run(ticks(2))
    assert runner.position.x < M


def test_a_body_rests_in_a_pit_too_steep_to_stand_in_and_can_jet_out():
    game, faller = alone(arenas.shaped(lambda x, y: 3 * (abs(x - M) + abs(y - M))))
    faller.put(M + 2, M + 1, 12)
    game.run(ticks(8))
    assert max(game.watch(ticks(4), lambda: faller.speed)) < 2
    assert not game.events(EventKind.HIT)
    faller.hold(Button.JET)
    game.run(ticks(2))
    assert faller.position.z > 15


@pytest.mark.parametrize("yaw", YAWS)
def test_a_thin_wall_stops_a_body_at_top_speed_and_the_impact_hurts(yaw):
    game, flier = alone(arenas.flat(box(M, M, 0.1, 200, 200, yaw=yaw)))
    flier.put(*at(yaw, -21), 100, velocity=Vec3(*at(yaw, 150), 0) - Vec3(M, M, 0))
    game.run(ticks(0.5))
    assert toward(yaw, *flier.position[:2]) == approx(-0.66, abs=0.02)
    assert flier.health == approx(0.66 - 150 * 0.0022, abs=0.01)


def test_a_thin_shelf_stops_a_fall_from_above_and_a_climb_from_below():
    game, flier = alone(arenas.flat(box(M, M, 20, 20, 0.1, z=20)))
    flier.put(M, M, 60, velocity=(0, 0, -150))
    game.run(ticks(1))
    assert (flier.position.z, flier.grounded) == (approx(20.1, abs=0.03), True)
    flier.put(M, M, 5, velocity=(0, 0, 50)).hold(Button.JET)
    game.run(ticks(1))
    assert (flier.position.z, flier.grounded) == (approx(20 - 2.3, abs=0.03), False)


def test_players_pass_through_each_other():
    game, runner = alone()
    other = game.join(M + 5, M, team=1)
    runner.hold(forward=1)
    game.run(ticks(1))
    assert (runner.velocity, other.position[:2]) == ((15, 0, 0), (M + 5, M))
