"""Token buckets: one on its own, or a bounded table with one for each source."""

import math
from collections import OrderedDict
from collections.abc import Hashable

from jetfall.shared.net.limits import MAX_TRACKED_SOURCES, Rate


class TokenBucket:
    """Starts full and refills at a steady rate."""

    __slots__ = ("_filled_at", "_rate", "_tokens")

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._tokens = rate.burst
        self._filled_at = -math.inf

    def has(self, now: float, amount: float = 1) -> bool:
        if now > self._filled_at:
            earned = (now - self._filled_at) * self._rate.per_s
            self._tokens = min(self._rate.burst, self._tokens + earned)
            self._filled_at = now
        return self._tokens >= amount

    def take(self, now: float, amount: float = 1) -> bool:
        """Spends the amount if it is there."""
        if not self.has(now, amount):
            return False
        self._tokens -= amount
        return True


class TokenBucketTable:
    """A bucket for each source. When full, it forgets the source that was quiet longest."""

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._buckets: OrderedDict[Hashable, TokenBucket] = OrderedDict()

    def __getitem__(self, source: Hashable) -> TokenBucket:
        if source in self._buckets:
            self._buckets.move_to_end(source)
        else:
            self._buckets[source] = TokenBucket(self._rate)
            if len(self._buckets) > MAX_TRACKED_SOURCES:
                self._buckets.popitem(last=False)
        return self._buckets[source]
