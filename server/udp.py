"""Runs a server core on a UDP port and the real clock.

While little comes in, each datagram wakes the loop and is served at once. Such a wake-up costs far
more than the datagram, so a busier port is polled instead. On Linux that is once a tick, since the
system tells when each datagram arrived. Elsewhere it is a few times a tick, and only in a crowd.
"""

import asyncio
import math
import socket
import sys
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, closing
from contextvars import copy_context
from functools import lru_cache, partial
from typing import Any

from jetfall.server.core.core import ServerCore
from jetfall.server.core.stats import ServerStats
from jetfall.server.ticker import Ticker, clock, work_clock
from jetfall.server.udp_streams import UdpStreams
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address, Datagram
from jetfall.shared.net.packet_protection.batch import NetworkPath
from jetfall.shared.net.packet_protection.channel import contents_of
from jetfall.shared.net.relay.packets import MAX_FORWARD_BYTES
from jetfall.shared.net.relay.server_link import ServerRelayLink
from jetfall.shared.util.udp_port import LocalAddress, UdpPort

HAS_BATCHED_IO = sys.platform == "linux"
if HAS_BATCHED_IO:
    from jetfall.server import batched_io

__all__ = ["UdpServer", "clock"]

# Of datagrams in one tick, with batched I/O and without.
_POLLED_FROM_DATAGRAMS = {True: 3, False: 41}
_POLLED_FOR_TICKS = 32  # after the last such tick
_DATAGRAMS_PER_PLAYER = 2  # in one tick, with jitter and acknowledgements
_DATAGRAMS_PER_READ = 48  # besides those, so that a flood does not fill the buffer
_SURPLUS_DECAY = 0.97  # a tick, so that a flood that comes in pulses is still read in time
_MAX_UNSTAMPED_WAIT_S = 0.008
_MIN_WAIT_S = 0.001
_MAX_UNSENT = 1024
_MAX_CLOSING_S = 0.5


@lru_cache(1)
def _io_shared_on(ticker: Ticker) -> "batched_io.BatchedIo":
    return batched_io.BatchedIo()


