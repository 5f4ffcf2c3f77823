"""The player's own state: health, energy, speed, weapons and the sight."""

import math

from jetfall.client.core.scene import Scene
from jetfall.client.view.controls import is_out_of_ammo, weapons_in
from jetfall.client.view.palette import (
    ACCENT,
    DANGER,
    ENERGY,
    GOOD,
    INK,
    MUTED,
    PANEL,
    WEAPON_NAMES,
    WHITE,
    Colour,
    faded,
)
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, RIGHT, Canvas, Painter
from jetfall.client.view.viewmodel import reload_progress
from jetfall.shared.sim.weapons.definitions import DEFINITIONS, WeaponKind

LOW_HEALTH = 0.3
_TOP_SPEED = 80.0
_TRACK = faded(WHITE, 0.17)
_NOTCH = faded(INK, 0.7)
_SLOT_WIDTH = 78


def draw_gauges(canvas: Canvas, scene: Scene, wanted_weapon: int, crosshair_size: float) -> None:
    own = scene.own
    frame = scene.tuning.frames[own.body.frame]
    health, energy = own.health / frame.health, own.body.energy / frame.energy
    if not scene.on_autopilot:
        _draw_crosshair(canvas, scene, energy, crosshair_size)
    else:  # it only aims orders
        canvas.picture(icons.DOT, canvas.width / 2, canvas.height / 2, (6, 6))
    bottom = canvas.height - 24
    canvas.rect(28, bottom - 68, 312, 68, PANEL, LEAN)
    _draw_health(canvas, 52, bottom - 46, health)
    _draw_bar(canvas, icons.BOLT, 45, bottom - 20, energy, ENERGY)
    _draw_speed(canvas, math.hypot(*own.body.velocity), bottom)
    _draw_weapons(canvas, scene, wanted_weapon, bottom)


def draw_health_and_speed(canvas: Canvas, health: float, speed: float) -> None:
    bottom = canvas.height - 24
    canvas.rect(28, bottom - 42, 312, 42, PANEL, LEAN)
    _draw_health(canvas, 45, bottom - 21, health)
    _draw_speed(canvas, speed, bottom)


def draw_scope(canvas: Canvas, zoom: float) -> None:
    x, y = canvas.width / 2, canvas.height / 2
    canvas.picture(icons.VIGNETTE, x, y, (64, 36), INK, zoom=max(x / 31, y / 17))
    canvas.picture(icons.SCOPE, x, y, (400, 400), faded(WHITE, 0.8))
    canvas.title(f"{zoom:.0f}x", x + 165, y + 165, 12, WHITE, MIDDLE)


def _draw_health(canvas: Canvas, x: float, y: float, share: float) -> None:
    _draw_bar(canvas, icons.CROSS, x, y, share, GOOD if share > LOW_HEALTH else DANGER)


def _draw_bar(
    canvas: Canvas, icon: Painter, x: float, y: float, share: float, colour: Colour
) -> None:
    share = max(0.0, min(1.0, share))
    canvas.picture(icon, x + 4, y, (19, 19), colour)
    canvas.rect(x + 22, y - 6, 200, 12, _TRACK, LEAN)
    canvas.rect(x + 22, y - 6, 200 * share, 12, colour, LEAN)
    for notch in (50, 100, 150):
        canvas.rect(x + 21 + notch, y - 6, 2, 12, _NOTCH, LEAN)
    canvas.title(str(math.ceil(share * 100 - 0.2)), x + 274, y, 15, WHITE, RIGHT)


def _draw_speed(canvas: Canvas, speed: float, bottom: float) -> None:
    x, share = canvas.width / 2, min(1.0, speed / _TOP_SPEED)
    canvas.band(x, bottom - 46, 130, 46, PANEL)
    canvas.title(f"{speed:.0f}", x + 14, bottom - 24, 24, WHITE, RIGHT)
    canvas.title("m/s", x + 21, bottom - 17, 10, MUTED)
    canvas.band(x, bottom - 3, 10 + 130 * share, 3, ACCENT)


def _draw_weapons(canvas: Canvas, scene: Scene, wanted: int, bottom: float) -> None:
    arms = scene.own.arms
    weapons, right = weapons_in(arms.carried), canvas.width - 28
    for slot, weapon in enumerate(weapons):
        x = right - (len(weapons) - slot) * (_SLOT_WIDTH + 4) + 4
        is_wanted, is_empty = weapon == wanted, is_out_of_ammo(arms, weapon)
        colour = INK if is_wanted else DANGER if is_empty else WHITE
        canvas.rect(
            x, bottom - 50, _SLOT_WIDTH, 50, faded(WHITE, 0.92) if is_wanted else PANEL, LEAN
        )
        canvas.picture(icons.WEAPON_ICONS[weapon], x + 42, bottom - 33, (74, 28), colour)
        canvas.title(str(slot + 1), x + 4, bottom - 11, 8, faded(colour, 0.6))
        if DEFINITIONS[weapon].kind == WeaponKind.HITSCAN:
            canvas.picture(icons.BOLT, x + 60, bottom - 12, (15, 15), colour)
        else:
            canvas.title(str(arms.ammo[weapon]), x + 67, bottom - 12, 12, colour, RIGHT)
    width = len(weapons) * (_SLOT_WIDTH + 4) - 4
    canvas.rect(right - width + 9.5, bottom - 76, width, 23, PANEL, LEAN)
    canvas.title(WEAPON_NAMES[arms.weapon], right - 2, bottom - 64, 11, WHITE, RIGHT)


def _draw_crosshair(canvas: Canvas, scene: Scene, energy: float, size: float) -> None:
    """Energy is on its left and the reload on its right, each only while it is not full."""
    x, y = canvas.width / 2, canvas.height / 2
    width = round(19 * size) * 2
    canvas.picture(icons.RETICLE, x, y, (width, width))
    loaded = reload_progress(scene)
    for offset, share, colour in (
        (-17 - width / 2, energy, ENERGY),
        (14 + width / 2, loaded, ACCENT),
    ):
        if share < 0.995:
            canvas.rect(x + offset - 1, y - 19, 5, 38, faded(INK, 0.4))
            canvas.rect(x + offset, y + 18 - 36 * share, 3, 36 * share, colour)
