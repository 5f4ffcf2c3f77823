"""The net graph: the link's metrics, each with its recent history."""

from collections import deque

import numpy as np

from jetfall.client.sources.match_source import LinkMetrics
from jetfall.client.view.palette import DANGER, ENERGY, MUTED, SHEET, WHITE, faded
from jetfall.client.view.ui.canvas import RIGHT, Canvas

_READINGS, _TIMED_FRAMES = 48, 30
_WIDTH, _ROW = 330, 24
# For each of `LinkMetrics`: its label, its form, and the value that fills its graph in red.
_ROWS = (
    ("Round trip", "{:.0f} ms", 250.0),
    ("Jitter", "{:.0f} ms", 50.0),
    ("Loss up", "{:.1f} %", 8.0),
    ("Loss down", "{:.1f} %", 8.0),
    ("Input queue", "{:.1f} ticks", 5.0),
    ("Correction", "{:.3f} m", 0.1),
    ("Down", "{:.1f} KB/s", 20.0),
    ("Up", "{:.1f} KB/s", 5.0),
)


class NetGraph:
    def __init__(self) -> None:
        self.is_shown = False
        self._history: deque[LinkMetrics] = deque(maxlen=_READINGS)
        self._frame_times: deque[float] = deque(maxlen=_TIMED_FRAMES)

    @property
    def frames_per_s(self) -> float:
        times = self._frame_times
        return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0.0

    def update(self, link: LinkMetrics | None, now: float) -> None:
        """Call it every frame."""
        self._frame_times.append(now)
        if link and not (self._history and self._history[-1] is link):
            self._history.append(link)

    def draw(self, canvas: Canvas, y: float) -> float:
        """At the right edge. Returns where it ends."""
        x, height = canvas.width - _WIDTH - 20, 42 + _ROW * len(_ROWS) * bool(self._history)
        canvas.rect(x, y, _WIDTH, height, faded(SHEET, 0.88))
        canvas.title("Network", x + 12, y + 19, 11)
        canvas.title(f"{self.frames_per_s:.0f} fps", x + _WIDTH - 12, y + 19, 10, MUTED, RIGHT)
        if self._history:
            self._draw_rows(canvas, x, y)
        return y + height + 8

    def _draw_rows(self, canvas: Canvas, x: float, y: float) -> None:
        for (label, form, worst), values in zip(_ROWS, np.array(self._history).T, strict=True):
            y += _ROW
            colour = DANGER if values[-1] >= worst else WHITE
            canvas.text(label, x + 12, y + 22, 13, MUTED)
            canvas.title(form.format(values[-1]), x + 166, y + 22, 8, colour, RIGHT)
            heights = np.clip(values / worst, 0.05, 1.0) * (_ROW - 5)
            colours = np.where(values[:, None] >= worst, DANGER, ENERGY)
            canvas.bars(x + _WIDTH - 10 - 3 * len(values), y + 31, 3, heights, colours)
