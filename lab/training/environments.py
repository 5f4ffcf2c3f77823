"""Resettable environments, each with a fitness.

An environment is named by a shipped gauntlet, or is `episode`.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Protocol

from jetfall.bots.state import BotState
from jetfall.lab.gauntlets.gauntlet import Gauntlet, passes
from jetfall.lab.gauntlets.scene import load_scene
from jetfall.lab.gauntlets.script import SUBJECT
from jetfall.lab.training.episodes import episodes

EPISODE = "episode"
_PASS_REWARD = 0.5
_ATTACKER_DAMAGE_REWARD = 0.5
_OWN_DAMAGE_COST = 0.5

Equip = Callable[[BotState, tuple[int, ...]], None]


class Environment(Protocol):
    state: BotState
    seats: tuple[int, ...]  # of the learners
    ticks: int

    def reset(self) -> None: ...
    def play(self, ticks: int) -> None: ...
    def fitness(self) -> float: ...


class GauntletEnvironment:
    def __init__(self, gauntlet: Gauntlet, seed: int) -> None:
        self.gauntlet, self.seed = gauntlet, seed
        self.state, self.ticks = self.gauntlet.state, self.gauntlet.script.ticks
        self.seats: tuple[int, ...] = (SUBJECT,)

    def reset(self) -> None:
        self.gauntlet.begin(self.seed)

    def play(self, ticks: int) -> None:
        self.gauntlet.play_until(self.gauntlet.world.tick + ticks)

    def fitness(self) -> float:
        stats, measures = self.gauntlet.stats, self.gauntlet.measures()
        return (
            stats.station_ticks / max(1, stats.ticks)
            + _ATTACKER_DAMAGE_REWARD * stats.attacker_damage
            - stats.leader_damage
            - _OWN_DAMAGE_COST * stats.damage_taken
            + _PASS_REWARD * passes(self.gauntlet.scene, measures)
        )


def environments(name: str, seed: int, apply: Equip) -> Iterator[Environment]:
    """An endless run of starts, from this seed up. `apply` readies any play that leads to them."""
    if name == EPISODE:
        return episodes(seed, apply)
    gauntlet = Gauntlet(load_scene(name))
    return (GauntletEnvironment(gauntlet, each) for each in count(seed))
