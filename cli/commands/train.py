"""`jetfall train`: train and evaluate the bots' neural policies."""

import time
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jetfall.cli.options.common import Cluster, ConfigMap, FirstSeed, Runs, Workers
from jetfall.cli.options.config import MatchSetup, with_config_options
from jetfall.cli.output import (
    JsonOption,
    format_value,
    prepare_kernels,
    print_result,
    progress,
    say,
)
from jetfall.shared.errors import BadInputError

if TYPE_CHECKING:
    from jetfall.lab.env.tasks import EnvOptions
    from jetfall.lab.training.contests import EpisodeResult

_LEAST_EFFORT, _MOST_EFFORT = 0.001, 20.0
_MOST_JOBS = 64  # at a time, which bounds the workers
_SEEDS_PER_JOB = 20
_CROSSING_LIMIT_S = 60.0
_UNSEEN_MAPS = tuple(f"random:{seed}" for seed in range(1, 41))

Out = Annotated[Path, typer.Option(help="The run's folder. A run that is there is resumed.")]
Seed = Annotated[int, typer.Option(min=0, help="Decides the whole run.")]
Effort = Annotated[float, typer.Option(help="Scales the games played, and so the time.")]
Brain = Annotated[str, typer.Option(help="A brain's name, or a policy file.")]
Maps = Annotated[
    list[str] | None,
    typer.Option("--map", help="Repeatable. `random` is 40 maps that training never sees."),
]

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def train(
    context: typer.Context,
    policy: Annotated[
        list[str] | None, typer.Option(help="Which shipped policy. Repeatable. Default: all.")
    ] = None,
    out: Out = Path("training"),
    seed: Seed = 1,
    effort: Effort = 1.0,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Train the policies that press the keys, from nothing: imitation, and then PPO."""
    if context.invoked_subcommand is not None:
        return
    from jetfall.lab.executor import open_executor, require_extra, run_jobs

    _check_effort(effort)
    require_extra("train", "torch")
    from jetfall.lab.training.policy_run import PolicyJob, check_job, train_policy
    from jetfall.lab.training.recipes import RECIPES

    jobs = [PolicyJob(name, out, seed, effort) for name in dict.fromkeys(policy or RECIPES)]
    for job in jobs:
        check_job(job)
    prepare_kernels()
    began = time.monotonic()
    work = partial(train_policy, partial(_say_timed, began))
    with _saying_how_to_resume():
        if cluster is None and 1 in (len(jobs), workers):
            made = list(map(work, jobs))  # on this thread, where Ctrl-C reaches it
        else:
            with open_executor(len(jobs), workers, cluster) as pool:
                made = run_jobs(pool, work, jobs)
    print_result(dict(ChainMap(*made)) | {"seconds": time.monotonic() - began}, as_json)


@app.command()
def weights(
    out: Out = Path("training-weights"),
    seed: Seed = 1,
    effort: Effort = 1.0,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the scripted wingman's five weights, within their ranges, by an evolution strategy."""
    from jetfall.lab.executor import open_executor
    from jetfall.lab.training.curriculum import WEIGHTS_CURRICULUM
    from jetfall.lab.training.run import TrainingRun

    _check_effort(effort)
    began = time.monotonic()
    run = TrainingRun(out, f"jetfall train weights --seed {seed} --effort {effort}", seed, effort)
    prepare_kernels()
    with open_executor(_MOST_JOBS, workers, cluster) as pool, _saying_how_to_resume():
        result = run.train(pool, WEIGHTS_CURRICULUM, partial(_say_timed, began))
    print_result(result | {"seconds": time.monotonic() - began}, as_json)


def _check_effort(effort: float) -> None:
    if not _LEAST_EFFORT <= effort <= _MOST_EFFORT:
        raise BadInputError(f"the effort must be from {_LEAST_EFFORT} to {_MOST_EFFORT:g}")


@contextmanager
def _saying_how_to_resume() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. The same command resumes from the last checkpoint.")
        raise


def _say_timed(began: float, line: str) -> None:
    minutes, seconds = divmod(int(time.monotonic() - began), 60)
    say(f"{minutes:>3}:{seconds:02}  {line}")


@app.command()
@with_config_options
def evaluate(
    setup: MatchSetup,
    seed: FirstSeed = 1,
    runs: Runs = 40,
    brain: Brain = "trained",
    weights: Annotated[
        Path | None, typer.Option(help="From `train weights`, for the side that is judged.")
    ] = None,
    map_name: ConfigMap = None,
    duration: Annotated[float, typer.Option(help="Game seconds of each match.")] = 240.0,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Play matches of 16 with a leader on autopilot: with scripted wingmen, and trained ones."""
    from jetfall.bots.policy.registry import load_policies
    from jetfall.lab.executor import open_executor, run_jobs
    from jetfall.lab.maps import map_for_seed
    from jetfall.lab.matches.run import MatchJob
    from jetfall.lab.training.evaluation import EscortJob, compare, play_escort
    from jetfall.lab.training.run import load_weights

    load_policies(brain)
    fitted = load_weights(weights) if weights else {}
    first = MatchJob(
        setup.map(map_name), duration_s=duration, difficulty=setup.difficulty(), tuning=setup.tuning
    )
    matches = [
        replace(first, seed=each, map=map_for_seed(first.map, each), brains=("scripted",))
        for each in range(seed, seed + runs)
    ]
    sides = (("scripted", dict[str, float]()), (brain, fitted))
    jobs = [EscortJob(match, *side) for match in matches for side in sides]
    prepare_kernels()
    matches[0].settings()  # a bad map is refused before any worker starts
    with open_executor(len(jobs), workers, cluster) as pool, progress("Playing", len(jobs)) as show:
        played = run_jobs(pool, play_escort, jobs, show)
    result = compare(played[0::2], played[1::2])
    print_result(result if as_json else _lines(result), as_json)


def _lines(result: dict[str, Any]) -> dict[str, str]:
    names = [name for name in result["change"] if not name.endswith("_ci")]
    sides = ("scripted", "trained", "change")
    rows = {"": sides} | {
        name: [_with_interval(result[side], name) for side in sides] for name in names
    }
    return {name: _row(cells) for name, cells in rows.items()}


def _row(cells: Iterable[str]) -> str:
    return "".join(f"{cell:<28}" for cell in cells).rstrip()


def _with_interval(metrics: dict[str, Any], name: str) -> str:
    ends = " to ".join(map(format_value, metrics[f"{name}_ci"] or ()))
    return format_value(metrics[name]) + (f" ({ends})" if ends else "")


def _contest(
    brain: str,
    seeds: range,
    options: "EnvOptions",
    workers: int | None,
    cluster: str | None,
) -> list["EpisodeResult"]:
    from jetfall.bots.policy.registry import load_policies
    from jetfall.lab.env.worlds import Worlds
    from jetfall.lab.executor import open_executor, run_jobs
    from jetfall.lab.training.contests import ContestJob, play_contest

    starts = range(0, len(seeds), _SEEDS_PER_JOB)
    jobs = [ContestJob(brain, seeds[first : first + _SEEDS_PER_JOB], options) for first in starts]
    prepare_kernels()
    Worlds(options, 1, load_policies(brain))  # a bad option is refused before any worker starts
    with open_executor(len(jobs), workers, cluster) as pool, progress("Playing", len(jobs)) as show:
        return [each for batch in run_jobs(pool, play_contest, jobs, show) for each in batch]


def _maps(given: list[str] | None, usual: str) -> list[str]:
    expanded = (_UNSEEN_MAPS if name == "random" else [name] for name in given or [usual])
    return [name for names in expanded for name in names]


@app.command()
@with_config_options
def duels(
    setup: MatchSetup,
    seed: FirstSeed = 1,
    runs: Runs = 400,
    brain: Brain = "trained",
    maps: Maps = None,
    frame: Annotated[str, typer.Option(help="Of both; `any` draws loadouts.")] = "strider",
    difficulty: Annotated[str, typer.Option(help="Of both: easy, normal or hard.")] = "normal",
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Fight the scripted brain to the first death, in the yard or on maps, and count the wins."""
    from jetfall.lab.training.contests import contest_options, duel_outcome, summarise_wins

    options = contest_options(
        "duel",
        agents=1,
        maps=_maps(maps, "yard"),
        frame=frame,
        difficulty=difficulty,
        tuning=setup.tuning,
    )
    played = _contest(brain, range(seed, seed + runs), options, workers, cluster)
    result = summarise_wins(list(map(duel_outcome, played)))
    print_result(
        result if as_json else result | {"win_share": _with_interval(result, "win_share")}, as_json
    )


@app.command()
@with_config_options
def crossings(
    setup: MatchSetup,
    seed: FirstSeed = 1,
    runs: Runs = 400,
    brain: Brain = "trained",
    maps: Maps = None,
    frame: Annotated[str, typer.Option(help="strider, ranger, bulwark or any.")] = "strider",
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Time a bot from its spawn to the enemy's flag: with the planner, and with a brain."""
    from jetfall.lab.training.contests import contest_options, summarise_crossings

    options = contest_options(
        "cross",
        maps=_maps(maps, "random"),
        frame=frame,
        seconds=_CROSSING_LIMIT_S,
        tuning=setup.tuning,
    )
    scripted, trained = (
        _contest(each, range(seed, seed + runs), options, workers, cluster)
        for each in ("scripted", brain)
    )
    result = summarise_crossings(scripted, trained, _CROSSING_LIMIT_S)
    shares = (format_value(result[side]["arrival_share"]) for side in ("scripted", "trained"))
    print_result(result if as_json else _lines(result) | {"arrival_share": _row(shares)}, as_json)


@app.command()
@with_config_options
def teams(
    setup: MatchSetup,
    seed: FirstSeed = 1,
    runs: Runs = 40,
    brain: Brain = "trained",
    maps: Maps = None,
    duration: Annotated[float, typer.Option(help="Game seconds of each match.")] = 240.0,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: JsonOption = False,
) -> None:
    """Play capture the flag, eight bots with a brain against eight scripted ones."""
    from jetfall.lab.training.contests import contest_options, summarise_teams

    options = contest_options(
        "ctf",
        maps=_maps(maps, "random"),
        seconds=duration,
        difficulty=setup.difficulty(),
        tuning=setup.tuning,
    )
    result = summarise_teams(_contest(brain, range(seed, seed + runs), options, workers, cluster))
    print_result(result if as_json else _lines(result), as_json)
