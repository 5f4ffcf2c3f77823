"""A client's link to a relay. It stands between the client core and the socket.

It sends by a direct route while one answers its probes, and through the relay otherwise. The server
follows, as it does any change of a client's address. A client always has something to send, so that
also drives the timers.
"""

import math
from collections.abc import Sequence

from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.net.limits import RETRY_S
from jetfall.shared.net.packets import CONTROL, GAME
from jetfall.shared.net.relay import limits, packets
from jetfall.shared.net.relay.packets import RelayRefusal, RelayState


class ClientRelayLink:
    def __init__(
        self, relay: Address, direct: Sequence[Address], server_id: bytes, entropy: Entropy
    ) -> None:
        """`direct` are the invite's own addresses."""
        self.direct: Address | None = None  # the route in use, unless that is the relay
        self._relay, self._invited, self._server_id = relay, direct, server_id
        self._nonce, self._cookie = entropy(packets.NONCE_BYTES), packets.NO_COOKIE
        self._punch, self._probe, self._probe_reply = (
            packets.probe_datagram(kind, self._nonce, server_id)
            for kind in (packets.PUNCH, packets.PROBE, packets.PROBE_REPLY)
        )
        self._introduced: Address | None = None  # the server, as the relay sees it
        self._answer: RelayState | RelayRefusal = RelayState.SILENT
        self._answered_at = self._direct_answered_at = -math.inf
        self._bind_at = self._probe_at = self._search_began_at = -math.inf

    def state(self, now: float) -> RelayState | RelayRefusal:
        is_silent = now - self._answered_at > limits.SILENT_AFTER_S
        return RelayState.SILENT if is_silent else self._answer

    def route(self, data: bytes, address: Address, now: float) -> list[Datagram]:
        """What to send in place of this datagram."""
        own = self._poll(now) if now >= self._probe_at or now >= self._bind_at else []
        # A handshake must reach the very address that it dials, which may be another server's.
        if address == self._relay or data[0] in (GAME, CONTROL):
            if self.direct:
                address = self.direct
            elif self.state(now) is RelayState.READY:
                address = self._relay
        return [*own, (data, address)]

    def receive(self, data: bytes, address: Address, now: float) -> list[Datagram]:
        """Takes a datagram of the relay protocol, and returns the replies to send at once."""
        if data == self._probe_reply:
            self.direct = self.direct or address  # the first to answer is the quickest
            if address == self.direct:
                self._direct_answered_at = now
        elif data == self._punch:
            # It may come from another port than the relay sees.
            return [] if self.direct else [(self._probe, address)]
        elif data[packets.NONCE] == self._nonce:
            return self._take_reply(data, now)
        return []

    def _poll(self, now: float) -> list[Datagram]:
        if self.direct and now - self._direct_answered_at > limits.DIRECT_LOST_AFTER_S:
            self.direct, self._search_began_at, self._bind_at = None, now, now
        elif now - self._search_began_at > limits.SEARCH_EVERY_S:
            self._search_began_at = now
        datagrams = [self._bind(now)] if now >= self._bind_at else []
        if now >= self._probe_at:
            self._probe_at = now + limits.PROBE_S
            datagrams += [(self._probe, address) for address in self._probed_addresses(now)]
        return datagrams

    def _probed_addresses(self, now: float) -> list[Address]:
        if self.direct:
            return [self.direct]
        candidates = dict.fromkeys(filter(None, (*self._invited, self._introduced)))
        return list(candidates) if self._is_searching(now) else []

    def _is_searching(self, now: float) -> bool:
        return not self.direct and now - self._search_began_at < limits.SEARCH_S

    def _bind(self, now: float) -> Datagram:
        is_silent = not self._is_searching(now) and self.state(now) is RelayState.SILENT
        self._bind_at = now + (limits.REFRESH_S if is_silent else RETRY_S)
        header = packets.BIND, packets.VERSION, self._nonce, self._cookie
        request = packets.BIND_LAYOUT.pack(*header, self._server_id, self._is_searching(now))
        return request, self._relay

    def _take_reply(self, data: bytes, now: float) -> list[Datagram]:
        kind, size = data[0], len(data)
        if kind == packets.RETRY and size == packets.RETRY_LAYOUT.size:
            known, self._cookie = self._cookie, packets.RETRY_LAYOUT.unpack(data)[2]
            return [] if known == self._cookie else [self._bind(now)]
        if kind == packets.REFUSED and size == packets.REFUSED_LAYOUT.size:
            self._answer, self._answered_at = packets.read_refusal(data), now
        elif kind == packets.BOUND and size == packets.BOUND_LAYOUT.size:
            _, _, self._cookie, endpoint = packets.BOUND_LAYOUT.unpack(data)
            self._answer, self._answered_at = RelayState.READY, now
            if (server := packets.unpack_endpoint(endpoint)) != self._introduced:
                self._introduced, self._search_began_at = server, now
                return [] if self.direct else [(self._probe, server)]
            if not self._is_searching(now):
                self._bind_at = now + limits.REFRESH_S
        return []
