"""What the page draws: which matches it lists, its map panels, and the charts of links."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from jetfall.server.reports.analysis import MAX_VARIANT_LAYERS, MatchAnalysis
from jetfall.server.reports.links import BadSpell, LinkSampleRow, by_player, unbroken_runs
from jetfall.server.reports.map_view import MapView
from jetfall.server.reports.report_data import MapStats, ReportData
from jetfall.shared.pages.charts import Band, LineChart, Point, Series, linear_axis, time_axis

UNFOLDED_MATCHES = 6
MAX_LISTED_EVENTS = 20_000
MAX_DRAWN_MARKS = 200  # on one map
MAX_DRAWN_MAPS = 12
MAX_DRAWN_LINKS = 300
_ROUTE_BLUR_PX = 1.2
_DEATH_BLUR_PX = 5.0
_LEAST_AXIS_MS, _MOST_AXIS_MS = 100, 1000
_LEAST_AXIS_LOSS_PERCENT = 10


class Panel(NamedTuple):
    title: str
    caption: str
    picture: str
    overlay: str = ""  # what is drawn over it: "carries" or "bookmarks"


class CarryMark(NamedTuple):
    match: MatchAnalysis
    number: int  # in its match, from 0
    route: list[tuple[float, float]]
    place: tuple[float, float]


class LinkCharts(NamedTuple):
    """One person in one match."""

    player: str
    match: int
    spells: dict[str, BadSpell]  # by the id of its element
    charts: tuple[LineChart, ...]


def listed_matches(report: ReportData) -> list[MatchAnalysis]:
    """Those with a timeline. With no recordings to watch, one of each variant is enough."""
    matches = report.matches
    if not matches[0].summary.file:
        matches = matches[: len(report.labels)]
    before = accumulate((len(match.kills) + len(match.carries) for match in matches), initial=0)
    return [m for m, events in zip(matches, before, strict=False) if events < MAX_LISTED_EVENTS]


def variant_spans(match: MatchAnalysis) -> list[tuple[float, float, str]]:
    """The start, end and label of each variant's time."""
    starts = [(match.context.seconds(tick), label) for tick, label in match.context.periods]
    spans = pairwise([*starts, (match.length_s, "")])
    return [(start, end, label) for (start, label), (end, _) in spans if end > max(0, start)]


def gaps(match: MatchAnalysis) -> list[tuple[float, float]]:
    return [(one[1], two[0]) for one, two in pairwise(match.segments)]


def panels(map_stats: MapStats, view: MapView) -> list[Panel]:
    heat, deaths = map_stats.heat, sum(len(match.kills) for match in map_stats.matches)

    def routes(layer: str, title: str, caption: str, overlay: str = "") -> Panel:
        return Panel(title, caption, view.picture(layer, _ROUTE_BLUR_PX), overlay)

    made = [
        routes("routes", "Routes", "Brighter where more distance was covered"),
        Panel(
            "Deaths", f"{deaths:,}, by the victim's team", view.picture("deaths", _DEATH_BLUR_PX)
        ),
    ]
    if any(match.carries for match in map_stats.matches):
        caption = "Bold if it scored. A cross marks where one failed"
        made.append(Panel("Carries", caption, view.picture(None), "carries"))
    if "people" in heat.layers:
        made.append(
            routes("people", "People's routes", "Without bots, with bookmarks", "bookmarks")
        )
    variants = [layer for layer in heat.layers if layer.startswith("variant ")]
    if len(variants) > 1:
        for layer in variants[:MAX_VARIANT_LAYERS]:
            made.append(routes(layer, f"Routes in {layer.removeprefix('variant ')}", "Everybody"))
    return made


def carry_marks(matches: list[MatchAnalysis], view: MapView) -> list[CarryMark]:
    """Failed carries' marks are moved apart, so that each can be pointed at."""
    carries = [(match, index) for match in matches for index in range(len(match.carries))]
    marks, taken = [], list[tuple[float, float]]()
    for match, index in carries[:MAX_DRAWN_MARKS]:
        route = view.points(match.routes[index])
        is_marked = match.carries[index].ending != "captured"
        place = view.free_place(route[-1], taken) if is_marked else route[-1]
        marks.append(CarryMark(match, index, route, place))
    return marks


def spell_ids(match: MatchAnalysis) -> dict[str, BadSpell]:
    return {f"spell-{spell.match}-{n}": spell for n, spell in enumerate(match.spells, 1)}


def link_charts(report: ReportData) -> list[LinkCharts]:
    """Those with a bad spell come first. All have the same scales, to be compared by eye."""
    readings = report.readings
    times_ms = (min(_MOST_AXIS_MS, max(r.rtt_ms or 0, r.frame_ms or 0)) for r in readings)
    ms_axis = linear_axis(times_ms, _LEAST_AXIS_MS)
    loss_axis = linear_axis((100 * min(1, r.loss) for r in readings), _LEAST_AXIS_LOSS_PERCENT)
    made = []
    for match in report.matches:
        time, all_spells = time_axis(match.length_s), spell_ids(match)
        for player, own in by_player(match.readings).items():
            spells = {name: each for name, each in all_spells.items() if each.player == player}
            bands = [Band(s.time_s, s.end_s, s.kind, name) for name, s in spells.items()]
            times = _series(own, 1, rtt_ms=("round trip", 0), frame_ms=("frame time", 1))
            losses = _series(own, 100, loss_up=("up", 4), loss_down=("down", 5))
            charts = (
                LineChart("Time, ms", time, ms_axis, times, bands),
                LineChart("Loss, %", time, loss_axis, losses, bands),
            )
            made.append(LinkCharts(player, match.context.number, spells, charts))
    return sorted(made, key=lambda each: not each.spells)


def _series(readings: list[LinkSampleRow], scale: float, **fields: tuple[str, int]) -> list[Series]:
    def points(name: str) -> Iterator[Point]:
        for run in unbroken_runs(readings):
            yield from ((r.time_s, (value := getattr(r, name)) and scale * value) for r in run)
            yield run[-1].time_s, None

    lines = (Series(label, tone, list(points(name))) for name, (label, tone) in fields.items())
    return [line for line in lines if any(value is not None for _, value in line.points)]
