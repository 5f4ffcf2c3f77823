"""Map validation: refuses a map that cannot be played, with the cause. It compiles nothing."""

import math
from collections.abc import Iterator

import numpy as np

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import (
    CEILING_M,
    MAX_HEIGHT_M,
    MAX_TERRAIN_POINTS,
    MIN_HEIGHT_M,
)
from jetfall.shared.maps.heightfield import Heights, ground_at
from jetfall.shared.maps.model import GameMap, Point
from jetfall.shared.maps.reachability import Obstacles, first_cut_off, first_walled_in

MIN_TERRAIN_POINTS = 9
MIN_STANDS_APART_M = 16.0
MAX_HOVER_M = 10.0  # of a stand, spawn or station, over whatever is under it
_SLACK_M = 0.1  # a place may be this deep in the floor


def check_terrain_size(rows: int, columns: int) -> None:
    if not MIN_TERRAIN_POINTS <= min(rows, columns) <= max(rows, columns) <= MAX_TERRAIN_POINTS:
        raise BadInputError(
            f"the terrain has {columns} by {rows} heights; "
            f"each side must have {MIN_TERRAIN_POINTS} to {MAX_TERRAIN_POINTS}"
        )


def check_heights(heights: Heights) -> None:
    check_terrain_size(*heights.shape)
    allowed = (heights >= MIN_HEIGHT_M) & (heights <= MAX_HEIGHT_M)
    if not allowed.all():
        row, column = np.argwhere(~allowed[::-1])[0]
        raise BadInputError(
            f"the height in row {row + 1}, column {column + 1} is {heights[::-1][row, column]:g}; "
            f"heights must be from {MIN_HEIGHT_M:g} to {MAX_HEIGHT_M:g} m"
        )


def check_playable(game_map: GameMap) -> None:
    _check_area(game_map)
    places, obstacles = dict(_places(game_map)), Obstacles(game_map.structures)
    for label, point in places.items():
        _check_place(game_map, obstacles, label, point)
    if math.dist(*(base.stand for base in game_map.bases)) < MIN_STANDS_APART_M:
        raise BadInputError(f"the stands must be at least {MIN_STANDS_APART_M:g} m apart")
    if trapped := first_walled_in(game_map.heights, obstacles, places):
        raise BadInputError(f"{trapped} is walled in by structures; leave a gap 3 m wide")
    if stranded := first_cut_off(game_map, places):
        raise BadInputError(f"cliffs too high to jet over cut {stranded} off from bases[0].stand")


def _places(game_map: GameMap) -> Iterator[tuple[str, Point]]:
    for team, base in enumerate(game_map.bases):
        yield f"bases[{team}].stand", base.stand
        for index, spawn in enumerate(base.spawns):
            yield f"bases[{team}].spawns[{index}]", spawn.at
        for index, station in enumerate(base.stations):
            yield f"bases[{team}].stations[{index}]", station


def _check_area(game_map: GameMap) -> None:
    (west, south, east, north), (width_m, depth_m) = game_map.area, game_map.size_m
    if not (0.0 <= west < east <= width_m and 0.0 <= south < north <= depth_m):
        raise BadInputError(
            "area must be [west, south, east, north] inside the terrain, "
            f"which is {width_m:g} by {depth_m:g} m"
        )


def _check_place(game_map: GameMap, obstacles: Obstacles, label: str, point: Point) -> None:
    (x, y, z), (west, south, east, north) = point, game_map.area
    place = f"{label} at ({x:g}, {y:g}, {z:g})"
    if not (west <= x <= east and south <= y <= north and z < CEILING_M):
        raise BadInputError(f"{place} is outside the area")
    ground_m = float(ground_at(game_map.heights, x, y))
    if z < ground_m - _SLACK_M:
        raise BadInputError(f"{place} is under the ground, which is at {ground_m:.2f}")
    bottoms, tops = obstacles.spans(x, y)
    if (around := np.flatnonzero((bottoms < z) & (z < tops - _SLACK_M))).size:
        raise BadInputError(f"{place} is inside structures[{around[0]}], or too close for a body")
    floor_m = tops[tops <= z + _SLACK_M].max(initial=ground_m)
    if z > floor_m + MAX_HOVER_M:
        raise BadInputError(f"{place} hangs in the air; the floor under it is at {floor_m:.2f}")
