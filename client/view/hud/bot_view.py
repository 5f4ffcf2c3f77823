"""A spectator's view into the bot that it follows: heat, candidates, rollouts and route."""

from collections.abc import Sequence
from itertools import pairwise

from jetfall.client.source import Showing
from jetfall.client.view.hud.sketch import Sketch
from jetfall.client.view.hud.wingmen import doing_label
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
from jetfall.shared.sim.vectors import UP
from jetfall.shared.wire.messages import INSIGHT_STEPS, Insight

_CELL = [Vec3(x * 1.8, y * 1.8, 0.0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]
_FULL_HEAT = 40  # in hundredths of health
_LIFT = UP * 0.4
_LEGEND = {"Heat": DANGER, "Candidates": GOOD, "Rollouts": ACCENT, "Route": ENERGY}
_LEFT, _TOP, _WIDTH = 20, 174, 196


def draw_bot_view(sketch: Sketch, showing: Showing, insight: Insight) -> None:
    for *place, heat in insight.heat:
        colour = faded(DANGER, 0.3 + 0.7 * min(1.0, max(0, heat) / _FULL_HEAT))
        _draw_path(sketch, [_point(place) + corner for corner in _CELL], colour)
    for index, (*place, heat) in enumerate(insight.candidates):
        colour = GOOD if heat <= 0 else DANGER
        height_m = 3.0 if index == insight.chosen_candidate else 0.0
        sketch.cylinder(_point(place), 0.8, height_m, colour)
    for index, path in enumerate(insight.rollouts):
        colour = ACCENT if index == insight.chosen_rollout else faded(WHITE, 0.5)
        _draw_path(sketch, [_point(each) for each in path], colour)
    if (figure := showing.scene.figures[insight.seat]).shown:
        _draw_path(sketch, [figure.position + _LIFT, *map(_point, insight.route)], ENERGY)
    for waypoint in insight.route:
        sketch.cylinder(_point(waypoint), 1.5, 4.0, ENERGY)
    _draw_panel(sketch.canvas, insight)


def _point(steps: Sequence[int]) -> Vec3:
    return Vec3(*steps) * (1 / INSIGHT_STEPS) + _LIFT


def _draw_path(sketch: Sketch, points: list[Vec3], colour: Colour) -> None:
    for start, end in pairwise(points):
        sketch.line(start, end, colour)


def _draw_panel(canvas: Canvas, insight: Insight) -> None:
    facts = {"Role": insight.role, "Doing": insight.intention, "Move": insight.move}
    canvas.rect(_LEFT, _TOP, _WIDTH, 122, PANEL)
    for index, (label, word) in enumerate(facts.items()):
        y = _TOP + 16 + index * 22
        canvas.title(label, _LEFT + 10, y, 8, MUTED)
        text = doing_label(word) if label == "Doing" else word.replace("_", " ").capitalize()
        canvas.text(text or "None", _LEFT + _WIDTH - 10, y, 13, WHITE, RIGHT)
    for index, (label, colour) in enumerate(_LEGEND.items()):
        x, y = _LEFT + 10 + index % 2 * 86, _TOP + 88 + index // 2 * 19
        canvas.rect(x, y - 1, 12, 3, colour)
        canvas.text(label, x + 17, y, 12, MUTED)
