"""The relay. It takes datagrams and the time, and returns datagrams.

It sends to an address only what that address asked for with a valid cookie, or else a reply no
longer than the request. What it forwards is sealed between the player and the server.
"""

import hmac
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from jetfall.shared.net.address import (
    MAX_DATAGRAM_BYTES,
    Address,
    Datagram,
    Entropy,
    network_of,
)
from jetfall.shared.net.handshake import noise
from jetfall.shared.net.handshake.cookies import Cookies
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.limits import TIMEOUT_S
from jetfall.shared.net.relay import limits, packets
from jetfall.shared.net.relay.packets import FIRST_KIND, FORWARD, RelayRefusal
from jetfall.shared.net.token_bucket import TokenBucket, TokenBucketTable

_REQUEST_BYTES = {
    packets.REGISTER: packets.REGISTER_LAYOUT.size,
    packets.BIND: packets.BIND_LAYOUT.size,
}
_PAYLOAD_START = packets.FORWARD_HEADER.size


@dataclass(slots=True, eq=False)
class Registration:
    """A server that the relay forwards to."""

    pin: bytes
    token: bytes
    address: Address
    refreshed_at: float
    bindings: dict[bytes, "Binding"] = field(default_factory=dict)  # by endpoint
    networks: Counter[str] = field(default_factory=Counter)
    up: TokenBucket = field(default_factory=lambda: TokenBucket(limits.PER_SERVER))
    down: TokenBucket = field(default_factory=lambda: TokenBucket(limits.PER_SERVER))


@dataclass(slots=True, eq=False)
class Binding:
    """A player's address, and the one server that it has asked for."""

    server: Registration
    address: Address
    header: bytes  # goes before each of its datagrams
    refreshed_at: float
    up: TokenBucket = field(default_factory=lambda: TokenBucket(limits.FROM_PLAYER))
    down: TokenBucket = field(default_factory=lambda: TokenBucket(limits.TO_PLAYER))


