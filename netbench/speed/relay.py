"""What a real relay process costs, and the delay that it adds, with a full server's traffic.

Each player sends a datagram a tick, at a phase of its own, and the server sends one of the largest
size to each player at once. The same traffic without the relay gives the delay to subtract.
"""

import os
import selectors
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing

import numpy as np
from numpy.typing import NDArray

from jetfall.client.transport import Transport
from jetfall.netbench.harness.relay_process import relaying
from jetfall.netbench.speed.processes import Row, usage_of
from jetfall.shared.errors import RunFailedError
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES, Address, Datagram
from jetfall.shared.net.handshake.noise import KEY_BYTES, KeyPair
from jetfall.shared.net.invite import pin_of
from jetfall.shared.net.packets import GAME
from jetfall.shared.net.relay import limits, packets
from jetfall.shared.net.relay.server_link import ServerRelayLink
from jetfall.shared.net.routes import Routes
from jetfall.shared.util.sockets import bind, read_waiting, send_or_drop

clock = time.perf_counter
_LOOPBACK = "127.0.0.1"
_INPUT_BYTES = 100
_STAMP = struct.Struct("<Bd")  # kind, time of sending
_SETTLE_S = limits.SEARCH_S + 1  # until the players have given up on a direct route


def relay_cost(player_counts: Sequence[int], seconds: float) -> Iterator[Row]:
    key = os.urandom(KEY_BYTES)
    for players in player_counts:
        with closing(_Traffic(players, key, None)) as direct:
            direct.run(1)
            direct.run(seconds)
        with relaying(key) as relay, closing(_Traffic(players, key, relay.address)) as relayed:
            relayed.run(_SETTLE_S)
            cpu_before_s = usage_of(relay.pid).cpu_s
            relayed.run(seconds)
            cpu_s = usage_of(relay.pid).cpu_s - cpu_before_s
        added_ms = 1000 * (relayed.round_trip_s() - direct.round_trip_s())
        yield {
            "players": players,
            "datagrams_per_s": (len(relayed.up_s) + len(relayed.down_s)) / seconds,
            "core_share": cpu_s / seconds,
            "added_ms_median": float(added_ms[0]),
            "added_ms_p99": float(added_ms[1]),
        }


class _Traffic:
    """A server and its players, with real links to the relay and no game."""

    def __init__(self, players: int, key: bytes, relay: Address | None) -> None:
        self.up_s: list[float] = []
        self.down_s: list[float] = []
        self._held = held = ExitStack()
        self._socket = held.enter_context(bind(_LOOPBACK, 0))
        # The default selector rounds a wait up to a millisecond, which would bunch the inputs.
        self._selector = held.enter_context(selectors.SelectSelector())
        self._selector.register(self._socket, selectors.EVENT_READ)
        own = self._socket.getsockname()
        self._link = relay and ServerRelayLink(relay, key, own[1], self._take_input, os.urandom)
        server_id = packets.server_id(pin_of(KeyPair(key).public), own[1])
        routes = Routes([], relay, server_id) if relay else Routes([own])
        self._dialled = routes.addresses[0]
        self._heard: dict[Address, None] = {}
        self._players = [Transport(routes.addresses, routes) for _ in range(players)]
        for player in self._players:
            held.callback(player.close)
            for opened in player.sockets.values():
                self._selector.register(opened, selectors.EVENT_READ, player)

    def close(self) -> None:
        self._held.close()

    def round_trip_s(self) -> NDArray[np.float64]:
        """The median and the 99th percentile of the way up, plus those of the way down."""
        if len(self._heard) < len(self._players) or not (self.up_s and self.down_s):
            raise RunFailedError("not every player got through to the server")
        return np.percentile(self.up_s, (50, 99)) + np.percentile(self.down_s, (50, 99))

    def run(self, seconds: float) -> None:
        self.up_s, self.down_s = [], []
        began, count = clock(), len(self._players)
        for turn in range(round(seconds / TICK_S) * count):
            self._read_until(began + turn * TICK_S / count)
            if turn % count == 0:
                self._tick()
            self._players[turn % count].send([(_stamped(_INPUT_BYTES), self._dialled)])

    def _tick(self) -> None:
        link = self._link
        for address in self._heard:
            snapshot = [(_stamped(MAX_DATAGRAM_BYTES), address)]
            self._send(link.wrap(snapshot) if link else snapshot)
        if link:
            self._send(link.poll(clock()))

    def _send(self, datagrams: list[Datagram]) -> None:
        for data, address in datagrams:
            send_or_drop(self._socket, data, address[:2])

    def _read_until(self, end: float) -> None:
        while True:
            for key, _ in self._selector.select(end - clock()):
                if key.data:
                    self.down_s += [_age_s(data) for data, _ in key.data.receive()]
                else:
                    self._read_server()
            if clock() >= end:
                return

    def _read_server(self) -> None:
        """The replies are not sent, so no direct route is found."""
        receive = self._link.receive if self._link else self._take_input
        for data, address in read_waiting(self._socket):
            receive(data, (*address, _LOOPBACK), clock())

    def _take_input(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        self._heard[address] = None
        self.up_s.append(_age_s(data))
        return ()


def _stamped(size: int) -> bytes:
    return _STAMP.pack(GAME, clock()).ljust(size, b"\0")


def _age_s(data: bytes) -> float:
    return float(clock() - _STAMP.unpack_from(data)[1])
