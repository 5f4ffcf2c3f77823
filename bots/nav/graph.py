"""The navigation graph: a lattice on the terrain, and a 3D waypoint graph on structures.

Structure nodes lie around the foot and the top of every structure, joined wherever a body fits.
So gates, ramps, roofs and pits need no markup.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.nav.flow_fields import LATTICE_M, MAX_STRUCTURE_NODES
from jetfall.bots.nav.reachability import flat_distance, is_reachable, on_floor
from jetfall.bots.nav.search import Costs, EdgesByEnd, Indexes, Points, nearest_neighbours
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.maps.arena_builder import axes_of
from jetfall.shared.maps.model import GameMap, Structure
from jetfall.shared.sim.flags import is_in_area
from jetfall.shared.sim.math.vectors import UP, length, lerp
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import BodySize, passes_solids
from jetfall.shared.sim.physics.terrain import normal_at

_STEPS = [(x, y) for x, y in product(range(-2, 3), repeat=2) if np.gcd(x, y) == 1]
_FOOT_MARGIN_M = 2.5
_TOP_MARGIN_M = 1.0
_SPACING_M = 12.0
_MAX_ALONG_SIDE = 9
_MERGE_M = 2.0
_LONGEST_EDGE_M = 150.0
_STRUCTURE_NEIGHBOURS = 28
_LATTICE_NEIGHBOURS = 9

_EDGES_PER_CALL = 4096  # a kernel holds the GIL, and a live server loads maps beside its tick

# In metres of level travel.
_CLIMB_COST = 1.0  # for each metre up
_CLIFF_COST = 3.0  # for each metre up beyond 45°, which takes jets
_SIDEHILL_COST = 0.8  # for each metre across a wall-steep slope
_FLIGHT_COST = 0.6  # for each metre without a floor
_OUTSIDE_COST = 8.0  # for each metre where a flag may not go
_FLOORLESS_M = 3.0


class NavGraph(NamedTuple):
    nodes: NDArray[np.float64]  # the lattice row by row, then the structure nodes, then the places
    edges: EdgesByEnd
    columns: int
    rows: int


def build_graph(game_map: GameMap, arena: Arena, places: NDArray[np.float64]) -> NavGraph:
    """`locations` become the last nodes."""
    columns, rows = (max(1, int(side // LATTICE_M)) for side in game_map.size_m)
    north, east = (np.mgrid[:rows, :columns].reshape(2, -1) + 0.5) * LATTICE_M
    lattice = np.column_stack([east, north, np.full(east.size, -np.inf)])
    snap_to_floor(arena, lattice)
    structure_nodes = np.vstack(
        [_structure_nodes(game_map, arena)[: MAX_STRUCTURE_NODES - len(places)], places]
    )
    nodes = np.vstack([lattice, structure_nodes])
    starts, ends = np.hstack(
        [_lattice_edges(columns, rows), _structure_edges(lattice, structure_nodes)]
    )
    costs = np.empty(len(starts))
    for first in range(0, len(starts), _EDGES_PER_CALL):
        part = slice(first, first + _EDGES_PER_CALL)
        compute_edge_costs(arena, nodes, starts[part], ends[part], costs[part])
    kept = np.flatnonzero(np.isfinite(costs))
    kept = kept[np.argsort(ends[kept], kind="stable")]
    firsts = np.searchsorted(ends[kept], np.arange(len(nodes) + 1))
    return NavGraph(nodes, EdgesByEnd(firsts, starts[kept], costs[kept]), columns, rows)


def _lattice_edges(columns: int, rows: int) -> NDArray[np.int64]:
    numbers = np.arange(rows * columns).reshape(rows, columns)
    edges = []
    for x, y in _STEPS:
        starts = numbers[max(0, -y) : rows - max(0, y), max(0, -x) : columns - max(0, x)].ravel()
        edges.append(np.stack([starts, starts + y * columns + x]))
    return np.hstack(edges)


def _outline(structure: Structure, margin_m: float, height_m: float) -> NDArray[np.float64]:
    """Points around a structure, at a height above its underside."""
    sides = []
    for extent_m in structure.size[:2]:
        count = min(_MAX_ALONG_SIDE, 2 + int(extent_m // _SPACING_M))
        sides.append(np.linspace(-1, 1, count) * (extent_m / 2 + margin_m))
    offsets = [(x, y) for x in sides[0] for y in sides[1][[0, -1]]]
    offsets += [(x, y) for x in sides[0][[0, -1]] for y in [*sides[1][1:-1], 0.0]]
    (along, across), (x, y) = np.array(axes_of(structure)), np.array(offsets).T[:, :, None]
    points: NDArray[np.float64] = np.add(structure.at, (0, 0, height_m)) + x * along + y * across
    return points


def _structure_nodes(game_map: GameMap, arena: Arena) -> NDArray[np.float64]:
    if not game_map.structures:
        return np.empty((0, 3))
    feet = np.vstack([_outline(each, _FOOT_MARGIN_M, each.size[2]) for each in game_map.structures])
    snap_to_floor(arena, feet)
    tops = [_outline(each, _TOP_MARGIN_M, each.size[2]) for each in game_map.structures]
    points = np.vstack([feet, *tops])
    settled = points.copy()
    snap_to_floor(arena, settled)
    points[:, 2] = np.maximum(points[:, 2], settled[:, 2])
    _, distinct = np.unique(points // _MERGE_M, axis=0, return_index=True)
    return points[np.sort(distinct)]


def _structure_edges(
    lattice: NDArray[np.float64], structure_nodes: NDArray[np.float64]
) -> NDArray[np.int64]:
    own = np.arange(len(structure_nodes)) + len(lattice)
    pairs = []
    for others, first, count in (
        (structure_nodes, len(lattice), _STRUCTURE_NEIGHBOURS),
        (lattice, 0, _LATTICE_NEIGHBOURS),
    ):
        nearest = nearest_neighbours(others, structure_nodes, count, _LONGEST_EDGE_M)
        pairs.append(np.stack([own.repeat(count), nearest + first])[:, nearest >= 0])
    one_way, total = np.hstack(pairs), len(lattice) + len(structure_nodes)
    starts, ends = np.hstack([one_way, one_way[::-1]])
    return np.stack(np.divmod(np.unique((starts * total + ends)[starts != ends]), total))


@entry
def snap_to_floor(arena: Arena, points: Points) -> None:
    """Put each point on the floor below it, or on the terrain above it."""
    for index in range(len(points)):
        point = Vec3(points[index, 0], points[index, 1], points[index, 2])
        points[index, 2] = on_floor(arena, point).z


@kernel
def _edge_cost(arena: Arena, start: Vec3, end: Vec3) -> float:
    offset, middle = end - start, lerp(start, end, 0.5)
    run_m, rise_m = flat_distance(start, end), max(0.0, offset.z)
    normal = normal_at(arena, middle.x, middle.y)
    rate = 1.0 + _SIDEHILL_COST * abs(normal.x * offset.y - normal.y * offset.x) / max(run_m, 1.0)
    if not is_in_area(arena, middle):
        rate += _OUTSIDE_COST
    if passes_solids(arena, start, end, BodySize(0.0, 0.0)):
        floorless = middle.z - on_floor(arena, middle + UP).z > _FLOORLESS_M
        rate += _FLIGHT_COST if floorless else 0.0
    return length(offset) * rate + _CLIMB_COST * rise_m + _CLIFF_COST * max(0.0, rise_m - run_m)


@entry
def compute_edge_costs(
    arena: Arena, nodes: Points, starts: Indexes, ends: Indexes, costs: Costs
) -> None:
    """An edge that a structure blocks costs infinity."""
    for edge in range(len(starts)):
        first, last = starts[edge], ends[edge]
        start = Vec3(nodes[first, 0], nodes[first, 1], nodes[first, 2])
        end = Vec3(nodes[last, 0], nodes[last, 1], nodes[last, 2])
        is_open = is_reachable(arena, start, end)
        costs[edge] = _edge_cost(arena, start, end) + 1e-3 if is_open else np.inf
