"""Each person's link over time, its bad spells, and whether the link or the computer was slow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from jetfall.server.reports.match_context import MatchContext
from jetfall.shared.diagnosis.disturbances import SLOW_FRAME_MS
from jetfall.shared.recording import notes
from jetfall.shared.recording.reader import Recording

BAD_LOSS = 0.1
BAD_STARVED_SHARE = 0.1
BAD_RTT_MS = 250
BAD_RTT_RISE_MS = 100  # over that player's median
FROZEN_FRAME_MS = 400  # which alone starves a reading's ticks
_FADING = 0.8  # loss is a moving average, which takes some readings to fall when a spell is over
_LONGEST_SPAN_S = 150  # readings further apart have a gap between them
_FIGURES = ("rtt_ms", "loss_up", "loss_down", "queue_ticks_mean")

LOSS, SLOW_COMPUTER, STALL, DELAY = "Packet loss", "Slow computer", "Late inputs", "Long round trip"
Measured = float | None


class LinkSampleRow(NamedTuple):
    """`span_s` and the counts after it are from the same player's reading before, if any."""

    match: int
    time_s: float
    player: str
    rtt_ms: Measured
    loss_up: Measured
    loss_down: Measured
    queue_ticks_mean: Measured
    span_s: float
    starved: float
    clamped_claims: float
    frame_ms: Measured
    frame_ms_max: Measured
    seat: int

    @property
    def loss(self) -> float:
        return max(self.loss_up or 0.0, self.loss_down or 0.0)

    @property
    def has_slow_frames(self) -> bool:
        return (self.frame_ms or 0) >= SLOW_FRAME_MS or (self.frame_ms_max or 0) >= FROZEN_FRAME_MS


class BadSpell(NamedTuple):
    match: int
    time_s: float
    end_s: float
    player: str
    kind: str
    evidence: str
    replay: str


class LinkQuality(NamedTuple):
    player: str
    readings: int
    rtt_median_ms: Measured
    rtt_p95_ms: Measured
    loss_up: Measured
    loss_down: Measured
    queue_ticks_mean: Measured
    starved_per_min: Measured
    clamped_claims: int
    frame_median_ms: Measured


def link_readings(recording: Recording, context: MatchContext) -> list[LinkSampleRow]:
    readings, latest = [], dict[str, notes.LinkSample]()
    for note in recording.notes_of(notes.LinkSample):
        before, latest[note.name] = latest.get(note.name, note), note
        if _gain(before, note, "inputs") < 0:  # a new connection counts from zero
            before = note
        fields = (
            *(context.number, context.seconds(note.tick), note.name),
            *map(note.figures.get, _FIGURES),
            (note.tick - before.tick) * context.tick_s,
            *(max(0.0, _gain(before, note, name)) for name in ("starved", "clamped_claims")),
            *(note.figures.get("frame_ms"), note.figures.get("frame_ms_max"), note.seat),
        )
        readings.append(LinkSampleRow._make(fields))
    return readings


def by_player(readings: Iterable[LinkSampleRow]) -> dict[str, list[LinkSampleRow]]:
    grouped = defaultdict(list)
    for reading in readings:
        grouped[reading.player].append(reading)
    return dict(sorted(grouped.items()))


def unbroken_runs(readings: list[LinkSampleRow]) -> Iterator[list[LinkSampleRow]]:
    """Of one player in one match."""
    starts = [at for at, each in enumerate(readings) if not 0 < each.span_s <= _LONGEST_SPAN_S]
    for start, end in zip(starts, [*starts[1:], len(readings)], strict=True):
        yield readings[start:end]


def link_qualities(readings: Iterable[LinkSampleRow]) -> list[LinkQuality]:
    return [_quality(*each) for each in by_player(readings).items()]


def find_spells(readings: list[LinkSampleRow], context: MatchContext) -> list[BadSpell]:
    spells = []
    for own in by_player(readings).values():
        usual_ms = median(_round_trips(own) or [0.0])
        for run in unbroken_runs(own):
            judged = [(_trouble(each, usual_ms, context.tick_s), each) for each in run]
            for is_bad, pairs in groupby(judged, lambda pair: bool(pair[0])):
                if is_bad:
                    kinds, bad = zip(*pairs, strict=True)
                    spells.append(_spell(Counter(kinds).most_common(1)[0][0], list(bad), context))
    return sorted(spells)


def _trouble(reading: LinkSampleRow, usual_ms: float, tick_s: float) -> str:
    if (reading.loss_up or 0) >= BAD_LOSS:  # no slow frame can cause that
        return LOSS
    if reading.has_slow_frames:
        return SLOW_COMPUTER
    if reading.loss >= BAD_LOSS:
        return LOSS
    if reading.starved * tick_s > BAD_STARVED_SHARE * reading.span_s:
        return STALL
    return DELAY if (reading.rtt_ms or 0) >= min(BAD_RTT_MS, usual_ms + BAD_RTT_RISE_MS) else ""


def _spell(kind: str, readings: list[LinkSampleRow], context: MatchContext) -> BadSpell:
    while kind == LOSS and len(readings) > 1 and readings[-1].loss < _FADING * readings[-2].loss:
        readings.pop()
    first, last = readings[0], readings[-1]
    start_s = round(first.time_s - min(first.span_s, _LONGEST_SPAN_S), 3)
    what = first.player, kind, _evidence(kind, readings, context.tick_s)
    return BadSpell(first.match, start_s, last.time_s, *what, context.replay(start_s, first.seat))


def _evidence(kind: str, readings: list[LinkSampleRow], tick_s: float) -> str:
    def worst(name: str) -> float:
        return max(getattr(each, name) or 0.0 for each in readings)

    if kind == LOSS:
        return f"loss reached {worst('loss_up'):.0%} up and {worst('loss_down'):.0%} down"
    if kind == SLOW_COMPUTER:
        return f"frames took up to {max(worst('frame_ms'), worst('frame_ms_max')):,.0f} ms"
    seen = f"the round trip reached {worst('rtt_ms'):,.0f} ms"
    if kind == STALL:
        seen = f"{sum(each.starved for each in readings) * tick_s:.1f} s ran without their input"
    has_frames = any(each.frame_ms is not None for each in readings)
    return seen if has_frames else f"{seen}; with no frame times, it may have been the computer"


def _quality(player: str, readings: list[LinkSampleRow]) -> LinkQuality:
    trips, minutes = _round_trips(readings), sum(each.span_s for each in readings) / 60
    frames = [each.frame_ms for each in readings if each.frame_ms is not None]
    return LinkQuality(
        player=player,
        readings=len(readings),
        rtt_median_ms=median(trips) if trips else None,
        rtt_p95_ms=float(np.percentile(trips, 95)) if trips else None,
        loss_up=_mean(each.loss_up for each in readings),
        loss_down=_mean(each.loss_down for each in readings),
        queue_ticks_mean=_mean(each.queue_ticks_mean for each in readings),
        starved_per_min=sum(each.starved for each in readings) / minutes if minutes else None,
        clamped_claims=round(sum(each.clamped_claims for each in readings)),
        frame_median_ms=median(frames) if frames else None,
    )


def _round_trips(readings: list[LinkSampleRow]) -> list[float]:
    return [r.rtt_ms for r in readings if r.rtt_ms is not None]


def _gain(before: notes.LinkSample, now: notes.LinkSample, name: str) -> float:
    return now.figures.get(name, 0.0) - before.figures.get(name, 0.0)


def _mean(values: Iterable[Measured]) -> Measured:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
