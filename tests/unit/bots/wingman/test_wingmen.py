import math
from pathlib import Path
from statistics import median

import pytest

from jetfall.bots.orders import assign_policies, follow, give_call
from jetfall.bots.policy.registry import load_policies
from jetfall.bots.profiles import persona_for
from jetfall.bots.state import bot_at
from jetfall.bots.wingman.observations import OBSERVATION_NAMES
from jetfall.bots.wingman.state import Task
from jetfall.bots.wingman.weights import weights_from, weights_of
from jetfall.lab.gauntlets.gauntlet import Gauntlet
from jetfall.lab.gauntlets.scene import load_scene
from jetfall.lab.gauntlets.script import SUBJECT
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.squad import OrderKind, Side, Stance
from tests.unit.bots.helpers import HOME, Field, plain

LEADER, ENEMY, WINGMAN = 0, 1, 2
PLAIN = plain()
RELEASED_POLICY = Path(__file__).parents[3] / "fixtures" / "wingman-net-version-2.json"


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
    assign_policies(field.crew.state, WINGMAN, load_policies(brain))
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


def skiing_pair(brain):
    field, bot = pair()
    assign_policies(field.crew.state, WINGMAN, load_policies(brain))
    field.run(2)
    for seat in (LEADER, WINGMAN):
        field.match.inputs.seats[seat].buttons = Button.JUMP
        field.pawn(seat).body.velocity = Vec3(20.0, 0.0, 0.0)
    field.run(2)
    return field, bot


@pytest.mark.parametrize(("side", "leftward"), [(Side.LEFT, 1), (Side.RIGHT, -1)])
def test_the_pilot_keeps_its_side_of_a_leader_who_skis_over_hills(side, leftward):
    gauntlet, lefts_m = Gauntlet(load_scene("keep-station")), []
    gauntlet.brain = load_policies("wingman")
    for seed in range(4):
        gauntlet.begin(seed)
        wingman = gauntlet.state.wingmen[SUBJECT]
        wingman.side, wingman.stance = side, Stance.FLANK
        for tick in range(200, 1000, 20):
            gauntlet.play_until(tick)
            here = gauntlet.world.players[SUBJECT].pawn.body.position
            away, ahead = here - wingman.sight.body.position, wingman.sight.heading
            lefts_m.append(away.y * ahead.x - away.x * ahead.y)
    assert median(lefts_m) == pytest.approx(11 * leftward, abs=5)


def test_a_released_policy_with_fewer_observations_still_keeps_station():
    gauntlet = Gauntlet(load_scene("keep-station"))
    gauntlet.brain = load_policies(str(RELEASED_POLICY))
    assert gauntlet.brain.wingman.widths[0] < len(OBSERVATION_NAMES)
    assert median(gauntlet.run(seed)["station_share"] for seed in range(4)) > 0.9


def test_the_pilot_needs_no_rollouts():
    field, bot = skiing_pair("wingman")
    steps = bot.motion.steps
    field.run(6)
    assert bot.motion.steps == steps and math.hypot(*offset(field)) < 25


@pytest.mark.parametrize(("brain", "gravity"), [("scripted", 26.9), ("wingman", 12)])
def test_the_planner_takes_over_when_the_host_changes_the_brain_or_lowers_gravity(brain, gravity):
    field, bot = skiing_pair("wingman")
    steps = bot.motion.steps
    assign_policies(field.crew.state, WINGMAN, load_policies(brain))
    field.match.world.tuning.movement.gravity = gravity
    field.run(0.2)
    assert bot.motion.steps > steps


@pytest.mark.parametrize("brain", ["scripted", "wingman"])
def test_it_moves_out_of_one_blast_s_reach_when_an_enemy_is_near(brain):
    field, _ = skiing_pair(brain)
    here, before_m = field.pawn(LEADER).body.position, abs(offset(field).y)
    field.put(ENEMY, here.x + 190, here.y)
    field.pawn(ENEMY).protected_until = 10_000
    field.run(6)
    assert abs(offset(field).y) > before_m + 3


def with_dead_leader(from_home_m, health=None, ammo=15):
    field, _ = pair()
    field.put(WINGMAN, HOME[0] + from_home_m, HOME[1] + 100)
    field.pawn(LEADER).alive, field.pawn(LEADER).respawn_tick = False, 10_000
    pawn = field.pawn(WINGMAN)
    pawn.health, pawn.protected_until = health or pawn.health, 0
    pawn.arms.ammo[Weapon.IMPULSE] = ammo
    return field, pawn


@pytest.mark.parametrize("ammo", [0, 15])
def test_near_home_it_makes_its_way_back_unharmed(ammo):
    field, pawn = with_dead_leader(200, 0.4, ammo)
    field.run(4)
    assert pawn.alive and pawn.health == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("health", "ammo", "within_s", "wait_s"),
    [(0.4, 1, 1.0, 3), (None, 2, 3.0, 3), (None, 1, 2.0, 7), (0.4, 0, 2.0, 7)],
)
def test_far_from_home_it_dies_by_its_own_blast_or_else_by_the_respawn_key(
    health, ammo, within_s, wait_s
):
    field, pawn = with_dead_leader(600, health, ammo)
    assert field.run(within_s, lambda: not pawn.alive)
    assert (pawn.respawn_tick - field.world.tick) * TICK_S == pytest.approx(wait_s, abs=0.1)
    assert field.run(wait_s + 0.1, lambda: pawn.alive)
    pawn.protected_until, fresh = 0, pawn.health
    field.run(1)
    assert pawn.health == fresh


def test_a_wingman_who_spawns_before_its_leader_waits_at_the_spawn():
    field, _ = pair()
    for seat, wait_ticks in ((LEADER, 10_000), (WINGMAN, 1)):
        field.pawn(seat).alive, field.pawn(seat).respawn_tick = False, field.world.tick + wait_ticks
    field.run(8)
    assert field.distance(WINGMAN, PLAIN.arena.bases[0].spawns[0].position) < 20


def test_each_observation_has_a_name():
    _, bot = skiing_pair("wingman")
    assert bot.wingman.pilot.observations.count == len(set(OBSERVATION_NAMES))
