"""What the match screen draws from: a live connection, the practice course or a replay."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from jetfall.client.core.scene import Scene
from jetfall.client.recording.deciding_moment import Moment
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input
from jetfall.shared.wire.messages import RosterRow, ScoreRow


class LinkMetrics(NamedTuple):
    round_trip_ms: float
    jitter_ms: float
    loss_up_percent: float
    loss_down_percent: float
    queue_ticks: float
    correction_m: float  # the largest since the last reading
    down_kb_per_s: float
    up_kb_per_s: float


class MatchView(NamedTuple):
    """One instant of a match. `game_map` stays the same object for as long as the map lasts."""

    scene: Scene
    game_map: GameMap
    arena: Arena
    title: str
    roster: Mapping[int, RosterRow]
    scores: Mapping[int, ScoreRow]
    pings_ms: Mapping[int, int]
    link: LinkMetrics | None = None  # a new object with each reading
    notice: str = ""  # shown over the match, such as "Paused"
    deciding_moment: Moment | None = None  # if the match were to end now


class MatchSource(Protocol):
    @property
    def status(self) -> str:
        """What it is waiting for, while `advance` returns None."""

    def advance(self, controls: Input, now: float) -> MatchView | None:
        """Called every frame, menus or not. Raises `RunFailedError` when the match is lost."""

    def take_messages(self) -> list[Any]:
        """`Chat` and other messages for the person, each given once."""

    def send(self, message: tuple[Any, ...]) -> None:
        """One of `messages.FROM_CLIENT`. A source with no server ignores it."""

    def close(self) -> None: ...
