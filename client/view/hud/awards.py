"""Awards for good play, worked out from the events that the player's client was sent."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.labels import has_teams, player_label, team_of
from jetfall.client.view.world.instances import first_obstacle
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import NOBODY, DropReason, EventKind, FlagState
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.state import Event
from jetfall.shared.wire.records import MoveFlags

_MID_AIR_M = 5.0  # from the point of impact down to the ground
_FAST_GRAB_SPEED = 40.0
_QUICK_CAPTURE_SPEED = 25.0  # along the straight line between the stands
_FIRST_STREAK, _STREAK_STEP = 3, 5
_KEPT_SHOTS, _KEPT_TICKS = 64, 64


class Award(NamedTuple):
    title: str
    detail: str


class Awards:
    def __init__(self) -> None:
        self._life, self._streak = -1, 0
        self._grab_tick: int | None = None  # of a carry that began at the stand
        # The server's events come a round trip or a flight late, so these are kept for them.
        self._muzzles: deque[tuple[int, Vec3]] = deque(maxlen=_KEPT_SHOTS)
        self._speeds: deque[tuple[int, float]] = deque(maxlen=_KEPT_TICKS)
        self._harmed: dict[int, bool] = {}  # by seat: whether the latest hit did damage

    def earned(self, events: Sequence[Event], view: MatchView) -> Iterator[Award]:
        """Give it each frame's new events. A kill and the drop that it causes come together."""
        scene = view.scene
        if scene.own.life != self._life:
            self._life, self._streak, self._grab_tick = scene.own.life, 0, None
        if not self._speeds or self._speeds[-1][0] != int(scene.own_tick):
            self._speeds.append((int(scene.own_tick), math.hypot(*scene.own.body.velocity)))
        own = [event for event in events if event.actor == scene.seat != NOBODY]
        self._harmed |= {hit.target: hit.amount > 0 for hit in own if hit.kind == EventKind.HIT}
        for event in own:
            if event.kind == EventKind.SHOT:
                self._muzzles.append((event.shot_tick, event.position))
            elif event.kind == EventKind.BLAST and _is_enemy(view, event.target):
                yield from self._mid_air(event, view)
            elif event.kind == EventKind.KILL and _is_enemy(view, event.target, events):
                yield from self._kill(event, events, view)
            elif event.kind == EventKind.FLAG_TAKEN:
                yield from self._grab(event)
            elif event.kind == EventKind.FLAG_CAPTURED:
                yield from self._capture(event, view)

    def _mid_air(self, blast: Event, view: MatchView) -> Iterator[Award]:
        at, victim = blast.position, view.scene.figures[blast.target]
        is_standing = victim.shown and victim.move_flags & MoveFlags.GROUNDED  # as on a ledge
        is_high = first_obstacle(view.arena, at, at - UP * _MID_AIR_M)[0] >= 1.0
        if is_high and not is_standing and self._harmed.get(blast.target):
            muzzle = dict(self._muzzles).get(blast.shot_tick, view.scene.own.body.position)
            yield Award("Mid-air", f"{math.dist(at, muzzle):.0f} m")

    def _kill(self, kill: Event, events: Sequence[Event], view: MatchView) -> Iterator[Award]:
        if _died_with_flag(kill.target, events):
            yield Award("Carrier kill", player_label(view, kill.target).name)
        self._streak += 1
        if self._streak == _FIRST_STREAK or self._streak % _STREAK_STEP == 0:
            yield Award("Streak", f"{self._streak} kills")

    def _grab(self, event: Event) -> Iterator[Award]:
        self._grab_tick = event.tick if event.detail == FlagState.HOME else None
        _, speed = min(self._speeds, key=lambda kept: abs(kept[0] - event.tick))
        if self._grab_tick is not None and speed >= _FAST_GRAB_SPEED:
            yield Award("Fast grab", f"{speed:.0f} m/s")

    def _capture(self, event: Event, view: MatchView) -> Iterator[Award]:
        if self._grab_tick is not None:
            seconds = (event.tick - self._grab_tick) * TICK_S
            way_m = math.dist(*(base.stand for base in view.game_map.bases))
            if seconds * _QUICK_CAPTURE_SPEED <= way_m:
                yield Award("Quick capture", f"{seconds:.1f} s")


def _died_with_flag(seat: int, events: Sequence[Event]) -> bool:
    drop = EventKind.FLAG_DROPPED, seat, DropReason.KILLED
    return any((event.kind, event.actor, event.detail) == drop for event in events)


def _is_enemy(view: MatchView, seat: int, events: Sequence[Event] = ()) -> bool:
    """Of one whom the player harmed. In Rabbit, either may have changed sides since."""
    own = view.scene.seat
    if seat == own or seat not in view.roster:
        return False
    if not has_teams(view) and not view.scene.tuning.match.friendly_fire:
        return True
    was_rabbit = not has_teams(view) and _died_with_flag(seat, events)
    return was_rabbit or team_of(view, seat) != team_of(view, own)
