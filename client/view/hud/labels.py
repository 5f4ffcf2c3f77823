"""What the HUD shows of a seat or a tick, and the labels, captions and key caps that show it."""

import math
from typing import NamedTuple

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.palette import INK, MUTED, PANEL, TEAM_COLOURS, WHITE, Colour, faded
from jetfall.client.view.ui.canvas import MIDDLE, Canvas
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.modes.rabbit import CHASER_TEAM, RABBIT_TEAM
from jetfall.shared.wire.messages import ScoreRow

PLATE = faded(INK, 0.6)  # behind light text, which would vanish against snow or haze


class PlayerLabel(NamedTuple):
    name: str
    colour: Colour


def draw_label(
    canvas: Canvas, text: str, x: float, y: float, size: float, colour: Colour = WHITE
) -> None:
    """Text over the world, placed by its middle."""
    if text:
        half = canvas.text_width(text, size) / 2 + 4
        canvas.rect(x - half, y - size * 0.6, 2 * half, size * 1.2, faded(PLATE, colour[3]))
        canvas.text(text, x, y, size, colour, MIDDLE)


def draw_caption(canvas: Canvas, text: str, y: float, colour: Colour) -> None:
    """One line across the middle of the screen, on a band that fades toward both ends."""
    canvas.band(canvas.width / 2, y - 13, canvas.text_width(text, 16) * 0.9, 26, PANEL)
    canvas.text(text, canvas.width / 2, y, 16, colour, MIDDLE)


def key_cap_width(canvas: Canvas, key: str) -> float:
    return canvas.text_width(key, 12) + 14


def draw_key_cap(canvas: Canvas, key: str, x: float, y: float) -> float:
    """Placed by its left and its middle. Returns its width."""
    width = key_cap_width(canvas, key)
    canvas.rect(x, y - 10, width, 20, WHITE)
    canvas.text(key, x + 7, y, 12, INK)
    return width


def has_teams(view: MatchView) -> bool:
    return mode_definition(view.scene.standing.mode).has_teams


def team_of(view: MatchView, seat: int) -> int:
    """That the player fights for now, or NOBODY. Without teams, the carrier opposes the rest."""
    standing, row = view.scene.standing, view.roster.get(seat)
    if row is None:
        return NOBODY
    if has_teams(view):
        return row.team
    return RABBIT_TEAM if standing.flags[CHASER_TEAM].carrier == seat else CHASER_TEAM


def player_label(view: MatchView, seat: int) -> PlayerLabel:
    row = view.roster.get(seat)
    return (
        PlayerLabel(row.name, TEAM_COLOURS[team_of(view, seat)]) if row else PlayerLabel("", MUTED)
    )


def score_of(view: MatchView, seat: int) -> ScoreRow:
    return view.scores.get(seat) or ScoreRow(seat)


def seconds_until(scene: Scene, tick: int) -> int:
    return max(0, math.ceil((tick - scene.tick) * TICK_S))
