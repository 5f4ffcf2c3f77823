import msgpack

from jetfall.bots.motion.planner import plan
from jetfall.bots.state import TRACES
from jetfall.shared.sim.state import Input
from tests.unit.bots.rig import Field, nav_of


def test_insight_is_small_plain_data_and_changes_nothing():
    field, shown = Field(nav_of("highland"), range(16)), set()
    for _ in range(50):
        field.run(1)
        before = bytes(field.crew.state), bytes(field.world)
        for seat in range(16):
            insight = field.crew.insight(seat)
            assert len(msgpack.packb(insight)) < 3000
            shown |= {key for key, value in insight.items() if value}
        assert (bytes(field.crew.state), bytes(field.world)) == before
    assert shown >= {"role", "move", "heat", "candidates", "rollouts", "route"}


def test_a_bot_that_has_yet_to_spawn_has_nothing_to_show():
    insight = Field(nav_of("highland"), [0]).crew.insight(0)
    assert insight["heat"] == insight["rollouts"] == insight["route"] == []


def test_the_chosen_rollout_is_the_one_flown_when_there_are_more_tries_than_are_shown():
    field = Field(nav_of("highland"), range(16))
    field.run(3)
    for seat in range(16):
        bot, body = field.crew.state.bots[seat], field.world.players[seat].pawn.body
        chosen = []
        for rollouts in (3 * TRACES, 1):  # a single try repeats the last plan
            plan(bot, field.world, field.crew.nav.arena, body, Input(), rollouts, seat)
            insight = field.crew.insight(seat)
            chosen.append(insight["rollouts"][insight["chosen_rollout"]])
        assert chosen[0] == chosen[1]
