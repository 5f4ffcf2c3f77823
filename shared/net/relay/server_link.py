"""A game server's link to a relay. It stands between the socket and the server core.

The core sees a forwarded player at that player's own address, so bans and rate limits apply to it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.net.handshake import noise
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.limits import RETRY_S
from jetfall.shared.net.relay import limits, packets
from jetfall.shared.net.relay.packets import FIRST_KIND, FORWARD, RelayRefusal, RelayState

# Ends a forwarded player's address, where a direct one has the local address that it dialled.
VIA_RELAY = "relay"
_ANY_LOCAL_ADDRESS = ""
_PAYLOAD_START = packets.FORWARD_HEADER.size

Receiver = Callable[[bytes, Address, float], Sequence[Datagram]]


class ServerRelayLink:
    def __init__(
        self,
        relay: Address,
        private_key: bytes,
        invite_port: int,
        deliver: Receiver,
        entropy: Entropy,
        is_dual_stack: bool = False,
    ) -> None:
        """`deliver` is the server core's `receive`."""
        self.state: RelayState | RelayRefusal | None = None
        self.on_change: Callable[[RelayState | RelayRefusal], None] = lambda state: None
        self._key = noise.KeyPair(private_key)
        self._port, self._deliver, self._is_dual_stack = invite_port, deliver, is_dual_stack
        self._id = packets.server_id(pin_of(self._key.public), invite_port)
        self._relay = self._address(packets.pack_endpoint(relay), _ANY_LOCAL_ADDRESS)
        self._nonce = entropy(packets.NONCE_BYTES)
        self._token = entropy(packets.TOKEN_BYTES)  # matches nothing until the relay gives one
        self._cookie, self._shared_secret = packets.NO_COOKIE, b""
        self._register_at = -math.inf
        self._answered_at: float | None = None

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        """Takes any datagram. Pass what it returns through `wrap`."""
        if not data or (kind := data[0]) < FIRST_KIND:
            return self._deliver(data, address, now)
        if kind == FORWARD and len(data) > _PAYLOAD_START and data[packets.TOKEN] == self._token:
            player = self._address(data[packets.ENDPOINT], VIA_RELAY)
            return self._deliver(data[_PAYLOAD_START:], player, now)
        if kind == packets.PROBE and data == self._probe(kind, data[packets.NONCE]):
            return ((self._probe(packets.PROBE_REPLY, data[packets.NONCE]), address),)
        if kind == packets.INTRODUCE and len(data) == packets.INTRODUCE_LAYOUT.size:
            _, token, endpoint, nonce = packets.INTRODUCE_LAYOUT.unpack(data)
            if token == self._token:
                return ((self._probe(packets.PUNCH, nonce), self._address(endpoint, address[-1])),)
        if data[packets.NONCE] == self._nonce:
            self._take_reply(data, now)
            return ()
        return self._deliver(data, address, now)  # which counts it as junk

    def wrap(self, datagrams: Iterable[Datagram]) -> list[Datagram]:
        """Addresses to the relay those that are for forwarded players."""
        header, relay = bytes([FORWARD]) + self._token, self._relay
        return [
            (header + packets.pack_endpoint(address) + data, relay)
            if address[-1] == VIA_RELAY
            else (data, address)
            for data, address in datagrams
        ]

    def poll(self, now: float) -> list[Datagram]:
        """Call once a tick."""
        if now < self._register_at:
            return []
        if self._answered_at is None:
            self._answered_at = now
        elif now - self._answered_at > limits.SILENT_AFTER_S:
            self._set_state(RelayState.SILENT)
        self._register_at = now + (limits.REFRESH_S if self.state is RelayState.SILENT else RETRY_S)
        proof = packets.registration_proof(self._shared_secret, self._cookie, self._port)
        header = packets.REGISTER, packets.VERSION, self._nonce, self._cookie
        request = packets.REGISTER_LAYOUT.pack(*header, self._key.public, self._port, proof)
        if self.state is RelayState.SILENT:
            self._cookie = packets.NO_COOKIE  # a bad proof gets no reply, so start afresh
        return [(request, self._relay)]

    def _take_reply(self, data: bytes, now: float) -> None:
        kind, size = data[0], len(data)
        if kind == packets.RETRY and size == packets.RETRY_LAYOUT.size:
            _, _, cookie, relay_key = packets.RETRY_LAYOUT.unpack(data)
            with suppress(noise.HandshakeError):
                if cookie != self._cookie:
                    self._shared_secret = self._key.agree(relay_key)
                    self._cookie, self._register_at = cookie, now
            return
        if kind == packets.REGISTERED and size == packets.REGISTERED_LAYOUT.size:
            _, _, self._cookie, self._token = packets.REGISTERED_LAYOUT.unpack(data)
            self._set_state(RelayState.READY)
        elif kind == packets.REFUSED and size == packets.REFUSED_LAYOUT.size:
            self._set_state(packets.read_refusal(data))
        else:
            return
        self._answered_at, self._register_at = now, now + limits.REFRESH_S

    def _set_state(self, state: RelayState | RelayRefusal) -> None:
        if state is not self.state:
            self.state = state
            self.on_change(state)

    def _address(self, endpoint: bytes, local: str) -> Address:
        return (*packets.unpack_endpoint(endpoint, self._is_dual_stack), local)

    def _probe(self, kind: int, nonce: bytes) -> bytes:
        return packets.probe_datagram(kind, nonce, self._id)
