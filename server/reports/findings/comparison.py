"""Each variant against the first, on every figure, with one allowance for chance over them all."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from jetfall.server.reports.findings.figures import FIGURES, PER_MATCH, SHARE, Figure
from jetfall.server.reports.findings.samples import BOTS, PEOPLE, GroupSums, Stratum, group_sums
from jetfall.server.reports.findings.statistics import (
    Estimate,
    estimate_difference,
    estimate_level,
    sign_test_size,
)
from jetfall.server.reports.report_data import ReportData

ALPHA = 0.05  # the chance that anything at all is found between identical variants
MARGIN = 0.1  # a change of less than this share of the baseline counts as none
LEAST_SHARE_MARGIN = 0.01

Verdict = Literal["changed", "unchanged", "open", "unmeasured"]


class Difference(NamedTuple):
    variant: str
    group: str
    figure: str
    unit: str
    baseline: float | None = None
    value: float | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    found: bool = False
    verdict: Verdict = "unmeasured"
    matches: int = 0  # pairs, or of the variant that has fewer
    paired: bool = False
    more_runs: int | None = None  # of each variant, to settle an open question


class Comparison(NamedTuple):
    """Of one variant with the baseline, among people or among bots."""

    baseline: str
    variant: str
    group: str
    sums: tuple[GroupSums, GroupSums]
    differences: dict[Figure, Difference]

    def shares(self, field: str) -> bool:
        """Whether any map, mode or player is in both."""
        return bool(self.sums[0].kinds_of(field) & self.sums[1].kinds_of(field))


class VariantLevel(NamedTuple):
    variant: str
    group: str
    figure: str
    unit: str
    value: float
    sample: int
    sample_unit: str
    low_95: float | None
    high_95: float | None


def compare(report: ReportData) -> list[Comparison]:
    """The intervals are Bonferroni's: `ALPHA` is divided among all that can be tested."""
    groups, labels = group_sums(report), report.labels
    comparisons = [
        Comparison(labels[0], label, group, (groups[labels[0], group], groups[label, group]), {})
        for group in (PEOPLE, BOTS)
        for label in labels[1:]
        if {(labels[0], group), (label, group)} <= groups.keys()
    ]
    estimates = [(each, *pair) for each in comparisons for pair in _estimates(each)]
    tests = sum(estimate.is_testable for _, _, estimate in estimates if estimate)
    for each, figure, estimate in estimates:
        judged = _judged(figure, estimate, ALPHA / max(1, tests)) if estimate else {}
        names = each.variant, each.group, figure.name, figure.unit
        each.differences[figure] = Difference(*names, **judged)
    return comparisons


def all_differences(comparisons: list[Comparison]) -> list[Difference]:
    return [difference for each in comparisons for difference in each.differences.values()]


def levels(report: ReportData) -> Iterator[VariantLevel]:
    """Each variant's own figures, with plain 95% intervals."""
    for (variant, group), sums in group_sums(report).items():
        for figure in _figures_of(group, sums.kinds_of("mode")):
            if estimate := estimate_level(sums.sample(figure, Stratum._fields)):
                estimate = _scaled(estimate, figure, sums)
                interval = estimate.interval(ALPHA) if estimate.has_spread else None
                measured = figure.name, figure.unit, estimate.value, estimate.size, "matches"
                yield VariantLevel(variant, group, *measured, *(interval or (None, None)))


def margin_of(figure: Figure, baseline: float) -> float:
    return max(MARGIN * baseline, LEAST_SHARE_MARGIN if figure.unit == SHARE else 0.0)


def _figures_of(group: str, modes: set[str]) -> list[Figure]:
    return [
        figure
        for figure in FIGURES
        if (group == PEOPLE or not figure.is_of_people) and modes - set(figure.not_in_modes)
    ]


def _estimates(comparison: Comparison) -> Iterator[tuple[Figure, Estimate | None]]:
    """Like is compared with like, as far as the two variants have anything alike."""
    first, second = comparison.sums
    merged = [field for field in Stratum._fields if not comparison.shares(field)]
    for figure in _figures_of(comparison.group, first.kinds_of("mode") | second.kinds_of("mode")):
        estimate = estimate_difference(first.sample(figure, merged), second.sample(figure, merged))
        if estimate and "player" in merged:  # more matches would not tell players from variants
            estimate = estimate._replace(deviations=tuple(d[:1] for d in estimate.deviations))
        yield figure, estimate and _scaled(estimate, figure, first)


def _scaled(estimate: Estimate, figure: Figure, sums: GroupSums) -> Estimate:
    scale = sums.total(figure.whole) / len(sums.matches) if figure.unit == PER_MATCH else 1.0
    deviations = tuple(each * scale for each in estimate.deviations)
    return Estimate(estimate.baseline * scale, estimate.value * scale, deviations)


def _judged(figure: Figure, estimate: Estimate, alpha: float) -> dict[str, Any]:
    margin, verdict, more_runs = margin_of(figure, estimate.baseline), "open", None
    interval = estimate.interval(alpha)
    if interval and (estimate.has_spread or estimate.size >= sign_test_size(alpha)):
        if interval[0] > 0 or interval[1] < 0:
            verdict = "changed"
        elif max(map(abs, interval)) <= margin:
            verdict = "unchanged"
    if verdict == "open" and (
        size := estimate.size_to_detect(max(abs(estimate.change), margin), alpha)
    ):
        # A change that is nearly found has mostly been overestimated.
        more_runs = max(size - estimate.size, 1 + estimate.size // 2)
    low, high = interval or (None, None)
    return {
        **{"baseline": estimate.baseline, "value": estimate.value, "change": estimate.change},
        **{"low": low, "high": high, "found": verdict == "changed", "verdict": verdict},
        **{"matches": estimate.size, "paired": estimate.is_paired, "more_runs": more_runs},
    }
