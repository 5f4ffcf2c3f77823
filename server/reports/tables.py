"""The tables of a report: players, frames, weapons and how carries ended."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import NamedTuple

from jetfall.server.reports import display_names
from jetfall.server.reports.aggregates import Sums
from jetfall.server.reports.flag_carries import Carry
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.display_names import cause_title
from jetfall.shared.recording.rows import CAUSES, FRAMES, WEAPONS

Measured = float | None  # None when there was nothing to measure


class PlayStats(NamedTuple):
    """Of one player, or of everybody in one frame."""

    name: str
    is_bot: bool | None
    minutes: float
    kills: int
    deaths: int
    damage: float
    hit_share: Measured
    grabs: int
    captures: int
    returns: int
    speed_mean: Measured
    air_share: Measured
    jet_share: Measured


class WeaponUse(NamedTuple):
    weapon: str
    held_share: Measured
    shots: int
    landed: int
    hit_share: Measured
    damage: float
    kills: int
    kill_share: Measured
    kill_range_m: Measured


class CarryEnding(NamedTuple):
    ending: str
    carries: int
    share: float
    duration_s: float
    way_home: float | None
    commonest_weapon: str


def ratio(part: float, whole: float) -> Measured:
    return part / whole if whole > 0 else None


def players(report: ReportData) -> list[PlayStats]:
    """People first, then by captures and kills."""
    groups = report.aggregates.grouped(lambda key: key.who)
    rows = [_play_stats(*who, sums) for who, sums in groups.items()]
    return sorted(rows, key=lambda row: (row.is_bot, -row.captures, -row.kills, row.name))


def frames(report: ReportData) -> list[PlayStats]:
    groups = report.aggregates.grouped(lambda key: key.frame)
    return [_play_stats(frame.title(), None, groups[frame]) for frame in FRAMES]


def weapons(report: ReportData) -> list[WeaponUse]:
    groups = report.aggregates.grouped(lambda key: key.weapon)
    total = report.aggregates.grouped(lambda key: None)[None]
    listed = [*WEAPONS, *sorted(groups.keys() - set(CAUSES))]
    return [_weapon_use(weapon, groups[weapon], total) for weapon in listed]


def endings(report: ReportData) -> list[CarryEnding]:
    by_ending: defaultdict[str, list[Carry]] = defaultdict(list)
    for match in report.matches:
        for carry in match.carries:
            by_ending[carry.ending].append(carry)
    total = sum(map(len, by_ending.values()))
    return [
        CarryEnding(
            *(ending, len(carries), len(carries) / total),
            duration_s=fmean(carry.duration_s for carry in carries),
            way_home=_mean_way_home(carries),
            commonest_weapon=Counter(carry.weapon for carry in carries).most_common(1)[0][0],
        )
        for ending in display_names.ENDINGS
        if (carries := by_ending[ending])
    ]


def _mean_way_home(carries: list[Carry]) -> float | None:
    shares = [carry.way_home for carry in carries if carry.way_home is not None]
    return fmean(shares) if shares else None


def _play_stats(name: str, is_bot: bool | None, sums: Sums) -> PlayStats:
    return PlayStats(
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
        weapon=cause_title(weapon),
        held_share=ratio(sums["alive_s"], total["alive_s"]),
        shots=round(sums["shots"]),
        landed=round(sums["landed"]),
        hit_share=ratio(sums["landed"], sums["shots"]),
        damage=sums["damage"],
        kills=round(sums["kills"]),
        kill_share=ratio(sums["kills"], total["kills"]),
        kill_range_m=ratio(sums["kill_range_m"], sums["kills"]),
    )
