"""Both teams' tables, and the result when a match is over."""

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view import palette
from jetfall.client.view.hud.score_bar import seconds_until
from jetfall.client.view.palette import ACCENT, INK, MUTED, TEAM_COLOURS, WELL, WHITE, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import MIDDLE, RIGHT, Canvas
from jetfall.client.view.ui.widgets import Box, fitted
from jetfall.shared.limits import TEAMS
from jetfall.shared.sim.enums import Phase
from jetfall.shared.wire.messages import MAX_STARS, RosterRow, ScoreRow

MAX_ROWS = 16  # of a team; the player's own row is always among them
_WIDTH, _ROW = 1080, 25
_COLUMNS = {
    "Score": "score",
    "Caps": "captures",
    "Ret": "returns",
    "K": "kills",
    "D": "deaths",
    "A": "assists",
}
_COLUMN_RIGHTS = (246, 296, 338, 376, 412, 448)


def draw_scoreboard(canvas: Canvas, view: MatchView, stars: int | None) -> None:
    """`stars` is None unless the host asks for a rating, and 0 until one is given."""
    teams = [_ranked(view, team) for team in range(TEAMS)]
    height = 150 + _ROW * max(6, *map(len, teams)) + (0 if stars is None else 56)
    x, y = (canvas.width - _WIDTH) / 2, (canvas.height - height) / 2
    canvas.rect(x, y, _WIDTH, height, palette.SHEET)
    _draw_heading(canvas, view, x, y + 34)
    for team, rows in enumerate(teams):
        _draw_team(canvas, view, team, rows, Box(x + 20, y + 64, 512, _ROW).column(team, 16))
    if stars is not None:
        middle, y = canvas.width / 2, y + height - 36
        text = "Thank you" if stars else f"How did that match feel? Press 1 to {MAX_STARS}"
        canvas.text(text, middle, y, 17, WHITE, RIGHT)
        for star in range(MAX_STARS):
            colour = ACCENT if star < stars else faded(WHITE, 0.3)
            canvas.picture(icons.STAR, middle + 36 + 34 * star, y, (30, 30), colour)


def _score(view: MatchView, seat: int) -> ScoreRow:
    return view.scores.get(seat) or ScoreRow(seat)


def _ranked(view: MatchView, team: int) -> list[RosterRow]:
    rows = [row for row in view.roster.values() if row.team == team]
    rows.sort(key=lambda row: -_score(view, row.seat).score)
    own = [row for row in rows[MAX_ROWS:] if row.seat == view.scene.seat]
    return rows[: MAX_ROWS - len(own)] + own


def _draw_heading(canvas: Canvas, view: MatchView, x: float, y: float) -> None:
    scene, heading, colour = view.scene, "Scoreboard", WHITE
    detail = f"{view.title}  /  {view.game_map.name}"
    if scene.standing.phase == Phase.OVER:
        first, second = scene.standing.captures
        heading, winner = "A draw", int(second > first)
        if first != second:
            heading, colour = f"{palette.TEAM_NAMES[winner]} wins", TEAM_COLOURS[winner]
        detail = f"Next match in {seconds_until(scene, scene.standing.phase_end_tick)}"
    canvas.title(heading, x + 22, y, 22, colour)
    canvas.text(fitted(canvas, detail, 16, 700), x + _WIDTH - 22, y, 16, MUTED, RIGHT)


def _draw_team(canvas: Canvas, view: MatchView, team: int, rows: list[RosterRow], box: Box) -> None:
    x, y, colour = box.x, box.y, TEAM_COLOURS[team]
    canvas.rect(x, y, box.width, 38, colour, fade=0.75)
    canvas.title(palette.TEAM_NAMES[team], x + 14, y + 19, 17, INK)
    canvas.title(str(view.scene.standing.captures[team]), box.right - 24, y + 19, 22, INK, MIDDLE)
    for label, right in zip((*_COLUMNS, "Ping"), (*_COLUMN_RIGHTS, 502), strict=True):
        canvas.title(label, x + right, y + 54, 8, MUTED, RIGHT)
    for index, row in enumerate(rows):
        top, is_own = y + 68 + index * _ROW, row.seat == view.scene.seat
        middle, score = top + _ROW / 2 - 1, _score(view, row.seat)
        canvas.rect(
            x, top, box.width, _ROW - 2, faded(colour, 0.35) if is_own else faded(WELL, 0.5)
        )
        canvas.text(fitted(canvas, row.name, 15, 180), x + 12, middle, 15)
        for field, right in zip(_COLUMNS.values(), _COLUMN_RIGHTS, strict=True):
            value = getattr(score, field)
            canvas.title(
                str(value), x + right, middle, 10, WHITE if value else faded(MUTED, 0.5), RIGHT
            )
        ping = "Bot" if row.is_bot else str(view.pings_ms.get(row.seat, "-"))
        canvas.title(ping, x + 502, middle, 9, MUTED, RIGHT)
