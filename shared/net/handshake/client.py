"""A client's handshake with one address, up to the point where it has keys."""

from typing import NamedTuple

from jetfall.shared.net import limits, packets
from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.net.handshake import noise

# A cookie dies when our own address changes, so every so many offers a new one is asked for.
_OFFERS_PER_CONNECT_REQUEST = 4


class HandshakeResult(NamedTuple):
    server_key: bytes
    connection_id: bytes
    first_sequence: int
    keys: noise.SessionKeys


class ClientHandshake:
    def __init__(self, address: Address, version: bytes, entropy: Entropy, start: float) -> None:
        self.address = address
        self.ticket = entropy(packets.TICKET_BYTES)
        self.cookie: bytes | None = None
        self._version = version
        self._ephemeral = noise.KeyPair(entropy(noise.KEY_BYTES))
        self._send_at = start
        self._offers = 0

    def poll(self, now: float) -> list[Datagram]:
        if now < self._send_at:
            return []
        self._send_at = now + limits.RETRY_S
        request = packets.CONNECT_REQUEST_LAYOUT.pack(
            packets.CONNECT_REQUEST, packets.MAGIC, self.ticket, self._version
        )
        if self.cookie is None:
            return [(request, self.address)]
        self._offers += 1
        offer = packets.OFFER_LAYOUT.pack(
            packets.OFFER, self.ticket, self.cookie, self._ephemeral.public
        )
        due = [offer] if self._offers % _OFFERS_PER_CONNECT_REQUEST else [offer, request]
        return [(data, self.address) for data in due]

    def take_cookie(self, data: bytes, now: float) -> list[Datagram]:
        if self.cookie is None:
            self._send_at = now
        _, _, self.cookie = packets.COOKIE_LAYOUT.unpack(data)
        return self.poll(now)

    def read_answer(self, data: bytes) -> HandshakeResult:
        """Raises `HandshakeError`, and is then still ready for the true answer."""
        _, _, message = packets.ANSWER_LAYOUT.unpack(data)
        prologue = packets.MAGIC + self._version
        server_key, payload, keys = noise.read_answer(prologue, self._ephemeral, message)
        connection_id, first_sequence = packets.ANSWER_PAYLOAD.unpack(payload)
        return HandshakeResult(server_key, connection_id, first_sequence, keys)
