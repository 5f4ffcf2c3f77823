"""What a leader may set and say to wingmen. Bots, the wire and the window all use these names."""

from typing import NamedTuple

from jetfall.shared.compiled.enum import KernelEnum

MAX_WINGMEN = 2
STATION_M = 25.0  # a wingman this near its leader counts as keeping station


class Side(KernelEnum):
    LEFT = 0
    RIGHT = 1
    BEHIND = 2


USUAL_SIDES = (Side.LEFT, Side.RIGHT)


class Stance(KernelEnum):
    SHADOW = 0  # close, and a little behind
    FLANK = 1  # abreast, and wider
    SCREEN = 2  # in front
    FREE = 3  # follows the team's plan, as far as the leash allows


class OrderKind(KernelEnum):
    """An order. It stands until the next, or until it is carried out."""

    FORM_UP = 0
    HOLD_HERE = 1
    TAKE_THAT = 2
    SCREEN_AHEAD = 3
    GO_HOME = 4


class Weight(NamedTuple):
    name: str
    label: str
    default: float
    low: float
    high: float
    unit: str


WEIGHTS = (
    Weight("station_m", "Station", 7.0, 3.0, 40.0, "m"),
    Weight("leash_m", "Leash", 60.0, 20.0, 300.0, "m"),
    Weight("greed_m", "Greed", 50.0, 0.0, 200.0, "m"),
    Weight("threat_m", "Threat radius", 80.0, 0.0, 200.0, "m"),
    Weight("ahead_s", "Look-ahead", 1.5, 0.0, 4.0, "s"),
)
