"""Behaviour cloning and proximal policy optimisation (PPO) of one small network, in PyTorch.

The policy and the value function share their hidden layers. Logits are kept with the batch as
their last axis, where a softmax over a few choices is many times faster on a CPU.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from jetfall.bots.policy.spaces import MAX_HIDDEN, Policy, PolicyKind
from jetfall.bots.policy.weights_file import layers_of, new_policy

_LOGIT_LIMIT = 30.0  # so that no exponential overflows
_CLIP = 0.2
_RARE_CHOICE_WEIGHT = 0.15  # beside the entropy
_LARGEST_GRADIENT = 1.0
_CLONING_ROWS = 1024
_CLONING_RATE = 0.004
_SMOOTHING = 0.01  # of labels, so that PPO still tries what the script never does
_DIGITS = 4  # of a saved weight, after the point


class VectorSteps(Protocol):
    """Gymnasium's vector API, in which the step after an episode's end begins the next."""

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Any]: ...


class PpoSettings(NamedTuple):
    steps: int = 64  # of each agent, between updates
    rate: float = 0.001
    entropy_weight: float = 0.002
    discount: float = 0.99
    trace_decay: float = 0.9  # the lambda of generalised advantage estimation
    value_weight: float = 0.5
    epochs: int = 1
    batch_rows: int = 4096
    rare_choices: tuple[int, ...] = ()  # logits that entropy alone would not keep from dying out


class Experience(NamedTuple):
    """Each is by step and then by agent. Those of states have one step more."""

    observations: Tensor
    values: Tensor
    choices: Tensor  # as indexes of the logits
    log_probabilities: Tensor
    rewards: Tensor
    terminated: Tensor
    is_reset: Tensor  # the step only began an episode


class Players:
    """Environments that are stepped side by side, and the observations that they last gave."""

    def __init__(self, envs: Sequence[VectorSteps], observations: Sequence[NDArray[Any]]) -> None:
        self.envs, self.observations = envs, np.concatenate(observations)
        self.splits = np.cumsum([len(each) for each in observations])[:-1]
        self.has_ended = np.zeros(len(self.observations), bool)

    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Returns the rewards, and which episodes terminated."""
        parts = zip(self.envs, np.split(actions, self.splits), strict=True)
        results = list(zip(*(env.step(part)[:4] for env, part in parts), strict=True))
        self.observations, rewards, terminated, truncated = map(np.concatenate, results)
        self.has_ended = terminated | truncated
        return rewards, terminated


