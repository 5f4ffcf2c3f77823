"""A map as plain data. The terrain's south-west corner is (0, 0); x is east, y north, z up."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.limits import CELL_M

Point = tuple[float, float, float]

MAX_MAP_NAME_CHARS = 48
GENERATED_BIOMES = ("alpine", "desert", "tundra")  # a seed picks one of these
BIOMES = (*GENERATED_BIOMES, "volcanic", "dusk")
PARTS = ("wall", "tower", "deck", "ramp", "block")


@dataclass(frozen=True)
class Structure:
    """A box, or a ramp: a box cut so that it rises from nothing to full height along its length."""

    shape: Literal["box", "ramp"]
    at: Point  # the middle of its underside
    size: Point  # length, width, height
    yaw: float = 0.0  # where its length points, in degrees from east toward north
    team: int | None = None  # whose colours it wears
    part: str = "block"  # a hint for drawing: wall, tower, deck, ramp or block


@dataclass(frozen=True)
class SpawnPoint:
    at: Point
    yaw: float


@dataclass(frozen=True)
class TeamBase:
    stand: Point
    spawns: tuple[SpawnPoint, ...]
    stations: tuple[Point, ...]


@dataclass(frozen=True, eq=False)
class GameMap:
    name: str
    heights: NDArray[np.float32]  # [row from the south, column from the west], CELL_M apart
    area: tuple[float, float, float, float]  # west, south, east, north; flags stay inside
    bases: tuple[TeamBase, TeamBase]
    structures: tuple[Structure, ...] = ()
    biome: str = "alpine"  # a hint for drawing: one of BIOMES

    @property
    def size_m(self) -> tuple[float, float]:
        rows, columns = self.heights.shape
        return (columns - 1) * CELL_M, (rows - 1) * CELL_M
