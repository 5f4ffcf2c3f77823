"""A UDP relay that puts a link between real clients and a real server.

with Proxy(server_address, link) as proxy:  # runs on a thread
    join(proxy.address)
"""

import math
import selectors
import socket
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from random import Random
from typing import Self

from jetfall.netbench.emulation.link_emulator import LinkEmulator
from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.netbench.links import Link
from jetfall.shared.net.address import Address
from jetfall.shared.util.sockets import bind, family_of, open_udp, read_waiting
from jetfall.shared.util.udp_port import UdpPort

MAX_CLIENTS = 200  # each takes a socket, and macOS allows a program 256
MAX_IN_FLIGHT_BYTES = 128 << 20
_BOOKKEEPING_BYTES = 256  # for each datagram in flight
_LARGEST_DATAGRAM_BYTES = 65_535
_SEND_BUFFER_BYTES = 1 << 20
_IDLE_S = 30.0
_STOP_POLL_S = 0.05

clock = time.perf_counter


@dataclass
class _Route:
    """One client's own link, and the socket by which the server knows it."""

    client: Address
    to_server: socket.socket
    up: LinkEmulator
    down: LinkEmulator
    heard_at: float


class Proxy:
    def __init__(
        self, server: Address, link: Link, host: str = "127.0.0.1", port: int = 0, seed: int = 0
    ) -> None:
        bound = bind(host, port)
        self.address: Address = bound.getsockname()
        self.counts = {"clients": 0, "relayed": 0, "dropped": 0}
        self._server, self._link, self._rng = server, link, Random(seed)
        self._scheduler = Scheduler(clock())
        self._routes: dict[Address, _Route] = {}
        self._in_flight_bytes = 0
        self._selector = selectors.DefaultSelector()
        self._port = self._open_port(bound)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self.run, name="proxy", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()

    def stop(self) -> None:
        self._stopping.set()

    def set_link(self, link: Link) -> None:
        """From any thread. It holds for every client's datagrams from now on."""
        self._link = link

    def wait(self, seconds: float | None) -> None:
        """While the thread relays: for this long, or until Ctrl-C."""
        end = clock() + (math.inf if seconds is None else seconds)
        with suppress(KeyboardInterrupt):
            while clock() < end and self._thread.is_alive():
                time.sleep(_STOP_POLL_S)

    def run(self) -> None:
        """Until `stop`."""
        scheduler = self._scheduler
        scheduler.every(_IDLE_S, self._forget_idle)
        with self._selector, closing(self._port):
            while not self._stopping.is_set():
                for key, _ in self._selector.select(min(_STOP_POLL_S, scheduler.next_at - clock())):
                    if key.data:
                        self._read_server(key.data)
                    else:
                        self._read_clients()
                scheduler.catch_up(clock, _STOP_POLL_S)
            # What is still on its way may be a close message, which frees a seat at once.
            scheduler.jump_to(clock() + _IDLE_S / 2)
            for route in self._routes.values():
                route.to_server.close()

    def _open_port(self, bound: socket.socket) -> UdpPort:
        port = UdpPort(bound, _LARGEST_DATAGRAM_BYTES)
        port.on_open = lambda local: self._watch(port.sockets[local], None)
        port.on_close = self._unwatch_local
        port.open()
        if port.wildcard:
            self._watch(port.wildcard, None)
        return port

    def _unwatch_local(self, local: str) -> None:
        self._selector.unregister(self._port.sockets[local])

    def _read_clients(self) -> None:
        for data, client in self._port.read():
            if route := self._routes.get(client) or self._open_route(client):
                self._carry(route, route.up, data)
            else:
                self.counts["dropped"] += 1

    def _read_server(self, route: _Route) -> None:
        for data, _ in read_waiting(route.to_server, _LARGEST_DATAGRAM_BYTES):
            self._carry(route, route.down, data)

    def _carry(self, route: _Route, emulator: LinkEmulator, data: bytes) -> None:
        route.heard_at = clock()
        route.up.path, route.down.path = self._link.up, self._link.down
        has_room = self._in_flight_bytes < MAX_IN_FLIGHT_BYTES
        arrivals = emulator.arrivals(len(data), route.heard_at) if has_room else ()
        self.counts["relayed" if arrivals else "dropped"] += 1
        for arrival in arrivals:
            self._in_flight_bytes += len(data) + _BOOKKEEPING_BYTES
            self._scheduler.at(arrival, self._deliver, route, emulator is route.up, data)

    def _deliver(self, route: _Route, is_up: bool, data: bytes) -> None:
        self._in_flight_bytes -= len(data) + _BOOKKEEPING_BYTES
        try:
            if is_up:
                route.to_server.sendto(data, self._server)
            else:
                self._port.socket_for(route.client).sendto(data, route.client[:-1])
        except OSError:
            self.counts["relayed"] -= 1
            self.counts["dropped"] += 1

    def _open_route(self, client: Address) -> _Route | None:
        if len(self._routes) >= MAX_CLIENTS:
            return None
        try:
            opened = open_udp(family_of(self._server))
        except OSError:
            return None
        now, paths = clock(), (self._link.up, self._link.down)
        up, down = (LinkEmulator(path, Random(self._rng.random()), now) for path in paths)
        route = self._routes[client] = _Route(client, opened, up, down, now)
        self._watch(opened, route)
        self.counts["clients"] += 1
        return route

    def _forget_idle(self) -> None:
        for route in list(self._routes.values()):
            if clock() - route.heard_at > _IDLE_S:
                self._selector.unregister(route.to_server)
                self._routes.pop(route.client).to_server.close()

    def _watch(self, opened: socket.socket, route: _Route | None) -> None:
        with suppress(OSError):  # macOS sends no datagram that is larger than the buffer
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        self._selector.register(opened, selectors.EVENT_READ, route)
