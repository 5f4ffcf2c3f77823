"""A comparison in plain words: what changed, what did not, and what is still open."""

import math
from itertools import groupby
from typing import NamedTuple

from jetfall.server.reports.findings.comparison import (
    MARGIN,
    Comparison,
    Difference,
    Verdict,
    margin_of,
)
from jetfall.server.reports.findings.figures import SHARE, Figure
from jetfall.server.reports.findings.samples import PEOPLE
from jetfall.server.reports.findings.statistics import MAX_SAMPLE

_NAMED_OPEN_FIGURES = 3
_CONFOUNDS = {
    "map": "The two were never played on the same map, so a difference may be the maps'.",
    "mode": "The two were played in different modes.",
    "player": "Nobody played both, so the variants cannot be told from their players.",
}


class Answer(NamedTuple):
    headline: str
    changes: list[str]
    remarks: list[str]  # what did not change, and what is open
    cautions: list[str]

    @property
    def lines(self) -> list[str]:
        changes = (f"  {change}" for change in self.changes)
        return [self.headline, *changes, *self.remarks, *self.cautions]


def answer(comparison: Comparison, more_cautions: list[str]) -> Answer:
    by_verdict: dict[Verdict, dict[Figure, Difference]] = {}
    for figure, difference in comparison.differences.items():
        by_verdict.setdefault(difference.verdict, {})[figure] = difference
    changed, remarks = by_verdict.get("changed", {}), []
    if unchanged := by_verdict.get("unchanged"):
        titles = listed([figure.title for figure in unchanged])
        remarks.append(f"These did not change, to within {MARGIN:.0%}: {titles}.")
    if still_open := by_verdict.get("open"):
        remarks.append(_open_questions(still_open, comparison.group))
    cautions = [text for field, text in _CONFOUNDS.items() if not comparison.shares(field)]
    changes = [_change(*each) for each in sorted(changed.items(), key=_least_size, reverse=True)]
    return Answer(_headline(comparison, len(changed)), changes, remarks, cautions + more_cautions)


def amount_text(value: float, unit: str) -> str:
    """Without the unit, unless that is a share."""
    return f"{value:.1%}" if unit == SHARE else f"{value:,.{2 if abs(value) < 10 else 1}f}"


def change_text(change: float, unit: str) -> str:
    """A share changes by percentage points."""
    return f"{100 * change:+.1f}" if unit == SHARE else f"{change:+,.2f}"


def more_runs_text(difference: Difference) -> str:
    """To two digits, since it rests on an estimate of the spread."""
    count = difference.more_runs or 0
    if count + difference.matches >= MAX_SAMPLE:
        return f"over {MAX_SAMPLE:,}"
    return f"about {float(f'{count:.2g}'):,.0f}"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _headline(comparison: Comparison, changed: int) -> str:
    first, second = (sums.matches for sums in comparison.sums)
    counts = f"{len(second)} and {len(first)} matches"
    if len(first) == len(second):
        noun = "match" if len(first) == 1 else "matches"
        counts = f"{len(first)} paired {noun}" if first == second else f"{len(first)} {noun} each"
    measured = [each for each in comparison.differences.values() if each.change is not None]
    outcome = f"{changed} of {len(measured)} figures changed" if changed else "no change was found"
    if all(each.low is None for each in measured):
        outcome = "this cannot be told yet"
    who = comparison.group.lower()
    return f"{comparison.variant} against {comparison.baseline}, for {who} in {counts}: {outcome}."


def _least_size(pair: tuple[Figure, Difference]) -> float:
    """The end of the interval that is nearer to zero, in margins."""
    figure, difference = pair
    margin = margin_of(figure, difference.baseline or 0.0)
    return min(abs(difference.low or 0), abs(difference.high or 0)) / margin if margin else math.inf


def _change(figure: Figure, difference: Difference) -> str:
    old, new, low, high = difference.baseline, difference.value, difference.low, difference.high
    assert old is not None and new is not None and low is not None and high is not None
    unit = figure.unit
    span = f"from {amount_text(old, unit)} to {amount_text(new, unit)}"
    bounds = f"{change_text(low, unit)} to {change_text(high, unit)}"
    detail = f"{span} ({bounds} points)" if unit == SHARE else f"{span} {unit} ({bounds})"
    return f"{capitalised(figure.title)} {'rose' if new > old else 'fell'} {detail}."


def _open_questions(still_open: dict[Figure, Difference], group: str) -> str:
    count = f"{len(still_open)} {'figure is' if len(still_open) == 1 else 'figures are'} still open"
    sized = [(figure, each) for figure, each in still_open.items() if each.more_runs]
    if not sized:
        like = "on the same map, by the same people" if group == PEOPLE else "on the same map"
        return f"{count}. An interval needs at least two matches of each variant, {like}."
    sized.sort(key=lambda pair: pair[1].more_runs or 0)
    named = sized[:_NAMED_OPEN_FIGURES]
    named += [pair for pair in sized[len(named) :] if pair[0].name in ("captures", "rating")]
    alike = groupby(named, lambda pair: more_runs_text(pair[1]))
    needs = "; ".join(f"{n} for {listed([f.title for f, _ in pairs])}" for n, pairs in alike)
    rest = " The table of figures has the rest." if len(named) < len(sized) else ""
    return f"{count}. Further matches of each variant to settle them: {needs}.{rest}"
