"""A training run in a folder: its stages, and the checkpoint that it resumes from.

All chance comes from the seed and the generation's number, so a resumed run equals an unbroken one.
"""

import json
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from jetfall.bots.net_file import Stamp, load_net, net_text, read_stamped, refusal
from jetfall.lab.executor import run_jobs
from jetfall.lab.training.cloning import RecordJob, fit_clone, record
from jetfall.lab.training.course import CLONING_ROUNDS, RECORDED_RUNS, Lesson
from jetfall.lab.training.genes import (
    NET_GENES,
    SHOOTING_GENES,
    Genes,
    Genome,
    NetGenome,
    WeightsGenome,
)
from jetfall.lab.training.search import evolve, training_seed
from jetfall.shared.squad import WEIGHTS

CHECKPOINT_VERSION = 1
_KIND = "jetfall checkpoint"
_CLONING, _SEARCH = 0, 1  # streams of chance
Gene = Annotated[float, Field(ge=-100, le=100)]


class Generation(BaseModel):
    lesson: str
    fitness: Annotated[float, Field(allow_inf_nan=False)]


class Checkpoint(Stamp):
    command: str  # with all that decides the result
    clone_fit: Annotated[float | None, Field(allow_inf_nan=False)] = None
    genes: dict[str, list[Gene]] = {}  # by pupil
    history: list[Generation] = []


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

    def clone(self, executor: Executor, tell: Callable[[str], None]) -> NetGenome:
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
                self._write(path, net_text(net, self.saved.command))
            self.saved.clone_fit = fit
            self._save()
        return NetGenome(load_net(path))

    def search(
        self,
        executor: Executor,
        genome: Genome,
        lessons: Sequence[Lesson],
        tell: Callable[[str], None],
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
            tell(f"generation {number + 1}/{len(plan)}, {lesson.name}: fitness {fitness:.3f}")

    def genes(self, pupil: str) -> Genes:
        """A wingman starts out shooting as the duellist has learnt to."""
        if pupil in self.saved.genes:
            return np.array(self.saved.genes[pupil])
        if pupil == "wingman":
            return self.genes("duellist") * SHOOTING_GENES
        return np.zeros(_gene_count(pupil))

    def _export(self, genome: Genome, pupil: str) -> None:
        if isinstance(genome, WeightsGenome):
            text = json.dumps(genome.weights(self.genes(pupil)), indent=2)
        else:
            text = net_text(genome.net(self.genes(pupil)), self.saved.command)
        self._write(self.folder / f"{pupil}.json", text)

    def _check(self, command: str) -> None:
        if self.saved.command != command:
            begun = f"it was begun by `{self.saved.command:.100}`"
            raise refusal(self.path, f"{begun}; repeat that to resume, or choose another --out")
        if any(len(genes) != _gene_count(pupil) for pupil, genes in self.saved.genes.items()):
            raise refusal(self.path, "its genes do not fit this release; choose another --out")

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    def _save(self) -> None:
        self._write(self.path, self.saved.model_dump_json())

    def _write(self, path: Path, text: str) -> None:
        """An interruption leaves the old file or the new one."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".part").write_text(text + "\n", encoding="utf-8")
            path.with_suffix(".part").replace(path)
        except OSError as error:
            raise refusal(path, f"cannot write it: {error.strerror}") from None


def _gene_count(pupil: str) -> int:
    return len(WEIGHTS) if pupil == "weights" else NET_GENES
