"""Puts terrain, forts and landmarks together. A half turn about the middle keeps a layout."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.building import Plot, tidy
from jetfall.shared.maps.forts import FortStyle, build_fort
from jetfall.shared.maps.ground import Field, quantised, symmetric
from jetfall.shared.maps.landforms import Spot
from jetfall.shared.maps.landmarks import arch, spire, stones
from jetfall.shared.maps.model import GameMap, Structure

Landmark = tuple[Callable[[Plot], list[Structure]], Spot]  # and where, from the middle

BORDER_M = 64.0  # of terrain outside the play area, at least
_RUN_OUT_M = 340.0  # from a stand to the edge of the play area, where there is room
_LOWEST_GROUND_M = 20.0
# Toward the second base and to the left, as shares of the way from the middle to a stand.
_LANDMARK_SHARES = ((spire, -0.3 + 0.55j), (stones, -0.4 - 0.4j))


@dataclass(frozen=True)
class Layout:
    middle: Spot
    stand: Spot  # the first team's, east and north of the middle
    yaw: float  # the way that its fort faces
    fort: FortStyle
    reach: Spot  # of the play area, east and north of the middle
    landmarks: Sequence[Landmark] = ()  # each stands twice, once in each half
    has_arch: bool = True

    @property
    def stands(self) -> list[Spot]:
        return self.both(self.stand)

    @property
    def area(self) -> tuple[float, float, float, float]:
        (east, north), (west, south) = self.both(self.reach)
        return west, south, east, north

    def both(self, spot: Spot) -> list[Spot]:
        """A spot that is given from the middle, and its twin, in the map's coordinates."""
        (x, y), (east, north) = self.middle, map(tidy, spot)
        return [(tidy(x + side * east), tidy(y + side * north)) for side in (1, -1)]


def layout_between(shape: tuple[int, int], first: Spot, second: Spot, fort: FortStyle) -> Layout:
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
    return Layout(
        middle=(tidy(middle.real), tidy(middle.imag)),
        stand=(-half.real, -half.imag),
        yaw=round(math.degrees(cmath.phase(half)), 1) % 360.0,
        fort=fort,
        reach=(float(round(reach_x)), float(round(reach_y))),
        landmarks=[(build, (spot.real, spot.imag)) for build, spot in spots],
    )


def fair_heights(terrain: Field) -> NDArray[np.float32]:
    """Exactly the same after a half turn, and standing a little above zero."""
    terrain = symmetric(terrain)
    return quantised(terrain - np.floor(terrain.min()) + _LOWEST_GROUND_M)


def furnish(name: str, biome: str, layout: Layout, heights: NDArray[np.float32]) -> GameMap:
    """The terrain must be level under the forts already."""
    (first, ours), (second, theirs) = (
        build_fort(Plot(heights, *spot, layout.yaw, team).turned(180.0 * team), layout.fort)
        for team, spot in enumerate(layout.stands)
    )
    structures = ours + theirs
    for build, offset in layout.landmarks:
        for half, spot in enumerate(layout.both(offset)):
            structures += build(Plot(heights, *spot, layout.yaw).turned(180.0 * half))
    if layout.has_arch:
        lane = math.degrees(math.atan2(layout.stand[1], layout.stand[0]))
        structures += arch(Plot(heights, *layout.middle).turned(lane))
    return GameMap(name, heights, layout.area, (first, second), tuple(structures), biome)
