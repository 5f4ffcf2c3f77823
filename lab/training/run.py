"""A search for the wingman's weights in a folder, and the checkpoint that it resumes from.

Randomness depends only on the seed and the generation, so a resumed run equals an unbroken one.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from jetfall.bots.policy.weights_file import FileHeader, file_error, read_versioned
from jetfall.bots.wingman.weights import weights_from
from jetfall.lab.training.curriculum import CurriculumStep
from jetfall.lab.training.evolution import evolve
from jetfall.lab.training.learning_curve import Generation, plot_curve
from jetfall.lab.training.parameters import Params, WeightsSearchSpace
from jetfall.shared.squad import WEIGHTS
from jetfall.shared.util.files import save_bytes

CHECKPOINT_VERSION = 1
WEIGHTS_VERSION = 1
_KIND, _WEIGHTS_KIND = "jetfall checkpoint", "jetfall weights file"
_PLOT_GENERATIONS = 8  # between redrawings of the curve
_SEARCH = 1  # a random stream
_GENES = "weights"
ProgressCallback = Callable[[str], None]
Param = Annotated[float, Field(ge=-100, le=100)]


class SearchCheckpoint(FileHeader):
    command: str  # with all that decides the result
    genes: dict[str, list[Param]] = Field(default_factory=dict)
    history: list[Generation] = Field(default_factory=list)


class _WeightsFile(FileHeader):
    weights: dict[str, float]


def load_weights(path: Path) -> dict[str, float]:
    weights = read_versioned(path, _WeightsFile, _WEIGHTS_KIND, WEIGHTS_VERSION).weights
    if unknown := weights.keys() - {weight.name for weight in WEIGHTS}:
        raise file_error(path, f"there is no weight {min(unknown)!r:.40}")
    weights_from(weights)  # refuses any that is out of its range
    return weights


def check_same_command(checkpoint: Path, begun_by: str, command: str) -> None:
    if begun_by != command:
        begun = f"it was begun by `{begun_by:.100}`"
        raise file_error(checkpoint, f"{begun}; repeat that to resume, or choose another --out")


class TrainingRun:
    """`effort` scales the number of rollouts in each generation."""

    def __init__(self, folder: Path, command: str, seed: int, effort: float) -> None:
        self.folder, self.seed, self.effort = folder, seed, effort
        self.path = folder / "checkpoint.json"
        self.saved = SearchCheckpoint(format=_KIND, version=CHECKPOINT_VERSION, command=command)
        if self.path.exists():
            self.saved = read_versioned(self.path, SearchCheckpoint, _KIND, CHECKPOINT_VERSION)
            self._check(command)
        self._save()

    def train(
        self, executor: Executor, curriculum: Sequence[CurriculumStep], report: ProgressCallback
    ) -> dict[str, Any]:
        """Do whatever is left of these curriculum steps. Returns what was made."""
        space = WeightsSearchSpace()
        plan = [(lesson, step) for lesson in curriculum for step in range(lesson.generations)]
        for number in range(len(self.saved.history), len(plan)):
            lesson, step = plan[number]
            pairs = {name: math.ceil(count * self.effort) for name, count in lesson.pairs.items()}
            rate = lesson.rate * (1.0 - 0.5 * step / lesson.generations)
            rng = np.random.default_rng([self.seed, _SEARCH, number])
            params, fitness = evolve(executor, space, self._params(), pairs, rate, rng)
            self.saved.genes[_GENES] = params.tolist()
            self.saved.history.append(Generation(lesson=lesson.name, fitness=fitness))
            self._export(space.weights(params))
            self._save()
            if step + 1 == lesson.generations or step % _PLOT_GENERATIONS == 0:
                curve = plot_curve(self.saved.history, "generation", "mean fitness of the rollouts")
                save_bytes(self.folder / "curve.png", curve)
            report(f"generation {number + 1}/{len(plan)}, {lesson.name}: fitness {fitness:.3f}")
        return {
            "weights": str(self.folder / "weights.json"),
            **space.weights(self._params()),
            "curve": str(self.folder / "curve.png"),
        }

    def _params(self) -> Params:
        return np.array(self.saved.genes.get(_GENES, [0.0] * len(WEIGHTS)))

    def _export(self, weights: dict[str, float]) -> None:
        file = _WeightsFile(format=_WEIGHTS_KIND, version=WEIGHTS_VERSION, weights=weights)
        save_bytes(self.folder / "weights.json", file.model_dump_json(indent=2).encode())

    def _check(self, command: str) -> None:
        check_same_command(self.path, self.saved.command, command)
        if len(self._params()) != len(WEIGHTS):
            raise file_error(self.path, "its genes do not fit this release; choose another --out")

    def _save(self) -> None:
        save_bytes(self.path, self.saved.model_dump_json().encode())
