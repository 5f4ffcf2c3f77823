"""What the formation pilot observes: its body, its leader, the stands, the terrain and walls.

Directions are in the frame of its own course, mirrored so that its leader is always on the left.
"""

from typing import NamedTuple

from jetfall.bots.nav.reachability import left_of, rotated, side_toward
from jetfall.bots.wingman.leader import LeaderView
from jetfall.bots.wingman.state import FormationObservations, PilotState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.math.vectors import (
    UP,
    clamp,
    clamp_length,
    dot,
    horizontal,
    length,
    normalise,
)
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import BodySize, trace_solids
from jetfall.shared.sim.physics.terrain import (
    NO_SOLID,
    TraceHit,
    clearance,
    height_at,
    normal_at,
)
from jetfall.shared.sim.state import Body, Pawn
from jetfall.shared.sim.tuning import MAX_AIR_TICKS, Tuning

_LIMIT = 4.0
_FAST = 20.0  # the units of speed, and of near and far distances
_NEAR_M, _FAR_M = 15.0, 100.0
_BASE_M = 300.0
_TURNING_SPEED = 3.0  # any slower, and its course is more toward the leader than its own
_LEAST_SPEED = 12.0  # that the terrain is sampled for
_AHEAD_S = (0.15, 0.3, 0.5, 0.75, 1.0, 1.35, 1.8, 2.4, 3.2)
_ASIDE_S = (0.5, 1.0, 1.8)
_ASIDE_ANGLE = TURN // 14
_LEADER_AHEAD_M = (14.0, 42.0, 70.0, 115.0, 180.0)
_WALL_S = 1.5
_WALL_SIDES = (0.0, 0.15, -0.15, 0.5, -0.5)  # of the distance ahead
_FALL_STEP_S, _FALL_STEPS = 0.2, 14


def _level(*names: str) -> list[str]:
    return [f"{name}_{axis}" for name in names for axis in ("ahead", "in")]


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{number}" for number in range(1, count + 1)]


_BODY = (*_level("velocity"), "climb", "energy", "height", "grounded", "jetting", "frame")
_LANDING = ("landing_time", *_level("landing_normal"), "landing_impact")
# In the order that `observe_formation` writes them.
OBSERVATION_NAMES = (
    *(*_BODY, "jump_held", "air_time", "health", "can_jump", "is_jumping"),
    *(f"leader_{name}" for name in _BODY),
    *(*_level("station", "leader_near", "leader_far"), "leader_nearness", "leader_rise"),
    *(*_level("slip"), "opening_speed", "leader_speed", "lag"),
    *(*_level("leader_turn", "leader_facing", "leader_keys"), "leader_has_flag"),
    *(*_level("home"), "home_distance", *_level("away"), "away_distance"),
    *(*_level("normal"), *_numbered("slope", len(_AHEAD_S))),
    *(*_numbered("slope_in", len(_ASIDE_S)), *_numbered("slope_out", len(_ASIDE_S))),
    *(*_LANDING, *(f"leader_{name}" for name in _LANDING), *_level("leader_drift")),
    *(*_numbered("leader_slope", len(_LEADER_AHEAD_M)), "slope_beside"),
    *_numbered("wall_ahead", len(_WALL_SIDES)),
    *("wall_on_course", "wall_above", "wall_to_leader", "wall_in"),
    *("leader_health", "leader_away_nearness"),
)


class Axes(NamedTuple):
    ahead: Vec3
    inward: Vec3  # at a right angle, to the leader's side


@kernel
def axes_of(body: Body, leader: LeaderView) -> Axes:
    offset = horizontal(leader.body.position - body.position)
    course = horizontal(body.velocity) + normalise(offset) * _TURNING_SPEED
    ahead = normalise(course) if length(course) > 0.0 else leader.heading
    return Axes(ahead, side_toward(ahead, offset))


@kernel
def _add(seen: FormationObservations, value: float) -> None:
    seen.values[seen.count] = clamp(value, -_LIMIT, _LIMIT)
    seen.count += 1