class UdpServer:
    def __init__(
        self, core: ServerCore, bound: socket.socket, ticker: Ticker | None = None
    ) -> None:
        """Servers that run on one event loop should share a `ticker`."""
        self.core = core
        self.stats = ServerStats(core.game)
        self.relay_link: ServerRelayLink | None = None
        self._ticker = ticker or Ticker()
        self._io = None
        if HAS_BATCHED_IO:
            self._io = _io_shared_on(self._ticker)
            core.slot_table.path_of = self._path_of
        self._polled_from = _POLLED_FROM_DATAGRAMS[HAS_BATCHED_IO]
        self._port = UdpPort(bound, MAX_FORWARD_BYTES)
        self._streams = UdpStreams(self._on_datagram, self._fail)
        self._unsent: deque[Datagram] = deque(maxlen=_MAX_UNSENT)
        self._send_errors = 0
        self._stop_reason: str | None = None
        self._last_tick = math.inf  # after which it stops
        self._outgoing = core.slot_table.outgoing
        self._polled_ticks_left = 0
        self._polled_at = 0.0
        self._surplus = 0.0  # datagrams in a tick besides the players' own, at their recent most
        self._received, self._receiving_s = 0, 0.0  # since the last tick

    @property
    def socket_errors(self) -> int:
        return self._send_errors + self._streams.socket_errors

    def stop(self, reason: str) -> None:
        """Ends `run` at the next tick, and tells the players why."""
        self._stop_reason, self._last_tick = self._stop_reason or reason, 0

    def summary(self) -> dict[str, Any]:
        return {**self.stats.summary(), "dropped": dict(self.core.listener.dropped)}

    async def run(self, ticks: int | None = None) -> None:
        """An error in serving this core ends it alone, and comes out of here."""
        self._loop = asyncio.get_running_loop()
        self._last_tick = min(self._last_tick, math.inf if ticks is None else ticks)
        self._ended: asyncio.Future[None] = self._loop.create_future()
        async with AsyncExitStack() as stack:
            stack.enter_context(closing(self._port))
            stack.push_async_callback(self._streams.wait_until_all_closed)
            self._port.on_open, self._port.on_close = self._on_open, self._streams.close
            self._port.open()
            if wildcard := self._port.wildcard:
                # A stream cannot tell which local address was dialled, so the port reads this one.
                self._loop.add_reader(wildcard.fileno(), self._between_ticks, self._read_wildcard)
                stack.callback(self._loop.remove_reader, wildcard.fileno())
            stack.push_async_callback(self._close_connections)
            tick_if_due = partial(copy_context().run, self._tick_if_due)
            self.core.next_tick_at = stack.enter_context(self._ticker.ticking(tick_if_due))
            await self._ended

    def _tick_if_due(self) -> float:
        core = self.core
        if core.ticks_run >= self._last_tick:
            if not self._ended.done():
                self._ended.set_result(None)
            return core.next_tick_at + TICK_S
        if clock() >= core.next_tick_at:
            try:
                self._tick()
            except Exception as error:
                self._fail(error)
        return core.next_tick_at

    def _tick(self) -> None:
        core, began = self.core, work_clock()
        if self._polled_ticks_left:
            self._poll()
        now = clock()
        lateness_s = now - core.next_tick_at
        datagrams = core.tick_into_batch(now)
        if self._outgoing.count and (self._io is None or self._io.send(self._outgoing)):
            self._send(core.slot_table.unsent())
        if self.relay_link:
            datagrams += self.relay_link.poll(now)
        if datagrams:
            self._send(datagrams)
        if self._received or self._polled_ticks_left:
            self._plan_reading()
        if not core.session_manager.paused:
            self.stats.record_tick(work_clock() - began + self._receiving_s, lateness_s)
        self._receiving_s = 0.0

    def _between_ticks(self, work: Callable[..., object], *arguments: object) -> None:
        """Work that counts toward the next tick."""
        began = work_clock()
        try:
            if not self._ended.done():
                work(*arguments)
        except Exception as error:
            self._fail(error)
        self._receiving_s += work_clock() - began

    def _fail(self, error: Exception) -> None:
        self._last_tick = 0
        if not self._ended.done():
            self._ended.set_exception(error)

    # Receiving.

    def _plan_reading(self) -> None:
        """For the time until the next tick, by how much came in the last."""
        received, self._received = self._received, 0
        if received >= self._polled_from:
            if not self._polled_ticks_left:
                self._polled_at = clock()
                self._loop.call_soon(self._streams.close_all)  # after what they have already read
            self._polled_ticks_left = _POLLED_FOR_TICKS
        elif self._polled_ticks_left:
            self._polled_ticks_left -= 1
            if not self._polled_ticks_left:
                for local, opened in self._port.sockets.items():
                    self._streams.open(local, opened)
        if self._polled_ticks_left:
            latest = received - _DATAGRAMS_PER_PLAYER * len(self.core.session_manager.sessions)
            surplus = self._surplus = max(latest, self._surplus * _SURPLUS_DECAY)
            if surplus > _DATAGRAMS_PER_READ or not self._io:
                wait_s = max(_MIN_WAIT_S, TICK_S * _DATAGRAMS_PER_READ / max(1, surplus))
                self._poll_after(wait_s if self._io else min(wait_s, _MAX_UNSTAMPED_WAIT_S))

    def _poll_after(self, wait_s: float) -> None:
        def poll() -> None:
            if self.core.next_tick_at == due_at:
                self._poll()
                self._poll_after(wait_s)

        if clock() + wait_s + _MIN_WAIT_S < (due_at := self.core.next_tick_at):
            self._loop.call_later(wait_s, self._between_ticks, poll)

    def _poll(self) -> None:
        if self._io is None:
            before, self._polled_at = self._polled_at, clock()
            self._serve(self._port.read(), (before + self._polled_at) / 2)  # the fairest guess
            return
        batch = self._io.incoming
        for local, opened in self._port.sockets.items():
            if count := self._io.receive(opened):
                left = self.core.receive_batch(batch)
                self._received += count - len(left)
                for packet in left:
                    address = (*batched_io.address_in(packet.path), local)
                    self._serve([(contents_of(packet.buffer), address)], packet.arrived_at)

    def _read_wildcard(self) -> None:
        self._serve(self._port.read_wildcard(), clock())

    def _on_datagram(self, datagram: Datagram) -> None:
        self._between_ticks(self._serve, [datagram], clock())

    def _serve(self, datagrams: list[Datagram], arrived_at: float) -> None:
        self._received += len(datagrams)
        receive = (self.relay_link or self.core).receive
        for data, address in datagrams:
            if replies := receive(data, address, arrived_at):
                self._send(replies)

    def _on_open(self, local: LocalAddress) -> None:
        if self._io:
            batched_io.stamp_arrivals(self._port.sockets[local])
            self.core.slot_table.update_paths()
        if not self._polled_ticks_left:
            self._streams.open(local, self._port.sockets[local])

    def _path_of(self, address: Address) -> NetworkPath:
        """A relay's players have none, and nor has one whose socket has been closed."""
        opened = self._port.sockets.get(address[-1])
        return batched_io.path_to(opened, address) if opened else NetworkPath()

    # Sending.

    def _send(self, datagrams: Iterable[Datagram]) -> None:
        self._send_wrapped(self.relay_link.wrap(datagrams) if self.relay_link else datagrams)

    def _send_wrapped(self, datagrams: Iterable[Datagram]) -> None:
        socket_for = self._port.socket_for
        for data, address in datagrams:
            try:
                socket_for(address).sendto(data, address[:-1])
            except BlockingIOError:  # the send buffer is full
                if not self._unsent:
                    self._loop.call_later(_MIN_WAIT_S, self._between_ticks, self._send_unsent)
                self._unsent.append((data, address))
            except OSError:
                self._send_errors += 1

    def _send_unsent(self) -> None:
        waiting = list(self._unsent)
        self._unsent.clear()
        self._send_wrapped(waiting)

    async def _close_connections(self) -> None:
        self._send(self.core.close(self._stop_reason or "the server stopped", clock()))
        give_up_at = clock() + _MAX_CLOSING_S
        while self._unsent and clock() < give_up_at:
            await asyncio.sleep(_MIN_WAIT_S)
            self._send_unsent()
