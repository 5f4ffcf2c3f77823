"""What is only there to be seen. Nothing tall enough to pass for cover stands in the field."""

import numpy as np

from jetfall.client.view.palette import BIOMES, TEAM_COLOURS, BiomeColours
from jetfall.client.view.world.mesh_builder import (
    BONE,
    DARK,
    NORMAL,
    PAINT,
    POSITION,
    SHELL,
    STEEL,
    TEAM,
    TEAM_GLOW,
    MeshBuilder,
    Vertices,
    facets,
    glowing,
    loft,
    plain,
    polygon,
)
from jetfall.client.view.world.terrain_mesh import grid_triangles
from jetfall.client.view.world.textures import ScalarField, noise
from jetfall.shared.maps.heightfield import ground_at, smoothstep
from jetfall.shared.maps.model import GameMap

_RANGE_M, _RANGE_CELLS, _INNER_CELLS = 3600.0, 15, 14
_PEAK_M = 1050.0
_CLOTH_CELLS = (12, 8)


def mountains(game_map: GameMap) -> Vertices:
    """A faceted range that starts at the terrain's edge."""
    biome, (width, depth) = BIOMES[game_map.biome], game_map.size_m
    out = np.linspace(0, 1, _RANGE_CELLS + 1)[1:] ** 1.25 * _RANGE_M
    lines = [
        np.r_[-out[::-1], np.linspace(0, m, _INNER_CELLS + 1), m + out] for m in (width, depth)
    ]
    x, y = np.meshgrid(*lines)
    edge_x, edge_y = np.clip(x, 0, width), np.clip(y, 0, depth)
    beyond = np.hypot(x - edge_x, y - edge_y)
    ridges = np.clip(1 - np.abs(noise(8, x.shape, 3, 2.1) - 0.5) * 3.2, 0.1, 1) ** 2
    rise = ridges * _PEAK_M * smoothstep(beyond, 150.0, 2600.0)
    if game_map.biome == "desert":  # mesas
        rise = np.minimum(rise * 0.9, 330.0 + rise * 0.1)
    shake = np.random.default_rng(8).uniform(-70, 70, (2, *x.shape)) * (beyond > 200)
    z = ground_at(game_map.heights, edge_x, edge_y) - 5.0 + rise
    points = np.stack([x + shake[0], y + shake[1], z, rise, beyond], axis=-1).reshape(-1, 5)
    corners = points[grid_triangles(np.arange(x.size).reshape(x.shape))].reshape(-1, 3, 5)
    corners = corners[corners[..., 4].max(axis=1) > 0]
    height = corners[..., 3].mean(axis=1)
    zones = np.array([plain(each) for each in (biome.high_ground, biome.rock, biome.peak)])
    return facets(corners[..., :3], zones[np.searchsorted((70.0, 400.0), height)])


def _cone(radius: float, bottom: float, top: float, sides: int) -> ScalarField:
    rim = np.c_[polygon(sides) * radius, np.full(sides, bottom)]
    return np.stack([rim, np.roll(rim, -1, axis=0), np.tile((0, 0, top), (sides, 1))], axis=1)


