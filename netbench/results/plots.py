"""A report's plots, each as the text of an SVG image."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jetfall.netbench.results.result_file import RunResult

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444", "#8c6d31")
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}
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
_PERCENTILES = {"50": 0.5, "90": 0.9, "99": 0.99, "99.9": 0.999, "99.99": 0.9999}
_WIDTH_IN, _HEIGHT_IN, _BAR_IN = 4.6, 2.5, 0.24
_MAX_LABEL_CHARS = 32


class RunColumn(NamedTuple):
    """One run, as a report shows it."""

    title: str
    source: str
    colour: str
    run: RunResult


class Plot(NamedTuple):
    title: str
    svg: str


def _axes(height_in: float = _HEIGHT_IN) -> Axes:
    return Figure((_WIDTH_IN, height_in), layout="constrained").subplots()


def _svg(axes: Axes) -> str:
    text = io.StringIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


def _lines(title: str, axes: Axes, x_label: str) -> Iterator[Plot]:
    if axes.lines:
        axes.set_xlabel(x_label)
        axes.set_ylim(0, 1.1 * max(axes.dataLim.ymax, 0.01))
        axes.grid()
        yield Plot(title, _svg(axes))


def _over_time(columns: Sequence[RunColumn]) -> Iterator[Plot]:
    for key, title in _TITLES.items():
        axes = _axes()
        for column in columns:
            times, values = column.run.series.get("time_s", []), column.run.series.get(key, [])
            if len(times) == len(values) and any(value is not None for value in values):
                axes.plot(*np.array([times, values], float), color=column.colour, clip_on=False)
        yield from _lines(title, axes, "seconds")
    axes = _axes()
    for column in columns:
        if memory := column.run.memory_mb:
            times_s = np.linspace(0, column.run.trial.duration_s, len(memory))
            axes.plot(times_s, np.array(memory, float), color=column.colour)
    yield from _lines("Memory of the server's process, MB", axes, "seconds")


def _tails(columns: Sequence[RunColumn]) -> Iterator[Plot]:
    for key, title in _TITLES.items():
        axes = _axes()
        for column in columns:
            if tail := column.run.tails.get(key):
                shares, values = np.array(tail).T
                axes.plot(-np.log10(1 - shares), values, ".-", color=column.colour, clip_on=False)
        if axes.lines and key in _LINEAR_BELOW:  # one undrawn player would flatten all the rest
            axes.set_yscale("symlog", linthresh=_LINEAR_BELOW[key])
            axes.yaxis.set_major_formatter("{x:g}")
        axes.set_xticks([-np.log10(1 - share) for share in _PERCENTILES.values()], [*_PERCENTILES])
        yield from _lines(title, axes, "percentile")


def _bars(columns: Sequence[RunColumn]) -> Iterator[Plot]:
    for key in _BAR_METRICS:
        values = [column.run.metrics.get(key) for column in columns]
        axes, places = _axes(0.6 + _BAR_IN * len(columns)), range(len(columns))
        colours = [column.colour for column in columns]
        bars = axes.barh(places, [value or 0 for value in values], color=colours)
        labels = ["not measured" if value is None else f"{value:.4g}" for value in values]
        axes.bar_label(bars, labels, padding=3)
        axes.set_yticks(places, [column.title[:_MAX_LABEL_CHARS] for column in columns])
        axes.set_xlim(0, 1.25 * max(axes.dataLim.xmax, 0.01))
        axes.invert_yaxis()
        yield Plot(_TITLES[key], _svg(axes))


def draw_plots(columns: Sequence[RunColumn]) -> dict[str, list[Plot]]:
    """By the heading of their section. Lines are drawn while each run can have its own colour."""
    has_lines = len({column.colour for column in columns}) == len(columns)
    with rc_context(_STYLE):  # type: ignore[arg-type]
        sections = {
            "Side by side": list(_bars(columns)) if len(columns) > 2 else [],
            "Over time": list(_over_time(columns)) if has_lines else [],
            "Distributions": list(_tails(columns)) if has_lines else [],
        }
    return {heading: plots for heading, plots in sections.items() if plots}
