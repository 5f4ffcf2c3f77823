"""The duel's inner loop: any number of ticks between seats 0 and 1, in one compiled call."""

from jetfall.bots.enums import Controller
from jetfall.bots.nav.flow_fields import FlowFields
from jetfall.bots.state import BotState
from jetfall.bots.think import think_all
from jetfall.lab.duels.chaser import chase
from jetfall.lab.duels.stats import DuelStats, update_duel_stats
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Inputs, World
from jetfall.shared.sim.step import step_world

SIDES = 2


class DuelState(Record):
    side_stats: Array[DuelStats] = array(SIDES)
    inputs: Inputs


@kernel
def choose_inputs(
    duel_state: DuelState, state: BotState, flow_fields: FlowFields, world: World, arena: Arena
) -> None:
    think_all(state, flow_fields, world, arena, duel_state.inputs)
    for seat in range(SIDES):
        is_chaser = state.profiles.seats[seat].controller == Controller.EXTERNAL
        if is_chaser and world.players[seat].pawn.alive:
            chase(state, world, arena, seat, duel_state.inputs.seats[seat])


@kernel
def finish_tick(duel_state: DuelState, state: BotState, world: World, arena: Arena) -> None:
    step_world(world, arena, duel_state.inputs)
    for seat in range(SIDES):
        escaping = world.tick <= state.decisions.seats[seat].combat.escape_until
        update_duel_stats(duel_state.side_stats[seat], world, arena, seat, escaping)


@entry
def run_ticks(
    duel_state: DuelState,
    state: BotState,
    flow_fields: FlowFields,
    world: World,
    arena: Arena,
    ticks: int,
) -> None:
    """Whoever dies respawns, and a later call carries the same duel on."""
    for _ in range(ticks):
        choose_inputs(duel_state, state, flow_fields, world, arena)
        finish_tick(duel_state, state, world, arena)
