"""Follows each flag carry from the grab to its end."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from jetfall.server.reports import display_names
from jetfall.server.reports.batches import Batch
from jetfall.server.reports.match_context import MatchContext
from jetfall.shared.display_names import cause_title
from jetfall.shared.maps.model import GameMap
from jetfall.shared.recording.rows import DROPS, FLAG_STATES, KINDS, NO_SEAT, TEAM_COUNT
from jetfall.shared.recording.tables import vectors

_ROUTE_STEP_TICKS = 16
_MAX_ROUTE_POINTS = 400
Point2D = tuple[float, float]


class Carry(NamedTuple):
    match: int
    time_s: float  # of the grab
    variant: str
    carrier: str
    is_bot: bool
    team: str
    taken_from: str
    duration_s: float
    distance_m: float
    way_home: float | None  # the share of the distance between the stands, at the end
    ending: str
    killer: str
    weapon: str
    end_s: float
    end_x: float
    end_y: float
    replay: str  # of the grab, and of the end, through the carrier's eyes
    replay_end: str
    replay_killer: str


@dataclass
class _OpenCarry:
    seat: int
    tick: int
    taken_from: str
    followed_to: int
    distance_m: float = 0.0
    last: Point2D | None = None
    route: list[Point2D] = field(default_factory=list)


class CarryTracker:
    def __init__(self, context: MatchContext, game_map: GameMap) -> None:
        self.done: list[Carry] = []
        self.routes: list[list[Point2D]] = []  # of each in `done`
        self._context = context
        self._stands = [base.stand[:2] for base in game_map.bases]
        self._open: dict[int, _OpenCarry] = {}  # by the flag's team
        self._end_tick = -1

    def take(self, batch: Batch) -> None:
        if batch.tick != self._end_tick:
            self.finish()
            self._resume(batch)
        self._end_tick = batch.end_tick
        kills = batch.events("kill")
        deaths = zip(kills["tick"].tolist(), kills["target"].tolist(), strict=True)
        attacks = dict(zip(deaths, zip(kills["actor"], kills["detail"], strict=True), strict=True))
        for tick, is_grab, flag, seat, kind, detail in _flag_events(batch):
            if is_grab:
                self._open[flag] = _OpenCarry(seat, tick, FLAG_STATES[detail], tick)
            elif flag in self._open and kind == "flag_captured":
                self._end(batch, flag, tick, "captured")
            elif flag in self._open and kind == "flag_dropped":
                self._end(batch, flag, tick, DROPS[detail], attacks.get((tick, seat)))
            elif flag in self._open:
                self._end(batch, flag, tick, "match_ended")
        for flag in self._open:
            self._follow(batch, flag, batch.end_tick)

    def finish(self) -> None:
        for flag in list(self._open):
            self._close(flag, self._end_tick, "unrecorded", None)

    def _resume(self, batch: Batch) -> None:
        for flag in range(TEAM_COUNT):
            if (seat := int(batch.teams["carrier"][flag, 0])) != NO_SEAT and batch.in_play[0]:
                self._open[flag] = _OpenCarry(seat, batch.tick, "unrecorded", batch.tick)

    def _end(
        self,
        batch: Batch,
        flag: int,
        tick: int,
        ending: str,
        killed_by: tuple[int, int] | None = None,
    ) -> None:
        self._follow(batch, flag, tick)
        self._close(flag, tick, ending, killed_by)

    def _follow(self, batch: Batch, flag: int, until_tick: int) -> None:
        carry = self._open[flag]
        span = slice(carry.followed_to - batch.tick, until_tick - batch.tick)
        path = vectors({axis: batch.teams[axis][flag, span] for axis in "xyz"})[:, :2]
        carry.followed_to = until_tick
        if len(path):
            path = np.vstack([carry.last or path[0], path])
            carry.distance_m += float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())
            carry.last = float(path[-1, 0]), float(path[-1, 1])
            carry.route += map(tuple, path[::_ROUTE_STEP_TICKS].tolist())

    def _close(self, flag: int, tick: int, ending: str, killed_by: tuple[int, int] | None) -> None:
        open_carry, context = self._open.pop(flag), self._context
        last, home = open_carry.last or self._stands[flag], self._stands[1 - flag]
        to_go = math.dist(last, home) / max(1.0, math.dist(*self._stands))
        way_home = 1.0 if ending == "captured" else max(0.0, 1.0 - to_go)
        carrier = context.who(open_carry.seat, open_carry.tick)
        start_s, end_s = context.seconds(open_carry.tick), context.seconds(tick)
        carry = Carry(
            *(context.number, start_s, context.variant(open_carry.tick), *carrier),
            team=display_names.TEAMS[1 - flag],
            taken_from=open_carry.taken_from,
            duration_s=(tick - open_carry.tick) * context.tick_s,
            distance_m=open_carry.distance_m,
            way_home=way_home if context.mode.has_teams else None,
            ending=ending,
            killer=context.who(killed_by[0], tick).name if killed_by else "",
            weapon=cause_title(context.causes[killed_by[1]]) if killed_by else "",
            end_s=end_s,
            end_x=last[0],
            end_y=last[1],
            replay=context.replay(start_s, open_carry.seat),
            replay_end=context.replay(end_s, open_carry.seat),
            replay_killer=context.replay(end_s, killed_by[0]) if killed_by else "",
        )
        self.done.append(carry)
        self.routes.append(
            [*open_carry.route[:: 1 + len(open_carry.route) // _MAX_ROUTE_POINTS], last]
        )


def _flag_events(batch: Batch) -> list[tuple[int, bool, int, int, str, int]]:
    """In order. Within a tick, a flag is lost before another player takes it."""
    events = batch.events("flag_taken", "flag_dropped", "flag_captured")
    columns = (events[name].tolist() for name in ("tick", "target", "actor", "kind", "detail"))
    listed = [
        (tick, KINDS[kind] == "flag_taken", flag, seat, KINDS[kind], detail)
        for tick, flag, seat, kind, detail in zip(*columns, strict=True)
        if 0 <= flag < TEAM_COUNT
    ]
    stops = np.flatnonzero(~batch.in_play & np.r_[True, batch.in_play[:-1]]) + batch.tick
    ends = [
        (t, False, flag, NO_SEAT, "stop", 0) for t in stops.tolist() for flag in range(TEAM_COUNT)
    ]
    return sorted(listed + ends)
