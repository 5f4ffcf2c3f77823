"""The duel map: a walled yard of low hills and tall blocks."""

from functools import cache

import numpy as np

from jetfall.server.core.stage import Stage, prepare_stage
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.model import GameMap, Point, SpawnPoint, Structure, TeamBase

MIDDLE_M = 256.0
HALF_SIDE_M = 140.0
_POINTS = round(2 * MIDDLE_M / CELL_M) + 1
_HILL_M = 3.0
_HILL_SPAN_M = 140.0
_WALL_M = 4.0
_WALL_HEIGHT_M = 80.0
BLOCK_SIZE_M = (14.0, 14.0, 24.0)
BLOCKS = ((-75, -70), (70, -80), (80, 70), (-65, 80), (0, -35), (5, 40))  # from the middle
_SPAWNS = ((45, 0), (55, 25), (50, -30), (35, 10), (65, -10))  # of the second side


def _height(x: np.ndarray | float, y: np.ndarray | float) -> np.ndarray:
    east, north = (np.cos((each - MIDDLE_M) * 2 * np.pi / _HILL_SPAN_M) for each in (x, y))
    return np.asarray(_HILL_M * (1.0 + east * north), np.float32)


def place(east_m: float, north_m: float) -> Point:
    x, y = MIDDLE_M + east_m, MIDDLE_M + north_m
    return x, y, float(_height(x, y))


def _structures() -> tuple[Structure, ...]:
    reach_m, long_m = HALF_SIDE_M + _WALL_M / 2, 2 * (HALF_SIDE_M + _WALL_M)
    boxes = [(east, north, BLOCK_SIZE_M) for east, north in np.array(BLOCKS, float)]
    for side_m in (reach_m, -reach_m):
        boxes.append((side_m, 0.0, (_WALL_M, long_m, _WALL_HEIGHT_M)))
        boxes.append((0.0, side_m, (long_m, _WALL_M, _WALL_HEIGHT_M)))
    return tuple(Structure("box", (MIDDLE_M + x, MIDDLE_M + y, -1.0), size) for x, y, size in boxes)


def _base(sign: int) -> TeamBase:
    facing = 180.0 if sign > 0 else 0.0
    spawns = tuple(SpawnPoint(place(sign * x, sign * y), facing) for x, y in _SPAWNS)
    return TeamBase(place(sign * 0.8 * HALF_SIDE_M, 0.0), spawns, ())


@cache
def yard() -> Stage:
    north, east = np.mgrid[:_POINTS, :_POINTS] * CELL_M
    low, high = MIDDLE_M - HALF_SIDE_M, MIDDLE_M + HALF_SIDE_M
    bases = (_base(-1), _base(1))
    return prepare_stage(
        GameMap("yard", _height(east, north), (low, low, high, high), bases, _structures())
    )
