"""Over a replay: where a bookmark's author saw everybody, and a timeline of that client."""

import math

import numpy as np

from jetfall.client.sources.match_source import MatchView
from jetfall.client.sources.player_view import PlayerView
from jetfall.client.view.hud.debug_draw import DebugDraw
from jetfall.client.view.palette import ACCENT, DANGER, ENERGY, MUTED, SHEET, WELL, WHITE, faded
from jetfall.client.view.ui.canvas import RIGHT, Canvas
from jetfall.client.view.ui.widgets import fitted
from jetfall.shared.diagnosis.disturbances import RUBBERBAND_M, SLOW_FRAME_MS, TICK_MS
from jetfall.shared.diagnosis.view_log import VIEW_S
from jetfall.shared.sim.math.vectors import UP

_MAX_OUTLINES = 12  # the nearest
_START_MS, _END_MS = -VIEW_S * 1000, 1000
_BINS, _PITCH, _ROW, _LABELS = 110, 3, 26, 104
_WIDTH = _LABELS + _BINS * _PITCH + 12


def draw_player_view(debug_draw: DebugDraw, match: MatchView, seen: PlayerView) -> None:
    if (time := seen.time_at(match.scene.tick)) is not None:
        _draw_players(debug_draw, match, seen, time)
        for start, end, is_refused in seen.rays_at(time):
            debug_draw.line(start, end, DANGER if is_refused else WHITE)
            debug_draw.label(end, "refused hit" * is_refused, DANGER)
    _draw_panel(debug_draw.canvas, seen, time)


def _draw_players(debug_draw: DebugDraw, match: MatchView, seen: PlayerView, time: float) -> None:
    scene, eye = match.scene, debug_draw.camera.eye
    drawn = sorted(seen.players_at(time).items(), key=lambda each: math.dist(each[1], eye))
    for seat, feet in drawn[:_MAX_OUTLINES]:
        true = scene.figures[seat]
        size, off_m = scene.tuning.frames[true.frame], math.dist(feet, true.position)
        if seat == scene.seat and off_m < size.width:  # it would be round the camera
            continue
        colour = ACCENT if seat == seen.mark.seat else ENERGY
        debug_draw.cylinder(feet, size.width / 2, size.height, colour)
        if true.shown:
            debug_draw.line(feet, true.position, faded(colour, 0.6))
            debug_draw.label(feet - UP * 0.6, f"{off_m:.1f} m", colour)


def _draw_panel(canvas: Canvas, seen: PlayerView, time: float | None) -> None:
    x, y = canvas.width - _WIDTH - 20, 220.0
    frames, snapshots = seen.log.frames["time"], seen.log.snapshots
    arrivals = snapshots["time"]
    answers = arrivals[snapshots["has_timing"] != 0]
    shots = _peaks(seen.shot_times, np.full(len(seen.shot_times), 0.5))
    rows = {  # each as a share of the value that is drawn in red
        "Frame time": _gaps(frames) / SLOW_FRAME_MS,
        "Snapshot gap": _gaps(arrivals) / (5 * TICK_MS),
        "Input gap": _gaps(answers) / (5 * TICK_MS),
        "Correction": _peaks(arrivals, snapshots["correction"] / (1000 * RUBBERBAND_M)),
        "Shots": shots + _peaks(seen.shot_times[seen.refused], np.ones(len(seen.refused))),
    }
    canvas.rect(x, y, _WIDTH, 92 + _ROW * len(rows), faded(SHEET, 0.88))
    heading = f"What {seen.mark.name} saw. Likely cause: {seen.diagnosis.cause.label.lower()}"
    canvas.text(fitted(canvas, heading, 15, _WIDTH - 24), x + 12, y + 18, 15, ACCENT)
    canvas.text(fitted(canvas, seen.diagnosis.evidence, 12, _WIDTH - 24), x + 12, y + 39, 12)
    left, top = x + _LABELS, y + 56
    for number, (label, values) in enumerate(rows.items(), 1):
        bottom = top + _ROW * number - 4
        canvas.rect(left, bottom - _ROW + 4, _BINS * _PITCH, _ROW - 4, WELL)
        canvas.text(label, x + 12, bottom - 10, 13, MUTED)
        colours = np.where(values[:, None] >= 1, DANGER, ENERGY)
        canvas.bars(left, bottom, _PITCH, np.minimum(values, 1.0) * (_ROW - 4), colours)
    height = _ROW * len(rows)
    for at, colour in ((0.0, ACCENT), (time, WHITE)):
        if at is not None:
            place = np.interp(at, (_START_MS, _END_MS), (left, left + _BINS * _PITCH))
            canvas.rect(float(place) - 1, top - 3, 2, height + 4, colour)
    canvas.text(f"{VIEW_S:.0f} s before", left, top + height + 9, 12, MUTED)
    canvas.text("Bookmark", left + _BINS * _PITCH, top + height + 9, 12, ACCENT, RIGHT)
    canvas.text("Outlines are where that screen had each player", x + 12, top + height + 26, 12)


def _bins(times: np.ndarray) -> np.ndarray:
    return np.asarray((times - _START_MS) * _BINS // (_END_MS - _START_MS), np.int64)


def _peaks(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    bins, peaks = _bins(times), np.zeros(_BINS)
    is_shown = (bins >= 0) & (bins < _BINS)
    np.maximum.at(peaks, bins[is_shown], values[is_shown])
    return peaks


def _gaps(times: np.ndarray) -> np.ndarray:
    """For each bin, the longest time between two of these that touches it."""
    gaps, edges = np.diff(times), np.linspace(_START_MS, _END_MS, _BINS, endpoint=False)
    spanning = np.concatenate([[0], gaps, [0]])[np.searchsorted(times, edges)]
    return np.asarray(np.maximum(spanning, _peaks(times[:-1], gaps)))
