"""The two maps that come with the game."""

import math

import numpy as np

from jetfall.shared.maps.generation.forts import BUNKER, RING
from jetfall.shared.maps.generation.landforms import (
    distance_outside,
    field_axes,
    hills,
    mounds,
    no_steeper_than,
    with_pad,
)
from jetfall.shared.maps.generation.landmarks import spire, stones
from jetfall.shared.maps.generation.layout import MapLayout, assemble_map, symmetric_heights
from jetfall.shared.maps.heightfield import distances_m, smoothstep
from jetfall.shared.maps.model import GameMap

_POINTS = 257
_MIDDLE = (1024.0, 1024.0)

_HIGHLAND_APART_M = 704.0
_HIGHLAND_SLOPE = 29.6  # leaves room under 30° for the rounding of heights

_TALLOW_APART_M = 926.0
_TALLOW_FLOOR_M = 400.0
_TALLOW_RISE_M = 88.0
_TALLOW_STEEP_FLANK_M = 140.0  # across; the middle of so narrow a flank slopes at almost 45°
_TALLOW_BENCH_M = 412.0  # from the valley's middle line to a stand


def highland() -> GameMap:
    """Each base crowns a rise, with a dip before it and behind it, and a hill on either hand."""
    half_m = _HIGHLAND_APART_M / 2
    layout = MapLayout(
        _MIDDLE,
        stand=(-half_m, 0.0),
        yaw=0.0,
        fort=RING,
        half_extent=(704.0, 512.0),
        landmarks=[(spire, (-125.0, 305.0)), (stones, (-190.0, -120.0))],
    )
    rng, (east, north) = np.random.default_rng(3), field_axes(_POINTS, 0.0)
    lane = 1.0 - smoothstep(np.abs(north), 40.0, 300.0)
    terrain = 17.0 * np.cos(2 * np.pi * east / half_m) * lane
    terrain += 13.0 * hills(rng, _POINTS, 430.0) * (1.0 - 0.7 * lane)
    terrain += 1.3 * hills(rng, _POINTS, 170.0)
    terrain += 42.0 * mounds(east, north, (-70.0, 270.0), 140.0)
    terrain += 34.0 * mounds(east, north, (-430.0, -270.0), 130.0)
    terrain += 70.0 * smoothstep(distance_outside(_POINTS, layout.area), 0.0, 420.0)
    for spot in layout.stands:
        terrain = with_pad(terrain, spot, RING.pad_m)
    terrain = no_steeper_than(terrain, _HIGHLAND_SLOPE, layout.stands, RING.pad_m)
    return assemble_map("highland", "alpine", layout, symmetric_heights(terrain))


def tallow() -> GameMap:
    """The valley runs north. Its flanks are steepest under the bases, and ease into ski runs."""
    south_m = math.sqrt((_TALLOW_APART_M / 2) ** 2 - _TALLOW_BENCH_M**2)
    layout = MapLayout(
        _MIDDLE,
        stand=(-_TALLOW_BENCH_M, -south_m),
        yaw=0.0,
        fort=BUNKER,
        half_extent=(760.0, 600.0),
        landmarks=[(spire, (-450.0, 330.0)), (stones, (-70.0, 190.0))],
    )
    rng, (east, north) = np.random.default_rng(5), field_axes(_POINTS, 0.0)
    out_m, foot_m = np.abs(east), _TALLOW_FLOOR_M / 2
    from_base_m = np.abs(north - np.sign(east) * south_m)
    bays = np.sin(np.pi * np.maximum(from_base_m - 70.0, 0.0) / 520.0) ** 2
    brow_m = foot_m + _TALLOW_STEEP_FLANK_M + 100.0 * bays
    floor = 3.2 * hills(rng, _POINTS, 260.0) * (1.0 - smoothstep(out_m, 60.0, foot_m))
    uplands = 8.0 * hills(rng, _POINTS, 380.0) + 0.8 * hills(rng, _POINTS, 150.0)
    uplands += 46.0 * mounds(east, north, (-660.0, -40.0), 140.0)
    uplands += 80.0 * smoothstep(distance_outside(_POINTS, layout.area), 0.0, 380.0)
    uplands *= smoothstep(out_m, brow_m, brow_m + 260.0)
    for spot in layout.stands:
        uplands *= smoothstep(distances_m(uplands.shape, *spot), BUNKER.pad_m, BUNKER.pad_m + 130.0)
    terrain = floor + _TALLOW_RISE_M * smoothstep(out_m, foot_m, brow_m) + uplands
    return assemble_map("tallow", "desert", layout, symmetric_heights(terrain))
