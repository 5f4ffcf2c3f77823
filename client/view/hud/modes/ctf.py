"""The HUD of capture the flag: where each flag is, and what becomes of it."""

import math

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.labels import player_label, seconds_until, team_of
from jetfall.client.view.hud.modes.base import (
    Announcement,
    ModeHud,
    ObjectiveMarker,
    draw_score_box,
    flag_marker,
    left_the_area,
)
from jetfall.client.view.palette import (
    PANEL,
    TEAM_COLOURS,
    TEAM_NAMES,
    WHITE,
    faded,
)
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, LEFT, RIGHT, Canvas, Painter
from jetfall.client.view.ui.widgets import fitted
from jetfall.client.view.world.boundary import is_carrier
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind, FlagState
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.state import Event

_FLAG_VERBS: dict[int, str] = {
    EventKind.FLAG_TAKEN: "taken",
    EventKind.FLAG_DROPPED: "dropped",
    EventKind.FLAG_RETURNED: "returned",
    EventKind.FLAG_CAPTURED: "captured",
}


class CtfHud(ModeHud):
    objective = "take their flag, and bring it to your own"
    deciding_title, scoring_event = "Winning capture", EventKind.FLAG_CAPTURED
    tie_break = "The next capture wins"
    columns = (ModeHud.columns[0], ("Caps", "captures"), ("Ret", "returns"), *ModeHud.columns[1:])

    def draw_scores(self, canvas: Canvas, view: MatchView, now: float) -> None:
        for team, score in enumerate(view.scene.standing.scores):
            edge = draw_score_box(canvas, 2 * team - 1, score, TEAM_COLOURS[team])
            _draw_flag_state(canvas, view, team, self.flag_icon(view, team), edge, now)

    def markers(self, view: MatchView) -> list[ObjectiveMarker]:
        scene, markers = view.scene, []
        for team, flag in enumerate(scene.standing.flags):
            if flag.carrier != NOBODY and flag.carrier == scene.seat:
                home = Vec3(*view.game_map.bases[1 - team].stand) + UP * 7.0
                markers.append(ObjectiveMarker(home, icons.STAR, TEAM_COLOURS[1 - team], team))
            elif flag.state != FlagState.HOME or not is_carrier(scene):  # or the star marks it
                markers += flag_marker(scene, team, TEAM_COLOURS[team], self.flag_icon(view, team))
        return markers

    def flag_icon(self, view: MatchView, team: int) -> Painter:
        return icons.OWN_FLAG if team == team_of(view, view.scene.seat) else icons.FLAG

    def throw_hint(self, scene: Scene) -> str:
        return "You have the flag. Take it home, or throw it" if is_carrier(scene) else ""

    def is_own_flag(self, event: Event, view: MatchView) -> bool:
        return event.target == team_of(view, view.scene.seat)

    def announce_flag(self, event: Event, view: MatchView) -> Announcement:
        team, name = event.target & 1, player_label(view, event.actor).name
        is_own, is_playing = self.is_own_flag(event, view), view.scene.seat in view.roster
        whose = "Your" if is_own else "Enemy" if is_playing else TEAM_NAMES[team]
        heading = f"{whose} flag {_FLAG_VERBS[event.kind]}"
        if event.kind == EventKind.FLAG_CAPTURED:
            team = 1 - team
            who = "The enemy" if is_own else "Your team" if is_playing else TEAM_NAMES[team]
            heading = f"{who} scores"
        if event.kind == EventKind.FLAG_DROPPED and event.detail == DropReason.OUT_OF_AREA:
            return Announcement(heading, left_the_area(event, view), TEAM_COLOURS[team])
        return Announcement(heading, name and f"by {name}", TEAM_COLOURS[team])


def _draw_flag_state(
    canvas: Canvas, view: MatchView, team: int, icon: Painter, edge: float, now: float
) -> None:
    flag, side = view.scene.standing.flags[team], 2 * team - 1
    x, colour, text = edge + side * 21, TEAM_COLOURS[team], ""
    if flag.state == FlagState.CARRIED:
        text = fitted(canvas, player_label(view, flag.carrier).name, 14, 120)
    elif flag.state == FlagState.DROPPED:
        text = f"Dropped {seconds_until(view.scene, flag.return_tick)}"
    extra = canvas.text_width(text, 14) + 10 if text else 0.0
    canvas.rect(x - 18 - extra * (1 - team), 20, 36 + extra, 34, PANEL, LEAN)
    blink = 0.65 + 0.35 * math.sin(now * 9) if text else 1.0
    canvas.picture(icon, x, 37, (22, 22), faded(colour, blink))
    canvas.text(text, x + side * 16, 37, 14, WHITE, LEFT if team else RIGHT)
