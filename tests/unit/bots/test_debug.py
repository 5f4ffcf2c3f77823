import msgpack

from jetfall.bots.motion.cost import RolloutCost
from jetfall.bots.motion.planner import plan
from jetfall.bots.motion.state import TRACES
from jetfall.bots.state import BotState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input, World
from tests.unit.bots.helpers import Field, nav_of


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


@kernel
def replan(
    state: BotState, world: World, arena: Arena, seat: int, keys: Input, rollouts: int
) -> None:
    persona, decision = state.profiles.seats[seat].persona, state.decisions.seats[seat]
    perception, body = state.perceptions.seats[seat], world.players[seat].pawn.body
    cost = RolloutCost(persona, decision.style, decision.trajectory, perception, False, 0)
    plan(state.motions[seat], state.paths[seat], cost, world, arena, body, keys, rollouts, seat)


def test_the_chosen_rollout_is_the_one_flown_when_there_are_more_tries_than_are_shown():
    field = Field(nav_of("highland"), range(16))
    field.run(3)
    for seat in range(16):
        chosen = []
        for rollouts in (3 * TRACES, 1):  # a single try repeats the last plan
            replan(field.crew.state, field.world, field.crew.nav.arena, seat, Input(), rollouts)
            insight = field.crew.insight(seat)
            chosen.append(insight["rollouts"][insight["chosen_rollout"]])
        assert chosen[0] == chosen[1]
