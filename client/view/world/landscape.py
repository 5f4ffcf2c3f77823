"""All that is drawn of one map, worked out ahead and away from the window's thread."""

from dataclasses import dataclass

import numpy as np

from jetfall.client.view.palette import BIOMES
from jetfall.client.view.quality import Quality
from jetfall.client.view.world import scenery
from jetfall.client.view.world.buildings import ground_markings, structure_faces
from jetfall.client.view.world.ground import Ground, build_ground
from jetfall.client.view.world.shapes import Rows
from jetfall.client.view.world.textures import Pixels
from jetfall.shared.maps.model import GameMap


@dataclass(frozen=True, eq=False)
class Landscape:
    game_map: GameMap
    ground: Ground
    markings: Pixels
    structures: Rows
    scenery: Rows
    tufts: Rows


def build_landscape(game_map: GameMap, quality: Quality) -> Landscape:
    still = scenery.fixtures(game_map), scenery.woods(game_map, quality.trees)
    return Landscape(
        game_map=game_map,
        ground=build_ground(game_map),
        markings=ground_markings(game_map),
        structures=structure_faces(game_map),
        scenery=np.concatenate([*still, scenery.mountains(game_map)]),
        tufts=scenery.tufts(BIOMES[game_map.biome], quality.tufts),
    )
