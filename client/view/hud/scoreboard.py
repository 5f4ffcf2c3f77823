"""The players' tables, and the result when a match is over."""

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view import palette
from jetfall.client.view.hud.labels import score_of, seconds_until
from jetfall.client.view.hud.modes.base import ScoreTable
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import ACCENT, INK, MUTED, WELL, WHITE, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEFT, RIGHT, Canvas
from jetfall.client.view.ui.stroke_font import LETTERS
from jetfall.client.view.ui.widgets import Box, fitted
from jetfall.shared.sim.enums import Phase
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.wire.messages import MAX_STARS, RosterRow

MAX_ROWS = 16  # of a table; the player's own row is always among them
_WIDTH, _ROW, _GAP = 1080, 25, 16
# From the right edge of a table: the ping, and then the columns from the last to the first.
_PING_INSET, _COLUMN_INSETS = 10, (64, 100, 136, 174, 216, 266)


def draw_scoreboard(
    canvas: Canvas, view: MatchView, stars: int | None, summary: tuple[str, str, str]
) -> None:
    """`stars` is None unless the host asks for a rating, and 0 until one is given.

    `summary` goes under the tables, on the left, on the right, and on a second line.
    """
    tables = hud_of(view.scene).tables(view)
    tables_end = 150 + _ROW * min(MAX_ROWS, max(6, *(len(table.rows) for table in tables)))
    height = tables_end + 34 * any(summary) + 24 * bool(summary[2]) + (0 if stars is None else 56)
    x, y = (canvas.width - _WIDTH) / 2, (canvas.height - height) / 2
    canvas.rect(x, y, _WIDTH, height, palette.SHEET)
    _draw_heading(canvas, view, x, y + 34)
    first = Box(x + 20, y + 64, (_WIDTH - 40 + _GAP) / len(tables) - _GAP, _ROW)
    for index, table in enumerate(tables):
        _draw_table(canvas, view, table, first.column(index, _GAP))
    canvas.text(fitted(canvas, summary[0], 18, 620), x + 22, y + tables_end + 8, 18, ACCENT)
    canvas.text(summary[1], x + _WIDTH - 22, y + tables_end + 8, 16, MUTED, RIGHT)
    canvas.text(fitted(canvas, summary[2], 16, _WIDTH - 44), x + 22, y + tables_end + 34, 16)
    if stars is not None:
        draw_rating(canvas, stars, canvas.width / 2, y + height - 36)


def draw_rating(canvas: Canvas, stars: int, x: float, y: float) -> None:
    """The question is left of `x`, and the stars right of it."""
    text = "Thank you" if stars else f"How did that match feel? Press 1 to {MAX_STARS}"
    canvas.text(text, x, y, 17, WHITE, RIGHT)
    for star in range(MAX_STARS):
        colour = ACCENT if star < stars else faded(WHITE, 0.3)
        canvas.picture(icons.STAR, x + 36 + 34 * star, y, (30, 30), colour)


def draw_result(
    canvas: Canvas, view: MatchView, x: float, y: float, size: float, align: float = LEFT
) -> None:
    text, colour = hud_of(view.scene).result(view)
    is_plain = set(text.upper()) <= {" ", *LETTERS}  # a winner's name may have any letters
    (canvas.title if is_plain else canvas.text)(text, x, y, size, colour, align)


def _shown_rows(view: MatchView, table: ScoreTable) -> list[RosterRow]:
    own = [row for row in table.rows[MAX_ROWS:] if row.seat == view.scene.seat]
    return table.rows[: MAX_ROWS - len(own)] + own


def _draw_heading(canvas: Canvas, view: MatchView, x: float, y: float) -> None:
    scene = view.scene
    detail = (
        f"{view.title}  /  {view.game_map.name}  /  {mode_definition(scene.standing.mode).title}"
    )
    if scene.standing.phase == Phase.OVER:
        draw_result(canvas, view, x + 22, y, 22)
        if view.link:  # a replay has no next match
            detail = f"Next match in {seconds_until(scene, scene.standing.phase_end_tick)}"
        detail = "After overtime. " * bool(scene.standing.overtime) + detail
    else:
        canvas.title("Scoreboard", x + 22, y, 22)
    canvas.text(fitted(canvas, detail, 16, 700), x + _WIDTH - 22, y, 16, MUTED, RIGHT)


def _draw_table(canvas: Canvas, view: MatchView, table: ScoreTable, box: Box) -> None:
    x, y, colour, ping_right = box.x, box.y, table.colour, box.right - _PING_INSET
    columns = [
        (heading, field, box.right - inset)
        for (heading, field), inset in zip(
            hud_of(view.scene).columns[::-1], _COLUMN_INSETS, strict=False
        )
    ]
    canvas.rect(x, y, box.width, 38, colour, fade=0.75)
    canvas.title(table.title, x + 14, y + 19, 17, INK)
    canvas.title(table.score, box.right - 14, y + 19, 22, INK, RIGHT)
    canvas.title("Ping", ping_right, y + 54, 8, MUTED, RIGHT)
    for heading, _, right in columns:
        canvas.title(heading, right, y + 54, 8, MUTED, RIGHT)
    if len(table.rows) > MAX_ROWS:
        canvas.title(f"{MAX_ROWS} of {len(table.rows)} players", x + 12, y + 54, 8, MUTED)
    for index, row in enumerate(_shown_rows(view, table)):
        top, is_own = y + 68 + index * _ROW, row.seat == view.scene.seat
        middle, score = top + _ROW / 2 - 1, score_of(view, row.seat)
        canvas.rect(
            x, top, box.width, _ROW - 2, faded(colour, 0.35) if is_own else faded(WELL, 0.5)
        )
        canvas.text(fitted(canvas, row.name, 15, 180), x + 12, middle, 15)
        for _, field, right in columns:
            value = getattr(score, field)
            canvas.title(
                str(value), right, middle, 10, WHITE if value else faded(MUTED, 0.5), RIGHT
            )
        ping = "Bot" if row.is_bot else str(view.pings_ms.get(row.seat, "-"))
        canvas.title(ping, ping_right, middle, 9, MUTED, RIGHT)
