"""Draws plugins' markers, zones and panels."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.feed import UNDER_KILL_FEED
from jetfall.client.view.hud.labels import draw_key_cap, seconds_until
from jetfall.client.view.hud.markers import draw_marker
from jetfall.client.view.palette import ACCENT, GOOD, MUTED, PANEL, TEAM_COLOURS, WHITE, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import RIGHT, Canvas
from jetfall.client.view.ui.map_preview import ASPECT, draw_map_picture
from jetfall.client.view.ui.widgets import fitted, wrap
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.maps.catalog import BUILT_IN
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GameMap, Point
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.wire.messages import MAX_ZONES, Display, PanelRow, ZoneRow

COLOURS = {
    "white": WHITE,
    "yellow": ACCENT,
    "green": GOOD,
    "red": TEAM_COLOURS[0],
    "blue": TEAM_COLOURS[1],
}
_PICTURE_WIDTH = 180  # of the map that a question names
_ZONE_SIDES = 24
_MARKER_LANE = 2  # the flags have the outer two
_ABOVE_HEAD_M = 4.0
_PANEL_WIDTH, _LINE_HEIGHT = 280, 21


def draw_places(draw: DebugDraw, view: MatchView, display: Display) -> None:
    for zone in display.zones:
        _draw_zone(draw, view.game_map, zone)
    for label, colour, position, seat in display.markers:
        if seat == NOBODY:
            _draw_labelled(draw, Vec3(*position), label, colour)
        elif seat != view.scene.seat and (player := view.scene.figures[seat]).shown:
            _draw_labelled(draw, player.position + UP * _ABOVE_HEAD_M, label, colour)


def draw_panels(
    canvas: Canvas,
    view: MatchView,
    panels: list[PanelRow],
    question: PanelRow | None,
    keys: tuple[str, str],
) -> float:
    """Down the right side, with the one that the keys answer first. Returns where they end."""
    y = UNDER_KILL_FEED
    for panel in sorted(panels, key=lambda each: each is not question):
        y = _draw_panel(canvas, view, panel, keys if panel is question else None, y) + 8
    return y


def _draw_labelled(draw: DebugDraw, at: Vec3, label: str, colour: str) -> None:
    look = icons.DOT, COLOURS[colour], _MARKER_LANE, label
    draw_marker(draw.canvas, draw.camera, at, *look, draw.marker_places)


def _draw_zone(draw: DebugDraw, game_map: GameMap, zone: ZoneRow) -> None:
    colour, top_m = COLOURS[zone.colour], zone.position[2] + zone.height
    floor = _floor_outline(game_map, zone.position, zone.radius, top_m)
    for index, (one, other) in enumerate(pairwise(floor)):
        draw.line(one, other, colour, 3.0)
        draw.line(one._replace(z=top_m), other._replace(z=top_m), faded(colour, 0.8), 2.0)
        if index % 2:
            draw.line(one, one._replace(z=top_m), faded(colour, 0.55), 2.0)
    if zone.label:
        _draw_labelled(draw, Vec3(*zone.position) + UP * (zone.height / 2), zone.label, zone.colour)


@lru_cache(maxsize=MAX_ZONES)
def _floor_outline(game_map: GameMap, middle: Point, radius_m: float, top_m: float) -> list[Vec3]:
    """It follows the ground where that is above the zone's floor."""
    turns = np.linspace(0, math.tau, _ZONE_SIDES + 1)
    xs, ys = middle[0] + radius_m * np.cos(turns), middle[1] + radius_m * np.sin(turns)
    zs = np.clip(ground_at(game_map.heights, xs, ys), middle[2], top_m)
    return [Vec3(*point) for point in np.column_stack([xs, ys, zs]).tolist()]


def _draw_panel(
    canvas: Canvas, view: MatchView, panel: PanelRow, keys: tuple[str, str] | None, top: float
) -> float:
    """Returns its bottom."""
    left, inside = canvas.width - _PANEL_WIDTH - 20, _PANEL_WIDTH - 28
    heading = wrap(canvas, panel.heading, 16, inside - 36 * bool(panel.end_tick))
    lines = [(line, 16, ACCENT) for line in heading]
    lines += [(fitted(canvas, line, 14, inside), 14, WHITE) for line in panel.lines]
    last_word = panel.heading.rstrip("?").rpartition(" ")[2]
    picture_height = _PICTURE_WIDTH / ASPECT + 6 if keys and last_word in BUILT_IN else 0.0
    height = 14 + _LINE_HEIGHT * len(lines) + picture_height + 28 * bool(keys)
    canvas.rect(left, top, _PANEL_WIDTH, height, faded(PANEL, 1.2))
    canvas.rect(left, top, 3, height, ACCENT)
    x, y = left + 14, top + 18
    if panel.end_tick:
        canvas.text(str(seconds_until(view.scene, panel.end_tick)), x + inside, y, 16, MUTED, RIGHT)
    for line, size, colour in lines:
        canvas.text(line, x, y, size, colour)
        y += _LINE_HEIGHT
    if picture_height:
        draw_map_picture(canvas, last_word, x, y - 8, _PICTURE_WIDTH)
        y += picture_height
    for key, label in zip(keys or (), (panel.yes, panel.no), strict=False):
        cap = draw_key_cap(canvas, key, x, y + 3)
        canvas.text(fitted(canvas, label, 14, inside / 2 - cap - 12), x + cap + 8, y + 3, 14)
        x += inside / 2
    return top + height
