"""Reads elevation from the grey PNG and TIFF images that terrain and mapping tools write."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_HEIGHT_M, MIN_HEIGHT_M
from jetfall.shared.maps.ground import Field, blurred

MAX_IMAGE_PIXELS = 8193**2
MIN_IMAGE_SIDE = 2

# For some others, Pillow would start a program on a file that a stranger's map names.
_FORMATS = ("PNG", "TIFF", "JPEG", "BMP", "GIF", "PPM", "TGA", "WEBP")
_GDAL_NO_DATA_TAG = 42113
_BELOW_ANY_GROUND, _ABOVE_ANY_GROUND = -9999.0, 1e30  # tools mark holes with such values
_COLOUR_SPREAD = 8  # of 255, between the channels of a pixel that still counts as grey
_MAX_COLOURED_SHARE = 0.01
_TOO_LARGE = f"it has more than {MAX_IMAGE_PIXELS:,} pixels; crop it or scale it down"

Pixels = NDArray[np.float32]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Elevation:
    shares: Pixels  # from 0 at the lowest pixel to 1 at the highest, top row first; 0 in holes
    known: Mask

    def resampled(self, shape: tuple[int, int], low_m: float, high_m: float) -> tuple[Field, Mask]:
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
    try:
        pixels, known = _decode(path, no_data)
    except BadInputError as error:
        raise BadInputError(f"cannot use the image {path}: {error}") from None
    low, high = pixels.min(where=known, initial=np.inf), pixels.max(where=known, initial=-np.inf)
    pixels[~known] = low
    pixels -= low
    pixels /= (high - low) or 1.0
    return Elevation(pixels, known)


def _decode(path: Path, no_data: float | None) -> tuple[Pixels, Mask]:
    try:
        # Pillow warns of odd tags and large images; what matters is refused below.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            return _pixels(image, no_data)
    except UnidentifiedImageError:
        raise BadInputError("it is not a PNG or TIFF of 8, 16 or 32 bits") from None
    except Image.DecompressionBombError:
        raise BadInputError(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"
        raise BadInputError(cause) from None


def _pixels(image: Image.Image, no_data: float | None) -> tuple[Pixels, Mask]:
    if image.width * image.height > MAX_IMAGE_PIXELS:
        raise BadInputError(_TOO_LARGE)
    if min(image.size) < MIN_IMAGE_SIDE:
        raise BadInputError(f"each side needs at least {MIN_IMAGE_SIDE} pixels")
    tagged = getattr(image, "tag_v2", {}).get(_GDAL_NO_DATA_TAG)
    if image.mode.startswith(("I", "F")) or image.mode == "L":
        pixels = np.array(image, dtype=np.float32)
    else:
        pixels = _grey_of(np.asarray(image.convert("RGBA")))
    known = (pixels > _BELOW_ANY_GROUND) & (pixels < _ABOVE_ANY_GROUND)
    for marker in (no_data, tagged):
        if marker is not None:
            known &= pixels != np.float32(marker)
    if not known.any():
        raise BadInputError("every pixel is marked as having no data")
    return pixels, known


def _grey_of(rgba: NDArray[np.uint8]) -> Pixels:
    red, green, blue, alpha = np.moveaxis(rgba, -1, 0)
    spread = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    if np.mean((spread > _COLOUR_SPREAD) & (alpha > 0)) > _MAX_COLOURED_SHARE:
        raise BadInputError("it is in colour; export the heights as grey, with white highest")
    return np.asarray(np.where(alpha > 0, green, np.float32(np.nan)), dtype=np.float32)


def _resized(pixels: Pixels, shape: tuple[int, int]) -> Field:
    resized = Image.fromarray(pixels).resize(shape[::-1], Image.Resampling.BICUBIC, None, 3.0)
    return np.asarray(resized, dtype=np.float64)


def _filled(field: Field, known: Mask) -> Field:
    """Holes take the smoothed height of the nearest data."""
    from scipy import ndimage  # slow to import, and most images have no holes

    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return np.where(known, field, blurred(field[tuple(nearest)], rounds=12))
