import pytest

from jetfall.lab.matches.run import MatchJob, run_match
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Mode
from tests.unit.bots.helpers import Field, nav_of


@pytest.mark.parametrize("mode", [Mode.DEATHMATCH, Mode.RABBIT])
@pytest.mark.parametrize("map_name", ["highland", "tallow", "random:31", "random:32"])
def test_six_bots_keep_the_fight_going(map_name, mode):
    figures = run_match(MatchJob(map_name, bots=6, seed=77, mode=mode))
    assert figures["kills"] >= 15 and figures["stuck_share"] < 0.02
    assert figures["flag_handovers"] >= 6 or mode != Mode.RABBIT


@pytest.mark.parametrize("mode", [Mode.DEATHMATCH, Mode.RABBIT])
def test_two_bots_find_each_other_again_and_again(mode):
    assert run_match(MatchJob(bots=2, seed=78, mode=mode))["kills"] >= 5


@pytest.mark.parametrize("radius_m", [6, 30])
def test_a_bot_holds_its_goal_until_it_is_given_back(radius_m):
    field = Field(nav_of("highland"), [0], mode=Mode.CUSTOM)
    field.tick()
    field.put(0, 700, 800)
    goal = field.pawn(0).body.position
    field.put(0, 1100, 1100)
    field.crew.set_goal(0, Vec3(*goal), radius_m)
    assert field.run(60, lambda: field.distance(0, goal) < radius_m)
    field.run(5)
    inside = [field.run(0.1) or field.distance(0, goal) < radius_m for _ in range(300)]
    assert sum(inside) > 0.85 * len(inside)
    field.crew.set_goal(0, None)
    assert field.run(30, lambda: field.distance(0, goal) > 150)
