"""Measures a brain against the script in the environment's tasks, with 95% intervals."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from jetfall.bots.policy.registry import load_policies
from jetfall.bots.timing import MAX_TICKS_PER_STEP
from jetfall.lab.env.state import REWARD_PARTS, RewardPart
from jetfall.lab.env.tasks import EnvOptions
from jetfall.lab.env.worlds import Worlds
from jetfall.lab.training.evaluation import estimate, relative_change
from jetfall.shared.limits import TICK_S


class ContestJob(NamedTuple):
    """Bots with this brain play the agents' seats, for an episode of each seed."""

    brain: str
    seeds: range
    options: EnvOptions


class EpisodeResult(NamedTuple):
    parts: list[float]  # by `RewardPart`, of all agents together
    team_captures: tuple[int, int]  # the agents' team first
    enemy_deaths: int
    cpu_s: float


def contest_options(task: str, **options: Any) -> EnvOptions:
    return EnvOptions(task, assist=True, ticks_per_step=MAX_TICKS_PER_STEP, **options)


def play_contest(job: ContestJob) -> list[EpisodeResult]:
    worlds, results = Worlds(job.options, 1, load_policies(job.brain)), []
    episode, actions, plan = worlds.episodes[0], worlds.blank_actions(), worlds.plan
    players, captures = episode.world.players, episode.world.match_state.captures
    for seed in job.seeds:
        worlds.reset(seed)
        steps, began = [], time.thread_time()
        while not episode.needs_reset:
            steps.append(worlds.run_ticks(actions, 0, plan.ticks_per_step).parts)
        cpu_s, team = time.thread_time() - began, players[0].team
        parts = np.reshape(steps, (-1, REWARD_PARTS)).sum(axis=0, dtype=float).tolist()
        deaths = sum(players[seat].tally.deaths for seat in range(plan.team_size, plan.players))
        results.append(EpisodeResult(parts, (captures[team], captures[1 - team]), deaths, cpu_s))
    return results


def _column(results: Sequence[EpisodeResult], part: RewardPart) -> np.ndarray:
    return np.array([each.parts[part] for each in results])


def summarise_crossings(
    scripted: Sequence[EpisodeResult], trained: Sequence[EpisodeResult], limit_s: float
) -> dict[str, Any]:
    """One that fails counts as taking the whole time limit."""
    summary: dict[str, Any] = {"runs": len(scripted), "change": {}}
    samples = []
    for side, results in (("scripted", scripted), ("trained", trained)):
        arrived = _column(results, RewardPart.GRABS) > 0
        played_s = _column(results, RewardPart.TIME)
        cpu_us = 1e6 * TICK_S * np.array([each.cpu_s for each in results]) / played_s
        samples.append({"seconds": np.where(arrived, played_s, limit_s), "cpu_us_per_tick": cpu_us})
        summary[side] = {"arrival_share": float(arrived.mean())}
        for name, values in samples[-1].items():
            summary[side] |= estimate(name, np.mean, values)
    for name in samples[0]:
        summary["change"] |= estimate(name, relative_change, samples[0][name], samples[1][name])
    return summary


def summarise_wins(outcomes: Sequence[int]) -> dict[str, Any]:
    """Each is 1 for a win, -1 for a loss and 0 for a draw, which counts against the share."""
    wins = outcomes.count(1)
    interval = binomtest(wins, len(outcomes)).proportion_ci(method="wilson")
    return {
        "duels": len(outcomes),
        "wins": wins,
        "losses": outcomes.count(-1),
        "draws": outcomes.count(0),
        "win_share": wins / len(outcomes),
        "win_share_ci": [float(interval.low), float(interval.high)],
    }


def duel_outcome(result: EpisodeResult) -> int:
    return result.enemy_deaths - round(result.parts[RewardPart.DEATHS])


def summarise_teams(results: Sequence[EpisodeResult]) -> dict[str, Any]:
    """Of matches between a team with the brain and a scripted one."""
    own_captures, enemy_captures = np.array([each.team_captures for each in results], float).T
    enemy_deaths = np.array([each.enemy_deaths for each in results], float)
    summary: dict[str, Any] = {"runs": len(results), "scripted": {}, "trained": {}, "change": {}}
    for name, scripted, trained in (
        ("captures", enemy_captures, own_captures),
        ("deaths", enemy_deaths, _column(results, RewardPart.DEATHS)),
    ):
        summary["scripted"] |= estimate(name, np.mean, scripted)
        summary["trained"] |= estimate(name, np.mean, trained)
        summary["change"] |= estimate(name, relative_change, scripted, trained)
    return summary
