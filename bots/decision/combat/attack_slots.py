"""Attack slots: a limit on how many bots attack one person at a time. Bot targets have none."""

from jetfall.bots.perception.targets import is_aimed_at
from jetfall.bots.state import Bot, BotState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.vectors import length

PROVOKED_M = 30.0
_TURN_S = 8.0
_WAIT_S = 3.0


@kernel
def _holds_slot(bot: Bot, person: int) -> bool:
    return bot.active and bot.aim_state.has_slot and bot.aim_state.target == person


@kernel
def _ask_for_slot(state: BotState, world: World, seat: int) -> None:
    """Take a free one, or after a wait the one that has been held for longest, if for long."""
    aim_state, held, eldest = state.bots[seat].aim_state, 0, seat
    for other in range(world.seat_limit):
        if _holds_slot(state.bots[other], aim_state.target):
            held += 1
            if (
                held == 1
                or state.bots[other].aim_state.slot_tick < state.bots[eldest].aim_state.slot_tick
            ):
                eldest = other
    holder = state.bots[eldest].aim_state
    if held >= state.bots[seat].skill.attack_slots:
        waited = world.tick - aim_state.slot_tick >= ticks_in(_WAIT_S)
        if not waited or world.tick - holder.slot_tick < ticks_in(_TURN_S):
            return
        holder.has_slot, holder.waits, holder.slot_tick = False, True, world.tick
    aim_state.has_slot, aim_state.slot_tick = True, world.tick


@kernel
def update_attack_slots(state: BotState, world: World) -> None:
    """A bot without a slot waits, unless the person is close to it or aims at it."""
    for seat in range(world.seat_limit):
        aim_state, player = state.bots[seat].aim_state, world.players[seat]
        person, aim_state.waits = aim_state.target, False
        if not state.bots[seat].active or person == NOBODY or state.bots[person].active:
            continue
        if not aim_state.has_slot:
            _ask_for_slot(state, world, seat)
        offset = state.teams[player.team].enemies[person].position - player.pawn.body.position
        provoked = length(offset) < PROVOKED_M or is_aimed_at(world, seat, person)
        aim_state.waits = not (aim_state.has_slot or provoked)
