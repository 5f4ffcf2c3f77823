"""The two searches that baking needs: shortest paths, and nearest neighbours.

SciPy has both, and the tests compare with it. But importing it would cost every server and every
game 30 MB and a quarter of a second.
"""

from typing import NamedTuple

import numpy as np

from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import dot

Points = np.ndarray[tuple[int, int], np.dtype[np.float64]]
Indexes = np.ndarray[tuple[int], np.dtype[np.int64]]
Costs = np.ndarray[tuple[int], np.dtype[np.float64]]

_QUERIES_PER_CALL = 1024  # a kernel holds the GIL, and a live server loads maps beside its tick


class EdgesByEnd(NamedTuple):
    """Those from `firsts[node]` up to `firsts[node + 1]` end at that node."""

    firsts: Indexes
    starts: Indexes
    costs: Costs


class _Ranked(NamedTuple):
    """Nodes, each with the number that it is ordered by."""

    keys: Costs
    nodes: Indexes


def _new_ranked(count: int, key: float) -> _Ranked:
    return _Ranked(np.full(count, key), np.full(count, -1, np.int64))


def shortest_paths(
    edges: EdgesByEnd, rates: Costs, destinations: list[int]
) -> tuple[Costs, Indexes]:
    """Each node's cost to the nearest destination, and the next node on the way, or -1.

    An edge's cost is multiplied by the rate of the node that it ends at.
    """
    found, room = _new_ranked(len(rates), np.inf), len(edges.starts) + len(destinations)
    heap = _Ranked(np.empty(room), np.empty(room, np.int64))
    _dijkstra(edges, rates, np.array(destinations, np.int64), heap, found)
    return found


def nearest_neighbours(points: Points, queries: Points, count: int, reach: float) -> Indexes:
    """For each query in turn, `count` indexes of points, nearest first; -1 past `reach`."""
    order = np.argsort(points[:, 0], kind="stable")
    by_x, found = points[order], _new_ranked(len(queries) * count, reach**2)
    middles = np.searchsorted(by_x[:, 0], queries[:, 0])
    for first in range(0, len(queries), _QUERIES_PER_CALL):
        last = min(first + _QUERIES_PER_CALL, len(queries))
        rows = slice(first * count, last * count)
        part = _Ranked(found.keys[rows], found.nodes[rows])
        _sweep(by_x, queries[first:last], middles[first:last], count, part)
    return np.where(found.nodes < 0, -1, order[found.nodes])


@kernel
def _move(ranked: _Ranked, target: int, source: int) -> None:
    ranked.keys[target], ranked.nodes[target] = ranked.keys[source], ranked.nodes[source]


@kernel
def _goes_before(heap: _Ranked, place: int, key: float, node: int) -> bool:
    return bool(heap.keys[place] < key or (heap.keys[place] == key and heap.nodes[place] > node))


@kernel
def _sift_up(heap: _Ranked, place: int, key: float, node: int) -> None:
    """Fills the gap at `place` of a binary heap."""
    while place > 0 and not _goes_before(heap, (place - 1) >> 1, key, node):
        _move(heap, place, (place - 1) >> 1)
        place = (place - 1) >> 1
    heap.keys[place], heap.nodes[place] = key, node


@kernel
def _remove_first(heap: _Ranked, last: int) -> None:
    place, child = 0, 1
    while child < last:
        child += child + 1 < last and _goes_before(
            heap, child + 1, heap.keys[child], heap.nodes[child]
        )
        _move(heap, place, child)
        place, child = child, 2 * child + 1
    _sift_up(heap, place, heap.keys[last], heap.nodes[last])


@entry
def _dijkstra(
    edges: EdgesByEnd, rates: Costs, destinations: Indexes, heap: _Ranked, found: _Ranked
) -> None:
    size = len(destinations)
    for place in range(size):
        found.keys[destinations[place]] = 0.0
        _sift_up(heap, place, 0.0, destinations[place])
    while size:
        cost, node = heap.keys[0], heap.nodes[0]
        size -= 1
        _remove_first(heap, size)
        if cost > found.keys[node]:  # a cheaper way has been found since
            continue
        for edge in range(edges.firsts[node], edges.firsts[node + 1]):
            start, total = edges.starts[edge], cost + edges.costs[edge] * rates[node]
            if total < found.keys[start]:
                found.keys[start], found.nodes[start] = total, node
                _sift_up(heap, size, total, start)
                size += 1


@kernel
def _insert(found: _Ranked, first: int, last: int, key: float, node: int) -> None:
    """Into the sorted run from `first` to `last`, whose last drops out."""
    place = last
    while place > first and found.keys[place - 1] > key:
        _move(found, place, place - 1)
        place -= 1
    found.keys[place], found.nodes[place] = key, node


@kernel
def _consider(by_x: Points, index: int, query: Vec3, found: _Ranked, first: int, last: int) -> bool:
    """Returns whether points that are further along x could still be near enough."""
    if not 0 <= index < len(by_x):
        return False
    offset = Vec3(by_x[index, 0], by_x[index, 1], by_x[index, 2]) - query
    if dot(offset, offset) < found.keys[last]:
        _insert(found, first, last, dot(offset, offset), index)
    return bool(offset.x * offset.x < found.keys[last])


@entry
def _sweep(by_x: Points, queries: Points, middles: Indexes, count: int, found: _Ranked) -> None:
    """Goes outward both ways from each query's x. Keys are squared distances."""
    for number in range(len(queries)):
        query = Vec3(queries[number, 0], queries[number, 1], queries[number, 2])
        first, last = number * count, (number + 1) * count - 1
        east, west = middles[number], middles[number] - 1
        while _consider(by_x, east, query, found, first, last) | _consider(
            by_x, west, query, found, first, last
        ):
            east, west = east + 1, west - 1
