"""What the search moves: a vector of genes, each scaled so that a step of 1 is worth trying.

A few minutes of noisy fights cannot tune thousands of weights. So some hidden units carry a sense
straight through, and the search moves only the heads' biases and their weights on those units.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.bots.brains import Nets, give_brain
from jetfall.bots.mind import Minds
from jetfall.bots.net_file import layers_of
from jetfall.bots.net_mind import HIDDEN, SENSE_LIMIT, Head, Net, Sense
from jetfall.bots.wings import weights_from
from jetfall.shared.squad import WEIGHTS

Genes = NDArray[np.float64]

# The senses that are carried through, each with its usual value and spread.
WIRES = {
    Sense.HEIGHT: (0.2, 0.3),
    Sense.ENERGY: (0.5, 0.3),
    Sense.HEALTH: (0.7, 0.3),
    Sense.IMPULSE_HELD: (0.4, 0.5),
    Sense.CANNON_HELD: (0.3, 0.5),
    Sense.IMPULSE_RELOAD: (0.4, 0.45),
    Sense.GRENADE_RELOAD: (0.2, 0.35),
    Sense.TARGET: (0.5, 0.5),
    Sense.TARGET_NEARNESS: (0.35, 0.25),
    Sense.TARGET_HEIGHT: (0.4, 0.4),
    Sense.TARGET_CLIMB: (0.0, 0.5),
    Sense.TARGET_RISE: (0.0, 0.8),
    Sense.TARGET_RELOAD: (0.3, 0.45),
    Sense.LEADER_SPEED: (1.0, 0.6),
    Sense.THREAT_AHEAD: (0.0, 0.6),
    Sense.THREAT_OUT: (0.0, 0.6),
}
_BIAS = None
_AIM = (_BIAS, Sense.TARGET_NEARNESS, Sense.TARGET_HEIGHT, Sense.TARGET_CLIMB)
_CHOICE = (*_AIM[:3], Sense.IMPULSE_RELOAD, Sense.GRENADE_RELOAD, Sense.TARGET_RISE)
_STANCE = (_BIAS, Sense.TARGET, Sense.ENERGY)
# By head: the size of a step, and what the head may learn to heed.
_SHOOTING = {
    Head.IMPULSE: (0.22, (*_CHOICE, Sense.IMPULSE_HELD)),
    Head.CANNON: (0.22, (*_CHOICE, Sense.CANNON_HELD)),
    Head.GRENADE: (0.22, _CHOICE),
    Head.FIRE: (0.35, (*_AIM, Sense.CANNON_HELD)),
    Head.LEAD: (0.07, (*_AIM, Sense.CANNON_HELD, Sense.IMPULSE_HELD)),
    Head.LOFT: (0.15, (*_AIM, Sense.CANNON_HELD, Sense.IMPULSE_HELD)),
}
_MOVING = {
    Head.STATION_AHEAD: (0.12, (_BIAS, Sense.LEADER_SPEED, Sense.THREAT_AHEAD, Sense.TARGET)),
    Head.STATION_OUT: (0.1, (_BIAS, Sense.LEADER_SPEED, Sense.THREAT_OUT, Sense.TARGET)),
    Head.RANGE: (0.3, (_BIAS, Sense.HEALTH, Sense.TARGET_RELOAD, Sense.IMPULSE_RELOAD)),
    Head.CAUTION: (0.5, (_BIAS, Sense.TARGET_RELOAD, Sense.HEALTH)),
    Head.THRIFT: (0.4, (*_STANCE, Sense.TARGET_RELOAD)),
    Head.ALTITUDE: (0.4, (*_STANCE, Sense.TARGET_RELOAD, Sense.HEIGHT)),
    Head.HASTE: (0.5, _STANCE),
    Head.NERVE: (0.8, (_BIAS,)),
}
_GENES = [
    (head, sense, step)
    for head, (step, senses) in (_SHOOTING | _MOVING).items()
    for sense in senses
]
NET_GENES = len(_GENES)
SHOOTING_GENES = np.array([head in _SHOOTING for head, _, _ in _GENES])
_WEIGHT_STEP = 0.08  # of a weight's range


class NetGenome(NamedTuple):
    clone: Net

    def net(self, genes: Genes) -> Net:
        net = self.clone.clone()
        weights, biases = layers_of(net)[-1]
        units = {sense: unit for unit, sense in enumerate(WIRES, HIDDEN - len(WIRES))}
        for gene, (head, sense, step) in zip(genes, _GENES, strict=True):
            if sense is None:
                biases[head] += gene * step
            else:
                usual, spread = WIRES[sense]
                weights[units[sense], head] += gene * step / spread
                biases[head] -= gene * step / spread * (SENSE_LIMIT + usual)
        return net

    def equip(self, genes: Genes, minds: Minds, seats: tuple[int, ...]) -> None:
        net = self.net(genes)
        for seat in seats:
            give_brain(minds, seat, Nets(net, net))


class WeightsGenome:
    """The scripted wingman's five weights. Genes of zero are the defaults."""

    def weights(self, genes: Genes) -> dict[str, float]:
        moved = (
            (each, each.default + gene * _WEIGHT_STEP * (each.high - each.low))
            for each, gene in zip(WEIGHTS, genes, strict=True)
        )
        return {each.name: float(np.clip(value, each.low, each.high)) for each, value in moved}

    def equip(self, genes: Genes, minds: Minds, seats: tuple[int, ...]) -> None:
        for seat in seats:
            minds.bots[seat].wing.weights = weights_from(self.weights(genes))


Genome = NetGenome | WeightsGenome
