"""Observes the ground and the structures around a body, mostly along its course."""

from itertools import pairwise

import numpy as np

from jetfall.bots.agent.spaces import NEAR_M, SPEED_UNIT, Sense, Senses
from jetfall.bots.motion.climb_estimates import coasting_height
from jetfall.bots.nav.reachability import left_of, on_floor
from jetfall.bots.perception.clearance import wall_clearance
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.processor import trailing_zeros
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import passes_solids, trace_solids
from jetfall.shared.sim.physics.movement import size_of
from jetfall.shared.sim.physics.terrain import NO_SOLID, TraceHit, height_at, normal_at
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning

_COURSE_S = (0.0, 0.25, 0.5, 0.8, 1.2, 1.7, 2.3, 3.0, 4.0)
_STRETCHES = len(_COURSE_S) - 1
_SIDES_S = (1.2, 3.0)
_SIDE_SHARE = 0.3  # of the distance along the course
_AHEAD_M = (20.0, 60.0, 140.0, 240.0)
_SLOWEST = 12.0  # a slower body looks as far as one at this speed
_STILL_SPEED = 2.0  # below about this, the course is straight ahead
_SLOPE_SCALE = 3.0
_NEAR_GROUND_M = 3.0
_LANDING_UNIT_S = 2.0
_WALL_M = 12.0
_OBSTACLE_S = 1.5
_STEP_M = 0.6  # lower things are stepped over
_ROOF_M = 0.3
_FLOOR_UNIT_M = 5.0

# A row for each sample of the ground, in the order of `Sense`: where it is, and its scale.
_FIRST_SAMPLE = int(Sense.COURSE_SLOPE_1)
_ALONG_S, _LEFT_S, _IN_VIEW_M, _SCALE_PER_S, _SCALE_PER_M = np.array(
    [(end, 0, 0, _SLOPE_SCALE / (end - start), 0) for start, end in pairwise(_COURSE_S)]
    + [(s, side * _SIDE_SHARE * s, 0, _SLOPE_SCALE / s, 0) for s in _SIDES_S for side in (1, -1)]
    + [(0, 0, m, 0, _SLOPE_SCALE / m) for m in _AHEAD_M]
).T.copy()


@kernel
def observe_vector(senses: Senses, first: int, ahead: Vec3, vector: Vec3) -> None:
    """Fills three observations: ahead, left and up."""
    senses.values[first] = vector.x * ahead.x + vector.y * ahead.y
    senses.values[first + 1] = vector.y * ahead.x - vector.x * ahead.y
    senses.values[first + 2] = vector.z


@kernel
def _ground(arena: Arena, point: Vec3) -> float:
    return height_at(arena, point.x, point.y)


@kernel
def _observe_slope(senses: Senses, first: int, course: Vec3, normal: Vec3) -> None:
    senses.values[first] = -_SLOPE_SCALE * dot(normal, course)
    senses.values[first + 1] = -_SLOPE_SCALE * dot(normal, left_of(course))


@kernel
def _sample_rises(senses: Senses, arena: Arena, origin: Vec3, velocity: Vec3, ahead: Vec3) -> None:
    """In metres, and in one loop, so that it can be vectorised."""
    for index in range(len(_ALONG_S)):
        offset = velocity * _ALONG_S[index] + left_of(velocity) * _LEFT_S[index]
        point = origin + offset + ahead * _IN_VIEW_M[index]
        senses.values[_FIRST_SAMPLE + index] = _ground(arena, point) - origin.z


@kernel
def _gap_after(
    senses: Senses, tuning: Tuning, body: Body, ground_m: float, stretches: int
) -> float:
    """How far above the ground a body that coasts would be. The samples are still in metres."""
    rise_m = senses.values[_FIRST_SAMPLE + stretches - 1] if stretches else 0.0
    return coasting_height(body, tuning, _COURSE_S[stretches]) - ground_m - rise_m


