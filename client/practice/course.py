"""The practice course: three strips that run east, with banks between them.

From the south, they are a long slope with a flag, a row of hills, and a level yard. Nothing stands
in the first two, and both end uphill, so a Glide that is never let go ends gently.
"""

import numpy as np

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.generation.forts import station_marker
from jetfall.shared.maps.generation.placement import Placement
from jetfall.shared.maps.heightfield import ScalarField, smoothstep
from jetfall.shared.maps.model import GameMap, SpawnPoint, TeamBase

_POINTS = 177
_SLOPE_M, _HILLS_M, _YARD_M = 330.0, 700.0, 1070.0  # how far north each strip is
_HALF_WIDTH_M, _BANK_M = 90.0, 45.0
_START_M, _LEVEL_M = 250.0, 44.0
HILL_COUNT, _HILL_LENGTH_M, _HILL_DEPTH_M, _HILL_RISE_M = 3, 220.0, 30.0, 6.0
PLATFORM_HEIGHT_M, PLATFORM_SIDE_M = 14.0, 26.0

SLOPE_TOP = Vec3(_START_M, _SLOPE_M, 90.0)
SLOPE_BOTTOM = Vec3(520.0, _SLOPE_M, 10.0)
FLAG_STAND = Vec3(800.0, _SLOPE_M, _LEVEL_M)
FIRST_CREST = Vec3(_START_M, _HILLS_M, 60.0)
LAST_CREST = FIRST_CREST + Vec3(_HILL_LENGTH_M, 0.0, _HILL_RISE_M) * HILL_COUNT
PLATFORM = Vec3(330.0, _YARD_M, _LEVEL_M)
OPEN_GROUND = Vec3(480.0, _YARD_M, _LEVEL_M)
# From the ground, a shot at somebody's feet would have to be aimed to a tenth of a degree.
_TOWER_HEIGHT_M, _TOWER_SIDE_M = 30.0, 10.0
TOWER_FOOT = Vec3(700.0, _YARD_M, _LEVEL_M)
TOWER_EDGE = TOWER_FOOT + Vec3(_TOWER_SIDE_M / 2 - 1.0, 0.0, _TOWER_HEIGHT_M)
STATION = Vec3(1000.0, _YARD_M, _LEVEL_M)


def course_map() -> GameMap:
    heights = _terrain().astype(np.float32)
    platform = Placement(heights, PLATFORM.x, PLATFORM.y)
    tower = Placement(heights, TOWER_FOOT.x, TOWER_FOOT.y, team=0)
    structures = [
        tower.grounded_box("deck", _TOWER_SIDE_M, _TOWER_SIDE_M, _TOWER_HEIGHT_M),
        platform.grounded_box("deck", PLATFORM_SIDE_M, PLATFORM_SIDE_M, PLATFORM_HEIGHT_M),
        *station_marker(Placement(heights, STATION.x, STATION.y, 180.0, team=0)),
    ]
    for north_m in np.add.outer((_SLOPE_M, _HILLS_M), (-_HALF_WIDTH_M, _HALF_WIDTH_M)).flat:
        for east_m in np.arange(_START_M + _HILL_LENGTH_M / 2, LAST_CREST.x + 1, 110):
            post = Placement(heights, float(east_m), float(north_m), team=0)
            structures.append(post.grounded_box("tower", 1.8, 1.8, 14.0))
    home = TeamBase(SLOPE_TOP - Vec3(30.0, 0.0, 0.0), (SpawnPoint(SLOPE_TOP, 0.0),), (STATION,))
    away = TeamBase(FLAG_STAND, (SpawnPoint(FLAG_STAND, 180.0),), ())
    area = (60.0, 130.0, 1350.0, 1270.0)
    return GameMap("the practice course", heights, area, (home, away), tuple(structures), "tundra")


def _terrain() -> ScalarField:
    north, east = np.indices((_POINTS, _POINTS)) * CELL_M
    strips = {_SLOPE_M: _slope(east), _HILLS_M: _hills(east), _YARD_M: np.full_like(east, _LEVEL_M)}
    reach_m = _HILLS_M - _SLOPE_M - _HALF_WIDTH_M
    weights = [1 - smoothstep(np.abs(north - at), _HALF_WIDTH_M, reach_m) + 1e-9 for at in strips]
    terrain = np.average(list(strips.values()), axis=0, weights=weights)
    aside_m = np.min([np.abs(north - at) for at in strips], axis=0)
    banks = _BANK_M + 12 * np.sin(east / 67) * np.sin(north / 83)
    terrain += banks * smoothstep(aside_m, _HALF_WIDTH_M, 190.0)
    ends = 50 * (1 - smoothstep(east, 0.0, 200.0)) + 80 * smoothstep(east, 1040.0, 1400.0)
    return np.asarray(terrain + ends)


def _slope(east: ScalarField) -> ScalarField:
    drop = (SLOPE_TOP.z - SLOPE_BOTTOM.z) * smoothstep(east, _START_M, SLOPE_BOTTOM.x)
    rise = (_LEVEL_M - SLOPE_BOTTOM.z) * smoothstep(east, SLOPE_BOTTOM.x, FLAG_STAND.x - 60)
    return np.asarray(SLOPE_TOP.z - drop + rise)


def _hills(east: ScalarField) -> ScalarField:
    """Each crest is higher than the last, so a Glide alone does not get over it."""
    passed = np.clip((east - _START_M) / _HILL_LENGTH_M, 0, HILL_COUNT)
    dips = _HILL_DEPTH_M * np.sin(np.pi * passed) ** 2
    return np.asarray(FIRST_CREST.z + _HILL_RISE_M * passed - dips)
