"""Places structures relative to a spot on the ground: `ahead` along its yaw, and to its `left`."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jetfall.shared.maps.ground import Heights, ground_at
from jetfall.shared.maps.model import Point, Structure

FOOTING_M = 1.5  # how far a structure reaches below the lowest ground under it
_FOOTPRINT_SHARES = np.linspace(-0.5, 0.5, 5)


def tidy(metres: float) -> float:
    """To the millimetre. Rounding twice sends a tie the same way at both bases."""
    return round(round(float(metres), 6), 3) + 0.0


@dataclass(frozen=True, eq=False)
class Plot:
    heights: Heights
    x: float
    y: float
    yaw: float = 0.0
    team: int | None = None

    def moved(self, ahead_m: float, left_m: float = 0.0) -> "Plot":
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        east, north = tidy(ahead_m * cos - left_m * sin), tidy(ahead_m * sin + left_m * cos)
        return replace(self, x=tidy(self.x + east), y=tidy(self.y + north))

    def turned(self, degrees: float) -> "Plot":
        return replace(self, yaw=tidy((self.yaw + degrees) % 360.0))

    @property
    def ground_m(self) -> float:
        return tidy(float(ground_at(self.heights, self.x, self.y)))

    def point(self, above_m: float = 0.0) -> Point:
        return self.x, self.y, tidy(self.ground_m + above_m)

    def box(self, part: str, length: float, width: float, bottom: float, top: float) -> Structure:
        """`bottom` and `top` count from the ground here."""
        size = (tidy(length), tidy(width), tidy(top - bottom))
        return Structure("box", self.point(bottom), size, self.yaw, self.team, part)

    def planted(self, part: str, length: float, width: float, top: float) -> Structure:
        """A box that reaches into the ground however that slopes."""
        spots = np.add.outer(_FOOTPRINT_SHARES * length, _FOOTPRINT_SHARES * width * 1j)
        spots = spots * np.exp(1j * math.radians(self.yaw))
        lowest = ground_at(self.heights, self.x + spots.real, self.y + spots.imag).min()
        return self.box(part, length, width, tidy(lowest - self.ground_m - FOOTING_M), top)

    def ramp_down(self, gradient: float, width: float, top: float) -> Structure:
        """A ramp that is `top` high here, and runs ahead until it is under level ground."""
        height = top + FOOTING_M
        middle = self.moved(height / gradient * 0.5).turned(180.0)
        at = (middle.x, middle.y, tidy(self.ground_m - FOOTING_M))
        size = (tidy(height / gradient), width, tidy(height))
        return Structure("ramp", at, size, middle.yaw, self.team, "ramp")
