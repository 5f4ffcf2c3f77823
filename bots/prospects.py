"""What the end of a try is worth, in metres of progress."""

import math

from jetfall.bots.gaits import HOMING_S, height_on_arrival
from jetfall.bots.mind import Bot, Waypoint
from jetfall.bots.ways import passes_structures, way_is_open
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.flags import is_in_area
from jetfall.shared.sim.sliding import deflect
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.terrain import clearance, normal_at
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.vectors import UP, dot, length, level, unit

CRASH_PRICE = 1000.0
_FALL_STEP_S = 0.2
_MAX_FALL_STEPS = 16
_HARD_LANDING_PRICE = 60.0
_OUTSIDE_PRICE = 200.0
_WALLED_OFF_PRICE = 25.0
_OVERSHOOT_PRICE = 3.0  # for each metre that it would pass above a waypoint
_NEAR_M = 6.0  # a corner this near gives no direction


@kernel
def _fall_to_ground(body: Body, tuning: Tuning, arena: Arena) -> tuple[float, float]:
    """Coast to the landing, coarsely. Returns its time, and its speed into the ground."""
    fall = UP * (-tuning.movement.gravity * _FALL_STEP_S)
    gap = clearance(arena, body.position)
    for step in range(_MAX_FALL_STEPS):
        move = (body.velocity + fall * 0.5) * _FALL_STEP_S
        gap_after = clearance(arena, body.position + move)
        share = 1.0 if gap_after > 0.0 else gap / (gap - gap_after + 1e-9)
        body.position += move * share
        body.velocity += fall * share
        if gap_after <= 0.0:
            floor = normal_at(arena, body.position.x, body.position.y)
            return (step + share) * _FALL_STEP_S, deflect(body, tuning, floor)
        gap = gap_after
    return _MAX_FALL_STEPS * _FALL_STEP_S, 0.0


@kernel
def _tank_worth(bot: Bot, body: Body, tuning: Tuning) -> float:
    """The last of a tank is worth the most, and a full one wastes its recharge."""
    tank = tuning.frames[body.frame].energy
    return (
        bot.persona.energy_weight
        * bot.pilot.thrift
        * math.sqrt(2.0 * tank * min(body.energy, tank))
    )


@kernel
def prospects(bot: Bot, body: Body, tuning: Tuning, arena: Arena, waypoint: Waypoint) -> float:
    """Spoils `body`."""
    persona, pace = bot.persona, bot.pilot.course.pace
    offset = waypoint.position - body.position
    distance, toward = length(level(offset)), unit(level(offset))
    worth = _tank_worth(bot, body, tuning) - length(offset) - waypoint.beyond_m
    if not waypoint.aloft and not way_is_open(arena, body.position, waypoint.position):
        worth -= _WALLED_OFF_PRICE
    along = dot(body.velocity, toward)
    arrival_s = distance / max(along, 1.0)
    homing = waypoint.touch_m > 0.0 and arrival_s < HOMING_S
    if homing:
        above_m = height_on_arrival(body, tuning, arrival_s) - waypoint.position.z
        worth -= persona.x[8] * max(0.0, above_m)
    elif not (body.grounded or passes_structures(arena, body.position, body.position)):
        fall_s, impact = _fall_to_ground(body, tuning, arena)
        worth += (min(along, pace) - persona.cruise_speed) * fall_s
        worth -= _HARD_LANDING_PRICE if impact > tuning.movement.impact_speed else 0.0
        along = dot(body.velocity, toward)
    if not is_in_area(arena, body.position):
        worth -= _OUTSIDE_PRICE
    if distance > _NEAR_M or homing:
        drift = abs(body.velocity.x * toward.y - body.velocity.y * toward.x)
        worth += (
            persona.speed_weight * min(along, 2.0 * pace - along) - persona.drift_weight * drift
        )
    height_m = body.position.z - waypoint.position.z
    if distance < HOMING_S * persona.cruise_speed:
        height_m = min(height_m, 0.0)  # there is no room left to turn height into speed
    return worth + persona.height_weight * height_m
