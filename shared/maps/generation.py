"""Makes a fair map from a seed."""

from collections.abc import Callable

import numpy as np

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import CELL_M, MAX_TERRAIN_POINTS
from jetfall.shared.maps.forts import BUNKER, CROWN, PODIUM, RING
from jetfall.shared.maps.ground import Field, fade
from jetfall.shared.maps.landforms import (
    beyond,
    field_axes,
    hills,
    mounds,
    no_steeper_than,
    with_pad,
)
from jetfall.shared.maps.landmarks import spire, stones
from jetfall.shared.maps.layout import Landmark, Layout, assemble
from jetfall.shared.maps.model import BIOMES, GameMap

DEFAULT_SIZE_M = 2048.0
MIN_SIZE_M = 1024.0
MAX_SIZE_M = (MAX_TERRAIN_POINTS - 1) * CELL_M
MAX_SEED = 2**64 - 1

_APART_M = (600.0, 950.0)  # at the default size; it grows with the root of the size
_RUN_OUT_M = 340.0  # from a stand to the edge of the play area
_MIN_RUN_OUT_M = 200.0
_BORDER_M = 64.0  # of terrain outside the play area, at least

Rng = np.random.Generator
# From the distances along and to the left of the line between the stands, and half its length.
Relief = Callable[[Rng, Field, Field, float], Field]


def _downs(rng: Rng, along: Field, left: Field, half_m: float) -> Field:
    return 14.0 * hills(rng, len(along), rng.uniform(340.0, 480.0))


def _dunes(rng: Rng, along: Field, left: Field, half_m: float) -> Field:
    wavelength_m = half_m / max(1, round(half_m / rng.uniform(220.0, 340.0)))
    bend_m = 26.0 * hills(rng, len(along), 600.0) * np.tanh(along / 200.0)
    waves = np.cos(2 * np.pi * (along + bend_m) / wavelength_m)
    return np.asarray(0.055 * wavelength_m * waves + 7.0 * hills(rng, len(along), 520.0))


def _basin(rng: Rng, along: Field, left: Field, half_m: float) -> Field:
    bowl = fade(np.hypot(along, left * rng.uniform(0.7, 1.1)), 0.1 * half_m, half_m)
    return 0.2 * half_m * bowl + 8.0 * hills(rng, len(along), 380.0)


def _valley(rng: Rng, along: Field, left: Field, half_m: float) -> Field:
    across = along + rng.uniform(-0.4, 0.4) * left + 45.0 * np.sin(left / rng.uniform(130, 220))
    flanks = fade(np.abs(across), 0.25 * half_m, 0.85 * half_m)
    return 0.19 * half_m * flanks + 6.0 * hills(rng, len(along), 360.0)


def _massif(rng: Rng, along: Field, left: Field, half_m: float) -> Field:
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
    _check_request(seed, size_m, style)
    rng = np.random.default_rng(seed)
    chance_style, biome = str(rng.choice(list(STYLES))), str(rng.choice(BIOMES))
    layout = _layout(rng, size_m)
    terrain = _terrain(rng, layout, *STYLES[style or chance_style])
    return assemble(f"random:{seed}", biome, layout, terrain)


def _check_request(seed: int, size_m: float, style: str | None) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise BadInputError(f"a map's seed must be from 0 to {MAX_SEED}")
    if not MIN_SIZE_M <= size_m <= MAX_SIZE_M:
        raise BadInputError(f"the size must be {MIN_SIZE_M:g} to {MAX_SIZE_M:g} m, not {size_m:g}")
    if style is not None and style not in STYLES:
        raise BadInputError(f"there is no style {style!r}; choose from {', '.join(STYLES)}")


def _layout(rng: Rng, size_m: float) -> Layout:
    half_cells = round(size_m / CELL_M / 2)
    room_m = half_cells * CELL_M - _BORDER_M
    half_m = rng.uniform(*_APART_M) / 2 * (size_m / DEFAULT_SIZE_M) ** 0.5
    half_m = min(half_m, room_m - _MIN_RUN_OUT_M)
    yaw = float(rng.integers(360))
    ahead = complex(np.exp(1j * np.radians(yaw)))
    stand = -half_m * ahead
    reach_x, reach_y = (
        float(round(min(room_m, max(abs(offset_m), 0.5 * half_m) + _RUN_OUT_M)))
        for offset_m in (stand.real, stand.imag)
    )
    landmarks: list[Landmark] = []
    for build, side in ((spire, 1.0), (stones, -1.0)):
        spot = complex(rng.uniform(-0.5, -0.3), side * rng.uniform(0.35, 0.6)) * half_m * ahead
        landmarks.append((build, (spot.real, spot.imag)))
    forts = (RING, BUNKER, PODIUM, CROWN)
    return Layout(
        points=2 * half_cells + 1,
        stand=(stand.real, stand.imag),
        yaw=yaw,
        fort=forts[rng.integers(len(forts))],
        reach=(reach_x, reach_y),
        landmarks=landmarks,
        has_arch=bool(rng.integers(2)),
    )


def _terrain(rng: Rng, layout: Layout, relief: Relief, slope_degrees: float) -> Field:
    along, left = field_axes(layout.points, layout.yaw)
    half_m = float(np.hypot(*layout.stand))
    terrain = relief(rng, along, left, half_m) + 1.1 * hills(rng, layout.points, 160.0)
    terrain += 22.0 * mounds(along, left, (half_m, 0.0), 150.0)  # a slope to set off down
    terrain += 60.0 * fade(beyond(layout.points, layout.area), 0.0, 420.0)
    for spot in layout.stands:
        terrain = with_pad(terrain, spot, layout.fort.pad_m)
    return no_steeper_than(terrain, slope_degrees, layout.stands, layout.fort.pad_m)
