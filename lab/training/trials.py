"""Trials: starts that can be played again and again, each with a fitness.

A trial is named by a shipped gauntlet, or is `duel` or `sortie`.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Protocol

from jetfall.bots.mind import Minds
from jetfall.lab.duels import Duel, DuelJob, Fighter
from jetfall.lab.gauntlets.gauntlet import Gauntlet, passes
from jetfall.lab.gauntlets.scene import load_scene
from jetfall.lab.gauntlets.script import SUBJECT
from jetfall.lab.training.sorties import sorties
from jetfall.shared.sim.knobs import make_tuning
from jetfall.shared.sim.tuning import ticks_in

DUEL, SORTIE = "duel", "sortie"
_DUEL_TICKS = 625
_KILL_WORTH = 0.3  # beside the harm, in units of health
_PASS_WORTH = 0.5
_ATTACKER_HARM_WORTH = 0.5
_OWN_HARM_PRICE = 0.5

Equip = Callable[[Minds, tuple[int, ...]], None]


class Trial(Protocol):
    minds: Minds
    seats: tuple[int, ...]  # of the learners
    ticks: int

    def rewind(self) -> None: ...
    def play(self, ticks: int) -> None: ...
    def fitness(self) -> float: ...


class GauntletTrial:
    def __init__(self, gauntlet: Gauntlet, seed: int) -> None:
        self.gauntlet, self.seed = gauntlet, seed
        self.minds, self.ticks = self.gauntlet.minds, self.gauntlet.script.ticks
        self.seats: tuple[int, ...] = (SUBJECT,)

    def rewind(self) -> None:
        self.gauntlet.begin(self.seed)

    def play(self, ticks: int) -> None:
        self.gauntlet.play_until(self.gauntlet.world.tick + ticks)

    def fitness(self) -> float:
        score, measures = self.gauntlet.score, self.gauntlet.measures()
        return (
            score.station_ticks / max(1, score.ticks)
            + _ATTACKER_HARM_WORTH * score.attacker_damage
            - score.leader_damage
            - _OWN_HARM_PRICE * score.damage_taken
            + _PASS_WORTH * passes(self.gauntlet.scene, measures)
        )


class DuelTrial:
    """Against the scripted brain, with a match's health and ammunition. Seeds alternate sides."""

    def __init__(self, seed: int, difficulty: str = "normal") -> None:
        fighter = Fighter(difficulty=difficulty)
        self.duel = Duel(DuelJob(fighter, fighter, seed=seed))
        self.duel.world.tuning = make_tuning()
        self.minds, self.ticks = self.duel.crew.minds, _DUEL_TICKS
        self.seats: tuple[int, ...] = (seed % 2,)
        self._parts = (self.minds, self.duel.world, self.duel.bout)
        self._start = [bytes(part) for part in self._parts]

    def rewind(self) -> None:
        for part, state in zip(self._parts, self._start, strict=True):
            part.load(state)

    def play(self, ticks: int) -> None:
        self.duel.run(ticks)

    def kill_lead(self) -> int:
        players, seat = self.duel.world.players, self.seats[0]
        return players[1 - seat].tally.deaths - players[seat].tally.deaths

    def fitness(self) -> float:
        players, seat = self.duel.world.players, self.seats[0]
        harm = players[seat].tally.damage - players[1 - seat].tally.damage
        return harm + _KILL_WORTH * self.kill_lead()

    def first_kill(self, limit_s: float) -> int:
        """1 if the other dies first, -1 if the learner does, and 0 if both do or neither does."""
        players = self.duel.world.players
        for _ in range(ticks_in(limit_s)):
            self.play(1)
            if players[0].tally.deaths or players[1].tally.deaths:
                break
        return self.kill_lead()


def trials(name: str, seed: int, equip: Equip) -> Iterator[Trial]:
    """An endless run of starts, from this seed up. `equip` readies any play that leads to them."""
    if name == SORTIE:
        return sorties(seed, equip)
    if name == DUEL:
        return map(DuelTrial, count(seed))
    gauntlet = Gauntlet(load_scene(name))
    return (GauntletTrial(gauntlet, each) for each in count(seed))
