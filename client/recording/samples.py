"""Samples a live match once a tick. This runs in a frame, so it only copies."""

from collections import deque
from typing import Any, NamedTuple

from jetfall.client.core.core import ClientCore
from jetfall.client.core.scene import Scene
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.state import Input, MatchState, Pawn
from jetfall.shared.wire.messages import (
    Bookmark,
    Chat,
    Display,
    MatchStart,
    RosterRow,
    ScoreRow,
    ShowBanner,
)

MAX_BRIDGED_TICKS = 16  # a longer time without a frame is a gap
_MAX_EVENTS = 256  # of one sample
_MAX_MESSAGES = 64


class Venue(NamedTuple):
    """Where a match is played. The key only tells servers apart, and is never stored."""

    server_key: bytes | None
    start: MatchStart
    game_map: GameMap


class Sample(NamedTuple):
    """The first frame of a tick. Nothing changes it afterwards, so any thread may read it."""

    venue: Venue
    tick: float
    own_tick: float
    seat: int
    own: Pawn
    controls: Input | None  # None on autopilot
    standing: MatchState
    tuning: bytes
    players: bytes  # these three are arrays of the scene's records
    projectiles: bytes
    events: bytes  # since the last sample
    roster: dict[int, RosterRow]
    scores: dict[int, ScoreRow]
    pings_ms: dict[int, int]
    display: Display | None
    messages: tuple[Chat | ShowBanner | Bookmark, ...]  # since the last sample

    def is_same_match(self, earlier: "Sample") -> bool:
        """A change of side and a rejoin each bring a `MatchStart`, just as a new match does."""
        if self.venue.start is earlier.venue.start:
            return True
        is_later = self.tick > earlier.tick - MAX_BRIDGED_TICKS
        return is_later and self._identity() == earlier._identity()

    def adjoins(self, earlier: "Sample") -> bool:
        is_near = int(self.tick) - int(earlier.tick) <= MAX_BRIDGED_TICKS
        return is_near and self.venue.start is earlier.venue.start

    def _identity(self) -> tuple[object, ...]:
        standing, (key, start, _) = self.standing, self.venue
        return key, start.map_hash, standing.mode, standing.phase, standing.phase_end_tick


class Sampler:
    def __init__(self, core: ClientCore) -> None:
        self._core = core
        self._venue: Venue | None = None
        self._tick = self._events_seen = 0
        self._display: Display | None = None
        self._messages: deque[Any] = deque(maxlen=_MAX_MESSAGES)

    def note(self, message: object) -> None:
        """Any message that is sent or received. Those that a replay shows are kept."""
        if isinstance(message, Display):
            self._display = message
        elif isinstance(message, Chat | ShowBanner | Bookmark):
            self._messages.append(message)

    def take(self, scene: Scene, controls: Input) -> Sample | None:
        """Call it every frame. It returns None until the scene reaches another tick."""
        core = self._core
        if self._venue is None or self._venue.start is not core.start:
            assert core.start and core.game_map
            self._venue = Venue(core.dialer.server_key, core.start, core.game_map)
            self._tick, self._events_seen = core.start.first_tick - 1, 0
        if int(scene.tick) <= self._tick:
            return None
        first_event = max(self._events_seen, scene.events.count - _MAX_EVENTS)
        self._tick, self._events_seen = int(scene.tick), scene.events.count
        messages = tuple(self._messages)
        self._messages.clear()
        return Sample(
            venue=self._venue,
            tick=scene.tick,
            own_tick=scene.own_tick,
            seat=scene.seat,
            own=scene.own.clone(),
            controls=None if scene.on_autopilot else controls.clone(),
            standing=scene.standing.clone(),
            tuning=bytes(scene.tuning),
            players=_first(scene.figures, scene.seat_limit),
            projectiles=_first(scene.missiles, scene.missile_count),
            events=b"".join(map(bytes, events_since(scene.events, first_event))),
            roster=core.roster.copy(),
            scores=core.scores.copy(),
            pings_ms=core.pings_ms.copy(),
            display=self._display,
            messages=messages,
        )


def _first(records: Any, count: int) -> bytes:
    return bytes(memoryview(records)[:count])
