"""Reads one recording, once, into the data that the page and the CSV tables are made of."""

import time
from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jetfall.server.reports import display_names
from jetfall.server.reports.aggregates import Aggregates, no_sums
from jetfall.server.reports.annotations import Annotations
from jetfall.server.reports.batches import Batch, batches
from jetfall.server.reports.flag_carries import CarryTracker
from jetfall.server.reports.heatmap import Heatmap
from jetfall.server.reports.links import find_spells, link_readings
from jetfall.server.reports.match_context import MatchContext, VariantLabels
from jetfall.shared.display_names import cause_title
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.formats.packing import map_hash
from jetfall.shared.recording import notes
from jetfall.shared.recording.quota import MAX_FACTS
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import PHASES, PlayerStatus
from jetfall.shared.recording.tables import rows_where, vectors
from jetfall.shared.util.text import clean_text

MAX_VARIANT_LAYERS = 6
_MAX_FILE_NAME_CHARS = 255


class MatchSummary(NamedTuple):
    match: int
    file: str
    started: str
    server: str
    map: str
    recorded_s: float
    played_s: float
    red_captures: int
    blue_captures: int
    people: int
    variants: str
    flaw: str
    mode: str
    red_score: int
    blue_score: int
    best_player: str
    best_score: int
    overtime_s: float


class KillRow(NamedTuple):
    match: int
    time_s: float
    variant: str
    killer: str
    victim: str
    victim_team: str
    weapon: str
    range_m: float
    x: float
    y: float
    z: float
    replay_killer: str
    replay_victim: str


