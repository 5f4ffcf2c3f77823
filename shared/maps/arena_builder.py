"""Turns a map into the record that kernels read.

Client and server each do this, and must get the same bits: so no libm, and no BLAS.
"""

import math
from itertools import groupby, product

import numpy as np

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.maps.model import GameMap, Structure, TeamBase
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.physics.arena import (
    MAX_STRIPS,
    STRIP_M,
    Arena,
    Base,
    Bounds,
    Plane,
    Solid,
    Spawn,
)

_CLUSTER_M = 96.0
_UP = Vec3(0.0, 0.0, 1.0)


def build_arena(game_map: GameMap) -> Arena:
    rows, columns = game_map.heights.shape
    west, south, east, north = game_map.area
    arena = Arena(columns=columns, rows=rows, max_height=float(game_map.heights.max()))
    arena.area = Bounds(low=Vec3(west, south, 0.0), high=Vec3(east, north, 0.0))
    arena.as_numpy()["heights"][: rows * columns] = game_map.heights.ravel()
    for team, base in enumerate(game_map.bases):
        arena.bases[team] = _base(base)
    for _, neighbours in groupby(sorted(game_map.structures, key=_cluster_cell), _cluster_cell):
        _add_cluster(arena, list(neighbours))
    _fill_strips(arena)
    return arena


def axes_of(structure: Structure) -> tuple[Vec3, Vec3]:
    """The directions of its length and its width."""
    # Rounding hides the last bits, in which one machine's cosine may differ from another's.
    x, y = (round(wave(math.radians(structure.yaw)), 9) for wave in (math.cos, math.sin))
    return Vec3(x, y, 0.0), Vec3(-y, x, 0.0)


def corners_of(structure: Structure) -> list[Vec3]:
    """The eight corners of its box, with height varying fastest, then width, then length."""
    (along, across), (length, width, height) = axes_of(structure), structure.size
    return [
        Vec3(*structure.at) + along * (x * length) + across * (y * width) + _UP * (z * height)
        for x, y, z in product((-0.5, 0.5), (-0.5, 0.5), (0.0, 1.0))
    ]


def _cluster_cell(structure: Structure) -> tuple[float, float]:
    return structure.at[0] // _CLUSTER_M, structure.at[1] // _CLUSTER_M


def _bounds(points: list[Vec3]) -> Bounds:
    axes = list(zip(*points, strict=True))
    return Bounds(low=Vec3(*map(min, axes)), high=Vec3(*map(max, axes)))


def _plane(normal: Vec3, through: Vec3) -> Plane:
    offset = normal.x * through.x + normal.y * through.y + normal.z * through.z
    sideways = math.sqrt(normal.x * normal.x + normal.y * normal.y)
    return Plane(normal=normal, offset=offset, horizontal_length=sideways)


def _solid(structure: Structure) -> Solid:
    (along, across), corners = axes_of(structure), corners_of(structure)
    planes = [_plane(axis, corners[-1]) for axis in (_UP, along, across)]
    planes += [_plane(axis * -1.0, corners[0]) for axis in (_UP, along, across)]
    if structure.shape == "ramp":
        length, _, height = structure.size
        slant = math.sqrt(length * length + height * height)
        planes.append(_plane((_UP * length - along * height) * (1.0 / slant), corners[0]))
    solid = Solid(bounds=_bounds(corners), plane_count=len(planes))
    for index, plane in enumerate(planes):
        solid.planes[index] = plane
    return solid


def _add_cluster(arena: Arena, structures: list[Structure]) -> None:
    for structure in structures:
        arena.solids[arena.solid_count] = _solid(structure)
        arena.solid_count += 1
    corners = [corner for each in structures for corner in corners_of(each)]
    arena.clusters[arena.cluster_count] = _bounds(corners)
    arena.cluster_count += 1


def _fill_strips(arena: Arena) -> None:
    """For the broad phase."""
    arena.solid_shift = (max(0, arena.solid_count - 1) // 64).bit_length()
    fields = arena.as_numpy()
    bounds = fields["solids"]["bounds"][: arena.solid_count]
    bits = 1 << (np.arange(arena.solid_count) >> arena.solid_shift)
    for axis, table in enumerate(("x_strips", "y_strips")):
        for name, side, way in ("begun", "low", 1), ("unended", "high", -1):
            sets, strips = fields[table][name], bounds[side][:, axis] // STRIP_M
            np.bitwise_or.at(sets, strips.clip(0, MAX_STRIPS - 1).astype(int), bits)
            sets[::way] = np.bitwise_or.accumulate(sets[::way])


def _base(source: TeamBase) -> Base:
    base = Base(stand=source.stand)
    base.spawn_count, base.station_count = len(source.spawns), len(source.stations)
    for index, spawn in enumerate(source.spawns):
        base.spawns[index] = Spawn(position=spawn.at, yaw=round(spawn.yaw * TURN / 360) % TURN)
    for index, station in enumerate(source.stations):
        base.stations[index] = station  # type: ignore[assignment]
    return base
