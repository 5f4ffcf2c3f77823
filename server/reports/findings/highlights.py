"""What stands out in a playtest, apart from its variants."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from jetfall.server.reports import display_names, tables
from jetfall.server.reports.charts import spell_ids
from jetfall.server.reports.findings.sentences import listed
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.diagnosis.disturbances import Cause
from jetfall.shared.recording.notes import MAX_STARS
from jetfall.shared.recording.timestamps import format_timestamp

_NAMED_SPELLS = 4


class Highlight(NamedTuple):
    text: str
    target: str  # the id of the element that has the details
    is_trouble: bool = False


def highlights(report: ReportData) -> list[Highlight]:
    return [*_of_links(report), *_of_feedback(report), *_of_play(report)]


def _of_links(report: ReportData) -> Iterator[Highlight]:
    spells = [pair for match in report.matches for pair in spell_ids(match).items()]
    spells.sort(key=lambda pair: pair[1].time_s - pair[1].end_s)
    for target, spell in spells[:_NAMED_SPELLS]:
        start, end = map(format_timestamp, (spell.time_s, spell.end_s))
        when = f"in match {spell.match}, from {start} to {end}"
        # The marks isolate a name, which may run from right to left.
        text = f"{spell.kind} for \u2068{spell.player}\u2069 {when}: {spell.evidence}."
        yield Highlight(text, target, True)
    if len(spells) > _NAMED_SPELLS:
        yield Highlight(f"Shorter bad spells: {len(spells) - _NAMED_SPELLS}.", "links", True)
    elif not spells and report.readings:
        yield Highlight("No link had a bad spell.", "links")


def _of_feedback(report: ReportData) -> Iterator[Highlight]:
    if marks := report.bookmarks:
        count = f"{len(marks)} {'moment was' if len(marks) == 1 else 'moments were'} bookmarked."
        if causes := Counter(Cause(mark.cause).label.lower() for mark in marks if mark.cause):
            count += f" Likely causes: {', '.join(f'{c} ({n})' for c, n in causes.most_common())}."
        yield Highlight(count, "bookmarks")
    if stars := [rating.stars for rating in report.ratings]:
        text = f"The mean rating was {fmean(stars):.1f} of {MAX_STARS}, from {len(stars)} given."
        yield Highlight(text, "matches")


def _of_play(report: ReportData) -> Iterator[Highlight]:
    weapons = tables.weapons(report)
    if (best := max(weapons, key=lambda use: use.kills)).kills:
        text = f"{best.weapon} made the most kills, {best.kill_share or 0:.0%}."
        if idle := [use.weapon for use in weapons if not use.kills]:
            text += f" {listed(idle)} made none."
        yield Highlight(text, "weapons")
    if endings := Counter(carry.ending for match in report.matches for carry in match.carries):
        shares = (
            f"{display_names.ENDINGS[ending].lower()} {count / endings.total():.0%}"
            for ending, count in endings.most_common(3)
        )
        text = f"How the flag carries ended ({endings.total():,}): {', '.join(shares)}."
        yield Highlight(text, "carries")
