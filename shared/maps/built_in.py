"""The maps that come with the game."""

import math

import numpy as np

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.generation.bases import FLOATING_DECK, HALL, OUTPOST
from jetfall.shared.maps.generation.forts import BUNKER, RING
from jetfall.shared.maps.generation.landforms import (
    distance_outside,
    field_axes,
    hills,
    mounds,
    no_steeper_than,
    with_pad,
)
from jetfall.shared.maps.generation.landmarks import colonnade, floating_pad, spire, stones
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

_CINDER_POINTS = 161
_CINDER_APART_M = 360.0
_AERIE_APART_M = 520.0
_VESPER_APART_M = 620.0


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


def cinder() -> GameMap:
    """A crater. The stands face each other across its bowl, and its wall banks a skier round."""
    half_m, middle_m = _CINDER_APART_M / 2, (_CINDER_POINTS - 1) * CELL_M / 2
    layout = MapLayout(
        (middle_m, middle_m),
        stand=(-half_m, 0.0),
        yaw=0.0,
        fort=OUTPOST,
        half_extent=(380.0, 340.0),
        landmarks=[(stones, (-60.0, 150.0))],
    )
    rng, (east, north) = np.random.default_rng(11), field_axes(_CINDER_POINTS, 0.0)
    out_m = np.hypot(east, 1.1 * north)
    terrain = 34.0 * smoothstep(out_m, 0.0, half_m - 20.0)
    terrain += 72.0 * smoothstep(out_m, half_m + 20.0, 400.0)
    terrain -= 70.0 * smoothstep(out_m, 410.0, 680.0)
    terrain += 17.0 * mounds(east, north, (35.0, 125.0), 52.0)
    crags = 7.0 * hills(rng, _CINDER_POINTS, 190.0) * smoothstep(out_m, 280.0, 460.0)
    terrain += crags + 0.7 * hills(rng, _CINDER_POINTS, 140.0)
    for spot in layout.stands:
        terrain = with_pad(terrain, spot, OUTPOST.pad_m, blend_m=60.0)
    return assemble_map("cinder", "volcanic", layout, symmetric_heights(terrain))


def aerie() -> GameMap:
    """Each deck floats over a hollow in a hilltop, whose rim throws a skier up toward it."""
    half_m = _AERIE_APART_M / 2
    layout = MapLayout(
        _MIDDLE,
        stand=(-half_m, 0.0),
        yaw=0.0,
        fort=FLOATING_DECK,
        half_extent=(680.0, 480.0),
        landmarks=[(floating_pad, (-110.0, 150.0)), (floating_pad, (-230.0, -210.0))],
        has_arch=False,
    )
    rng, (east, north) = np.random.default_rng(21), field_axes(_POINTS, 0.0)
    from_stand_m = np.hypot(np.abs(east) - half_m, north)
    terrain = 8.0 * smoothstep(from_stand_m, FLOATING_DECK.pad_m, 100.0)
    terrain -= 30.0 * smoothstep(from_stand_m, 100.0, 300.0)
    wild = 8.0 * hills(rng, _POINTS, 340.0) + 0.9 * hills(rng, _POINTS, 150.0)
    wild += 62.0 * mounds(east, north, (-40.0, 360.0), 150.0)
    wild += 58.0 * mounds(east, north, (-640.0, -150.0), 150.0)
    wild += 90.0 * smoothstep(distance_outside(_POINTS, layout.area), 0.0, 400.0)
    terrain += wild * smoothstep(from_stand_m, 90.0, 300.0)
    return assemble_map("aerie", "tundra", layout, symmetric_heights(terrain))


def vesper() -> GameMap:
    """Long swells at dusk. Each hall has a hill behind it, for a run through its doors and home."""
    half_m = _VESPER_APART_M / 2
    layout = MapLayout(
        _MIDDLE,
        stand=(-half_m, 0.0),
        yaw=0.0,
        fort=HALL,
        half_extent=(680.0, 460.0),
        landmarks=[(colonnade, (-155.0, 0.0)), (spire, (-90.0, 250.0))],
    )
    rng, (east, north) = np.random.default_rng(33), field_axes(_POINTS, 0.0)
    bend_m = 55.0 * np.sin(north / 150.0)
    terrain = 13.0 * np.cos(2 * np.pi * (east + bend_m) / half_m)
    terrain += 6.0 * hills(rng, _POINTS, 420.0) + 0.9 * hills(rng, _POINTS, 160.0)
    terrain += 48.0 * mounds(east, north, (-540.0, 0.0), 125.0)
    terrain += 36.0 * mounds(east, north, (-300.0, -250.0), 120.0)
    terrain += 80.0 * smoothstep(distance_outside(_POINTS, layout.area), 0.0, 420.0)
    for spot in layout.stands:
        terrain = with_pad(terrain, spot, HALL.pad_m)
    return assemble_map("vesper", "dusk", layout, symmetric_heights(terrain))
