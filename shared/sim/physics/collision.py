"""Paths and bodies against the terrain and the structures together.

A body meets the terrain with its feet. It meets a structure as an upright cylinder, which is
done by moving each plane outward and tracing the feet alone.
"""

from typing import NamedTuple

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP, ZERO, dot, quantise
from jetfall.shared.sim.physics.arena import Arena, Bounds, Plane, Solid
from jetfall.shared.sim.physics.broad_phase import next_solid, solids_near
from jetfall.shared.sim.physics.terrain import (
    NO_SOLID,
    SKIN_M,
    TraceHit,
    clearance,
    normal_at,
    trace_terrain,
)
from jetfall.shared.sim.state import POSITION_STEPS

CONTACT_M = 0.03  # a body this close to a surface touches it
FLOOR_NORMAL_Z = 0.1  # anything steeper is a wall, which nobody stands on
_SEPARATING_SPEED = 0.2  # well above what rounding leaves along a normal
_PUSH_OUT_M = SKIN_M / 2  # a body this close to a surface is put back at the skin
_FAR_M = 1e30


class BodySize(NamedTuple):
    radius: float
    height: float


class FloorContact(NamedTuple):
    """A body's feet once clear of every surface, and the normal under them, or zero in air."""

    feet: Vec3
    normal: Vec3


@kernel
def _margin_m(size: BodySize) -> float:
    return 1.5 * size.radius + CONTACT_M  # a corner moves out by √2 radii


@kernel
def _may_touch(bounds: Bounds, start: Vec3, end: Vec3, size: BodySize) -> bool:
    margin = _margin_m(size)
    low, high = bounds.low, bounds.high
    return not (
        min(start.x, end.x) > high.x + margin
        or max(start.x, end.x) < low.x - margin
        or min(start.y, end.y) > high.y + margin
        or max(start.y, end.y) < low.y - margin
        or min(start.z, end.z) > high.z + CONTACT_M
        or max(start.z, end.z) < low.z - size.height - CONTACT_M
    )


@kernel
def _gap(plane: Plane, feet: Vec3, size: BodySize) -> float:
    growth = size.radius * plane.horizontal_length + size.height * max(0.0, -plane.normal.z)
    return dot(plane.normal, feet) - plane.offset - growth


@kernel
def gap_to_solid(solid: Solid, feet: Vec3, size: BodySize) -> tuple[float, Vec3]:
    """The gap to the plane that best separates a body from a solid (negative inside it)."""
    widest, normal = -_FAR_M, UP
    for index in range(solid.plane_count):
        gap = _gap(solid.planes[index], feet, size)
        if gap > widest:
            widest, normal = gap, solid.planes[index].normal
    return widest, normal


@kernel
def _trace_solid(solid: Solid, start: Vec3, end: Vec3, size: BodySize) -> tuple[float, Vec3]:
    enter, leave, stop, normal = -1.0, 1.0, 1.0, UP
    for index in range(solid.plane_count):
        plane = solid.planes[index]
        before, after = _gap(plane, start, size), _gap(plane, end, size)
        if before >= 0.0 and after >= 0.0:
            return 1.0, UP
        if before >= 0.0 and before / (before - after) > enter:
            enter, normal = before / (before - after), plane.normal
            stop = max(0.0, (before - SKIN_M) / (before - after))
        elif before < 0.0 <= after:
            leave = min(leave, before / (before - after))
    if enter < 0.0:  # it starts inside, and may only move toward the nearest way out
        normal = gap_to_solid(solid, start, size)[1]
        return (0.0 if dot(normal, end - start) < -1e-9 else 1.0), normal
    return (stop if enter < leave else 1.0), normal


@kernel
def passes_solids(arena: Arena, start: Vec3, end: Vec3, size: BodySize) -> bool:
    """A quick test. If it is false, the body touches none on this path, at any height."""
    return solids_near(arena, start, end, _margin_m(size)) != 0


@kernel
def trace_solids(arena: Arena, start: Vec3, end: Vec3, size: BodySize, hit: TraceHit) -> TraceHit:
    """The first structure on a path, if it comes before `hit`."""
    near = solids_near(arena, start, end, _margin_m(size))
    index = next_solid(arena, near, NO_SOLID)
    while index != NO_SOLID:
        if _may_touch(arena.solids[index].bounds, start, end, size):
            fraction, normal = _trace_solid(arena.solids[index], start, end, size)
            if fraction < hit.fraction:
                hit = TraceHit(fraction, normal, index)
        index = next_solid(arena, near, index)
    return hit


@kernel
def trace_body(arena: Arena, start: Vec3, end: Vec3, size: BodySize) -> TraceHit:
    return trace_solids(arena, start, end, size, trace_terrain(arena, start, end))


@kernel
def trace(arena: Arena, start: Vec3, end: Vec3) -> TraceHit:
    return trace_body(arena, start, end, BodySize(0.0, 0.0))


@kernel
def line_is_clear(arena: Arena, start: Vec3, end: Vec3) -> bool:
    return trace(arena, start, end).fraction == 1.0


@kernel
def rise_onto(solid: Solid, feet: Vec3, size: BodySize) -> float:
    """How far up a body must go to be on top of a solid, or on its slope."""
    least = _FAR_M
    for index in range(solid.plane_count):
        plane = solid.planes[index]
        if plane.normal.z > FLOOR_NORMAL_Z:
            least = min(least, (SKIN_M - _gap(plane, feet, size)) / plane.normal.z)
    return least


@kernel
def is_in_solid(arena: Arena, feet: Vec3, size: BodySize) -> bool:
    near = solids_near(arena, feet, feet, _margin_m(size))
    index = next_solid(arena, near, NO_SOLID)
    while index != NO_SOLID:
        solid = arena.solids[index]
        if _may_touch(solid.bounds, feet, feet, size) and gap_to_solid(solid, feet, size)[0] < 0:
            return True
        index = next_solid(arena, near, index)
    return False


@kernel
def _better_floor(floor: Vec3, normal: Vec3, velocity: Vec3) -> Vec3:
    return normal if normal.z > floor.z and dot(velocity, normal) <= _SEPARATING_SPEED else floor


@kernel
def find_floor(arena: Arena, feet: Vec3, size: BodySize, velocity: Vec3) -> FloorContact:
    """The floor is the most level surface that the body touches and is not leaving.

    The feet are rounded for the wire first, so that the next tick finds the same floor.
    """
    feet, floor = quantise(feet, POSITION_STEPS), ZERO
    near = solids_near(arena, feet, feet, _margin_m(size))
    index = next_solid(arena, near, NO_SOLID)
    while index != NO_SOLID:
        if _may_touch(arena.solids[index].bounds, feet, feet, size):
            gap, normal = gap_to_solid(arena.solids[index], feet, size)
            if gap < _PUSH_OUT_M:
                feet = quantise(feet + normal * (SKIN_M - gap), POSITION_STEPS)
                near = solids_near(arena, feet, feet, _margin_m(size))
            if gap <= CONTACT_M and normal.z > FLOOR_NORMAL_Z:
                floor = _better_floor(floor, normal, velocity)
        index = next_solid(arena, near, index)
    gap = clearance(arena, feet)
    if gap < _PUSH_OUT_M:
        feet = quantise(feet + UP * (SKIN_M - gap), POSITION_STEPS)
    if gap <= CONTACT_M:
        floor = _better_floor(floor, normal_at(arena, feet.x, feet.y), velocity)
    return FloorContact(feet, floor)


@kernel
def find_contact(arena: Arena, feet: Vec3, size: BodySize) -> FloorContact:
    return find_floor(arena, feet, size, ZERO)
