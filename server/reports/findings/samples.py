"""A report's sums by variant, match and player, as the statistics take them."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

from jetfall.server.reports.aggregates import Sums, no_sums
from jetfall.server.reports.findings.figures import Figure
from jetfall.server.reports.findings.statistics import Sample
from jetfall.server.reports.report_data import ReportData

PEOPLE, BOTS = "People", "Bots"


class Stratum(NamedTuple):
    map: str
    mode: str
    player: str  # all bots count as one


class GroupSums:
    """Of the people or the bots in one variant."""

    def __init__(self) -> None:
        self.cells: defaultdict[tuple[Hashable, Stratum], Sums] = defaultdict(no_sums)

    @property
    def matches(self) -> set[Hashable]:
        return {match for match, _ in self.cells}

    def kinds_of(self, field: str) -> set[str]:
        """The maps, modes or players."""
        return {getattr(stratum, field) for _, stratum in self.cells}

    def total(self, name: str) -> float:
        return sum(sums.get(name, 0.0) for sums in self.cells.values())

    def sample(self, figure: Figure, merged: Collection[str] = ()) -> Sample:
        """`merged` names the fields of a stratum that are not told apart."""
        sample: defaultdict[Hashable, dict[Hashable, tuple[float, float]]] = defaultdict(dict)
        blanks = dict.fromkeys(merged, "")
        for (match, stratum), sums in self.cells.items():
            stratum = stratum._replace(**blanks)
            part, whole = sample[match].get(stratum, (0.0, 0.0))
            part, whole = part + sums.get(figure.part, 0.0), whole + sums.get(figure.whole, 0.0)
            sample[match][stratum] = part, whole
        return sample


def group_sums(report: ReportData) -> dict[tuple[str, str], GroupSums]:
    """By variant and group. People are kept apart from bots, which would drown what they did."""
    groups: defaultdict[tuple[str, str], GroupSums] = defaultdict(GroupSums)
    for number, variant, player, is_bot, amounts in _amounts(report):
        match = report.matches[number - 1]
        stratum = Stratum(match.map_hash, match.summary.mode, "" if is_bot else player)
        sums = groups[variant, BOTS if is_bot else PEOPLE].cells[match.sampling_key, stratum]
        for name, amount in amounts.items():
            sums[name] += amount
    return dict(groups)


def _amounts(report: ReportData) -> Iterator[tuple[int, str, str, bool, dict[str, float]]]:
    for key, sums in report.aggregates.sums.items():
        for suffix in ("", f" {key.frame}", f" {key.weapon}"):
            yield key.match, key.variant, *key.who, {n + suffix: sums[n] for n in sums}
    for match in report.matches:
        for carry in match.carries:
            scored = float(carry.ending == "captured")
            amounts = {"carries": 1.0, "carry_s": carry.duration_s, "carries_scored": scored}
            yield carry.match, carry.variant, carry.carrier, carry.is_bot, amounts
        for mark in match.annotations.bookmarks:
            yield mark.match, mark.variant, mark.player, False, {"bookmarks": 1}
    for rating in report.ratings:
        if rating.match:
            amounts = {"ratings": 1, "stars": rating.stars}
            yield rating.match, rating.variant, rating.player, False, amounts
