"""A spectator's view into the bot that it follows: heat, candidates, rollouts and route."""

from collections.abc import Sequence
from itertools import pairwise

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.hud.minimap import PANELS_BELOW
from jetfall.client.view.hud.wingmen import task_label
from jetfall.client.view.palette import (
    ACCENT,
    DANGER,
    ENERGY,
    GOOD,
    MUTED,
    PANEL,
    WHITE,
    Colour,
    faded,
)
from jetfall.client.view.ui.canvas import RIGHT, Canvas
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.wire.messages import INSIGHT_STEPS, Insight

_CELL_RADIUS_M, _CANDIDATE_RADIUS_M = 2.6, 1.6
_FULL_HEAT, _SAFE_HEAT = 100, 12  # in hundredths of health
_CHOSEN_WEIGHT = 3.5
_LIFT = UP * 0.4
_LEGEND = {"Heat": DANGER, "Candidates": GOOD, "Rollouts": ACCENT, "Route": ENERGY}
_LEFT, _TOP, _WIDTH = PANELS_BELOW


def draw_bot_view(debug_draw: DebugDraw, view: MatchView, insight: Insight) -> None:
    for *place, heat in insight.heat:
        opacity = 0.15 + 0.6 * min(1.0, max(0, heat) / _FULL_HEAT)
        debug_draw.disc(_point(place), _CELL_RADIUS_M, faded(DANGER, opacity))
    _draw_route(debug_draw, view, insight)
    _draw_candidates(debug_draw, insight)
    _draw_rollouts(debug_draw, insight)
    _draw_panel(debug_draw.canvas, insight)


def _draw_route(debug_draw: DebugDraw, view: MatchView, insight: Insight) -> None:
    waypoints = [_point(each) for each in insight.route]
    if (player := view.scene.figures[insight.seat]).shown:
        _draw_path(debug_draw, [player.position + _LIFT, *waypoints], ENERGY)
    for waypoint in waypoints:
        debug_draw.disc(waypoint, 1.0, ENERGY)


def _draw_candidates(debug_draw: DebugDraw, insight: Insight) -> None:
    for index, (*place, heat) in enumerate(insight.candidates):
        colour = GOOD if heat < _SAFE_HEAT else DANGER
        height_m = 4.0 if index == insight.chosen_candidate else 0.0
        debug_draw.disc(_point(place), _CANDIDATE_RADIUS_M, faded(colour, 0.6))
        debug_draw.cylinder(_point(place), _CANDIDATE_RADIUS_M, height_m, WHITE)


def _draw_rollouts(debug_draw: DebugDraw, insight: Insight) -> None:
    paths = [[_point(each) for each in path] for path in insight.rollouts]
    for path in paths:
        _draw_path(debug_draw, path, faded(WHITE, 0.6))
    if 0 <= insight.chosen_rollout < len(paths):
        _draw_path(debug_draw, paths[insight.chosen_rollout], ACCENT, _CHOSEN_WEIGHT)


def _point(steps: Sequence[int]) -> Vec3:
    return Vec3(*steps) * (1 / INSIGHT_STEPS) + _LIFT


def _draw_path(
    debug_draw: DebugDraw, points: list[Vec3], colour: Colour, weight: float = 1.5
) -> None:
    for start, end in pairwise(points):
        debug_draw.line(start, end, colour, weight)


def _draw_panel(canvas: Canvas, insight: Insight) -> None:
    facts = {"Role": insight.role, "Doing": insight.intention, "Move": insight.move}
    canvas.rect(_LEFT, _TOP, _WIDTH, 122, PANEL)
    for index, (label, word) in enumerate(facts.items()):
        y = _TOP + 16 + index * 22
        canvas.title(label, _LEFT + 10, y, 8, MUTED)
        text = task_label(word) if label == "Doing" else word.replace("_", " ").capitalize()
        canvas.text(text or "None", _LEFT + _WIDTH - 10, y, 13, WHITE, RIGHT)
    for index, (label, colour) in enumerate(_LEGEND.items()):
        x, y = _LEFT + 10 + index % 2 * 86, _TOP + 88 + index // 2 * 19
        canvas.rect(x, y - 1, 12, 3, colour)
        canvas.text(label, x + 17, y, 12, MUTED)
