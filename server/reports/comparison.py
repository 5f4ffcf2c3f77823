"""Variants side by side. Every metric comes with the size of its sample."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean, stdev
from typing import NamedTuple

from scipy.special import gammaincinv, stdtrit

from jetfall.server.reports.aggregates import Sums
from jetfall.server.reports.analysis import ReportData
from jetfall.server.reports.flag_carries import Carry
from jetfall.server.reports.tables import Measured, ratio
from jetfall.shared.recording.notes import MAX_STARS
from jetfall.shared.recording.rows import FRAMES

_TAIL = 0.025  # on each side of a 95% interval
_Z = 1.96


class Estimate(NamedTuple):
    value: Measured
    sample: float
    sample_unit: str
    low: Measured = None
    high: Measured = None


class VariantMetric(NamedTuple):
    variant: str
    group: str
    figure: str
    unit: str
    value: Measured
    sample: float
    sample_unit: str
    low_95: Measured
    high_95: Measured


def compare(report: ReportData) -> list[VariantMetric]:
    """People and bots are kept apart, since bots would drown what people did."""
    played: defaultdict[str, list[float]] = defaultdict(list)
    stars: defaultdict[str, list[int]] = defaultdict(list)
    marks: defaultdict[str, int] = defaultdict(int)
    carries: defaultdict[tuple[str, bool], list[Carry]] = defaultdict(list)
    for match in report.matches:
        for variant, seconds in match.played_s.items():
            played[variant].append(seconds)
        for rating in match.annotations.ratings:
            stars[rating.variant].append(rating.stars)
        for bookmark in match.annotations.bookmarks:
            marks[bookmark.variant] += 1
        for carry in match.carries:
            carries[carry.variant, carry.is_bot].append(carry)
    sums = report.aggregates.grouped(lambda key: (key.variant, key.who.is_bot))
    by_frame = report.aggregates.grouped(lambda key: (key.variant, key.who.is_bot, key.frame))
    kinds = sorted({is_bot for _, is_bot in sums})
    metrics = []
    for variant in sorted(played.keys() | stars.keys()):
        people_s = sums[variant, False]["seated_s"]
        overall = _overall(played[variant], stars[variant], marks[variant], people_s)
        groups = {"Overall": list(overall)}
        for is_bot in kinds:
            key = variant, is_bot
            groups["Bots" if is_bot else "People"] = [
                *_of_players(sums[key], carries[key]),
                *(_speed(f"Speed as {frame.title()}", by_frame[*key, frame]) for frame in FRAMES),
            ]
        for group, estimates in groups.items():
            metrics += [
                VariantMetric(variant, group, name, unit, *each) for name, unit, each in estimates
            ]
    return metrics


def differing_values(report: ReportData, labels: list[str]) -> dict[str, list[Measured]]:
    """Each tuning value in which a variant leaves the defaults or differs from another."""
    variants = report.variants
    rows = {
        name: [variants.values.get(label, {}).get(name) for label in labels]
        for name in variants.default_values
    }
    defaults = variants.default_values
    return {name: row for name, row in rows.items() if set(row) - {None, defaults[name]}}


def rate(count: float, seconds: float, unit: str) -> Estimate:
    """Per minute, with the exact Poisson interval."""
    if seconds <= 0:
        return Estimate(None, count, unit)
    low = float(gammaincinv(count, _TAIL)) if count else 0.0
    high = float(gammaincinv(count + 1, 1 - _TAIL))
    return Estimate(count * 60 / seconds, count, unit, low * 60 / seconds, high * 60 / seconds)


def share(part: float, whole: float, unit: str) -> Estimate:
    """With Wilson's interval."""
    if whole <= 0:
        return Estimate(None, 0, unit)
    seen, pull = min(1.0, part / whole), _Z**2 / whole
    middle = (seen + pull / 2) / (1 + pull)
    reach = math.sqrt(seen * (1 - seen) * pull + pull**2 / 4) / (1 + pull)
    return Estimate(seen, whole, unit, max(0.0, middle - reach), min(1.0, middle + reach))


def mean(values: list[float], unit: str, least: float = 0, most: float = math.inf) -> Estimate:
    """With Student's interval, unless the values show no spread to go by."""
    if len(set(values)) < 2:
        return Estimate(values[0] if values else None, len(values), unit)
    count, middle = len(values), fmean(values)
    reach = float(stdtrit(count - 1, 1 - _TAIL)) * stdev(values) / math.sqrt(count)
    return Estimate(middle, count, unit, max(least, middle - reach), min(most, middle + reach))


def _overall(
    played_s: list[float], stars: list[int], marks: int, people_s: float
) -> Iterator[tuple[str, str, Estimate]]:
    yield "Time in play", "min", Estimate(sum(played_s) / 60, len(played_s), "matches")
    yield "Rating", f"of {MAX_STARS}", mean(list(stars), "ratings", 1, MAX_STARS)
    yield "Bookmarks", "per person-min", rate(marks, people_s, "bookmarks")


def _of_players(sums: Sums, carries: list[Carry]) -> Iterator[tuple[str, str, Estimate]]:
    alive_s, captures = sums["alive_s"], sum(carry.ending == "captured" for carry in carries)
    lived = alive_s / 60, "player-minutes"
    yield "Time in the air", "share", Estimate(ratio(sums["air_s"], alive_s), *lived)
    yield "Time jetting", "share", Estimate(ratio(sums["jet_s"], alive_s), *lived)
    yield "Kills", "per player-min", rate(sums["kills"], sums["seated_s"], "kills")
    yield "Deaths", "per player-min", rate(sums["deaths"], sums["seated_s"], "deaths")
    yield "Shots that landed", "share", share(sums["landed"], sums["shots"], "shots")
    yield "Carries that scored", "share", share(captures, len(carries), "carries")
    yield "Length of a carry", "s", mean([carry.duration_s for carry in carries], "carries")
    yield _speed("Mean speed", sums)


def _speed(name: str, sums: Sums) -> tuple[str, str, Estimate]:
    alive_s = sums["alive_s"]
    return name, "m/s", Estimate(ratio(sums["metres"], alive_s), alive_s / 60, "player-minutes")
