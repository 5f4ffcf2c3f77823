"""Attack slots: a limit on how many bots attack one person at a time. Bot targets have none."""

from jetfall.bots.decision.state import Decisions
from jetfall.bots.perception.state import Perceptions
from jetfall.bots.perception.targets import is_aimed_at
from jetfall.bots.profiles import Profiles
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import ticks_in

PROVOKED_M = 30.0
_TURN_S = 8.0
_WAIT_S = 3.0


@kernel
def _ask_for_slot(
    decisions: Decisions, profiles: Profiles, perceptions: Perceptions, world: World, seat: int
) -> None:
    """Take a free one, or after a wait the one that has been held for longest, if for long."""
    slot, person, held, eldest = decisions.seats[seat].slot, perceptions.seats[seat].target, 0, seat
    for other in range(world.seat_limit):
        theirs = decisions.seats[other].slot
        if theirs.held and perceptions.seats[other].target == person:
            held += 1
            if held == 1 or theirs.since_tick < decisions.seats[eldest].slot.since_tick:
                eldest = other
    holder = decisions.seats[eldest].slot
    if held >= profiles.seats[seat].skill.attack_slots:
        waited = world.tick - slot.since_tick >= ticks_in(_WAIT_S)
        if not waited or world.tick - holder.since_tick < ticks_in(_TURN_S):
            return
        holder.held, holder.waits, holder.since_tick = False, True, world.tick
    slot.held, slot.since_tick = True, world.tick


@kernel
def update_attack_slots(
    decisions: Decisions, profiles: Profiles, perceptions: Perceptions, world: World
) -> None:
    """A bot without a slot waits, unless the person is close to it or aims at it."""
    for seat in range(world.seat_limit):
        if perceptions.seats[seat].acquired_tick == world.tick:  # its slot was for another target
            decisions.seats[seat].slot.held, decisions.seats[seat].slot.since_tick = (
                False,
                world.tick,
            )
    for seat in range(world.seat_limit):
        slot, player = decisions.seats[seat].slot, world.players[seat]
        person, slot.waits = perceptions.seats[seat].target, False
        if not profiles.seats[seat].active or person == NOBODY or profiles.seats[person].active:
            continue
        if not slot.held:
            _ask_for_slot(decisions, profiles, perceptions, world, seat)
        offset = perceptions.teams[player.team].enemies[person].position - player.pawn.body.position
        provoked = length(offset) < PROVOKED_M or is_aimed_at(world, seat, person)
        slot.waits = not (slot.held or provoked)
