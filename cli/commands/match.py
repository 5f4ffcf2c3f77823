"""`jetfall match`: bots against bots, as fast as the machine goes."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from jetfall.cli.options.common import Cluster, ConfigMap, ConfigMode, FirstSeed, Runs, Workers
from jetfall.cli.options.config import MatchSetup, with_config_options
from jetfall.cli.options.plugins import Plugins
from jetfall.cli.options.serve import Brains
from jetfall.cli.output import JsonOption, prepare_kernels, print_result, progress, say
from jetfall.cli.overwriting import PICTURE, TELEMETRY, check_outputs
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS

if TYPE_CHECKING:
    from jetfall.lab.matches.run import MatchJob, Metrics
    from jetfall.shared.sim.enums import Mode

_MAX_PLOT_BOT_SECONDS = 100_000  # a plot holds its telemetry in memory


@with_config_options
def match(
    setup: MatchSetup,
    bots: Annotated[
        int | None, typer.Option(min=1, max=MAX_PLAYERS, help="Players.  [default: 16]")
    ] = None,
    duration: Annotated[float, typer.Option(help="Game seconds.")] = 240.0,
    seed: FirstSeed = 1,
    runs: Runs = 1,
    map_name: ConfigMap = None,
    mode: ConfigMode = None,
    difficulty: Annotated[str | None, typer.Option(help="easy, normal or hard.")] = None,
    rival_difficulty: Annotated[str | None, typer.Option(help="Of the second team.")] = None,
    telemetry: Annotated[Path | None, typer.Option(help="Log the first run as JSON lines.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the first run as a PNG.")] = None,
    idle_defence: Annotated[
        int | None, typer.Option(min=0, max=1, help="This team's whole defence stands idle.")
    ] = None,
    brains: Brains = None,
    plugins: Plugins = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Play bots against bots without a network, and report how they did."""
    from jetfall.lab.executor import open_executor, run_jobs
    from jetfall.lab.matches.run import MatchJob, run_match, summarise

    required = _mode_of_plugins(plugins) if plugins else None
    job = MatchJob(
        map=setup.map(map_name),
        mode=setup.mode(mode) if required is None else required,
        plugins=tuple(plugins or ()),
        bots=setup.bots(bots, MatchJob.bots) or MatchJob.bots,
        duration_s=duration,
        seed=seed,
        difficulty=setup.difficulty(difficulty),
        brains=setup.brains(brains),
        rival_difficulty=rival_difficulty,
        tuning=setup.tuning,
        idle_defence=idle_defence,
    )
    inputs = [setup.path, *map(Path, (job.map, *job.plugins))]
    check_outputs((telemetry, TELEMETRY), (plot, PICTURE), inputs=inputs)
    if plot and job.bots * duration > _MAX_PLOT_BOT_SECONDS:
        raise BadInputError(f"a plot shows at most {_MAX_PLOT_BOT_SECONDS:,} bots times seconds")
    prepare_kernels()
    job.settings()  # a bad map is refused here, before any file is written or worker started
    results = [_run_watched(job, telemetry, plot)] if telemetry or plot else []
    jobs = [replace(job, seed=seed + run) for run in range(len(results), runs)]
    with (
        open_executor(len(jobs), workers, cluster) as executor,
        progress("Playing", len(jobs)) as show,
    ):
        results += run_jobs(executor, run_match, jobs, show)
    failures = {each for result in results for each in result.get("failed_plugins", {}).items()}
    for name, problem in sorted(failures):
        say(f"The plugin {name} was switched off: {problem}")
    print_result(summarise(results), as_json)


@with_config_options
def drill(
    setup: MatchSetup,
    seed: FirstSeed = 1,
    runs: Runs = 10,
    as_json: JsonOption = False,
) -> None:
    """Send a lone bot round nine rings for three laps, and through a low gap and a high one."""
    from jetfall.lab import drills

    prepare_kernels()
    rings, gaps = drills.ring_stage(), drills.gap_stage()
    laps = passes = 0
    with progress("Flying", runs) as show:
        for run in range(runs):
            laps += drills.clean_laps(drills.fly_rings(rings, seed + run, setup.tuning))
            passes += drills.pass_gaps(gaps, seed + run, setup.tuning) is not None
            show(run + 1)
    counts = {
        "laps": runs * drills.LAPS,
        "clean_laps": laps,
        "gap_tries": runs,
        "gap_passes": passes,
    }
    print_result(counts, as_json)


def _mode_of_plugins(specs: list[str]) -> "Mode | None":
    """A bad plugin is refused here, before any worker starts."""
    from jetfall.server.plugins.loading import load_plugins, required_mode

    return required_mode(each.plugin for each in load_plugins(specs))


def _run_watched(job: "MatchJob", telemetry: Path | None, plot: Path | None) -> "Metrics":
    from jetfall.lab.matches.logged_run import run_logged_match

    try:
        with ExitStack() as files:
            log: BinaryIO | None = files.enter_context(telemetry.open("wb")) if telemetry else None
            picture = files.enter_context(plot.open("wb")) if plot else None
            return run_logged_match(job, log, picture)
    except OSError as error:
        raise BadInputError(
            f"cannot write {error.filename or 'a file'}: {error.strerror}"
        ) from None
