"""A training run in a folder: its stages, and the checkpoint that it resumes from.

Randomness depends only on the seed and the generation, so a resumed run equals an unbroken one.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from jetfall.bots.policy.weights_file import (
    FileHeader,
    file_error,
    load_policy,
    policy_text,
    read_versioned,
)
from jetfall.bots.wingman.weights import weights_from
from jetfall.lab.executor import run_jobs
from jetfall.lab.training.curriculum import CLONING_ROUNDS, RECORDED_RUNS, CurriculumStep
from jetfall.lab.training.evolution import evolve, training_seed
from jetfall.lab.training.imitation import RecordJob, fit_clone, record
from jetfall.lab.training.learning_curve import Generation, plot_curve
from jetfall.lab.training.parameters import (
    POLICY_PARAMS,
    SHOOTING_PARAMS,
    Params,
    PolicySearchSpace,
    SearchSpace,
    WeightsSearchSpace,
)
from jetfall.shared.squad import WEIGHTS
from jetfall.shared.util.files import save_bytes

CHECKPOINT_VERSION = 1
WEIGHTS_VERSION = 1
_KIND, _WEIGHTS_KIND = "jetfall checkpoint", "jetfall weights file"
_PLOT_GENERATIONS = 8  # between redrawings of the curve
_CLONING, _SEARCH = 0, 1  # random streams
ProgressCallback = Callable[[str], None]
Param = Annotated[float, Field(ge=-100, le=100)]


class Checkpoint(FileHeader):
    command: str  # with all that decides the result
    clone_fit: Annotated[float | None, Field(allow_inf_nan=False)] = None
    genes: dict[str, list[Param]] = Field(default_factory=dict)  # by learner
    history: list[Generation] = Field(default_factory=list)


class _WeightsFile(FileHeader):
    weights: dict[str, float]


def load_weights(path: Path) -> dict[str, float]:
    weights = read_versioned(path, _WeightsFile, _WEIGHTS_KIND, WEIGHTS_VERSION).weights
    if unknown := weights.keys() - {weight.name for weight in WEIGHTS}:
        raise file_error(path, f"there is no weight {min(unknown)!r:.40}")
    weights_from(weights)  # refuses any that is out of its range
    return weights


class TrainingRun:
    """`effort` scales the number of rollouts in each recording and each generation."""

    def __init__(self, folder: Path, command: str, seed: int, effort: float) -> None:
        self.folder, self.seed, self.effort = folder, seed, effort
        self.path = folder / "checkpoint.json"
        self.saved = Checkpoint(format=_KIND, version=CHECKPOINT_VERSION, command=command)
        if self.path.exists():
            self.saved = read_versioned(self.path, Checkpoint, _KIND, CHECKPOINT_VERSION)
            self._check(command)
        self._save()

    def train(
        self, executor: Executor, curriculum: Sequence[CurriculumStep], report: ProgressCallback
    ) -> dict[str, Any]:
        """Do whatever is left of these curriculum steps. Returns what was made."""
        learners = dict.fromkeys(curriculum_step.learner for curriculum_step in curriculum)
        made: dict[str, Any] = {
            learner: str(self.folder / f"{learner}.json") for learner in learners
        }
        space = WeightsSearchSpace() if "weights" in learners else self._clone(executor, report)
        self._search(executor, space, curriculum, report)
        if isinstance(space, WeightsSearchSpace):
            made |= space.weights(self.params("weights"))
        return made | {"curve": str(self.folder / "curve.png"), "clone_fit": self.saved.clone_fit}

    def _clone(self, executor: Executor, report: ProgressCallback) -> PolicySearchSpace:
        path = self.folder / "clone.json"
        if self.saved.clone_fit is None:
            rng, tables, policy = np.random.default_rng([self.seed, _CLONING]), [], None
            for number in range(1, CLONING_ROUNDS + 1):
                jobs = [
                    RecordJob(environment, training_seed(rng), self._scaled(runs), policy)
                    for environment, runs in RECORDED_RUNS.items()
                ]
                tables += run_jobs(executor, record, jobs)
                policy, fit = fit_clone(np.concatenate(tables), self.seed)
                rows = sum(map(len, tables))
                report(f"cloning {number}/{CLONING_ROUNDS}: {rows:,} decisions, fit {fit:.3f}")
                save_bytes(path, policy_text(policy, self.saved.command).encode())
            self.saved.clone_fit = fit
            self._save()
        return PolicySearchSpace(load_policy(path))

    def _search(
        self,
        executor: Executor,
        space: SearchSpace,
        curriculum: Sequence[CurriculumStep],
        report: ProgressCallback,
    ) -> None:
        plan = [
            (curriculum_step, step)
            for curriculum_step in curriculum
            for step in range(curriculum_step.generations)
        ]
        for number in range(len(self.saved.history), len(plan)):
            curriculum_step, step = plan[number]
            pairs = {
                environment: self._scaled(count)
                for environment, count in curriculum_step.pairs.items()
            }
            rate = curriculum_step.rate * (1.0 - 0.5 * step / curriculum_step.generations)
            rng = np.random.default_rng([self.seed, _SEARCH, number])
            params, fitness = evolve(
                executor, space, self.params(curriculum_step.learner), pairs, rate, rng
            )
            self.saved.genes[curriculum_step.learner] = params.tolist()
            self.saved.history.append(Generation(lesson=curriculum_step.name, fitness=fitness))
            self._export(space, curriculum_step.learner)
            self._save()
            if step + 1 == curriculum_step.generations or step % _PLOT_GENERATIONS == 0:
                save_bytes(self.folder / "curve.png", plot_curve(self.saved.history))
            report(
                f"generation {number + 1}/{len(plan)}, {curriculum_step.name}: "
                f"fitness {fitness:.3f}"
            )

    def params(self, learner: str) -> Params:
        """A wingman starts out shooting as the duellist has learnt to."""
        if learner in self.saved.genes:
            return np.array(self.saved.genes[learner])
        if learner == "wingman":
            return np.where(SHOOTING_PARAMS, self.params("duellist"), 0.0)
        return np.zeros(_param_count(learner))

    def _export(self, space: SearchSpace, learner: str) -> None:
        if isinstance(space, WeightsSearchSpace):
            weights = space.weights(self.params(learner))
            text = _WeightsFile(
                format=_WEIGHTS_KIND, version=WEIGHTS_VERSION, weights=weights
            ).model_dump_json(indent=2)
        else:
            text = policy_text(space.policy(self.params(learner)), self.saved.command)
        save_bytes(self.folder / f"{learner}.json", text.encode())

    def _check(self, command: str) -> None:
        if self.saved.command != command:
            begun = f"it was begun by `{self.saved.command:.100}`"
            raise file_error(self.path, f"{begun}; repeat that to resume, or choose another --out")
        if any(
            len(params) != _param_count(learner) for learner, params in self.saved.genes.items()
        ):
            raise file_error(self.path, "its genes do not fit this release; choose another --out")

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    def _save(self) -> None:
        save_bytes(self.path, self.saved.model_dump_json().encode())


def _param_count(learner: str) -> int:
    return len(WEIGHTS) if learner == "weights" else POLICY_PARAMS
