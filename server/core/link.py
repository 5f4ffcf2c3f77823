"""The server's picture of one client's link, and how much it dares to send down it."""

import math

from jetfall.server.core.recipients import Recipient
from jetfall.shared.net.address import MAX_GAME_PAYLOAD_BYTES
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.loss import LossMeter
from jetfall.shared.wire.records import LOSS_STEPS

REVIEW_TICKS = 16
_STANDING_QUEUE_S = 0.07  # above the shortest trip ever, even the shortest one lately
_MIN_BUDGET_BYTES = 12
_CUT = 0.7
_GROWTH = 1.06
_UNMOVED_S = 0.015
_MIN_TRIPS = 4


class Link:
    """A queue in the path shows as delay. Sending less drains it; if not, the path got longer."""

    def __init__(self) -> None:
        self.round_trip_s: float | None = None
        self.uplink_loss = LossMeter()
        self.budget_bytes = float(MAX_GAME_PAYLOAD_BYTES)
        self._base_trip_s = math.inf
        self._trip_at_cut_s: float | None = None
        self._next_cut_at = 0.0

    def review(self, recipient: Recipient, connection: Connection, now: float) -> None:
        counts = recipient.link
        recipient.uplink_loss = math.ceil(self.uplink_loss.read(connection) * LOSS_STEPS)
        if counts.trips >= _MIN_TRIPS:
            self.round_trip_s = counts.total_trip_s / counts.trips
            self._steer_budget(counts.shortest_trip_s, counts.acked_bytes / counts.trips, now)
            counts.trips = counts.acked_bytes = 0
            counts.total_trip_s = 0.0
        recipient.budget_bytes = int(self.budget_bytes)

    def _steer_budget(self, trip_s: float, mean_size_bytes: float, now: float) -> None:
        self._base_trip_s = min(self._base_trip_s, trip_s)
        if trip_s - self._base_trip_s < _STANDING_QUEUE_S:
            self._trip_at_cut_s = None
            self.budget_bytes = min(self.budget_bytes * _GROWTH + 1, MAX_GAME_PAYLOAD_BYTES)
        elif now >= self._next_cut_at:
            self._answer_queue(trip_s, mean_size_bytes)
            self._next_cut_at = now + trip_s + _STANDING_QUEUE_S  # when the cut will show

    def _answer_queue(self, trip_s: float, mean_size_bytes: float) -> None:
        before_s, self._trip_at_cut_s = self._trip_at_cut_s, trip_s
        is_least = self.budget_bytes <= _MIN_BUDGET_BYTES
        if before_s is not None and is_least and abs(trip_s - before_s) < _UNMOVED_S:
            self._base_trip_s, self.budget_bytes = trip_s, MAX_GAME_PAYLOAD_BYTES
        elif before_s is None or trip_s > before_s - _UNMOVED_S:
            fitting = min(self.budget_bytes, mean_size_bytes) * _CUT
            self.budget_bytes = max(_MIN_BUDGET_BYTES, fitting)
