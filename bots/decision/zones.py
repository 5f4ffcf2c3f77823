"""Holding a zone that a bot was given from outside, such as a plugin's hill."""

from jetfall.bots.decision.goals import circle
from jetfall.bots.decision.state import Decision
from jetfall.bots.nav.flow_fields import NO_FIELD
from jetfall.bots.nav.goal import set_goal
from jetfall.bots.nav.reachability import (
    flat_distance,
)
from jetfall.bots.profiles import HeldZone, Profile
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.math.vectors import length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import above_ground, clearance
from jetfall.shared.sim.state import Body

MIN_ZONE_RADIUS_M = 2.0
_INNER_SHARE = 0.7  # of the radius; from farther out it makes for the centre
_CIRCLE_SHARE = 0.4
_ROOMY_M = 15.0  # in a smaller zone there is no room to manoeuvre
_ALOFT_M = 1.5
_SLOW_SPEED, _SPEED_PER_M = 8.0, 0.3


@kernel
def is_in_zone(zone: HeldZone, body: Body) -> bool:
    return length(zone.centre - body.position) < zone.radius_m


@kernel
def hold_zone(decision: Decision, profile: Profile, arena: Arena, body: Body) -> None:
    zone = profile.zone
    centre = above_ground(arena, zone.centre)
    distance_m = flat_distance(centre, body.position)
    if zone.radius_m < _ROOMY_M or clearance(arena, centre) > _ALOFT_M:
        set_goal(decision.goal, NO_FIELD, centre, zone.radius_m * _CIRCLE_SHARE)
    elif distance_m > zone.radius_m * _INNER_SHARE:
        set_goal(decision.goal, NO_FIELD, centre, 0.0)
    else:
        circle(decision, arena, body, centre, zone.radius_m * _CIRCLE_SHARE)
    decision.goal.pace = _SLOW_SPEED + _SPEED_PER_M * distance_m
