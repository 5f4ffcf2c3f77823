"""Rate control for one client: measures its round trip and loss, and sets its snapshot rate."""

import math

from jetfall.server.core.replication.client_state import (
    FULL_RATE_BYTES,
    OVERHEAD_BYTES,
    ClientState,
)
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.loss_meter import LossMeter
from jetfall.shared.wire.records import LOSS_STEPS

RATE_UPDATE_TICKS = 16
_STANDING_QUEUE_S = 0.07  # above the shortest trip ever, even the shortest one lately
_MIN_RATE_BYTES = 24  # 6 kbit/s
_FIRST_CUT_FLOOR_BYTES = OVERHEAD_BYTES + 48  # a false alarm should skip no snapshot
_CUT = 0.7
_GROWTH = 1.05
_UNMOVED_S = 0.015
_JITTER_ALLOWANCE = 1.5
_JITTER_WEIGHT = 1 / 8
_MIN_RTT_SAMPLES = 4


class RateController:
    """A queue in the path shows as delay. Sending less drains it; if not, the path got longer."""

    def __init__(self) -> None:
        self.round_trip_s: float | None = None
        self.uplink_loss = LossMeter()
        self.rate_bytes = float(FULL_RATE_BYTES)  # a tick, headers included
        self._min_rtt_s = math.inf
        # From the shortest round trip of an update to its mean, without a queue.
        self._jitter_s = 0.0
        self._rtt_at_cut_s: float | None = None
        self._rate_before_cuts = self.rate_bytes
        self._unmoved_cuts = 0
        self._next_cut_at = 0.0
        self._counted_ticks = 0

    def update(self, client: ClientState, connection: Connection, now: float) -> None:
        counts = client.link
        client.uplink_loss = math.ceil(self.uplink_loss.read(connection) * LOSS_STEPS)
        self._counted_ticks += RATE_UPDATE_TICKS
        if counts.rtt_samples >= _MIN_RTT_SAMPLES:
            self.round_trip_s = counts.total_rtt_s / counts.rtt_samples
            self._adjust_rate(counts.min_rtt_s, counts.acked_bytes / self._counted_ticks, now)
            counts.rtt_samples = counts.acked_bytes = self._counted_ticks = 0
            counts.total_rtt_s = 0.0
        client.rate_bytes = int(self.rate_bytes)

    def _adjust_rate(self, rtt_s: float, delivered_bytes: float, now: float) -> None:
        self._min_rtt_s = min(self._min_rtt_s, rtt_s)
        if rtt_s - self._min_rtt_s < _STANDING_QUEUE_S + _JITTER_ALLOWANCE * self._jitter_s:
            spread_s = (self.round_trip_s or rtt_s) - rtt_s
            self._jitter_s += (spread_s - self._jitter_s) * _JITTER_WEIGHT
            self._rtt_at_cut_s = None
            self.rate_bytes = min(self.rate_bytes * _GROWTH, FULL_RATE_BYTES)
        elif now >= self._next_cut_at:
            self._back_off(rtt_s, min(self.rate_bytes, delivered_bytes) * _CUT)
            self._next_cut_at = now + rtt_s + RATE_UPDATE_TICKS * TICK_S / 2  # when a cut will show

    def _back_off(self, rtt_s: float, draining_bytes: float) -> None:
        before_s, self._rtt_at_cut_s = self._rtt_at_cut_s, rtt_s
        noise_s = _UNMOVED_S + self._jitter_s / 2
        if before_s is None:
            self._rate_before_cuts, self._unmoved_cuts = self.rate_bytes, 0
            floor_bytes = min(_FIRST_CUT_FLOOR_BYTES, self.rate_bytes * _CUT)
            self.rate_bytes = max(_MIN_RATE_BYTES, floor_bytes, draining_bytes)
        elif rtt_s > before_s - noise_s:
            # Once can be chance: the queue may have grown as much as it then drained.
            self._unmoved_cuts = self._unmoved_cuts + 1 if rtt_s < before_s + noise_s else 0
            self.rate_bytes = max(_MIN_RATE_BYTES, draining_bytes)
            if self._unmoved_cuts == 2:
                self._min_rtt_s, self.rate_bytes = rtt_s, self._rate_before_cuts
