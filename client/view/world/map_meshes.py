"""All that is drawn of one map, worked out ahead and away from the window's thread."""

from dataclasses import dataclass

import numpy as np

from jetfall.client.view.palette import BIOMES
from jetfall.client.view.quality import Quality
from jetfall.client.view.world import scenery
from jetfall.client.view.world.boundary import beacons
from jetfall.client.view.world.mesh_builder import Vertices
from jetfall.client.view.world.structures import ground_markings, structure_faces
from jetfall.client.view.world.terrain_mesh import TerrainMesh, build_terrain_mesh
from jetfall.client.view.world.textures import Pixels
from jetfall.shared.maps.model import GameMap


@dataclass(frozen=True, eq=False)
class MapMeshes:
    game_map: GameMap
    terrain: TerrainMesh
    markings: Pixels
    structures: Vertices
    scenery: Vertices
    tufts: Vertices


def build_map_meshes(game_map: GameMap, quality: Quality) -> MapMeshes:
    still = scenery.fixtures(game_map), scenery.woods(game_map, quality.trees), beacons(game_map)
    return MapMeshes(
        game_map=game_map,
        terrain=build_terrain_mesh(game_map),
        markings=ground_markings(game_map),
        structures=structure_faces(game_map),
        scenery=np.concatenate([*still, scenery.mountains(game_map)]),
        tufts=scenery.tufts(BIOMES[game_map.biome], quality.tufts),
    )
