"""A report's tables as CSV files, safe to open in a spreadsheet."""

import csv
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jetfall.server.reports import comparison, figures, remarks
from jetfall.server.reports.carries import Carry
from jetfall.server.reports.study import Evening, Kill, Summary

_FORMULA_STARTS = ("=", "+", "-", "@")
_DECIMALS = 4


def write_tables(evening: Evening, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (kind, rows) in _tables(evening).items():
        # Without the mark at the start, Excel would misread every name that is not ASCII.
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(kind._fields)
            writer.writerows(map(_cell, row) for row in rows)


def _tables(evening: Evening) -> dict[str, tuple[Any, Iterable[tuple[Any, ...]]]]:
    matches = evening.matches
    return {
        "matches": (Summary, (match.summary for match in matches)),
        "variants": (comparison.Measure, comparison.compare(evening)),
        "players": (figures.Play, figures.players(evening)),
        "frames": (figures.Play, figures.frames(evening)),
        "weapons": (figures.WeaponUse, figures.weapons(evening)),
        "links": (figures.LinkQuality, figures.links(evening)),
        "carries": (Carry, (row for match in matches for row in match.carries)),
        "kills": (Kill, (row for match in matches for row in match.kills)),
        "link_readings": (remarks.Reading, (row for m in matches for row in m.remarks.readings)),
        "bookmarks": (remarks.Bookmark, (row for m in matches for row in m.remarks.bookmarks)),
        "ratings": (remarks.Rating, (row for m in matches for row in m.remarks.ratings)),
        "chat": (remarks.Chat, (row for m in matches for row in m.remarks.chat)),
    }


def _cell(value: object) -> object:
    if isinstance(value, dict):
        value = " ".join(f"{name}:{number:g}" for name, number in value.items())
    if isinstance(value, str):
        # Some spreadsheets take the full-width signs as formulas too.
        is_formula = unicodedata.normalize("NFKC", value).lstrip().startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula else value
    return round(value, _DECIMALS) if isinstance(value, float) else value
