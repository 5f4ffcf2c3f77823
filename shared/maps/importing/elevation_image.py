"""Turns an elevation file into heights on a map's grid."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_HEIGHT_M, MIN_HEIGHT_M
from jetfall.shared.maps.heightfield import ScalarField, blurred

if TYPE_CHECKING:
    from jetfall.shared.maps.importing.rasters import Steps

Pixels = NDArray[np.float32]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Elevation:
    shares: Pixels  # from 0 at the lowest pixel to 1 at the highest, top row first; 0 in holes
    known: Mask
    steps: "Steps"

    @property
    def extent(self) -> tuple[float, float]:
        """The ground that its rows and its columns cover, in one unit."""
        rows, columns = self.shares.shape
        return rows * math.hypot(*self.steps[0]), columns * math.hypot(*self.steps[1])

    def north_up(self) -> "Elevation":
        """Turned and mirrored so that the top is the side nearest to north, and east is right."""
        shares, known, (down, right) = self.shares, self.known, self.steps
        if abs(down[0] * right[1]) > abs(down[1] * right[0]):
            shares, known, down, right = shares.T, known.T, right, down
        order = np.s_[:: -1 if down[1] > 0 else 1, :: -1 if right[0] < 0 else 1]
        steps = (0.0, -math.hypot(*down)), (math.hypot(*right), 0.0)
        return Elevation(shares[order], known[order], steps)

    def resampled(
        self, shape: tuple[int, int], low_m: float, high_m: float
    ) -> tuple[ScalarField, Mask]:
        """Heights, south first, with the holes filled; and which of them came from data."""
        if not MIN_HEIGHT_M <= low_m < high_m <= MAX_HEIGHT_M:
            raise BadInputError(
                f"the min height ({low_m:g}) must be below the max height ({high_m:g}), "
                f"and both from {MIN_HEIGHT_M:g} to {MAX_HEIGHT_M:g} m"
            )
        shares, known = _resized(self.shares, shape), np.ones(shape, dtype=bool)
        if not self.known.all():
            weights = _resized(self.known.astype(np.float32), shape)
            known = weights >= weights.max() / 2
            shares = _filled(shares / np.where(known, weights, 1.0), known)
        return low_m + np.clip(shares[::-1], 0.0, 1.0) * (high_m - low_m), known[::-1]


def read_elevation(path: Path, no_data: float | None = None) -> Elevation:
    from jetfall.shared.maps.importing.rasters import read_raster

    try:
        raster = read_raster(path, no_data)
    except BadInputError as error:
        raise BadInputError(f"cannot use the image {path}: {error}") from None
    values, known = raster.values, raster.known
    first = values.flat[known.argmax()]
    low, high = (float(end(values, where=known, initial=first)) for end in (np.min, np.max))
    shares = np.zeros(values.shape, dtype=np.float32)
    np.subtract(values, low if raster.scale > 0 else high, shares, where=known, dtype=np.float64)
    shares /= math.copysign(float(np.float32(high - low)) or 1.0, raster.scale)
    return Elevation(shares, known, raster.steps)


def _resized(pixels: Pixels, shape: tuple[int, int]) -> ScalarField:
    resized = Image.fromarray(pixels).resize(shape[::-1], Image.Resampling.BICUBIC, None, 3.0)
    return np.asarray(resized, dtype=np.float64)


def _filled(field: ScalarField, known: Mask) -> ScalarField:
    """Holes take the smoothed height of the nearest data."""
    from scipy import ndimage  # slow to import, and most images have no holes

    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return np.where(known, field, blurred(field[tuple(nearest)], rounds=12))
