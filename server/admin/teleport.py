"""Turns a point that the host picks on the map into a place where a player can be."""

import math

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import CEILING_M
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GameMap, Point

_DROP_M = 1.0  # a moved player starts this far up, which clears any slope underfoot


def teleport_target(game_map: GameMap, x: float, y: float, z: float | None) -> Point:
    width_m, depth_m = game_map.size_m
    if not (0 < x < width_m and 0 < y < depth_m):
        raise BadInputError(f"that is off the map, which is {width_m:g} by {depth_m:g} m")
    ground_m = float(ground_at(game_map.heights, x, y))
    if z is None:
        z = max([ground_m, *_roofs_m(game_map, x, y)]) + _DROP_M
    if not ground_m <= z <= CEILING_M:
        raise BadInputError(f"the height there must be from {ground_m:.2f} to {CEILING_M:g} m")
    return x, y, z


def _roofs_m(game_map: GameMap, x: float, y: float) -> list[float]:
    roofs = []
    for structure in game_map.structures:
        length_m, width_m, height_m = structure.size
        east, north, yaw = x - structure.at[0], y - structure.at[1], math.radians(structure.yaw)
        along = east * math.cos(yaw) + north * math.sin(yaw)
        across = north * math.cos(yaw) - east * math.sin(yaw)
        if abs(along) < length_m / 2 + _DROP_M and abs(across) < width_m / 2 + _DROP_M:
            roofs.append(structure.at[2] + height_m)
    return roofs
