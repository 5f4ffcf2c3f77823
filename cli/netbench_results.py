"""How netbench's commands judge, print and save what they measured."""

import os
import shlex
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from jetfall.cli.options.groups import option_group
from jetfall.cli.output import JsonOption, format_value, print_result, print_table, say
from jetfall.cli.overwriting import PACKET_LOG, PAGE, RESULT, check_outputs
from jetfall.shared.errors import BadInputError, RunFailedError

_TOLERABLE_LATE_SHARE = 0.01
_TABLE = {
    "connected": "playing",
    "rubberbands_per_min": "rubber/min",
    "correction_p95_m": "p95 m",
    "queue_ticks_mean": "queue",
    "hit_agreement": "hits",
    "projectile_agreement": "projectiles",
    "picture_age_ms": "age ms",
    "down_kb_per_s": "down KB/s",
}


@dataclass(frozen=True)
class ResultOptions:
    ceilings: Annotated[
        list[str] | None,
        Option("--max", metavar="METRIC=N", help="Fail if a metric is above this. Repeatable."),
    ] = None
    floors: Annotated[
        list[str] | None,
        Option("--min", metavar="METRIC=N", help="Fail if a metric is below this. Repeatable."),
    ] = None
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the result as JSON.")] = None
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report with plots.")] = None
    compare: Annotated[
        Path | None, Option(metavar="FILE", help="An earlier --out, to show in the report.")
    ] = None
    as_json: JsonOption = False


with_result_options = option_group("output", ResultOptions)


class ResultReporter:
    """Made before a run, so that a bad option does not cost its result."""

    def __init__(
        self,
        options: ResultOptions,
        seed: int,
        more_metrics: Collection[str] = (),
        packet_log: Path | None = None,
    ):
        from jetfall.netbench.harness.runs import metric_names
        from jetfall.netbench.results.result_file import load_result
        from jetfall.netbench.results.thresholds import parse_threshold

        known = [*metric_names(), *more_metrics]
        self._options, self._seed = options, seed
        self._thresholds = [
            *(parse_threshold(text, True, known) for text in options.ceilings or ()),
            *(parse_threshold(text, False, known) for text in options.floors or ()),
        ]
        if options.compare and not options.html:
            raise BadInputError("--compare adds to a report, so it needs --html FILE")
        self._earlier = [load_result(options.compare)] if options.compare else []
        outputs = (options.out, RESULT), (options.html, PAGE), (packet_log, PACKET_LOG)
        check_outputs(*outputs, inputs=[options.compare])
        for path in filter(None, (options.out, options.html, packet_log)):
            check_writable(path)

    def complaints(self, run: dict[str, Any]) -> list[str]:
        from jetfall.netbench.results.thresholds import failures

        found = failures(run, self._thresholds)
        if run["down_kb_per_s"] is None:
            found.append(next(iter(run["endings"]), "no client got into the match in time"))
        return found

    def conclude(self, result: dict[str, Any], failures: Sequence[str]) -> None:
        from jetfall.netbench.results.result_file import FORMAT

        result = {**result, "seed": self._seed, "failures": list(failures)}
        stored = {**result, "format": FORMAT, "command": _command_line()}
        if self._options.as_json:
            print_result(stored, as_json=True)
        elif "runs" in result:
            _print_table(stored)
        else:
            print_result(result, as_json=False)
        _warn_if_overloaded(result.get("runs", [result]))
        self._save(stored)
        for failure in failures:
            say(f"Failed: {failure}")
        if failures:
            raise RunFailedError(f"a check failed; to repeat this run, give --seed {self._seed}")

    def _save(self, stored: dict[str, Any]) -> None:
        from jetfall.netbench.results.result_file import as_result, save_result

        out, html = self._options.out, self._options.html
        if out:
            save_result(out, stored)
        if html:
            write_report(html, [*self._earlier, as_result(stored, (out or html).stem)])


def _warn_if_overloaded(runs: list[dict[str, Any]]) -> None:
    if (late := max(run["clients_late_share"] or 0 for run in runs)) > _TOLERABLE_LATE_SHARE:
        say(f"This machine ran the clients late {late:.0%} of the time, which adds to the link.")


def check_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise BadInputError(f"cannot write {path}; name a file in a folder that you can write to")


def write_report(path: Path, results: list[Any]) -> None:
    from jetfall.netbench.results.report import render_report
    from jetfall.shared.util.files import save_bytes

    save_bytes(path, render_report(results).encode(errors="replace"))
    say(f"Wrote {path}")


def _command_line() -> str:
    """A swarm's may hold a password, so it is left out."""
    words = sys.argv[1:]
    return shlex.join(["jetfall", *(words[:2] if "swarm" in words else words)])


def _print_table(stored: dict[str, Any]) -> None:
    from jetfall.netbench.results.result_file import as_result

    rows = [["run", *_TABLE.values()]]
    for run in as_result(stored, "").runs:
        rows.append([run.title, *(format_value(run.metrics[key]) for key in _TABLE)])
    print_table(rows)
