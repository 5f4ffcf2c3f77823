"""The tables of a report: players, frames, weapons, links and how carries ended."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from jetfall.server.reports import wording
from jetfall.server.reports.carries import Carry
from jetfall.server.reports.ledger import Sums
from jetfall.server.reports.remarks import Reading
from jetfall.server.reports.study import Evening
from jetfall.shared.recording.rows import FRAMES, WEAPONS

Figure = float | None  # None when there was nothing to measure


class Play(NamedTuple):
    """Of one player, or of everybody in one frame."""

    name: str
    is_bot: bool | None
    minutes: float
    kills: int
    deaths: int
    damage: float
    hit_share: Figure
    grabs: int
    captures: int
    returns: int
    speed_mean: Figure
    air_share: Figure
    jet_share: Figure


class WeaponUse(NamedTuple):
    weapon: str
    held_share: Figure
    shots: int
    landed: int
    hit_share: Figure
    damage: float
    kills: int
    kill_share: Figure
    kill_range_m: Figure


class LinkQuality(NamedTuple):
    player: str
    readings: int
    rtt_median_ms: Figure
    rtt_p95_ms: Figure
    loss_up: Figure
    loss_down: Figure
    queue_ticks_mean: Figure
    starved_per_min: Figure
    clamped_claims: int


class Ending(NamedTuple):
    ending: str
    carries: int
    share: float
    duration_s: float
    way_home: float
    commonest_weapon: str


def ratio(part: float, whole: float) -> Figure:
    return part / whole if whole > 0 else None


def players(evening: Evening) -> list[Play]:
    """People first, then by captures and kills."""
    groups = evening.ledger.grouped(lambda key: key.who)
    rows = [_play(*who, sums) for who, sums in groups.items()]
    return sorted(rows, key=lambda row: (row.is_bot, -row.captures, -row.kills, row.name))


def frames(evening: Evening) -> list[Play]:
    groups = evening.ledger.grouped(lambda key: key.frame)
    return [_play(frame.title(), None, groups[frame]) for frame in FRAMES]


def weapons(evening: Evening) -> list[WeaponUse]:
    groups = evening.ledger.grouped(lambda key: key.weapon)
    total = evening.ledger.grouped(lambda key: None)[None]
    return [_weapon_use(weapon, groups[weapon], total) for weapon in WEAPONS]


def readings_by_player(evening: Evening) -> dict[str, list[Reading]]:
    by_player = defaultdict(list)
    for match in evening.matches:
        for reading in match.remarks.readings:
            by_player[reading.player].append(reading)
    return dict(sorted(by_player.items()))


def links(evening: Evening) -> list[LinkQuality]:
    return [_link(*each) for each in readings_by_player(evening).items()]


def endings(evening: Evening) -> list[Ending]:
    by_ending: defaultdict[str, list[Carry]] = defaultdict(list)
    for match in evening.matches:
        for carry in match.carries:
            by_ending[carry.ending].append(carry)
    total = sum(map(len, by_ending.values()))
    return [
        Ending(
            *(ending, len(carries), len(carries) / total),
            duration_s=fmean(carry.duration_s for carry in carries),
            way_home=fmean(carry.way_home for carry in carries),
            commonest_weapon=Counter(carry.weapon for carry in carries).most_common(1)[0][0],
        )
        for ending in wording.ENDINGS
        if (carries := by_ending[ending])
    ]


def _play(name: str, is_bot: bool | None, sums: Sums) -> Play:
    return Play(
        name=name,
        is_bot=is_bot,
        minutes=sums["seated_s"] / 60,
        kills=round(sums["kills"]),
        deaths=round(sums["deaths"]),
        damage=sums["damage"],
        hit_share=ratio(sums["landed"], sums["shots"]),
        grabs=round(sums["grabs"]),
        captures=round(sums["captures"]),
        returns=round(sums["returns"]),
        speed_mean=ratio(sums["metres"], sums["alive_s"]),
        air_share=ratio(sums["air_s"], sums["alive_s"]),
        jet_share=ratio(sums["jet_s"], sums["alive_s"]),
    )


def _weapon_use(weapon: str, sums: Sums, total: Sums) -> WeaponUse:
    return WeaponUse(
        weapon=wording.WEAPONS[weapon],
        held_share=ratio(sums["alive_s"], total["alive_s"]),
        shots=round(sums["shots"]),
        landed=round(sums["landed"]),
        hit_share=ratio(sums["landed"], sums["shots"]),
        damage=sums["damage"],
        kills=round(sums["kills"]),
        kill_share=ratio(sums["kills"], total["kills"]),
        kill_range_m=ratio(sums["kill_range_m"], sums["kills"]),
    )


def _link(player: str, readings: list[Reading]) -> LinkQuality:
    trips = [each.rtt_ms for each in readings if each.rtt_ms is not None]
    minutes = sum(each.span_s for each in readings) / 60
    return LinkQuality(
        player=player,
        readings=len(readings),
        rtt_median_ms=float(np.median(trips)) if trips else None,
        rtt_p95_ms=float(np.percentile(trips, 95)) if trips else None,
        loss_up=_mean(each.loss_up for each in readings),
        loss_down=_mean(each.loss_down for each in readings),
        queue_ticks_mean=_mean(each.queue_ticks_mean for each in readings),
        starved_per_min=ratio(sum(each.starved for each in readings), minutes),
        clamped_claims=round(sum(each.clamped_claims for each in readings)),
    )


def _mean(values: Iterable[Figure]) -> Figure:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
