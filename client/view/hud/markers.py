"""What is pinned to places in the world: objectives, names and spotted enemies."""

import math

import numpy as np

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.hud.labels import player_label
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import INK, PANEL, TEAM_COLOURS, WHITE, Colour, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import MIDDLE, Canvas, Painter
from jetfall.client.view.world.instances import Instances
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP

_RIM = (0.9, 0.6)  # of the ellipse that markers stay within, as shares of the screen
_LANE = (0.08, 0.14)
_AIM_SHARE = 0.1


def draw_marker(
    canvas: Canvas,
    camera: Camera,
    at: Vec3,
    icon: Painter,
    colour: Colour,
    lane: int = 0,
    label: str = "",
) -> None:
    """With its distance. Out of view, it waits at the rim with an arrow, in its own lane."""
    right, up, ahead = camera.to_view_space(at)
    range_m = math.hypot(right, up, ahead)
    up += min(ahead, 0.0) * 0.5  # what is behind goes to the bottom
    across, above = right / camera.half_width, up / camera.half_height
    is_outside = math.hypot(across / _RIM[0], above / _RIM[1]) > ahead
    rim = _RIM[0] - lane * _LANE[0], _RIM[1] - lane * _LANE[1]
    depth = max(math.hypot(across / rim[0], above / rim[1]) if is_outside else ahead, 1e-6)
    x, y = (1 + across / depth) * canvas.width / 2, (1 - above / depth) * canvas.height / 2
    if ahead > 0 and math.hypot(across, above) < ahead * _AIM_SHARE:
        colour = faded(colour, 0.55)  # it must not hide a target
    if is_outside:
        turn = math.atan2(right, up)
        place = x + 27 * math.sin(turn), y - 27 * math.cos(turn)
        canvas.picture(icons.ARROW, *place, (16, 16), colour, turn)
    canvas.picture(icons.DIAMOND, x, y, (42, 42), faded(PANEL, colour[3] ** 3))
    canvas.picture(icons.BRACKET, x, y, (42, 42), colour)
    canvas.picture(icon, x, y, (16, 16), colour)
    label_y = y + (28 if not is_outside or up > 0 else -28)
    canvas.title(f"{range_m:.0f}", x, label_y, 9, WHITE, MIDDLE)
    if label:
        canvas.text(label, x, y - 31 if label_y > y else y + 30, 14, colour, MIDDLE)


def draw_markers(canvas: Canvas, view: MatchView, camera: Camera, instances: Instances) -> None:
    scene = view.scene
    for marker in hud_of(scene).markers(view):
        draw_marker(canvas, camera, *marker)
    _draw_spotted(canvas, view, camera, instances.team)
    for index in range(instances.tag_count):
        tag = instances.tags[index]
        x, y = (1 + tag.x) * canvas.width / 2, (1 - tag.y) * canvas.height / 2 - 20
        name, colour = player_label(view, tag.seat)
        canvas.text(name, x, y - 11, 13, WHITE, MIDDLE)
        canvas.rect(x - 19, y - 2, 38, 5, faded(INK, 0.6))
        canvas.rect(x - 18, y - 1, 36 * scene.figures[tag.seat].health, 3, colour)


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
