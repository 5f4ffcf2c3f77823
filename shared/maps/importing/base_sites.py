"""Chooses where two bases go on terrain that was not made for them."""

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.generation.landforms import Point2D
from jetfall.shared.maps.heightfield import ScalarField, ground_at

APART_M = 750.0  # the distance between the stands that is wished for
_APART_SLACK = 0.2
_EDGE_M, _EDGE_SHARE = 400.0, 0.3  # of the shorter side; the less of the two is left behind a base
_CANDIDATES = 32  # along each side
_SHORTLIST = 4000
_PAD_M, _SURROUNDS_M = 80.0, 200.0
_GOOD_RISE_M = 12.0  # of a base over its surroundings: a slope to set off down
_GOOD_GRADIENT = 0.22  # along the way between the bases
_ROUTE_SAMPLES = 33

# Costs are in metres of unwanted height; these convert the other faults.
_COST_OF_HOLES = 400.0
_COST_OF_GRADIENT = 150.0
_COST_PER_M_OFF_CENTRE = 0.01

Points = NDArray[np.complexfloating]  # x + yi


def choose_sites(heights: ScalarField, known: NDArray[np.bool_]) -> tuple[Point2D, Point2D]:
    """Two level sites of like height and outlook, with ground between that is alike both ways."""
    rows, columns = heights.shape
    size = complex(columns - 1, rows - 1) * CELL_M
    spots, holes = _candidates(size), (~known).astype(np.float64)
    first, second = _pairs(spots)
    level, rise, site_cost = _site_costs(heights, holes, spots)
    cost = site_cost[first] + site_cost[second] + 2.0 * abs(level[first] - level[second])
    cost += abs(rise[first] - rise[second])
    cost += _COST_PER_M_OFF_CENTRE * abs(spots[first] + spots[second] - size) / 2
    best = np.argsort(cost, kind="stable")[:_SHORTLIST]
    starts, ends = spots[first[best]], spots[second[best]]
    winner = np.argmin(cost[best] + _route_costs(heights, holes, starts, ends))
    start, end = complex(starts[winner]), complex(ends[winner])
    return (start.real, start.imag), (end.real, end.imag)


def _sample(field: ScalarField, spots: Points) -> ScalarField:
    return ground_at(field, spots.real, spots.imag)


def _candidates(size: complex) -> Points:
    edge_m = min(_EDGE_M, _EDGE_SHARE * min(size.real, size.imag))
    x, y = (np.linspace(edge_m, m - edge_m, _CANDIDATES).round() for m in (size.real, size.imag))
    return np.asarray(np.add.outer(x, 1j * y).ravel())


def _pairs(spots: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    first, second = np.triu_indices(len(spots), 1)
    apart_m = abs(spots[first] - spots[second])
    wanted_m = min(APART_M, apart_m.max() * (1.0 - _APART_SLACK / 2))
    fits = abs(apart_m - wanted_m) <= _APART_SLACK * wanted_m
    return first[fits], second[fits]


def _site_costs(
    heights: ScalarField, holes: ScalarField, spots: Points
) -> tuple[ScalarField, ScalarField, ScalarField]:
    """Each site's height, its rise over its surroundings, and its cost."""
    circle = np.exp(2j * np.pi * np.arange(12) / 12)
    pads = spots[:, None] + np.concatenate([circle * _PAD_M, circle * _PAD_M / 2, [0.0]])
    under = _sample(heights, pads)
    level = under.mean(axis=1)
    rise = level - _sample(heights, spots[:, None] + circle * _SURROUNDS_M).mean(axis=1)
    cost = 1.5 * under.std(axis=1) + 0.6 * abs(rise - _GOOD_RISE_M)
    return level, rise, cost + _COST_OF_HOLES * _sample(holes, pads).mean(axis=1)


def _route_costs(
    heights: ScalarField, holes: ScalarField, starts: Points, ends: Points
) -> ScalarField:
    routes = np.linspace(starts, ends, _ROUTE_SAMPLES, axis=1)
    profile = _sample(heights, routes)
    lopsided_m = abs(profile - profile[:, ::-1]).mean(axis=1)
    barrier_m = profile.max(axis=1) - profile[:, [0, -1]].mean(axis=1)
    gradient = abs(np.diff(profile)).sum(axis=1) / abs(ends - starts)
    cost = 2.0 * lopsided_m + 0.5 * barrier_m + _COST_OF_GRADIENT * abs(gradient - _GOOD_GRADIENT)
    return np.asarray(cost + _COST_OF_HOLES * _sample(holes, routes).mean(axis=1))
