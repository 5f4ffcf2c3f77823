"""These need PyTorch, which is imported late so that the default run can do without it."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

from jetfall.bots.agent.spaces import HEAD_SIZES, MOVEMENT_HEADS, SENSE_NAMES
from jetfall.bots.policy.mlp import forward
from jetfall.bots.policy.spaces import Activations, PolicyKind
from jetfall.bots.policy.weights_file import SPACES, load_policy
from jetfall.shared.errors import BadInputError
from tests.support.commands import result_of, run_here
from tests.support.manual import ROOT

pytestmark = pytest.mark.training


def outputs_of(policy, observation):
    inputs, outputs = Activations(), Activations()
    inputs.values[: len(observation)] = observation
    forward(policy, inputs, outputs)
    return np.array(outputs.values[: policy.widths[3]])


class Guessing:
    """Episodes of one step, which pay for naming the sign of the first observation."""

    def __init__(self):
        self.rng, self.is_over = np.random.default_rng(1), np.zeros(512, bool)

    def observe(self):
        self.observations = self.rng.normal(size=(512, 2)).astype(np.float32)
        return self.observations

    def step(self, actions):
        paid = (actions[:, 1] == 2 * (self.observations[:, 0] > 0)) & ~self.is_over
        self.is_over = ~self.is_over
        return self.observe(), paid.astype(np.float32), self.is_over, np.zeros(512, bool), {}


def test_ppo_learns_and_the_compiled_policy_makes_the_choices_that_it_learnt():
    from jetfall.lab.training.ppo import Learner, Players, PpoSettings

    env, learner = Guessing(), Learner([0, 1], HEAD_SIZES[:MOVEMENT_HEADS], 1)
    players, settings = Players([env], [env.observe()]), PpoSettings(8, 0.01, batch_rows=512)
    rewards = [learner.improve(players, settings) for _ in range(20)]
    assert rewards[0] < 0.45 and rewards[-1] > 0.9
    policy = learner.policy(PolicyKind.PILOT)
    assert [outputs_of(policy, [sign, 0.0])[3:6].argmax() for sign in (-1.0, 1.0)] == [0, 2]


def test_an_episode_that_is_cut_short_keeps_its_value_and_one_that_ends_does_not():
    import torch

    from jetfall.lab.training.ppo import Experience, estimate_advantages

    played = Experience(*[None] * 7)._replace(
        values=torch.tensor([[0.0, 0.0], [0.0, 0.0], [8.0, 8.0], [50.0, 50.0]]),
        rewards=torch.tensor([[1.0, 1.0], [2.0, 2.0], [0.0, 0.0]]),
        terminated=torch.tensor([[False, False], [True, False], [False, False]]),
        is_reset=torch.tensor([[False, False], [False, False], [True, True]]),
    )
    assert estimate_advantages(played, 0.5, 1.0).tolist() == [[2, 4], [2, 6], [0, 0]]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, result_of("train", "--out", folder, "--effort=0.002", "--workers=1")


@pytest.mark.parametrize("name", ["pilot", "duellist"])
def test_one_command_makes_policies_that_play_and_are_symmetric(trained, name):
    path = trained[1][name]
    assert result_of("train", "duels", "--runs=2", "--brain", path)["duels"] == 2
    policy = load_policy(trained[0] / f"{name}.json")
    senses = [SENSE_NAMES[index] for index in policy.inputs[: policy.widths[0]]]
    heads = SPACES[PolicyKind(policy.kind)].heads
    drifting = (
        outputs_of(policy, [side * (sense == "velocity_left") for sense in senses])
        for side in (1.0, -1.0)
    )
    left, right = (dict(zip(heads, outputs, strict=True)) for outputs in drifting)
    assert left["right_left"] == pytest.approx(right["right_right"], abs=1e-4)
    assert left["right_left"] != pytest.approx(left["right_right"], abs=1e-4)


def test_an_interrupted_run_resumes_from_its_checkpoint(tmp_path, monkeypatch):
    from jetfall.lab.training import policy_run

    def interrupt(line):
        if "round 2/" in line:
            raise KeyboardInterrupt

    monkeypatch.setattr(policy_run, "_CHECKPOINT_ROUNDS", 1)
    job, lines = policy_run.PolicyJob("duellist", tmp_path, 1, 0.02), []
    with pytest.raises(KeyboardInterrupt):
        policy_run.train_policy(interrupt, job)
    before = (tmp_path / "duellist.json").read_text()
    with pytest.raises(KeyboardInterrupt):
        policy_run.train_policy(lambda line: interrupt(lines.append(line) or "round 2/"), job)
    assert len(lines) == 1 and "round 3/" in lines[0]
    first, second = (
        np.array(json.loads(text)["layers"][1]["weights"])
        for text in (before, (tmp_path / "duellist.json").read_text())
    )
    assert 0.95 < np.corrcoef(first, second)[0, 1] < 1


def test_the_work_of_another_run_is_not_written_over(trained, tmp_path):
    from jetfall.lab.training.policy_run import PolicyJob, check_job

    assert "begun by `jetfall train" in run_here("train", "--out", trained[0], "--seed=2")[2]
    assert "policy must be" in run_here("train", "--out", tmp_path, "--policy=cook")[2]
    for name, cause in (("pilot.json", "not from this run"), ("pilot.checkpoint", "not a sound")):
        (tmp_path / name).write_text("{}")
        with pytest.raises(BadInputError, match=cause):
            check_job(PolicyJob("pilot", tmp_path, 1, 1.0))


def test_the_example_learns_to_cross_with_an_outside_library(tmp_path):
    example = ROOT / "examples" / "learn_cross.py"
    done = subprocess.run(
        [sys.executable, example], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    before_m, after_m = map(int, re.findall(r"(-?\d+) m of progress", done.stdout))
    assert before_m < 100 and after_m > 500 and (tmp_path / "cross.jfr").exists()
    assert len(example.read_text().splitlines()) <= 40
