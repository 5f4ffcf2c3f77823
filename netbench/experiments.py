"""Each main part of the netcode, off and then on. This also shows that the measures can fail."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from jetfall.client.core.playing import Mechanisms
from jetfall.netbench.figures import Figures
from jetfall.netbench.links import Link
from jetfall.netbench.runs import Progress, no_progress, run_many
from jetfall.netbench.trial import Trial
from jetfall.shared.errors import BadInputError


class Experiment(NamedTuple):
    clients: int
    link: Link
    switch: dict[str, Any]  # the fields of `Trial` that turn the mechanism off
    figure: str  # that the mechanism must improve
    more_is_better: bool = False


EXPERIMENTS = {
    "weapon-prediction": Experiment(
        16, Link.of(100), {"mechanisms": Mechanisms(predict_weapons=False)}, "rubberbands_per_min"
    ),
    "input-queue": Experiment(
        4, Link.of(20, 5), {"server": {"input_fifo": False}}, "rubberbands_per_min"
    ),
    "repeated-inputs": Experiment(
        16,
        Link.of(100, 20, 2),
        {"mechanisms": Mechanisms(repeat_inputs=False)},
        "rubberbands_per_min",
    ),
    "rewind": Experiment(
        16, Link.of(100, 20, 2), {"server": {"rewind": False}}, "hit_agreement", True
    ),
}


def choose_experiments(names: Sequence[str]) -> list[str]:
    for name in names:
        if name not in EXPERIMENTS:
            raise BadInputError(
                f"an experiment is one of {', '.join(EXPERIMENTS)}; not {name!r:.40}"
            )
    return list(dict.fromkeys(names or EXPERIMENTS))


def run_experiments(
    names: Sequence[str], base: Trial, progress: Progress = no_progress
) -> tuple[list[dict[str, Any]], list[Figures]]:
    """Returns each experiment's outcome, and all the runs."""
    trials = []
    for name in names:
        on = replace(base, clients=EXPERIMENTS[name].clients, link=EXPERIMENTS[name].link)
        off = replace(on, **EXPERIMENTS[name].switch)
        trials += [replace(off, server={**on.server, **off.server}), on]
    runs, outcomes = run_many(trials, progress), []
    for name, off_run, on_run in zip(names, runs[::2], runs[1::2], strict=True):
        off_run["label"], on_run["label"] = f"{name} off", f"{name} on"
        outcomes.append(_outcome(name, off_run, on_run))
    return outcomes, runs


def _outcome(name: str, off_run: Figures, on_run: Figures) -> dict[str, Any]:
    experiment = EXPERIMENTS[name]
    off, on = off_run[experiment.figure], on_run[experiment.figure]
    helps = None not in (off, on) and (on > off if experiment.more_is_better else on < off)
    return {"name": name, "figure": experiment.figure, "off": off, "on": on, "helps": helps}
