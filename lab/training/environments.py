"""Resettable environments, each with a fitness.

An environment is named by a shipped gauntlet, or is `duel` or `episode`.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Protocol

from jetfall.bots.state import BotState
from jetfall.lab.duels import Combatant, Duel, DuelJob
from jetfall.lab.gauntlets.gauntlet import Gauntlet, passes
from jetfall.lab.gauntlets.scene import load_scene
from jetfall.lab.gauntlets.script import SUBJECT
from jetfall.lab.matches.run import without_time_limit
from jetfall.lab.training.episodes import episodes
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.tuning_vars import make_tuning

DUEL, EPISODE = "duel", "episode"
_DUEL_TICKS = 625
_KILL_REWARD = 0.3  # beside the damage, in units of health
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


class DuelEnvironment:
    """Against the scripted brain, with a match's health and ammunition. Seeds alternate sides."""

    def __init__(
        self, seed: int, difficulty: str = "normal", tuning: Mapping[str, float] | None = None
    ) -> None:
        combatant = Combatant(difficulty=difficulty)
        self.duel = Duel(DuelJob(combatant, combatant, seed=seed))
        self.duel.world.tuning = make_tuning(without_time_limit(tuning))
        self.state, self.ticks = self.duel.crew.state, _DUEL_TICKS
        self.seats: tuple[int, ...] = (seed % 2,)
        self._parts = (self.state, self.duel.world, self.duel.duel_state)
        self._start = [bytes(part) for part in self._parts]

    def reset(self) -> None:
        for part, state in zip(self._parts, self._start, strict=True):
            part.load(state)

    def play(self, ticks: int) -> None:
        self.duel.run(ticks)

    def kill_lead(self) -> int:
        players, seat = self.duel.world.players, self.seats[0]
        return players[1 - seat].tally.deaths - players[seat].tally.deaths

    def fitness(self) -> float:
        players, seat = self.duel.world.players, self.seats[0]
        damage = players[seat].tally.damage - players[1 - seat].tally.damage
        return damage + _KILL_REWARD * self.kill_lead()

    def first_kill(self, limit_s: float) -> int:
        """1 if the other dies first, -1 if the learner does, and 0 if both do or neither does."""
        players = self.duel.world.players
        for _ in range(ticks_in(limit_s)):
            self.play(1)
            if players[0].tally.deaths or players[1].tally.deaths:
                break
        return self.kill_lead()


def environments(name: str, seed: int, apply: Equip) -> Iterator[Environment]:
    """An endless run of starts, from this seed up. `apply` readies any play that leads to them."""
    if name == EPISODE:
        return episodes(seed, apply)
    if name == DUEL:
        return map(DuelEnvironment, count(seed))
    gauntlet = Gauntlet(load_scene(name))
    return (GauntletEnvironment(gauntlet, each) for each in count(seed))
