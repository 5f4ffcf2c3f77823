import math

import pytest

from jetfall.bots.orders import assign_policies, follow, give_call
from jetfall.bots.policy.registry import load_brain
from jetfall.bots.profiles import persona_for
from jetfall.bots.state import bot_at
from jetfall.bots.wingman.state import Task
from jetfall.bots.wingman.weights import weights_from, weights_of
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Button
from jetfall.shared.squad import OrderKind, Side, Stance
from tests.unit.bots.helpers import HOME, Field, plain

LEADER, ENEMY, WINGMAN = 0, 1, 2
PLAIN = plain()


def pair(side=Side.LEFT, stance=Stance.SHADOW):
    """The leader stands at (400, 200), and faces east."""
    field = Field(PLAIN, [WINGMAN], [LEADER, ENEMY])
    bot = bot_at(field.crew.state, WINGMAN)
    follow(bot, LEADER, side, stance)
    bot.wingman.weights = weights_from({})  # whatever its persona
    field.tick()
    field.put(LEADER, 400, 200)
    field.put(WINGMAN, 380, 200)
    return field, bot


def offset(field):
    return field.pawn(WINGMAN).body.position - field.pawn(LEADER).body.position


@pytest.mark.parametrize(
    ("side", "stance", "wanted"),
    [
        (Side.LEFT, Stance.SHADOW, (-5, 5)),
        (Side.RIGHT, Stance.FLANK, (0, -11)),
        (Side.BEHIND, Stance.SHADOW, (-7, 0)),
        (Side.BEHIND, Stance.SCREEN, (14, 0)),
    ],
)
@pytest.mark.parametrize("brain", ["scripted", "wingman"])
def test_side_and_stance_place_the_station(side, stance, wanted, brain):
    field, _ = pair(side, stance)
    assign_policies(field.crew.state, WINGMAN, load_brain(brain))
    field.run(6)
    assert math.dist(offset(field)[:2], wanted) < 4


def test_the_station_turns_with_a_running_leader():
    field, _ = pair(Side.RIGHT, Stance.FLANK)
    input = field.match.inputs.seats[LEADER]
    input.forward, input.yaw = 1, 16384  # north, so its right is east
    field.run(12)
    assert offset(field).x > 4
    assert abs(offset(field).y) < 15


def test_a_task_holds_for_three_seconds_against_a_lesser_one():
    field, bot = pair()
    field.run(4)
    field.put(ENEMY, 460, 200)
    assert field.run(2, lambda: bot.wingman.task == Task.COVER)
    bot.wingman.weights.threat_m = bot.wingman.weights.greed_m = 0
    field.pawn(ENEMY).protected_until = 10_000
    assert not field.run(2.8, lambda: bot.wingman.task != Task.COVER)
    assert field.run(0.6, lambda: bot.wingman.task == Task.STATION)


def test_it_takes_a_pinged_place_and_then_forms_up():
    field, bot = pair()
    give_call(bot, OrderKind.TAKE_THAT, Vec3(400, 330, 0))
    assert field.run(15, lambda: bot.wingman.call == OrderKind.FORM_UP)
    assert field.distance(WINGMAN, (400, 330, 0)) < 20
    assert field.run(15, lambda: math.hypot(*offset(field)) < 12)


def test_it_goes_home_when_told():
    field, bot = pair()
    give_call(bot, OrderKind.GO_HOME)
    assert field.run(25, lambda: field.distance(WINGMAN, HOME) < 70)


def test_a_free_wingman_roams_but_the_leash_brings_it_back():
    field, _ = pair(stance=Stance.FREE)
    assert field.run(10, lambda: math.hypot(*offset(field)) > 55)
    assert field.run(15, lambda: math.hypot(*offset(field)) < 35)


def test_personas_set_the_weights():
    bold, shy = (weights_of(persona_for(name)) for name in ("aggressive", "cautious"))
    assert bold.greed_m > shy.greed_m
    assert bold.threat_m < shy.threat_m


def test_a_weight_out_of_range_is_refused():
    with pytest.raises(BadInputError, match="leash_m must be 20 to 300"):
        weights_from({"leash_m": 5})


def test_a_wingman_who_is_left_behind_jumps_to_catch_up():
    field, _ = pair()
    field.run(2)
    field.match.inputs.seats[LEADER].buttons = Button.JUMP
    field.pawn(LEADER).body.velocity = Vec3(35.0, 0.0, 0.0)
    field.run(12)
    assert math.hypot(*offset(field)[:2]) < 25
    assert 0.08 < field.pawn(WINGMAN).health < 0.6


def skiing_pair():
    field, bot = pair()
    field.run(2)
    field.match.inputs.seats[LEADER].buttons = Button.JUMP
    field.match.inputs.seats[WINGMAN].buttons = Button.JUMP
    for seat in (LEADER, WINGMAN):
        field.pawn(seat).body.velocity = Vec3(25.0, 0.0, 0.0)
    field.run(2)
    return field, bot


def put_enemy_ahead(field, ahead_m, left_m=0.0, up_m=0.0):
    here = field.pawn(LEADER).body.position
    field.put(ENEMY, here.x + ahead_m, here.y + left_m, up_m)
    field.pawn(ENEMY).protected_until = 10_000


@pytest.mark.parametrize(("up_m", "is_wary"), [(50, True), (0, False)])
def test_only_an_enemy_who_looks_down_on_it_makes_it_wary(up_m, is_wary):
    field, bot = skiing_pair()
    put_enemy_ahead(field, 120, up_m=up_m)
    assert field.run(0.6, lambda: bot.decision.trajectory.wary_until > 0) == is_wary
    assert field.run(1, lambda: field.pawn(WINGMAN).body.position.z > 4) == is_wary


@pytest.mark.parametrize("left_m", [25, -25])
def test_it_passes_an_enemy_wide_on_the_far_side_of_its_leader(left_m):
    field, _ = skiing_pair()
    put_enemy_ahead(field, 140, left_m)
    enemy, wingman = field.pawn(ENEMY).body, field.pawn(WINGMAN).body
    assert field.run(8, lambda: wingman.position.x > enemy.position.x)
    assert offset(field).y * math.copysign(1, left_m) < -7
