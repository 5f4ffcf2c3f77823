"""`jetfall experiment`: bots play each variant, and the differences are judged."""

import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from jetfall.cli.options.common import Cluster, ConfigMode, FirstSeed, Runs, Workers
from jetfall.cli.options.config import DEFAULT_MAP, ConfigOptions, MatchSetup
from jetfall.cli.options.serve import Brains
from jetfall.cli.output import JsonOption, prepare_kernels, progress
from jetfall.cli.reporting import CsvFolder, check_report_outputs, conclude_report, make_folder
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS

if TYPE_CHECKING:
    from jetfall.shared.sim.enums import Mode


def experiment(
    config: Annotated[Path | None, Option(metavar="FILE", help="With the variants.")] = None,
    names: Annotated[
        list[str] | None,
        Option("--variant", metavar="NAME", help="Repeat to choose and order them. Default: all."),
    ] = None,
    sweep: Annotated[
        str | None, Option(metavar="NAME=N,N", help="Compare these values of one tuning value.")
    ] = None,
    runs: Runs = 40,
    seed: FirstSeed = 1,
    unpaired: Annotated[
        bool, Option("--unpaired", help="Give each variant seeds of its own.")
    ] = False,
    duration: Annotated[float, Option(help="Game seconds of each match.")] = 240.0,
    bots: Annotated[
        int | None, Option(min=1, max=MAX_PLAYERS, help="Players.  [default: 16]")
    ] = None,
    maps: Annotated[
        list[str] | None,
        Option("--map", help="Repeat for runs to take turns. Default: the config's, or highland."),
    ] = None,
    mode: ConfigMode = None,
    difficulty: Annotated[str | None, Option(help="easy, normal or hard.")] = None,
    brains: Brains = None,
    out: Annotated[Path | None, Option(metavar="HTML", help="Write the report's page.")] = None,
    csv: CsvFolder = None,
    record: Annotated[Path | None, Option(metavar="FOLDER", help="Keep the recordings.")] = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Play each variant with bots on the same seeds, and say how each differs from the first."""
    from jetfall.lab.executor import open_executor
    from jetfall.lab.experiments.coverage import coverage_cautions
    from jetfall.lab.experiments.plan import Plan, sweep_of, variants_of
    from jetfall.lab.experiments.run import run_experiment
    from jetfall.lab.matches.run import MatchJob

    setup, names = MatchSetup(ConfigOptions(config)), names or []
    variants = sweep_of(setup.config, names, sweep) if sweep else variants_of(setup.config, names)
    base = MatchJob(
        bots=setup.bots(bots, MatchJob.bots) or MatchJob.bots,
        duration_s=duration,
        seed=seed,
        difficulty=setup.difficulty(difficulty),
        brains=setup.brains(brains),
    )
    rotation = _rotation(setup, maps, mode, [variant.mode for variant in variants])
    title = f"Sweep of {sweep.partition('=')[0].strip()}" if sweep else setup.server.name
    plan = Plan(title or "Experiment", variants, base, rotation, runs, not unpaired)
    check_report_outputs(out, csv, [config, *(Path(name) for name, _ in rotation)])
    make_folder(record)
    prepare_kernels()
    for name, _ in rotation[:runs]:
        replace(base, map=name).settings()  # a bad map is refused before any worker starts
    jobs = plan.jobs(record and record.resolve(), time.strftime("%Y-%m-%d_%H-%M-%S"))
    with (
        open_executor(len(jobs), workers, cluster) as executor,
        progress("Playing", len(jobs)) as show,
    ):
        report = run_experiment(executor, jobs, show)
    report.cautions = coverage_cautions(report, variants)
    conclude_report(report, out, csv, {"seed": seed, "runs": runs}, as_json)


def _rotation(
    setup: MatchSetup, maps: list[str] | None, mode: str | None, own_modes: "list[Mode | None]"
) -> "list[tuple[str, Mode]]":
    from jetfall.shared.config import pair_rotation

    names = maps or setup.server.maps or [DEFAULT_MAP]
    names, modes = pair_rotation(names, [mode] if mode else setup.server.mode)
    if mode and set(own_modes) - {None, *modes}:
        raise BadInputError("--mode cannot go with a variant that names another")
    return list(zip(names, cycle(modes)))
