import pytest
from pytest import approx

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, Frame
from tests.support import arenas
from tests.unit.shared.sim.helpers import FLAT, GRAVITY, M, alone, ticks

THRUST = (37.3, 33.8, 29.6)
SHARE = (0.6, 0.5, 0.6)
ROUNDING = 0.003  # of a share of thrust, from the steps of velocity


def shares(frame, speed, forward=0, right=0, air_ticks=15, tuning=None):
    """Thrust ahead, to the right and upward in one tick of flight to the east, out of 1."""
    game, flier = alone(frame=frame, tuning=tuning)
    flier.put(M, M, 500, velocity=(speed, 0, 0)).hold(Button.JET, forward=forward, right=right)
    flier.body.air_ticks = air_ticks
    game.run(1)
    push = (flier.velocity - Vec3(speed, 0, -GRAVITY * TICK_S)) * (1 / TICK_S / THRUST[frame])
    return push.x, -push.y, push.z


@pytest.mark.parametrize("frame", Frame)
def test_with_no_keys_all_thrust_is_lift(frame):
    assert shares(frame, 20) == approx((0, 0, 1), abs=ROUNDING)


@pytest.mark.parametrize(("frame", "fade"), list(enumerate((30, 25, 20))))
@pytest.mark.parametrize("part", [0, 0.5, 1, 2])
def test_the_forward_share_tapers_with_speed_and_comes_out_of_lift(frame, fade, part):
    share = SHARE[frame] * max(0, 1 - part)
    assert shares(frame, fade * part, forward=1) == approx((share, 0, 1 - share), abs=ROUNDING)


def test_braking_thrust_does_not_taper():
    assert shares(Frame.STRIDER, 60, forward=-1) == approx((-0.6, 0, 0.4), abs=ROUNDING)


def test_the_forward_share_is_zero_for_9_ticks_after_leaving_the_ground():
    game, flier = alone()
    flier.body.velocity = Vec3(5, 0, 0)
    flier.hold(Button.JET | Button.JUMP, forward=1)
    speeds = game.watch(10, lambda: flier.velocity.x)
    assert speeds[:9] == [5] * 9
    assert speeds[9] > 5


@pytest.mark.parametrize(
    ("frame", "full", "floor"),
    [(Frame.STRIDER, 1.1, 0.75), (Frame.RANGER, 0.72, 0.55), (Frame.BULWARK, 0.48, 0.35)],
)
def test_lateral_control_eases_from_35_m_s_to_its_floor_at_75(frame, full, floor):
    for speed, control in {
        10: full,
        35: full,
        55: (full + floor) / 2,
        75: floor,
        99: floor,
    }.items():
        share = SHARE[frame] * control
        assert shares(frame, speed, right=1) == approx((0, share, 1 - share), abs=ROUNDING)


@pytest.mark.parametrize(("air_ticks", "scale"), [(0, 0.4), (1, 0.4), (2, 0.4), (3, 1)])
def test_lateral_thrust_is_weak_on_ticks_0_to_2_off_the_ground(air_ticks, scale):
    lateral = shares(Frame.STRIDER, 20, right=1, air_ticks=air_ticks)[1]
    assert lateral == approx(0.66 * scale, abs=ROUNDING)


def test_the_two_shares_together_never_exceed_1():
    strong = {"strider.horizontal_jet_share": 1, "strider.lateral_jet_control": 2}
    ahead, across, lift = shares(Frame.STRIDER, 5, forward=1, right=1, tuning=strong)
    assert (ahead + across, lift) == approx((1, 0), abs=2 * ROUNDING)


def drain_per_s(frame, tuning=None, right=0):
    game, flier = alone(frame=frame, tuning=tuning)
    flier.put(M, M, 500).hold(Button.JET, right=right)
    before = flier.energy - 10
    flier.body.energy = before
    for _ in range(25):
        flier.body.velocity = Vec3(20, 0, 0)
        game.step()
    return (before - flier.energy) / (25 * TICK_S) + 8


@pytest.mark.parametrize(("frame", "drain"), list(enumerate((28.1, 34.4, 39.1))))
@pytest.mark.parametrize("right", [0, 1])
def test_any_thrust_costs_the_same_and_the_tank_recharges_meanwhile(frame, drain, right):
    assert drain_per_s(frame, right=right) == approx(drain, abs=0.07)


def test_variant_b_takes_10_percent_off_the_lateral_thrust_alone():
    b = {"strider.lateral_jet_control": 1.0, "strider.lateral_energy_discount": 0.1}
    assert drain_per_s(Frame.STRIDER, b) == approx(28.1, abs=0.07)
    assert drain_per_s(Frame.STRIDER, b, right=1) == approx(28.1 * (0.4 + 0.6 * 0.9), abs=0.07)


def test_jets_need_3_energy_to_start_and_then_burn_to_empty():
    game, flier = alone()
    flier.put(M, M, 500).hold(Button.JET).body.energy = 0
    assert game.run_until(lambda: flier.jetting) == ticks(3 / 8)
    game.run_until(lambda: not flier.jetting)
    assert 0 <= flier.energy < 1


def test_an_empty_tank_fills_at_8_a_second_and_no_further():
    game, rester = alone()
    rester.body.energy = 0
    assert game.run_until(lambda: rester.energy == 60) * TICK_S == approx(7.5, abs=0.1)
    assert max(game.watch(10, lambda: rester.energy)) == 60


@pytest.mark.parametrize("frame", Frame)
@pytest.mark.parametrize("arena", [FLAT, arenas.slope(30)], ids=["level", "slope"])
def test_jets_lift_a_standing_body_cleanly_off_the_ground(frame, arena):
    game, flier = alone(arena, frame)
    flier.hold(Button.JET)
    grounded = game.watch(ticks(1.5), lambda: flier.grounded)
    assert grounded == sorted(grounded, reverse=True)
    assert flier.position.z == approx((THRUST[frame] - GRAVITY) * 1.5**2 / 2, rel=0.1)
