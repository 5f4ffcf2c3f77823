"""Bakes a map's navigation data: Dijkstra flow fields, lanes and rally points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.nav.flow_fields import LATTICE_M, NO_NODE, FlowFields
from jetfall.bots.nav.graph import NavGraph, build_graph, compute_edge_costs
from jetfall.bots.nav.search import shortest_paths
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.physics.arena import Arena

Floats = NDArray[np.float64]

_LANE_SIDES = (0, 1, -1)
_LANE_BOW = 0.16  # of the distance between the stands
_LANE_WIDTH_M = 120.0
_LANE_PULL = 0.5  # the most that being out of lane adds to a cost

_RALLY_RANGE_M = 200.0  # from the enemy's stand
_RALLY_OFF_ROUTE_M = 70.0
# What a rally point is charged, in metres of travel.
_RALLY_RANGE_COST = 4.0
_RALLY_BEARING = 170.0  # degrees round from the way home, so that a runner leaves heading for home
_RALLY_BEARING_COST = 5.0  # for each degree
_RALLY_WALLED_COST = 900.0
_RALLY_ON_ROUTE_COST = 3.0
_RALLY_EXPOSED_COST = 80.0
_RALLY_SLOPE_COST = 100.0
_RALLY_BARRED_COST = 1e5
_RALLY_HEIGHT_REWARD = 2.0  # for each metre above the stand, which becomes speed on the way in
_RALLY_HEIGHT_M = 35.0
_RALLY_CANDIDATES = 200
_PASS_HEIGHT_M = 8.0
_PASS_REACH_M = 60.0
_PASS_WIDTH_M = 4.0
_FLANK_M = 100.0  # from the line between the stands
_FLANK_PULL = 0.6  # added to the cost of a way along that line
_GUARDED_M = 180.0
_GUARDED_COST = 2.0
_EYE_M = 2.5
_SIGHT_SAMPLES = 24


@dataclass(frozen=True, eq=False)
class NavData:
    """Shareable between matches. Nothing may write to it."""

    arena: Arena
    flow_fields: FlowFields
    lanes: tuple[tuple[int, Floats], ...]

    def routes(self) -> list[tuple[int, Floats]]:
        """Each team's ways to the other's stand, as (team, N x 3 points)."""
        return [(team, points.copy()) for team, points in self.lanes]


@dataclass(frozen=True)
class _WeightedGraph:
    graph: NavGraph
    rates: Floats  # for each node, what the cost of an edge that ends there is multiplied by


@dataclass(frozen=True)
class _FlowField:
    costs: Floats
    next_nodes: NDArray[np.int64]  # negative at the destination, and where there is no way

    def way_from(self, node: int) -> list[int]:
        way = [node]
        while self.next_nodes[way[-1]] >= 0:
            way.append(int(self.next_nodes[way[-1]]))
        return way


def bake_navigation(game_map: GameMap, arena: Arena) -> NavData:
    bases = game_map.bases
    places = [place for base in bases for place in (base.stand, *base.stations)]
    graph = build_graph(game_map, arena, np.array(places, dtype=np.float64))
    first = len(graph.nodes) - len(places)
    stands = (first, first + 1 + len(bases[0].stations))
    weighted = [_in_lane(graph, stands, side) for side in _LANE_SIDES]
    lanes = [[_search(each, [stand]) for each in weighted] for stand in stands]
    fields, rallies, ways = [], [], []
    for team, (home, away) in enumerate((stands, stands[::-1])):
        own_ways = [graph.nodes[lane.way_from(home)] for lane in lanes[1 - team]]
        rally = _rally(game_map, arena, graph, team, own_ways[0], lanes[team][0].costs)
        stations = [home + 1 + index for index in range(len(bases[team].stations))] or [home]
        fields += lanes[team]
        fields.append(_search(_flanking(graph, home, away), [rally]))
        fields.append(_search(weighted[0], stations))
        rallies.append(rally)
        ways += [(team, np.vstack([way[:-1], graph.nodes[[away]]])) for way in own_ways]
    return NavData(arena, _pack_fields(graph, fields, rallies), tuple(ways))


def _along_and_across(points: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Level coordinates on the line between two places: a fraction of it, and metres left of it."""
    (x, y), (east, north) = (points - start)[:, :2].T, (end - start)[:2]
    span_m = max(1.0, np.hypot(east, north))
    return (x * east + y * north) / span_m**2, (y * east - x * north) / span_m


def _in_lane(graph: NavGraph, stands: tuple[int, int], side: int) -> _WeightedGraph:
    """Weighted to favour a lane that bows out to one side, if any."""
    start, end = graph.nodes[list(stands)]
    along, across_m = _along_and_across(graph.nodes, start, end)
    bow_m = side * _LANE_BOW * np.linalg.norm(end - start) * np.sin(np.pi * along.clip(0, 1))
    astray = np.minimum(1.0, np.abs(across_m - bow_m) / _LANE_WIDTH_M)
    return _WeightedGraph(graph, 1.0 + abs(side) * _LANE_PULL * astray)


def _search(weighted: _WeightedGraph, destinations: list[int]) -> _FlowField:
    return _FlowField(*shortest_paths(weighted.graph.edges, weighted.rates, destinations))


