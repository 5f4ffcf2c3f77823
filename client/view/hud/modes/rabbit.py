"""The HUD of Rabbit: who has the flag, and which player leads."""

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.labels import player_label, score_of, team_of
from jetfall.client.view.hud.modes.base import (
    Announcement,
    ModeHud,
    ObjectiveMarker,
    ScoreTable,
    draw_score_box,
    flag_marker,
    left_the_area,
    ranked,
)
from jetfall.client.view.palette import ACCENT, PANEL, TEAM_COLOURS, WHITE, Colour
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, Canvas
from jetfall.client.view.ui.widgets import fitted
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind
from jetfall.shared.sim.modes.rabbit import CHASER_TEAM, RABBIT_TEAM, may_redeploy
from jetfall.shared.sim.state import Event

_RABBIT_COLOUR = TEAM_COLOURS[RABBIT_TEAM]


@entry
def _may_redeploy(scene: Scene) -> bool:
    flag = scene.standing.flags[CHASER_TEAM]
    return may_redeploy(scene.own, flag, scene.tuning.rabbit, int(scene.own_tick))


class RabbitHud(ModeHud):
    objective = "hold the flag to score. Everybody chases its carrier"
    deciding_title = "Winning run"
    tie_break = "The first to take the lead wins"

    def draw_scores(self, canvas: Canvas, view: MatchView, now: float) -> None:
        """The player, or for a spectator the leader; and the best of the others."""
        rows = sorted(ranked(view), key=lambda row: row.seat != view.scene.seat)
        for side, row in zip((-1, 1), rows, strict=False):
            name, colour = player_label(view, row.seat)
            edge = draw_score_box(canvas, side, score_of(view, row.seat).score, colour)
            name = "You" if row.seat == view.scene.seat else fitted(canvas, name, 14, 120)
            width = canvas.text_width(name, 14) + 24
            canvas.rect(edge + side * (3 + width / 2) - width / 2, 20, width, 34, PANEL, LEAN)
            canvas.text(name, edge + side * (3 + width / 2), 37, 14, WHITE, MIDDLE)

    def markers(self, view: MatchView) -> list[ObjectiveMarker]:
        scene = view.scene
        if scene.standing.flags[CHASER_TEAM].carrier == scene.seat != NOBODY:
            return []
        return flag_marker(scene, CHASER_TEAM, self.flag_colour(scene, CHASER_TEAM))

    def flag_colour(self, scene: Scene, team: int) -> Colour:
        return ACCENT if scene.standing.flags[team].carrier == NOBODY else _RABBIT_COLOUR

    def throw_hint(self, scene: Scene) -> str:
        flag = scene.standing.flags[CHASER_TEAM]
        if flag.carrier == scene.seat:
            return "You are the rabbit. Run, or throw the flag"
        return "Redeploy near the flag" if _may_redeploy(scene) else ""

    def announce_flag(self, event: Event, view: MatchView) -> Announcement:
        name = player_label(view, event.actor).name
        if event.kind == EventKind.FLAG_RETURNED:
            return Announcement("Flag returned", "to the middle of the map", ACCENT)
        if event.kind == EventKind.FLAG_DROPPED and event.detail == DropReason.OUT_OF_AREA:
            return Announcement("Flag returned", left_the_area(event, view), ACCENT)
        if event.kind != EventKind.FLAG_TAKEN:
            return Announcement("The flag is loose", name and f"{name} lost it", ACCENT)
        if event.actor == view.scene.seat:
            return Announcement(
                "You are the rabbit", "The flag scores, and drains your health", _RABBIT_COLOUR
            )
        return Announcement("New rabbit", name, _RABBIT_COLOUR)

    def victim_colour(self, kill: Event, view: MatchView) -> Colour:
        """A dead rabbit is a chaser again at once, but only a rabbit can be a chaser's victim."""
        by_chaser = kill.actor != kill.target and team_of(view, kill.actor) == CHASER_TEAM
        was_rabbit = by_chaser and not view.scene.tuning.match.friendly_fire
        return _RABBIT_COLOUR if was_rabbit else super().victim_colour(kill, view)

    def tables(self, view: MatchView) -> list[ScoreTable]:
        return [ScoreTable("Rabbit", _RABBIT_COLOUR, "", ranked(view))]

    def lead(self, view: MatchView) -> int:
        seat = view.scene.seat
        others = (score_of(view, other).score for other in view.roster if other != seat)
        return score_of(view, seat).score - max(others, default=0)

    def result(self, view: MatchView) -> tuple[str, Colour]:
        rows = ranked(view)
        best = [score_of(view, row.seat).score for row in rows[:2]]
        if not rows or best[1:] == best[:1]:
            return "A draw", WHITE
        return f"{rows[0].name} wins", ACCENT
