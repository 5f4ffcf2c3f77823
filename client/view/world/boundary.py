"""The edge of the play area, where a carrier loses the flag: beacons, and a wall of light."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from jetfall.client.core.scene import Scene
from jetfall.client.view.palette import ACCENT, DANGER
from jetfall.client.view.world.mesh_builder import Vertices, facets, glowing, loft, polygon
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.enums import NOBODY, FlagState

_SHOWN_M, _SHOWN_TO_CARRIER_M = 60.0, 170.0
_BEACON_SPACING_M = 48.0
_BEACON = ((0, 0, -2.0, 0.7, 0.7), (0, 0, 16.0, 0.1, 0.1))


def beacons(game_map: GameMap) -> Vertices:
    """Thin lit posts, which show the edge from across the map."""
    west, south, east, north = game_map.area
    corners = np.array([(west, south), (east, south), (east, north), (west, north)])
    sides = [
        np.linspace(start, end, math.ceil(math.dist(start, end) / _BEACON_SPACING_M), False)
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True)
    ]
    spots = np.concatenate(sides)
    feet = np.c_[spots, ground_at(game_map.heights, *spots.T)]
    triangles = loft("z", _BEACON, polygon(3)) + feet[:, None, None]
    return facets(triangles.reshape(-1, 3, 3), glowing(ACCENT[:3]))


def is_carrier(scene: Scene) -> bool:
    """Whether the viewer holds a flag."""
    return scene.seat != NOBODY and any(flag.carrier == scene.seat for flag in scene.standing.flags)


def walls_near(
    scene: Scene, area: Sequence[float], eye: Vec3
) -> Iterator[dict[str, tuple[float, ...]]]:
    """The boundary shader's uniforms for each side that is near. A carrier sees them sooner."""
    flags = scene.standing.flags
    colour, shown_m = (DANGER, _SHOWN_TO_CARRIER_M) if is_carrier(scene) else (ACCENT, _SHOWN_M)
    (west, south, east, north), (x, y, _) = area, eye
    sides = [((edge, y, 0.0, 1.0), edge - x, south - y, north - y) for edge in (west, east)]
    sides += [((x, edge, 1.0, 0.0), edge - y, west - x, east - x) for edge in (south, north)]
    for wall, apart_m, first_m, last_m in sides:
        reach_m = math.sqrt(max(0.0, shown_m**2 - apart_m**2))
        start_m, end_m = max(first_m, -reach_m), min(last_m, reach_m)
        if start_m < end_m and any(flag.state != FlagState.ABSENT for flag in flags):
            span = start_m, end_m, -reach_m, reach_m
            yield {"wall": wall, "span": span, "tint": (*colour[:3], shown_m)}
