"""The clock, the score that wins, and the mode's scores and instructions."""

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.labels import draw_caption, score_of, seconds_until
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import ACCENT, INK, MUTED, PANEL, WHITE
from jetfall.client.view.ui.canvas import LEAN, MIDDLE, Canvas
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.sim.modes.definitions import mode_definition

_CAPTION_Y = 123


def draw_score_bar(canvas: Canvas, view: MatchView, now: float) -> None:
    scene, x, hud = view.scene, canvas.width / 2, hud_of(view.scene)
    minutes, seconds = divmod(seconds_until(scene, scene.standing.phase_end_tick), 60)
    canvas.rect(x - 48, 20, 96, 34, PANEL, LEAN)
    canvas.title(f"{minutes}:{seconds:02}", x, 37, 15, WHITE, MIDDLE)
    if scene.standing.phase == Phase.WARM_UP or scene.standing.overtime:
        canvas.rect(x - 56, 57, 98, 18, ACCENT, LEAN)
        canvas.title(
            "Overtime" if scene.standing.overtime else "Warm-up", x - 7, 66, 9, INK, MIDDLE
        )
    elif scene.standing.score_limit:
        canvas.rect(x - 58, 57, 102, 18, PANEL, LEAN)
        canvas.title(f"First to {scene.standing.score_limit}", x - 7, 66, 8, MUTED, MIDDLE)
    hud.draw_scores(canvas, view, now)
    if warning := hud.warning(view):
        draw_caption(canvas, warning, _CAPTION_Y, ACCENT)
    elif hud.objective and _is_new_to_match(view):
        title = mode_definition(scene.standing.mode).title
        draw_caption(canvas, f"{title}: {hud.objective}", _CAPTION_Y, WHITE)


def _is_new_to_match(view: MatchView) -> bool:
    """In the warm-up, or until the player's first points or death."""
    scene, score = view.scene, score_of(view, view.scene.seat)
    is_new = scene.seat != NOBODY and not (score.score or score.deaths)
    return is_new or scene.standing.phase == Phase.WARM_UP
