"""Limits on metrics, for a user's own CI."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from jetfall.shared.errors import BadInputError
from jetfall.shared.util.spelling import nearest_name


class Threshold(NamedTuple):
    metric: str
    limit: float
    is_ceiling: bool

    @property
    def wanted(self) -> str:
        return f"{'at most' if self.is_ceiling else 'at least'} {self.limit:g}"

    def failure(self, metrics: Mapping[str, Any]) -> str | None:
        """A metric that was not measured has not passed."""
        value, wanted = metrics.get(self.metric), self.wanted
        if value is None:
            return f"{self.metric} was not measured, and must be {wanted}"
        holds = value <= self.limit if self.is_ceiling else value >= self.limit
        return None if holds else f"{self.metric} is {value:.6g}, and must be {wanted}"


def parse_threshold(text: str, is_ceiling: bool, known: Collection[str]) -> Threshold:
    metric, _, number = (part.strip() for part in text.partition("="))
    try:
        limit = float(number)
    except ValueError:
        limit = math.nan
    if not math.isfinite(limit):
        raise BadInputError(
            f"a threshold is METRIC=NUMBER, such as disconnects=0; not {text!r:.60}"
        )
    if metric not in known:
        nearest = nearest_name(metric, known)
        raise BadInputError(f"there is no metric {metric!r:.60} here; did you mean {nearest}?")
    return Threshold(metric, limit, is_ceiling)


def failures(metrics: Mapping[str, Any], thresholds: Iterable[Threshold]) -> list[str]:
    return [failure for each in thresholds if (failure := each.failure(metrics))]
