"""The ordered, exactly-once stream of messages. It sees frames, never keys or addresses.

Each message is a length and a msgpack value. The bytes are cut into numbered segments when they
are sent, so small messages share a segment and large ones span many.
"""

import math
from collections import deque
from struct import Struct
from typing import Any

from jetfall.shared.net.congestion import MIN_WINDOW_BYTES, SEGMENT_BYTES, CongestionControl
from jetfall.shared.net.limits import MAX_SEGMENTS_PER_POLL, TIMEOUT_S, StreamLimits
from jetfall.shared.net.packets import (
    ACK_HEADER,
    SEGMENT_HEADER,
    FrameType,
    ProtocolError,
    unpack_value,
    wrapped_difference,
)
from jetfall.shared.net.token_bucket import TokenBucket

LENGTH = Struct("<I")
_STAMPS_PER_S = 1000


class ReliableSender:
    def __init__(self, limits: StreamLimits, first: int) -> None:
        self.backlog_bytes = 0
        self.congestion = CongestionControl()
        self._limits = limits
        self._unsent: deque[bytes | memoryview] = deque()
        self._next = first
        self._unacked: dict[int, bytes] = {}  # in order of number
        self._sent_at: dict[int, float] = {}  # those thought to be in flight, in order of time
        self._lost: set[int] = set()
        self._flight_bytes = 0
        self._waiting_since = 0.0
        self._last_echo = -1
        self._overdue_at = -math.inf  # no segment is lost before then, unless an ack says more

    def queue(self, packed: bytes) -> None:
        if len(packed) > self._limits.message_bytes:
            raise ProtocolError(_too_large(len(packed), self._limits))
        if self.backlog_bytes + len(packed) > self._limits.backlog_bytes:
            raise ProtocolError("the link is too slow: too many messages are waiting")
        self._unsent += (LENGTH.pack(len(packed)), packed)
        self.backlog_bytes += LENGTH.size + len(packed)

    def poll(self, now: float) -> list[bytes]:
        """The segments to send now: lost ones first, as far as the window allows."""
        if now < self._overdue_at and not (self._unsent or self._lost):
            return []
        if not self._unacked:
            self._waiting_since = now
        self._find_lost(now)
        frames: list[bytes] = []
        while (
            len(frames) < MAX_SEGMENTS_PER_POLL
            and self._flight_bytes < self.congestion.window_bytes
            and (number := self._choose_segment()) is not None
        ):
            body = self._unacked[number]
            self._sent_at[number] = now
            self._flight_bytes += len(body)
            frames.append(
                SEGMENT_HEADER.pack(FrameType.SEGMENT, number & 0xFFFF, _stamp(now)) + body
            )
        return frames

    def on_ack(self, frame: bytes, now: float) -> None:
        if len(frame) < ACK_HEADER.size:
            raise ProtocolError("an acknowledgement could not be read")
        _, low_bits, echo = ACK_HEADER.unpack_from(frame)
        missing = self._next + wrapped_difference(low_bits, self._next)
        held = int.from_bytes(frame[ACK_HEADER.size :], "little")
        self._waiting_since, self._overdue_at = now, -math.inf
        rtt_s = ((_stamp(now) - echo) & 0xFFFF) / _STAMPS_PER_S
        if echo != self._last_echo and rtt_s < TIMEOUT_S:
            self._last_echo = echo
            self.congestion.on_round_trip(rtt_s)
        window_is_full = self.backlog_bytes >= self.congestion.window_bytes
        for number in [n for n in self._unacked if n < missing or held >> (n - missing) & 1]:
            size = len(self._unacked.pop(number))
            self.backlog_bytes -= size
            self._lost.discard(number)
            if self._sent_at.pop(number, None) is not None:
                self._flight_bytes -= size
            self.congestion.on_delivered(size, window_is_full, now)

    def discard(self) -> None:
        """Frees the backlog of a closed connection."""
        self.backlog_bytes = 0
        self._unsent.clear()
        self._unacked.clear()

    def _find_lost(self, now: float) -> None:
        wait_s = self.congestion.resend_after_s(now - self._waiting_since)
        if self.backlog_bytes <= MIN_WINDOW_BYTES:
            wait_s = min(wait_s, self.congestion.resend_small_after_s())
        overdue = now - wait_s
        while self._sent_at:
            number = next(iter(self._sent_at))
            if self._sent_at[number] > overdue:
                self._overdue_at = self._sent_at[number] + wait_s
                return
            del self._sent_at[number]
            self._flight_bytes -= len(self._unacked[number])
            self._lost.add(number)
            self.congestion.on_lost(now)

    def _choose_segment(self) -> int | None:
        if self._lost:
            number = min(self._lost)
            self._lost.remove(number)
            return number
        oldest = next(iter(self._unacked), self._next)
        if not self._unsent or self._next - oldest >= self._limits.window_segments:
            return None
        self._unacked[self._next] = self._cut_segment()
        self._next += 1
        return self._next - 1

    def _cut_segment(self) -> bytes:
        parts = []
        room = SEGMENT_BYTES
        while room and self._unsent:
            part = self._unsent.popleft()
            if len(part) > room:
                self._unsent.appendleft(memoryview(part)[room:])
                part = part[:room]
            parts.append(part)
            room -= len(part)
        return b"".join(parts)


