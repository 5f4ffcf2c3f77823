"""Places structures relative to a spot on the ground: `ahead` along its yaw, and to its `left`."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jetfall.shared.maps.heightfield import Heights, ground_at
from jetfall.shared.maps.model import Point, Structure

FOOTING_M = 1.5  # how far a structure reaches below the lowest ground under it
_FOOTPRINT_SHARES = np.linspace(-0.5, 0.5, 5)


def round_to_mm(metres: float) -> float:
    """To the millimetre. Rounding twice sends a tie the same way at both bases."""
    return round(round(float(metres), 6), 3) + 0.0


@dataclass(frozen=True, eq=False)
class Placement:
    heights: Heights
    x: float
    y: float
    yaw: float = 0.0
    team: int | None = None

    def moved(self, ahead_m: float, left_m: float = 0.0) -> "Placement":
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        east = round_to_mm(ahead_m * cos - left_m * sin)
        north = round_to_mm(ahead_m * sin + left_m * cos)
        return replace(self, x=round_to_mm(self.x + east), y=round_to_mm(self.y + north))

    def turned(self, degrees: float) -> "Placement":
        return replace(self, yaw=round_to_mm((self.yaw + degrees) % 360.0))

    @property
    def ground_m(self) -> float:
        return round_to_mm(float(ground_at(self.heights, self.x, self.y)))

    def point(self, above_m: float = 0.0) -> Point:
        return self.x, self.y, round_to_mm(self.ground_m + above_m)

    def box(self, part: str, length: float, width: float, bottom: float, top: float) -> Structure:
        """`bottom` and `top` count from the ground here."""
        size = (round_to_mm(length), round_to_mm(width), round_to_mm(top - bottom))
        return Structure("box", self.point(bottom), size, self.yaw, self.team, part)

    def grounded_box(self, part: str, length: float, width: float, top: float) -> Structure:
        """A box that reaches into the ground however that slopes."""
        spots = np.add.outer(_FOOTPRINT_SHARES * length, _FOOTPRINT_SHARES * width * 1j)
        spots = spots * np.exp(1j * math.radians(self.yaw))
        lowest = ground_at(self.heights, self.x + spots.real, self.y + spots.imag).min()
        return self.box(part, length, width, round_to_mm(lowest - self.ground_m - FOOTING_M), top)

    def ramp_down(self, gradient: float, width: float, top: float) -> Structure:
        """A ramp that is `top` high here, and runs ahead until it is under level ground."""
        height = top + FOOTING_M
        middle = self.moved(height / gradient * 0.5).turned(180.0)
        at = (middle.x, middle.y, round_to_mm(self.ground_m - FOOTING_M))
        size = (round_to_mm(height / gradient), width, round_to_mm(height))
        return Structure("ramp", at, size, middle.yaw, self.team, "ramp")
