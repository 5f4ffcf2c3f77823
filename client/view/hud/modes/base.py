"""The HUD of a mode with two teams and no flags. Other modes override parts of it."""

from typing import NamedTuple

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.labels import player_label, score_of, team_of
from jetfall.client.view.palette import INK, TEAM_COLOURS, TEAM_NAMES, WHITE, Colour
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, Canvas, Painter
from jetfall.client.view.world.boundary import is_carrier
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import NOBODY, EventKind, FlagState
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.state import Event
from jetfall.shared.wire.messages import RosterRow

_DIGIT_WIDTH = 19
_EDGE_M, _EDGE_S = 30.0, 2.5  # a carrier is warned this far, or this long, before the edge


class Announcement(NamedTuple):
    heading: str
    detail: str
    colour: Colour


class ObjectiveMarker(NamedTuple):
    at: Vec3
    icon: Painter
    colour: Colour
    lane: int = 0


class ScoreTable(NamedTuple):
    title: str
    colour: Colour
    score: str
    rows: list[RosterRow]


class ModeHud:
    objective = ""  # told to a player at the start
    deciding_title = "Deciding moment"  # of the replay at a match's end
    scoring_event: EventKind | None = None  # whose actor that replay follows
    tie_break = "The next point wins"  # told when overtime begins
    columns: tuple[tuple[str, str], ...] = (  # headings, with the fields of `ScoreRow`
        ("Score", "score"),
        ("K", "kills"),
        ("D", "deaths"),
        ("A", "assists"),
    )

    def draw_scores(self, canvas: Canvas, view: MatchView, now: float) -> None:
        """To either side of the clock."""
        for team, score in enumerate(view.scene.standing.scores):
            draw_score_box(canvas, 2 * team - 1, score, TEAM_COLOURS[team])

    def markers(self, view: MatchView) -> list[ObjectiveMarker]:
        return []

    def flag_colour(self, scene: Scene, team: int) -> Colour:
        return TEAM_COLOURS[team]

    def flag_icon(self, view: MatchView, team: int) -> Painter:
        return icons.FLAG

    def throw_hint(self, scene: Scene) -> str:
        """What the throw key would do for a living player, if anything."""
        return ""

    def warning(self, view: MatchView) -> str:
        scene, (west, south, east, north) = view.scene, view.game_map.area
        if not is_carrier(scene):
            return ""
        body = scene.own.body
        places = body.position, body.position + body.velocity * _EDGE_S
        is_near = any(min(x - west, east - x, y - south, north - y) < _EDGE_M for x, y, _ in places)
        return "Turn back, or you lose the flag at the edge" if is_near else ""

    def is_own_flag(self, event: Event, view: MatchView) -> bool:
        """Whether a flag event is about one that the player defends."""
        return False

    def announce_flag(self, event: Event, view: MatchView) -> Announcement:
        return Announcement("", "", WHITE)

    def victim_colour(self, kill: Event, view: MatchView) -> Colour:
        return player_label(view, kill.target).colour

    def tables(self, view: MatchView) -> list[ScoreTable]:
        """One for each half of the scoreboard, or one for all of it."""
        everybody, scores = ranked(view), view.scene.standing.scores
        return [
            ScoreTable(
                TEAM_NAMES[team],
                TEAM_COLOURS[team],
                str(scores[team]),
                [row for row in everybody if row.team == team],
            )
            for team in range(TEAMS)
        ]

    def result(self, view: MatchView) -> tuple[str, Colour]:
        first, second = view.scene.standing.scores
        if first == second:
            return "A draw", WHITE
        winner = int(second > first)
        return f"{self.team_name(view, winner)} wins", TEAM_COLOURS[winner]

    def lead(self, view: MatchView) -> int:
        """By how much the player's side is ahead."""
        scores, team = view.scene.standing.scores, team_of(view, view.scene.seat)
        return scores[team] - scores[1 - team]

    def team_name(self, view: MatchView, team: int) -> str:
        return TEAM_NAMES[team]


def ranked(view: MatchView) -> list[RosterRow]:
    return sorted(view.roster.values(), key=lambda row: -score_of(view, row.seat).score)


def left_the_area(drop: Event, view: MatchView) -> str:
    name = "You" if drop.actor == view.scene.seat else player_label(view, drop.actor).name
    return f"{name or 'Its carrier'} left the play area"


def draw_score_box(canvas: Canvas, side: int, score: int, colour: Colour) -> float:
    """Left of the clock for a `side` of -1, and right for 1. Returns the x of its outer edge."""
    width = 54 + _DIGIT_WIDTH * max(0, len(str(score)) - 2)
    middle = canvas.width / 2 + side * (51 + width / 2)
    canvas.rect(middle - width / 2, 20, width, 34, colour, LEAN)
    canvas.title(str(score), middle, 37, 20, INK, MIDDLE)
    return middle + side * width / 2


def is_flag_shown(scene: Scene, team: int) -> bool:
    flag = scene.standing.flags[team]
    if flag.carrier == NOBODY:
        return flag.state != FlagState.ABSENT
    return scene.figures[flag.carrier].shown


def flag_marker(
    scene: Scene, team: int, colour: Colour, icon: Painter = icons.FLAG
) -> list[ObjectiveMarker]:
    at = scene.standing.flags[team].position + UP * 7.0
    return [ObjectiveMarker(at, icon, colour, team)] if is_flag_shown(scene, team) else []
