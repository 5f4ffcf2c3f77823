"""Congestion control for the reliable stream: its window, and when a segment counts as lost.

Snapshots share the link, so a growing queue is the main signal to slow down. Loss alone is a weak
one: radio links lose packets at any speed.
"""

import math
from collections import deque

from jetfall.shared.net.address import MAX_GAME_PAYLOAD_BYTES
from jetfall.shared.net.packets import SEGMENT_HEADER

SEGMENT_BYTES = MAX_GAME_PAYLOAD_BYTES - SEGMENT_HEADER.size
MIN_WINDOW_BYTES = 2 * SEGMENT_BYTES
FIRST_WINDOW_BYTES = 6 * SEGMENT_BYTES
MAX_WINDOW_BYTES = 256 * SEGMENT_BYTES
SHRINK_FACTOR = 0.6
STEADY_GROWTH_PER_RTT = 0.25
MAX_QUEUE_S = 0.1
# The least of this many round trips shows the queue without the jitter.
QUEUE_SAMPLES = 4
# Above this share of loss, the stream slows to a trickle.
HEAVY_LOSS = 0.15
TRICKLE_BYTES_PER_S = 16_000
MAX_TRICKLE_WINDOW_BYTES = 16 * SEGMENT_BYTES
LOSS_GAIN, RTT_GAIN, RTT_VARIATION_GAIN = 1 / 32, 1 / 8, 1 / 4
FIRST_RESEND_S = 1.0
MIN_RESEND_MARGIN_S = 0.07
MAX_BACKOFF_S = 2.0
MAX_SMALL_RESEND_MARGIN_S = 0.3


class CongestionControl:
    def __init__(self) -> None:
        self.window_bytes: float = FIRST_WINDOW_BYTES
        self.round_trip_s: float | None = None
        self._rtt_variation_s = 0.0
        self._min_rtt_s = math.inf
        self._recent_rtts_s: deque[float] = deque(maxlen=QUEUE_SAMPLES)
        self._loss = 0.0
        self._growth_per_rtt = 1.0
        self._steady_until = -math.inf

    def resend_after_s(self, silence_s: float = 0.0) -> float:
        """How long a segment may go unacknowledged. It backs off while no ack comes at all."""
        if self.round_trip_s is None:
            return FIRST_RESEND_S
        usual_s = self.round_trip_s + max(4 * self._rtt_variation_s, MIN_RESEND_MARGIN_S)
        return max(usual_s, min(silence_s / 3, MAX_BACKOFF_S))

    def resend_small_after_s(self) -> float:
        """A few messages cost little to repeat, and play waits on them when an outage ends."""
        known_s = 0.0 if self.round_trip_s is None else self._min_rtt_s
        return known_s + MAX_SMALL_RESEND_MARGIN_S

    def on_round_trip(self, rtt_s: float) -> None:
        if self.round_trip_s is None:
            self.round_trip_s, self._rtt_variation_s = rtt_s, rtt_s / 4
        self._rtt_variation_s += (
            abs(rtt_s - self.round_trip_s) - self._rtt_variation_s
        ) * RTT_VARIATION_GAIN
        self.round_trip_s += (rtt_s - self.round_trip_s) * RTT_GAIN
        self._min_rtt_s = min(self._min_rtt_s, rtt_s)
        self._recent_rtts_s.append(rtt_s)

    def on_delivered(self, size_bytes: int, window_is_full: bool, now: float) -> None:
        self._loss -= self._loss * LOSS_GAIN
        if not self._recent_rtts_s:
            return
        # A queue also adds to the variation, so only a long path is allowed much jitter.
        jitter_s = min(4 * self._rtt_variation_s, self._min_rtt_s)
        queued_s = self._min_rtt_s + max(MAX_QUEUE_S, jitter_s)
        if self._recent_rtts_s[-1] <= queued_s:
            if window_is_full and (self._loss < HEAVY_LOSS or self.window_bytes < self._floor()):
                growth = max(self._growth_per_rtt, SEGMENT_BYTES / self.window_bytes)
                self.window_bytes = min(self.window_bytes + size_bytes * growth, MAX_WINDOW_BYTES)
        elif (rtt_s := min(self._recent_rtts_s)) > queued_s:
            if window_is_full and self.window_bytes > MIN_WINDOW_BYTES:
                self._shrink(MIN_WINDOW_BYTES, now)
            elif now >= self._steady_until:
                self._min_rtt_s = rtt_s  # the delay is not of our making: the path got longer

    def on_lost(self, now: float) -> None:
        self._loss += (1 - self._loss) * LOSS_GAIN
        if self._loss > HEAVY_LOSS:
            self._shrink(self._floor(), now)

    def _floor(self) -> float:
        """The least window that loss alone can force."""
        trickle_bytes = TRICKLE_BYTES_PER_S * (self.round_trip_s or FIRST_RESEND_S)
        return max(MIN_WINDOW_BYTES, min(trickle_bytes, MAX_TRICKLE_WINDOW_BYTES))

    def _shrink(self, floor_bytes: float, now: float) -> None:
        if now >= self._steady_until and self.window_bytes > floor_bytes:
            self.window_bytes = max(floor_bytes, self.window_bytes * SHRINK_FACTOR)
            self._growth_per_rtt = STEADY_GROWTH_PER_RTT
            self._steady_until = now + self.resend_after_s()
