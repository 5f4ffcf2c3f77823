"""One generation of an evolution strategy, with antithetic sampling and rank shaping.

Each perturbation is played with both signs from the same start, so the start's noise cancels.
"""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from jetfall.lab.executor import run_jobs
from jetfall.lab.training.environments import EPISODE, Environment, environments
from jetfall.lab.training.parameters import Params, WeightsSearchSpace

FIRST_TRAINING_SEED = 1_000_000  # every seed below is unseen
_LAST_TRAINING_SEED = 2**31
_JOB_PAIRS = 48
_PAIRS_PER_EPISODE = 4  # finding one costs about as much as playing it twice
_DECAY = 0.03  # a parameter that nothing selects drifts back to its default


class RolloutJob(NamedTuple):
    environment: str
    seed: int
    space: WeightsSearchSpace
    params: Params
    steps: Params  # one row for each pair


def training_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(FIRST_TRAINING_SEED, _LAST_TRAINING_SEED))


def roll_out(job: RolloutJob) -> Params:
    """The fitness of each step forward, and of the same step backward."""
    starts = environments(job.environment, job.seed, partial(job.space.apply, job.params))
    fitness = np.zeros((len(job.steps), 2))
    for pair, step in enumerate(job.steps):
        if job.environment != EPISODE or pair % _PAIRS_PER_EPISODE == 0:
            environment = next(starts)
        fitness[pair] = [
            _fitness(environment, job.space, job.params + way) for way in (step, -step)
        ]
    return fitness


def _fitness(environment: Environment, space: WeightsSearchSpace, params: Params) -> float:
    environment.reset()
    space.apply(params, environment.state, environment.seats)
    environment.play(environment.ticks)
    return environment.fitness()


def estimate_gradient(steps: Params, fitness: Params) -> Params:
    """The direction of rising fitness. On pure noise, each of its parts has a spread of 1."""
    gains = fitness[:, 0] - fitness[:, 1]
    signed_ranks = np.sign(gains) * rankdata(np.abs(gains))
    return np.asarray(
        (signed_ranks[:, None] * steps).sum(axis=0) / max(1.0, np.sqrt((signed_ranks**2).sum()))
    )


def evolve(
    executor: Executor,
    space: WeightsSearchSpace,
    params: Params,
    pairs: Mapping[str, int],
    rate: float,
    rng: np.random.Generator,
) -> tuple[Params, float]:
    """The next parameters, and the mean fitness of this generation. `pairs` is by environment."""
    sizes = [
        (environment, min(_JOB_PAIRS, total - first))
        for environment, total in pairs.items()
        for first in range(0, total, _JOB_PAIRS)
    ]
    jobs = [
        RolloutJob(
            environment, training_seed(rng), space, params, rng.normal(size=(size, len(params)))
        )
        for environment, size in sizes
    ]
    fitness = np.concatenate(run_jobs(executor, roll_out, jobs))
    gradient = estimate_gradient(np.concatenate([job.steps for job in jobs]), fitness)
    return params * (1.0 - _DECAY * rate) + rate * gradient, float(fitness.mean())
