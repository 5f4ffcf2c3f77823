"""Limits on figures, for a user's own CI."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from jetfall.shared.errors import BadInputError
from jetfall.shared.spelling import nearest_name


class Threshold(NamedTuple):
    figure: str
    limit: float
    is_ceiling: bool

    def complaint(self, figures: Mapping[str, Any]) -> str | None:
        """A figure that was not measured has not passed."""
        value = figures.get(self.figure)
        wanted = f"{'at most' if self.is_ceiling else 'at least'} {self.limit:g}"
        if value is None:
            return f"{self.figure} was not measured, and must be {wanted}"
        holds = value <= self.limit if self.is_ceiling else value >= self.limit
        return None if holds else f"{self.figure} is {value:.6g}, and must be {wanted}"


def parse_threshold(text: str, is_ceiling: bool, known: Collection[str]) -> Threshold:
    figure, _, number = (part.strip() for part in text.partition("="))
    try:
        limit = float(number)
    except ValueError:
        limit = math.nan
    if not math.isfinite(limit):
        raise BadInputError(
            f"a threshold is FIGURE=NUMBER, such as disconnects=0; not {text!r:.60}"
        )
    if figure not in known:
        nearest = nearest_name(figure, known)
        raise BadInputError(f"there is no figure {figure!r:.60} here; did you mean {nearest}?")
    return Threshold(figure, limit, is_ceiling)


def complaints(figures: Mapping[str, Any], thresholds: Iterable[Threshold]) -> list[str]:
    return [complaint for each in thresholds if (complaint := each.complaint(figures))]
