"""What is pinned to places in the world: objectives, pings, names and spotted enemies."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.feed import Ping
from jetfall.client.view.hud.labels import PLATE, draw_label, player_label
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import INK, PANEL, TEAM_COLOURS, WHITE, Colour, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import MIDDLE, Canvas, Painter
from jetfall.client.view.world.instances import Instances
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.math.vectors import UP

Place = tuple[float, float]  # on the screen
_RIM = (0.9, 0.6)  # of the ellipse that markers stay within, as shares of the screen
_LANE = (0.08, 0.14)
_AIM_SHARE = 0.1
_SPACING = (48.0, 62.0)  # the least between two markers, across and down
_PIN_LIFT = 26.0
_HEAD_M = 2.6


class _Spot(NamedTuple):
    x: float
    y: float
    range_m: float
    turn: float | None  # the way to it, if it is out of view
    opacity: float


def draw_marker(
    canvas: Canvas,
    camera: Camera,
    at: Vec3,
    icon: Painter,
    colour: Colour,
    lane: int = 0,
    label: str = "",
    placed: list[Place] | None = None,
) -> None:
    """With its distance. Out of view, it waits at the rim with an arrow, in its own lane.

    It keeps clear of the markers that are `placed` already, and joins them.
    """
    x, y, range_m, turn, opacity = _spot_for(canvas, camera, at, lane)
    x, y = (x, y) if placed is None else make_room((x, y), _way_aside(turn), placed)
    colour = faded(colour, opacity)
    _draw_arrow(canvas, x, y, 27, turn, colour)
    canvas.picture(icons.DIAMOND, x, y, (42, 42), faded(PANEL, colour[3] ** 3))
    canvas.picture(icons.BRACKET, x, y, (42, 42), colour)
    canvas.picture(icon, x, y, (16, 16), colour)
    below = 1 if turn is None or math.cos(turn) > 0 else -1
    _draw_range(canvas, range_m, x, y + 28 * below, opacity)
    draw_label(canvas, label, x, y - 31 * below, 14, colour)


def draw_pin(draw: DebugDraw, at: Vec3, icon: Painter, colour: Colour, label: str = "") -> None:
    """A small marker above a place, which leaves whoever stands there in view."""
    canvas = draw.canvas
    tip_x, tip_y, range_m, turn, opacity = _spot_for(canvas, draw.camera, at + UP * _HEAD_M, 0)
    x, y = make_room(
        (tip_x, tip_y - _PIN_LIFT * (turn is None)), _way_aside(turn), draw.marker_places
    )
    colour = faded(colour, max(opacity, 0.8))
    if turn is None:
        canvas.line(x, y, x, y + _PIN_LIFT - 6, faded(INK, colour[3] / 2), 4.0)
        canvas.line(x, y, x, y + _PIN_LIFT - 6, colour, 2.0)
        draw_label(canvas, label, x, y - 37, 13, faded(WHITE, colour[3]))
    _draw_arrow(canvas, x, y, 20, turn, colour)
    canvas.picture(icons.DOT, x, y, (32, 32), faded(PANEL, colour[3]))
    canvas.picture(icon, x, y, (14, 14), colour)
    above = 1 if turn is None or math.cos(turn) < 0 else -1
    _draw_range(canvas, range_m, x, y - 20 * above, colour[3])


def make_room(place: Place, way: Place, placed: list[Place]) -> Place:
    """Moves a marker along one axis until it is clear of the others, and adds it to them."""
    along = int(way[1] != 0)
    spot, across, sign = list(place), 1 - along, way[along]
    for other in sorted(placed, key=lambda other: other[along] * sign):
        aside = abs(spot[across] - other[across]) / _SPACING[across]
        # The gap closes gradually to the side, so that a marker slides and does not jump.
        gap = _SPACING[along] * min(1.0, (1.5 - aside) * 2)
        if abs(spot[along] - other[along]) < gap:
            spot[along] = other[along] + gap * sign
    placed.append((spot[0], spot[1]))
    return placed[-1]


def draw_markers(
    draw: DebugDraw, view: MatchView, instances: Instances, pings: Sequence[Ping]
) -> None:
    scene, canvas, camera = view.scene, draw.canvas, draw.camera
    viewer_at = None if instances.viewer == NOBODY else scene.figures[instances.viewer].position[:2]
    for marker in hud_of(scene).markers(view):
        if marker.at[:2] != viewer_at:  # as is the flag of a carrier whose eyes a spectator has
            draw_marker(canvas, camera, *marker, placed=draw.marker_places)
    for ping in pings:
        if not (ping.follows_caller and ping.seat == scene.seat):
            draw_pin(draw, ping.place(scene), ping.icon, ping.colour, ping.name)
    _draw_spotted(canvas, view, camera, instances.team)
    for index in range(instances.tag_count):
        tag = instances.tags[index]
        x, y = (1 + tag.x) * canvas.width / 2, (1 - tag.y) * canvas.height / 2 - 20
        name, colour = player_label(view, tag.seat)
        draw_label(canvas, name, x, y - 11, 13)
        canvas.rect(x - 19, y - 2, 38, 5, faded(INK, 0.6))
        canvas.rect(x - 18, y - 1, 36 * scene.figures[tag.seat].health, 3, colour)


def _spot_for(canvas: Canvas, camera: Camera, at: Vec3, lane: int) -> _Spot:
    right, up, ahead = camera.to_view_space(at)
    range_m = math.hypot(right, up, ahead)
    up += min(ahead, 0.0) * 0.5  # what is behind goes to the bottom
    across, above = right / camera.half_width, up / camera.half_height
    is_outside = math.hypot(across / _RIM[0], above / _RIM[1]) > ahead
    rim = _RIM[0] - lane * _LANE[0], _RIM[1] - lane * _LANE[1]
    depth = max(math.hypot(across / rim[0], above / rim[1]) if is_outside else ahead, 1e-6)
    x, y = (1 + across / depth) * canvas.width / 2, (1 - above / depth) * canvas.height / 2
    is_in_aim = ahead > 0 and math.hypot(across, above) < ahead * _AIM_SHARE
    opacity = 0.55 if is_in_aim else 1.0  # it must not hide a target
    return _Spot(x, y, range_m, math.atan2(right, up) if is_outside else None, opacity)


def _way_aside(turn: float | None) -> Place:
    """Upward. At the rim that could lead into the player's aim, so there it is sideways."""
    return (0.0, -1.0) if turn is None else (-math.copysign(1.0, turn), 0.0)


