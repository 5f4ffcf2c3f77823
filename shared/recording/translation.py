"""Reads a file's tables by the names and words in its head, into this release's numbering."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.column_codec import Grid
from jetfall.shared.recording.rows import CAUSES, COLUMNS, EVENTS, KINDS, WEAPONS
from jetfall.shared.recording.tables import StoredColumn, Table, TableLayout, rows_where

_UNKNOWN = -1


class Translation:
    """A word's number is its place in the lists of `rows`, but a weapon's is in `causes`.

    That is `rows.CAUSES`, followed by the file's weapons that this release does not have.
    """

    def __init__(self, layout: TableLayout, event_details: dict[str, list[str]]) -> None:
        self._layout = layout
        stored = {table: _checked_columns(table, layout.get(table, [])) for table in COLUMNS}
        self._weapons = stored["players"]["weapon"].words
        self.unknown_weapons = tuple(dict.fromkeys(w for w in self._weapons if w not in CAUSES))
        self.causes = CAUSES + self.unknown_weapons
        self._lookups = {
            (table, name): self._lookup(column.words, spec.words)
            for table, specs in COLUMNS.items()
            for name, spec in specs.items()
            if spec.words and (column := stored[table].get(name))
        }
        self._details = [event_details.get(kind, []) for kind in KINDS]
        self._detail_counts = np.array([max(1, len(words)) for words in self._details])
        self._detail_lookup = np.zeros((len(KINDS), self._detail_counts.max()), np.int64)
        for row, theirs, ours in zip(
            self._detail_lookup, self._details, EVENTS.values(), strict=True
        ):
            if ours:
                row[: len(theirs)] = self._lookup(theirs, ours)

    def table(self, table: str, grid: Grid) -> Table:
        """Passes over unknown columns and kinds of event, and fills in columns added since."""
        specs, named = COLUMNS[table], {}
        lows, highs = grid.min(axis=1, initial=0), grid.max(axis=1, initial=0)
        for index, (name, steps, _, words) in enumerate(self._layout[table]):
            if (spec := specs.get(name)) is None:
                continue
            if lows[index] < spec.low or highs[index] > (
                len(words) - 1 if spec.words else spec.high
            ):
                raise BadInputError(f"the column {name} of {table} is out of range")
            named[name] = grid[index] if spec.steps == 1 else grid[index] / steps
            if spec.words:
                named[name] = self._lookups[table, name][grid[index]]
                if (table, name) != ("events", "kind") and _UNKNOWN in named[name]:
                    raise _lacking(name, words[grid[index][named[name].argmin()]])
        for name in specs.keys() - named.keys():
            default = specs[name].default
            named[name] = (
                named[default] if isinstance(default, str) else np.full(grid.shape[1], default)
            )
        if table == "players":
            named["carried"] = self._carried(named["carried"])
        return self._events(named) if table == "events" else named

    def _lookup(self, theirs: list[str], ours: tuple[str, ...]) -> NDArray[np.int64]:
        known = ours + self.unknown_weapons if ours in (WEAPONS, CAUSES) else ours
        listed = self.causes if ours == WEAPONS else known
        return np.array([listed.index(w) if w in known else _UNKNOWN for w in theirs], np.int64)

    def _carried(self, stored: NDArray[Any]) -> NDArray[Any]:
        """Only the weapons that this release has."""
        carried = np.zeros_like(stored)
        for bit, weapon in enumerate(self._weapons):
            if weapon in WEAPONS:
                carried |= (stored >> bit & 1) << WEAPONS.index(weapon)
        return carried

    def _events(self, events: Table) -> Table:
        if _UNKNOWN in events["kind"]:
            events = rows_where(events, events["kind"] != _UNKNOWN)
        kinds, stored = events["kind"], events["detail"]
        if np.any(stored >= self._detail_counts[kinds]):
            raise BadInputError("an event's detail is out of range")
        details = self._detail_lookup[kinds, stored]
        if _UNKNOWN in details:
            at = details.argmin()
            raise _lacking(f"{KINDS[kinds[at]]} detail", self._details[kinds[at]][stored[at]])
        return events | {"detail": details}


def _checked_columns(table: str, stored: list[StoredColumn]) -> dict[str, StoredColumn]:
    columns = {column.name: column for column in stored}
    if len(columns) < len(stored):
        raise BadInputError(f"the table of {table} names a column twice")
    for name, spec in COLUMNS[table].items():
        if name not in columns and spec.default is None:
            raise BadInputError(f"the table of {table} has no column {name}")
    return columns


def _lacking(what: str, word: str) -> BadInputError:
    return BadInputError(f"it uses the {what} `{word}`, which this release does not have; upgrade")
