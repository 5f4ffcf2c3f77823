"""The geometry of the charts that templates/charts.html draws.

Places are percentages and labels are HTML, so a chart follows the page's width and colour scheme
while its text keeps its size. A rendered picture can do neither.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

TONES = 8  # the colours of series, which page.css defines
_MAX_POINTS = 240  # of a line
_TIME_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_MAX_TIME_TICKS = 6
_MAX_LOG_TICKS = 6

Point = tuple[float, float | None]  # a line has a gap at None


class Axis(NamedTuple):
    """From zero to `high`."""

    high: float
    ticks: dict[float, str]
    transform: Callable[[float], float] = float

    def place(self, value: float) -> float:
        share = self.transform(min(max(value, 0.0), self.high)) / self.transform(self.high)
        return round(100 * share, 2)


def linear_axis(values: Iterable[float | None], least: float = 0.01) -> Axis:
    top = max([least, *filter(None, values)])
    ticks = MaxNLocator(3, steps=[1, 2, 2.5, 5, 10]).tick_values(0, top)
    return Axis(float(max(ticks)), {float(tick): f"{tick:,g}" for tick in ticks})


def log_axis(values: Iterable[float | None], linear_below: float) -> Axis:
    """For values of which one outlier would flatten all the rest."""
    decades = math.ceil(math.log10(max([linear_below, *filter(None, values)])))
    powers = range(round(math.log10(linear_below)), decades + 1)
    ticks = [0.0, *(10.0**power for power in powers[:: 1 + len(powers) // _MAX_LOG_TICKS])]
    labels = {tick: f"{tick:g}" for tick in ticks}
    return Axis(10.0**decades, labels, lambda value: math.asinh(value / linear_below))


def time_axis(length_s: float) -> Axis:
    length_s = max(1.0, length_s)
    least_s = length_s / _MAX_TIME_TICKS
    step_s = next((step for step in _TIME_STEPS_S if step >= least_s), int(least_s))
    ticks = range(0, int(length_s) + 1, step_s)
    return Axis(length_s, {tick: f"{tick // 60}:{tick % 60:02}" for tick in ticks})


def percentile_axis(nines: int) -> Axis:
    """Of shares below 1, with the same room for each further nine."""
    shares = [0.5, *(1 - 10.0**-count for count in range(1, nines + 1))]
    labels = {share: f"{100 * share:g}" for share in shares}
    return Axis(shares[-1], labels, lambda share: -math.log10(1 - share))


class Series(NamedTuple):
    label: str
    tone: int
    points: Sequence[Point]


class Band(NamedTuple):
    """A stretch of the x axis that stands out, and the id of the element that explains it."""

    start: float
    end: float
    title: str
    target: str


class LineChart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    bands: Sequence[Band] = ()

    def path(self, series: Series) -> str:
        """SVG path data in a box of 100 by 100. A point with no neighbour draws as a dot."""
        moves = []
        for is_gap, run in groupby(_thinned(series.points), lambda point: point[1] is None):
            if not is_gap:
                places = (f"{self.x.place(x):g} {100 - self.y.place(y or 0):.4g}" for x, y in run)
                moves.append(f"M{'L'.join(places)}h0")
        return "".join(moves)


class Bar(NamedTuple):
    label: str
    tone: int
    value: float | None
    text: str
    mark: str = ""  # "worse" or "better"


def _thinned(points: Sequence[Point]) -> list[Point]:
    """Of neighbours that would share a pixel, the highest, so that no spike is lost."""
    step = max(1, math.ceil(len(points) / _MAX_POINTS))
    return [
        max(points[at : at + step], key=lambda point: -math.inf if point[1] is None else point[1])
        for at in range(0, len(points), step)
    ]
