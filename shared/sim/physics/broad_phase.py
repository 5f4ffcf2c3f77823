"""Finds the few structures that a path may touch, without testing each.

The map is cut into strips, once from west to east and once from south to north. Each strip has
two sets of solids, so four sets give those that overlap any rectangle. A set is 64 bits, and on a
map with more solids than that, neighbours share a bit.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.processor import shift_right, trailing_zeros
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.physics.arena import MAX_STRIPS, STRIP_M, Arena
from jetfall.shared.sim.physics.terrain import NO_SOLID


@kernel
def _strip(place_m: float) -> int:
    return int(min(MAX_STRIPS - 1.0, max(0.0, place_m / STRIP_M)))


@kernel
def solids_near(arena: Arena, start: Vec3, end: Vec3, margin_m: float) -> int:
    """A set with every solid that is within a margin of the path's rectangle, and a few more."""
    west = arena.x_strips[_strip(min(start.x, end.x) - margin_m)]
    east = arena.x_strips[_strip(max(start.x, end.x) + margin_m)]
    south = arena.y_strips[_strip(min(start.y, end.y) - margin_m)]
    north = arena.y_strips[_strip(max(start.y, end.y) + margin_m)]
    return east.begun & west.unended & north.begun & south.unended


@kernel
def next_solid(arena: Arena, solids: int, after: int) -> int:
    """Steps through a set. NO_SOLID comes before the first, and after the last."""
    if solids == 0 or after + 1 == arena.solid_count:
        return NO_SOLID
    bit = (after + 1) >> arena.solid_shift
    later = shift_right(solids, bit)
    return max(after + 1, bit + trailing_zeros(later) << arena.solid_shift) if later else NO_SOLID


@kernel
def is_among_structures(arena: Arena, point: Vec3, margin_m: float) -> bool:
    """Within a margin of a cluster, seen from above. So the yard of a base counts."""
    for index in range(arena.cluster_count):
        low, high = arena.clusters[index].low, arena.clusters[index].high
        if max(low.x - point.x, point.x - high.x, low.y - point.y, point.y - high.y) < margin_m:
            return True
    return False
