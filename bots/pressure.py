"""Attack slots: how many bots may press one person at a time. Bots get no such mercy."""

from jetfall.bots.mind import Bot, Minds
from jetfall.bots.senses import is_aimed_at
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
    return bot.active and bot.gunner.has_slot and bot.gunner.target == person


@kernel
def _ask_for_slot(minds: Minds, world: World, seat: int) -> None:
    """Take a free one, or after a wait the one that has been held for longest, if for long."""
    gunner, held, eldest = minds.bots[seat].gunner, 0, seat
    for other in range(world.seat_limit):
        if _holds_slot(minds.bots[other], gunner.target):
            held += 1
            if (
                held == 1
                or minds.bots[other].gunner.slot_tick < minds.bots[eldest].gunner.slot_tick
            ):
                eldest = other
    holder = minds.bots[eldest].gunner
    if held >= minds.bots[seat].skill.attack_slots:
        waited = world.tick - gunner.slot_tick >= ticks_in(_WAIT_S)
        if not waited or world.tick - holder.slot_tick < ticks_in(_TURN_S):
            return
        holder.has_slot, holder.waits, holder.slot_tick = False, True, world.tick
    gunner.has_slot, gunner.slot_tick = True, world.tick


@kernel
def share_pressure(minds: Minds, world: World) -> None:
    """A bot without a slot waits, unless the person is close to it or aims at it."""
    for seat in range(world.seat_limit):
        gunner, player = minds.bots[seat].gunner, world.players[seat]
        person, gunner.waits = gunner.target, False
        if not minds.bots[seat].active or person == NOBODY or minds.bots[person].active:
            continue
        if not gunner.has_slot:
            _ask_for_slot(minds, world, seat)
        offset = minds.teams[player.team].contacts[person].position - player.pawn.body.position
        provoked = length(offset) < PROVOKED_M or is_aimed_at(world, seat, person)
        gunner.waits = not (gunner.has_slot or provoked)
