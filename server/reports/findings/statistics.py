"""Estimates of ratios and of their differences, with the match as the unit of sampling.

A figure is a ratio of sums, such as metres over seconds alive. Two variants are compared within
each stratum that both have (a person on a map), and those differences are pooled with
Mantel-Haenszel weights. The spread comes from a jackknife that leaves out one match at a time, so
it holds however the events of a match depend on each other. The intervals are Student's.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

POWER = 0.8
MAX_SAMPLE = 100_000
_ROUNDING = 1e-9

# By match, then by stratum: a numerator and a denominator.
Sample = Mapping[Hashable, Mapping[Hashable, tuple[float, float]]]
Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    baseline: float
    value: float
    # Jackknife pseudo-values less their mean: one array for pairs, or else one for each variant.
    deviations: tuple[Floats, ...]

    @property
    def change(self) -> float:
        return self.value - self.baseline

    @property
    def size(self) -> int:
        """Pairs, or the matches of the variant that has fewer."""
        return min(map(len, self.deviations))

    @property
    def is_paired(self) -> bool:
        return len(self.deviations) == 1

    @property
    def is_testable(self) -> bool:
        return self.size > 1 and all(np.isfinite(each).all() for each in self.deviations)

    @property
    def has_spread(self) -> bool:
        least = _ROUNDING * max(abs(self.baseline), abs(self.value))
        return any(np.abs(each).max() > least for each in self.deviations)

    def interval(self, alpha: float) -> tuple[float, float] | None:
        """Of the change. Values that never vary have one only once a sign test would agree."""
        if not self.is_testable:
            return None
        if not self.has_spread:
            is_repeat = self.is_paired and self.change == 0
            is_certain = is_repeat or self.size >= sign_test_size(alpha)
            return (self.change, self.change) if is_certain else None
        if self.is_paired:
            test = stats.ttest_1samp(*self.deviations, 0.0)
        else:
            test = stats.ttest_ind(*self.deviations, equal_var=False)
        low, high = test.confidence_interval(1 - alpha)
        return self.change + float(low), self.change + float(high)

    def size_to_detect(self, effect: float, alpha: float) -> int | None:
        """The matches of each variant that would find this change with the chance `POWER`."""
        if not self.is_testable:
            return None
        if not self.has_spread:
            return sign_test_size(alpha)
        spread = math.sqrt(sum(each.var(ddof=1) for each in self.deviations))
        sizes = np.unique(np.geomspace(2, MAX_SAMPLE, 200).round())
        freedom = (sizes - 1) * len(self.deviations)
        least = (stats.t.isf(alpha / 2, freedom) + stats.t.ppf(POWER, freedom)) * spread
        return next(map(int, sizes[least <= effect * np.sqrt(sizes)]), MAX_SAMPLE)


def sign_test_size(alpha: float) -> int:
    """So many matches all on one side happen by chance less often than `alpha`."""
    return math.ceil(1 - math.log2(alpha))


def estimate_level(sample: Sample) -> Estimate | None:
    """One variant's figure, as its change from zero."""
    _, table = _tabulate(sample, _strata(sample))
    if not len(table):
        return None
    matches = table.sum(axis=1)
    total = matches.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        left_out = np.divide(*(total - matches).T)
    return Estimate(0.0, float(total[0] / total[1]), (_deviations(left_out),))


def estimate_difference(first: Sample, second: Sample) -> Estimate | None:
    """Paired, if both have the same matches. None, if they have no stratum in common."""
    in_second = set(_strata(second))
    if not (strata := [stratum for stratum in _strata(first) if stratum in in_second]):
        return None
    (a_keys, a), (b_keys, b) = _tabulate(first, strata), _tabulate(second, strata)
    if is_paired := set(a_keys) == set(b_keys):
        _, b = _tabulate({key: second[key] for key in a_keys}, strata)
    all_a, all_b = a.sum(axis=0), b.sum(axis=0)
    cases = [(all_a - a, all_b - b)] if is_paired else [(all_a - a, all_b), (all_a, all_b - b)]
    deviations = tuple(_deviations(np.subtract(*_pooled(*case))) for case in cases)
    baseline, value = _pooled(all_a, all_b)
    return Estimate(float(baseline), float(value), deviations)


def _strata(sample: Sample) -> list[Hashable]:
    pairs = (pair for match in sample.values() for pair in match.items())
    return list(dict.fromkeys(stratum for stratum, (_, whole) in pairs if whole > 0))


def _tabulate(sample: Sample, strata: Sequence[Hashable]) -> tuple[list[Hashable], Floats]:
    """The matches that measured anything, and their sums: matches by strata by 2."""
    rows = [[match.get(stratum, (0.0, 0.0)) for stratum in strata] for match in sample.values()]
    table = np.array(rows, float).reshape(len(sample), len(strata), 2)
    is_measured = table[..., 1].sum(axis=1) > 0
    return [key for key, kept in zip(sample, is_measured, strict=True) if kept], table[is_measured]


def _pooled(a: Floats, b: Floats) -> tuple[Any, Any]:
    """Both variants' ratios, as means over the strata with the same weights."""
    (a_part, a_whole), (b_part, b_whole) = np.moveaxis(a, -1, 0), np.moveaxis(b, -1, 0)
    scale = (np.minimum(a_whole, b_whole) > _ROUNDING) / np.maximum(a_whole + b_whole, _ROUNDING)
    weight = (a_whole * b_whole * scale).sum(-1)
    sums = (a_part * b_whole * scale).sum(-1), (b_part * a_whole * scale).sum(-1)
    with np.errstate(invalid="ignore"):
        return sums[0] / weight, sums[1] / weight


def _deviations(left_out: Floats) -> Floats:
    shifted = left_out - left_out[0]  # so that equal values leave no rounding error
    return np.asarray((len(left_out) - 1) * (shifted.mean() - shifted))
