"""The match's area from above, north up, with everyone who is known of."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.hud.feed import Ping
from jetfall.client.view.hud.labels import team_of
from jetfall.client.view.hud.modes.base import is_flag_shown
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import PANEL, TEAM_COLOURS, WHITE, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import Canvas, Values
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.model import GameMap
from jetfall.shared.maps.preview.relief import relief_image

_CORNER = (23.0, 23.0)
_MAX_SIZE = (190.0, 150.0)
PANELS_BELOW = (20, 182, 196)  # the left, top and width of what stands under the largest map
_SHADES = ("#101c33", "#3a5674")
_CONTOUR_M, _CONTOUR_LIGHT = 14.0, 24


class Minimap:
    def __init__(self, game_map: GameMap) -> None:
        self.game_map = game_map
        west, south, east, north = game_map.area
        scale = min(_MAX_SIZE[0] / (east - west), _MAX_SIZE[1] / (north - south))
        self._size = (east - west) * scale, (north - south) * scale
        self._origin, self._scale = np.array((west, north)), np.array((scale, -scale))

    def draw(self, canvas: Canvas, view: MatchView, camera: Camera, pings: Sequence[Ping]) -> None:
        (left, top), (width, height), scene = _CORNER, self._size, view.scene
        canvas.rect(left - 3, top - 3, width + 6, height + 6, PANEL)
        canvas.picture(
            self._paint, left + width / 2, top + height / 2, self._size, faded(WHITE, 0.9)
        )
        players = scene.as_numpy()["figures"][: scene.seat_limit]
        shown, flags = players["shown"], scene.standing.flags
        others = np.array([camera.eye, flags[0].position, flags[1].position])
        places = self._places(np.concatenate([others, players["position"][shown]]))
        teams, own_team = players["team"][shown], max(0, team_of(view, scene.seat))
        for team, colour in enumerate(TEAM_COLOURS):
            icon = icons.FRIEND if team == own_team else icons.FOE
            canvas.stamps(icon, places[3:][teams == team], 9, colour)
        eye, *flag_places = places[:3].tolist()
        for team, (x, y) in enumerate(flag_places):
            if is_flag_shown(scene, team):
                hud = hud_of(scene)
                icon, colour = hud.flag_icon(view, team), hud.flag_colour(scene, team)
                canvas.picture(icon, x + 5, y - 7, (18, 18), colour)
        for ping in pings:
            ((x, y),) = self._places(np.array([ping.place(scene)])).tolist()
            canvas.picture(icons.BRACKET, x, y, (24, 24), ping.colour)
            canvas.picture(ping.icon, x, y, (9, 9), ping.colour)
        turn = math.atan2(-camera.right.y, camera.right.x)
        canvas.picture(icons.ARROW, eye[0], eye[1], (15, 15), WHITE, turn)

    def _places(self, points: Values) -> Values:
        inside = np.maximum((points[:, :2] - self._origin) * self._scale, 0)
        return np.asarray(np.minimum(inside, self._size) + _CORNER)

    def _paint(self, width: int, height: int) -> Image.Image:
        """Shaded relief in blues, with contour lines."""
        relief, depth_m = Image.fromarray(relief_image(self.game_map)), self.game_map.size_m[1]
        west, south, east, north = self.game_map.area
        crop = tuple(m / CELL_M for m in (west, depth_m - north, east, depth_m - south))
        extent = (width, height), Image.Transform.EXTENT, crop, Image.Resampling.BICUBIC
        light = ImageOps.autocontrast(relief.convert("L").transform(*extent), cutoff=1)
        pixels = np.array(ImageOps.colorize(light, *_SHADES).convert("RGBA"))
        heights = Image.fromarray(self.game_map.heights[::-1].copy()).transform(*extent)
        levels = np.asarray(heights) // _CONTOUR_M
        is_contour = (levels[1:, 1:] != levels[:-1, 1:]) | (levels[1:, 1:] != levels[1:, :-1])
        pixels[1:, 1:, :3][is_contour] += _CONTOUR_LIGHT
        return Image.fromarray(pixels)
