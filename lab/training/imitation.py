"""Behaviour cloning with DAgger: records the scripted bot's choices, and fits a policy to them.

After the first round the policy plays and the script only labels, so the policy also learns the
states that its own mistakes lead to.
"""

import warnings
from typing import NamedTuple

import numpy as np

from jetfall.bots.orders import assign_policies
from jetfall.bots.policy.registry import PolicyPair
from jetfall.bots.policy.spaces import (
    CLONED_OUTPUTS,
    HIDDEN,
    OBSERVATION_LIMIT,
    OBSERVATIONS,
    Observation,
    Output,
    Policy,
)
from jetfall.bots.policy.weights_file import Float32Array, layers_of
from jetfall.bots.profiles import PERSONAS, persona_for
from jetfall.bots.state import Bot, bot_at
from jetfall.bots.timing import DECISION_TICKS
from jetfall.bots.wingman.weights import weights_from
from jetfall.lab.training.environments import Environment, environments
from jetfall.lab.training.parameters import PASS_THROUGH
from jetfall.shared.squad import WEIGHTS, Side, Stance

_FITTED = HIDDEN - len(PASS_THROUGH)  # units of each hidden layer
_VARIED_SHARE = 0.6  # of runs, which have another persona, side, stance and weights
_QUIET_ROWS_KEPT = 6  # one in so many rows with no target
_STATION_SCALE = 4.0  # an error of station counts this much more, so that it is under a metre
_EPOCHS = 25
_BATCH_ROWS = 256


class RecordJob(NamedTuple):
    environment: str
    seed: int
    runs: int
    policy: Policy | None  # that plays, or None for the script


def record(job: RecordJob) -> Float32Array:
    """One row for each decision: the observations, and then what the script chose."""
    rng, rows = np.random.default_rng(job.seed), []
    for _, environment in zip(
        range(job.runs), environments(job.environment, job.seed, lambda *_: None), strict=False
    ):
        environment.reset()
        bot = bot_at(environment.state, environment.seats[0])
        assign_policies(environment.state, environment.seats[0], PolicyPair(job.policy, job.policy))
        if rng.random() < _VARIED_SHARE:
            _vary(bot, rng)
        rows.append(_decisions(environment, bot))
    table = np.concatenate(rows)
    kept = (table[:, Observation.TARGET] > 0) | (np.arange(len(table)) % _QUIET_ROWS_KEPT == 0)
    return np.asarray(table[kept])


def _vary(bot: Bot, rng: np.random.Generator) -> None:
    bot.profile.persona = persona_for(PERSONAS[rng.integers(len(PERSONAS))])
    bot.wingman.side, bot.wingman.stance = (
        int(rng.integers(len(Side))),
        int(rng.integers(len(Stance))),
    )
    drawn = {each.name: rng.triangular(each.low, each.default, each.high) for each in WEIGHTS}
    bot.wingman.weights = weights_from(drawn)


def _decisions(environment: Environment, bot: Bot) -> Float32Array:
    bot.policy_state.is_recorded = True
    observations, labels = (
        bot.policy_state.observations.as_numpy()["values"],
        bot.policy_state.labels.as_numpy()["values"],
    )
    rows = np.zeros(
        (environment.ticks // DECISION_TICKS, OBSERVATIONS + CLONED_OUTPUTS), np.float32
    )
    for row in rows:
        environment.play(DECISION_TICKS)
        row[:OBSERVATIONS], row[OBSERVATIONS:] = (
            observations[:OBSERVATIONS],
            labels[:CLONED_OUTPUTS],
        )
    idle = rows[:, Observation.TARGET] == 0  # then the script keeps its weapon, and holds its fire
    rows[idle, OBSERVATIONS + Output.IMPULSE : OBSERVATIONS + Output.FIRE] = rows[
        idle, Observation.IMPULSE_HELD : Observation.GRENADE_HELD + 1
    ]
    rows[idle, OBSERVATIONS + Output.FIRE] = -1.0
    return rows


def fit_clone(table: Float32Array, seed: int) -> tuple[Policy, float]:
    """The policy, and the share of the script's variance that it explains."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    scales = np.where(np.arange(CLONED_OUTPUTS) <= Output.STATION_OUT, _STATION_SCALE, 1.0)
    observations, labels = (
        table[:, :OBSERVATIONS],
        (table[:, OBSERVATIONS:] * scales).astype(np.float32),
    )
    model = MLPRegressor(
        hidden_layer_sizes=(_FITTED, _FITTED),
        batch_size=min(_BATCH_ROWS, len(table)),
        learning_rate_init=0.002,
        max_iter=_EPOCHS,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the epochs are a budget
        # It answers Ctrl-C with a warning and a half-fitted policy.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            model.fit(observations, labels)
        except UserWarning:
            raise KeyboardInterrupt from None
    policy = _pass_through_policy()
    for (weights, biases), fitted, offsets in zip(
        layers_of(policy), model.coefs_, model.intercepts_, strict=True
    ):
        scale = scales if len(offsets) == CLONED_OUTPUTS else 1.0
        weights[: len(fitted), : len(offsets)], biases[: len(offsets)] = (
            fitted / scale,
            offsets / scale,
        )
    return policy, float(model.score(observations, labels))


def _pass_through_policy() -> Policy:
    """Its last hidden units each pass one observation through, biased so that ReLU keeps it."""
    policy = Policy()
    (first, first_biases), (second, _), _ = layers_of(policy)
    for unit, observation in enumerate(PASS_THROUGH, _FITTED):
        first[observation, unit], first_biases[unit], second[unit, unit] = (
            1.0,
            OBSERVATION_LIMIT,
            1.0,
        )
    return policy
