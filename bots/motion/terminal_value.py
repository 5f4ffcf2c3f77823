"""The terminal value of a rollout, in metres of progress."""

import math

from jetfall.bots.motion.climb_estimates import (
    apex_seconds,
    climb_seconds,
    coasting_height,
    energy_lacking,
)
from jetfall.bots.motion.cost import RolloutCost
from jetfall.bots.motion.primitives import HOMING_S, drift_across
from jetfall.bots.nav.pathfinding import Waypoint
from jetfall.bots.nav.reachability import is_reachable
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.flags import is_in_area
from jetfall.shared.sim.math.vectors import UP, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.broad_phase import is_among_structures
from jetfall.shared.sim.physics.slide_move import clip_velocity
from jetfall.shared.sim.physics.terrain import clearance, height_at, normal_at
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning

CRASH_COST = 1e5
_FALL_STEP_S = 0.2
_MAX_FALL_STEPS = 16
_HARD_LANDING_COST = 60.0
_STRUCTURE_MARGIN_M = 0.55
_OUTSIDE_COST = 200.0
_WALLED_OFF_COST = 25.0
_OVERSHOOT_COST = 4.0  # for each metre that it would pass above a waypoint
_TURNABLE_SHARE = 0.4
_HANG_S = 0.3
_SLOWEST_APPROACH = 5.0
_HOMING_DRIFT_COST = 8.0
_RISE_COST = 1.0  # for each metre
_WALL_RISE_COST = 6.0  # up to a corner; more than its energy, or the climb would be put off
_LACK_COST = 14.0  # for each unit of energy
_LATE_COST = 400.0  # for each second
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
            return (step + share) * _FALL_STEP_S, clip_velocity(body, tuning, floor)
        gap = gap_after
    return _MAX_FALL_STEPS * _FALL_STEP_S, 0.0


@kernel
def _tank_reward(cost: RolloutCost, body: Body, tuning: Tuning) -> float:
    """The last of a tank is worth the most, and a full one wastes its recharge."""
    tank = tuning.frames[body.frame].energy
    value = cost.weights.energy_weight * math.sqrt(2.0 * tank * min(body.energy, tank))
    if cost.style.in_combat:  # or dodging would bring on a panic
        value -= cost.weights.reserve_weight * max(0.0, 0.5 * tank - body.energy)
    return value * cost.style.energy_scale


@kernel
def _cost_of_climb(
    body: Body, tuning: Tuning, arena: Arena, waypoint: Waypoint, arrival_s: float
) -> float:
    """For the energy or the time that it would lack. Height gained too early is lost again."""
    kept_m = coasting_height(body, tuning, max(apex_seconds(body, tuning), arrival_s - _HANG_S))
    floor_m = (
        body.position.z if body.grounded else height_at(arena, body.position.x, body.position.y)
    )
    rise_m = waypoint.position.z - max(kept_m, floor_m)
    if rise_m <= 0.0:
        return 0.0
    late_s = climb_seconds(body, tuning, waypoint.position.z - body.position.z) - arrival_s
    lacking = energy_lacking(body, tuning, rise_m, arrival_s)
    rise_cost = _RISE_COST if waypoint.touch_m > 0.0 else _WALL_RISE_COST
    return _LACK_COST * lacking + _LATE_COST * max(0.0, late_s) + rise_cost * rise_m


@kernel
def _reward_of_motion(
    cost: RolloutCost, pace: float, body: Body, toward: Vec3, is_precise: bool
) -> float:
    """Far from a waypoint, speed in another direction can still be turned to use."""
    weights = cost.weights
    along, drift = dot(body.velocity, toward), drift_across(body.velocity, toward)
    if not is_precise:
        along += _TURNABLE_SHARE * (length(horizontal(body.velocity)) - abs(along))
    speed = min(along, 2.0 * pace - along)
    drift_weight = _HOMING_DRIFT_COST if is_precise else weights.drift_weight
    return weights.speed_weight * speed - drift_weight * drift


@kernel
def _reward_of_falling(
    cost: RolloutCost, pace: float, body: Body, tuning: Tuning, arena: Arena, toward: Vec3
) -> float:
    """Moves the body on to its landing."""
    along = min(dot(body.velocity, toward), pace)
    fall_s, impact = _fall_to_ground(body, tuning, arena)
    rate = along - cost.weights.cruise_speed
    return rate * fall_s - (_HARD_LANDING_COST if impact > tuning.movement.impact_speed else 0.0)


@kernel
def terminal_value(
    cost: RolloutCost, pace: float, body: Body, tuning: Tuning, arena: Arena, waypoint: Waypoint
) -> float:
    """Overwrites `body`."""
    weights, offset = cost.weights, waypoint.position - body.position
    distance, toward = length(horizontal(offset)), normalise(horizontal(offset))
    value = _tank_reward(cost, body, tuning) - length(offset) - waypoint.beyond_m
    # By its whole speed, or it could put off the cost of a climb by not turning toward it.
    arrival_s = distance / max(length(horizontal(body.velocity)), _SLOWEST_APPROACH)
    homing = (waypoint.touch_m > 0.0 or waypoint.aloft) and arrival_s < HOMING_S
    if waypoint.aloft:
        value -= _cost_of_climb(body, tuning, arena, waypoint, arrival_s)
    elif not is_reachable(arena, body.position, waypoint.position):
        value -= _WALLED_OFF_COST
    if homing:
        above_m = coasting_height(body, tuning, arrival_s) - waypoint.position.z
        value -= _OVERSHOOT_COST * max(0.0, above_m)
    elif not (body.grounded or is_among_structures(arena, body.position, _STRUCTURE_MARGIN_M)):
        value += _reward_of_falling(cost, pace, body, tuning, arena, toward)
    if not is_in_area(arena, body.position):
        value -= _OUTSIDE_COST
    if distance > _NEAR_M or waypoint.touch_m > 0.0:
        # If it were precise only when homing, a rollout could gain by keeping its distance.
        value += _reward_of_motion(cost, pace, body, toward, homing or waypoint.touch_m > 0.0)
    height_m = body.position.z - waypoint.position.z
    if waypoint.aloft:
        return value
    if distance < HOMING_S * weights.cruise_speed:
        height_m = min(height_m, 0.0)  # there is no room left to turn height into speed
    return value + weights.height_weight * height_m
