"""Recording what the scripted brain chooses, and fitting a net to it.

After the first round the net plays and the script only labels, so the net also learns the states
that its own mistakes lead to.
"""

import warnings
from typing import NamedTuple

import numpy as np

from jetfall.bots.brains import Nets, give_brain
from jetfall.bots.gaits import HELM_TICKS
from jetfall.bots.mind import Bot
from jetfall.bots.net_file import Array, layers_of
from jetfall.bots.net_mind import CLONED_HEADS, HIDDEN, SENSE_LIMIT, SENSES, Head, Net, Sense
from jetfall.bots.temper import PERSONAS, persona_for
from jetfall.bots.wings import weights_from
from jetfall.lab.training.genes import WIRES
from jetfall.lab.training.trials import Trial, trials
from jetfall.shared.squad import WEIGHTS, Side, Stance

_FITTED = HIDDEN - len(WIRES)  # units of each hidden layer
_VARIED_SHARE = 0.6  # of runs, which have another persona, side, stance and weights
_QUIET_ROWS_KEPT = 6  # one in so many rows with no target
_STATION_SCALE = 4.0  # an error of station counts this much more, so that it is under a metre
_EPOCHS = 25
_BATCH_ROWS = 256


class RecordJob(NamedTuple):
    trial: str
    seed: int
    runs: int
    net: Net | None  # that plays, or None for the script


def record(job: RecordJob) -> Array:
    """One row for each decision: the senses, and then what the script chose."""
    chance, rows = np.random.default_rng(job.seed), []
    for _, trial in zip(
        range(job.runs), trials(job.trial, job.seed, lambda *_: None), strict=False
    ):
        trial.rewind()
        bot = trial.minds.bots[trial.seats[0]]
        give_brain(trial.minds, trial.seats[0], Nets(job.net, job.net))
        if chance.random() < _VARIED_SHARE:
            _vary(bot, chance)
        rows.append(_decisions(trial, bot))
    table = np.concatenate(rows)
    kept = (table[:, Sense.TARGET] > 0) | (np.arange(len(table)) % _QUIET_ROWS_KEPT == 0)
    return np.asarray(table[kept])


def _vary(bot: Bot, chance: np.random.Generator) -> None:
    bot.persona = persona_for(PERSONAS[chance.integers(len(PERSONAS))])
    bot.wing.side, bot.wing.stance = (
        int(chance.integers(len(Side))),
        int(chance.integers(len(Stance))),
    )
    drawn = {each.name: chance.triangular(each.low, each.default, each.high) for each in WEIGHTS}
    bot.wing.weights = weights_from(drawn)


def _decisions(trial: Trial, bot: Bot) -> Array:
    bot.advice.studied = True
    senses, taught = bot.advice.senses.as_numpy()["values"], bot.advice.taught.as_numpy()["values"]
    rows = np.zeros((trial.ticks // HELM_TICKS, SENSES + CLONED_HEADS), np.float32)
    for row in rows:
        trial.play(HELM_TICKS)
        row[:SENSES], row[SENSES:] = senses[:SENSES], taught[:CLONED_HEADS]
    idle = rows[:, Sense.TARGET] == 0  # then the script keeps its weapon, and holds its fire
    rows[idle, SENSES + Head.IMPULSE : SENSES + Head.FIRE] = rows[
        idle, Sense.IMPULSE_HELD : Sense.GRENADE_HELD + 1
    ]
    rows[idle, SENSES + Head.FIRE] = -1.0
    return rows


def fit_clone(table: Array, seed: int) -> tuple[Net, float]:
    """The net, and the share of the script's variance that it explains."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    scales = np.where(np.arange(CLONED_HEADS) <= Head.STATION_OUT, _STATION_SCALE, 1.0)
    senses, taught = table[:, :SENSES], (table[:, SENSES:] * scales).astype(np.float32)
    model = MLPRegressor(
        hidden_layer_sizes=(_FITTED, _FITTED),
        batch_size=min(_BATCH_ROWS, len(table)),
        learning_rate_init=0.002,
        max_iter=_EPOCHS,
        random_state=seed % 2**32,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the epochs are a budget
        # It answers Ctrl-C with a warning and a half-fitted net.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            model.fit(senses, taught)
        except UserWarning:
            raise KeyboardInterrupt from None
    net = _wired_net()
    for (weights, biases), fitted, offsets in zip(
        layers_of(net), model.coefs_, model.intercepts_, strict=True
    ):
        scale = scales if len(offsets) == CLONED_HEADS else 1.0
        weights[: len(fitted), : len(offsets)], biases[: len(offsets)] = (
            fitted / scale,
            offsets / scale,
        )
    return net, float(model.score(senses, taught))


def _wired_net() -> Net:
    """Its last hidden units each carry one sense unchanged, raised so as never to be cut off."""
    net = Net()
    (first, first_biases), (second, _), _ = layers_of(net)
    for unit, sense in enumerate(WIRES, _FITTED):
        first[sense, unit], first_biases[unit], second[unit, unit] = 1.0, SENSE_LIMIT, 1.0
    return net
