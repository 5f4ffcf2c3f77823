"""Makes a playable map of an elevation image."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.generation.forts import RING
from jetfall.shared.maps.generation.generator import DEFAULT_SIZE_M, MAX_SIZE_M, check_size
from jetfall.shared.maps.generation.landforms import with_pad
from jetfall.shared.maps.generation.layout import MapLayout, assemble_map, layout_between
from jetfall.shared.maps.heightfield import (
    ScalarField,
    blurred,
    distances_m,
    gradient_of,
    ground_at,
    quantised,
    smoothstep,
)
from jetfall.shared.maps.importing.base_sites import choose_sites
from jetfall.shared.maps.importing.elevation_image import read_elevation
from jetfall.shared.maps.model import BIOMES, MAX_MAP_NAME_CHARS, GameMap
from jetfall.shared.util.text import clean_text

MIN_SHORT_SIDE_M = 640.0
_STEEPEST_DEGREES = 52.0  # along either axis; along both at once that is 61°, still runnable
_ERODED_M = 1.0  # ground that moves less than this does not count as worn down
_ROUNDED_M = 4.0  # ground that wear moved this far is fully smoothed
_ROUNDING_BLURS = 10
_SMOOTHING_BLURS = 16  # gullies, and the terraces of few grey levels, would stop a Glide


@dataclass(frozen=True)
class ImportResult:
    game_map: GameMap
    no_data_share: float
    eroded_share: float  # of the terrain, which was too steep to run on


def import_map(
    path: Path,
    min_height_m: float,
    max_height_m: float,
    size_m: float | None = None,
    no_data: float | None = None,
    biome: str = "alpine",
) -> ImportResult:
    """`size_m` is the length of the image's longer side."""
    if biome not in BIOMES:
        raise BadInputError(f"there is no biome {biome!r}; choose from {', '.join(BIOMES)}")
    elevation = read_elevation(path, no_data).north_up()
    shape = _terrain_shape(elevation.extent, size_m)
    rough, known = elevation.resampled(shape, min_height_m, max_height_m)
    smooth = blurred(rough, _SMOOTHING_BLURS)
    terrain = _runnable(smooth)
    eroded_share = float(np.mean(abs(terrain - smooth) > _ERODED_M))
    layout = layout_between(shape, *choose_sites(terrain, known), RING)
    name = clean_text(path.stem, MAX_MAP_NAME_CHARS) or "imported"
    game_map = assemble_map(name, biome, layout, quantised(_with_pads(terrain, layout)))
    return ImportResult(game_map, float(np.mean(~known)), eroded_share)


def _terrain_shape(extent: tuple[float, float], size_m: float | None) -> tuple[int, int]:
    needed_m = MIN_SHORT_SIDE_M * max(extent) / min(extent)
    if needed_m > MAX_SIZE_M:
        most = MAX_SIZE_M / MIN_SHORT_SIDE_M
        raise BadInputError(f"the image is over {most:g} times as long as it is wide; crop it")
    size_m = max(DEFAULT_SIZE_M, needed_m) if size_m is None else size_m
    check_size(size_m)
    if size_m < needed_m:
        raise BadInputError(f"so narrow an image needs a size of {np.ceil(needed_m):g} m or more")
    rows, columns = (round(size_m / CELL_M * side / max(extent)) + 1 for side in extent)
    return rows, columns


def _cut_down(heights: ScalarField) -> ScalarField:
    """The highest surface that is nowhere above these heights, and nowhere too steep."""
    for _ in range(heights.ndim):
        climb = np.arange(heights.shape[1]) * CELL_M * gradient_of(_STEEPEST_DEGREES)
        for _ in ("there", "back"):
            heights = (np.minimum.accumulate(heights - climb, axis=1) + climb)[:, ::-1]
        heights = heights.T
    return heights


def _eroded(heights: ScalarField) -> ScalarField:
    """Takes from the top of each cliff and adds to its foot; other ground is left as it is."""
    return (_cut_down(heights) - _cut_down(-heights)) / 2


def _runnable(heights: ScalarField) -> ScalarField:
    eroded = _eroded(heights)
    # Wear leaves flat facets with sharp edges. Rounding those can steepen a slope again.
    erosion = smoothstep(blurred(abs(eroded - heights), _ROUNDING_BLURS), 0.0, _ROUNDED_M)
    eroded += (blurred(eroded, _ROUNDING_BLURS) - eroded) * erosion
    return _eroded(eroded)


def _with_pads(terrain: ScalarField, layout: MapLayout) -> ScalarField:
    """Both pads are at one height, so that neither team runs downhill to the other."""
    pad_m = layout.fort.pad_m
    level_m = float(np.mean([ground_at(terrain, *spot) for spot in layout.stands]))
    for spot in layout.stands:
        terrain = with_pad(terrain, spot, pad_m, level_m)
    nearest_m = np.minimum(*(distances_m(terrain.shape, *spot) for spot in layout.stands))
    leeway_m = np.maximum(nearest_m - pad_m, 0.0) * gradient_of(_STEEPEST_DEGREES)
    return np.clip(_eroded(terrain), level_m - leeway_m, level_m + leeway_m)
