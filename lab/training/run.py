"""A training run in a folder: its stages, and the checkpoint that it resumes from.

All chance comes from the seed and the generation's number, so a resumed run equals an unbroken one.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from jetfall.bots.net_file import Stamp, load_net, net_text, read_stamped, refusal
from jetfall.bots.wings import weights_from
from jetfall.lab.executor import run_jobs
from jetfall.lab.training.cloning import RecordJob, fit_clone, record
from jetfall.lab.training.course import CLONING_ROUNDS, RECORDED_RUNS, Lesson
from jetfall.lab.training.curve import Generation, plot_curve
from jetfall.lab.training.genes import (
    NET_GENES,
    SHOOTING_GENES,
    Genes,
    Genome,
    NetGenome,
    WeightsGenome,
)
from jetfall.lab.training.search import evolve, training_seed
from jetfall.shared.files import save_bytes
from jetfall.shared.squad import WEIGHTS

CHECKPOINT_VERSION = 1
WEIGHTS_VERSION = 1
_KIND, _WEIGHTS_KIND = "jetfall checkpoint", "jetfall weights file"
_PLOT_GENERATIONS = 8  # between redrawings of the curve
_CLONING, _SEARCH = 0, 1  # streams of chance
Tell = Callable[[str], None]
Gene = Annotated[float, Field(ge=-100, le=100)]


class Checkpoint(Stamp):
    command: str  # with all that decides the result
    clone_fit: Annotated[float | None, Field(allow_inf_nan=False)] = None
    genes: dict[str, list[Gene]] = Field(default_factory=dict)  # by pupil
    history: list[Generation] = Field(default_factory=list)


class _WeightsFile(Stamp):
    weights: dict[str, float]


def load_weights(path: Path) -> dict[str, float]:
    weights = read_stamped(path, _WeightsFile, _WEIGHTS_KIND, WEIGHTS_VERSION).weights
    if unknown := weights.keys() - {weight.name for weight in WEIGHTS}:
        raise refusal(path, f"there is no weight {min(unknown)!r:.40}")
    weights_from(weights)  # refuses any that is out of its range
    return weights


class Run:
    """`effort` scales the number of rollouts in each recording and each generation."""

    def __init__(self, folder: Path, command: str, seed: int, effort: float) -> None:
        self.folder, self.seed, self.effort = folder, seed, effort
        self.path = folder / "checkpoint.json"
        self.saved = Checkpoint(format=_KIND, version=CHECKPOINT_VERSION, command=command)
        if self.path.exists():
            self.saved = read_stamped(self.path, Checkpoint, _KIND, CHECKPOINT_VERSION)
            self._check(command)
        self._save()

    def teach(self, executor: Executor, lessons: Sequence[Lesson], tell: Tell) -> dict[str, Any]:
        """Do whatever is left of these lessons. Returns what was made."""
        pupils = dict.fromkeys(lesson.pupil for lesson in lessons)
        made: dict[str, Any] = {pupil: str(self.folder / f"{pupil}.json") for pupil in pupils}
        genome = WeightsGenome() if "weights" in pupils else self._clone(executor, tell)
        self._search(executor, genome, lessons, tell)
        if isinstance(genome, WeightsGenome):
            made |= genome.weights(self.genes("weights"))
        return made | {"curve": str(self.folder / "curve.png"), "clone_fit": self.saved.clone_fit}

    def _clone(self, executor: Executor, tell: Tell) -> NetGenome:
        path = self.folder / "clone.json"
        if self.saved.clone_fit is None:
            chance, tables, net = np.random.default_rng([self.seed, _CLONING]), [], None
            for number in range(1, CLONING_ROUNDS + 1):
                jobs = [
                    RecordJob(trial, training_seed(chance), self._scaled(runs), net)
                    for trial, runs in RECORDED_RUNS.items()
                ]
                tables += run_jobs(executor, record, jobs)
                net, fit = fit_clone(np.concatenate(tables), self.seed)
                rows = sum(map(len, tables))
                tell(f"cloning {number}/{CLONING_ROUNDS}: {rows:,} decisions, fit {fit:.3f}")
                save_bytes(path, net_text(net, self.saved.command).encode())
            self.saved.clone_fit = fit
            self._save()
        return NetGenome(load_net(path))

    def _search(
        self, executor: Executor, genome: Genome, lessons: Sequence[Lesson], tell: Tell
    ) -> None:
        plan = [(lesson, step) for lesson in lessons for step in range(lesson.generations)]
        for number in range(len(self.saved.history), len(plan)):
            lesson, step = plan[number]
            pairs = {trial: self._scaled(count) for trial, count in lesson.pairs.items()}
            rate = lesson.rate * (1.0 - 0.5 * step / lesson.generations)
            chance = np.random.default_rng([self.seed, _SEARCH, number])
            genes, fitness = evolve(executor, genome, self.genes(lesson.pupil), pairs, rate, chance)
            self.saved.genes[lesson.pupil] = genes.tolist()
            self.saved.history.append(Generation(lesson=lesson.name, fitness=fitness))
            self._export(genome, lesson.pupil)
            self._save()
            if step + 1 == lesson.generations or step % _PLOT_GENERATIONS == 0:
                save_bytes(self.folder / "curve.png", plot_curve(self.saved.history))
            tell(f"generation {number + 1}/{len(plan)}, {lesson.name}: fitness {fitness:.3f}")

    def genes(self, pupil: str) -> Genes:
        """A wingman starts out shooting as the duellist has learnt to."""
        if pupil in self.saved.genes:
            return np.array(self.saved.genes[pupil])
        if pupil == "wingman":
            return np.where(SHOOTING_GENES, self.genes("duellist"), 0.0)
        return np.zeros(_gene_count(pupil))

    def _export(self, genome: Genome, pupil: str) -> None:
        if isinstance(genome, WeightsGenome):
            weights = genome.weights(self.genes(pupil))
            text = _WeightsFile(
                format=_WEIGHTS_KIND, version=WEIGHTS_VERSION, weights=weights
            ).model_dump_json(indent=2)
        else:
            text = net_text(genome.net(self.genes(pupil)), self.saved.command)
        save_bytes(self.folder / f"{pupil}.json", text.encode())

    def _check(self, command: str) -> None:
        if self.saved.command != command:
            begun = f"it was begun by `{self.saved.command:.100}`"
            raise refusal(self.path, f"{begun}; repeat that to resume, or choose another --out")
        if any(len(genes) != _gene_count(pupil) for pupil, genes in self.saved.genes.items()):
            raise refusal(self.path, "its genes do not fit this release; choose another --out")

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    def _save(self) -> None:
        save_bytes(self.path, self.saved.model_dump_json().encode())


def _gene_count(pupil: str) -> int:
    return len(WEIGHTS) if pupil == "weights" else NET_GENES
