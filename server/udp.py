"""Runs a server core on a UDP socket and the real clock.

With few players, each datagram wakes the loop and is served at once. In a crowd or a flood those
wakes would cost more than the game, so datagrams gather in the socket and are read in batches.
"""

import asyncio
import gc
import socket
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from typing import Any

import asyncio_dgram

from jetfall.server.core.core import ServerCore
from jetfall.server.core.stats import ServerStats
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.net.relay.packets import MAX_FORWARD_BYTES
from jetfall.shared.net.relay.server_link import ServerRelayLink
from jetfall.shared.util.udp_port import LocalAddress, UdpPort

clock = time.perf_counter  # `monotonic` steps by 15.6 ms on Windows
BATCHING_FROM_DATAGRAMS = 40  # in one tick
_BATCH_DATAGRAMS = 48  # to aim at, so that a flood does not fill the socket's buffer
_MAX_GATHER_S = 0.008
_MAX_HELD_DATAGRAMS = 256
_TIMER_RESOLUTION_S = 0.0007  # uvloop rounds to milliseconds, and waking early would cost two wakes
_MAX_SEND_TRIES = 4
# A thread's CPU time also covers the loop's own reading, but Windows counts it too coarsely.
_HAS_FINE_CPU_TIME = sys.platform != "win32"


class UdpServer:
    def __init__(self, core: ServerCore, bound: socket.socket) -> None:
        self.core = core
        self.stats = ServerStats(core.game)
        self.socket_errors = 0
        self.relay_link: ServerRelayLink | None = None
        self._port = UdpPort(bound, MAX_FORWARD_BYTES)
        self._streams: dict[LocalAddress, Any] = {}
        self._receivers: dict[LocalAddress, asyncio.Task[None]] = {}
        self._stop_reason: str | None = None
        self._received, self._receiving_s = 0, 0.0  # since the last tick

    def stop(self, reason: str) -> None:
        """Ends `run` at the next tick, and tells the players why."""
        self._stop_reason = self._stop_reason or reason

    def summary(self) -> dict[str, Any]:
        return {**self.stats.summary(), "dropped": dict(self.core.listener.dropped)}

    async def run(self, ticks: int | None = None) -> None:
        # What exists by now lives for good, so collections need not walk it during a tick.
        gc.freeze()
        self.core.next_tick_at = clock()
        with closing(self._port):
            async with asyncio.TaskGroup() as tasks:
                self._listen(tasks)
                try:
                    await self._tick_until_stopped(ticks)
                finally:
                    reason = self._stop_reason or "the server stopped"
                    await self._send(self.core.close(reason, clock()))
                    for receiver in self._receivers.values():
                        receiver.cancel()

    def _listen(self, tasks: asyncio.TaskGroup) -> None:
        def start(local: LocalAddress) -> None:
            self._receivers[local] = tasks.create_task(self._receive(local))

        def stop(local: LocalAddress) -> None:
            self._receivers.pop(local).cancel()

        self._port.on_open, self._port.on_close = start, stop
        self._port.open()
        if wildcard := self._port.wildcard:
            self._receivers["*"] = tasks.create_task(self._receive_first_calls(wildcard))

    async def _tick_until_stopped(self, ticks: int | None) -> None:
        core, cpu_before, received = self.core, time.thread_time(), 0
        while self._stop_reason is None and (ticks is None or core.ticks_run < ticks):
            # Even when behind, both let the socket be read between two ticks.
            if received > BATCHING_FROM_DATAGRAMS:
                await self._gather(min(_MAX_GATHER_S, TICK_S * _BATCH_DATAGRAMS / received))
            else:
                await asyncio.sleep(max(0.0, core.next_tick_at - clock() + _TIMER_RESOLUTION_S))
            now = clock()
            if (lateness_s := now - core.next_tick_at) < 0:
                continue
            await self._send(core.tick(now))
            if self.relay_link:
                await self._send(self.relay_link.poll(now))
            cpu = time.thread_time()
            work_s = cpu - cpu_before if _HAS_FINE_CPU_TIME else clock() - now + self._receiving_s
            cpu_before, received = cpu, self._received
            self._received, self._receiving_s = 0, 0.0
            if not core.session_manager.paused:
                self.stats.record_tick(work_s, lateness_s)

    async def _gather(self, every_s: float) -> None:
        """Reads the socket this often until the tick is due, and then serves all that came.

        Between two reads the loop gets one pass, and is held still so that nothing can wake it.
        """
        batches: list[tuple[list[Datagram], float]] = []
        held, is_due = 0, False
        while not is_due and held < _MAX_HELD_DATAGRAMS:
            await asyncio.sleep(0)
            began = clock()
            time.sleep(min(every_s, max(0.0, self.core.next_tick_at - began)))
            woke = clock()
            batch = self._port.read()
            batches.append((batch, (began + woke) / 2))  # the fairest guess at when they came
            held, is_due = held + len(batch), woke >= self.core.next_tick_at
            self._receiving_s += clock() - woke
        for batch, arrived_at in batches:
            await self._serve(batch, arrived_at)

    async def _receive(self, local: LocalAddress) -> None:
        # The stream closes what it is given, in its own time.
        stream = await asyncio_dgram.from_socket(self._port.sockets[local].dup())
        self._streams[local] = stream
        try:
            # The stream's queue is unbounded, but this empties it in each pass of the loop.
            while True:
                try:
                    data, address = await stream.recv()
                except OSError:  # one peer's port is closed, which is nothing to the rest
                    self.socket_errors += 1
                    continue
                await self._serve([(data, (*address, local))], clock())
        finally:
            self._streams.pop(local, None)
            stream.close()

    async def _receive_first_calls(self, wildcard: socket.socket) -> None:
        """A stream cannot tell which local address was dialled, so the port reads this socket."""
        loop, is_readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(wildcard.fileno(), is_readable.set)
        try:
            while await is_readable.wait():
                is_readable.clear()
                await self._serve(self._port.read_wildcard(), clock())
        finally:
            loop.remove_reader(wildcard.fileno())

    async def _serve(self, datagrams: list[Datagram], arrived_at: float) -> None:
        self._received += len(datagrams)
        receive, began = (self.relay_link or self.core).receive, clock()
        for data, address in datagrams:
            if replies := receive(data, address, arrived_at):
                await self._send(replies)
        self._receiving_s += clock() - began

    async def _send(self, datagrams: Iterable[Datagram]) -> None:
        socket_for = self._port.socket_for
        for data, address in self.relay_link.wrap(datagrams) if self.relay_link else datagrams:
            try:
                socket_for(address).sendto(data, address[:-1])
            except OSError:
                await self._send_with_retries(data, address)

    async def _send_with_retries(self, data: bytes, address: Address) -> None:
        """The stream waits out a full buffer. It may raise an earlier datagram's error instead."""
        for _ in range(_MAX_SEND_TRIES):
            if not (stream := self._streams.get(address[-1])):
                return
            try:
                await stream.send(data, address[:-1])
                return
            except OSError:
                self.socket_errors += 1
