"""The client's side of a connection. It takes datagrams and the time, and returns datagrams."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from jetfall.shared.errors import BadInputError
from jetfall.shared.net import limits, noise, packets
from jetfall.shared.net.address import (
    MAX_DATAGRAM_BYTES,
    Address,
    Datagram,
    Entropy,
    format_address,
)
from jetfall.shared.net.attempt import Attempt
from jetfall.shared.net.connection import Connection, read_close
from jetfall.shared.net.ending import Ending, EndingKind, describe
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.packets import CONTROL, GAME, CloseCode, Frame
from jetfall.shared.text import clean_text

__all__ = ["Dialer", "DialerHandler", "Ending", "EndingKind"]

# Each address gets a head start on the next.
_STAGGER_S = 0.1
# An invite's private address may lead to someone else's server, so after a wrong key or
# version the other addresses get this long to answer.
_SECOND_CHANCE_S = 3.0
_TICKET = slice(1, 1 + packets.TICKET_BYTES)
_ENDING_OF_CODE: dict[int, EndingKind] = {
    CloseCode.REFUSED: EndingKind.REFUSED,
    CloseCode.WRONG_PASSWORD: EndingKind.WRONG_PASSWORD,
    CloseCode.INTERRUPTED: EndingKind.INTERRUPTED,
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
        self.ending: Ending | None = None
        self.dropped: Counter[str] = Counter()
        self._password = password
        self._key_pin = key_pin
        self._version = version
        self._handler = handler
        self._hello_for = hello_for
        self._hello = packets.pack_value(hello_for(bytes(noise.KEY_BYTES)))
        if len(self._hello) > limits.MAX_HELLO_BYTES:
            raise BadInputError(f"name and join options exceed {limits.MAX_HELLO_BYTES} bytes")
        attempts = [
            Attempt(address, packets.encode_version(version), entropy, now + place * _STAGGER_S)
            for place, address in enumerate(addresses)
        ]
        self._attempts = {attempt.ticket: attempt for attempt in attempts}
        self._failure = describe(
            EndingKind.UNREACHABLE, " or ".join(map(format_address, addresses))
        )
        self._give_up_at = now + limits.TIMEOUT_S
        self._link: Connection | None = None  # has keys; becomes `connection` once admitted
        self._login_at = now

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        """Takes any datagram, and returns the replies to send at once.

        The sender's address proves nothing, and a server with several may answer from another.
        """
        kind = data[0] if 0 < len(data) <= MAX_DATAGRAM_BYTES else None
        link = self._link
        if self.ending is not None:
            return ()
        if link is None:
            return self._receive_handshake(kind, data, now)
        if kind != GAME and kind != CONTROL:
            self._receive_reset(link, data, now)
            return ()
        payload = (link.game if kind == GAME else link.control).open(data)
        if payload is None or link.close_reason is not None:
            return ()
        link.heard_at = now
        if kind == CONTROL:
            return self._receive_frame(link, payload, now)
        self.connection = link
        self._handler.on_game(payload, now)
        return ()

    def poll(self, now: float) -> Sequence[Datagram]:
        """Call once a tick or more: handshake retries, reliable traffic, keepalives, timeouts."""
        link = self._link
        if self.ending is not None:
            return ()
        if link is None:
            return self._poll_attempts(now)
        if now - link.heard_at > limits.TIMEOUT_S:
            self.ending = describe(EndingKind.TIMED_OUT, format_address(link.address))
            return self._hang_up(link, "timed out")
        if link.close_reason is not None:
            return self.close(link.close_reason)
        if self.connection is None:
            return self._log_in(link, now) if now >= self._login_at else ()
        return link.poll(now) + link.keep_alive(now)

    def close(self, reason: str) -> Sequence[Datagram]:
        """Leaves, and returns the last datagrams to send."""
        if self.ending is not None:
            return ()
        self.ending = Ending(EndingKind.LEFT, clean_text(reason, limits.MAX_REASON_CHARACTERS))
        return () if self._link is None else self._hang_up(self._link, reason)

    def _hang_up(self, link: Connection, reason: str) -> list[Datagram]:
        link.close(reason)
        return link.poll(link.heard_at) + link.farewell(limits.CLOSE_COPIES)

    def _receive_reset(self, link: Connection, data: bytes, now: float) -> None:
        """A reset is not authenticated, so it can end only a connection that is already silent."""
        if data != bytes([packets.RESET]) + link.id.to_bytes(packets.ID_BYTES, "little"):
            self.dropped["unexpected"] += 1
        elif now - link.heard_at > limits.SILENCE_S:
            self.ending = describe(EndingKind.RESET, format_address(link.address))

    def _poll_attempts(self, now: float) -> list[Datagram]:
        if now > self._give_up_at or not self._attempts:
            self.ending = self._failure
            return []
        return [datagram for attempt in self._attempts.values() for datagram in attempt.poll(now)]

    def _receive_handshake(self, kind: int | None, data: bytes, now: float) -> list[Datagram]:
        attempt = self._attempts.get(data[_TICKET])
        if attempt is None:
            self.dropped["unexpected"] += 1
        elif kind == packets.COOKIE and len(data) == packets.COOKIE_LAYOUT.size:
            if attempt.cookie is None:
                self._give_up_at = now + limits.TIMEOUT_S
            return attempt.take_cookie(data, now)
        elif kind == packets.ANSWER and len(data) == packets.ANSWER_LAYOUT.size:
            return self._receive_answer(attempt, data, now)
        elif kind == packets.WRONG_VERSION and len(data) >= packets.WRONG_VERSION_LAYOUT.size:
            _, _, version = packets.WRONG_VERSION_LAYOUT.unpack_from(data)
            theirs = clean_text(version.decode(errors="replace"), limits.MAX_VERSION_BYTES)
            if theirs != self._version:  # or else the knock was damaged on its way
                versions = {"theirs": theirs, "ours": self._version}
                self._abandon(attempt, EndingKind.WRONG_VERSION, now, **versions)
        else:
            self.dropped["malformed"] += 1
        return []

    def _receive_answer(self, attempt: Attempt, data: bytes, now: float) -> list[Datagram]:
        try:
            self.server_key, label, first, keys = attempt.read_answer(data)
        except noise.HandshakeError:
            self.dropped["forged"] += 1
            return []
        if self._key_pin is not None and pin_of(self.server_key) != self._key_pin:
            self._abandon(attempt, EndingKind.KEY_CHANGED, now)
            return []
        self._hello = packets.pack_value(self._hello_for(self.server_key))
        self._link = Connection(
            label, attempt.address, keys, first, self.dropped, now, is_server=False
        )
        return self._log_in(self._link, now)

    def _abandon(self, attempt: Attempt, kind: EndingKind, now: float, **details: str) -> None:
        del self._attempts[attempt.ticket]
        self._failure = describe(kind, format_address(attempt.address), **details)
        if not self._attempts:
            self.ending = self._failure
        elif not any(other.cookie for other in self._attempts.values()):
            self._give_up_at = now + _SECOND_CHANCE_S

    def _log_in(self, link: Connection, now: float) -> list[Datagram]:
        self._login_at = now + limits.RETRY_S
        proof = noise.password_proof(self._password, link.handshake_hash)
        return [link.seal(bytes([Frame.LOGIN]) + proof + self._hello)]

    def _receive_frame(self, link: Connection, frame: bytes, now: float) -> Sequence[Datagram]:
        if not frame:
            self.dropped["malformed"] += 1
        elif frame[0] == Frame.CHALLENGE:
            return (link.seal(bytes([Frame.RESPONSE]) + frame[1 : 1 + packets.CHALLENGE_BYTES]),)
        elif frame[0] == Frame.CLOSE:
            code, reason = read_close(frame)
            kind = _ENDING_OF_CODE.get(code, EndingKind.CLOSED_BY_SERVER)
            self.ending = describe(kind, format_address(link.address), reason=reason)
            link.close(reason)
        else:
            self.connection = link
            for value in link.receive_frame(frame, now):
                if link.close_reason is None:
                    self._handler.on_message(value, now)
        return ()
