"""One self-contained HTML page for a result, or for two side by side."""

import base64
from collections.abc import Sequence
from importlib.resources import files
from itertools import zip_longest
from typing import NamedTuple

from jinja2 import Environment

from jetfall.netbench.results.plots import COLOURS, RunColumn, draw_plots
from jetfall.netbench.results.result_file import Result


class _Row(NamedTuple):
    metric: str
    values: list[str]
    change: str


def render_report(results: Sequence[Result]) -> str:
    """With two results, the first is the baseline."""
    columns = _columns(results)
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    template = files("jetfall.netbench.results").joinpath("report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        results=results, columns=columns, rows=_rows(columns), sections=draw_plots(columns)
    )


def _columns(results: Sequence[Result]) -> list[RunColumn]:
    """Like runs of two results stand next to each other."""
    runs = [
        (number, run)
        for alike in zip_longest(*(result.runs for result in results))
        for number, run in enumerate(alike)
        if run
    ]
    is_crowded = len(runs) > len(COLOURS)
    return [
        RunColumn(
            run.title,
            results[number].name if len(results) > 1 else "",
            COLOURS[number if is_crowded else place],
            run,
        )
        for place, (number, run) in enumerate(runs)
    ]


def _rows(columns: Sequence[RunColumn]) -> list[_Row]:
    metrics = [column.run.metrics for column in columns]
    rows = []
    for key in dict.fromkeys(key for each in metrics for key in each):
        values = [each.get(key) for each in metrics]
        if any(value is not None for value in values):
            rows.append(_Row(key, [_number(value) for value in values], _change(values)))
    return rows


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"


def _change(values: list[float | None]) -> str:
    match values:
        case [int() | float() as old, int() | float() as new] if old != new:
            return f"{new / old - 1:+.1%}" if old else "from 0"
    return ""
