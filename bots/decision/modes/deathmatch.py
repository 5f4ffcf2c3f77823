"""Deathmatch, and any mode without an objective: find the enemy, and fight."""

from jetfall.bots.decision.combat.positioning import choose_combat_goal
from jetfall.bots.decision.goals import patrol
from jetfall.bots.decision.state import Decision
from jetfall.bots.enums import Role
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.reachability import (
    on_ground,
)
from jetfall.bots.perception.state import Perception, TeamMemory
from jetfall.bots.perception.targets import SIGHT_M, nearest_enemy
from jetfall.bots.profiles import Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, Frame
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Body, World
from jetfall.shared.sim.tuning import ticks_in

_TRAIL_S = 12.0  # for this long, the place where an enemy was last seen is worth a visit
_SEARCH_RADIUS_M = 45.0


@kernel
def assign_fighter_role(decision: Decision) -> int:
    """Returns the usual frame for the role."""
    decision.has_role, decision.role = True, Role.FIGHTER
    return Frame.STRIDER


@kernel
def _last_sighting(team: TeamMemory, world: World) -> Vec3:
    """Of an enemy who has not died since. Without one, the centre, where everybody looks."""
    place, newest = world.centre, max(0, world.tick - ticks_in(_TRAIL_S))
    for seat in range(world.seat_limit):
        known = team.enemies[seat]
        if known.known_until > 0 and known.seen_tick > newest:
            place, newest = known.position, known.seen_tick
    return place


@kernel
def hunt(
    decision: Decision,
    perception: Perception,
    profile: Profile,
    team: TeamMemory,
    world: World,
    arena: Arena,
    body: Body,
) -> None:
    enemy = nearest_enemy(team, world, body.position, SIGHT_M)
    if enemy != NOBODY:
        choose_combat_goal(decision, perception, profile, world, arena, body, team.enemies[enemy])
    else:
        place = on_ground(arena, _last_sighting(team, world))
        patrol(decision, arena, body, NO_FIELD, place, _SEARCH_RADIUS_M)
