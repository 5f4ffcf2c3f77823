"""The whole client as a function of datagrams, controls and time. A driver needs four calls:

`receive` for each datagram, `update` each frame or at `wake_at`, `scene` to draw, and `close`.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Protocol

from jetfall.client.core.frame_meter import FrameMeter
from jetfall.client.core.match_client import MatchClient, NetcodeFeatures
from jetfall.client.core.replica import TUNING_EPOCHS, SnapshotResult
from jetfall.client.core.scene import Scene
from jetfall.client.core.view_sender import ViewSender
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.formats.packing import map_hash, unpack_map
from jetfall.shared.maps.model import GameMap
from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.dialer import Dialer, Disconnect, DisconnectKind
from jetfall.shared.net.disconnect import TRANSIENT
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.limits import SILENCE_S
from jetfall.shared.net.packet_protection.loss_meter import LossMeter, read_loss
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.state import Input
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import Hello, MatchStart, RosterRow, ScoreRow

_KEPT_MESSAGES = 256
_LOSS_READ_EVERY_S = 0.5


class MapCache(Protocol):
    """Where maps are kept between joins, by their hash."""

    def get(self, packed_hash: str, /) -> bytes | None: ...

    def put(self, packed: bytes, /) -> object: ...


@dataclass(frozen=True)
class JoinOptions:
    addresses: Sequence[Address]
    hello: Hello
    password: str = field(default="", repr=False)
    key_pin: bytes | None = None
    features: NetcodeFeatures = field(default_factory=NetcodeFeatures)
    reconnect_for_s: float = 0.0  # after a timeout, or a stop or crash of the server
    token_for: Callable[[bytes], bytes] | None = None  # from the server's key, in place of hello's

    def hello_for(self, server_key: bytes) -> dict[str, Any]:
        token = self.token_for(server_key) if self.token_for else self.hello.token
        return self.hello._replace(token=token)._asdict()


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> tuple[GameMap, Arena]:
    """Neither is ever changed, so all the clients of a process can share them."""
    game_map = unpack_map(packed)
    return game_map, build_arena(game_map)


class ClientCore:
    reports_frame_times = True

    def __init__(
        self, join_options: JoinOptions, maps: MapCache, entropy: Entropy, now: float
    ) -> None:
        self.game_map: GameMap | None = None
        self.inbox: deque[Any] = deque(maxlen=_KEPT_MESSAGES)  # chat, and all else for a person
        self.on_snapshot: Callable[[int], None] | None = None  # gets each `SnapshotResult`
        self.wake_at = now
        self._join_options, self._maps, self._entropy = join_options, maps, entropy
        self._loaded: tuple[str, GameMap, Arena] | None = None
        self._lost: tuple[float, Disconnect] | None = None  # when and why, until it is back
        self._fault: Disconnect | None = None
        self._loss_read_at = now
        self._frame_meter = FrameMeter(now)
        self._dial(now)

    @property
    def disconnect(self) -> Disconnect | None:
        return self.dialer.disconnect and (self._fault or self.dialer.disconnect)

    def notice(self, now: float) -> str:
        """Why the controls have no effect, in words for the player. Empty if they do."""
        connection, match_client = self.dialer.connection, self.match_client
        if disconnect := self.disconnect:
            return disconnect.reason
        if self._lost:
            return f"{self._lost[1].reason.removesuffix('.')}. Reconnecting"
        if connection is None:
            return f"Calling {self._join_options.addresses[0][0]}"
        if now - connection.last_received_at > SILENCE_S:
            return "Connection interrupted"
        if self.start and not match_client:
            return f"Downloading {self.start.map_name}"
        if self.paused:
            return "Paused by the host"
        if not match_client or not match_client.sends_keys:
            return "Joining the match"
        if match_client.input_clock is None:
            return "Waiting for the server"
        return "The server is not receiving your input" * (
            now - match_client.answered_at > SILENCE_S
        )

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        replies = self.dialer.receive(data, address, now)
        if self.dialer.disconnect:
            self._reconnect(self.dialer.disconnect, now)
        return replies

    def update(self, controls: Input, now: float) -> list[Datagram]:
        connection, match_client = self.dialer.connection, self.match_client
        datagrams: list[Datagram] = []
        self.wake_at = now + TICK_S
        if connection and match_client and not self.paused and connection.close_reason is None:
            for payload in match_client.run_due_ticks(controls, now):
                datagrams.append((connection.send_game(payload), connection.address))
            if (tick_at := match_client.next_tick_at) is not None and tick_at > now:
                self.wake_at = min(tick_at, now + 2 * TICK_S)
            if now - self._loss_read_at > _LOSS_READ_EVERY_S:
                self._loss_read_at = now
                read_loss(self.downlink_loss, connection.game.channel)
        self._end_frame(connection, now)
        datagrams += self.dialer.poll(now)
        if self.dialer.disconnect:
            self._reconnect(self.dialer.disconnect, now)
        return datagrams

    def scene(self, now: float) -> Scene | None:
        """None until the first snapshot of a match. The same record is refilled by each call."""
        match_client = self.match_client
        return (
            match_client.build_scene(now)
            if match_client and match_client.replica.newest_tick >= 0
            else None
        )

    def send(self, message: tuple[Any, ...]) -> None:
        """One of `messages.FROM_CLIENT`. It is dropped if there is no connection yet."""
        if self.dialer.connection:
            self.dialer.connection.send_message(messages.encode(message))
            if isinstance(message, messages.Bookmark) and self.match_client:
                recorder, now = self.match_client.view_recorder, self._frame_meter.frame_at
                self.view_sender.on_bookmark(message.tick, recorder, now)

    def close(self, reason: str = "left") -> Sequence[Datagram]:
        return self.dialer.close(reason)

    def _end_frame(self, connection: Connection | None, now: float) -> None:
        frame_times = self._frame_meter.add_frame(now)
        if connection and self.match_client:
            self.match_client.view_recorder.add_frame(now, self.paused)
            if frame_times and self.reports_frame_times:
                self.send(frame_times)
            if part := self.view_sender.next_part(connection, now):
                self.send(part)

    def _dial(self, now: float) -> None:
        """Nothing of an earlier connection stands, but for the map."""
        join_options = self._join_options
        login = (join_options.password, join_options.key_pin, messages.protocol_version())
        self.dialer = Dialer(
            join_options.addresses, *login, join_options.hello_for, self, self._entropy, now
        )
        self.start: MatchStart | None = None
        self.match_client: MatchClient | None = None  # None while a map loads
        self.paused = False
        self.roster: dict[int, RosterRow] = {}
        self.scores: dict[int, ScoreRow] = {}
        self.pings_ms: dict[int, int] = {}
        self.downlink_loss = LossMeter()
        self.view_sender = ViewSender()
        self._early_tuning: deque[messages.TuningChange] = deque(maxlen=TUNING_EPOCHS)

    def _reconnect(self, disconnect: Disconnect, now: float) -> None:
        """Dial again, to the same key and in the same role, if the ending may not last."""
        join_options, start, key = self._join_options, self.start, self.dialer.server_key
        if not join_options.reconnect_for_s or self._fault or disconnect.kind not in TRANSIENT:
            return
        if key and disconnect.kind is not DisconnectKind.UNREACHABLE:
            watches = start.seat == NOBODY if start else join_options.hello.spectate
            hello = join_options.hello._replace(spectate=watches)
            self._join_options = replace(join_options, hello=hello, key_pin=pin_of(key))
            self._lost = self._lost or (now, disconnect)
        if self._lost and now - self._lost[0] > join_options.reconnect_for_s:
            self._fault = self._lost[1]
        elif self._lost:
            self._dial(now)

    # The dialer calls these two.

    def on_game(self, payload: bytes, now: float) -> None:
        if (match_client := self.match_client) and (connection := self.dialer.connection):
            result = match_client.receive(payload, now)
            if result == SnapshotResult.MALFORMED:
                self.dialer.dropped["malformed_snapshot"] += 1
            else:
                loss_up = match_client.uplink_loss
                match_client.view_recorder.add_snapshot(result, connection, loss_up, now)
            if self.on_snapshot:
                self.on_snapshot(result)

    def on_message(self, value: Any, now: float) -> None:
        try:
            self._take(messages.decode(value, messages.FROM_SERVER), now)
        except BadInputError as error:
            self._fault = Disconnect(
                DisconnectKind.REFUSED, f"the server sent something unusable: {error}"
            )
            if self.dialer.connection:
                self.dialer.connection.close(str(error))

    def _take(self, message: Any, now: float) -> None:
        match message:
            case MatchStart():
                self._begin(message, now)
            case messages.MapData(packed):
                self._take_map(packed, now)
            case messages.TuningChange():
                self._take_tuning(message)
            case messages.Roster(seated, left):
                self._take_roster(seated, left)
            case messages.Scores(changed):
                self.scores.update((row.seat, row) for row in changed)
            case messages.Pings(round_trips_ms):
                self.pings_ms = dict(round_trips_ms)
            case messages.Paused(paused):
                self.paused = paused
                if self.match_client:
                    self.match_client.restart_clocks()
            case None:
                raise BadInputError("a message could not be read")
            case _:
                self.inbox.append(message)

    def _begin(self, start: MatchStart, now: float) -> None:
        self.start, self.match_client, self._lost = start, None, None
        self._early_tuning.clear()
        if self._loaded and self._loaded[0] == start.map_hash:
            self._enter(start, *self._loaded[1:], now)
        elif (packed := self._maps.get(start.map_hash)) and map_hash(packed) == start.map_hash:
            self._load(start, packed, now)
        else:
            self.send(messages.NeedMap(start.number))

    def _take_map(self, packed: bytes, now: float) -> None:
        """Messages keep their order, so a map comes before the next `MatchStart`."""
        if not self.start or self.match_client or map_hash(packed) != self.start.map_hash:
            raise BadInputError("a map came that was not asked for")
        self._load(self.start, packed, now)
        self._maps.put(packed)

    def _load(self, start: MatchStart, packed: bytes, now: float) -> None:
        self._loaded = (start.map_hash, *_unpack(packed))
        self._enter(start, *self._loaded[1:], now)

    def _enter(self, start: MatchStart, game_map: GameMap, arena: Arena, now: float) -> None:
        self.game_map = game_map
        self.match_client = MatchClient(start, arena, self._join_options.features, now)
        for change in self._early_tuning:
            self.match_client.schedule_tuning(change)
        if self.paused:
            self.match_client.restart_clocks()
        self._follow_own_team()
        self.send(messages.Ready(start.number))

    def _take_tuning(self, change: messages.TuningChange) -> None:
        if self.match_client:
            self.match_client.schedule_tuning(change)
        else:
            self._early_tuning.append(change)

    def _take_roster(self, seated: list[RosterRow], left: list[int]) -> None:
        replaced = [row.seat for row in seated if self.roster.get(row.seat, row).name != row.name]
        for seat in left + replaced:
            self.roster.pop(seat, None)
            self.scores.pop(seat, None)
            self.pings_ms.pop(seat, None)
        self.roster.update((row.seat, row) for row in seated)
        self._follow_own_team()

    def _follow_own_team(self) -> None:
        seat = self.start.seat if self.start else NOBODY
        if self.match_client and seat in self.roster:
            self.match_client.set_team(self.roster[seat].team)
