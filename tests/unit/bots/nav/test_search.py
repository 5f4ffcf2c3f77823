"""The searches, against SciPy's."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from jetfall.bots.nav.search import EdgesByEnd, nearest_neighbours, shortest_paths


@pytest.mark.parametrize(("nodes", "edges"), [(1, 0), (2, 1), (300, 400), (300, 5000)])
@pytest.mark.parametrize("has_ties", [False, True])
def test_shortest_paths_cost_the_same_and_lead_to_a_destination(nodes, edges, has_ties):
    rng = np.random.default_rng(edges)
    ends, starts = np.divmod(np.unique(rng.integers(nodes**2, size=edges)), nodes)
    costs, rates = (rng.uniform(1, 4, count) for count in (len(ends), nodes))
    if has_ties:
        costs, rates = costs.round(), rates.round()
    destinations = sorted({0, nodes // 2})
    by_end = EdgesByEnd(np.searchsorted(ends, np.arange(nodes + 1)), starts, costs)
    totals, next_nodes = shortest_paths(by_end, rates, destinations)
    backward = csr_array((costs * rates[ends], (ends, starts)), shape=(nodes, nodes))
    assert np.array_equal(totals, dijkstra(backward, indices=destinations, min_only=True))
    for node, onward in enumerate(next_nodes):
        if node in destinations or np.isinf(totals[node]):
            assert onward == -1
        else:
            assert totals[node] == totals[onward] + backward[onward, node]


@pytest.mark.parametrize(("points", "queries"), [(1, 3), (5, 5), (2000, 1500)])
def test_nearest_neighbours_are_the_same(points, queries):
    rng = np.random.default_rng(points)
    points, queries = (rng.uniform(0, 100, (count, 3)) for count in (points, queries))
    points[::3, 0] = 50.0
    distances, expected = KDTree(points).query(queries, 9)
    found = nearest_neighbours(points, queries, 9, 12.0)
    assert np.array_equal(found, np.where(distances < 12.0, expected, -1).ravel())
