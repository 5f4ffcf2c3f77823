"""Path finding: follows a flow field toward the goal, and smooths the result to a few waypoints."""

from jetfall.bots.nav.flow_fields import (
    NO_FIELD,
    NO_NODE,
    FlowFields,
    entry_node,
    next_node,
    stand_field,
)
from jetfall.bots.nav.goal import MoveGoal
from jetfall.bots.nav.reachability import (
    flat_distance,
    has_margin,
    is_reachable,
    on_ground,
    rotated,
    vault_point,
)
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.math.vectors import horizontal, length, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Body

_LEG_M = 130.0  # the longest straight that replaces a stretch of route
_PATH_M = 170.0
_DIRECT_M = 300.0
_CLIMBING_M = 40.0
_VAULT_ANGLES = tuple(TURN * degrees // 360 for degrees in (8, -8, 16, -16, 26, -26))
_SQUARING_M, _SQUARING_FROM_M, _SQUARING_REACH_M = 60.0, 70.0, 10.0
_SQUARING_ANGLES = tuple(TURN * degrees // 360 for degrees in (35, -35))
_MAX_HOPS = 32
_ALOFT_M = 1.5


_CUT_M = 70.0  # a corner is cut from this near, once the way to the next is open
_CUT_CLOSE_M = 12.0  # the same for the top of a wall
_REACHED_M = 2.5
_REACHED_S = 0.05
MAX_WAYPOINTS = 6


class Waypoint(Record):
    position: Vec3
    touch_m: float  # 0 for a corner, which may be cut
    aloft: bool  # it cannot be reached on foot from the terrain
    beyond_m: float  # the length of the path after it


class NavPath(Record):
    """The next stretch of a route, straightened."""

    count: int
    leg: int  # the waypoint that the bot is making for
    pace: float
    waypoints: Array[Waypoint] = array(MAX_WAYPOINTS)


@kernel
def add_waypoint(path: NavPath, arena: Arena, position: Vec3, touch_m: float) -> None:
    if path.count == MAX_WAYPOINTS:
        return
    added = path.waypoints[path.count]
    added.position, added.touch_m, added.beyond_m = position, touch_m, 0.0
    added.aloft = clearance(arena, position) > _ALOFT_M
    if path.count:
        leg_m = length(position - path.waypoints[path.count - 1].position)
        for earlier in range(path.count):
            path.waypoints[earlier].beyond_m += leg_m
    path.count += 1


@kernel
def _follow_field(path: NavPath, fields: FlowFields, arena: Arena, field: int, start: Vec3) -> bool:
    """Add the field's corners, short of its end. Returns whether the path gets there."""
    node, corner = entry_node(fields, arena, field, start), start
    if node == NO_NODE:
        return True
    for _ in range(_MAX_HOPS):
        onward = next_node(fields, field, node)
        if onward == NO_NODE:
            return True
        ahead = fields.nodes[onward]
        if flat_distance(corner, ahead) > _LEG_M or not is_reachable(arena, corner, ahead):
            corner = fields.nodes[node]
            add_waypoint(path, arena, corner, 0.0)
            if path.count == MAX_WAYPOINTS or flat_distance(start, corner) > _PATH_M:
                return False
        node = onward
    add_waypoint(path, arena, fields.nodes[node], 0.0)
    return False


@kernel
def _go_round(path: NavPath, fields: FlowFields, arena: Arena, start: Vec3, end: Vec3) -> bool:
    """Reach a goal that has no field by its own way to a stand, walked backward."""
    nearer = flat_distance(end, arena.bases[1].stand) < flat_distance(end, arena.bases[0].stand)
    field = stand_field(1 if nearer else 0, 0)
    node, after = entry_node(fields, arena, field, end), end
    for _ in range(_MAX_HOPS):
        if node == NO_NODE or flat_distance(end, fields.nodes[node]) > _PATH_M:
            break
        if is_reachable(arena, start, fields.nodes[node]):
            add_waypoint(path, arena, fields.nodes[node], 0.0)
            if length(after - end) > 0.0:
                add_waypoint(path, arena, after, 0.0)
            return is_reachable(arena, after, end)
        node, after = next_node(fields, field, node), fields.nodes[node]
    _follow_field(path, fields, arena, field, start)
    return path.count == 0


@kernel
def _go_straight(path: NavPath, arena: Arena, start: Vec3, end: Vec3) -> bool:
    """Returns whether there is a straight way, adding the top of a low wall if one is in it."""
    if is_reachable(arena, start, end):
        return True
    found, top = vault_point(arena, end, start)
    if not found:
        found, top = vault_point(arena, start, end)
    if found:
        add_waypoint(path, arena, top, 0.0)
    return found


@kernel
def _vault_aside(path: NavPath, arena: Arena, start: Vec3, end: Vec3) -> bool:
    """Go over the wall round a goal, a little to one side of a post that stands in the line."""
    for turn_angle in _VAULT_ANGLES:
        beside = on_ground(arena, end + rotated(horizontal(start - end), turn_angle))
        found, top = vault_point(arena, end, beside)
        if found and is_reachable(arena, start, top):
            add_waypoint(path, arena, top, 0.0)
            return True
    return False


@kernel
def _square_up(path: NavPath, arena: Arena, start: Vec3, end: Vec3) -> None:
    """Swing out on the ground before an opening in the air that the straight way would graze."""
    back = normalise(horizontal(start - end)) * _SQUARING_M
    if flat_distance(start, end) < _SQUARING_FROM_M or has_margin(arena, end + back, end):
        return
    for turn_angle in _SQUARING_ANGLES:
        before = end + rotated(back, turn_angle)
        if has_margin(arena, before, end) and is_reachable(arena, start, on_ground(arena, before)):
            add_waypoint(path, arena, on_ground(arena, before), _SQUARING_REACH_M)
            return


@kernel
def is_climbing(path: NavPath, body: Body) -> bool:
    """Up to a corner on a wall. A new path might choose another, and waste the energy."""
    corner = path.waypoints[path.leg]
    if path.count == 0 or not corner.aloft or corner.touch_m > 0.0:
        return False
    rising = not body.grounded and body.velocity.z > 0.0 and corner.position.z > body.position.z
    return rising and length(corner.position - body.position) < _CLIMBING_M


@kernel
def find_path(path: NavPath, fields: FlowFields, arena: Arena, goal: MoveGoal, start: Vec3) -> None:
    path.count, path.leg, path.pace = 0, 0, goal.pace
    end, touch_m = goal.position, goal.touch_m
    distance = flat_distance(start, end)
    if goal.field == NO_FIELD and distance > _PATH_M:
        end, touch_m = on_ground(arena, lerp(start, end, _PATH_M / distance)), 0.0
    is_near = goal.field == NO_FIELD or distance < (_DIRECT_M if goal.direct else _PATH_M)
    straight = is_near and _go_straight(path, arena, start, end)
    if straight or (is_near and goal.direct and _vault_aside(path, arena, start, end)):
        arrives = True
    elif goal.field == NO_FIELD:
        arrives = _go_round(path, fields, arena, start, end)
    else:
        arrives = _follow_field(path, fields, arena, goal.field, start)
    if straight and path.count == 0 and touch_m > 0.0 and clearance(arena, end) > _ALOFT_M:
        _square_up(path, arena, start, end)
    if arrives:
        add_waypoint(path, arena, end, touch_m)
        if touch_m > 0.0 and length(goal.onward) > 0.0:
            beyond = end + goal.onward
            _go_straight(path, arena, end, beyond)
            add_waypoint(path, arena, beyond, 0.0)


@kernel
def leg_after_cutting(path: NavPath, arena: Arena, body: Body, leg: int, look: bool) -> int:
    corner = path.waypoints[leg]
    if leg + 1 == path.count or corner.touch_m > 0.0:
        return leg
    if length(body.position + body.velocity * _REACHED_S - corner.position) < _REACHED_M:
        return leg + 1
    distance = flat_distance(body.position, corner.position)
    if distance > (_CUT_M if look and not corner.aloft else _CUT_CLOSE_M):
        return leg
    return leg + 1 if is_reachable(arena, body.position, path.waypoints[leg + 1].position) else leg


@kernel
def advance_path(path: NavPath, arena: Arena, body: Body) -> None:
    path.leg = leg_after_cutting(path, arena, body, path.leg, True)
