"""A report's charts: runs side by side, over time, and the tails of their distributions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jetfall.netbench.results.result_file import RunResult
from jetfall.shared.pages.charts import (
    Bar,
    LineChart,
    Point,
    Series,
    linear_axis,
    log_axis,
    percentile_axis,
    time_axis,
)

_TITLES = {
    "rubberbands_per_min": "Rubber-bands per client-minute",
    "starved_per_min": "Repeated inputs per client-minute",
    "queue_ticks_mean": "Wait in the input queue, ticks",
    "input_delay_ms_mean": "Input delay, ms",
    "down_kb_per_s": "Down per client, KB/s",
    "up_kb_per_s": "Up per client, KB/s",
    "hit_agreement": "Hit agreement",
    "projectile_agreement": "Projectile agreement",
    "phantom_hit_share": "Share of direct hits that the shooter saw miss",
    "dodged_hit_share": "Share of direct hits that the victim saw miss",
    "picture_age_ms": "Picture age, ms",
    "remote_jumps_per_min": "Jumps of near players, per player-minute",
    "remote_jump_m": "Jump of near players between frames, m",
    "remote_error_p99_m": "Error of near players, p99, m",
    "correction_m": "Correction, m",
    "remote_error_m": "Error of near players, m",
    "remote_error_mrad": "Error of far players, mrad",
    "input_delay_ms": "Input delay, ms",
}
_BAR_METRICS = (
    *("rubberbands_per_min", "hit_agreement", "queue_ticks_mean"),
    *("input_delay_ms_mean", "down_kb_per_s", "remote_error_p99_m"),
    *("projectile_agreement", "phantom_hit_share", "dodged_hit_share"),
    *("picture_age_ms", "remote_jumps_per_min"),
)
_LINEAR_BELOW = {
    "correction_m": 0.01,
    "remote_error_m": 0.01,
    "remote_error_mrad": 0.1,
    "remote_jump_m": 0.01,
}
_TAIL_NINES = 4


class RunColumn(NamedTuple):
    """One run, as a report shows it."""

    label: str
    tone: int
    run: RunResult
    marks: dict[str, str]  # "worse" or "better", for each metric that changed beyond noise


def bar_charts(columns: Sequence[RunColumn]) -> dict[str, list[Bar]]:
    """By title."""
    charts = {_TITLES[key]: [_bar(column, key) for column in columns] for key in _BAR_METRICS}
    return {title: bars for title, bars in charts.items() if any(b.value is not None for b in bars)}


def over_time(columns: Sequence[RunColumn]) -> Iterator[LineChart]:
    time = time_axis(max(column.run.trial.duration_s for column in columns))
    titles = _TITLES | {"memory_mb": "Memory of the server's process, MB"}
    for key, title in titles.items():
        if lines := _lines(columns, [_series(column.run, key) for column in columns]):
            yield LineChart(title, time, linear_axis(_values(lines)), lines)


def tails(columns: Sequence[RunColumn]) -> Iterator[LineChart]:
    for key, title in _TITLES.items():
        if lines := _lines(columns, [column.run.tails.get(key, []) for column in columns]):
            values = _values(lines)
            # On a linear scale, one undrawn player would flatten all the rest.
            y = (
                log_axis(values, _LINEAR_BELOW[key])
                if key in _LINEAR_BELOW
                else linear_axis(values)
            )
            yield LineChart(f"{title}, by percentile", percentile_axis(_TAIL_NINES), y, lines)


def _bar(column: RunColumn, key: str) -> Bar:
    value = column.run.metrics.get(key)
    text = "not measured" if value is None else f"{value:.4g}"
    return Bar(column.label, column.tone, value, text, column.marks.get(key, ""))


def _series(run: RunResult, key: str) -> list[Point]:
    if key == "memory_mb":
        times = np.linspace(0, run.trial.duration_s, len(run.memory_mb)).tolist()
        return list(zip(times, run.memory_mb, strict=True))
    pairs = zip(run.series.get("time_s", []), run.series.get(key, []), strict=False)
    return [(time_s, value) for time_s, value in pairs if time_s is not None]


def _lines(columns: Sequence[RunColumn], points: Sequence[Sequence[Point]]) -> list[Series]:
    return [
        Series(column.label, column.tone, own)
        for column, own in zip(columns, points, strict=True)
        if any(value is not None for _, value in own)
    ]


def _values(lines: list[Series]) -> list[float | None]:
    return [value for line in lines for _, value in line.points]
