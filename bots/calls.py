"""The quick calls that a team's bots could make now, from what they may know."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jetfall.bots.enums import Intention, Role
from jetfall.bots.state import BotState
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.state import World

INCOMING_M = 200.0  # from the team's flag
HELP_M = 300.0
_DEFENDER_HELP_M = 100.0  # a defender does not leave its base to help
_CLOSING_SPEED = 5.0
_HURT_SHARE = 0.5
_FLAG_DUTIES = {
    *(Intention.CARRY, Intention.HOLD, Intention.GRAB),
    *(Intention.FETCH, Intention.CHASE, Intention.RETURN),
}


class BotCall(NamedTuple):
    seat: int
    call: str  # a key of `CALLS`
    position: Vec3 | None = None


def possible_calls(
    state: BotState, world: World, team: int, seats: Sequence[int]
) -> Iterator[BotCall]:
    """The most urgent first. `seats` are the team's bots."""
    own_flag, carrier = world.match_state.flags[team], world.match_state.flags[1 - team].carrier
    if carrier in seats:
        yield BotCall(carrier, "have_flag")
        pawn = world.players[carrier].pawn
        is_hurt = pawn.health < world.tuning.frames[pawn.body.frame].health * _HURT_SHARE
        if is_hurt and state.perceptions.seats[carrier].target != NOBODY:
            yield BotCall(carrier, "help", pawn.body.position)
    for seat in seats if own_flag.state == FlagState.HOME else ():
        target = state.perceptions.seats[seat].target  # one that it has in sight
        if target != NOBODY and world.players[seat].pawn.alive:
            seen = state.perceptions.teams[team].enemies[target]
            range_m = math.dist(seen.position, own_flag.position)
            soon_m = math.dist(seen.position + seen.velocity * TICK_S, own_flag.position)
            if range_m < INCOMING_M and range_m - soon_m > _CLOSING_SPEED * TICK_S:
                yield BotCall(seat, "incoming", seen.position)


def choose_helper(state: BotState, world: World, caller: int, seats: Sequence[int]) -> int:
    """The nearest of these bots that can be spared, or NOBODY."""
    place = world.players[caller].pawn.body.position
    helper, nearest_m = NOBODY, HELP_M
    for seat in seats:
        pawn, decision = world.players[seat].pawn, state.decisions.seats[seat]
        has_task = state.wingmen[seat].following or state.profiles.seats[seat].zone.radius_m > 0
        if not pawn.alive or has_task or decision.intention in _FLAG_DUTIES:
            continue
        range_m = math.dist(pawn.body.position, place)
        if range_m < nearest_m and (decision.role != Role.DEFENDER or range_m < _DEFENDER_HELP_M):
            helper, nearest_m = seat, range_m
    return helper
