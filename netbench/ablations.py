"""Ablations: each main part of the netcode, off and then on. They show that a metric can fail."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from jetfall.client.core.match_client import NetcodeFeatures
from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.runs import Progress, no_progress, run_many
from jetfall.netbench.links import PROFILES, Link
from jetfall.netbench.metrics.summary import Metrics
from jetfall.shared.errors import BadInputError


class Ablation(NamedTuple):
    clients: int
    link: Link
    switch: dict[str, Any]  # the fields of `RunConfig` that turn the mechanism off
    metric: str  # that the mechanism must improve
    more_is_better: bool = False


ABLATIONS = {
    "weapon-prediction": Ablation(
        16,
        Link.of(100),
        {"features": NetcodeFeatures(predict_weapons=False)},
        "rubberbands_per_min",
    ),
    "input-queue": Ablation(
        4, Link.of(60, 20), {"server": {"input_fifo": False}}, "rubberbands_per_min"
    ),
    "repeated-inputs": Ablation(
        16,
        Link.of(100, 20, 2),
        {"features": NetcodeFeatures(repeat_inputs=False)},
        "rubberbands_per_min",
    ),
    "rewind": Ablation(
        16, Link.of(100, 20, 2), {"server": {"lag_compensation": False}}, "hit_agreement", True
    ),
    "projectile-rewind": Ablation(
        16,
        Link.of(100, 20, 2),
        {"tuning": {"match.projectile_rewind": 0}},
        "projectile_agreement",
        True,
    ),
    "threats-in-own-time": Ablation(
        16,
        Link.of(100, 20, 2),
        {"features": NetcodeFeatures(threats_in_own_time=False)},
        "dodged_hit_share",
    ),
    "adaptive-delay": Ablation(
        16,
        Link.of(40, 2, 0.1),
        {"features": NetcodeFeatures(adaptive_delay=False)},
        "picture_age_ms",
    ),
    "extrapolation": Ablation(
        16, PROFILES["lte"], {"features": NetcodeFeatures(extrapolate=False)}, "frozen_frame_share"
    ),
    "input-repair": Ablation(
        16, PROFILES["lte"], {"server": {"input_repair": False}}, "rubberbands_per_min"
    ),
}


def choose_ablations(names: Sequence[str]) -> list[str]:
    for name in names:
        if name not in ABLATIONS:
            raise BadInputError(f"an experiment is one of {', '.join(ABLATIONS)}; not {name!r:.40}")
    return list(dict.fromkeys(names or ABLATIONS))


def run_ablations(
    names: Sequence[str], base: RunConfig, progress: Progress = no_progress
) -> tuple[list[dict[str, Any]], list[Metrics]]:
    """Returns each experiment's outcome, and all the runs."""
    configs = []
    for name in names:
        on = replace(base, clients=ABLATIONS[name].clients, link=ABLATIONS[name].link)
        off = replace(on, **ABLATIONS[name].switch)
        configs += [replace(off, server={**on.server, **off.server}), on]
    runs, outcomes = run_many(configs, progress), []
    for name, off_run, on_run in zip(names, runs[::2], runs[1::2], strict=True):
        off_run["label"], on_run["label"] = f"{name} off", f"{name} on"
        outcomes.append(_outcome(name, off_run, on_run))
    return outcomes, runs


def _outcome(name: str, off_run: Metrics, on_run: Metrics) -> dict[str, Any]:
    ablation = ABLATIONS[name]
    off, on = off_run[ablation.metric], on_run[ablation.metric]
    helps = None not in (off, on) and (on > off if ablation.more_is_better else on < off)
    return {"name": name, "figure": ablation.metric, "off": off, "on": on, "helps": helps}
