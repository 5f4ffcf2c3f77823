"""Neutral structures for the middle of the field, to steer by and to fight round."""

from jetfall.shared.maps.generation.placement import Placement
from jetfall.shared.maps.model import Structure

_ARCH_SPAN_M = 56.0


def arch(placement: Placement) -> list[Structure]:
    """Wide and high enough to ski through along the plot's yaw. A half turn leaves it as it is."""
    feet = [placement.turned(degrees).moved(0.0, _ARCH_SPAN_M / 2) for degrees in (0, 180)]
    top_m = max(foot.ground_m for foot in [placement, *feet]) + 30.0
    structures = [foot.grounded_box("block", 8.0, 7.0, 5.0) for foot in feet]
    structures += [foot.box("tower", 5.0, 4.0, 4.5, top_m - foot.ground_m) for foot in feet]
    under_m = top_m - placement.ground_m - 0.5
    return [*structures, placement.box("deck", 7.0, _ARCH_SPAN_M + 12.0, under_m, under_m + 3.0)]


def spire(placement: Placement) -> list[Structure]:
    return [
        placement.grounded_box("block", 11.0, 11.0, 5.0),
        placement.turned(45.0).box("tower", 6.0, 6.0, 4.5, 24.0),
        placement.box("deck", 10.0, 10.0, 23.5, 24.7),
        placement.turned(45.0).box("tower", 2.4, 2.4, 24.2, 40.0),
    ]


def stones(placement: Placement) -> list[Structure]:
    """A loose circle, with room to pass between any two."""
    return [
        placement.turned(72.0 * index).moved(15.0).grounded_box("block", 2.2, 5.0, top_m)
        for index, top_m in enumerate((9.0, 6.0, 7.5, 5.0, 8.0))
    ]


def floating_pad(placement: Placement) -> list[Structure]:
    """A perch for a Lance, or a place to refill the jets, with nothing under it."""
    return [
        placement.box("deck", 16.0, 16.0, 30.0, 31.5),
        placement.turned(45.0).box("wall", 9.0, 9.0, 26.5, 30.5),
        placement.box("tower", 3.0, 3.0, 19.0, 27.0),
    ]


def colonnade(placement: Placement) -> list[Structure]:
    """Two rows of lit columns along the plot's yaw, which mark a lane through the mist."""
    spots = [placement.moved(ahead_m, left_m) for ahead_m in (-45, 0, 45) for left_m in (24, -24)]
    feet = [spot.grounded_box("block", 4.4, 4.4, 2.5) for spot in spots]
    return feet + [spot.box("tower", 2.4, 2.4, 2.0, 20.0) for spot in spots]