def _rally(
    game_map: GameMap, arena: Arena, graph: NavGraph, team: int, route: Floats, costs: Floats
) -> int:
    """A node behind the enemy's stand, on the attackers' right, level, and hidden from it."""
    home, away = (np.array(game_map.bases[each].stand) for each in (team, 1 - team))
    lattice = graph.nodes[: graph.columns * graph.rows]
    range_m = min(_RALLY_RANGE_M, float(np.linalg.norm(away - home)) / 2)
    off_range_m = np.abs(np.linalg.norm((lattice - away)[:, :2], axis=1) - range_m)
    near = np.argsort(off_range_m, kind="stable")[:_RALLY_CANDIDATES]
    points = lattice[near]
    off_route_m = np.linalg.norm(points[:, None, :2] - route[None, :, :2], axis=2).min(axis=1)
    along, across_m = _along_and_across(points, away, home)
    bearings = np.degrees(np.arctan2(np.abs(across_m), along * np.linalg.norm((home - away)[:2])))
    west, south, east, north = game_map.area
    inside = ((points[:, :2] > (west, south)) & (points[:, :2] < (east, north))).all(axis=1)
    costs = (
        _RALLY_BARRED_COST * np.isinf(costs[near])
        + _RALLY_BEARING_COST * np.abs(bearings - _RALLY_BEARING)
        + _RALLY_WALLED_COST * _is_walled(arena, points, away)
        + _RALLY_RANGE_COST * off_range_m[near]
        + _RALLY_ON_ROUTE_COST * np.maximum(0.0, _RALLY_OFF_ROUTE_M - off_route_m)
        + _RALLY_EXPOSED_COST * _in_sight(game_map, points, away)
        + _RALLY_SLOPE_COST * _slopes(game_map, points)
        + _RALLY_BARRED_COST * (~inside | (across_m < -LATTICE_M / 2))
        - _RALLY_HEIGHT_REWARD * np.minimum(points[:, 2] - away[2], _RALLY_HEIGHT_M)
    )
    return int(near[np.argmin(costs)])


def _is_walled(arena: Arena, points: Floats, stand: Floats) -> Floats:
    """How much of a flying pass from each point across the stand is blocked by tall structures."""
    inward = (stand - points) * (1, 1, 0)
    inward /= np.linalg.norm(inward, axis=1, keepdims=True).clip(1.0)
    aside = np.cross(inward, (0, 0, _PASS_WIDTH_M))
    middles = np.vstack([stand + (0, 0, _PASS_HEIGHT_M) + side * aside for side in (-1, 0, 1)])
    reach = np.tile(inward, (3, 1)) * _PASS_REACH_M
    starts, costs = np.arange(len(middles)), np.empty(len(middles))
    ends = starts + len(middles)
    compute_edge_costs(arena, np.vstack([middles - reach, middles + reach]), starts, ends, costs)
    return np.asarray(np.isinf(costs).reshape(3, -1).mean(axis=0))


def _flanking(graph: NavGraph, home: int, away: int) -> _WeightedGraph:
    """Weighted to keep to the right, and clear of the enemy stand's guards.

    Both teams keep right, so their waves meet neither each other nor the carriers in the middle.
    """
    start, end = graph.nodes[[home, away]]
    along, across_m = _along_and_across(graph.nodes, start, end)
    range_m = np.linalg.norm((graph.nodes - end)[:, :2], axis=1)
    astray = (1.0 + across_m / _FLANK_M).clip(0.0, 2.0) * (along > 0.0) * (along < 1.0)
    guarded = range_m < _GUARDED_M
    return _WeightedGraph(graph, 1.0 + _GUARDED_COST * guarded + _FLANK_PULL * astray)


def _heights(game_map: GameMap, points: Floats) -> Floats:
    return ground_at(game_map.heights, points[..., 0], points[..., 1])


def _in_sight(game_map: GameMap, points: Floats, watcher: Floats) -> NDArray[np.bool_]:
    lines = np.linspace(points, watcher, _SIGHT_SAMPLES)
    return np.asarray((lines[..., 2] + _EYE_M > _heights(game_map, lines)).all(axis=0))


def _slopes(game_map: GameMap, points: Floats) -> Floats:
    around = points[:, None] + LATTICE_M * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
    return np.asarray(np.ptp(_heights(game_map, around), axis=1) / (2 * LATTICE_M))


def _pack_fields(graph: NavGraph, fields: list[_FlowField], rallies: list[int]) -> FlowFields:
    count, limits = len(graph.nodes), (graph.columns - 1, graph.rows - 1)
    column, row = (graph.nodes[:, :2] // LATTICE_M).clip(0, limits).astype(np.int64).T
    squares = row * graph.columns + column
    order = np.argsort(squares, kind="stable")
    renumbered = np.argsort(order)
    flow_fields = FlowFields()
    flow_fields.columns, flow_fields.rows, flow_fields.node_count = graph.columns, graph.rows, count
    view = flow_fields.as_numpy()
    view["rallies"][:] = graph.nodes[rallies]
    view["nodes"][:count] = graph.nodes[order]
    firsts = np.searchsorted(squares[order], np.arange(graph.columns * graph.rows + 1))
    view["first_node"][: len(firsts)] = firsts
    for index, field in enumerate(fields):
        part, onward = slice(index * count, (index + 1) * count), field.next_nodes[order]
        view["costs"][part] = field.costs[order]
        view["next_nodes"][part] = np.where(onward < 0, NO_NODE, renumbered[onward.clip(0)])
    return flow_fields
