"""Generates a symmetric map from a seed."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import CELL_M, MAX_TERRAIN_POINTS
from jetfall.shared.maps.generation.forts import BUNKER, CROWN, PODIUM, RING
from jetfall.shared.maps.generation.landforms import (
    distance_outside,
    field_axes,
    hills,
    mounds,
    no_steeper_than,
    with_pad,
)
from jetfall.shared.maps.generation.layout import (
    BORDER_M,
    MapLayout,
    assemble_map,
    layout_between,
    symmetric_heights,
)
from jetfall.shared.maps.heightfield import ScalarField, smoothstep
from jetfall.shared.maps.model import GENERATED_BIOMES, GameMap

DEFAULT_SIZE_M = 2048.0
MIN_SIZE_M = 1024.0
MAX_SIZE_M = (MAX_TERRAIN_POINTS - 1) * CELL_M
MAX_SEED = 2**64 - 1

_APART_M = (600.0, 950.0)  # at the default size; it grows with the root of the size
_MIN_RUN_OUT_M = 200.0  # from a stand to the edge of the play area
_FORTS = (RING, BUNKER, PODIUM, CROWN)

Rng = np.random.Generator
# From the distances along and to the left of the line between the stands, and half its length.
Relief = Callable[[Rng, ScalarField, ScalarField, float], ScalarField]


def _downs(rng: Rng, along: ScalarField, left: ScalarField, half_m: float) -> ScalarField:
    return 14.0 * hills(rng, len(along), rng.uniform(340.0, 480.0))


def _dunes(rng: Rng, along: ScalarField, left: ScalarField, half_m: float) -> ScalarField:
    wavelength_m = half_m / max(1, round(half_m / rng.uniform(220.0, 340.0)))
    bend_m = 26.0 * hills(rng, len(along), 600.0) * np.tanh(along / 200.0)
    waves = np.cos(2 * np.pi * (along + bend_m) / wavelength_m)
    return np.asarray(0.055 * wavelength_m * waves + 7.0 * hills(rng, len(along), 520.0))


def _basin(rng: Rng, along: ScalarField, left: ScalarField, half_m: float) -> ScalarField:
    bowl = smoothstep(np.hypot(along, left * rng.uniform(0.7, 1.1)), 0.1 * half_m, half_m)
    return 0.2 * half_m * bowl + 8.0 * hills(rng, len(along), 380.0)


def _valley(rng: Rng, along: ScalarField, left: ScalarField, half_m: float) -> ScalarField:
    across = along + rng.uniform(-0.4, 0.4) * left + 45.0 * np.sin(left / rng.uniform(130, 220))
    flanks = smoothstep(np.abs(across), 0.25 * half_m, 0.85 * half_m)
    return 0.19 * half_m * flanks + 6.0 * hills(rng, len(along), 360.0)


def _massif(rng: Rng, along: ScalarField, left: ScalarField, half_m: float) -> ScalarField:
    """Twin peaks with a pass between them."""
    peaks = mounds(along, left, (rng.uniform(-60.0, 60.0), 0.5 * half_m), 0.42 * half_m)
    return 0.22 * half_m * peaks + 9.0 * hills(rng, len(along), 400.0)


# Each with the steepest slope that it may have, in degrees.
STYLES: dict[str, tuple[Relief, float]] = {
    "downs": (_downs, 32.0),
    "dunes": (_dunes, 30.0),
    "basin": (_basin, 34.0),
    "valley": (_valley, 38.0),
    "massif": (_massif, 36.0),
}


def generate_map(seed: int, size_m: float = DEFAULT_SIZE_M, style: str | None = None) -> GameMap:
    check_size(size_m)
    if not 0 <= seed <= MAX_SEED:
        raise BadInputError(f"a map's seed must be from 0 to {MAX_SEED}")
    if style is not None and style not in STYLES:
        raise BadInputError(f"there is no style {style!r}; choose from {', '.join(STYLES)}")
    rng, points = np.random.default_rng(seed), 2 * round(size_m / CELL_M / 2) + 1
    random_style, biome = str(rng.choice(list(STYLES))), str(rng.choice(GENERATED_BIOMES))
    layout = _layout(rng, points)
    terrain = _terrain(rng, points, layout, style or random_style)
    return assemble_map(f"random:{seed}", biome, layout, symmetric_heights(terrain))


def check_size(size_m: float) -> None:
    if not MIN_SIZE_M <= size_m <= MAX_SIZE_M:
        raise BadInputError(f"the size must be {MIN_SIZE_M:g} to {MAX_SIZE_M:g} m, not {size_m:g}")


def _layout(rng: Rng, points: int) -> MapLayout:
    middle_m = (points - 1) * CELL_M / 2
    half_m = rng.uniform(*_APART_M) / 2 * (2 * middle_m / DEFAULT_SIZE_M) ** 0.5
    half_m = min(half_m, middle_m - BORDER_M - _MIN_RUN_OUT_M)
    yaw = math.radians(rng.integers(360))
    east, north = round(half_m * math.cos(yaw)), round(half_m * math.sin(yaw))
    first, second = ((middle_m + side * east, middle_m + side * north) for side in (-1, 1))
    layout = layout_between((points, points), first, second, _FORTS[rng.integers(len(_FORTS))])
    return replace(layout, has_arch=bool(rng.integers(2)))


def _terrain(rng: Rng, points: int, layout: MapLayout, style: str) -> ScalarField:
    (relief, slope_degrees), half_m = STYLES[style], math.hypot(*layout.stand)
    along, left = field_axes(points, layout.yaw)
    terrain = relief(rng, along, left, half_m) + 1.1 * hills(rng, points, 160.0)
    terrain += 22.0 * mounds(along, left, (half_m, 0.0), 150.0)  # a slope to set off down
    terrain += 60.0 * smoothstep(distance_outside(points, layout.area), 0.0, 420.0)
    for spot in layout.stands:
        terrain = with_pad(terrain, spot, layout.fort.pad_m)
    return no_steeper_than(terrain, slope_degrees, layout.stands, layout.fort.pad_m)
