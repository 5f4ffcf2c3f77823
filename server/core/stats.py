"""The statistics that a server reports of its own run."""

import math
from collections import Counter
from typing import Any

from jetfall.server.core.match.game import Game
from jetfall.server.core.observer import Observer
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.state import EventRing

LATE_S = 0.016
_CATCH_UP_TICKS = 16  # too few to fill the ring of events
_BUCKETS_PER_DOUBLING = 64  # so a percentile is right to about 1%, in bounded memory


class RunTotals:
    def __init__(self) -> None:
        self.ticks = self.late_ticks = self.kills = self.captures = 0
        self.work_s = 0.0
        self._buckets: Counter[int] = Counter()
        self._unsorted_s: list[float] = []  # work times that are in no bucket yet

    def add(self, other: "RunTotals") -> None:
        other._catch_up()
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
        self._catch_up()
        counted = 0
        for bucket in sorted(self._buckets):
            counted += self._buckets[bucket]
            if counted >= share * self.ticks:
                return 1000 * math.pow(2, bucket / _BUCKETS_PER_DOUBLING)
        return None

    def summary(self) -> dict[str, Any]:
        self._catch_up()
        return {
            "ticks": self.ticks,
            "late_ticks": self.late_ticks,
            "tick_ms_mean": self.mean_ms,
            "tick_ms_p99": self.percentile_ms(0.99),
            "kills": self.kills,
            "captures": self.captures,
        }

    def _catch_up(self) -> None:
        for work_s in self._unsorted_s:
            self._buckets[math.ceil(math.log2(max(work_s, 1e-7)) * _BUCKETS_PER_DOUBLING)] += 1
        self._unsorted_s.clear()


@entry
def _count_outcomes(events: EventRing, seen: int) -> tuple[int, int]:
    """The kills and captures since `events.count` was `seen`."""
    kills = captures = 0
    for number in range(max(seen, events.count - EVENT_RING), events.count):
        event = events.ring[number % EVENT_RING]
        kills += event.kind == EventKind.KILL and event.actor != event.target
        captures += event.kind == EventKind.FLAG_CAPTURED
    return kills, captures


class ServerStats(RunTotals, Observer):
    def __init__(self, game: Game) -> None:
        super().__init__()
        self.last_work_s = 0.0
        self._game = game
        self.on_match_start()
        game.observers.append(self)

    def on_match_start(self) -> None:
        self._events, self._events_seen = self._game.match.world.events, 0

    def on_match_ending(self) -> None:
        self._catch_up()

    def on_housekeeping(self, tick: int) -> None:
        if tick % _CATCH_UP_TICKS == 0:
            self._catch_up()

    def record_tick(self, work_s: float, lateness_s: float) -> None:
        """The driver measures these, since the core has no clock."""
        self.ticks += 1
        self.late_ticks += lateness_s > LATE_S
        self.work_s += work_s
        self.last_work_s = work_s
        self._unsorted_s.append(work_s)

    def _catch_up(self) -> None:
        kills, captures = _count_outcomes(self._events, self._events_seen)
        self.kills, self.captures = self.kills + kills, self.captures + captures
        self._events_seen = self._events.count
        super()._catch_up()
