"""A map in the form that kernels read. It never changes during a match.

The terrain's south-west corner is at (0, 0). Its cells are cut into two triangles along the
diagonal from south-west to north-east.
"""

from jetfall.shared.compiled.record import F32, Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import (
    CELL_M,
    MAX_SOLIDS,
    MAX_SPAWNS_PER_TEAM,
    MAX_STATIONS_PER_TEAM,
    MAX_TERRAIN_POINTS,
    TEAMS,
)

MAX_PLANES = 8
STRIP_M = 4.0
MAX_STRIPS = int(MAX_TERRAIN_POINTS * CELL_M / STRIP_M)


class Bounds(Record):
    low: Vec3
    high: Vec3


class Plane(Record):
    """Points with `dot(normal, point) > offset` are outside."""

    normal: Vec3
    offset: float
    horizontal_length: float  # of the normal


class Solid(Record):
    """A convex structure. Its planes include a level one at its very top."""

    bounds: Bounds
    plane_count: int
    planes: Array[Plane] = array(MAX_PLANES)


class Strip(Record):
    """The sets of solids that begin in a strip or before it, and that end in it or after it."""

    begun: int
    unended: int


class Spawn(Record):
    position: Vec3
    yaw: int


class Base(Record):
    stand: Vec3
    spawn_count: int
    spawns: Array[Spawn] = array(MAX_SPAWNS_PER_TEAM)
    station_count: int
    stations: Array[Vec3] = array(MAX_STATIONS_PER_TEAM)


class Arena(Record):
    columns: int  # height points from west to east
    rows: int
    max_height: float  # of the terrain
    area: Bounds  # flags stay inside; z is not used
    bases: Array[Base] = array(TEAMS)
    cluster_count: int
    clusters: Array[Bounds] = array(MAX_SOLIDS)  # of structures that stand close together
    solid_count: int
    solid_shift: int  # from a solid's index to its bit in a set
    solids: Array[Solid] = array(MAX_SOLIDS)
    x_strips: Array[Strip] = array(MAX_STRIPS)
    y_strips: Array[Strip] = array(MAX_STRIPS)
    heights: Array[F32] = array(MAX_TERRAIN_POINTS**2)  # at row * columns + column
