"""A UDP relay that puts a link between real clients and a real server.

with Proxy(server_address, link) as proxy:  # runs on a thread
    join(proxy.address)
"""

import math
import selectors
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Self

from jetfall.client.transport import Transport
from jetfall.netbench.channel import Channel
from jetfall.netbench.links import Link
from jetfall.netbench.timeline import Timeline
from jetfall.shared.net.address import Address
from jetfall.shared.sockets import bind, read_waiting, send_or_lose

MAX_CLIENTS = 200  # each takes a socket, and macOS allows a program 256
MAX_IN_FLIGHT = 100_000
_IDLE_S = 30.0
_STOP_POLL_S = 0.05

clock = time.perf_counter


@dataclass
class _Route:
    """One client's own link, and the socket by which the server knows it."""

    client: Address
    transport: Transport
    up: Channel
    down: Channel
    heard_at: float


class Proxy:
    def __init__(
        self, server: Address, link: Link, host: str = "127.0.0.1", port: int = 0, seed: int = 0
    ) -> None:
        self._bound = bind(host, port)
        self.address: Address = self._bound.getsockname()
        self.counts = {"clients": 0, "relayed": 0, "dropped": 0}
        self._server, self._link, self._chance = server, link, Random(seed)
        self._timeline = Timeline(clock())
        self._routes: dict[Address, _Route] = {}
        self._in_flight = 0
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._bound, selectors.EVENT_READ)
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

    def wait(self, seconds: float | None) -> None:
        """While the thread relays: for this long, or until Ctrl-C."""
        end = clock() + (math.inf if seconds is None else seconds)
        with suppress(KeyboardInterrupt):
            while clock() < end and self._thread.is_alive():
                time.sleep(_STOP_POLL_S)

    def run(self) -> None:
        """Until `stop`."""
        timeline = self._timeline
        timeline.every(_IDLE_S, self._forget_idle)
        with self._bound, self._selector:
            while not self._stopping.is_set():
                for key, _ in self._selector.select(min(_STOP_POLL_S, timeline.next_at - clock())):
                    if key.data:
                        self._read_server(key.data)
                    else:
                        self._read_clients()
                timeline.catch_up(clock, _STOP_POLL_S)
            # What is still on its way may be a farewell, which frees a seat at once.
            timeline.jump_to(clock() + _IDLE_S / 2)
            for route in self._routes.values():
                route.transport.close()

    def _read_clients(self) -> None:
        for data, client in read_waiting(self._bound):
            if route := self._routes.get(client) or self._open_route(client):
                route.heard_at = clock()
                self._carry(route, route.up, data)

    def _read_server(self, route: _Route) -> None:
        for data, _ in route.transport.receive():
            self._carry(route, route.down, data)

    def _carry(self, route: _Route, channel: Channel, data: bytes) -> None:
        arrivals = channel.arrivals(len(data), clock()) if self._in_flight < MAX_IN_FLIGHT else ()
        self.counts["relayed" if arrivals else "dropped"] += 1
        self._in_flight += len(arrivals)
        for arrival in arrivals:
            self._timeline.at(arrival, self._deliver, route, channel is route.up, data)

    def _deliver(self, route: _Route, is_up: bool, data: bytes) -> None:
        self._in_flight -= 1
        if is_up:
            route.transport.send([(data, self._server)])
        else:
            send_or_lose(self._bound, data, route.client)

    def _open_route(self, client: Address) -> _Route | None:
        if len(self._routes) >= MAX_CLIENTS:
            return None
        now, paths = clock(), (self._link.up, self._link.down)
        up, down = (Channel(path, Random(self._chance.random()), now) for path in paths)
        route = self._routes[client] = _Route(client, Transport([self._server]), up, down, now)
        for opened in route.transport.sockets.values():
            self._selector.register(opened, selectors.EVENT_READ, route)
        self.counts["clients"] += 1
        return route

    def _forget_idle(self) -> None:
        for route in list(self._routes.values()):
            if clock() - route.heard_at > _IDLE_S:
                for opened in route.transport.sockets.values():
                    self._selector.unregister(opened)
                self._routes.pop(route.client).transport.close()
