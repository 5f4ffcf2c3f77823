"""Puts terrain, forts and landmarks together into a map that a half turn leaves unchanged."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.building import Plot, tidy
from jetfall.shared.maps.forts import FortStyle, build_fort
from jetfall.shared.maps.ground import Field, quantised, symmetric
from jetfall.shared.maps.landforms import Spot
from jetfall.shared.maps.landmarks import arch
from jetfall.shared.maps.model import GameMap, Structure

Landmark = tuple[Callable[[Plot], list[Structure]], Spot]  # and where, from the middle

_LOWEST_GROUND_M = 20.0


@dataclass(frozen=True)
class Layout:
    points: int  # along each side of the terrain
    stand: Spot  # the first team's, east and north of the middle
    yaw: float  # the way that its fort faces
    fort: FortStyle
    reach: Spot  # of the play area, east and north of the middle
    landmarks: Sequence[Landmark] = ()  # each stands twice, once in each half
    has_arch: bool = True

    @property
    def middle_m(self) -> float:
        return (self.points - 1) * CELL_M / 2

    @property
    def stands(self) -> list[Spot]:
        return self.both(self.stand)

    @property
    def area(self) -> tuple[float, float, float, float]:
        (east, north), (west, south) = self.both(self.reach)
        return west, south, east, north

    def both(self, spot: Spot) -> list[Spot]:
        """A spot that is given from the middle, and its twin, in the map's coordinates."""
        east, north = map(tidy, spot)
        middle_m = self.middle_m
        return [(tidy(middle_m + s * east), tidy(middle_m + s * north)) for s in (1, -1)]


def assemble(name: str, biome: str, layout: Layout, terrain: Field) -> GameMap:
    """The terrain must be level under the forts already."""
    terrain = symmetric(terrain)
    heights = quantised(terrain - np.floor(terrain.min()) + _LOWEST_GROUND_M)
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
        structures += arch(Plot(heights, layout.middle_m, layout.middle_m).turned(lane))
    return GameMap(name, heights, layout.area, (first, second), tuple(structures), biome)
