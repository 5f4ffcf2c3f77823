"""Turns an errand into a course: a few waypoints, with the corners that cannot be cut."""

from jetfall.bots.chart import LATTICE_M, NO_FIELD, NO_NODE, Chart, next_node, stand_field
from jetfall.bots.mind import MAX_WAYPOINTS, Course, Errand
from jetfall.bots.ways import flat_distance, has_leeway, on_ground, vault_point, veered, way_is_open
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.angles import TURN
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.state import Body
from jetfall.shared.sim.terrain import clearance
from jetfall.shared.sim.vectors import ZERO, length, lerp, level, unit

FLAT_OUT = 1000.0  # a pace that nobody reaches
_LEG_M = 130.0  # the longest straight that replaces a stretch of route
_COURSE_M = 170.0
_DIRECT_M = 300.0
_CLIMBING_M = 40.0
_VAULT_VEERS = tuple(TURN * degrees // 360 for degrees in (8, -8, 16, -16, 26, -26))
_SQUARING_M, _SQUARING_FROM_M, _SQUARING_REACH_M = 60.0, 70.0, 10.0
_SQUARING_VEERS = tuple(TURN * degrees // 360 for degrees in (35, -35))
_ENTRY_RATE = 1.3  # about what the graph charges for a metre
_ENTRY_CLIMB_RATE = 2.5
_MAX_HOPS = 32
_ALOFT_M = 1.5
_FAR = 1e30


@kernel
def send(errand: Errand, field: int, goal: Vec3, touch_m: float) -> None:
    errand.field, errand.goal, errand.touch_m = field, goal, touch_m
    errand.pace, errand.onward, errand.direct = FLAT_OUT, ZERO, False


@kernel
def entry_node(chart: Chart, arena: Arena, field: int, position: Vec3) -> int:
    """The nearby node with an open way to it that leads soonest to the field's end."""
    column = min(max(int(position.x / LATTICE_M), 0), chart.columns - 1)
    row = min(max(int(position.y / LATTICE_M), 0), chart.rows - 1)
    west, east = max(0, column - 1), min(chart.columns, column + 2)
    best, least = NO_NODE, _FAR
    for each_row in range(max(0, row - 1), min(chart.rows, row + 2)):
        square = each_row * chart.columns
        for node in range(chart.first_node[square + west], chart.first_node[square + east]):
            path = chart.nodes[node] - position
            cost = chart.costs[field * chart.node_count + node] + length(path) * _ENTRY_RATE
            cost += max(0.0, path.z) * _ENTRY_CLIMB_RATE
            if cost < least and way_is_open(arena, position, chart.nodes[node]):
                best, least = node, cost
    return best


@kernel
def add_waypoint(course: Course, arena: Arena, position: Vec3, touch_m: float) -> None:
    if course.count == MAX_WAYPOINTS:
        return
    added = course.waypoints[course.count]
    added.position, added.touch_m, added.beyond_m = position, touch_m, 0.0
    added.aloft = clearance(arena, position) > _ALOFT_M
    if course.count:
        leg_m = length(position - course.waypoints[course.count - 1].position)
        for earlier in range(course.count):
            course.waypoints[earlier].beyond_m += leg_m
    course.count += 1


@kernel
def _follow_field(course: Course, chart: Chart, arena: Arena, field: int, start: Vec3) -> bool:
    """Add the field's corners, short of its end. Returns whether the course gets there."""
    node, corner = entry_node(chart, arena, field, start), start
    if node == NO_NODE:
        return True
    for _ in range(_MAX_HOPS):
        onward = next_node(chart, field, node)
        if onward == NO_NODE:
            return True
        ahead = chart.nodes[onward]
        if flat_distance(corner, ahead) > _LEG_M or not way_is_open(arena, corner, ahead):
            corner = chart.nodes[node]
            add_waypoint(course, arena, corner, 0.0)
            if course.count == MAX_WAYPOINTS or flat_distance(start, corner) > _COURSE_M:
                return False
        node = onward
    add_waypoint(course, arena, chart.nodes[node], 0.0)
    return False


@kernel
def _go_round(course: Course, chart: Chart, arena: Arena, start: Vec3, goal: Vec3) -> bool:
    """Reach a goal that has no field by its own way to a stand, walked backward."""
    nearer = flat_distance(goal, arena.bases[1].stand) < flat_distance(goal, arena.bases[0].stand)
    field = stand_field(1 if nearer else 0, 0)
    node, after = entry_node(chart, arena, field, goal), goal
    for _ in range(_MAX_HOPS):
        if node == NO_NODE or flat_distance(goal, chart.nodes[node]) > _COURSE_M:
            break
        if way_is_open(arena, start, chart.nodes[node]):
            add_waypoint(course, arena, chart.nodes[node], 0.0)
            if length(after - goal) > 0.0:
                add_waypoint(course, arena, after, 0.0)
            return way_is_open(arena, after, goal)
        node, after = next_node(chart, field, node), chart.nodes[node]
    _follow_field(course, chart, arena, field, start)
    return course.count == 0


@kernel
def _go_straight(course: Course, arena: Arena, start: Vec3, goal: Vec3) -> bool:
    """Returns whether there is a straight way, adding the top of a low wall if one is in it."""
    if way_is_open(arena, start, goal):
        return True
    found, top = vault_point(arena, goal, start)
    if not found:
        found, top = vault_point(arena, start, goal)
    if found:
        add_waypoint(course, arena, top, 0.0)
    return found


@kernel
def _vault_aside(course: Course, arena: Arena, start: Vec3, goal: Vec3) -> bool:
    """Go over the wall round a goal, a little to one side of a post that stands in the line."""
    for veer in _VAULT_VEERS:
        beside = on_ground(arena, goal + veered(level(start - goal), veer))
        found, top = vault_point(arena, goal, beside)
        if found and way_is_open(arena, start, top):
            add_waypoint(course, arena, top, 0.0)
            return True
    return False


@kernel
def _square_up(course: Course, arena: Arena, start: Vec3, goal: Vec3) -> None:
    """Swing out on the ground before an opening in the air that the straight way would graze."""
    back = unit(level(start - goal)) * _SQUARING_M
    if flat_distance(start, goal) < _SQUARING_FROM_M or has_leeway(arena, goal + back, goal):
        return
    for veer in _SQUARING_VEERS:
        before = goal + veered(back, veer)
        if has_leeway(arena, before, goal) and way_is_open(arena, start, on_ground(arena, before)):
            add_waypoint(course, arena, on_ground(arena, before), _SQUARING_REACH_M)
            return


@kernel
def is_climbing(course: Course, body: Body) -> bool:
    """Up to a corner on a wall. A new course might choose another, and waste the energy."""
    corner = course.waypoints[course.leg]
    if course.count == 0 or not corner.aloft or corner.touch_m > 0.0:
        return False
    rising = not body.grounded and body.velocity.z > 0.0 and corner.position.z > body.position.z
    return rising and length(corner.position - body.position) < _CLIMBING_M


@kernel
def plot_course(course: Course, chart: Chart, arena: Arena, errand: Errand, start: Vec3) -> None:
    course.count, course.leg, course.pace = 0, 0, errand.pace
    goal, touch_m = errand.goal, errand.touch_m
    distance = flat_distance(start, goal)
    if errand.field == NO_FIELD and distance > _COURSE_M:
        goal, touch_m = on_ground(arena, lerp(start, goal, _COURSE_M / distance)), 0.0
    is_near = errand.field == NO_FIELD or distance < (_DIRECT_M if errand.direct else _COURSE_M)
    straight = is_near and _go_straight(course, arena, start, goal)
    if straight or (is_near and errand.direct and _vault_aside(course, arena, start, goal)):
        arrives = True
    elif errand.field == NO_FIELD:
        arrives = _go_round(course, chart, arena, start, goal)
    else:
        arrives = _follow_field(course, chart, arena, errand.field, start)
    if straight and course.count == 0 and touch_m > 0.0 and clearance(arena, goal) > _ALOFT_M:
        _square_up(course, arena, start, goal)
    if arrives:
        add_waypoint(course, arena, goal, touch_m)
        if touch_m > 0.0 and length(errand.onward) > 0.0:
            beyond = goal + errand.onward
            _go_straight(course, arena, goal, beyond)
            add_waypoint(course, arena, beyond, 0.0)
