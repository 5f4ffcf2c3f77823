"""The respawn key, and how much longer it must be held. The server does the counting."""

import math
from collections.abc import Callable

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.controls import Controls
from jetfall.client.view.hud.prompts import draw_hints, draw_progress
from jetfall.client.view.ui.canvas import Canvas
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY

_HINT_S = 1.2  # after a tap, which is too short to read it


class RespawnKey:
    def __init__(self, controls: Controls) -> None:
        self._controls, self._pressed_tick = controls, math.inf

    def press(self, view: MatchView) -> None:
        if view.scene.seat != NOBODY and view.scene.own.alive:
            self._controls.press("respawn")
            self._pressed_tick = view.scene.own_tick

    def draw(self, canvas: Canvas, scene: Scene, label_for: Callable[[str], str]) -> None:
        is_held = "respawn" in self._controls.held
        since_s, y = (scene.own_tick - self._pressed_tick) * TICK_S, canvas.height - 160
        if since_s >= 0 and (is_held or since_s < _HINT_S) and scene.own.alive:
            draw_hints(canvas, [(label_for("respawn"), "Hold to respawn")], y)
            draw_progress(
                canvas, y + 16, is_held * since_s / (scene.tuning.match.respawn_hold or 1)
            )
