"""A report's tables as CSV files, safe to open in a spreadsheet."""

import csv
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jetfall.server.reports import annotations, links, tables
from jetfall.server.reports.analysis import KillRow, MatchSummary
from jetfall.server.reports.findings import comparison
from jetfall.server.reports.flag_carries import Carry
from jetfall.server.reports.report_data import ReportData

_FORMULA_STARTS = ("=", "+", "-", "@")
_DECIMALS = 4


def write_tables(report: ReportData, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (kind, rows) in _tables(report).items():
        # Without the mark at the start, Excel would misread every name that is not ASCII.
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(kind._fields)
            writer.writerows(map(_cell, row) for row in rows)


def _tables(report: ReportData) -> dict[str, tuple[Any, Iterable[tuple[Any, ...]]]]:
    matches = report.matches
    return {
        "matches": (MatchSummary, (match.summary for match in matches)),
        "variants": (comparison.VariantLevel, comparison.levels(report)),
        "differences": (
            comparison.Difference,
            comparison.all_differences(comparison.compare(report)),
        ),
        "players": (tables.PlayStats, tables.players(report)),
        "frames": (tables.PlayStats, tables.frames(report)),
        "weapons": (tables.WeaponUse, tables.weapons(report)),
        "links": (links.LinkQuality, links.link_qualities(report.readings)),
        "link_spells": (links.BadSpell, report.spells),
        "carries": (Carry, (row for match in matches for row in match.carries)),
        "kills": (KillRow, (row for match in matches for row in match.kills)),
        "link_readings": (links.LinkSampleRow, report.readings),
        "bookmarks": (annotations.BookmarkRow, report.bookmarks),
        "ratings": (annotations.RatingRow, report.ratings),
        "chat": (annotations.ChatRow, (row for m in matches for row in m.annotations.chat)),
    }


def _cell(value: object) -> object:
    if isinstance(value, dict):
        value = " ".join(f"{name}:{number:g}" for name, number in value.items())
    if isinstance(value, str):
        # Some spreadsheets take the full-width signs as formulas too.
        is_formula = unicodedata.normalize("NFKC", value).lstrip().startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula else value
    return round(value, _DECIMALS) if isinstance(value, float) else value
