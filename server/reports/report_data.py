"""All the matches of a report, and what can only be known from several of them."""

from dataclasses import dataclass, field
from pathlib import Path

from jetfall.server.reports.aggregates import Aggregates
from jetfall.server.reports.analysis import MatchAnalysis
from jetfall.server.reports.annotations import BookmarkRow, RatingRow
from jetfall.server.reports.heatmap import Heatmap
from jetfall.server.reports.links import BadSpell, LinkSampleRow
from jetfall.server.reports.match_context import NO_VARIANT, VariantLabels
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.notes import RatingNote
from jetfall.shared.recording.reader import NOT_A_SERVERS, Recording, UnreadableRecordingError

_MAX_TICKS_BETWEEN_FILES = 64  # of one server's consecutive matches


@dataclass
class MapStats:
    """All that happened on one map."""

    heat: Heatmap
    matches: list[MatchAnalysis] = field(default_factory=list)


class ReportData:
    def __init__(self) -> None:
        self.matches: list[MatchAnalysis] = []
        self.maps: dict[str, MapStats] = {}
        self.variants = VariantLabels()
        self.baseline: str | None = None  # by default, the variant that was played first
        self.aggregates = Aggregates()
        self.ratings: list[RatingRow] = []
        self.skipped: list[str] = []  # why each file was left out
        self.cautions: dict[str, list[str]] = {}  # by variant
        self._previous: dict[int, MatchAnalysis] = {}  # by number: the match just before it

    @property
    def labels(self) -> list[str]:
        """Of the variants that were played, with the baseline first."""
        played = dict.fromkeys(label for match in self.matches for label in match.played_s)
        return sorted(played, key=lambda label: (label != self.baseline, label == NO_VARIANT))

    @property
    def bookmarks(self) -> list[BookmarkRow]:
        return [row for match in self.matches for row in match.annotations.bookmarks]

    @property
    def readings(self) -> list[LinkSampleRow]:
        return [row for match in self.matches for row in match.readings]

    @property
    def spells(self) -> list[BadSpell]:
        return [row for match in self.matches for row in match.spells]

    def add(self, path: Path) -> None:
        """In the order of play."""
        with Recording(path) as recording:
            if recording.header.by_client:
                reason = NOT_A_SERVERS.format(
                    task="report on", lacks="the parts of the match that they missed"
                )
                raise UnreadableRecordingError(path, reason)
            self.include(MatchAnalysis(recording, len(self.matches) + 1, self.variants, path))

    def include(self, match: MatchAnalysis) -> None:
        if match.map_hash in self.maps:
            self.maps[match.map_hash].heat.merge(match.heat)
        map_stats = self.maps.setdefault(match.map_hash, MapStats(match.heat))
        map_stats.matches.append(match)
        match.heat = map_stats.heat
        self._link_to_previous(match)
        self.matches.append(match)
        self.aggregates.sums |= match.aggregates.sums
        self.ratings += [self._rating_row(match, note) for note in match.annotations.ratings]

    def _link_to_previous(self, match: MatchAnalysis) -> None:
        """A server's ticks run on from one match to the next."""
        if first_tick := match.context.first_tick:
            for earlier in reversed(self.matches):
                is_adjacent = 0 <= first_tick - earlier.end_tick <= _MAX_TICKS_BETWEEN_FILES
                if is_adjacent and earlier.summary.server == match.summary.server:
                    self._previous[match.context.number] = earlier
                    if not any(c.taken_from == "unrecorded" for c in match.carries):
                        earlier.end_open_carries()
                    return

    def _rating_row(self, holder: MatchAnalysis, note: RatingNote) -> RatingRow:
        """A rating is of the match that ended last, so it may be in the file of a later one."""
        rated: MatchAnalysis | None = holder
        while rated and (note.tick < rated.over_tick or not rated.played_s):
            rated = self._previous.get(rated.context.number)
        label = (rated or holder).context.labels.get(note.variant, note.variant or NO_VARIANT)
        return RatingRow(rated.context.number if rated else None, label, note.name, note.stars)


def in_order_of_play(paths: list[Path]) -> tuple[list[Path], dict[Path, Path]]:
    """Each match once, from its longest file. The copies come second, each with that file."""
    heads = {path: _identify(path) for path in paths}
    longest: dict[tuple[object, ...], Path] = {}
    for path in sorted(paths, key=lambda path: -heads[path][1]):
        longest.setdefault(heads[path][0], path)
    copies = {path: kept for path in paths if (kept := longest[heads[path][0]]) != path}
    return sorted(longest.values(), key=lambda path: heads[path][0]), copies


def _identify(path: Path) -> tuple[tuple[float, int, str], int]:
    """What tells its match from all others, and its size."""
    try:
        with Recording(path) as recording:
            head, locations = recording.header, recording.locations
            # `started_at` is reckoned back from the first block, as if the game ran in real time.
            begun_at = head.started_at + head.tick_s * sum(
                block.ticks for block in recording.state_blocks[:1]
            )
            match = begun_at, locations[0].tick, f"{head.server} {head.map} {head.seed}"
            return match, len(locations)
    except BadInputError:
        return (0.0, 0, str(path)), 0  # `ReportData.add` will say why
