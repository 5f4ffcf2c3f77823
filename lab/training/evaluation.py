"""Evaluates a brain against the scripted one, on the same seeds, with 95% confidence intervals."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

from jetfall.bots.orders import assign_policies
from jetfall.bots.policy.registry import load_policies
from jetfall.bots.state import BotState, bot_at
from jetfall.bots.wingman.weights import weights_from
from jetfall.lab.escorts import run_escort_match
from jetfall.lab.matches.run import MatchJob, Metrics

METRICS = ("station_share", "leader_deaths", "leader_score")
_RESAMPLES = 4000
_BATCH = 200  # of resamples, to bound the memory


class EscortJob(NamedTuple):
    match: MatchJob
    brain: str  # of the two wingmen alone
    weights: Mapping[str, float] = {}


def play_escort(job: EscortJob) -> Metrics:
    policies = load_policies(job.brain)

    def prepare(state: BotState, seat: int) -> None:
        assign_policies(state, seat, policies)
        if job.weights:
            bot_at(state, seat).wingman.weights = weights_from(job.weights)

    figures = run_escort_match(job.match, prepare)
    return {name: figures[name] for name in ("seed", *METRICS)}


def compare(scripted: Sequence[Metrics], trained: Sequence[Metrics]) -> dict[str, Any]:
    """`change` is trained over scripted, less 1. Its interval resamples the seeds in pairs."""
    result: dict[str, Any] = {"runs": len(scripted), "scripted": {}, "trained": {}, "change": {}}
    for name in METRICS:
        both = [(old[name], new[name]) for old, new in zip(scripted, trained, strict=True)]
        before, after = (
            np.array([pair for pair in both if None not in pair], float).reshape(-1, 2).T
        )
        result["scripted"] |= estimate(name, np.mean, before)
        result["trained"] |= estimate(name, np.mean, after)
        result["change"] |= estimate(name, relative_change, before, after)
    return result


def relative_change(before: NDArray[Any], after: NDArray[Any], axis: int = -1) -> Any:
    return after.sum(axis) / before.sum(axis) - 1.0


def estimate(name: str, statistic: Any, *samples: NDArray[Any]) -> dict[str, Any]:
    """Whatever the runs are too few to tell is None."""
    value, interval = np.nan, [np.nan, np.nan]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if len(samples[0]) > 0:
            value = float(statistic(*samples))
        if len(samples[0]) > 1:
            options = {"n_resamples": _RESAMPLES, "batch": _BATCH, "method": "percentile"}
            found = bootstrap(samples, statistic, paired=True, random_state=0, **options)
            interval = [float(end) for end in found.confidence_interval]
    return {
        name: value if np.isfinite(value) else None,
        f"{name}_ci": interval if np.isfinite(interval).all() else None,
    }
