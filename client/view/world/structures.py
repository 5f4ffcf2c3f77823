"""A map's structures as faces, and the shadows and paving that they leave on the ground."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from jetfall.client.view.palette import ATMOSPHERES, TEAM_COLOURS, rgb
from jetfall.client.view.world.mesh_builder import Vertices
from jetfall.client.view.world.textures import Pixels, ScalarField
from jetfall.shared.maps.arena_builder import corners_of
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GameMap, Structure

STRUCTURE_LAYOUT = (3, 3, 4, 4, 3)
_MARKINGS_SIDE = 2048
_PAVED_STAND_M, _PAVED_STATION_M = 27.0, 7.0
_NEUTRAL_TRIM = rgb(0x7FD6C2)
_STONES = {"wall": 0xD9D6CF, "tower": 0xE6E4E0, "deck": 0xA9AEB8, "ramp": 0x9CA2AE}
_PLAIN_STONE = 0xB9B8B6
# Corners as `corners_of` numbers them, anticlockwise from the bottom left as seen from outside.
_FACES = ((0, 4, 5, 1), (4, 6, 7, 5), (6, 2, 3, 7), (2, 0, 1, 3), (1, 5, 7, 3), (2, 6, 4, 0))
_TWO_TRIANGLES = [0, 1, 2, 0, 2, 3]


def _corners(structure: Structure) -> ScalarField:
    corners = np.array(corners_of(structure))
    if structure.shape == "ramp":
        corners[[1, 3]] = corners[[0, 2]] + (0.0, 0.0, 0.001)
    return corners


def structure_faces(game_map: GameMap) -> Vertices:
    rows = [_faces_of(structure) for structure in game_map.structures]
    return np.concatenate([np.empty((0, sum(STRUCTURE_LAYOUT))), *rows]).astype(np.float32)


def _faces_of(structure: Structure) -> ScalarField:
    quads = _corners(structure)[np.array(_FACES)]
    across = quads[:, 1] - quads[:, 0]
    upward = np.where(
        np.linalg.norm(quads[:, 3] - quads[:, 0], axis=1, keepdims=True) > 0.01,
        quads[:, 3] - quads[:, 0],
        quads[:, 2] - quads[:, 1],
    )
    sides = np.stack([across, upward], axis=1)
    sizes = np.linalg.norm(sides, axis=2)
    axes = sides / sizes[..., None]
    spots = np.einsum("fcx,fax->fca", quads - quads[:, :1], axes) - sizes[:, None] / 2
    trim = _NEUTRAL_TRIM if structure.team is None else TEAM_COLOURS[structure.team][:3]
    paint = (*rgb(_STONES.get(structure.part, _PLAIN_STONE)), structure.part == "tower", *trim)
    columns = [quads, np.cross(axes[:, 0], axes[:, 1])[:, None], spots, sizes[:, None] / 2, paint]
    spread = [np.broadcast_to(each, (*quads.shape[:2], np.shape(each)[-1])) for each in columns]
    return np.concatenate(spread, axis=2)[:, _TWO_TRIANGLES].reshape(-1, sum(STRUCTURE_LAYOUT))


def ground_markings(game_map: GameMap) -> Pixels:
    """The whole map from above: sunlight past the structures, openness to the sky, and paving."""
    side, scale = (_MARKINGS_SIDE,) * 2, _MARKINGS_SIDE / np.array(game_map.size_m)
    layers = [Image.new("L", side, fill) for fill in (255, 255, 0)]
    sunlight, openness, paving = map(ImageDraw.Draw, layers)
    for structure in game_map.structures:
        corners = _corners(structure)
        shadow = _cast_on_ground(game_map, corners) * scale - 0.5
        for face in _FACES:
            sunlight.polygon(shadow[list(face)].ravel().tolist(), 0)
        if structure.at[2] <= ground_at(game_map.heights, *structure.at[:2]):
            foot = (corners[[0, 2, 6, 4, 0], :2] * scale - 0.5).ravel().tolist()
            openness.line(foot, 175, width=3)
            paving.line(foot, 255, width=4)
    for base in game_map.bases:
        pads = [(base.stand, _PAVED_STAND_M), *((at, _PAVED_STATION_M) for at in base.stations)]
        for at, radius_m in pads:
            paving.circle((at[:2] * scale).tolist(), radius_m * scale[0], 255)
    soft = [
        layer.filter(ImageFilter.BoxBlur(blur))
        for layer, blur in zip(layers, (0.6, 1, 2), strict=True)
    ]
    return np.asarray(Image.merge("RGBA", [*soft, soft[0]]))


def _cast_on_ground(game_map: GameMap, corners: ScalarField) -> ScalarField:
    spots, sun = corners[:, :2], ATMOSPHERES[game_map.biome].sun
    for _ in range(3):
        above = np.maximum(corners[:, 2] - ground_at(game_map.heights, *spots.T), 0.0)
        spots = corners[:, :2] - np.outer(above / sun[2], sun[:2])
    return spots
