"""The client's side of a connection. It takes datagrams and the time, and returns datagrams."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from jetfall.shared.errors import BadInputError
from jetfall.shared.net import limits, packets
from jetfall.shared.net.address import (
    MAX_DATAGRAM_BYTES,
    Address,
    Datagram,
    Entropy,
    format_address,
)
from jetfall.shared.net.connection import Connection, read_close
from jetfall.shared.net.disconnect import Disconnect, DisconnectKind, describe
from jetfall.shared.net.handshake import noise
from jetfall.shared.net.handshake.client import ClientHandshake
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.packets import CONTROL, GAME, CloseCode, FrameType
from jetfall.shared.net.routes import Routes
from jetfall.shared.util.text import clean_text

__all__ = ["Dialer", "DialerHandler", "Disconnect", "DisconnectKind"]

# Each address gets a head start on the next.
_STAGGER_S = 0.1
# An invite's private address may lead to someone else's server, so after a wrong key or
# version the other addresses get this long to answer.
_SECOND_CHANCE_S = 3.0
_TICKET = slice(1, 1 + packets.TICKET_BYTES)
_DISCONNECT_OF_CODE: dict[int, DisconnectKind] = {
    CloseCode.REFUSED: DisconnectKind.REFUSED,
    CloseCode.WRONG_PASSWORD: DisconnectKind.WRONG_PASSWORD,
    CloseCode.INTERRUPTED: DisconnectKind.INTERRUPTED,
}


class DialerHandler(Protocol):
    def on_game(self, payload: bytes, now: float) -> None: ...

    def on_message(self, value: Any, now: float) -> None: ...


class Dialer:
    def __init__(
        self,
        addresses: Sequence[Address],
        password: str,
        key_pin: bytes | None,
        version: str,
        hello_for: Callable[[bytes], dict[str, Any]],
        handler: DialerHandler,
        entropy: Entropy,
        now: float,
    ) -> None:
        """`hello_for` is given the key that the server has proved."""
        self.connection: Connection | None = None
        self.server_key: bytes | None = None
        self.disconnect: Disconnect | None = None
        self.dropped: Counter[str] = Counter()
        self._password = password
        self._key_pin = key_pin
        self._version = version
        self._handler = handler
        self._hello_for = hello_for
        self._hello = packets.pack_value(hello_for(bytes(noise.KEY_BYTES)))
        if len(self._hello) > limits.MAX_HELLO_BYTES:
            raise BadInputError(f"name and join options exceed {limits.MAX_HELLO_BYTES} bytes")
        handshakes = [
            ClientHandshake(
                address, packets.encode_version(version), entropy, now + place * _STAGGER_S
            )
            for place, address in enumerate(addresses)
        ]
        self._handshakes = {handshake.ticket: handshake for handshake in handshakes}
        self._failure = Disconnect(DisconnectKind.UNREACHABLE, Routes(addresses).explain_silence())
        self._give_up_at = now + limits.TIMEOUT_S
        # Has keys; becomes `connection` once admitted.
        self._keyed_connection: Connection | None = None
        self._login_at = now

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        """Takes any datagram, and returns the replies to send at once.

        The sender's address proves nothing, and a server with several may answer from another.
        """
        kind = data[0] if 0 < len(data) <= MAX_DATAGRAM_BYTES else None
        connection = self._keyed_connection
        if self.disconnect is not None:
            return ()
        if connection is None:
            return self._receive_handshake(kind, data, now)
        if kind != GAME and kind != CONTROL:
            self._receive_reset(connection, data, now)
            return ()
        payload = (connection.game if kind == GAME else connection.control).open(data, now)
        if payload is None or connection.close_reason is not None:
            return ()
        if kind == CONTROL:
            return self._receive_frame(connection, payload, now)
        self.connection = connection
        self._handler.on_game(payload, now)
        return ()

    def poll(self, now: float) -> Sequence[Datagram]:
        """Call once a tick or more: handshake retries, reliable traffic, keepalives, timeouts."""
        connection = self._keyed_connection
        if self.disconnect is not None:
            return ()
        if connection is None:
            return self._poll_handshakes(now)
        if now - connection.last_received_at > limits.TIMEOUT_S:
            self.disconnect = describe(DisconnectKind.TIMED_OUT, format_address(connection.address))
            return self._send_close(connection, "timed out")
        if connection.close_reason is not None:
            return self.close(connection.close_reason)
        if self.connection is None:
            return self._log_in(connection, now) if now >= self._login_at else ()
        return connection.poll(now) + connection.keep_alive(now)

    def close(self, reason: str) -> Sequence[Datagram]:
        """Leaves, and returns the last datagrams to send."""
        if self.disconnect is not None:
            return ()
        self.disconnect = Disconnect(
            DisconnectKind.LEFT, clean_text(reason, limits.MAX_REASON_CHARACTERS)
        )
        return (
            ()
            if self._keyed_connection is None
            else self._send_close(self._keyed_connection, reason)
        )

    def _send_close(self, connection: Connection, reason: str) -> list[Datagram]:
        connection.close(reason)
        return connection.poll(connection.last_received_at) + connection.close_datagrams(
            limits.CLOSE_COPIES
        )

    def _receive_reset(self, connection: Connection, data: bytes, now: float) -> None:
        """A reset is not authenticated, so it can end only a connection that is already silent."""
        if data != bytes([packets.RESET]) + connection.id.to_bytes(packets.ID_BYTES, "little"):
            self.dropped["unexpected"] += 1
        elif now - connection.last_received_at > limits.SILENCE_S:
            self.disconnect = describe(DisconnectKind.RESET, format_address(connection.address))

    def _poll_handshakes(self, now: float) -> list[Datagram]:
        if now > self._give_up_at or not self._handshakes:
            self.disconnect = self._failure
            return []
        return [
            datagram for handshake in self._handshakes.values() for datagram in handshake.poll(now)
        ]

    def _receive_handshake(self, kind: int | None, data: bytes, now: float) -> list[Datagram]:
        handshake = self._handshakes.get(data[_TICKET])
        if handshake is None:
            self.dropped["unexpected"] += 1
        elif kind == packets.COOKIE and len(data) == packets.COOKIE_LAYOUT.size:
            if handshake.cookie is None:
                self._give_up_at = now + limits.TIMEOUT_S
            return handshake.take_cookie(data, now)
        elif kind == packets.ANSWER and len(data) == packets.ANSWER_LAYOUT.size:
            return self._receive_answer(handshake, data, now)
        elif kind == packets.WRONG_VERSION and len(data) >= packets.WRONG_VERSION_LAYOUT.size:
            _, _, version = packets.WRONG_VERSION_LAYOUT.unpack_from(data)
            theirs = clean_text(version.decode(errors="replace"), limits.MAX_VERSION_BYTES)
            if theirs != self._version:  # or else the connect request was damaged on its way
                versions = {"theirs": theirs, "ours": self._version}
                self._abandon(handshake, DisconnectKind.WRONG_VERSION, now, **versions)
        else:
            self.dropped["malformed"] += 1
        return []

    def _receive_answer(
        self, handshake: ClientHandshake, data: bytes, now: float
    ) -> list[Datagram]:
        try:
            self.server_key, connection_id, first, keys = handshake.read_answer(data)
        except noise.HandshakeError:
            self.dropped["forged"] += 1
            return []
        if self._key_pin is not None and pin_of(self.server_key) != self._key_pin:
            self._abandon(handshake, DisconnectKind.KEY_CHANGED, now)
            return []
        self._hello = packets.pack_value(self._hello_for(self.server_key))
        self._keyed_connection = Connection(
            connection_id, handshake.address, keys, first, self.dropped, now, is_server=False
        )
        return self._log_in(self._keyed_connection, now)

    def _abandon(
        self, handshake: ClientHandshake, kind: DisconnectKind, now: float, **details: str
    ) -> None:
        del self._handshakes[handshake.ticket]
        self._failure = describe(kind, format_address(handshake.address), **details)
        if not self._handshakes:
            self.disconnect = self._failure
        elif not any(other.cookie for other in self._handshakes.values()):
            self._give_up_at = now + _SECOND_CHANCE_S

    def _log_in(self, connection: Connection, now: float) -> list[Datagram]:
        self._login_at = now + limits.RETRY_S
        proof = noise.password_proof(self._password, connection.handshake_hash)
        return [connection.seal(bytes([FrameType.LOGIN]) + proof + self._hello)]

    def _receive_frame(
        self, connection: Connection, frame: bytes, now: float
    ) -> Sequence[Datagram]:
        if not frame:
            self.dropped["malformed"] += 1
        elif frame[0] == FrameType.CHALLENGE:
            return (
                connection.seal(
                    bytes([FrameType.RESPONSE]) + frame[1 : 1 + packets.CHALLENGE_BYTES]
                ),
            )
        elif frame[0] == FrameType.CLOSE:
            code, reason = read_close(frame)
            kind = _DISCONNECT_OF_CODE.get(code, DisconnectKind.CLOSED_BY_SERVER)
            self.disconnect = describe(kind, format_address(connection.address), reason=reason)
            connection.close(reason)
        else:
            self.connection = connection
            for value in connection.receive_frame(frame, now):
                if connection.close_reason is None:
                    self._handler.on_message(value, now)
        return ()
