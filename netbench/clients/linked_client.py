"""Any program that talks to a server through an emulated link, on either network."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from jetfall.netbench.emulation.link_emulator import LinkEmulator
from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.netbench.links import Link
from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.net.relay.client_link import ClientRelayLink
from jetfall.shared.net.relay.packets import FIRST_KIND
from jetfall.shared.net.routes import Routes


class CapturedDatagram(NamedTuple):
    """A datagram as it enters a link."""

    time: float
    peer: "LinkedClient"
    is_up: bool
    data: bytes


Tap = Callable[[CapturedDatagram], object]
"""Sees every datagram, and drops it by returning False."""


@dataclass(frozen=True)
class ClientEnvironment:
    """What a network provides to each of its clients."""

    scheduler: Scheduler
    taps: list[Tap]
    entropy: Entropy
    deliver_up: Callable[["LinkedClient", bytes, Address], None]  # what came through the uplink


@dataclass(frozen=True)
class Destination:
    """How a client reaches a server, and logs in."""

    routes: Routes
    password: str = field(repr=False)
    key_pin: bytes | None = None
    via_relay: bool = False  # no direct route can be found

    @property
    def addresses(self) -> list[Address]:
        return self.routes.addresses[-1:] if self.via_relay else self.routes.addresses


class LinkedClient(ABC):
    address: Address  # on the virtual network

    def __init__(
        self, environment: ClientEnvironment, destination: Destination, link: Link, seed: int
    ) -> None:
        self._environment, self._scheduler = environment, environment.scheduler
        self._zero_at, self._rate = self._scheduler.now, 1 + link.skew_ppm / 1e6
        self.destination = destination
        self.up = LinkEmulator(link.up, Random(f"{seed} up"), self._scheduler.now)
        self.down = LinkEmulator(link.down, Random(f"{seed} down"), self._scheduler.now)
        self.is_running = True
        self._relay_link: ClientRelayLink | None = None
        if destination.via_relay and (relay := destination.routes.relay):
            server_id = destination.routes.server_id
            self._relay_link = ClientRelayLink(relay, (), server_id, environment.entropy)

    @abstractmethod
    def wake(self) -> None:
        """One pass of the client's loop, which sets the time of the next."""

    @abstractmethod
    def goodbye(self) -> Sequence[Datagram]:
        """Closes the connection, and returns the last datagrams."""

    @abstractmethod
    def _take(self, data: bytes, source: Address) -> None: ...

    @property
    def local_time(self) -> float:
        """By this client's own clock, which is the time that its core must be given."""
        return self._zero_at + (self._scheduler.now - self._zero_at) * self._rate

    def set_link(self, link: Link) -> None:
        """For datagrams from now on. The clock keeps its skew."""
        self.up.path, self.down.path = link.up, link.down

    def stall(self, seconds: float, up: bool = True, down: bool = True) -> None:
        for emulator in [self.up] * up + [self.down] * down:
            emulator.stall(self._scheduler.now, seconds)

    def leave(self) -> None:
        self.send(self.goodbye())
        self.is_running = False

    def vanish(self) -> None:
        """Crash, without a word to the server."""
        self.is_running = False

    def send(self, datagrams: Iterable[Datagram]) -> None:
        """Into the uplink."""
        if link := self._relay_link:
            routed = (each for one in datagrams for each in link.route(*one, self.local_time))
            datagrams = filter(self._is_for_relay, routed)
        self._transmit(datagrams)

    def send_down(self, data: bytes, source: Address) -> None:
        """Into the downlink."""
        scheduler = self._scheduler
        if not self._environment.taps or self._passes_taps(False, data):
            for time in self.down.arrivals(len(data), scheduler.now):
                scheduler.at(time, self.receive, data, source)

    def receive(self, data: bytes, source: Address) -> None:
        """Straight into the client's socket."""
        if not self.is_running:
            return
        if (link := self._relay_link) and data and data[0] >= FIRST_KIND:
            self._transmit(filter(self._is_for_relay, link.receive(data, source, self.local_time)))
        else:
            self._take(data, source)

    def _is_for_relay(self, datagram: Datagram) -> bool:
        return datagram[1] == self.destination.routes.relay

    def _transmit(self, datagrams: Iterable[Datagram]) -> None:
        scheduler, environment = self._scheduler, self._environment
        for data, address in datagrams:
            if not environment.taps or self._passes_taps(True, data):
                for time in self.up.arrivals(len(data), scheduler.now):
                    scheduler.at(time, environment.deliver_up, self, data, address)

    def _passes_taps(self, is_up: bool, data: bytes) -> bool:
        datagram = CapturedDatagram(self._scheduler.now, self, is_up, data)
        return False not in [tap(datagram) is not False for tap in self._environment.taps]