class RelayCore:
    def __init__(self, allowed_pins: Iterable[bytes], entropy: Entropy) -> None:
        self.forwarded = 0
        self.dropped: Counter[str] = Counter()
        # Is told "registered", "refused" or "gone", with the server's pin and address.
        self.on_server: Callable[[str, bytes, Address], None] = lambda *_: None
        self.servers: dict[bytes, Registration] = {}  # by server id
        self.bindings: dict[Address, Binding] = {}
        self._allowed = frozenset(allowed_pins)
        self._entropy = entropy
        self._key = noise.KeyPair(entropy(noise.KEY_BYTES))
        self._cookies = Cookies(entropy)
        self._shared_secrets: dict[bytes, bytes] = {}  # by public key, of allowed servers only
        self._by_token: dict[bytes, Registration] = {}
        self._retries = TokenBucket(limits.RETRIES)
        self._requests = TokenBucketTable(limits.REQUESTS_PER_NETWORK)

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        if 0 < len(data) <= MAX_DATAGRAM_BYTES and data[0] < FIRST_KIND:
            return self._forward_up(data, address, now)
        if _PAYLOAD_START < len(data) <= packets.MAX_FORWARD_BYTES and data[0] == FORWARD:
            return self._forward_down(data, address, now)
        if len(data) >= packets.REQUEST_HEADER.size and data[0] in _REQUEST_BYTES:
            return self._answer(data, address, now)
        return self._drop("malformed")

    def expire(self, now: float) -> None:
        """Call about once a second."""
        for server_id, server in list(self.servers.items()):
            is_gone = now - server.refreshed_at > TIMEOUT_S
            for binding in list(server.bindings.values()):
                if is_gone or now - binding.refreshed_at > TIMEOUT_S:
                    self._unbind(binding)
            if is_gone:
                del self.servers[server_id], self._by_token[server.token]
                self.on_server("gone", server.pin, server.address)

    def summary(self) -> dict[str, Any]:
        """`players` are those bound now."""
        dropped = dict(self.dropped)
        return {"forwarded": self.forwarded, "dropped": dropped, "players": len(self.bindings)}

    def _forward_up(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        binding = self.bindings.get(address)
        if binding is None:
            return self._drop("unknown_player")
        if not (binding.up.take(now) and binding.server.up.take(now)):
            return self._drop("forward_rate")
        self.forwarded += 1
        return ((binding.header + data, binding.server.address),)

    def _forward_down(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        server = self._by_token.get(data[packets.TOKEN])
        if server is None or server.address != address:
            return self._drop("unknown_server")
        binding = server.bindings.get(data[packets.ENDPOINT])
        if binding is None:
            return self._drop("unknown_player")
        if not (binding.down.take(now) and server.down.take(now)):
            return self._drop("forward_rate")
        self.forwarded += 1
        return ((data[_PAYLOAD_START:], binding.address),)

    def _answer(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        kind, version, nonce, cookie = packets.REQUEST_HEADER.unpack_from(data)
        if version == packets.VERSION and len(data) != _REQUEST_BYTES[kind]:
            return self._drop("malformed")
        if version == packets.VERSION and self._cookies.is_valid(cookie, nonce, address, now):
            # Charged only now, so that forged requests cannot use up somebody else's allowance.
            if not self._requests[network_of(address[0])].take(now):
                return self._drop("request_rate")
            serve = self._register if kind == packets.REGISTER else self._bind
            return serve(data, address, now)
        if not self._retries.take(now):
            return self._drop("request_rate")
        if version != packets.VERSION:
            return self._refuse(RelayRefusal.WRONG_VERSION, nonce, address)
        cookie = self._cookies.make(nonce, address, now)
        retry = packets.RETRY_LAYOUT.pack(packets.RETRY, nonce, cookie, self._key.public)
        return ((retry, address),)

    def _register(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        _, _, nonce, cookie, public_key, port, proof = packets.REGISTER_LAYOUT.unpack(data)
        if (pin := pin_of(public_key)) not in self._allowed:
            self.on_server("refused", pin, address)
            return self._refuse(RelayRefusal.NOT_ALLOWED, nonce, address)
        if not self._is_proof(proof, public_key, cookie, port):
            return self._drop("forged")
        server = self.servers.get(server_id := packets.server_id(pin, port))
        if server is None:
            if sum(each.pin == pin for each in self.servers.values()) >= limits.MAX_SERVERS_PER_KEY:
                return self._refuse(RelayRefusal.FULL, nonce, address)
            server = Registration(pin, self._entropy(packets.TOKEN_BYTES), (), now)
            self.servers[server_id] = self._by_token[server.token] = server
        if server.address != address:
            self.on_server("registered", pin, address)
        server.address, server.refreshed_at = address, now
        cookie = self._cookies.make(nonce, address, now)
        reply = packets.REGISTERED_LAYOUT.pack(packets.REGISTERED, nonce, cookie, server.token)
        return ((reply, address),)

    def _is_proof(self, proof: bytes, public_key: bytes, cookie: bytes, port: int) -> bool:
        if public_key not in self._shared_secrets:
            try:
                self._shared_secrets[public_key] = self._key.agree(public_key)
            except noise.HandshakeError:
                return False
        expected = packets.registration_proof(self._shared_secrets[public_key], cookie, port)
        return hmac.compare_digest(proof, expected)

    def _bind(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        _, _, nonce, _, server_id, wants_introduction = packets.BIND_LAYOUT.unpack(data)
        if (server := self.servers.get(server_id)) is None:
            return self._refuse(RelayRefusal.NO_SERVER, nonce, address)
        if (binding := self._binding(server, address, now)) is None:
            return self._refuse(RelayRefusal.FULL, nonce, address)
        binding.refreshed_at = now
        cookie = self._cookies.make(nonce, address, now)
        endpoint = packets.pack_endpoint(server.address)
        replies = [(packets.BOUND_LAYOUT.pack(packets.BOUND, nonce, cookie, endpoint), address)]
        if wants_introduction and binding.up.take(now) and server.up.take(now):
            introduction = packets.INTRODUCE_LAYOUT.pack(
                packets.INTRODUCE, server.token, packets.pack_endpoint(address), nonce
            )
            replies.append((introduction, server.address))
        return replies

    def _binding(self, server: Registration, address: Address, now: float) -> Binding | None:
        """The one that there is, or a new one if there is room."""
        known = self.bindings.get(address)
        if known and known.server is server:
            return known
        endpoint, network = packets.pack_endpoint(address), network_of(address[0])
        # The endpoint is also taken if the player has dialled another of the relay's addresses.
        for replaced in filter(None, (known, server.bindings.get(endpoint))):
            self._unbind(replaced)
        if (
            len(server.bindings) >= limits.MAX_PLAYERS_PER_SERVER
            or server.networks[network] >= limits.MAX_PLAYERS_PER_NETWORK
        ):
            return None
        header = packets.FORWARD_HEADER.pack(FORWARD, server.token, endpoint)
        binding = Binding(server, address, header, now)
        self.bindings[address] = server.bindings[endpoint] = binding
        server.networks[network] += 1
        return binding

    def _unbind(self, binding: Binding) -> None:
        server = binding.server
        del self.bindings[binding.address], server.bindings[binding.header[packets.ENDPOINT]]
        server.networks -= Counter([network_of(binding.address[0])])

    def _refuse(self, refusal: RelayRefusal, nonce: bytes, address: Address) -> Sequence[Datagram]:
        self.dropped[refusal.name.lower()] += 1
        return ((packets.REFUSED_LAYOUT.pack(packets.REFUSED, nonce, refusal), address),)

    def _drop(self, cause: str) -> Sequence[Datagram]:
        self.dropped[cause] += 1
        return ()
