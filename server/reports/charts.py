"""The geometry of the page's charts: timelines, map panels and sparklines."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from jetfall.server.reports import display_names
from jetfall.server.reports.analysis import MAX_VARIANT_LAYERS, MapStats, MatchAnalysis
from jetfall.server.reports.annotations import LinkSampleRow
from jetfall.server.reports.map_view import MapView

TIMELINE_PX = 1000
SPARK_PX = (160, 28)
_KILL_BARS = 80
_AXIS_STEPS_S = (5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_MAX_AXIS_MARKS = 12
_ROUTE_BLUR_PX = 1.2
_DEATH_BLUR_PX = 5.0


class MatchTimeline:
    def __init__(self, match: MatchAnalysis) -> None:
        self._match = match
        self.length_s = max(1.0, match.segments[-1][1] if match.segments else 0.0)

    def x(self, seconds: float) -> float:
        return round(min(1.0, max(0.0, seconds / self.length_s)) * TIMELINE_PX, 1)

    def axis_s(self) -> range:
        least_s = self.length_s / _MAX_AXIS_MARKS
        step_s = next((step for step in _AXIS_STEPS_S if step >= least_s), int(least_s))
        return range(0, int(self.length_s) + 1, step_s)

    def periods(self) -> list[tuple[float, float, str]]:
        """The left edge, width and label of each variant's time."""
        context = self._match.context
        starts = [(self.x(context.seconds(tick)), label) for tick, label in context.periods]
        spans = pairwise([*starts, (TIMELINE_PX, "")])
        return [(left, right - left, label) for (left, label), (right, _) in spans if right > left]

    def gaps(self) -> list[tuple[float, float]]:
        edges = [(self.x(one[1]), self.x(two[0])) for one, two in pairwise(self._match.segments)]
        return [(left, right - left) for left, right in edges]

    def loss_bars(self) -> list[tuple[int, float, float, float]]:
        """Each bar's team, left edge, width and share of the tallest."""
        times = [
            [k.time_s for k in self._match.kills if k.victim_team == t] for t in display_names.TEAMS
        ]
        counts = np.array([np.histogram(each, _KILL_BARS, (0, self.length_s))[0] for each in times])
        width, tallest = TIMELINE_PX / _KILL_BARS, max(1, counts.max())
        return [
            (team, bar * width, width, counts[team, bar] / tallest)
            for team, bar in np.argwhere(counts).tolist()
        ]


class Panel(NamedTuple):
    title: str
    caption: str
    picture: str
    overlay: str = ""  # what is drawn over it: "carries" or "bookmarks"


def panels(map_stats: MapStats, view: MapView) -> list[Panel]:
    heat, deaths = map_stats.heat, sum(len(match.kills) for match in map_stats.matches)

    def routes(layer: str, title: str, caption: str, overlay: str = "") -> Panel:
        return Panel(title, caption, view.picture(layer, _ROUTE_BLUR_PX), overlay)

    made = [
        routes("routes", "Routes", "Brighter where more distance was covered"),
        Panel(
            "Deaths", f"{deaths:,}, by the victim's team", view.picture("deaths", _DEATH_BLUR_PX)
        ),
        Panel(
            "Carries", "Bold if it scored; a cross where it failed", view.picture(None), "carries"
        ),
    ]
    if "people" in heat.layers:
        made.append(
            routes("people", "People's routes", "Without bots, with bookmarks", "bookmarks")
        )
    variants = sorted(layer for layer in heat.layers if layer.startswith("variant "))
    if len(variants) > 1:
        for layer in variants[:MAX_VARIANT_LAYERS]:
            made.append(routes(layer, f"Routes in {layer.removeprefix('variant ')}", "Everybody"))
    return made


def sparkline(readings: list[LinkSampleRow]) -> list[tuple[float, float]]:
    """Round trips from zero up; where readings share a pixel, the worst."""
    width, height = SPARK_PX
    trips = np.array([each.rtt_ms for each in readings if each.rtt_ms is not None])
    if len(trips) < 2:
        return []
    worst = np.array([part.max() for part in np.array_split(trips, min(width, len(trips)))])
    rises = (height - 2) * worst / max(1.0, 1.2 * worst.max())
    places = np.linspace(0, width, len(worst)).round(1), (height - 1 - rises).round(1)
    return list(zip(*(axis.tolist() for axis in places), strict=True))
