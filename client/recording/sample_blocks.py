"""Turns samples into the blocks of a recording. It is too slow for a frame."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from jetfall.client.recording.sample_rows import SampleRows
from jetfall.client.recording.samples import Sample
from jetfall.shared.recording import notes
from jetfall.shared.recording.blocks import Block
from jetfall.shared.recording.head import head_block
from jetfall.shared.recording.tables import state_block
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.tuning_vars import changes_in
from jetfall.shared.wire.messages import Bookmark, Chat, ShowBanner

BLOCK_TICKS = 48  # 1.5 s, which is all that a crash can lose


def head_of(first: Sample, started_at: float, packed_map: bytes) -> Block:
    return head_block(
        int(first.tick),
        packed_map,
        first.standing.mode,
        started_at=started_at,
        server=first.venue.start.server_name,
        map=first.venue.game_map.name,
        by_client=True,
    )


def state_of(before: Sample | None, samples: Sequence[Sample]) -> Block:
    rows = SampleRows(before, samples)
    return state_block(int(rows.ticks[0]), len(rows.ticks), rows.tables())


def notes_of(before: Sample | None, samples: Sequence[Sample]) -> list[notes.Note]:
    """With no sample before, they list everything."""
    found = list(_changes(before, samples[0]))
    for earlier, sample in pairwise(samples):
        found += _changes(earlier, sample)
    return found + [note for sample in samples for note in _messages(sample)]


def _changes(earlier: Sample | None, sample: Sample) -> Iterator[notes.Note]:
    tick, roster = int(earlier.tick) + 1 if earlier else int(sample.tick), sample.roster
    if not earlier:  # another seat comes with another `MatchStart`, and so after a gap
        yield notes.OwnSeat(tick, sample.seat)
    if roster != (seated := earlier.roster if earlier else {}):
        yield from (notes.PlayerLeft(tick, seat) for seat in seated if seat not in roster)
        yield from (
            notes.PlayerJoined(tick, *row)
            for seat, row in roster.items()
            if seated.get(seat) != row
        )
    if not earlier or sample.tuning != earlier.tuning:
        yield notes.TuningChanged(tick, changes_in(Tuning.from_buffer_copy(sample.tuning)))
    if sample.display and (not earlier or sample.display != earlier.display):
        yield notes.DisplayChanged(tick, *([r._asdict() for r in rows] for rows in sample.display))
    if not earlier or sample.pings_ms != earlier.pings_ms:
        for seat in sample.pings_ms.keys() & roster:
            yield notes.LinkSample(tick, seat, roster[seat].name, {"rtt_ms": sample.pings_ms[seat]})


def _messages(sample: Sample) -> Iterator[notes.Note]:
    tick, own = int(sample.tick), sample.roster.get(sample.seat)
    for message in sample.messages:
        match message:
            case Chat():
                yield notes.ChatLine(tick, *message)
            case ShowBanner():
                yield notes.BannerShown(tick, sample.seat, *message)
            case Bookmark(marked_tick, text, figures):
                name = own.name if own else "Spectator"
                yield notes.BookmarkNote(marked_tick, sample.seat, name, text, figures)
