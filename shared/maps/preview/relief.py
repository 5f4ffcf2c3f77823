"""A map seen from above as shaded relief, for previews, minimaps and reports."""

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.heightfield import smoothstep
from jetfall.shared.maps.model import GameMap

# For each biome: the ground from lowest to highest, then bare rock.
_COLOURS = {
    "alpine": ((58, 104, 66), (112, 148, 82), (176, 176, 124), (232, 230, 220), (122, 116, 108)),
    "desert": ((150, 112, 72), (198, 156, 100), (224, 192, 136), (242, 226, 188), (150, 92, 64)),
    "tundra": ((84, 112, 122), (142, 162, 164), (200, 212, 216), (244, 247, 250), (96, 100, 112)),
    "volcanic": ((62, 58, 68), (96, 88, 94), (138, 124, 116), (184, 170, 150), (112, 70, 62)),
    "dusk": ((58, 62, 112), (100, 84, 134), (164, 112, 138), (232, 168, 140), (84, 70, 98)),
}
_SUN = (-0.5, 0.5, 0.5**0.5)  # in the north-west, as on printed maps
_AMBIENT = 0.32
_ROCK_GRADIENTS = (0.55, 1.2)


def relief_image(game_map: GameMap) -> NDArray[np.uint8]:
    """Rows by columns by RGB, one pixel for each height point, with north at the top."""
    heights = game_map.heights.astype(np.float64)
    north, east = np.gradient(heights, CELL_M)
    *ground, rock = np.array(_COLOURS[game_map.biome], dtype=np.float64)
    altitude = (heights - heights.min()) / max(float(np.ptp(heights)), 1.0)
    stops = np.linspace(0.0, 1.0, len(ground))
    colour = np.stack([np.interp(altitude, stops, each) for each in np.transpose(ground)], axis=-1)
    gradient = np.hypot(east, north)
    colour += (rock - colour) * smoothstep(gradient, *_ROCK_GRADIENTS)[..., None]
    sun_east, sun_north, sun_up = _SUN
    facing = (sun_up - east * sun_east - north * sun_north) / np.sqrt(1.0 + gradient**2)
    light = _AMBIENT + (1.0 - _AMBIENT) * np.maximum(facing, 0.0) / sun_up * 0.92
    return np.asarray(np.clip(colour * light[..., None], 0, 255)[::-1], dtype=np.uint8, order="C")
