"""Hints in a match, for a player who seems to need one. Each is shown a few times in all."""

import math
from collections.abc import Callable, Collection
from typing import NamedTuple

from jetfall.client.settings import PlayerSettings
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.controls import is_out_of_ammo
from jetfall.client.view.help.descriptions import describe_station
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.labels import draw_caption, has_teams, team_of
from jetfall.client.view.hud.markers import draw_pin
from jetfall.client.view.palette import ACCENT, GOOD
from jetfall.client.view.ui import icons
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY

MAX_SHOWINGS = 3
QUIET_S = 60.0  # from one hint to the next
_NEEDED_FOR_S, _SHOWN_S, _CHECK_EVERY_S = 1.0, 7.0, 0.2
_SLOW = 4.0  # m/s
_STATION_NEAR_M = 120.0


class Hint(NamedTuple):
    text: str  # an action's name in braces stands for its key
    place: Vec3 | None = None


def _lift(view: MatchView, held: Collection[str]) -> Hint | None:
    body = view.scene.own.body
    fade = view.scene.tuning.frames[body.frame].forward_jet_fade
    is_pushing = body.jetting and "forward" in held and math.hypot(*body.velocity) < fade
    if is_pushing and body.velocity.z < _SLOW:
        return Hint("Moving takes thrust away from lift. To climb, let go of {forward} as you jet.")
    return None


def _glide(view: MatchView, held: Collection[str]) -> Hint | None:
    body = view.scene.own.body
    if body.grounded and {"jump", "forward"} <= {*held} and math.hypot(*body.velocity) < _SLOW:
        return Hint("A Glide has no push. Let go of {jump} to run, and hold it again downhill.")
    return None


def _station(view: MatchView, held: Collection[str]) -> Hint | None:
    scene, own = view.scene, view.scene.own
    is_hurt = own.health < scene.tuning.frames[own.body.frame].health / 2
    if not (has_teams(view) and (is_hurt or is_out_of_ammo(own.arms, own.arms.weapon))):
        return None
    stations = view.game_map.bases[team_of(view, scene.seat)].stations
    nearest = min(stations, key=lambda at: math.dist(at, own.body.position), default=None)
    if nearest and math.dist(nearest, own.body.position) < _STATION_NEAR_M:
        return Hint(describe_station(scene.tuning, own.body.frame), Vec3(*nearest))
    return None


# By the name under which the settings count its showings.
_HINTS = {"lift": _lift, "glide": _glide, "station": _station}


class Hints:
    def __init__(self, settings: PlayerSettings) -> None:
        self.shown: Hint | None = None
        self._showings = settings.hints_shown
        self._needed_since: dict[str, float] = {}
        self._shown_at = self._checked_at = -math.inf

    def update(self, view: MatchView, held: Collection[str], now: float) -> None:
        scene = view.scene
        is_playing = scene.seat != NOBODY and scene.own.alive and not scene.on_autopilot
        if not is_playing or now - self._shown_at > _SHOWN_S:
            self.shown = None
        if now - self._checked_at < _CHECK_EVERY_S or now - self._shown_at < QUIET_S:
            return
        self._checked_at, since, self._needed_since = now, self._needed_since, {}
        for name, hint_for in _HINTS.items() if is_playing else ():
            if self._showings.get(name, 0) < MAX_SHOWINGS and (hint := hint_for(view, held)):
                self._needed_since[name] = since.get(name, now)
                if now - self._needed_since[name] >= _NEEDED_FOR_S:
                    self._showings[name] = self._showings.get(name, 0) + 1
                    self.shown, self._shown_at, self._needed_since = hint, now, {}
                    return

    def draw(self, debug_draw: DebugDraw, labels: Callable[[], dict[str, str]]) -> None:
        if self.shown is None:
            return
        canvas, text = debug_draw.canvas, self.shown.text.format(**labels())
        draw_caption(canvas, text, canvas.height - 150, ACCENT)
        if self.shown.place:
            draw_pin(debug_draw, self.shown.place, icons.CROSS, GOOD, "Station")
