"""A match on a server, as a source for the window."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from jetfall.client.core.core import ClientCore, JoinOptions
from jetfall.client.core.replica import SnapshotResult
from jetfall.client.core.scene import Scene
from jetfall.client.recording.deciding_moment import MomentKeeper
from jetfall.client.recording.samples import Sampler
from jetfall.client.sources.match_source import LinkMetrics, MatchView
from jetfall.client.transport import Transport
from jetfall.shared.errors import RunFailedError
from jetfall.shared.limits import MAX_NAME_CHARS
from jetfall.shared.maps.store import MapStore
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.disconnect import Disconnect, DisconnectKind
from jetfall.shared.net.invite import Invite, pin_of
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.state import Input
from jetfall.shared.util.keys import known_pin, load_player_key, remember_pin
from jetfall.shared.util.sockets import resolve_routes
from jetfall.shared.util.text import clean_text
from jetfall.shared.wire.messages import ChooseLoadout, Hello, MatchStart

if TYPE_CHECKING:
    from jetfall.client.recording.recorder import ClientRecorder

RECONNECT_FOR_S = 30 * 60.0
_RECONNECT_TO_OWN_FOR_S = 5.0  # nobody would start that server again
_READ_LINK_EVERY_S = 0.25


class KeyChangedError(RunFailedError):
    """A bare address answered with another key than last time. No password was sent."""

    def __init__(self, reason: str, invite: Invite) -> None:
        super().__init__(reason)
        self.invite = invite  # pins the new key, for a player who chooses to trust it


class WrongPasswordError(RunFailedError):
    def __init__(self, reason: str, invite: Invite) -> None:
        super().__init__(reason)
        self.invite = invite


class LiveMatch:
    def __init__(
        self,
        invite: Invite,
        name: str,
        spectate: bool = False,
        stop_server: Callable[[], None] | None = None,
        recorder: "ClientRecorder | None" = None,
    ) -> None:
        """Looking up the host's name may block. `stop_server` is for one of the player's own."""
        self.invite = invite
        self._place = invite.hosts[0], invite.port
        player, pin = load_player_key(), invite.key_pin or known_pin(*self._place)
        former_tokens = player.former_tokens(*self._place, pin)
        # The token is filled in once the server has proved its key.
        hello = Hello(clean_text(name, MAX_NAME_CHARS), b"", spectate, former_tokens)
        wait_s = _RECONNECT_TO_OWN_FOR_S if stop_server else RECONNECT_FOR_S
        routes = resolve_routes(invite)
        join_options = JoinOptions(
            routes.addresses,
            hello,
            invite.password,
            pin,
            reconnect_for_s=wait_s,
            token_for=player.token_for,
        )
        self._now = now = time.perf_counter()
        self.core = ClientCore(join_options, MapStore(), os.urandom, now)
        self.core.on_snapshot = self._on_snapshot
        self._stop_server = stop_server
        self._sampler, self._moments, self._recorder = Sampler(self.core), MomentKeeper(), recorder
        self._transport = Transport(routes.addresses, routes)
        self._is_admitted = False
        self._link: LinkMetrics | None = None
        self._loadout = ChooseLoadout(Frame.STRIDER.value, 0)
        self._loadout_sent_for: MatchStart | None = None
        self._worst_correction_m = 0.0
        self._counted = (now, 0, 0)

    @property
    def status(self) -> str:
        return self.core.notice(self._now)

    def advance(self, controls: Input, now: float) -> MatchView | None:
        core, transport, self._now = self.core, self._transport, now
        for data, address in transport.receive():
            transport.send(core.receive(data, address, now))
        if core.start is not self._loadout_sent_for:  # at once, to be in time for the first spawn
            self._loadout_sent_for = core.start
            core.send(self._loadout)
        transport.send(core.update(controls, now))
        if disconnect := core.disconnect:
            raise self._error_for(disconnect)
        scene, connection = core.scene(now), core.dialer.connection
        if not (scene and connection and core.match_client and core.game_map and core.start):
            return None
        if not self._is_admitted:
            self._remember_key()
        self._read_link(connection, now)
        self._sample(scene, controls)
        people = core.roster, core.scores, core.pings_ms
        place = core.game_map, core.match_client.arena, core.start.server_name
        return MatchView(scene, *place, *people, self._link, self.status, self._moments.moment)

    def take_messages(self) -> list[Any]:
        inbox = self.core.inbox
        messages = [inbox.popleft() for _ in range(len(inbox))]
        for message in messages:
            self._sampler.note(message)
        return messages

    def send(self, message: tuple[Any, ...]) -> None:
        if isinstance(message, ChooseLoadout):
            self._loadout = message
        self._sampler.note(message)
        self.core.send(message)

    def close(self) -> None:
        self._transport.send(self.core.close())
        self._transport.close()
        if self._stop_server:
            self._stop_server()

    def _sample(self, scene: Scene, controls: Input) -> None:
        if sample := self._sampler.take(scene, controls):
            self._moments.add(sample)
            if self._recorder:
                self._recorder.add(sample)

    def _error_for(self, disconnect: Disconnect) -> RunFailedError:
        key = self.core.dialer.server_key
        if disconnect.kind is DisconnectKind.KEY_CHANGED and key and not self.invite.key_pin:
            return KeyChangedError(disconnect.reason, replace(self.invite, key_pin=pin_of(key)))
        if disconnect.kind is DisconnectKind.WRONG_PASSWORD:
            return WrongPasswordError(disconnect.reason, self.invite)
        return RunFailedError(self._transport.explain(disconnect))

    def _remember_key(self) -> None:
        self._is_admitted = True
        pin = pin_of(self.core.dialer.server_key or b"")
        if known_pin(*self._place) != pin and not self._stop_server:
            remember_pin(*self._place, pin)

    def _on_snapshot(self, result: int) -> None:
        if result == SnapshotResult.RECONCILED and self.core.match_client:
            correction_m = self.core.match_client.replica.correction_m
            self._worst_correction_m = max(self._worst_correction_m, correction_m)

    def _read_link(self, connection: Connection, now: float) -> None:
        match_client, (counted_at, received, sent) = self.core.match_client, self._counted
        if (
            now - counted_at < _READ_LINK_EVERY_S
            or not match_client
            or not match_client.input_clock
        ):
            return
        if connection.received_bytes < received:  # it is a new connection
            received = sent = 0
        per_kb_s = 1 / (1000 * (now - counted_at))
        self._link = LinkMetrics(
            round_trip_ms=match_client.round_trip_s * 1000,
            jitter_ms=match_client.input_clock.jitter_s * 1000,
            loss_up_percent=match_client.uplink_loss * 100,
            loss_down_percent=self.core.downlink_loss.share * 100,
            queue_ticks=match_client.input_clock.queue_ticks,
            correction_m=self._worst_correction_m,
            down_kb_per_s=(connection.received_bytes - received) * per_kb_s,
            up_kb_per_s=(connection.sent_bytes - sent) * per_kb_s,
        )
        self._counted = (now, connection.received_bytes, connection.sent_bytes)
        self._worst_correction_m = 0.0
