"""Painters of icons. Those of weapons and frames are pictures of the models themselves."""

import math
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from jetfall.client.view.palette import TEAM_COLOURS
from jetfall.client.view.ui.canvas import Painter, shadowed
from jetfall.client.view.world.mesh_builder import NORMAL, PAINT, POSITION, Vertices
from jetfall.client.view.world.player_models import frame_model
from jetfall.client.view.world.weapon_models import gun_model, gun_on_player
from jetfall.client.view.world.weapon_visuals import VISUALS
from jetfall.shared.sim.enums import FRAMES
from jetfall.shared.sim.weapons.definitions import WEAPONS, Weapon

Outline = list[tuple[float, float]]
_OVERSAMPLING = 3
_PORTRAIT_LIGHT = np.array((0.62, 0.25, 0.74))
_PORTRAIT_TURN = 0.45
_PORTRAIT_HEIGHT_M = 2.75
_MAX_PORTRAIT_PX = 680  # with its oversampling; any more would stall a frame


def _shape(*outlines: Outline) -> Painter:
    """Outlines run from 0 to 1."""

    def paint(width: int, height: int) -> Image.Image:
        mask = Image.new("L", (width * _OVERSAMPLING, height * _OVERSAMPLING))
        for outline in outlines:
            points = np.multiply(outline, mask.size).ravel().tolist()
            ImageDraw.Draw(mask).polygon(points, 255)
        return shadowed(mask.reduce(_OVERSAMPLING))

    return paint


def _circle(radius: float, start: float = 0.0, end: float = 1.0, steps: int = 48) -> Outline:
    """From the top, clockwise, in turns."""
    angles = np.linspace(start, end, steps + 1) * math.tau
    return [(0.5 + radius * math.sin(angle), 0.5 - radius * math.cos(angle)) for angle in angles]


def _arc(outer: float, inner: float, start: float, end: float) -> Outline:
    return _circle(outer, start, end) + _circle(inner, end, start)


def _star() -> Outline:
    tips, dips = _circle(0.46, steps=5), _circle(0.2, 0.1, 1.1, steps=5)
    return [point for pair in zip(tips, dips, strict=True) for point in pair]


def _field(cover: Callable[[np.ndarray], np.ndarray]) -> Painter:
    """White, with an opacity that depends on the distance from the middle."""

    def paint(width: int, height: int) -> Image.Image:
        radius = np.hypot(*np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height)))
        mask = Image.fromarray((np.clip(cover(radius), 0, 1) * 255).astype(np.uint8))
        return Image.merge("RGBa", [mask] * 4)

    return paint


FLAG = _shape(
    [(0.16, 0.1), (0.27, 0.1), (0.27, 0.92), (0.16, 0.92)],
    [(0.33, 0.13), (0.92, 0.13), (0.75, 0.36), (0.92, 0.59), (0.33, 0.59)],
)
ARROW = _shape([(0.5, 0.1), (0.85, 0.88), (0.5, 0.68), (0.15, 0.88)])
DIAMOND = _shape(_circle(0.42, steps=4))
BRACKET = _shape(_circle(0.46, steps=4) + _circle(0.36, 1, 0, steps=4))
DOT = _shape(_circle(0.34))
STAR = _shape(_star())
# Shape tells the sides apart wherever colour does.
FRIEND, FOE = DOT, _shape(_circle(0.5, steps=4))
OWN_FLAG = _shape([(0.14, 0.1), (0.86, 0.1), (0.86, 0.55), (0.5, 0.94), (0.14, 0.55)])  # a shield
CROSS = _shape(
    [(0.38, 0.12), (0.62, 0.12), (0.62, 0.88), (0.38, 0.88)],
    [(0.12, 0.38), (0.88, 0.38), (0.88, 0.62), (0.12, 0.62)],
)
BOLT = _shape([(0.62, 0.06), (0.2, 0.57), (0.46, 0.57), (0.38, 0.94), (0.8, 0.41), (0.54, 0.41)])
RETICLE = _shape(
    _circle(0.05), *(_arc(0.42, 0.375, turn + 0.045, turn + 0.205) for turn in (0, 0.25, 0.5, 0.75))
)
HIT = _shape(*(_arc(0.47, 0.27, turn - 0.014, turn + 0.014) for turn in np.arange(1, 8, 2) / 8))
DAMAGE_INDICATOR = _shape(
    [
        (0.03, 0.9),
        (0.25, 0.5),
        (0.44, 0.38),
        (0.5, 0.08),
        (0.56, 0.38),
        (0.75, 0.5),
        (0.97, 0.9),
        (0.72, 0.68),
        (0.5, 0.62),
        (0.28, 0.68),
    ]
)
SCOPE = _shape(
    _arc(0.49, 0.487, 0, 1), *(_arc(0.49, 0.16, t / 4 - 0.0007, t / 4 + 0.0007) for t in range(4))
)
DISC = _field(lambda radius: 3 * (1 - radius))
VIGNETTE = _field(lambda radius: np.clip(radius - 0.6, 0, 1) ** 2 * 1.9)


