"""Sums of everything that players did, by variant, player, frame and weapon."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from jetfall.server.reports.batches import Batch
from jetfall.server.reports.match_context import MatchContext, PlayerIdentity
from jetfall.shared.recording.rows import FLAG_STATES, FRAMES, KINDS, PlayerStatus
from jetfall.shared.recording.tables import Table, rows_where, vectors

Sums = defaultdict[str, float]
Group = TypeVar("Group", bound=Hashable)


class AggregateKey(NamedTuple):
    match: int
    variant: str
    who: PlayerIdentity
    frame: str
    weapon: str  # the one held, for time and flags; the one used, for shots, damage and deaths


class Aggregates:
    def __init__(self) -> None:
        self.sums: defaultdict[AggregateKey, Sums] = defaultdict(no_sums)

    def grouped(self, group_of: Callable[[AggregateKey], Group]) -> defaultdict[Group, Sums]:
        groups: defaultdict[Group, Sums] = defaultdict(no_sums)
        for key, sums in self.sums.items():
            group = groups[group_of(key)]
            for name, amount in sums.items():
                group[name] += amount
        return groups

    def take(self, batch: Batch, context: MatchContext) -> None:
        self._take_time(batch.players, context)
        self._take_actions(batch, context)
        self._take_hits(batch, context)
        self._take_kills(batch, context)

    def _take_time(self, players: Table, context: MatchContext) -> None:
        status = players["status"]
        alive_s = (status & PlayerStatus.ALIVE != 0) * context.tick_s
        speed = np.linalg.norm(vectors(players, "v"), axis=-1)
        amounts = {
            "seated_s": context.tick_s,
            "alive_s": alive_s,
            "metres": alive_s * speed,
            "air_s": alive_s * (status & PlayerStatus.GROUNDED == 0),
            "jet_s": alive_s * (status & PlayerStatus.JETTING != 0),
        }
        self._add(context, players, players["weapon"], amounts)

    def _take_actions(self, batch: Batch, context: MatchContext) -> None:
        events = batch.events("shot", "beam", "flag_taken", "flag_captured", "flag_returned")
        events = rows_where(events, batch.has_player(events["actor"], events["tick"]))
        actors = batch.player_at(events["actor"], events["tick"])
        kinds = {kind: events["kind"] == number for number, kind in enumerate(KINDS)}
        fired = kinds["shot"] | kinds["beam"]
        amounts = {
            "shots": fired,
            "grabs": kinds["flag_taken"] & (events["detail"] == FLAG_STATES.index("home")),
            "captures": kinds["flag_captured"],
            "returns": kinds["flag_returned"],
        }
        self._add(context, actors, np.where(fired, events["detail"], actors["weapon"]), amounts)

    def _take_hits(self, batch: Batch, context: MatchContext) -> None:
        hits, actors, targets = batch.between_players("hit")
        is_damaging = (actors["team"] != targets["team"]) & (hits["amount"] > 0)
        hits, actors = rows_where(hits, is_damaging), rows_where(actors, is_damaging)
        # A blast that damages several is one shot that landed.
        attacks = np.stack([hits["tick"], hits["actor"], hits["detail"]], axis=1)
        is_first = np.zeros(len(attacks))
        is_first[np.unique(attacks, axis=0, return_index=True)[1]] = 1
        self._add(context, actors, hits["detail"], {"landed": is_first, "damage": hits["amount"]})

    def _take_kills(self, batch: Batch, context: MatchContext) -> None:
        kills, killers, victims = batch.between_players("kill")
        of_enemy = killers["team"] != victims["team"]
        range_m = np.linalg.norm(vectors(killers) - vectors(victims), axis=-1)
        earned = {"kills": of_enemy, "kill_range_m": of_enemy * range_m}
        self._add(context, killers, kills["detail"], earned)
        self._add(context, victims, kills["detail"], {"deaths": 1})

    def _add(
        self, context: MatchContext, players: Table, weapons: Any, amounts: dict[str, Any]
    ) -> None:
        ticks = players["tick"]
        occupants = context.occupant_at(players["seat"], ticks)
        shape = len(context.periods), len(context.occupants), len(FRAMES), len(context.causes)
        parts = context.period_at(ticks), occupants, players["frame"], weapons
        groups, group_of = np.unique(np.ravel_multi_index(parts, shape), return_inverse=True)
        totals = {
            name: np.bincount(group_of, np.broadcast_to(each, ticks.shape), len(groups)).tolist()
            for name, each in amounts.items()
        }
        for index, group in enumerate(np.transpose(np.unravel_index(groups, shape)).tolist()):
            period, occupant, frame, weapon = group
            player = context.periods[period][1], context.occupants[occupant]
            using = FRAMES[frame], context.causes[weapon]
            sums = self.sums[AggregateKey(context.number, *player, *using)]
            for name, total in totals.items():
                sums[name] += total[index]


def no_sums() -> Sums:
    return defaultdict(float)
