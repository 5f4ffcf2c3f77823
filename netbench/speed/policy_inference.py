"""What one decision of a neural policy costs: its observations, its layers and its actions."""

import time
from collections.abc import Iterator

from jetfall.bots.agent.control import run_key_policy
from jetfall.bots.orders import follow
from jetfall.bots.pipeline import move_in_formation
from jetfall.bots.state import BotState, bot_at
from jetfall.bots.timing import DECISION_TICKS
from jetfall.netbench.speed.processes import Row
from jetfall.server.core.match.game import Game
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import load_stage
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input, World

_BOTS = 16
_MOMENTS = 60
_TICKS_APART = 30
_DECISIONS = 2000  # at each moment
_FOLLOWERS = (2, 4)  # of seat 0


@kernel
def _decide(
    state: BotState, world: World, arena: Arena, seat: int, keys: Input, number: int, times: int
) -> None:
    for _ in range(times):
        if state.wingmen[seat].following:
            move_in_formation(state, world, arena, seat, keys)
        else:
            run_key_policy(state, state.policies[number - 1], world, arena, seat)


def policy_cost() -> Iterator[Row]:
    """At moments all through a match. Each is timed on a copy, which leaves the match alone."""
    stages = (load_stage("highland"),)
    game = Game(Settings(stages, bots=_BOTS, brains=("trained",), fixed_duration=True))
    state, world, arena = game.crew.state, game.match.world, game.match.arena
    for seat in _FOLLOWERS:
        follow(bot_at(state, seat), 0)
    _decide(state, world, arena, 0, Input(), 0, 0)
    numbers = state.policy_states[1]
    for case, seat, number in (
        ("wingman", _FOLLOWERS[0], numbers.wingman_policy),
        ("duellist", 1, numbers.solo_policy),
        ("pilot", 1, numbers.pilot_policy),
    ):
        spent_s = 0.0
        for _ in range(_MOMENTS):
            for _ in range(_TICKS_APART):
                game.tick()
            while (world.tick + seat) % DECISION_TICKS or not world.players[seat].pawn.alive:
                game.tick()
            copy, began = state.clone(), time.process_time()
            _decide(copy, world, arena, seat, Input(), number, _DECISIONS)
            spent_s += time.process_time() - began
        yield {"case": case, "decision_us": 1e6 * spent_s / (_MOMENTS * _DECISIONS)}