class Learner:
    """`inputs` indexes the observations that it reads. `head_sizes` counts each head's choices."""

    def __init__(self, inputs: Sequence[int], head_sizes: Sequence[int], seed: int) -> None:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        torch.manual_seed(seed)
        self.inputs, sizes = list(inputs), torch.tensor(head_sizes)
        self._head_of = torch.repeat_interleave(sizes)
        self._firsts = (sizes.cumsum(0) - sizes)[:, None]
        self._lasts = self._firsts + sizes[:, None] - 1
        self._sums = (torch.arange(len(sizes))[:, None] == self._head_of).float()
        self._running_sums = (self._sums.T @ self._sums).tril()
        self.layers = nn.ModuleList(
            nn.Linear(*shape)
            for shape in (
                (len(inputs), MAX_HIDDEN),
                (MAX_HIDDEN, MAX_HIDDEN),
                (MAX_HIDDEN, len(self._head_of) + 1),  # the last output is the value
            )
        )
        weights = list(self.layers.parameters())
        hidden, rest = weights[0:4:2], weights[1:4:2] + weights[4:]
        self.optimisers = (
            torch.optim.Muon(
                hidden, weight_decay=0.0, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.Adam(rest, fused=True),
        )

    def favour(self, logits: Mapping[int, float]) -> None:
        """Make some choices more or less likely, before any learning."""
        for choice, logit in logits.items():
            self.layers[-1].get_parameter("bias").data[choice] = logit

    def _forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The log probability of each choice of each head, and the value."""
        first, second, last = self.layers
        hidden = second(first(observations).relu_()).relu_()
        outputs = torch.addmm(last.bias[:, None], last.weight, hidden.T)
        logits = outputs[:-1].clamp(-_LOGIT_LIMIT, _LOGIT_LIMIT)
        return logits - self._sums.T @ (self._sums @ logits.exp()).log(), outputs[-1]

    def _descend(self, loss: Tensor, rate: float) -> None:
        self.layers.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.layers.parameters(), _LARGEST_GRADIENT)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()

    def _read(self, observations: NDArray[np.float32]) -> Tensor:
        return torch.from_numpy(observations.take(self.inputs, axis=1))

    def imitate(self, observations: NDArray[Any], actions: NDArray[Any], epochs: int) -> float:
        """Returns the share of the heads' choices that it predicts."""
        inputs = self._read(observations)
        choices = torch.from_numpy(actions[:, : len(self._firsts)]).T + self._firsts
        batches = [
            rows for _ in range(epochs) for rows in torch.randperm(len(inputs)).split(_CLONING_ROWS)
        ]
        for number, rows in enumerate(batches):
            logs = self._forward(inputs[rows])[0]
            loss = -logs.gather(0, choices[:, rows]).sum(0).mean() - _SMOOTHING * logs.mean()
            self._descend(loss, _CLONING_RATE * (1.0 - number / len(batches)))
        with torch.no_grad():
            return float((self._forward(inputs)[0].gather(0, choices).exp() > 0.5).float().mean())

    def _play(self, players: Players, steps: int) -> Experience:
        rows: list[tuple[Tensor, ...]] = []
        for _ in range(steps):
            inputs, is_reset = self._read(players.observations), players.has_ended
            logs, values = self._forward(inputs)
            draws = torch.rand(len(self._firsts), len(inputs))[self._head_of]
            passed = self._sums @ (self._running_sums @ logs.exp() < draws).float()
            choices = torch.minimum(self._firsts + passed.long(), self._lasts)
            outcome = players.step((choices - self._firsts).T.contiguous().numpy())
            chosen = logs.gather(0, choices).sum(0)
            arrays = map(torch.from_numpy, (*outcome, is_reset))
            rows.append((inputs, values, choices.T, chosen, *arrays))
        played = Experience(*map(torch.stack, zip(*rows, strict=True)))
        last_values = self._forward(self._read(players.observations))[1]
        return played._replace(values=torch.cat([played.values, last_values[None]]))

    def improve(self, players: Players, settings: PpoSettings) -> float:
        """One round of play and of updates. Returns the mean reward of a step."""
        with torch.no_grad():
            played = self._play(players, settings.steps)
        advantages = estimate_advantages(played, settings.discount, settings.trace_decay)
        returns = (advantages + played.values[:-1]).flatten()
        kept = (~played.is_reset).flatten().nonzero()[:, 0]
        advantages = advantages.flatten()
        advantages = (advantages - advantages[kept].mean()) / (advantages[kept].std() + 1e-8)
        inputs, choices = played.observations.flatten(0, 1), played.choices.flatten(0, 1)
        before, batches = played.log_probabilities.flatten(), len(kept) / settings.batch_rows
        for _ in range(settings.epochs):
            for rows in kept[torch.randperm(len(kept))].tensor_split(max(1, round(batches))):
                logs, values = self._forward(inputs.index_select(0, rows))
                ratio = (logs.gather(0, choices[rows].T).sum(0) - before[rows]).exp()
                gains = advantages[rows]
                gain = torch.minimum(ratio * gains, ratio.clamp(1 - _CLIP, 1 + _CLIP) * gains)
                entropy = -(logs.exp() * logs).sum(0).mean()
                for choice in settings.rare_choices:
                    entropy = entropy + _RARE_CHOICE_WEIGHT * logs[choice].mean()
                error = (values - returns[rows]).square().mean()
                loss = settings.value_weight * error - settings.entropy_weight * entropy
                self._descend(loss - gain.mean(), settings.rate)
        return float(played.rewards.flatten()[kept].mean())

    def policy(self, kind: PolicyKind) -> Policy:
        """For play, which takes each head's likeliest choice and needs no value."""
        policy = new_policy(kind, self.inputs, (MAX_HIDDEN, MAX_HIDDEN))
        for (weights, biases), layer in zip(layers_of(policy), self.layers, strict=True):
            weights[:] = layer.weight.detach().numpy().T[:, : len(biases)].round(_DIGITS)
            biases[:] = layer.bias.detach().numpy()[: len(biases)].round(_DIGITS)
        return policy

    def state(self) -> list[Any]:
        return [part.state_dict() for part in (self.layers, *self.optimisers)]

    def restore(self, state: list[Any]) -> None:
        for part, saved in zip((self.layers, *self.optimisers), state, strict=True):
            part.load_state_dict(saved)


def estimate_advantages(played: Experience, discount: float, trace_decay: float) -> Tensor:
    """An episode that was cut short is worth the value of its last state."""
    onward = played.values[1:] * ~played.terminated
    advantages = (played.rewards + discount * onward - played.values[:-1]) * ~played.is_reset
    carried = discount * trace_decay * ~played.is_reset
    for step in reversed(range(len(advantages) - 1)):
        advantages[step] += carried[step] * advantages[step + 1]
    return advantages
