"""The report as one HTML page."""

from typing import Any

from jetfall.server.reports import charts, display_names, links, tables
from jetfall.server.reports.findings import comparison, sentences
from jetfall.server.reports.findings.highlights import highlights
from jetfall.server.reports.map_view import MapView
from jetfall.server.reports.match_context import NO_VARIANT
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.diagnosis.disturbances import Cause
from jetfall.shared.pages.charts import time_axis
from jetfall.shared.pages.environment import render_template
from jetfall.shared.recording.timestamps import format_timestamp

_HELPERS = {
    "charts": charts,
    "comparison": comparison,
    "display_names": display_names,
    "sentences": sentences,
    "Cause": Cause,
    "MapView": MapView,
    "time_axis": time_axis,
}


def render_page(report: ReportData) -> str:
    contents = _HELPERS | _contents(report)
    return render_template(__package__, "report.html", contents, clock=format_timestamp)


def _contents(report: ReportData) -> dict[str, Any]:
    labels = report.labels
    return {
        "report": report,
        "summaries": [match.summary for match in report.matches],
        "listed": charts.listed_matches(report),
        "labels": labels,
        "has_variants": bool(set(labels) - {NO_VARIANT}),
        "comparisons": comparison.compare(report),
        "highlights": highlights(report),
        "tuning": _differing_values(report, labels),
        "players": tables.players(report),
        "frames": tables.frames(report),
        "weapons": tables.weapons(report),
        "endings": tables.endings(report),
        "links": links.link_qualities(report.readings),
        "link_charts": charts.link_charts(report),
        "bookmarks": report.bookmarks,
    }


def _differing_values(report: ReportData, labels: list[str]) -> dict[str, list[float | None]]:
    """Each tuning value in which a variant leaves the defaults or differs from another."""
    values, defaults = report.variants.values, report.variants.default_values
    rows = {name: [values.get(label, {}).get(name) for label in labels] for name in defaults}
    return {name: row for name, row in rows.items() if set(row) - {None, defaults[name]}}
