"""Neutral structures for the middle of the field, to steer by and to fight round."""

from jetfall.shared.maps.building import Plot
from jetfall.shared.maps.model import Structure

_ARCH_SPAN_M = 56.0


def arch(plot: Plot) -> list[Structure]:
    """Wide and high enough to ski through along the plot's yaw. A half turn leaves it as it is."""
    feet = [plot.turned(degrees).moved(0.0, _ARCH_SPAN_M / 2) for degrees in (0, 180)]
    top_m = max(foot.ground_m for foot in [plot, *feet]) + 30.0
    structures = [foot.planted("block", 8.0, 7.0, 5.0) for foot in feet]
    structures += [foot.box("tower", 5.0, 4.0, 4.5, top_m - foot.ground_m) for foot in feet]
    under_m = top_m - plot.ground_m - 0.5
    return [*structures, plot.box("deck", 7.0, _ARCH_SPAN_M + 12.0, under_m, under_m + 3.0)]


def spire(plot: Plot) -> list[Structure]:
    return [
        plot.planted("block", 11.0, 11.0, 5.0),
        plot.turned(45.0).box("tower", 6.0, 6.0, 4.5, 24.0),
        plot.box("deck", 10.0, 10.0, 23.5, 24.7),
        plot.turned(45.0).box("tower", 2.4, 2.4, 24.2, 40.0),
    ]


def stones(plot: Plot) -> list[Structure]:
    """A loose circle, with room to pass between any two."""
    return [
        plot.turned(72.0 * index).moved(15.0).planted("block", 2.2, 5.0, top_m)
        for index, top_m in enumerate((9.0, 6.0, 7.5, 5.0, 8.0))
    ]
