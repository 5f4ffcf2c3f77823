"""A picture to judge a map by: relief with contours, area and routes, and each base close up."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.arena_builder import corners_of
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GameMap, Point, Structure
from jetfall.shared.maps.preview.relief import relief_image

Route = tuple[int, ArrayLike]  # a team, and N by 3 points

_OVERVIEW_PX = 1200
_CLOSE_UP_PX = _OVERVIEW_PX // 2
_CLOSE_UP_M = 170.0
_SHOWN_AREAS = 2.0  # terrain that is wider than this many play areas is cropped
_THUMBNAIL_MARGIN = 1.05
_CONTOURS_M = (5.0, 10.0, 20.0, 50.0, 100.0, 250.0)
_MAX_CONTOURS = 24
_TEAM_COLOURS = ((232, 84, 52), (56, 132, 240))
_ROUTE_PX = (5, 2)  # both teams' show where they share a way
_NEUTRAL, _INK, _PAPER, _STATION = (190, 190, 184), (20, 22, 26), (255, 255, 255), (90, 240, 150)
_PART_SHADES = {"deck": 0.55, "ramp": 0.75, "tower": 1.15}
_FOOTPRINT_CORNERS = (0, 2, 6, 4)  # of `corners_of`, in order round the underside


class _View:
    """A square of the map, drawn with north up."""

    def __init__(self, game_map: GameMap, x: float, y: float, side_m: float, side_px: int) -> None:
        self._map, self._west, self._north = game_map, x - side_m / 2, y + side_m / 2
        self._scale = side_px / side_m
        self.image = self._ground(side_px)
        self._pen = ImageDraw.Draw(self.image, "RGBA")

    def _ground(self, side_px: int) -> Image.Image:
        (west, south, east, north), depth_m = self._map.area, self._map.size_m[1]
        step = 1.0 / self._scale / CELL_M
        left, top = self._west / CELL_M + 0.5, (depth_m - self._north) / CELL_M + 0.5
        relief = Image.fromarray(relief_image(self._map)).transform(
            (side_px, side_px),
            Image.Transform.AFFINE,
            (step, 0.0, left, 0.0, step, top),
            Image.Resampling.BICUBIC,
        )
        offsets_m = np.arange(side_px + 1) / self._scale
        x, y = self._west + offsets_m[None, :], self._north - offsets_m[:, None]
        band = ground_at(self._map.heights, x, y).round(3) // contour_m(self._map)
        is_contour = (band[:-1, :-1] != band[1:, :-1]) | (band[:-1, :-1] != band[:-1, 1:])
        is_inside = ((west <= x) & (x <= east) & (south <= y) & (y <= north))[:-1, :-1]
        shade = np.where(is_contour, 0.85, 1.0) * np.where(is_inside, 1.0, 0.72)
        return Image.fromarray((np.asarray(relief) * shade[..., None]).astype(np.uint8))

    def _pixels(self, points: Iterable[Sequence[float]]) -> list[tuple[float, float]]:
        scale = self._scale
        return [((x - self._west) * scale, (self._north - y) * scale) for x, y, *_ in points]

    def draw_plan(self, routes: Sequence[Route]) -> None:
        west, south, east, north = self._map.area
        self._pen.rectangle(self._pixels([(west, north), (east, south)]), outline=_PAPER, width=2)
        for team, points in sorted(routes, key=lambda route: route[0]):
            line = self._pixels(np.asarray(points).tolist())
            self._pen.line(line, _TEAM_COLOURS[team], _ROUTE_PX[team], joint="curve")
        for structure in sorted(self._map.structures, key=lambda each: each.at[2] + each.size[2]):
            self._draw_structure(structure)
        for base, colour in zip(self._map.bases, _TEAM_COLOURS, strict=True):
            for spawn in base.spawns:
                (x, y, _), yaw = spawn.at, math.radians(spawn.yaw)
                nose = (x + 3.0 * math.cos(yaw), y + 3.0 * math.sin(yaw))
                self._pen.line(self._pixels([spawn.at, nose]), _INK)
                self._draw_dot(spawn.at, 1.2, colour)
            for station in base.stations:
                self._draw_dot(station, 2.5, _STATION)
            self._draw_dot(base.stand, 3.0, _PAPER)

    def ring_stands(self) -> None:
        for base, colour in zip(self._map.bases, _TEAM_COLOURS, strict=True):
            middle, radius_px = self._pixels([base.stand])[0], self.image.width / 20
            self._pen.circle(middle, radius_px + 1, None, _INK, 7)
            self._pen.circle(middle, radius_px, None, colour, 5)

    def _draw_structure(self, structure: Structure) -> None:
        colour = _NEUTRAL if structure.team is None else _TEAM_COLOURS[structure.team]
        shade, corners = _PART_SHADES.get(structure.part, 1.0), corners_of(structure)
        fill = tuple(min(255, round(channel * shade)) for channel in colour)
        outline = self._pixels(corners[index] for index in _FOOTPRINT_CORNERS)
        is_tiny = structure.team is not None and self._scale < 2.0
        self._pen.polygon(outline, fill, fill if is_tiny else _INK)

    def _draw_dot(self, point: Point, radius_m: float, colour: tuple[int, int, int]) -> None:
        radius_px = max(1.5, radius_m * self._scale)
        self._pen.circle(self._pixels([point])[0], radius_px, colour, _INK)

    def caption(self, text: str) -> None:
        font = ImageFont.load_default(20)
        self._pen.text((14, 10), text, _PAPER, font, stroke_width=2, stroke_fill=_INK)


def contour_m(game_map: GameMap) -> float:
    return next(step for step in _CONTOURS_M if np.ptp(game_map.heights) <= step * _MAX_CONTOURS)


def _overview(game_map: GameMap) -> _View:
    (west, south, east, north), (width_m, depth_m) = game_map.area, game_map.size_m
    side_m = _SHOWN_AREAS * max(east - west, north - south)
    if max(width_m, depth_m) <= side_m:
        return _View(game_map, width_m / 2, depth_m / 2, max(width_m, depth_m), _OVERVIEW_PX)
    return _View(game_map, (west + east) / 2, (south + north) / 2, side_m, _OVERVIEW_PX)


def thumbnail_image(game_map: GameMap, size_px: tuple[int, int]) -> Image.Image:
    """The play area alone, with its stands marked, for a menu. It must not be higher than wide."""
    (west, south, east, north), (width_px, height_px) = game_map.area, size_px
    side_m = _THUMBNAIL_MARGIN * max(east - west, (north - south) * width_px / height_px)
    view = _View(game_map, (west + east) / 2, (south + north) / 2, side_m, width_px)
    view.draw_plan(())
    view.ring_stands()
    top = (width_px - height_px) // 2
    return view.image.crop((0, top, width_px, top + height_px))


def preview_image(game_map: GameMap, routes: Sequence[Route] = ()) -> Image.Image:
    west, south, east, north = game_map.area
    overview = _overview(game_map)
    overview.draw_plan(routes)
    apart_m = math.dist(*(base.stand for base in game_map.bases))
    overview.caption(
        f"{game_map.name}: area {east - west:.0f} by {north - south:.0f} m, "
        f"stands {apart_m:.0f} m apart, contours every {contour_m(game_map):g} m, north up"
    )
    sheet = Image.new("RGB", (_OVERVIEW_PX + _CLOSE_UP_PX, _OVERVIEW_PX))
    sheet.paste(overview.image)
    for team, base in enumerate(game_map.bases):
        close_up = _View(game_map, *base.stand[:2], _CLOSE_UP_M, _CLOSE_UP_PX)
        close_up.draw_plan(routes)
        close_up.caption(f"Team {team}: stand (white), stations (green), spawns")
        ImageDraw.Draw(close_up.image).rectangle((0, 0, *close_up.image.size), None, _INK, 3)
        sheet.paste(close_up.image, (_OVERVIEW_PX, team * _CLOSE_UP_PX))
    return sheet
