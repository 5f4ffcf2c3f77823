"""Trains one policy in a folder: imitation, and then PPO, with a checkpoint to resume from.

The worlds are not saved, so a resumed run begins new episodes. It learns as much as an unbroken
one, but not the same weights.
"""

import math
import pickle
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from jetfall.bots.agent.spaces import SENSE_NAMES
from jetfall.bots.policy.weights_file import SPACES, file_error, policy_text
from jetfall.lab.training.evolution import training_seed
from jetfall.lab.training.learning_curve import Generation, plot_curve
from jetfall.lab.training.ppo import Learner, Players
from jetfall.lab.training.recipes import RECIPES, Recipe
from jetfall.lab.training.run import ProgressCallback, check_same_command
from jetfall.lab.training.symmetry import tie_mirrored_weights
from jetfall.shared.errors import BadInputError
from jetfall.shared.util.files import check_version, errors_naming, save_bytes

CHECKPOINT_VERSION = 1
_CLONING_EPOCHS = 3
_CHECKPOINT_ROUNDS = 25
_FULL_RATE_SHARE = 0.3  # of the rounds; the rate and the entropy's weight then fall to zero


class PolicyJob(NamedTuple):
    name: str  # of a recipe
    folder: Path
    seed: int
    effort: float

    @property
    def command(self) -> str:
        return f"jetfall train --policy {self.name} --seed {self.seed} --effort {self.effort}"

    def path(self, suffix: str) -> Path:
        return self.folder / f"{self.name}{suffix}"


def check_job(job: PolicyJob) -> None:
    """Refuses to write over the work of another run."""
    if job.name not in RECIPES:
        raise BadInputError(f"the policy must be {', '.join(RECIPES)}, not {job.name!r:.40}")
    if _read_checkpoint(job) is None and job.path(".json").exists():
        raise file_error(job.path(".json"), "it is not from this run; choose another --out")


def train_policy(report: ProgressCallback, job: PolicyJob) -> dict[str, str]:
    """Do whatever is left. Returns the paths of what was made."""
    recipe, saved = RECIPES[job.name], _read_checkpoint(job)
    learner = _new_learner(recipe, job.seed)
    history = [Generation(**each) for each in saved["history"]] if saved else []
    rng = np.random.default_rng([job.seed, len(history)])
    learner.favour(recipe.first_logits)
    if saved:
        _restore(job, learner, saved)
    elif recipe.demonstrate:
        observations, actions = recipe.demonstrate(training_seed(rng), job.effort)
        fit = learner.imitate(observations, actions, _CLONING_EPOCHS)
        report(f"{job.name}: imitated {len(actions):,} decisions, and predicts {fit:.0%} of keys")
    _save(job, recipe, learner, history)
    plan = [each for each in recipe.phases for _ in range(math.ceil(each.rounds * job.effort))]
    players: Players | None = None
    for number in range(len(history), len(plan)):
        phase, left = plan[number], min(1.0, (1 - number / len(plan)) / (1 - _FULL_RATE_SHARE))
        if players is None or phase is not plan[number - 1]:
            players = phase.begin(training_seed(rng), job.effort)
        rate, entropy_weight = phase.settings.rate * left, phase.settings.entropy_weight * left
        settings = phase.settings._replace(rate=rate, entropy_weight=entropy_weight)
        history.append(Generation(lesson=phase.name, fitness=learner.improve(players, settings)))
        if len(history) % _CHECKPOINT_ROUNDS == 0 or len(history) == len(plan):
            _save(job, recipe, learner, history)
            reward = np.mean([each.fitness for each in history[-_CHECKPOINT_ROUNDS:]])
            report(f"{job.name}: round {len(history)}/{len(plan)}, {phase.name}: {reward:.4f}")
    save_bytes(job.path(".png"), plot_curve(history, "round", "mean reward of a step"))
    return {job.name: str(job.path(".json")), f"{job.name}_curve": str(job.path(".png"))}


def _new_learner(recipe: Recipe, seed: int) -> Learner:
    learner, names = Learner(recipe.inputs, recipe.head_sizes, seed % 2**63), SPACES[recipe.kind]
    if names.senses == SENSE_NAMES:  # whose names say which are to the left
        senses = [SENSE_NAMES[index] for index in recipe.inputs]
        tie_mirrored_weights(learner.layers, senses, names.heads)
    return learner


def _read_checkpoint(job: PolicyJob) -> dict[str, Any] | None:
    path = job.path(".checkpoint")
    if not path.exists():
        return None
    try:
        saved: dict[str, Any] = torch.load(path, weights_only=True)
        version, command = saved["version"], str(saved["command"])
    except (OSError, EOFError, LookupError, RuntimeError, TypeError, pickle.UnpicklingError):
        raise file_error(path, "it is not a sound checkpoint; choose another --out") from None
    with errors_naming(path):
        check_version(version, CHECKPOINT_VERSION)
    check_same_command(path, command, job.command)
    return saved


def _restore(job: PolicyJob, learner: Learner, saved: dict[str, Any]) -> None:
    try:
        learner.restore(saved["learner"])
    except (KeyError, RuntimeError, ValueError):
        cause = "its network does not fit this release; choose another --out"
        raise file_error(job.path(".checkpoint"), cause) from None


def _save(job: PolicyJob, recipe: Recipe, learner: Learner, history: list[Generation]) -> None:
    saved = {
        "version": CHECKPOINT_VERSION,
        "command": job.command,
        "history": [each.model_dump() for each in history],
        "learner": learner.state(),
    }
    data = BytesIO()
    torch.save(saved, data)
    save_bytes(job.path(".checkpoint"), data.getvalue())
    save_bytes(job.path(".json"), policy_text(learner.policy(recipe.kind), job.command).encode())