def _picture(rows: Vertices, team: int, turn: float, frame: tuple[float, float, float]) -> Painter:
    """Seen from ahead, turned about the vertical. `frame` is the middle and the height in view."""

    def paint(width: int, height: int) -> Image.Image:
        cos, sin = math.cos(turn), math.sin(turn)
        axes = np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)])
        corners = (rows[:, POSITION] @ axes).reshape(-1, 3, 3)
        normals, paints = rows[::3, NORMAL] @ axes, rows[::3, PAINT]
        colours = paints[:, :3] * np.where(paints[:, 3:] % 2, TEAM_COLOURS[team][:3], 1.0)
        light = np.where(paints[:, 3] > 1.5, 1.25, 0.62 + 0.55 * normals @ _PORTRAIT_LIGHT)
        colours = (np.clip(colours * light[:, None] + 0.06, 0, 1) * 255).astype(np.uint8)
        size = np.array((width, height)) * min(2.0, _MAX_PORTRAIT_PX / height)
        size = size.astype(int)
        spots = (corners[..., 1:] - frame[:2]) * (1, -1) * size[1] / frame[2] + size / 2
        facing = np.flatnonzero(normals[:, 0] > 0.02)
        pixels = _rasterise(spots[facing], corners[facing, :, 0], colours[facing], size)
        return Image.fromarray(pixels).resize((width, height), Image.Resampling.BILINEAR)

    return paint


def _rasterise(
    spots: np.ndarray, depths: np.ndarray, colours: np.ndarray, size: np.ndarray
) -> np.ndarray:
    """Fills triangles, the nearest winning each pixel."""
    owners, nearest = np.full(size[::-1], -1), np.full(size[::-1], -np.inf, np.float32)
    corners = np.concatenate([spots, np.ones((len(spots), 3, 1))], axis=2)
    is_seen = np.flatnonzero(np.abs(np.linalg.det(corners)) > 1e-3)
    # Each triangle's three barycentric shares and its depth, as linear functions of x and y.
    shares = np.linalg.inv(corners[is_seen])
    planes = np.concatenate([shares, shares @ depths[is_seen, :, None]], axis=2).astype(np.float32)
    lows = np.clip(spots[is_seen].min(axis=1), 0, size).astype(int).tolist()
    highs = np.clip(spots[is_seen].max(axis=1) + 1, 0, size).astype(int).tolist()
    line = np.arange(size.max(), dtype=np.float32)
    for index, plane, low, high in zip(is_seen, planes[..., None, None], lows, highs, strict=True):
        box = np.s_[low[1] : high[1], low[0] : high[0]]
        values = plane[0] * line[box[1]] + (plane[1] * line[box[0], None] + plane[2])
        wins = (values[:3].min(axis=0) >= -1e-4) & (values[3] > nearest[box])
        np.copyto(nearest[box], values[3], where=wins)
        np.copyto(owners[box], index, where=wins)
    opaque = np.c_[colours, np.full(len(colours), 255, np.uint8)]
    return np.take(np.concatenate([opaque, np.zeros((1, 4), np.uint8)]), owners, axis=0)


def _silhouette(weapon: int) -> Painter:
    def paint(width: int, height: int) -> Image.Image:
        rows, tip = gun_model(weapon), VISUALS[weapon].icon_tilt
        x, y, z = rows[:, POSITION].T
        spots = np.stack([x - (x.max() + x.min()) / 2, 0.05 - z - y * tip], axis=1)
        mask = Image.new("L", (width * _OVERSAMPLING, height * _OVERSAMPLING))
        spots = (spots * mask.width / 1.45 + np.divide(mask.size, 2)).reshape(-1, 6)
        pen = ImageDraw.Draw(mask)
        for triangle in spots.tolist():
            pen.polygon(triangle, 255)
        return shadowed(mask.reduce(_OVERSAMPLING), 0.3)

    return paint


def _portrait(frame: int, team: int) -> Painter:
    def paint(width: int, height: int) -> Image.Image:
        weapon = (Weapon.IMPULSE, Weapon.CANNON, Weapon.MORTAR)[frame]
        rows = np.concatenate([frame_model(frame, False), gun_on_player(weapon)])
        view = (0.0, 1.28, _PORTRAIT_HEIGHT_M)
        return _picture(rows, team, _PORTRAIT_TURN, view)(width, height)

    return paint


WEAPON_ICONS = [_silhouette(weapon) for weapon in range(WEAPONS)]
PORTRAITS = [[_portrait(frame, team) for frame in range(FRAMES)] for team in range(2)]
