"""Emulates one direction of a link: it says when each datagram arrives, if it does."""

from collections import deque
from random import Random

from jetfall.netbench.emulation.traces import OPPORTUNITY_BYTES, Trace
from jetfall.netbench.links import Path

HEADER_BYTES = 28  # IPv4 and UDP, which a rate limit also has to carry
OUTAGE_S = 0.25  # a silence this long counts as an outage
_KEPT_OUTAGES = 256


class LinkEmulator:
    def __init__(self, path: Path, rng: Random, now: float) -> None:
        self.path = path  # may be replaced at any time
        self.is_cut = False
        self.bytes = self.largest_bytes = 0  # offered, whatever became of them
        self.outages: deque[tuple[float, float]] = deque(maxlen=_KEPT_OUTAGES)  # start and end
        self._random = rng.random
        self._opened_at = now
        self._stall_phase = rng.random()
        self._stalled_until = self._last_arrival = self._busy_until = now
        self._in_burst = False
        self._buffered: deque[tuple[float, int]] = deque()  # when each leaves, and its size
        self._buffered_bytes = 0
        self._opportunity, self._opportunity_bytes = -1, 0  # of a trace, and what is left of it

    def stall(self, now: float, seconds: float) -> None:
        """Hold everything for a while, and then deliver it."""
        self._stalled_until = now + seconds
        self._record_outage(now, now + seconds)

    def arrivals(self, size_bytes: int, now: float) -> tuple[float, ...]:
        """None for a lost datagram, and two for a doubled one."""
        path = self.path
        self.bytes += size_bytes
        if size_bytes > self.largest_bytes:
            self.largest_bytes = size_bytes
        if self.is_cut or (path.loss_percent and self._is_lost(path)):
            return ()
        if path.stall_ms:
            self._stall_if_due(path, now)
        leaves_at = now if now > self._stalled_until else self._stalled_until
        if path.rate_kbit or path.trace:
            if not self._has_room(path, size_bytes + HEADER_BYTES, now):
                return ()
            leaves_at = self._serve(path, size_bytes + HEADER_BYTES, leaves_at)
        if path.duplicate_percent and self._random() * 100 < path.duplicate_percent:
            return self._travel(path, leaves_at), self._travel(path, leaves_at)
        return (self._travel(path, leaves_at),)

    def _is_lost(self, path: Path) -> bool:
        """Bursts are Gilbert's two states, with the same mean loss."""
        loss = path.loss_percent / 100
        if path.burst_packets == 1:
            return self._random() < loss
        ending = 1 / path.burst_packets
        self._in_burst = self._random() < (
            1 - ending if self._in_burst else ending * loss / (1 - loss)
        )
        return self._in_burst

    def _stall_if_due(self, path: Path, now: float) -> None:
        into_s = (
            now - self._opened_at + self._stall_phase * path.stall_every_s
        ) % path.stall_every_s
        if into_s < path.stall_ms / 1000 and now >= self._stalled_until:
            self.stall(now - into_s, path.stall_ms / 1000)

    def _has_room(self, path: Path, size_bytes: int, now: float) -> bool:
        while self._buffered and self._buffered[0][0] <= now:
            self._buffered_bytes -= self._buffered.popleft()[1]
        return self._buffered_bytes + size_bytes <= path.buffer_bytes

    def _serve(self, path: Path, size_bytes: int, ready_at: float) -> float:
        """When the bottleneck has passed the last byte."""
        done_at = max(ready_at, self._busy_until)
        if path.rate_kbit:
            done_at += size_bytes * 8 / (path.rate_kbit * 1000)
        if path.trace:
            done_at = self._serve_by_trace(path.trace, size_bytes, done_at)
        self._busy_until = done_at
        self._buffered.append((done_at, size_bytes))
        self._buffered_bytes += size_bytes
        return done_at

    def _serve_by_trace(self, trace: Trace, size_bytes: int, ready_at: float) -> float:
        """Small datagrams share an opportunity, and one that nobody waits for is lost."""
        if self._opportunity < 0 or self._opened_at + trace.time_of(self._opportunity) < ready_at:
            first = trace.first_from(ready_at - self._opened_at)
            self._opportunity = max(first, self._opportunity + 1)
            self._opportunity_bytes = OPPORTUNITY_BYTES
        while size_bytes > self._opportunity_bytes:
            size_bytes -= self._opportunity_bytes
            self._opportunity, self._opportunity_bytes = self._opportunity + 1, OPPORTUNITY_BYTES
        self._opportunity_bytes -= size_bytes
        done_at = self._opened_at + trace.time_of(self._opportunity)
        self._record_outage(ready_at, done_at)
        return done_at

    def _record_outage(self, start: float, end: float) -> None:
        if end - start >= OUTAGE_S:
            self.outages.append((start, end))

    def _travel(self, path: Path, leaves_at: float) -> float:
        delay_ms = path.delay_ms + path.jitter_ms * (2 * self._random() - 1)
        arrival = leaves_at + delay_ms / 1000 if delay_ms > 0 else leaves_at
        if path.bunching:
            arrival = self._last_arrival = max(arrival, self._last_arrival)
        return arrival
