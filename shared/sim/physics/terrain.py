"""The ground: its height, its slope, and where a straight path first meets it."""

from typing import NamedTuple

import numpy as np

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import CELL_M
from jetfall.shared.sim.math.vectors import UP, clamp, lerp, normalise
from jetfall.shared.sim.physics.arena import Arena

SKIN_M = 0.01  # things rest this far from a surface, so that rounding never puts them in it
NO_SOLID = -1


class TraceHit(NamedTuple):
    """Where a path stops. A fraction of 1 means that nothing was in the way."""

    fraction: float
    normal: Vec3
    solid: int


@kernel
def _triangle(arena: Arena, x: float, y: float) -> tuple[float, float, float]:
    """The height at a point, and the rise across its cell to the east and to the north."""
    east = clamp(x / CELL_M, 0.0, arena.columns - 1.000001)
    north = clamp(y / CELL_M, 0.0, arena.rows - 1.000001)
    column, row = int(east), int(north)
    east, north = east - np.floor(east), north - np.floor(north)
    corner = row * arena.columns + column
    south_west = np.float64(arena.heights[corner])
    north_east = np.float64(arena.heights[corner + arena.columns + 1])
    # Written so that it needs no branch, which no processor could guess.
    is_south = east >= north
    first = arena.heights[corner + (1 if is_south else arena.columns)] - south_west
    second = north_east - south_west - first
    rise_east, rise_north = first if is_south else second, second if is_south else first
    return south_west + east * rise_east + north * rise_north, rise_east, rise_north


@kernel
def height_at(arena: Arena, x: float, y: float) -> float:
    return _triangle(arena, x, y)[0]


@kernel
def normal_at(arena: Arena, x: float, y: float) -> Vec3:
    _, rise_east, rise_north = _triangle(arena, x, y)
    return normalise(Vec3(-rise_east, -rise_north, CELL_M))


@kernel
def clearance(arena: Arena, point: Vec3) -> float:
    return point.z - height_at(arena, point.x, point.y)


@kernel
def above_ground(arena: Arena, point: Vec3) -> Vec3:
    return Vec3(point.x, point.y, max(point.z, height_at(arena, point.x, point.y)))


@kernel
def _crossings(start_m: float, travel_m: float) -> tuple[float, float]:
    """The fraction of a path at which it first crosses a grid line, and between crossings."""
    if abs(travel_m) < 1e-9:
        return 2.0, 2.0
    inside_m = start_m - np.floor(start_m / CELL_M) * CELL_M
    ahead_m = CELL_M - inside_m if travel_m > 0.0 else inside_m
    per_m = 1.0 / abs(travel_m)
    return ahead_m * per_m, CELL_M * per_m


@kernel
def trace_terrain(arena: Arena, start: Vec3, end: Vec3) -> TraceHit:
    """Exact: clearance is linear between the triangle edges, so it is tested at each of them."""
    if start.z > arena.max_height and end.z > arena.max_height:
        return TraceHit(1.0, UP, NO_SOLID)
    path = end - start
    next_x, step_x = _crossings(start.x, path.x)
    next_y, step_y = _crossings(start.y, path.y)
    next_diagonal, step_diagonal = _crossings(start.x - start.y, path.x - path.y)
    before, gap_before, gap_at_end = 0.0, clearance(arena, start), clearance(arena, end)
    while before < 1.0:
        after = min(min(next_x, next_y), min(next_diagonal, 1.0))
        gap_after = clearance(arena, start + path * after) if after < 1.0 else gap_at_end
        if gap_after < 0.0 and gap_after < gap_before:
            middle = lerp(start, end, (before + after) * 0.5)
            share = max(0.0, (gap_before - SKIN_M) / (gap_before - gap_after))
            stop = before + (after - before) * share
            return TraceHit(stop, normal_at(arena, middle.x, middle.y), NO_SOLID)
        next_x += step_x if next_x <= after else 0.0
        next_y += step_y if next_y <= after else 0.0
        next_diagonal += step_diagonal if next_diagonal <= after else 0.0
        before, gap_before = after, gap_after
    return TraceHit(1.0, UP, NO_SOLID)
