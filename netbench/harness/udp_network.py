"""Headless clients on real UDP sockets and the real clock, each behind its own link."""

import os
import selectors
import time
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Self

from jetfall.client.core.core import JoinOptions
from jetfall.client.core.match_client import NetcodeFeatures
from jetfall.client.transport import Transport
from jetfall.netbench.clients.linked_client import ClientEnvironment, Destination, LinkedClient, Tap
from jetfall.netbench.clients.peer import TOKEN_BYTES, MemoryMaps, Peer, PlayerCallback
from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.netbench.links import PERFECT, Link
from jetfall.server.core.stats import LATE_S
from jetfall.shared.errors import RunFailedError
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address
from jetfall.shared.net.invite import Invite, pin_of
from jetfall.shared.util.keys import known_pin
from jetfall.shared.util.sockets import resolve_routes
from jetfall.shared.wire.messages import Hello

clock = time.perf_counter  # the server's too, and the same in every process
_READ_EVERY_S = 0.001  # a datagram's delay starts when it is read
_LINGER_S = 15.0  # a stopped client's socket stays open for what is still in its uplink
_ENTRY_TIMEOUT_S = 120.0  # a large map on a slow link


def with_known_key(invite: Invite) -> Invite:
    """A bare address must have the key that `jetfall join` remembered, to be sent a password."""
    return replace(invite, key_pin=invite.key_pin or known_pin(invite.hosts[0], invite.port))


class UdpNetwork:
    def __init__(self, invite: Invite, seed: int = 0, via_relay: bool = False) -> None:
        """With `via_relay`, clients have no route but the invite's relay."""
        self.scheduler = Scheduler(clock())
        self.taps: list[Tap] = []
        self.maps = MemoryMaps()  # shared, so that one download serves all
        self._invite, self._routes, self._via_relay = invite, resolve_routes(invite), via_relay
        self._rng = Random(seed)
        self.environment = ClientEnvironment(
            self.scheduler, self.taps, os.urandom, self._deliver_up
        )
        self._transports: dict[LinkedClient, Transport] = {}
        self._selector = selectors.DefaultSelector()
        self._heartbeats = self._late_heartbeats = 0
        self.scheduler.every(_LINGER_S, self._close_stopped)
        self._heartbeat(self.scheduler.now)

    @property
    def late_share(self) -> float:
        """Of the time, the part in which this process ran too late to stand for real clients."""
        return self._late_heartbeats / self._heartbeats

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Say goodbye past the links, so that the seats are free at once."""
        for peer, transport in self._transports.items():
            if peer.is_running:
                transport.send(peer.goodbye())
            transport.close()
        self._selector.close()

    def join(
        self,
        name: str = "Player",
        link: Link = PERFECT,
        player: PlayerCallback | None = None,
        *,
        token: bytes | None = None,
        features: NetcodeFeatures | None = None,
        has_maps: bool = True,
    ) -> Peer:
        to, hello = self.destination(name), Hello(name, token or os.urandom(TOKEN_BYTES))
        login = (to.password, to.key_pin, features or NetcodeFeatures())
        join_options = JoinOptions(to.addresses, hello, *login)
        self.scheduler.now = clock()
        maps = self.maps if has_maps else MemoryMaps()
        peer = Peer(self.environment, to, join_options, maps, link, self._rng.getrandbits(64))
        peer.player = player
        self.attach(peer)
        return peer

    def destination(self, name: str) -> Destination:
        """Of the client with this name."""
        invite = self._invite
        return Destination(self._routes, invite.password, invite.key_pin, self._via_relay)

    def attach(self, client: LinkedClient) -> None:
        to = client.destination  # with `via_relay`, the client keeps the relay link itself
        transport = Transport(to.addresses, None if to.via_relay else to.routes)
        self._transports[client] = transport
        if not transport.sockets:
            raise RunFailedError("cannot open another UDP socket; use fewer clients")
        for opened in transport.sockets.values():
            self._selector.register(opened, selectors.EVENT_READ, client)
        self.scheduler.after(self._rng.random() * TICK_S, client.wake)

    def run(self, seconds: float, is_done: Callable[[], object] = lambda: False) -> None:
        """`is_done` is asked after each read, before any client has seen what was read."""
        scheduler, end = self.scheduler, clock() + seconds
        while (now := clock()) < end:
            self._read(min(scheduler.next_at, end, now + TICK_S) - now)
            if is_done():
                return
            scheduler.catch_up(clock, _READ_EVERY_S)

    def enter(self, peer: Peer) -> None:
        """Run until this client is playing, or raise `RunFailedError` with the reason."""
        self.run(_ENTRY_TIMEOUT_S, lambda: peer.is_playing or peer.core.disconnect)
        if not peer.is_playing:
            if disconnect := peer.core.disconnect:
                raise RunFailedError(self._transports[peer].explain(disconnect))
            raise RunFailedError("the server began no match in time")
        # Those who follow must meet the same server.
        self._invite = replace(self._invite, key_pin=pin_of(peer.core.dialer.server_key or b""))

    def _heartbeat(self, due_at: float) -> None:
        self._heartbeats += 1
        self._late_heartbeats += self.scheduler.now - due_at > LATE_S
        self.scheduler.at(due_at + TICK_S, self._heartbeat, due_at + TICK_S)

    def _read(self, timeout_s: float) -> None:
        if not self._transports:  # Windows refuses to wait on nothing
            time.sleep(max(0.0, timeout_s))
            return
        for key, _ in self._selector.select(timeout_s):
            self.scheduler.now = clock()
            for data, source in self._transports[key.data].receive():
                key.data.send_down(data, source)

    def _deliver_up(self, peer: LinkedClient, data: bytes, address: Address) -> None:
        if transport := self._transports.get(peer):
            transport.send(((data, address),))

    def _close_stopped(self) -> None:
        for peer in [peer for peer in self._transports if not peer.is_running]:
            self.scheduler.after(_LINGER_S / 2, self._close, peer)

    def _close(self, peer: LinkedClient) -> None:
        if transport := self._transports.pop(peer, None):
            for opened in transport.sockets.values():
                self._selector.unregister(opened)
            transport.close()
