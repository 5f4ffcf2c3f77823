"""The shapes that terrain is made from. Each looks the same from both bases."""

import numpy as np

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.heightfield import (
    ScalarField,
    distances_m,
    eroded,
    gradient_of,
    gradients,
    grid_m,
    ground_at,
    smoothstep,
    symmetric,
)

Point2D = tuple[float, float]

_OCTAVES_WIDE = 0.45  # of the band of wavelengths in one layer of hills
_BLEND_M = 110.0
_ERODED_SHARE = 0.04  # of the ground; the rest is scaled to fit under the steepest slope


def hills(rng: np.random.Generator, points: int, wavelength_m: float) -> ScalarField:
    """Smooth hills about `wavelength_m` apart, with a standard deviation of 1."""
    size = 1 << (points - 2).bit_length()  # the FFT is quickest on a power of two
    north, east = np.fft.fftfreq(size, CELL_M)[:, None], np.fft.rfftfreq(size, CELL_M)[None, :]
    octaves = np.log2(np.maximum(np.sqrt(north**2 + east**2) * wavelength_m, 1e-6))
    spectrum = np.exp(-0.5 * (octaves / _OCTAVES_WIDE) ** 2) * rng.standard_normal(octaves.shape)
    # A real spectrum gives a field that a half turn about its origin keeps.
    about_middle = (np.arange(points) - points // 2) % size
    field = symmetric(np.fft.irfft2(spectrum, (size, size))[np.ix_(about_middle, about_middle)])
    return np.asarray(field / field.std())


def field_axes(points: int, yaw: float) -> tuple[ScalarField, ScalarField]:
    """Metres from the middle of the map: along a direction, and to the left of it."""
    middle_m = (points - 1) * CELL_M / 2
    east, north = (axis - middle_m for axis in grid_m((points, points)))
    cos, sin = np.cos(np.radians(yaw)), np.sin(np.radians(yaw))
    return east * cos + north * sin, north * cos - east * sin


def mounds(along: ScalarField, left: ScalarField, at: Point2D, radius_m: float) -> ScalarField:
    """A hill of height 1, and its twin on the other side of the middle."""
    squares = [(along - side * at[0]) ** 2 + (left - side * at[1]) ** 2 for side in (1, -1)]
    return np.asarray(np.exp(-squares[0] / radius_m**2) + np.exp(-squares[1] / radius_m**2))


def distance_outside(points: int, area: tuple[float, float, float, float]) -> ScalarField:
    """How far outside the play area each point is."""
    (x, y), (west, south, east, north) = grid_m((points, points)), area
    return np.asarray(np.hypot(x - np.clip(x, west, east), y - np.clip(y, south, north)))


def with_pad(
    heights: ScalarField,
    spot: Point2D,
    pad_m: float,
    level_m: float | None = None,
    blend_m: float = _BLEND_M,
) -> ScalarField:
    if level_m is None:
        level_m = float(ground_at(heights, *spot))
    wild = smoothstep(distances_m(heights.shape, *spot), pad_m, pad_m + blend_m)
    return level_m + (heights - level_m) * wild


def no_steeper_than(
    heights: ScalarField, degrees: float, spots: list[Point2D], pad_m: float
) -> ScalarField:
    """Scales the relief until its steepest slopes are `degrees`. The pads stay level."""
    gradient = gradient_of(degrees)
    heights = heights * (gradient / np.quantile(gradients(heights), 1.0 - _ERODED_SHARE))
    nearest_m = np.minimum.reduce([distances_m(heights.shape, *spot) for spot in spots])
    heights = eroded(heights, gradient, (nearest_m > pad_m) * 1.0)
    return heights * min(1.0, gradient / float(gradients(heights).max()))
