"""Observes the ground and the structures around a body, mostly along its course."""

from jetfall.bots.agent.spaces import NEAR_M, SPEED_UNIT, Sense, Senses
from jetfall.bots.nav.reachability import left_of, on_floor, passes_structures
from jetfall.bots.perception.clearance import wall_clearance
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP, dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import trace_solids
from jetfall.shared.sim.physics.movement import size_of
from jetfall.shared.sim.physics.terrain import NO_SOLID, TraceHit, height_at, normal_at
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.tuning import Tuning

_COURSE_S = (0.25, 0.5, 0.8, 1.2, 1.7, 2.3, 3.0, 4.0)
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
def _observe_course(
    senses: Senses, arena: Arena, tuning: Tuning, body: Body, velocity: Vec3, ground_m: float
) -> float:
    """The slope of each stretch of the course. Returns when a body that coasts would land."""
    gravity, per_speed = tuning.movement.gravity, _SLOPE_SCALE / length(velocity)
    before_s, gap_before, landing_s = 0.0, body.position.z - ground_m, -1.0
    for index in range(len(_COURSE_S)):
        seconds = _COURSE_S[index]
        there_m = _ground(arena, body.position + velocity * seconds)
        slope = (there_m - ground_m) * per_speed / (seconds - before_s)
        senses.values[Sense.COURSE_SLOPE_1 + index] = slope
        gap = body.position.z + (body.velocity.z - 0.5 * gravity * seconds) * seconds - there_m
        if gap < 0.0 and landing_s < 0.0:
            landing_s = before_s + (seconds - before_s) * gap_before / (gap_before - gap)
        before_s, gap_before, ground_m = seconds, gap, there_m
    return before_s if landing_s < 0.0 else landing_s


@kernel
def observe_terrain(senses: Senses, arena: Arena, tuning: Tuning, body: Body, ahead: Vec3) -> None:
    values, here, drift = senses.values, body.position, horizontal(body.velocity)
    course = normalise(drift + ahead * _STILL_SPEED)
    course = course if length(drift) > 2.0 * _STILL_SPEED else ahead
    speed, ground_m = max(length(drift), _SLOWEST), _ground(arena, here)
    values[Sense.HEIGHT] = (here.z - ground_m) / NEAR_M
    values[Sense.NEAR_GROUND] = max(0.0, 1.0 - (here.z - ground_m) / _NEAR_GROUND_M)
    _observe_slope(senses, Sense.SLOPE_ALONG, course, normal_at(arena, here.x, here.y))
    landing_s = _observe_course(senses, arena, tuning, body, course * speed, ground_m)
    for index in range(len(_SIDES_S)):
        reach_m = speed * _SIDES_S[index]
        middle, aside = here + course * reach_m, left_of(course) * (reach_m * _SIDE_SHARE)
        first, scale = Sense.LEFT_RISE_1 + 2 * index, _SLOPE_SCALE / reach_m
        values[first] = (_ground(arena, middle + aside) - ground_m) * scale
        values[first + 1] = (_ground(arena, middle - aside) - ground_m) * scale
    for index in range(len(_AHEAD_M)):
        rise_m = _ground(arena, here + ahead * _AHEAD_M[index]) - ground_m
        values[Sense.AHEAD_RISE_1 + index] = rise_m * (_SLOPE_SCALE / _AHEAD_M[index])
    if not body.grounded:
        landing = here + drift * landing_s
        floor = normal_at(arena, landing.x, landing.y)
        velocity = body.velocity - UP * (tuning.movement.gravity * landing_s)
        values[Sense.LANDING_TIME] = landing_s / _LANDING_UNIT_S
        values[Sense.LANDING_IMPACT] = -2.0 * dot(velocity, floor) / SPEED_UNIT
        _observe_slope(senses, Sense.LANDING_SLOPE_ALONG, course, floor)


@kernel
def observe_walls(senses: Senses, arena: Arena, tuning: Tuning, body: Body, ahead: Vec3) -> None:
    """The nearest wall, the first structure that the body would run into, and one below it."""
    values, start = senses.values, body.position + UP * _STEP_M
    clearance_m, away = wall_clearance(arena, body.position, _WALL_M)
    values[Sense.WALL_NEARNESS] = 1.0 - clearance_m / _WALL_M
    values[Sense.WALL_AWAY_AHEAD] = dot(away, ahead)
    values[Sense.WALL_AWAY_LEFT] = dot(away, left_of(ahead))
    end = start + (body.velocity + ahead * _STILL_SPEED) * _OBSTACLE_S
    if not passes_structures(arena, start, end):
        return
    hit = trace_solids(arena, start, end, size_of(tuning, body.frame), TraceHit(1.0, UP, NO_SOLID))
    if hit.solid != NO_SOLID:
        values[Sense.OBSTACLE_NEARNESS] = 1.0 - hit.fraction
        observe_vector(senses, Sense.OBSTACLE_NORMAL_AHEAD, ahead, hit.normal)
        top_m = arena.solids[hit.solid].bounds.high.z - body.position.z
        values[Sense.OBSTACLE_TOP] = top_m / _FLOOR_UNIT_M
    floor_m = on_floor(arena, start).z - _ground(arena, start)
    values[Sense.FLOOR_HEIGHT] = floor_m / _FLOOR_UNIT_M if floor_m > _ROOF_M else 0.0
