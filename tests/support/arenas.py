"""Small made-up maps and arenas, each simple enough to work out by hand what should happen."""

import math

import numpy as np

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.model import GameMap, SpawnPoint, Structure, TeamBase

SIZE_M = 1024.0
MIDDLE_M = SIZE_M / 2
BORDER_M = 64.0  # between the flags' area and the terrain's edge
STANDS = ((128.0, 128.0), (896.0, 896.0))
STATION_NORTH_M = 32.0  # of each stand; the spawn is as far to the east


def made_up_map(height=lambda x, y: 0.0, structures=()):
    """`height` takes metres east and north, as numbers or arrays."""
    x, y = np.meshgrid(*[np.arange(0.0, SIZE_M + 1, CELL_M)] * 2)

    def on_ground(east, north):
        return east, north, float(height(east, north))

    bases = tuple(
        TeamBase(
            stand=on_ground(east, north),
            spawns=(SpawnPoint(on_ground(east + STATION_NORTH_M, north), 0.0),),
            stations=(on_ground(east, north + STATION_NORTH_M),),
        )
        for east, north in STANDS
    )
    area = (BORDER_M, BORDER_M, SIZE_M - BORDER_M, SIZE_M - BORDER_M)
    heights = np.broadcast_to(height(x, y), x.shape).astype(np.float32)
    return GameMap("made-up", heights, area, bases, tuple(structures))


def shaped(height, *structures):
    return build_arena(made_up_map(height, structures))


def flat(*structures):
    return build_arena(made_up_map(structures=structures))


def toward(degrees, x, y):
    """How far a point is from the middle of the map, in this direction."""
    angle = math.radians(degrees)
    return (x - MIDDLE_M) * math.cos(angle) + (y - MIDDLE_M) * math.sin(angle)


def slope(degrees, *structures):
    """A plane that rises to the east, through height 0 in the middle."""
    return shaped(lambda x, y: (x - MIDDLE_M) * math.tan(math.radians(degrees)), *structures)


def valley(across_degrees=0.0, depth_m=60.0, width_m=400.0):
    """A cosine valley through the middle, with its floor at height 0."""

    def height(x, y):
        return depth_m / 2 * (1 - np.cos(toward(across_degrees, x, y) * math.tau / width_m))

    return shaped(height)


def hills(x, y):
    """A height function with slopes of up to about 35°, in every direction."""
    return 14 * np.sin(x / 37) * np.cos(y / 29) + 9 * np.sin((x + 2 * y) / 71)


def box(x, y, length, width, height, z=0.0, yaw=0.0):
    return Structure("box", (x, y, z), (length, width, height), yaw)


def ramp(x, y, length, width, height, z=0.0, yaw=0.0):
    return Structure("ramp", (x, y, z), (length, width, height), yaw)