def woods(game_map: GameMap, count: int) -> Vertices:
    """Firs, or buttes where nothing grows, in clumps outside the match's area."""
    biome, rng = BIOMES[game_map.biome], np.random.default_rng(9)
    clumps = rng.random((count // 5, 1, 2)) * game_map.size_m
    spots = (clumps + rng.normal(0, 26, (len(clumps), 12, 2))).reshape(-1, 2)
    is_outside = ((spots < game_map.area[:2]) | (spots > game_map.area[2:])).any(axis=1)
    spots = spots[is_outside & ((spots > 0) & (spots < game_map.size_m)).all(axis=1)][:count]
    if game_map.biome in ("desert", "volcanic"):
        ledges = ((0, 0, -0.3, 0.8, 0.6), (0, 0, 0.25, 0.45, 0.36), (0.05, 0, 0.95, 0.34, 0.28))
        spots, shape, colour = spots[::7], loft("z", ledges, polygon(5)), biome.rock
    else:
        tiers = [_cone(0.3, 0.0, 0.7, 5), _cone(0.21, 0.4, 1.1, 5)]
        shape, colour = np.concatenate(tiers), biome.growth
    feet = np.c_[spots, ground_at(game_map.heights, *spots.T)]
    triangles = shape * rng.uniform(10, 22, (len(feet), 1, 1, 1)) + feet[:, None, None]
    paints = np.outer(rng.uniform(0.8, 1.2, len(feet)).repeat(len(shape)), plain(colour))
    return facets(triangles.reshape(-1, 3, 3), paints)


def tufts(biome: BiomeColours, count: int) -> Vertices:
    """Each has three faces: blades of grass, or the sides of a stone."""
    rng = np.random.default_rng(10)
    is_stone = rng.random(count) < (0.12 if biome in (BIOMES["alpine"], BIOMES["dusk"]) else 0.7)
    stone = _cone(0.24, -0.03, 0.13, 3)
    blades = _cone(0.07, -0.02, 0.36, 3)
    blades[:, 2, :2] = (blades[:, 0, :2] + blades[:, 1, :2]) * 2.6
    shapes = np.where(is_stone[:, None, None, None], stone, blades)
    shapes = shapes * rng.uniform(0.5, 1.3, (count, 1, 1, 3))
    turned = (shapes[..., 0] + 1j * shapes[..., 1]) * np.exp(7j * rng.random((count, 1, 1)))
    shapes[..., 0], shapes[..., 1] = turned.real, turned.imag
    rows = facets(shapes.reshape(-1, 3, 3), DARK).reshape(count, 3, 3, -1)
    grass = np.array([biome.growth, biome.growth, biome.patch_ground]) * 0.6
    grass += np.array(biome.high_ground) * 0.4
    rows[..., PAINT][..., :3] = np.where(is_stone[:, None, None, None], biome.rock, grass)
    clumps = rng.random((count // 4 + 1, 2)).repeat(4, axis=0)[:count]
    rows[..., NORMAL][..., :2] = (clumps + rng.normal(0, 0.004, (count, 2)))[:, None, None]
    rows[..., NORMAL][..., 2] = rng.uniform(0.35, 1.0, (count, 3, 1))
    rows[..., BONE] = ~is_stone[:, None, None]
    return rows.reshape(count * 9, -1)


def fixtures(game_map: GameMap) -> Vertices:
    """The pads of the flag stands and the stations."""
    model = MeshBuilder()
    for team, base in enumerate(game_map.bases):
        light = glowing(TEAM_COLOURS[team][:3])
        for (x, y, z), size in [(base.stand, 2.6), *((at, 2.3) for at in base.stations)]:
            rings = (
                (STEEL, 1.0, 0.07),
                (light, 0.84, 0.09),
                (DARK, 0.76, 0.11),
                (SHELL, 0.3, 0.14),
            )
            for paint, share, top in rings:
                radius = size * share
                model.tube(
                    paint, "z", (x, y, z - 0.3, radius, radius), (x, y, z + top, radius, radius)
                )
    return model.rows()


def flag_model() -> Vertices:
    """The cloth's bone is 1, which lets it wave."""
    pole = MeshBuilder()
    pole.add(SHELL, "z", (0, 0, 0, 0.035, 0.035), (0, 0, 3.3, 0.03, 0.03))
    pole.add(TEAM_GLOW, "z", (0, 0, 3.25, 0.02, 0.02), (0, 0, 3.4, 0.1, 0.1), (0, 0, 3.7, 0.0, 0.0))
    along, high = np.meshgrid(*(np.linspace(0, 1, cells + 1) for cells in _CLOTH_CELLS))
    from_middle = np.abs(high - 0.5)
    x = along * (1.5 + from_middle * 0.9)
    points = np.stack([x, 0 * x, 2.0 + high * 1.2, along], axis=-1).reshape(-1, 4)
    corners = points[grid_triangles(np.arange(x.size).reshape(x.shape))].reshape(-1, 3, 4)
    is_stripe = np.abs(corners[..., 3].mean(axis=1) - 0.67) < 0.085
    paints = np.where(is_stripe[:, None], glowing((0.9, 0.9, 0.9)), (*TEAM[:3], TEAM_GLOW[3]))
    cloth = corners[..., POSITION]
    return np.concatenate(
        [pole.rows(), facets(cloth, paints, 1), facets(cloth[:, ::-1], paints, 1)]
    )
