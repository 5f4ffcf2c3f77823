"""The images that the world is drawn with, all computed."""

from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

ScalarField = NDArray[np.float64]
Pixels = NDArray[np.uint8]
_DETAIL_SIDE = 512
_SPRITE_SIDE = 96


class SpriteShape(IntEnum):
    GLOW = 0
    PUFF = 1
    RING = 2
    STAR = 3
    BEAM = 4
    CHEVRON = 5
    BLOT = 6
    COLUMN = 7
    DIAMOND = 8


def noise(seed: int, shape: tuple[int, ...], waves: float, roughness: float = 1.6) -> ScalarField:
    """Tiling noise about 0.5, whose broadest features number about `waves` to a side."""
    rows, columns = shape
    rate = np.hypot(np.fft.fftfreq(rows)[:, None] * rows, np.fft.rfftfreq(columns) * columns)
    spectrum = np.fft.rfft2(np.random.default_rng(seed).normal(size=shape))
    spectrum *= (1.0 + (rate / waves) ** 2) ** (-roughness / 2) * (rate > 0)
    field = np.fft.irfft2(spectrum, shape)
    return np.asarray(0.5 + field / field.std() * 0.15)


def _cells(seed: int, count: int) -> tuple[ScalarField, ScalarField]:
    """Tiling Voronoi cells: a random value for each, and the distance from its middle."""
    rng, line = np.random.default_rng(seed), np.arange(_DETAIL_SIDE) * count / _DETAIL_SIDE
    across, down, values = rng.random((3, count, count), np.float32)
    whole, part = line.astype(int), (line % 1).astype(np.float32)
    nearest, value = np.full((2, _DETAIL_SIDE, _DETAIL_SIDE), 9.0, np.float32)
    for east, north in np.ndindex(3, 3):
        rows, columns = (whole + north - 1) % count, (whole + east - 1) % count
        gap = (across[rows][:, columns] + east - 1 - part) ** 2
        gap += (down[rows][:, columns] + north - 1 - part[:, None]) ** 2
        np.copyto(value, values[rows][:, columns], where=gap < nearest)
        np.minimum(gap, nearest, out=nearest)
    return value.astype(np.float64), np.sqrt(nearest)


def as_pixels(*channels: ScalarField) -> Pixels:
    return (np.clip(np.stack(channels, axis=-1), 0, 1) * 255).astype(np.uint8)


@cache
def detail_image() -> Pixels:
    """Clouds, facets, specks and ripples."""
    shape = (_DETAIL_SIDE, _DETAIL_SIDE)
    clouds, (facets, _), (tone, gap) = noise(1, shape, 5, 2.3), _cells(2, 36), _cells(3, 70)
    specks = 0.5 + np.clip((0.3 - gap) * 7, 0, 1) * (tone - 0.5) * (np.abs(tone - 0.5) > 0.27)
    ripples = np.sin((np.linspace(0, 44, _DETAIL_SIDE, endpoint=False) + clouds * 6) * 2 * np.pi)
    return as_pixels(clouds, facets, specks, 0.5 + 0.4 * ripples * facets)


@cache
def sprite_image() -> Pixels:
    """A strip of the shapes, as cover, shading and white heat."""
    y, x = np.meshgrid(*[np.linspace(-1, 1, _SPRITE_SIDE)] * 2, indexing="ij")
    radius, angle, none, full = np.hypot(x, y), np.arctan2(y, x), 0 * x, 0 * x + 1

    def ramp(field: ScalarField) -> ScalarField:
        return np.clip(field, 0, 1)

    lumps = 0.84 + 0.1 * np.abs(np.sin(angle * 2.5)) + 0.04 * np.sin(angle * 3)
    lit = 0.74 + 0.26 * ramp((0.78 - np.hypot(x + 0.16, y - 0.24)) * 6)
    spikes = (
        ramp(1.25 - (np.sqrt(np.abs(x)) + np.sqrt(np.abs(y))) * 1.25) * 2 + ramp(1 - radius) ** 3
    )
    arrow = np.minimum(0.42 - np.abs(y - np.abs(x) * 0.9 + 0.42), 0.9 - np.abs(x))
    diamond = 0.98 - np.abs(x) - np.abs(y)
    shapes = {
        SpriteShape.DIAMOND: (ramp(diamond * 14), ramp((diamond - 0.16) * 14), none),
        SpriteShape.GLOW: (ramp(1 - radius) ** 1.6 * 1.3, full, ramp(1 - radius * 2.2) * 1.1),
        SpriteShape.PUFF: (ramp((lumps - radius) * 9), lit, ramp(0.75 - radius)),
        SpriteShape.RING: (ramp(radius) ** 9 * ramp((1 - radius) * 22) * 1.5, full, full * 0.15),
        SpriteShape.STAR: (spikes, full, ramp(1 - radius * 1.6)),
        SpriteShape.BEAM: (ramp(1 - np.abs(x)) ** 1.5, full, ramp(1 - np.abs(x) * 3)),
        SpriteShape.CHEVRON: (ramp(arrow * 14), ramp((arrow - 0.1) * 14), none),
        SpriteShape.BLOT: (ramp((1 - radius) * 2.2), full, none),
        SpriteShape.COLUMN: (
            ramp(1 - np.abs(x)) * ((1 - y) / 2) ** 1.5,
            full,
            ramp(0.5 - np.abs(x) * 2),
        ),
    }
    return np.concatenate([as_pixels(*shapes[shape], full) for shape in SpriteShape], axis=1)