@kernel
def _add_level(seen: FormationObservations, axes: Axes, vector: Vec3) -> None:
    _add(seen, dot(vector, axes.ahead))
    _add(seen, dot(vector, axes.inward))


@kernel
def _add_body(
    seen: FormationObservations, axes: Axes, body: Body, tuning: Tuning, arena: Arena
) -> None:
    _add_level(seen, axes, body.velocity * (1.0 / _FAST))
    _add(seen, body.velocity.z * 2.0 / _FAST)
    _add(seen, 4.0 * body.energy / tuning.frames[body.frame].energy - 2.0)
    _add(seen, clearance(arena, body.position) * 2.0 / _NEAR_M)
    _add(seen, 1.0 * body.grounded)
    _add(seen, 1.0 * body.jetting)
    _add(seen, 1.0 * (body.frame == Frame.RANGER) + 2.0 * (body.frame == Frame.BULWARK))


@kernel
def _add_leader(
    seen: FormationObservations, axes: Axes, leader: LeaderView, body: Body, station: Vec3
) -> None:
    offset, slip = leader.body.position - body.position, leader.body.velocity - body.velocity
    level = horizontal(offset)
    _add_level(seen, axes, clamp_length((level + station) * (1.0 / _NEAR_M), 2.0))
    _add_level(seen, axes, clamp_length(level * (1.0 / _NEAR_M), 3.0))
    _add_level(seen, axes, clamp_length(level * (1.0 / _FAR_M), _LIMIT))
    _add(seen, 3.0 * _NEAR_M / (_NEAR_M + length(offset)))
    _add(seen, clamp(offset.z / _NEAR_M, -2.0, 2.0))
    _add_level(seen, axes, clamp_length(horizontal(slip) * (3.0 / _FAST), 3.0))
    _add(seen, dot(slip, normalise(level)) * 2.0 / _FAST)
    _add(seen, length(horizontal(leader.body.velocity)) / _FAST)
    _add(seen, dot(level, leader.heading) / _FAR_M)
    _add_level(seen, axes, (leader.body.velocity - leader.recent_velocity) * (8.0 / _FAST))
    _add_level(seen, axes, leader.facing)
    _add_level(seen, axes, leader.wish)
    _add(seen, 1.0 * leader.has_flag)


@kernel
def _add_stands(seen: FormationObservations, axes: Axes, leader: LeaderView, arena: Arena) -> None:
    """From the leader, since they tell where it is likely to go."""
    for team in (leader.team, 1 - leader.team):
        offset = horizontal(arena.bases[team].stand - leader.body.position)
        _add_level(seen, axes, normalise(offset))
        _add(seen, length(offset) / _BASE_M - 1.0)


@kernel
def _add_rise(seen: FormationObservations, arena: Arena, start: Vec3, end: Vec3) -> None:
    rise_m = height_at(arena, end.x, end.y) - height_at(arena, start.x, start.y)
    _add(seen, 4.0 * rise_m / length(end - start))


@kernel
def _add_terrain(seen: FormationObservations, axes: Axes, body: Body, arena: Arena) -> None:
    """The slope of each stretch ahead, and of lines to either side."""
    here, speed = body.position, max(_LEAST_SPEED, length(horizontal(body.velocity)))
    _add_level(seen, axes, normal_at(arena, here.x, here.y) * 4.0)
    start = here
    for seconds in _AHEAD_S:
        end = here + axes.ahead * (speed * seconds)
        _add_rise(seen, arena, start, end)
        start = end
    turn = _ASIDE_ANGLE if dot(left_of(axes.ahead), axes.inward) > 0.0 else -_ASIDE_ANGLE
    for angle in (turn, -turn):
        start, way = here, rotated(axes.ahead, angle)
        for seconds in _ASIDE_S:
            end = here + way * (speed * seconds)
            _add_rise(seen, arena, start, end)
            start = end


