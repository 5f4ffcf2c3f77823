"""A leader's HUD: what each wingman is doing and where, and the autopilot."""

import math

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.hud.labels import player_label
from jetfall.client.view.hud.minimap import PANELS_BELOW
from jetfall.client.view.palette import ACCENT, GOOD, INK, MUTED, PANEL, WHITE, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, RIGHT, Canvas
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.wire.messages import MateRow

_TASK_LABELS = {
    "station": "On station",
    "hunt": "Hunting",
    "cover": "Covering",
    "regroup": "Rejoining",
    "flag": "Going for a flag",
    "hold_here": "Holding",
    "take_that": "Taking the mark",
    "screen_ahead": "Screening",
    "go_home": "Guarding home",
    "respawn": "Down",
    "rally": "Gathering",
    "grab": "Running for the flag",
    "break": "Breaking the defence",
    "escort": "Escorting",
    "carry": "Carrying the flag",
    "hold": "Waiting to capture",
    "fetch": "Fetching the flag",
    "guard": "Guarding",
    "chase": "Chasing the carrier",
    "return": "Returning our flag",
    "refit": "Refitting",
}
_LEFT, _TOP, _WIDTH = PANELS_BELOW
_HEIGHT = 40
_RING = 190  # from the crosshair to the marker of a wingman who is out of view
_OVERHEAD_M = 3.2


def task_label(task: str) -> str:
    return _TASK_LABELS.get(task, task.replace("_", " ").capitalize())


def draw_wingmen(canvas: Canvas, camera: Camera, view: MatchView, wingmen: list[MateRow]) -> None:
    for index, row in enumerate(wingmen):
        player, y = view.scene.figures[row.seat], _TOP + index * (_HEIGHT + 4)
        canvas.rect(_LEFT, y, _WIDTH, _HEIGHT, PANEL)
        _draw_badge(canvas, _LEFT + 19, y + 19, index, player.shown)
        canvas.text(player_label(view, row.seat).name, _LEFT + 38, y + 11, 13)
        canvas.text(task_label(row.doing), _LEFT + 38, y + 27, 12, MUTED)
        if player.shown:
            gap_m = math.dist(player.position, view.scene.own.body.position)
            canvas.title(f"{gap_m:.0f} m", _LEFT + _WIDTH - 8, y + 12, 8, WHITE, RIGHT)
            canvas.rect(_LEFT, y + _HEIGHT - 2, _WIDTH * player.health, 2, GOOD)
            _draw_pin(
                canvas, camera, camera.to_view_space(player.position + UP * _OVERHEAD_M), index
            )


def _draw_badge(canvas: Canvas, x: float, y: float, index: int, is_lit: bool = True) -> None:
    canvas.picture(icons.DIAMOND, x, y, (34, 34), PANEL)
    canvas.picture(icons.DIAMOND, x, y, (28, 28), GOOD if is_lit else faded(MUTED, 0.6))
    canvas.title(str(index + 1), x, y, 9, INK, MIDDLE)


def _draw_pin(canvas: Canvas, camera: Camera, seen: tuple[float, float, float], index: int) -> None:
    """Over its head, or as a small arrow on a ring round the crosshair."""
    right, up, ahead = seen
    x, y = canvas.width / 2, canvas.height / 2
    if abs(right) < ahead * camera.half_width and abs(up) < ahead * camera.half_height:
        across, above = right / ahead / camera.half_width, up / ahead / camera.half_height
        _draw_badge(canvas, x * (1 + across), y * (1 - above) - 44, index)
        return
    turn = math.atan2(right, ahead)
    x, y = x + _RING * math.sin(turn), y - _RING * math.cos(turn)
    canvas.picture(
        icons.ARROW, x + 21 * math.sin(turn), y - 21 * math.cos(turn), (14, 14), GOOD, turn
    )
    _draw_badge(canvas, x, y, index)


def draw_autopilot(canvas: Canvas) -> None:
    x = canvas.width / 2
    canvas.rect(x - 70, 84, 140, 26, ACCENT, LEAN)
    canvas.title("Autopilot", x, 97, 12, INK, MIDDLE)
