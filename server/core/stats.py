"""The statistics that a server reports of its own run."""

import math
from collections import Counter
from typing import Any

from jetfall.server.core.match.game import Game
from jetfall.server.core.observer import Observer
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.match import Command

LATE_S = 0.016
_BUCKETS_PER_DOUBLING = 64  # so a percentile is right to about 1%, in bounded memory


class RunTotals:
    def __init__(self) -> None:
        self.ticks = self.late_ticks = self.kills = self.captures = 0
        self.work_s = 0.0
        self._buckets: Counter[int] = Counter()

    def add(self, other: "RunTotals") -> None:
        self.ticks += other.ticks
        self.late_ticks += other.late_ticks
        self.kills += other.kills
        self.captures += other.captures
        self.work_s += other.work_s
        self._buckets.update(other._buckets)

    @property
    def mean_ms(self) -> float | None:
        return 1000 * self.work_s / self.ticks if self.ticks else None

    def percentile_ms(self, share: float) -> float | None:
        counted = 0
        for bucket in sorted(self._buckets):
            counted += self._buckets[bucket]
            if counted >= share * self.ticks:
                return 1000 * math.pow(2, bucket / _BUCKETS_PER_DOUBLING)
        return None

    def summary(self) -> dict[str, Any]:
        return {
            "ticks": self.ticks,
            "late_ticks": self.late_ticks,
            "tick_ms_mean": self.mean_ms,
            "tick_ms_p99": self.percentile_ms(0.99),
            "kills": self.kills,
            "captures": self.captures,
        }


class ServerStats(RunTotals, Observer):
    def __init__(self, game: Game) -> None:
        super().__init__()
        self.last_work_s = 0.0
        self._game = game
        self.on_match_start()
        game.observers.append(self)

    def on_match_start(self) -> None:
        self._world, self._events_seen = self._game.match.world, 0
        self._events = self._world.events

    def on_tick(self, commands: list[Command]) -> None:
        if self._events.count == self._events_seen:
            return
        for event in events_since(self._events, self._events_seen):
            self.kills += event.kind == EventKind.KILL and event.actor != event.target
            self.captures += event.kind == EventKind.FLAG_CAPTURED
        self._events_seen = self._events.count

    def record_tick(self, work_s: float, lateness_s: float) -> None:
        """The driver measures these, since the core has no clock."""
        self.ticks += 1
        self.late_ticks += lateness_s > LATE_S
        self.work_s += work_s
        self.last_work_s = work_s
        self._buckets[math.ceil(math.log2(max(work_s, 1e-7)) * _BUCKETS_PER_DOUBLING)] += 1
