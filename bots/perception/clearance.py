"""A point's clearance from the walls of structures, and from the edge of the map's area."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP, ZERO, dot, horizontal, normalise
from jetfall.shared.sim.physics.arena import Arena, Bounds, Solid
from jetfall.shared.sim.physics.broad_phase import next_solid, solids_near
from jetfall.shared.sim.physics.terrain import NO_SOLID

_WAIST_M = 1.2  # anything lower is stepped or hopped over
_WALL_SIDEWAYS = 0.9  # of its normal; a face that leans more is a ramp


@kernel
def _is_beside(bounds: Bounds, point: Vec3, reach_m: float) -> bool:
    low, high = bounds.low, bounds.high
    return (
        low.x - reach_m < point.x < high.x + reach_m
        and low.y - reach_m < point.y < high.y + reach_m
        and low.z < point.z < high.z
    )


@kernel
def _facing_wall(solid: Solid, point: Vec3, reach_m: float) -> tuple[float, Vec3]:
    """The distance to the face that the point is farthest outside, and the way from it."""
    gap_m, normal = -1e30, UP
    for index in range(solid.plane_count):
        plane = solid.planes[index]
        outside_m = dot(plane.normal, point) - plane.offset
        if plane.horizontal_length < _WALL_SIDEWAYS:
            if outside_m > 0.0:
                return reach_m, ZERO
        elif outside_m > gap_m:
            gap_m, normal = outside_m, plane.normal
    return gap_m, horizontal(normal)


@kernel
def wall_clearance(arena: Arena, feet: Vec3, reach_m: float) -> tuple[float, Vec3]:
    """Metres to the nearest wall, at most `reach_m`, and the way from all walls within that.

    Nearer walls count for more, so the way out of a corner is its diagonal.
    """
    low, high, point = arena.area.low, arena.area.high, feet + UP * _WAIST_M
    west, east, south, north = point.x - low.x, high.x - point.x, point.y - low.y, high.y - point.y
    clearance_m = min(reach_m, min(min(west, east), min(south, north)))
    away = Vec3(
        min(east, reach_m) - min(west, reach_m), min(north, reach_m) - min(south, reach_m), 0.0
    )
    near = solids_near(arena, point, point, reach_m)
    index = next_solid(arena, near, NO_SOLID)
    while index != NO_SOLID:
        if _is_beside(arena.solids[index].bounds, point, reach_m):
            gap_m, normal = _facing_wall(arena.solids[index], point, reach_m)
            clearance_m, away = min(clearance_m, gap_m), away + normal * max(0.0, reach_m - gap_m)
        index = next_solid(arena, near, index)
    return clearance_m, normalise(away)
