"""How netbench's commands judge, print and save what they measured."""

import os
import shlex
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jetfall.cli.options.groups import option_group
from jetfall.cli.output import JsonOption, format_value, print_result, print_table, say
from jetfall.cli.overwriting import PACKET_LOG, PAGE, RESULT, check_outputs
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.util.text import clean_text

if TYPE_CHECKING:
    from jetfall.netbench.results.result_file import Result

_MAX_LINE_CHARS = 500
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
        Path | None, Option(metavar="FILE", help="An earlier --out, to compare with.")
    ] = None
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Fail if worse than --compare by more than noise.")
    ] = False
    explain: Annotated[
        bool, Option("--explain", help="Print rubber-bands and refused hits, with timelines.")
    ] = False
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
        if options.fail_if_worse and not options.compare:
            raise BadInputError("--fail-if-worse needs a baseline: give --compare FILE")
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
        from jetfall.netbench.results.coverage import judged, not_judged
        from jetfall.netbench.results.result_file import FORMAT, as_result

        checks = [f"{each.metric} must be {each.wanted}" for each in self._thresholds]
        result = {**result, "seed": self._seed, "failures": list(failures), "checks": checks}
        stored = {**result, "format": FORMAT, "command": _command_line()}
        if self._earlier:
            self._compare(stored)
        parsed = as_result(stored, "")
        stored |= {"judged": judged(parsed), "not_judged": not_judged(parsed)}
        if self._options.as_json:
            print_result(stored, as_json=True)
        elif "runs" in result:
            _print_table(parsed)
        else:
            print_result(result, as_json=False)
        _say_causes(parsed, self._options.explain)
        self._save(stored)
        lines = [f"Judged: {each}" for each in stored["judged"] if "violations" in result]
        changes = (each["text"] for each in stored.get("changes", ()))
        lines += stored["not_judged"] + [each for each in changes if each not in parsed.failures]
        for line in lines + [f"Failed: {failure}" for failure in parsed.failures]:
            say(clean_text(line, _MAX_LINE_CHARS))
        if parsed.failures:
            raise RunFailedError(f"a check failed; to repeat this run, give --seed {self._seed}")

    def _compare(self, stored: dict[str, Any]) -> None:
        from jetfall.netbench.results.comparison import compare, pair_runs, untested
        from jetfall.netbench.results.result_file import as_result

        results = self._earlier[0], as_result(stored, "")
        changes = compare(*results)
        stored["not_compared"] = untested(*results)
        stored["changes"] = [
            {"run": c.after.title, "metric": c.metric, "is_worse": c.is_worse, "text": str(c)}
            for c in changes
        ]
        if self._options.fail_if_worse:
            stored["checks"].append("No metric may be worse than the baseline by more than noise")
            stored["failures"] += [str(change) for change in changes if change.is_worse]
            if not any(map(all, pair_runs(*results))):
                stored["failures"].append("the baseline has none of these runs' clients and links")

    def _save(self, stored: dict[str, Any]) -> None:
        from jetfall.netbench.results.result_file import as_result, save_result

        out, html = self._options.out, self._options.html
        if out:
            save_result(out, stored)
        if html:
            write_report(html, [*self._earlier, as_result(stored, (out or html).stem)])


def _say_causes(result: "Result", with_timelines: bool) -> None:
    from jetfall.netbench.explain.timeline import LEGEND

    if with_timelines and any(run.incidents for run in result.runs):
        say(f"\n{LEGEND}\n")
    for run in result.runs:
        for incident in run.incidents if with_timelines else ():
            say("\n".join([incident.heading, *incident.timeline, ""]))
        kinds = {"rubber-bands": run.rubberband_causes, "refused hits": run.refused_hit_causes}
        for kind, causes in kinds.items():
            if counts := ", ".join(f"{name.replace('_', ' ')} {n}" for name, n in causes.items()):
                say(f"{run.title}: {kind} by cause: {counts}")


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


def _print_table(result: "Result") -> None:
    rows = [["run", *_TABLE.values()]]
    for run in result.runs:
        rows.append([run.title, *(format_value(run.metrics[key]) for key in _TABLE)])
    print_table(rows)
