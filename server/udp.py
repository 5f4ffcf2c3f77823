"""Runs a server core on a UDP socket and the real clock."""

import asyncio
import gc
import socket
import sys
import time
from collections.abc import Iterable
from typing import Any

import asyncio_dgram

from jetfall.server.core.core import ServerCore
from jetfall.server.core.figures import ServerFigures
from jetfall.shared.net.address import Datagram

clock = time.perf_counter  # `monotonic` steps by 15.6 ms on Windows
_TIMER_GRAIN_S = 0.0007  # uvloop rounds to milliseconds, and waking early would cost two wakes
_MAX_SEND_TRIES = 4
# A thread's CPU time also covers the loop's own reading, but Windows counts it too coarsely.
_HAS_FINE_CPU_TIME = sys.platform != "win32"


class UdpServer:
    def __init__(self, core: ServerCore, bound: socket.socket) -> None:
        self.core = core
        self.figures = ServerFigures(core.game)
        self.socket_errors = 0
        self._bound = bound
        self._stream: Any = None
        self._stop_reason: str | None = None
        self._receiving_s = 0.0

    def stop(self, reason: str) -> None:
        """Ends `run` at the next tick, and tells the players why."""
        self._stop_reason = self._stop_reason or reason

    async def run(self, ticks: int | None = None) -> None:
        self._stream = await asyncio_dgram.from_socket(self._bound)
        # What exists by now lives for good, so collections need not walk it during a tick.
        gc.freeze()
        self.core.next_tick_at = clock()
        try:
            async with asyncio.TaskGroup() as tasks:
                receiving = tasks.create_task(self._receive())
                await self._tick_until_stopped(ticks)
                receiving.cancel()
        finally:
            await self._send(self.core.close(self._stop_reason or "the server stopped", clock()))
            self._stream.close()

    async def _tick_until_stopped(self, ticks: int | None) -> None:
        core, cpu_before = self.core, time.thread_time()
        while self._stop_reason is None and (ticks is None or core.ticks_run < ticks):
            # Even when behind, this lets the socket be read between two ticks.
            await asyncio.sleep(max(0.0, core.next_tick_at - clock() + _TIMER_GRAIN_S))
            now = clock()
            if (lateness_s := now - core.next_tick_at) < 0:
                continue
            await self._send(core.tick(now))
            cpu = time.thread_time()
            work_s = cpu - cpu_before if _HAS_FINE_CPU_TIME else clock() - now + self._receiving_s
            cpu_before, self._receiving_s = cpu, 0.0
            if not core.lobby.paused:
                self.figures.note_tick(work_s, lateness_s)

    async def _receive(self) -> None:
        # The stream's queue is unbounded, but this empties it in each pass of the loop.
        while True:
            try:
                data, address = await self._stream.recv()
            except OSError:  # one peer's port is closed, which is nothing to the rest
                self.socket_errors += 1
                continue
            now = clock()
            if replies := self.core.receive(data, address, now):
                await self._send(replies)
            self._receiving_s += clock() - now

    async def _send(self, datagrams: Iterable[Datagram]) -> None:
        for data, address in datagrams:
            # The stream raises an earlier datagram's error in place of sending this one.
            for _ in range(_MAX_SEND_TRIES):
                try:
                    await self._stream.send(data, address)
                    break
                except OSError:
                    self.socket_errors += 1
