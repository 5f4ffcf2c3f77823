"""One generation of an evolution strategy.

Each random step is tried forward and backward from the same start, so the luck of the start
cancels. The differences are pooled by rank, so no one freak fight decides.
"""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from jetfall.lab.executor import run_jobs
from jetfall.lab.training.genes import Genes, Genome
from jetfall.lab.training.trials import SORTIE, Trial, trials

FIRST_TRAINING_SEED = 1_000_000  # every seed below is unseen
_LAST_TRAINING_SEED = 2**31
_JOB_PAIRS = 48
_PAIRS_PER_SORTIE = 4  # finding one costs about as much as playing it twice
_DECAY = 0.03  # a gene that nothing selects drifts back to the clone


class Rollouts(NamedTuple):
    trial: str
    seed: int
    genome: Genome
    genes: Genes
    steps: Genes  # one row for each pair


def training_seed(chance: np.random.Generator) -> int:
    return int(chance.integers(FIRST_TRAINING_SEED, _LAST_TRAINING_SEED))


def roll_out(job: Rollouts) -> Genes:
    """The fitness of each step forward, and of the same step backward."""
    starts = trials(job.trial, job.seed, partial(job.genome.equip, job.genes))
    fitness = np.zeros((len(job.steps), 2))
    for pair, step in enumerate(job.steps):
        if job.trial != SORTIE or pair % _PAIRS_PER_SORTIE == 0:
            trial = next(starts)
        fitness[pair] = [_fitness(trial, job.genome, job.genes + way) for way in (step, -step)]
    return fitness


def _fitness(trial: Trial, genome: Genome, genes: Genes) -> float:
    trial.rewind()
    genome.equip(genes, trial.minds, trial.seats)
    trial.play(trial.ticks)
    return trial.fitness()


def ascent(steps: Genes, fitness: Genes) -> Genes:
    """The way uphill. On pure noise, each of its parts has a spread of 1."""
    gains = fitness[:, 0] - fitness[:, 1]
    votes = np.sign(gains) * rankdata(np.abs(gains))
    return np.asarray((votes[:, None] * steps).sum(axis=0) / max(1.0, np.sqrt((votes**2).sum())))


def evolve(
    executor: Executor,
    genome: Genome,
    genes: Genes,
    pairs: Mapping[str, int],
    rate: float,
    chance: np.random.Generator,
) -> tuple[Genes, float]:
    """The next genes, and the mean fitness of this generation. `pairs` is by trial."""
    sizes = [
        (trial, min(_JOB_PAIRS, total - first))
        for trial, total in pairs.items()
        for first in range(0, total, _JOB_PAIRS)
    ]
    jobs = [
        Rollouts(
            trial, training_seed(chance), genome, genes, chance.normal(size=(size, len(genes)))
        )
        for trial, size in sizes
    ]
    fitness = np.concatenate(run_jobs(executor, roll_out, jobs))
    uphill = ascent(np.concatenate([job.steps for job in jobs]), fitness)
    return genes * (1.0 - _DECAY * rate) + rate * uphill, float(fitness.mean())