class ReliableReceiver:
    def __init__(self, limits: StreamLimits, first: int) -> None:
        self.acks_owed = 0
        self._limits = limits
        self._missing = first
        self._held: dict[int, bytes] = {}
        self._held_bits = 0  # bit n: segment `_missing + n` has arrived
        self._stream = bytearray()
        self._echo = 0
        self._message_budget = TokenBucket(limits.message_rate)
        self._byte_budget = TokenBucket(limits.byte_rate)

    @property
    def progress(self) -> tuple[int, int]:
        if len(self._stream) < LENGTH.size:
            return 0, 0
        (total,) = LENGTH.unpack_from(self._stream)
        arrived = len(self._stream) - LENGTH.size + sum(map(len, self._held.values()))
        return min(arrived, total), total

    def on_segment(self, frame: bytes, now: float) -> list[Any]:
        """The messages that this segment completes."""
        if len(frame) <= SEGMENT_HEADER.size:
            raise ProtocolError("a segment could not be read")
        _, low_bits, self._echo = SEGMENT_HEADER.unpack_from(frame)
        body = frame[SEGMENT_HEADER.size :]
        ahead = wrapped_difference(low_bits, self._missing)
        # In a long transfer or after a loss, a lost ack is costly, so it goes twice.
        self.acks_owed = 2 if ahead or len(body) == SEGMENT_BYTES else max(self.acks_owed, 1)
        if not 0 <= ahead < self._limits.window_segments or self._held_bits >> ahead & 1:
            return []
        if not self._byte_budget.take(now, len(body)):
            raise ProtocolError("too much data was sent too fast")
        self._held[self._missing + ahead] = body
        self._held_bits |= 1 << ahead
        while self._held_bits & 1:
            self._stream += self._held.pop(self._missing)
            self._missing += 1
            self._held_bits >>= 1
        return self._take_messages(now)

    def make_ack(self) -> bytes:
        self.acks_owed -= 1
        held = self._held_bits.to_bytes((self._held_bits.bit_length() + 7) // 8, "little")
        return ACK_HEADER.pack(FrameType.ACK, self._missing & 0xFFFF, self._echo) + held

    def discard(self) -> None:
        """Frees the unfinished messages of a closed connection."""
        self._held.clear()
        self._stream.clear()

    def _take_messages(self, now: float) -> list[Any]:
        messages = []
        while len(self._stream) >= LENGTH.size:
            (size,) = LENGTH.unpack_from(self._stream)
            if size > self._limits.message_bytes:
                raise ProtocolError(_too_large(size, self._limits))
            end = LENGTH.size + size
            if len(self._stream) < end:
                break
            if not self._message_budget.take(now):
                raise ProtocolError("too many messages were sent too fast")
            messages.append(unpack_value(self._stream[LENGTH.size : end]))
            del self._stream[:end]
        return messages


def _stamp(now: float) -> int:
    return int(now * _STAMPS_PER_S) & 0xFFFF


def _too_large(size: int, limits: StreamLimits) -> str:
    return f"a message of {size:,} bytes is over the limit of {limits.message_bytes:,}"
