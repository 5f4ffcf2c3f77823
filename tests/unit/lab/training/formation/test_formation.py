import numpy as np
import pytest

from jetfall.bots.policy.registry import load_policies
from jetfall.bots.policy.spaces import PolicyKind
from jetfall.bots.policy.weights_file import layers_of, load_policy
from jetfall.bots.wingman.actions import MOVE_NAMES, MOVES
from jetfall.lab.training.formation.environment import FormationEnvironment


def shipped_moves(observations):
    policy = load_policies("wingman").wingman
    values = observations[:, : policy.widths[0]]
    for number, (weights, biases) in enumerate(layers_of(policy)):
        values = (np.maximum(values, 0) if number else values) @ weights + biases
    return values[:, :MOVES].argmax(1)


def test_on_an_unseen_map_the_reward_pays_the_shipped_policy_and_not_a_bot_that_stands():
    environment = FormationEnvironment(seed=7, matches=1)

    def mean_reward(choose):
        observations, rewards = environment.reset(), []
        for _ in range(400):
            moves = np.broadcast_to(choose(observations), len(observations))
            observations, reward, *_ = environment.step(np.stack([moves, 0 * moves], 1))
            rewards.append(reward)
        return np.mean(rewards)

    assert (
        mean_reward(shipped_moves)
        > 0.008
        > 0
        > mean_reward(lambda _: MOVE_NAMES.index("run_no_key"))
    )


@pytest.mark.training
def test_training_makes_a_formation_policy(tmp_path):
    from jetfall.lab.training.policy_run import PolicyJob, train_policy  # it needs PyTorch

    made = train_policy(lambda line: None, PolicyJob("wingman", tmp_path, seed=1, effort=0.002))
    assert (
        load_policy(tmp_path / "wingman.json").kind == PolicyKind.FORMATION
        and made["wingman_curve"]
    )
