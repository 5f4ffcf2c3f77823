"""The report as one HTML page, with no script and nothing to fetch."""

import shlex
from collections import defaultdict
from typing import Any

import jinja2

from jetfall.server.reports import charts, comparison, display_names, tables
from jetfall.server.reports.analysis import ReportData
from jetfall.server.reports.map_view import MapView
from jetfall.server.reports.match_context import NO_VARIANT
from jetfall.shared.recording.timestamps import format_timestamp

_MISSING = "\N{EN DASH}"


def render_page(report: ReportData) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("jetfall.server.reports", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clock": format_timestamp,
        "number": _number,
        "percent": _percent,
        "points": _points,
        "shell_word": _shell_word,
    }
    environment.globals |= {"charts": charts, "display_names": display_names, "MapView": MapView}
    return environment.get_template("report.html").render(_contents(report))


def _contents(report: ReportData) -> dict[str, Any]:
    measures = comparison.compare(report)
    labels = list(dict.fromkeys(measure.variant for measure in measures))
    side_by_side: defaultdict[str, Any] = defaultdict(lambda: defaultdict(list))
    for measure in measures:
        side_by_side[measure.group][measure.figure, measure.unit].append(measure)
    return {
        "report": report,
        "matches": report.matches,
        "summaries": [match.summary for match in report.matches],
        "labels": labels,
        "has_variants": bool(set(labels) - {NO_VARIANT}),
        "side_by_side": side_by_side,
        "tuning": comparison.differing_values(report, labels),
        "players": tables.players(report),
        "frames": tables.frames(report),
        "weapons": tables.weapons(report),
        "endings": tables.endings(report),
        "links": tables.links(report),
        "readings": tables.readings_by_player(report),
        "bookmarks": [row for match in report.matches for row in match.annotations.bookmarks],
    }


def _number(value: float | None, decimals: int = 0) -> str:
    return _MISSING if value is None else f"{value:,.{decimals}f}"


def _percent(share: float | None, decimals: int = 0) -> str:
    return _MISSING if share is None else f"{100 * share:.{decimals}f}%"


def _points(points: list[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


def _shell_word(file_name: str) -> str:
    return shlex.quote(f"./{file_name}" if file_name.startswith("-") else file_name)