@kernel
def _add_landing(
    seen: FormationObservations, axes: Axes, body: Body, tuning: Tuning, arena: Arena
) -> None:
    """When it would land if it coasted, on what slope, and how hard."""
    position, velocity, seconds = body.position, body.velocity, 0.0
    fall, gap = UP * (tuning.movement.gravity * _FALL_STEP_S), clearance(arena, position)
    for _ in range(0 if body.grounded else _FALL_STEPS):
        move = (velocity - fall * 0.5) * _FALL_STEP_S
        gap_after = clearance(arena, position + move)
        share = 1.0 if gap_after > 0.0 else clamp(gap / (gap - gap_after + 1e-9), 0.0, 1.0)
        position, velocity = position + move * share, velocity - fall * share
        seconds, gap = seconds + share * _FALL_STEP_S, gap_after
        if gap_after <= 0.0:
            break
    floor = normal_at(arena, position.x, position.y)
    _add(seen, seconds)
    _add_level(seen, axes, floor * 4.0)
    _add(seen, dot(velocity, floor) * 2.0 / _FAST)


@kernel
def _add_wall(seen: FormationObservations, arena: Arena, start: Vec3, end: Vec3) -> None:
    nothing = TraceHit(1.0, UP, NO_SOLID)
    hit = trace_solids(arena, start + UP, end + UP, BodySize(0.5, 1.0), nothing)
    _add(seen, 0.0 if hit.fraction == 1.0 else 3.0 - 2.5 * hit.fraction)


@kernel
def observe_formation(
    pilot: PilotState,
    leader: LeaderView,
    station: Vec3,
    pawn: Pawn,
    can_jump: bool,
    tuning: Tuning,
    arena: Arena,
    tick: int,
) -> None:
    """`station` is an offset from the leader. The jump is an impulse jump."""
    seen, body, axes = pilot.observations, pawn.body, axes_of(pawn.body, leader)
    seen.count = 0
    _add_body(seen, axes, body, tuning, arena)
    _add(seen, 1.0 * body.jump_held)
    _add(seen, body.air_ticks / MAX_AIR_TICKS)
    _add(seen, 2.0 * pawn.health / tuning.frames[body.frame].health - 1.0)
    _add(seen, 1.0 * can_jump)
    _add(seen, 1.0 * (can_jump and tick < pilot.jump_until))
    _add_body(seen, axes, leader.body, tuning, arena)
    _add_leader(seen, axes, leader, body, station)
    _add_stands(seen, axes, leader, arena)
    _add_terrain(seen, axes, body, arena)
    _add_landing(seen, axes, body, tuning, arena)
    _add_landing(seen, axes, leader.body, tuning, arena)
    _add_level(seen, axes, leader.drift * (1.0 / _FAST))
    start = leader.body.position
    for ahead_m in _LEADER_AHEAD_M:
        end = leader.body.position + leader.heading * ahead_m
        _add_rise(seen, arena, start, end)
        start = end
    here, reach_m = body.position, _WALL_S * max(_LEAST_SPEED, length(body.velocity))
    _add_rise(seen, arena, here, here + axes.inward * _NEAR_M)
    for aside in _WALL_SIDES:
        _add_wall(seen, arena, here, here + (axes.ahead + axes.inward * aside) * reach_m)
    _add_wall(seen, arena, here, here + body.velocity * _WALL_S)
    _add_wall(seen, arena, here + UP * 5.0, here + UP * 5.0 + axes.ahead * reach_m)
    _add_wall(seen, arena, here, here + clamp_length(leader.body.position - here, _FAR_M))
    _add_wall(seen, arena, here, here + axes.inward * _NEAR_M)
    # These tell when it is about to take the flag and make an impulse jump.
    _add(seen, 2.0 * leader.health / tuning.frames[leader.body.frame].health - 1.0)
    to_flag_m = length(arena.bases[1 - leader.team].stand - leader.body.position)
    _add(seen, 3.0 * max(0.0, 1.0 - to_flag_m / _FAR_M))
