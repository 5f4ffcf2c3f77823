"""Where a player can get to on a map, judged generously, with NumPy alone for usual maps."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.heightfield import Heights, ScalarField, gradient_of, gradients, ground_at
from jetfall.shared.maps.model import GameMap, Point, Structure

CLIMB_M = 80.0  # about what the lightest frame gains on one tank
RUNNABLE_DEGREES = 63.0
SEARCH_M = 64  # a way out must lead this far; the search steps a metre at a time
MAX_SEARCHES = 4  # bounds the cost; further roofed places are taken on trust
_MAX_SEARCHED_STRUCTURES = 256  # likewise; leaving some out can only open a way
_BODY_RADIUS_M, _BODY_HEIGHT_M = 0.82, 2.6  # of the largest frame
_SEARCH_DEPTH_M = 16
_FEET_M = 0.15  # the search starts this far above a place
_BEARINGS = 24
_CLIFF_CELLS = 5  # a cliff's height is measured across this many


class Obstacles:
    """Structures as columns of numbers, grown so that a body is the point at its feet."""

    def __init__(self, structures: Sequence[Structure]) -> None:
        rows = [(*each.at, *each.size, each.yaw, each.shape == "ramp") for each in structures]
        self._columns = np.array(rows, dtype=np.float64).reshape(-1, 8).T
        self._structures = structures

    def spans(
        self, x: float | ScalarField, y: float | ScalarField
    ) -> tuple[ScalarField, ScalarField]:
        """Between which heights each (the last axis) blocks feet; both infinite if nowhere."""
        at_x, at_y, bottom, length, width, height, yaw, is_ramp = self._columns
        east, north = np.subtract.outer(x, at_x), np.subtract.outer(y, at_y)
        cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
        along, across = east * cos + north * sin, north * cos - east * sin
        clear = np.maximum(abs(along) - length / 2, abs(across) - width / 2) >= _BODY_RADIUS_M
        top = bottom + height * np.where(is_ramp, np.clip(along / length + 0.5, 0.0, 1.0), 1.0)
        return np.where(clear, np.inf, bottom - _BODY_HEIGHT_M), np.where(clear, np.inf, top)

    def near(self, point: Point) -> list[Structure]:
        """Those that a search from the point could meet."""
        return [self._structures[index] for index in np.flatnonzero(self._is_near(point)).tolist()]

    def may_enclose(self, point: Point) -> bool:
        """Whether there is a roof over the point, or a structure near that is too high to clear."""
        (x, y, z), (_, _, bottom, _, _, height, _, _) = point, self._columns
        bottoms = self.spans(x, y)[0]
        is_roofed = np.any(np.isfinite(bottoms) & (bottoms >= z))
        return bool(is_roofed or np.any(self._is_near(point) & (bottom + height > z + CLIMB_M)))

    def _is_near(self, point: Point) -> NDArray[np.bool_]:
        at_x, at_y, _, length, width, *_ = self._columns
        apart_m = np.maximum(abs(at_x - point[0]), abs(at_y - point[1]))
        return np.asarray(apart_m < SEARCH_M + np.hypot(length, width) / 2)


def first_walled_in(
    heights: Heights, obstacles: Obstacles, places: Mapping[str, Point]
) -> str | None:
    stands_first = sorted(places, key=lambda label: not label.endswith("stand"))
    doubtful = (label for label in stands_first if obstacles.may_enclose(places[label]))
    for label in islice(doubtful, MAX_SEARCHES):
        if _has_straight_way_out(heights, obstacles, places[label]):
            continue
        if not _has_way_out(_free_space(heights, obstacles, places[label])):
            return label
    return None


def _has_straight_way_out(heights: Heights, obstacles: Obstacles, point: Point) -> bool:
    """Spares most roofed places the full search, which would slow every join."""
    turns = np.exp(2j * np.pi * np.arange(_BEARINGS) / _BEARINGS)
    spots = complex(*point[:2]) + np.outer(turns, np.arange(SEARCH_M + 1.0))
    feet = np.maximum(ground_at(heights, spots.real, spots.imag), point[2]) + _FEET_M
    bottoms, tops = Obstacles(obstacles.near(point)).spans(spots.real, spots.imag)
    # Each step blocks at the heights of both its ends, so that none passes through a roof.
    before = np.concatenate([feet[:, :1], feet[:, :-1]], axis=1)
    low, high = np.minimum(feet, before)[..., None], np.maximum(feet, before)[..., None]
    return not ((bottoms < high) & (low < tops)).any(axis=(1, 2)).all()


def _free_space(heights: Heights, obstacles: Obstacles, point: Point) -> NDArray[np.bool_]:
    """Where feet can be, by x, y and z in steps of a metre round the point."""
    steps = np.arange(-SEARCH_M, SEARCH_M + 1.0)
    x, y = np.meshgrid(point[0] + steps, point[1] + steps, indexing="ij")
    levels = point[2] + _FEET_M + np.arange(-_SEARCH_DEPTH_M, CLIMB_M)
    # Hills can be run up, so they leave the highest level open.
    free = levels >= np.minimum(ground_at(heights, x, y), levels[-1])[..., None]
    edges = np.zeros((x.size, levels.size + 1), dtype=np.int16)
    for structure in obstacles.near(point)[:_MAX_SEARCHED_STRUCTURES]:
        bottoms, tops = (each.ravel() for each in Obstacles([structure]).spans(x, y))
        under = np.flatnonzero(np.isfinite(tops))
        edges[under, np.searchsorted(levels, bottoms[under])] += 1
        edges[under, np.searchsorted(levels, tops[under])] -= 1
    free &= (edges.cumsum(axis=1, dtype=np.int16)[:, :-1] == 0).reshape(free.shape)
    free[SEARCH_M, SEARCH_M, _SEARCH_DEPTH_M] = True
    return np.asarray(free)


def _has_way_out(free: NDArray[np.bool_]) -> bool:
    from scipy import ndimage  # slow to import, and most maps never get here

    rooms = ndimage.label(free)[0]
    inside = rooms == rooms[SEARCH_M, SEARCH_M, _SEARCH_DEPTH_M]
    return bool(inside[[0, -1]].any() or inside[:, [0, -1]].any())


def first_cut_off(game_map: GameMap, places: Mapping[str, Point]) -> str | None:
    """The first place that cliffs part from the first of all, for one who stays in the area."""
    too_steep = gradients(game_map.heights) > gradient_of(RUNNABLE_DEGREES)
    if not too_steep.any():
        return None
    from scipy import ndimage  # slow to import, and most maps never get here

    rise_m = ndimage.morphological_gradient(game_map.heights, size=_CLIFF_CELLS)[:-1, :-1]
    west, south, east, north = (int(edge_m // CELL_M) for edge_m in game_map.area)
    passable = ~(too_steep & (rise_m > CLIMB_M))[south : north + 1, west : east + 1]
    regions = np.pad(ndimage.label(passable)[0], (0, 1), mode="edge")
    found = {
        label: regions[int(y // CELL_M) - south, int(x // CELL_M) - west]
        for label, (x, y, _) in places.items()
    }
    home = next(iter(found.values()))
    return next((label for label, region in found.items() if region != home), None)
