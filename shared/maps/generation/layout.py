"""Puts terrain, forts and landmarks together. A half turn about the middle keeps a layout."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.generation.bases import BaseDesign
from jetfall.shared.maps.generation.forts import FortStyle
from jetfall.shared.maps.generation.landforms import Point2D
from jetfall.shared.maps.generation.landmarks import arch, spire, stones
from jetfall.shared.maps.generation.placement import Placement, round_to_mm
from jetfall.shared.maps.heightfield import ScalarField, quantised, symmetric
from jetfall.shared.maps.model import GameMap, Structure

Landmark = tuple[Callable[[Placement], list[Structure]], Point2D]  # and where, from the middle

BORDER_M = 64.0  # of terrain outside the play area, at least
_RUN_OUT_M = 340.0  # from a stand to the edge of the play area, where there is room
_LOWEST_GROUND_M = 20.0
# Toward the second base and to the left, as shares of the way from the middle to a stand.
_LANDMARK_SHARES = ((spire, -0.3 + 0.55j), (stones, -0.4 - 0.4j))


@dataclass(frozen=True)
class MapLayout:
    middle: Point2D
    stand: Point2D  # the first team's, east and north of the middle
    yaw: float  # the way that its fort faces
    fort: FortStyle | BaseDesign
    half_extent: Point2D  # of the play area, east and north of the middle
    landmarks: Sequence[Landmark] = ()  # each stands twice, once in each half
    has_arch: bool = True

    @property
    def stands(self) -> list[Point2D]:
        return self.mirrored(self.stand)

    @property
    def area(self) -> tuple[float, float, float, float]:
        (east, north), (west, south) = self.mirrored(self.half_extent)
        return west, south, east, north

    def mirrored(self, spot: Point2D) -> list[Point2D]:
        """A spot that is given from the middle, and its twin, in the map's coordinates."""
        (x, y), (east, north) = self.middle, map(round_to_mm, spot)
        return [(round_to_mm(x + side * east), round_to_mm(y + side * north)) for side in (1, -1)]


def layout_between(
    shape: tuple[int, int], first: Point2D, second: Point2D, fort: FortStyle
) -> MapLayout:
    """Forts that face each other, on terrain with that many rows and columns."""
    middle, half = (
        (complex(*second) + complex(*first)) / 2,
        (complex(*second) - complex(*first)) / 2,
    )
    rows, columns = shape
    reach_x, reach_y = (
        min(max(abs(offset_m), abs(half) / 2) + _RUN_OUT_M, min(at_m, far_m - at_m) - BORDER_M)
        for offset_m, at_m, far_m in (
            (half.real, middle.real, (columns - 1) * CELL_M),
            (half.imag, middle.imag, (rows - 1) * CELL_M),
        )
    )
    spots = [(build, share * half) for build, share in _LANDMARK_SHARES]
    return MapLayout(
        middle=(round_to_mm(middle.real), round_to_mm(middle.imag)),
        stand=(-half.real, -half.imag),
        yaw=round(math.degrees(cmath.phase(half)), 1) % 360.0,
        fort=fort,
        half_extent=(float(round(reach_x)), float(round(reach_y))),
        landmarks=[(build, (spot.real, spot.imag)) for build, spot in spots],
    )


def symmetric_heights(terrain: ScalarField) -> NDArray[np.float32]:
    """Exactly the same after a half turn, and standing a little above zero."""
    terrain = symmetric(terrain)
    return quantised(terrain - np.floor(terrain.min()) + _LOWEST_GROUND_M)


def assemble_map(name: str, biome: str, layout: MapLayout, heights: NDArray[np.float32]) -> GameMap:
    """The terrain must be level under the forts already."""
    (first, ours), (second, theirs) = (
        layout.fort.build(Placement(heights, *spot, layout.yaw, team).turned(180.0 * team))
        for team, spot in enumerate(layout.stands)
    )
    structures = ours + theirs
    for build, offset in layout.landmarks:
        for half, spot in enumerate(layout.mirrored(offset)):
            structures += build(Placement(heights, *spot, layout.yaw).turned(180.0 * half))
    if layout.has_arch:
        lane = math.degrees(math.atan2(layout.stand[1], layout.stand[0]))
        structures += arch(Placement(heights, *layout.middle).turned(lane))
    return GameMap(name, heights, layout.area, (first, second), tuple(structures), biome)
