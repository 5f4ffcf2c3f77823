"""A recording's tables in unbroken batches: large enough to be quick, and of bounded memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jetfall.server.reports.match_context import seat_key
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import KINDS, PHASES
from jetfall.shared.recording.tables import Chunk, Table, rows_where
from jetfall.shared.sim.modes.rabbit import CHASER_TEAM, RABBIT_TEAM

_BATCH_ROWS = 50_000
_PLAYING = PHASES.index("playing")


class Batch:
    def __init__(self, chunks: list[Chunk], has_teams: bool) -> None:
        self._has_teams = has_teams
        self.tick, self.end_tick = chunks[0].tick, chunks[-1].end_tick
        self.teams = _joined([chunk.teams for chunk in chunks])
        self.in_play: NDArray[np.bool_] = self.teams["phase"][0] == _PLAYING
        self.all_players = _joined([chunk.players for chunk in chunks])
        # Warm-up and the intermission count in no metric.
        self.players = self._played(self.all_players)
        self._events = self._played(_joined([chunk.events for chunk in chunks]))
        keys = seat_key(self.all_players["seat"], self.all_players["tick"])
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]

    def events(self, *kinds: str) -> Table:
        chosen = np.isin(self._events["kind"], [KINDS.index(kind) for kind in kinds])
        return rows_where(self._events, chosen)

    def has_player(self, seats: Any, ticks: Any) -> NDArray[np.bool_]:
        keys = seat_key(seats, ticks)
        found = np.searchsorted(self._keys, keys, "right") > np.searchsorted(self._keys, keys)
        return np.asarray(found)

    def player_at(self, seats: Any, ticks: Any) -> Table:
        """Each must be one that `has_player`."""
        places = np.searchsorted(self._keys, seat_key(seats, ticks))
        return rows_where(self.all_players, self._order[places])

    def between_players(self, *kinds: str) -> tuple[Table, Table, Table]:
        """The events, with the rows of their actors and their targets."""
        events = self.events(*kinds)
        known = [self.has_player(events[role], events["tick"]) for role in ("actor", "target")]
        events = rows_where(events, known[0] & known[1])
        actors, targets = (
            self._fighters(events[role], events["tick"]) for role in ("actor", "target")
        )
        return events, actors, targets

    def _fighters(self, seats: Any, ticks: Any) -> Table:
        """Without teams, one who took or lost the flag fought that tick on the other side."""
        players = self.player_at(seats, ticks)
        if not self._has_teams:
            for kind, team in (("flag_taken", CHASER_TEAM), ("flag_dropped", RABBIT_TEAM)):
                changes = self.events(kind)
                keys = seat_key(changes["actor"], changes["tick"])
                changed = np.isin(seat_key(seats, ticks), keys)
                players["team"] = np.where(changed, team, players["team"])
        return players

    def _played(self, table: Table) -> Table:
        return rows_where(table, self.in_play[table["tick"] - self.tick])


def batches(recording: Recording, has_teams: bool) -> Iterator[Batch]:
    held: list[Chunk] = []
    rows = 0
    for chunk in recording.chunks():
        if held and (rows > _BATCH_ROWS or chunk.tick != held[-1].end_tick):
            yield Batch(held, has_teams)
            held, rows = [], 0
        held.append(chunk._replace(shots={}))
        rows += len(chunk.players["tick"]) + len(chunk.events["tick"]) + 10 * chunk.ticks
    if held:
        yield Batch(held, has_teams)


def _joined(tables: list[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables], -1) for name in tables[0]}