def _draw_arrow(
    canvas: Canvas, x: float, y: float, reach: float, turn: float | None, colour: Colour
) -> None:
    if turn is not None:
        place = x + reach * math.sin(turn), y - reach * math.cos(turn)
        canvas.picture(icons.ARROW, *place, (16, 16), colour, turn)


def _draw_range(canvas: Canvas, range_m: float, x: float, y: float, opacity: float) -> None:
    text = f"{range_m:.0f}"
    half = 4.5 * len(text) + 3
    canvas.rect(x - half, y - 7, 2 * half, 14, faded(PLATE, opacity))
    canvas.title(text, x, y, 9, WHITE, MIDDLE)


def _draw_spotted(canvas: Canvas, view: MatchView, camera: Camera, team: int) -> None:
    players = view.scene.as_numpy()["figures"][: view.scene.seat_limit]
    spotted = np.flatnonzero(players["marked"] & players["shown"] & (players["team"] != team))
    if not len(spotted):
        return
    offsets = players["position"][spotted] - (camera.eye - UP * 1.2)
    seen = offsets @ np.array((camera.right, camera.up, camera.forward)).T
    is_ahead = seen[:, 2] > 1.0
    shares = seen[is_ahead, :2] / seen[is_ahead, 2:] / (camera.half_width, -camera.half_height)
    colours = np.array(TEAM_COLOURS)[players["team"][spotted[is_ahead]]]
    canvas.stamps(icons.BRACKET, (shares + 1) * (canvas.width / 2, canvas.height / 2), 30, colours)
