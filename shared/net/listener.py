"""The server's side of every connection. It takes datagrams and the time, and returns datagrams."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

from jetfall.shared.net import limits, packets, status
from jetfall.shared.net.address import (
    MAX_DATAGRAM_BYTES,
    UP_OVERHEAD_BYTES,
    Address,
    Datagram,
    Entropy,
)
from jetfall.shared.net.connection import Connection, read_close
from jetfall.shared.net.connection_table import ConnectionEntry, ConnectionTable
from jetfall.shared.net.handshake import noise
from jetfall.shared.net.handshake.admission import Admission, Offer
from jetfall.shared.net.packet_protection.slot_table import SlotTable
from jetfall.shared.net.packets import CONTROL, GAME, CloseCode, FrameType, ProtocolError
from jetfall.shared.net.token_bucket import TokenBucket

TIMED_OUT_REASON = "timed out"
SERVER_ERROR_REASON = "the server had an internal error"
# Timeouts and keepalives are looked at this often, so most polls touch only busy connections.
_SWEEP_S = 0.25
_CONNECTION_ID = slice(1, 1 + packets.ID_BYTES)
_log = logging.getLogger(__name__)


class Service(Protocol):
    def admit(self, connection: Connection, hello: dict[str, Any], now: float) -> str | None:
        """Called once, after the password passed. A string refuses with that reason."""

    def on_game(self, connection: Connection, payload: bytes, now: float) -> None: ...

    def on_message(self, connection: Connection, value: Any, now: float) -> None: ...

    def on_close(self, connection: Connection, reason: str) -> None:
        """Called exactly once for each admitted connection, never from inside `close`."""


class ListenerHandler(Service, Protocol):
    def status(self) -> dict[str, Any]:
        """The answer to a status query: at most 1,000 bytes of msgpack."""


class Listener:
    def __init__(
        self,
        private_key: bytes,
        password: str,
        version: str,
        handler: ListenerHandler,
        entropy: Entropy,
        first_sequence: int = 0,
    ) -> None:
        """An empty password lets anyone in. All counters start at the 32-bit `first_sequence`."""
        self.dropped: Counter[str] = Counter()
        self.slot_table = SlotTable()
        self._key = noise.KeyPair(private_key)
        self.public_key = self._key.public
        encoded_version = packets.encode_version(version)
        self._handler = handler
        self._services: dict[bytes, Service] = {encoded_version: handler}
        self._entropy = entropy
        self._first_sequence = first_sequence
        self._admission = Admission(encoded_version, password, entropy, self.dropped)
        self._peers = ConnectionTable()
        self._awake: dict[bytes, ConnectionEntry] = {}
        self._next_sweep = -math.inf
        self._status: bytes | None = None
        self._status_budget = TokenBucket(limits.STATUS_REPLIES)
        self._reset_budget = TokenBucket(limits.RESETS)
        self._log_budget = TokenBucket(limits.LOGGED_ERRORS)

    @property
    def guest_count(self) -> int:
        """Connections held that are half open or already closed."""
        return len(self._peers.by_id) - len(self._peers.admitted)

    def add_service(self, version: str, service: Service) -> None:
        """It gets the clients that name this version, under the same key, password and limits."""
        encoded = packets.encode_version(version)
        self._services[encoded] = service
        self._admission.versions.append(encoded)

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        """Takes any datagram, and returns the replies to send at once."""
        kind = data[0] if 0 < len(data) <= MAX_DATAGRAM_BYTES else None
        if kind != GAME and kind != CONTROL:
            reply = self._answer_connectionless(kind, data, address, now)
            return () if reply is None else ((reply, address),)
        peer = self._peers.by_id.get(data[_CONNECTION_ID])
        if peer is None:
            return self._answer_unknown(data, address, now)
        connection = peer.connection
        payload = (connection.game if kind == GAME else connection.control).open(data, now)
        if payload is None:
            return ()
        replies: Sequence[Datagram] = ()
        if kind == GAME and peer.is_admitted and connection.close_reason is None:
            try:
                self._services[peer.version].on_game(connection, payload, now)
            except Exception:
                self._on_handler_error(connection, now)
        else:
            replies = self._receive_frame(peer, payload if kind == CONTROL else b"", address, now)
        if address != connection.address:
            return [*replies, *peer.challenge_path(address, len(data), self._entropy, now)]
        return replies

    def poll(self, now: float, most_served: float = limits.MAX_SERVED_PER_POLL) -> list[Datagram]:
        """Call once a tick: reliable traffic, resends, keepalives, closes and timeouts.

        In a crowd the connections take turns, which spreads a broadcast over a few ticks.
        """
        self._status = None
        datagrams = self._sweep(now) if now >= self._next_sweep else []
        if not self._awake:
            return datagrams
        served = 0
        for connection_id in list(self._awake):
            if served >= most_served:
                break
            sent = self._poll_peer(self._awake.pop(connection_id), now)
            served += bool(sent)
            datagrams += sent
        return datagrams

    def close_all(self, reason: str, now: float) -> list[Datagram]:
        """Ends every connection, and returns the last datagrams to send before stopping."""
        for peer in self._peers.admitted.values():
            peer.connection.close(reason, CloseCode.INTERRUPTED)
        return self.poll(now, math.inf)

    def _poll_peer(self, peer: ConnectionEntry, now: float) -> list[Datagram]:
        if not peer.is_admitted:
            return []
        datagrams = peer.connection.poll(now)
        if peer.connection.close_reason is not None:
            datagrams += self._finish(peer, limits.CLOSE_COPIES, now)
        elif peer.connection.is_busy:
            self._awake[peer.connection_id] = peer
        return datagrams

    def _answer_connectionless(
        self, kind: int | None, data: bytes, address: Address, now: float
    ) -> bytes | None:
        if kind == packets.CONNECT_REQUEST:
            return self._admission.answer_connect_request(data, address, now)
        if kind == packets.OFFER:
            return self._answer_offer(data, address, now)
        if kind == packets.STATUS_REQUEST and (header := status.reply_header(data)):
            return self._answer_status(header, now)
        self.dropped["malformed"] += 1
        return None

    def _answer_unknown(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        """After a crash, this saves each client the wait for its timeout."""
        self.dropped["unknown_connection"] += 1
        if len(data) < UP_OVERHEAD_BYTES or not self._reset_budget.take(now):
            return ()
        return ((bytes([packets.RESET]) + data[_CONNECTION_ID], address),)

    def _answer_status(self, header: bytes, now: float) -> bytes | None:
        if not self._status_budget.take(now):
            self.dropped["status_rate"] += 1
            return None
        if self._status is None:
            self._status = b""
            try:
                self._status = packets.pack_value(self._handler.status())
            except Exception:
                self._on_handler_error(None, now)
        if not 0 < len(self._status) <= packets.STATUS_REQUEST_LAYOUT.size - len(header):
            self.dropped["status_unusable"] += 1
            return None
        return header + self._status

    def _answer_offer(self, data: bytes, address: Address, now: float) -> bytes | None:
        offer = self._admission.read_offer(data, address, now)
        if offer is None:
            return None
        if (known := self._peers.by_offer.get(offer.message)) is not None:
            self.dropped["replayed"] += known.answer is None
            return known.answer
        if not self._admission.allow_handshake(address, now):
            return None
        try:
            return self._open_connection(offer, address, now)
        except noise.HandshakeError:
            self.dropped["forged"] += 1
            return None

    def _open_connection(self, offer: Offer, address: Address, now: float) -> bytes:
        connection_id = self._entropy(packets.ID_BYTES)
        while connection_id in self._peers.by_id:
            connection_id = self._entropy(packets.ID_BYTES)
        message, keys = noise.write_answer(
            packets.MAGIC + offer.version,
            offer.message,
            noise.KeyPair(self._entropy(noise.KEY_BYTES)),
            self._key,
            packets.ANSWER_PAYLOAD.pack(connection_id, self._first_sequence),
        )
        answer = packets.ANSWER_LAYOUT.pack(packets.ANSWER, offer.ticket, message)
        connection = Connection(
            connection_id, address, keys, self._first_sequence, self.dropped, now, is_server=True
        )
        peer = ConnectionEntry(connection, connection_id, offer.message, answer, offer.version)
        connection.wake = partial(self._awake.__setitem__, connection_id, peer)
        self._peers.add_guest(peer, now)
        return answer

    def _receive_frame(
        self, peer: ConnectionEntry, frame: bytes, address: Address, now: float
    ) -> Sequence[Datagram]:
        connection = peer.connection
        frame_type = frame[0] if frame else None
        peer.answer = None
        if frame_type == FrameType.RESPONSE:
            peer.confirm_path(frame[1:], address)
            self.slot_table.update_path(connection)
        elif frame_type == FrameType.CLOSE:
            connection.close(read_close(frame)[1])
            return self._finish(peer, 0, now)
        elif connection.close_reason is not None:
            return self._repeat_close(peer, now)
        elif frame_type == FrameType.LOGIN:
            return self._receive_login(peer, frame, now)
        elif frame and peer.is_admitted:
            self._deliver(peer, connection.receive_frame(frame, now), now)
        else:
            self.dropped["unexpected"] += 1
        return ()

    def _receive_login(self, peer: ConnectionEntry, frame: bytes, now: float) -> Sequence[Datagram]:
        connection = peer.connection
        if not peer.is_admitted:
            hello_start = 1 + packets.PROOF_BYTES
            is_right = self._admission.check_password(connection, frame[1:hello_start], now)
            if is_right is None:
                return ()
            if not is_right:
                connection.close("wrong password", CloseCode.WRONG_PASSWORD)
                return self._finish(peer, 1, now)
            if (refusal := self._ask_service(peer, frame[hello_start:], now)) is not None:
                connection.close(refusal, CloseCode.REFUSED)
                return self._finish(peer, 1, now)
            self._peers.admit(peer)
        return (connection.seal(packets.PING_FRAME),)

    def _ask_service(self, peer: ConnectionEntry, packed_hello: bytes, now: float) -> str | None:
        try:
            hello = packets.unpack_value(packed_hello)
        except ProtocolError:
            hello = None
        if not isinstance(hello, dict):
            return "the greeting could not be read"
        try:
            return self._services[peer.version].admit(peer.connection, hello, now)
        except Exception:
            self._on_handler_error(None, now)
            return SERVER_ERROR_REASON

    def _deliver(self, peer: ConnectionEntry, messages: list[Any], now: float) -> None:
        connection = peer.connection
        try:
            for value in messages:
                if connection.close_reason is None:
                    self._services[peer.version].on_message(connection, value, now)
        except Exception:
            self._on_handler_error(connection, now)

    def _sweep(self, now: float) -> list[Datagram]:
        self._next_sweep = now + _SWEEP_S
        self._peers.expire_guests(now)
        datagrams = []
        for connection in self._quiet_connections(now):
            if now - connection.last_received_at > limits.TIMEOUT_S:
                connection.close(TIMED_OUT_REASON, CloseCode.INTERRUPTED)
            else:
                datagrams += connection.keep_alive(now)
        return datagrams

    def _quiet_connections(self, now: float) -> list[Connection]:
        """All that may need a keepalive, or have timed out."""
        quiet, with_slots = self.slot_table.quiet_connections(now - limits.KEEPALIVE_S, now)
        if with_slots < len(self._peers.admitted):
            connections = (peer.connection for peer in self._peers.admitted.values())
            quiet += [each for each in connections if each.slot is None]
        return quiet

    def _finish(self, peer: ConnectionEntry, copies: int, now: float) -> list[Datagram]:
        """Tells the handler and the client. As a guest, the peer can be told again."""
        was_admitted = peer.is_admitted
        peer.close_sent_at = now
        self._peers.add_guest(peer, now)
        if was_admitted:
            try:
                reason = peer.connection.close_reason or ""
                self._services[peer.version].on_close(peer.connection, reason)
            except Exception:
                self._on_handler_error(None, now)
        return peer.connection.close_datagrams(copies)

    def _repeat_close(self, peer: ConnectionEntry, now: float) -> Sequence[Datagram]:
        if peer.close_sent_at is None or now - peer.close_sent_at < limits.RETRY_S / 2:
            return ()
        peer.close_sent_at = now
        return peer.connection.close_datagrams(1)

    def _on_handler_error(self, connection: Connection | None, now: float) -> None:
        self.dropped["handler_error"] += 1
        if self._log_budget.take(now):
            _log.exception("Error %d in serving a connection", self.dropped["handler_error"])
        if connection is not None:
            connection.close(SERVER_ERROR_REASON)
