"""One self-contained HTML page for a result, or for two side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from jetfall.netbench.explain.timeline import LEGEND
from jetfall.netbench.results import comparison, coverage, plots
from jetfall.netbench.results.plots import RunColumn
from jetfall.netbench.results.result_file import Result, RunResult
from jetfall.shared.pages.charts import TONES, Series
from jetfall.shared.pages.environment import MISSING, render_template

ROLES = ("Before", "After")  # two results may have one name
_MAX_INCIDENTS = 600  # on a page


class _Row(NamedTuple):
    metric: str
    values: list[str]
    change: str
    mark: str


class _Group(NamedTuple):
    """Runs that share charts and a table: one cell of a comparison, or a few of one result."""

    title: str
    columns: list[RunColumn]
    is_pair: bool = False

    @property
    def marks(self) -> dict[str, str]:
        return self.columns[-1].marks

    def rows(self) -> Iterator[_Row]:
        """Those that changed come first."""
        metrics = [column.run.metrics for column in self.columns]
        for key in dict.fromkeys(chain(self.marks, *metrics)):
            values = [each.get(key) for each in metrics]
            if any(value is not None for value in values):
                yield _Row(key, [*map(_number, values)], _change(values), self.marks.get(key, ""))


def render_report(results: Sequence[Result]) -> str:
    """With two results, the first is the baseline."""
    is_comparison = len(results) == len(ROLES)
    changes = comparison.compare(*results) if is_comparison else []
    groups = _cells(results, changes) if is_comparison else _groups_of(results[0])
    columns = [  # a pair of bars has one label
        column._replace(label="" if group.is_pair and column.tone else column.run.title)
        for group in groups
        for column in group.columns
    ]
    contents = {
        "results": results,
        "roles": [Series(role, tone, []) for tone, role in enumerate(ROLES)],
        "changes": sorted(changes, key=lambda change: not change.is_worse),
        "untested": comparison.untested(*results) if is_comparison else [],
        "compared": comparison.JUDGED,
        "groups": groups,
        "bar_charts": plots.bar_charts(columns) if len(columns) > 2 else {},
        "incidents_each": max(1, _MAX_INCIDENTS // len(columns)),
    }
    helpers = {"coverage": coverage, "plots": plots, "incident_legend": LEGEND}
    return render_template(__package__, "report.html", contents | helpers)


def _cells(results: Sequence[Result], changes: list[comparison.Change]) -> list[_Group]:
    marks: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for change in changes:
        marks[id(change.after)][change.metric] = "worse" if change.is_worse else "better"
    groups = []
    for pair in comparison.pair_runs(*results):
        columns = [
            RunColumn(ROLES[side], side, run, marks[id(run)] if side else {})
            for side, run in enumerate(pair)
            if run
        ]
        title = " against ".join(dict.fromkeys(column.run.title for column in reversed(columns)))
        groups.append(_Group(title, columns, all(pair)))
    return groups


def _groups_of(result: Result) -> list[_Group]:
    """A chart has a colour for each run, so many runs are split, first by their clients."""
    alike: defaultdict[str, list[RunResult]] = defaultdict(list)
    for run in result.runs:
        alike[f"{run.trial.clients} clients" if len(result.runs) > TONES else ""].append(run)
    groups = []
    for clients, runs in alike.items():
        for start in range(0, len(runs), TONES):
            part = runs[start : start + TONES]
            title = clients or (part[0].title if len(part) == 1 else f"{len(part)} runs")
            if len(runs) > TONES:
                title += f", runs {start + 1} to {start + len(part)}"
            columns = [RunColumn(run.title, tone, run, {}) for tone, run in enumerate(part)]
            groups.append(_Group(title, columns))
    return groups


def _number(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"


def _change(values: list[float | None]) -> str:
    match values:
        case [int() | float() as old, int() | float() as new] if old != new:
            return f"{new / old - 1:+.1%}" if old else "from 0"
    return ""