class MatchAnalysis:
    def __init__(
        self, recording: Recording, number: int, variants: VariantLabels, path: Path | None
    ) -> None:
        """`path` is where the reader will find the recording, if it is kept."""
        self.context = context = MatchContext(recording, number, variants, path)
        self.map_hash, self.end_tick = map_hash(recording.packed_map), recording.end_tick
        self.over_tick = recording.end_tick  # from which the match had been played out
        self.aggregates, self.heat = Aggregates(), Heatmap(recording.game_map)
        self.annotations = Annotations(recording, context)
        self.readings = link_readings(recording, context)
        self.spells = find_spells(self.readings, context)
        self.kills: list[KillRow] = []
        self.played_s = no_sums()  # by variant
        self.overtime_s = 0.0
        self.captures = self.scores = (0, 0)
        self.best_player = ("", 0)  # with the score, as the recording ends
        self.segments = [tuple(map(context.seconds, run)) for run in recording.segments()]
        self.retunes_s = _retunes_s(recording, context)
        carries = CarryTracker(context, recording.game_map)
        for batch in batches(recording, context.mode.has_teams):
            self._take(batch)
            carries.take(batch)
            if len(self.kills) + len(carries.done) + len(self.aggregates.sums) > MAX_FACTS:
                with recording.naming_errors():
                    raise BadInputError(f"it has over the limit of {MAX_FACTS:,} kills and carries")
        carries.finish()
        self.carries, self.routes = carries.done, carries.routes
        if recording.ends_with_match:
            self.end_open_carries()
        self.summary = self._summary(recording, path)
        # Bots alone on one seed are no independent matches, but a pair or a repeat.
        seed = None if self.summary.people else recording.header.seed
        self.sampling_key: Hashable = number if seed is None else (self.map_hash, seed)

    @property
    def length_s(self) -> float:
        return self.context.seconds(self.end_tick)

    def end_open_carries(self) -> None:
        """Call it on learning that the next match began where this recording stops."""
        for index, carry in enumerate(self.carries):
            if carry.ending == "unrecorded" and carry.end_s == self.length_s:
                self.carries[index] = carry._replace(ending="match_ended")

    def _take(self, batch: Batch) -> None:
        context = self.context
        self.aggregates.take(batch, context)
        self.annotations.take(batch)
        self._take_scores(batch)
        if (is_over := batch.teams["phase"][0] == PHASES.index("over")).any():
            self.over_tick = min(self.over_tick, batch.tick + int(is_over.argmax()))
        periods = context.period_at(batch.tick + np.flatnonzero(batch.in_play))
        for period, ticks in Counter(periods.tolist()).items():
            self.played_s[context.periods[period][1]] += ticks * context.tick_s
        self.overtime_s += int(batch.teams["overtime"][0][batch.in_play].sum()) * context.tick_s
        self._take_routes(batch)
        self._take_kills(batch)

    def _take_scores(self, batch: Batch) -> None:
        teams, tick = batch.teams, batch.end_tick - 1
        self.captures = int(teams["captures"][0, -1]), int(teams["captures"][1, -1])
        self.scores = int(teams["score"][0, -1]), int(teams["score"][1, -1])
        last = rows_where(batch.all_players, batch.all_players["tick"] == tick)
        if len(last["seat"]):
            best = last["score"].argmax()
            name = self.context.who(last["seat"][best], tick).name
            self.best_player = name, int(last["score"][best])

    def _take_routes(self, batch: Batch) -> None:
        """Weighted by distance, or standing guard would outshine every route."""
        players, context = batch.players, self.context
        metres = np.hypot(players["vx"], players["vy"]) * (players["status"] & PlayerStatus.ALIVE)
        self.heat.add("routes", players, metres)
        is_person = context.is_person[context.occupant_at(players["seat"], players["tick"])]
        self.heat.add("people", players, metres * is_person)
        labels = np.array([label for _, label in context.periods])[
            context.period_at(players["tick"])
        ]
        for label in list(self.played_s)[:MAX_VARIANT_LAYERS]:
            self.heat.add(f"variant {label}", players, metres * (labels == label))

    def _take_kills(self, batch: Batch) -> None:
        kills, killers, victims = batch.between_players("kill")
        self.heat.add("deaths", victims, np.ones(len(kills["tick"])))
        places, context = vectors(victims), self.context
        ranges_m = np.linalg.norm(vectors(killers) - places, axis=-1)
        for at in np.argsort(kills["tick"], kind="stable"):
            tick = int(kills["tick"][at])
            when = context.number, context.seconds(tick), context.variant(tick)
            seats = kills["actor"][at], kills["target"][at]
            killer, victim = (context.who(seat, tick).name for seat in seats)
            replays = (context.replay(when[1], seat) for seat in seats)
            team = display_names.TEAMS[victims["team"][at]]
            how = cause_title(context.causes[kills["detail"][at]]), float(ranges_m[at])
            fields = *when, killer, victim, team, *how, *places[at].tolist(), *replays
            self.kills.append(KillRow._make(fields))

    def _summary(self, recording: Recording, path: Path | None) -> MatchSummary:
        head = recording.header
        return MatchSummary(
            match=self.context.number,
            file=clean_text(path.name, _MAX_FILE_NAME_CHARS) if path else "",
            started=time.strftime("%Y-%m-%d %H:%M", time.localtime(head.started_at)),
            server=head.server,
            map=head.map,
            recorded_s=recording.ticks * head.tick_s,
            played_s=sum(self.played_s.values()),
            red_captures=self.captures[0],
            blue_captures=self.captures[1],
            people=len({who for who in self.context.occupants if not who.is_bot}),
            variants=", ".join(self.played_s),
            flaw=recording.defect or "",
            mode=head.mode,
            red_score=self.scores[0],
            blue_score=self.scores[1],
            best_player=self.best_player[0],
            best_score=self.best_player[1],
            overtime_s=round(self.overtime_s, 3),
        )


def _retunes_s(recording: Recording, context: MatchContext) -> list[float]:
    tuned = recording.notes_of(notes.TuningChanged)
    changed = (now for before, now in pairwise(tuned) if now.changes != before.changes)
    return [context.seconds(note.tick) for note in changed if note.tick > context.first_tick]
