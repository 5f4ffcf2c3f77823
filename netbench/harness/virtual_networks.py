"""The virtual network as a run uses it: with the server timed, and perhaps behind a relay."""

import time
from collections.abc import Iterable
from typing import Any

from jetfall.netbench.clients.linked_client import Destination
from jetfall.netbench.virtual import SERVER_ADDRESS, VirtualNetwork
from jetfall.server.core.settings import Settings
from jetfall.server.core.stats import ServerStats
from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.relay.core import RelayCore
from jetfall.shared.net.relay.limits import DEFAULT_RELAY_PORT
from jetfall.shared.net.relay.packets import server_id
from jetfall.shared.net.relay.server_link import ServerRelayLink
from jetfall.shared.net.routes import Routes

RELAY_ADDRESS = ("192.0.2.3", DEFAULT_RELAY_PORT)


class MeasuredNetwork(VirtualNetwork):
    """Times the server's share of the work, which here includes no socket."""

    def __init__(self, settings: Settings, seed: int) -> None:
        super().__init__(settings, seed)
        self.stats = ServerStats(self.server.game)
        self._receiving_s = 0.0

    def summary(self) -> dict[str, Any]:
        dropped = dict(self.server.listener.dropped)
        return {**self.stats.summary(), "late_ticks": None, "dropped": dropped}  # none can be late

    def serve_tick(self) -> list[Datagram]:
        began = time.perf_counter()
        datagrams = self.server.tick(self.scheduler.now)
        self.stats.record_tick(time.perf_counter() - began + self._receiving_s, 0.0)
        self._receiving_s = 0.0
        return datagrams

    def serve_datagram(self, data: bytes, source: Address) -> Iterable[Datagram]:
        began = time.perf_counter()
        replies = self.server.receive(data, source, self.scheduler.now)
        self._receiving_s += time.perf_counter() - began
        return replies


class RelayedNetwork(MeasuredNetwork):
    """The relay stands beside the server, so a client's link is the whole path."""

    def __init__(self, settings: Settings, seed: int) -> None:
        super().__init__(settings, seed)
        entropy, self._pin = self.environment.entropy, pin_of(self.server.listener.public_key)
        self.relay = RelayCore([self._pin], entropy)
        self._link = ServerRelayLink(
            RELAY_ADDRESS, self._key, SERVER_ADDRESS[1], self._serve_unwrapped, entropy
        )
        self.scheduler.every(1.0, lambda: self.relay.expire(self.now))

    def destination(self, name: str) -> Destination:
        routes = Routes([], RELAY_ADDRESS, server_id(self._pin, SERVER_ADDRESS[1]))
        return Destination(routes, self.settings.password, self._pin, via_relay=True)

    def summary(self) -> dict[str, Any]:
        return {**super().summary(), "relay": self.relay.summary()}

    def serve_tick(self) -> list[Datagram]:
        return super().serve_tick() + self._link.poll(self.now)

    def serve_datagram(self, data: bytes, source: Address) -> Iterable[Datagram]:
        return self._link.receive(data, (*source, SERVER_ADDRESS[0]), self.now)

    def route(self, datagrams: Iterable[Datagram]) -> None:
        for data, address in self._link.wrap(datagrams):
            if address[:2] == RELAY_ADDRESS:
                self._arrive(data, SERVER_ADDRESS)

    def _serve_unwrapped(self, data: bytes, source: Address, now: float) -> list[Datagram]:
        return list(super().serve_datagram(data, source))

    def _arrive(self, data: bytes, source: Address) -> None:
        for relayed, address in self.relay.receive(data, source, self.now):
            if address == SERVER_ADDRESS:
                self.inject(relayed, RELAY_ADDRESS)
            elif client := self._by_address.get(address):
                client.send_down(relayed, RELAY_ADDRESS)
