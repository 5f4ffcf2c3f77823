"""Deathmatch, and any mode without an objective: find the enemy, and fight."""

from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Role
from jetfall.bots.perception.state import TeamMemory
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.state import World
from jetfall.shared.sim.tuning import ticks_in

_TRAIL_S = 12.0  # for this long, the place where an enemy was last seen is worth a visit


@kernel
def assign_fighter_role(decision: Decision) -> int:
    """Returns the usual frame for the role."""
    decision.has_role, decision.role = True, Role.FIGHTER
    return Frame.STRIDER


@kernel
def last_sighting(team: TeamMemory, world: World) -> Vec3:
    """Of an enemy who has not died since. Without one, the centre, where everybody looks."""
    place, newest = world.centre, max(0, world.tick - ticks_in(_TRAIL_S))
    for seat in range(world.seat_limit):
        known = team.enemies[seat]
        if known.known_until > 0 and known.seen_tick > newest:
            place, newest = known.position, known.seen_tick
    return place
