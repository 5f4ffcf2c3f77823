"""Percentiles of any number of samples in fixed memory. They err high, by 1% at most."""

import math

import numpy as np

from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.record import Array, Record, array

_FLOOR = 1e-4  # anything smaller counts as zero
_PER_DOUBLING = 70
_BUCKETS = 28 * _PER_DOUBLING
_CURVE_SHARES = (0.0, 0.5, 0.75, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9999)


class Histogram(Record):
    count: int
    total: float
    largest: float
    buckets: Array[int] = array(_BUCKETS)


@entry
def add_sample(histogram: Histogram, value: float) -> None:
    bucket = 0 if value < _FLOOR else 1 + int(math.log2(value / _FLOOR) * _PER_DOUBLING)
    histogram.buckets[min(bucket, _BUCKETS - 1)] += 1
    histogram.count += 1
    histogram.total += value
    histogram.largest = max(histogram.largest, value)


def percentile(histogram: Histogram, share: float) -> float | None:
    if not histogram.count:
        return None
    counted = np.cumsum(histogram.as_numpy()["buckets"])
    bucket = int(np.searchsorted(counted, max(1.0, share * histogram.count)))
    return min(histogram.largest, _FLOOR * math.pow(2, bucket / _PER_DOUBLING)) if bucket else 0.0


def curve(histogram: Histogram) -> list[tuple[float, float | None]]:
    """Shares, each with its percentile, for a plot of the tail."""
    return [(share, percentile(histogram, share)) for share in _CURVE_SHARES if histogram.count]
