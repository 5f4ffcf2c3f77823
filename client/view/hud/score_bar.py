"""The score, the clock, and where each flag is."""

import math

from jetfall.client.core.scene import Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.feed import player_label
from jetfall.client.view.palette import ACCENT, INK, PANEL, TEAM_COLOURS, WHITE, faded
from jetfall.client.view.ui import icons
from jetfall.client.view.ui.canvas import LEAN, LEFT, MIDDLE, RIGHT, Canvas
from jetfall.client.view.ui.widgets import fitted
from jetfall.shared.limits import TEAMS, TICK_S
from jetfall.shared.sim.enums import FlagState, Phase


def seconds_until(scene: Scene, tick: int) -> int:
    return max(0, math.ceil((tick - scene.tick) * TICK_S))


def draw_score_bar(canvas: Canvas, view: MatchView, now: float) -> None:
    scene, x = view.scene, canvas.width / 2
    minutes, seconds = divmod(seconds_until(scene, scene.standing.phase_end_tick), 60)
    canvas.rect(x - 48, 20, 96, 34, PANEL, LEAN)
    canvas.title(f"{minutes}:{seconds:02}", x, 37, 15, WHITE, MIDDLE)
    if scene.standing.phase == Phase.WARM_UP:
        canvas.rect(x - 52, 57, 90, 18, ACCENT, LEAN)
        canvas.title("Warm-up", x - 7, 66, 9, INK, MIDDLE)
    for team in range(TEAMS):
        side = 2 * team - 1
        canvas.rect(x + side * 78 - 27, 20, 54, 34, TEAM_COLOURS[team], LEAN)
        canvas.title(str(scene.standing.captures[team]), x + side * 78, 37, 20, INK, MIDDLE)
        _draw_flag_state(canvas, view, team, now)


def _draw_flag_state(canvas: Canvas, view: MatchView, team: int, now: float) -> None:
    flag, side = view.scene.standing.flags[team], 2 * team - 1
    x, colour, text = canvas.width / 2 + side * 126, TEAM_COLOURS[team], ""
    if flag.state == FlagState.CARRIED:
        text = fitted(canvas, player_label(view, flag.carrier).name, 14, 120)
    elif flag.state == FlagState.DROPPED:
        text = f"Dropped {seconds_until(view.scene, flag.return_tick)}"
    extra = canvas.text_width(text, 14) + 10 if text else 0.0
    canvas.rect(x - 18 - extra * (1 - team), 20, 36 + extra, 34, PANEL, LEAN)
    blink = 0.65 + 0.35 * math.sin(now * 9) if text else 1.0
    canvas.picture(icons.FLAG, x, 37, (22, 22), faded(colour, blink))
    canvas.text(text, x + side * 16, 37, 14, WHITE, LEFT if team else RIGHT)
