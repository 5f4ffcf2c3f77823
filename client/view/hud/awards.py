"""Awards for good play, worked out from the events that the player's client was sent."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.labels import has_teams, player_label, team_of
from jetfall.client.view.world.instances import first_obstacle
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind, FlagState
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.state import Event

_MID_AIR_M = 5.0  # from the point of impact down to the ground
_FAST_GRAB_SPEED = 40.0
_QUICK_CAPTURE_SPEED = 25.0  # along the straight line between the stands
_FIRST_STREAK, _STREAK_STEP = 3, 5


class Award(NamedTuple):
    title: str
    detail: str


class Awards:
    def __init__(self) -> None:
        self._life, self._streak = -1, 0
        self._grab_tick: int | None = None  # of a carry that began at the stand

    def earned(self, events: Sequence[Event], view: MatchView) -> Iterator[Award]:
        """Give it each frame's new events. A kill and the drop that it causes come together."""
        scene = view.scene
        if scene.own.life != self._life:
            self._life, self._streak, self._grab_tick = scene.own.life, 0, None
        for event in events:
            if event.actor != scene.seat or scene.seat == NOBODY:
                continue
            if event.kind == EventKind.BLAST and _is_enemy(view, event.target):
                yield from _mid_air(event, view)
            elif event.kind == EventKind.KILL and _is_enemy(view, event.target, events):
                yield from self._kill(event, events, view)
            elif event.kind == EventKind.FLAG_TAKEN:
                yield from self._grab(event, view)
            elif event.kind == EventKind.FLAG_CAPTURED:
                yield from self._capture(event, view)

    def _kill(self, kill: Event, events: Sequence[Event], view: MatchView) -> Iterator[Award]:
        if _died_with_flag(kill.target, events):
            yield Award("Carrier kill", player_label(view, kill.target).name)
        self._streak += 1
        if self._streak == _FIRST_STREAK or self._streak % _STREAK_STEP == 0:
            yield Award("Streak", f"{self._streak} kills")

    def _grab(self, event: Event, view: MatchView) -> Iterator[Award]:
        self._grab_tick = event.tick if event.detail == FlagState.HOME else None
        speed = math.hypot(*view.scene.own.body.velocity)
        if self._grab_tick is not None and speed >= _FAST_GRAB_SPEED:
            yield Award("Fast grab", f"{speed:.0f} m/s")

    def _capture(self, event: Event, view: MatchView) -> Iterator[Award]:
        if self._grab_tick is not None:
            seconds = (event.tick - self._grab_tick) * TICK_S
            way_m = math.dist(*(base.stand for base in view.game_map.bases))
            if seconds * _QUICK_CAPTURE_SPEED <= way_m:
                yield Award("Quick capture", f"{seconds:.1f} s")


def _mid_air(blast: Event, view: MatchView) -> Iterator[Award]:
    at = blast.position
    if first_obstacle(view.arena, at, at - UP * _MID_AIR_M)[0] >= 1.0:
        yield Award("Mid-air", f"{math.dist(at, view.scene.own.body.position):.0f} m")


def _died_with_flag(seat: int, events: Sequence[Event]) -> bool:
    drop = EventKind.FLAG_DROPPED, seat, DropReason.KILLED
    return any((event.kind, event.actor, event.detail) == drop for event in events)


def _is_enemy(view: MatchView, seat: int, events: Sequence[Event] = ()) -> bool:
    """A dead rabbit is a chaser again at once, so only its dropped flag shows what it was."""
    own = view.scene.seat
    if seat == own or seat not in view.roster:
        return False
    was_rabbit = not has_teams(view) and _died_with_flag(seat, events)
    return was_rabbit or team_of(view, seat) != team_of(view, own)