@kernel
def _landing_seconds(senses: Senses, tuning: Tuning, body: Body, ground_m: float) -> float:
    underground = 0  # as bits, since a branch for each stretch could not be predicted
    for index in range(_STRETCHES):
        underground |= int(_gap_after(senses, tuning, body, ground_m, index + 1) < 0.0) << index
    if not underground:
        return _COURSE_S[_STRETCHES]
    first = trailing_zeros(underground)
    above_m = _gap_after(senses, tuning, body, ground_m, first)
    share = above_m / (above_m - _gap_after(senses, tuning, body, ground_m, first + 1))
    return _COURSE_S[first] + (_COURSE_S[first + 1] - _COURSE_S[first]) * share


@kernel
def _turn_rises_into_slopes(senses: Senses, speed: float) -> None:
    values, per_speed = senses.values, 1.0 / speed
    for index in range(_STRETCHES - 1, 0, -1):  # each stretch begins where the last ended
        values[_FIRST_SAMPLE + index] -= values[_FIRST_SAMPLE + index - 1]
    for index in range(len(_ALONG_S)):
        values[_FIRST_SAMPLE + index] *= _SCALE_PER_S[index] * per_speed + _SCALE_PER_M[index]


@kernel
def observe_terrain(senses: Senses, arena: Arena, tuning: Tuning, body: Body, ahead: Vec3) -> None:
    values, here, drift = senses.values, body.position, horizontal(body.velocity)
    course = normalise(drift + ahead * _STILL_SPEED)
    course = course if length(drift) > 2.0 * _STILL_SPEED else ahead
    speed, ground_m = max(length(drift), _SLOWEST), _ground(arena, here)
    values[Sense.HEIGHT] = (here.z - ground_m) / NEAR_M
    values[Sense.NEAR_GROUND] = max(0.0, 1.0 - (here.z - ground_m) / _NEAR_GROUND_M)
    _observe_slope(senses, Sense.SLOPE_ALONG, course, normal_at(arena, here.x, here.y))
    _sample_rises(senses, arena, Vec3(here.x, here.y, ground_m), course * speed, ahead)
    if not body.grounded:
        landing_s = _landing_seconds(senses, tuning, body, ground_m)
        landing = here + drift * landing_s
        floor = normal_at(arena, landing.x, landing.y)
        velocity = body.velocity - UP * (tuning.movement.gravity * landing_s)
        values[Sense.LANDING_TIME] = landing_s / _LANDING_UNIT_S
        values[Sense.LANDING_IMPACT] = -2.0 * dot(velocity, floor) / SPEED_UNIT
        _observe_slope(senses, Sense.LANDING_SLOPE_ALONG, course, floor)
    _turn_rises_into_slopes(senses, speed)


@kernel
def observe_walls(senses: Senses, arena: Arena, tuning: Tuning, body: Body, ahead: Vec3) -> None:
    """The nearest wall, the first structure that the body would run into, and one below it."""
    values, start = senses.values, body.position + UP * _STEP_M
    clearance_m, away = wall_clearance(arena, body.position, _WALL_M)
    values[Sense.WALL_NEARNESS] = 1.0 - clearance_m / _WALL_M
    values[Sense.WALL_AWAY_AHEAD] = dot(away, ahead)
    values[Sense.WALL_AWAY_LEFT] = dot(away, left_of(ahead))
    end = start + (body.velocity + ahead * _STILL_SPEED) * _OBSTACLE_S
    size = size_of(tuning, body.frame)
    if not passes_solids(arena, start, end, size):
        return
    hit = trace_solids(arena, start, end, size, TraceHit(1.0, UP, NO_SOLID))
    if hit.solid != NO_SOLID:
        values[Sense.OBSTACLE_NEARNESS] = 1.0 - hit.fraction
        observe_vector(senses, Sense.OBSTACLE_NORMAL_AHEAD, ahead, hit.normal)
        top_m = arena.solids[hit.solid].bounds.high.z - body.position.z
        values[Sense.OBSTACLE_TOP] = top_m / _FLOOR_UNIT_M
    floor_m = on_floor(arena, start).z - _ground(arena, start)
    values[Sense.FLOOR_HEIGHT] = floor_m / _FLOOR_UNIT_M if floor_m > _ROOF_M else 0.0
