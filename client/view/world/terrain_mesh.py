"""The terrain as chunks. Near ones are the very triangles that the simulation collides with."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jetfall.client.view.camera import Camera
from jetfall.client.view.palette import ATMOSPHERES
from jetfall.client.view.world.mesh_builder import Vertices
from jetfall.client.view.world.textures import ScalarField, noise
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.model import GameMap, Point

TERRAIN_LAYOUT = (3, 4)
_CHUNK_CELLS = 16
_STRIDES = (1, 2, 4)
_SKIRT_M = 14.0  # hangs from each chunk's rim, and hides the cracks between strides
_SHADOW_STEPS = 40
_INDEX_BYTES = 4


@dataclass(frozen=True)
class TerrainMesh:
    vertices: Vertices
    indices: NDArray[np.int64]  # one chunk's, at each stride
    counts: NDArray[np.int32]  # of indices, by stride
    starts: NDArray[np.intp]
    first_vertices: NDArray[np.int32]  # by chunk
    middles: ScalarField
    radii: ScalarField

    def in_view(
        self, camera: Camera, exact_m: float
    ) -> tuple[NDArray[np.int32], NDArray[np.intp], NDArray[np.int32]]:
        """The index runs to draw, the nearest first."""
        offsets = self.middles - camera.eye
        aside, _, ahead = axes = np.array((camera.right, camera.up, camera.forward)) @ offsets.T
        slack = self.radii * (1 + camera.half_width**2) ** 0.5
        seen = np.flatnonzero(np.abs(aside) < ahead * camera.half_width + slack)
        gaps = np.sqrt((axes[:, seen] ** 2).sum(axis=0)) - self.radii[seen]
        nearest_first = gaps.argsort()
        reach_m = exact_m * max(1.0, 0.6 / camera.half_height)  # zooming brings it nearer
        strides = np.searchsorted((reach_m, 2.5 * reach_m), gaps[nearest_first])
        return self.counts[strides], self.starts[strides], self.first_vertices[seen[nearest_first]]


def build_terrain_mesh(game_map: GameMap) -> TerrainMesh:
    padding = [(0, -(side - 1) % _CHUNK_CELLS) for side in game_map.heights.shape]
    grid = _vertex_grid(game_map.heights.astype(np.float64), ATMOSPHERES[game_map.biome].sun)
    grid = np.pad(grid, [*padding, (0, 0)], "edge")
    rows, columns = grid.shape[:2]
    skirt = grid.copy()
    skirt[..., 2] -= _SKIRT_M
    runs = [_chunk_indices(stride, columns, rows * columns) for stride in _STRIDES]
    counts = np.array([len(run) for run in runs], np.int32)
    window = (_CHUNK_CELLS + 1,) * 2
    chunks = np.lib.stride_tricks.sliding_window_view(grid[..., :3], window, axis=(0, 1))
    chunks = chunks[::_CHUNK_CELLS, ::_CHUNK_CELLS]
    low, high = (pick(chunks, axis=(3, 4)).reshape(-1, 3) for pick in (np.min, np.max))
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1:_CHUNK_CELLS, :-1:_CHUNK_CELLS]
    return TerrainMesh(
        vertices=np.concatenate([grid, skirt]).reshape(-1, sum(TERRAIN_LAYOUT)).astype(np.float32),
        indices=np.concatenate(runs),
        counts=counts,
        starts=((counts.cumsum() - counts) * _INDEX_BYTES).astype(np.intp),
        first_vertices=corners.ravel().astype(np.int32),
        middles=(low + high) / 2,
        radii=np.linalg.norm(high - low, axis=1) / 2,
    )


def _vertex_grid(heights: ScalarField, sun: Point) -> ScalarField:
    north, east = np.gradient(heights, CELL_M)
    slant = np.sqrt(1 + east**2 + north**2)
    facing = (sun[2] - east * sun[0] - north * sun[1]) / slant
    # More contrast than nature gives, so that a slope can be read before it is skied.
    sunned = np.clip(0.72 + (facing - sun[2]) * 1.55, 0, 1.15) * _unshadowed(heights, sun)
    hollow = np.gradient(east, axis=1) + np.gradient(north, axis=0)
    openness = np.clip(1.0 - hollow * 1.2, 0.86, 1.08)
    patches = noise(4, heights.shape, len(heights) / 12, 1.9)
    steepness = np.hypot(east, north) / slant + (noise(5, heights.shape, 30) - 0.5) * 0.14
    y, x = np.indices(heights.shape) * CELL_M
    return np.stack([x, y, heights, steepness, sunned, patches, openness], axis=-1)


def _unshadowed(heights: ScalarField, sun: Point) -> ScalarField:
    """Marches toward the sun, to find the hills that are in its way."""
    level = np.hypot(sun[0], sun[1])
    rows, columns = heights.shape
    padded = np.pad(heights, _SHADOW_STEPS, "edge")
    clearance = np.ones_like(heights)
    for step in range(2, _SHADOW_STEPS, 2):
        east, north = (round(step * part / level) for part in sun[:2])
        ahead = padded[_SHADOW_STEPS + north :, _SHADOW_STEPS + east :][:rows, :columns]
        gradient = (ahead - heights) / (np.hypot(east, north) * CELL_M)
        clearance = np.minimum(clearance, sun[2] / level - gradient)
    return np.clip(clearance * 6 + 0.5, 0, 1)


def grid_triangles(points: NDArray[np.int64]) -> NDArray[np.int64]:
    """Cuts each cell from south-west to north-east, as the simulation does."""
    sw, se, nw, ne = points[:-1, :-1], points[:-1, 1:], points[1:, :-1], points[1:, 1:]
    return np.stack([sw, se, ne, sw, ne, nw], axis=-1).ravel()


def _chunk_indices(stride: int, columns: int, skirt_offset: int) -> NDArray[np.int64]:
    line = np.arange(0, _CHUNK_CELLS + 1, stride)
    points = line[:, None] * columns + line
    rim = np.concatenate([points[0], points[1:, -1], points[-1, -2::-1], points[-2::-1, 0]])
    skirt = grid_triangles(np.stack([rim + skirt_offset, rim]))
    return np.concatenate([grid_triangles(points), skirt])
