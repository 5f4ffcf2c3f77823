"""Headless duels between tough bodies with endless ammunition, and their figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import entr

from jetfall.bots.brains import give_brain, load_brain
from jetfall.bots.crew import Crew
from jetfall.bots.temper import persona_for, skill_for
from jetfall.lab.bout import SIDES, Bout, Brain, fight
from jetfall.lab.matches import without_time_limit
from jetfall.lab.scorecard import Scorecard
from jetfall.lab.yard import yard
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.codes import Frame, Weapon
from jetfall.shared.sim.knobs import make_tuning
from jetfall.shared.sim.state import Loadout
from jetfall.shared.sim.worlds import new_world, seat_player

MAX_DURATION_S = 3600.0
TOUGHNESS = 10.0
BRAINS = tuple(brain.name.lower() for brain in Brain)
_ENDLESS_ROUNDS = 999
_WEAPONS = (Weapon.IMPULSE, Weapon.CANNON, Weapon.GRENADE)
_HULL = make_tuning().frames[Frame.STRIDER].health


@dataclass(frozen=True)
class Fighter:
    brain: str = "scripted"
    persona: str = "steady"
    difficulty: str = "normal"
    dodges: bool = True

    def __post_init__(self) -> None:
        if self.brain not in BRAINS:
            load_brain(self.brain)
        persona_for(self.persona)
        skill_for(self.difficulty)


@dataclass(frozen=True)
class DuelJob:
    bot: Fighter = field(default_factory=Fighter)
    opponent: Fighter = field(default_factory=lambda: Fighter("chaser"))
    duration_s: float = 60.0
    seed: int = 1
    tuning: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= self.duration_s <= MAX_DURATION_S:
            limit = f"from 1 to {MAX_DURATION_S:g} s"
            raise BadInputError(f"the duration must be {limit}, not {self.duration_s:g}")


class Duel:
    """Two Striders in the yard, about to spawn. The bot has seat 0 and its opponent seat 1."""

    def __init__(self, job: DuelJob) -> None:
        tuning, stage = make_tuning(without_time_limit(job.tuning)), yard()
        tuning.frames[Frame.STRIDER].health *= TOUGHNESS
        for weapon in _WEAPONS:
            tuning.frames[Frame.STRIDER].ammo[weapon] = _ENDLESS_ROUNDS
        self.arena, self.world = stage.arena, new_world(stage.arena, tuning, job.seed)
        self.bout, self.crew = Bout(), Crew(stage.atlas, job.seed)
        for seat, fighter in enumerate((job.bot, job.opponent)):
            self._seat(seat, fighter)

    def _seat(self, seat: int, fighter: Fighter) -> None:
        seat_player(self.world, seat, seat)
        weapons = sum(1 << weapon for weapon in _WEAPONS)
        self.world.players[seat].loadout = Loadout(frame=Frame.STRIDER, weapons=weapons)
        self.crew.add(seat)
        if fighter.brain in BRAINS:
            self.bout.brains[seat] = Brain[fighter.brain.upper()]
        else:
            give_brain(self.crew.minds, seat, load_brain(fighter.brain))
        bot = self.crew.minds.bots[seat]
        bot.duels, bot.skill = True, skill_for(fighter.difficulty)
        bot.persona = persona_for(fighter.persona)
        bot.skill.dodges = fighter.dodges

    def run(self, ticks: int) -> None:
        fight(self.bout, self.crew.minds, self.crew.atlas.chart, self.world, self.arena, ticks)


def run_duel(job: DuelJob) -> bytes:
    """The bytes of its scorecards."""
    duel = Duel(job)
    duel.run(round(job.duration_s / TICK_S))
    return b"".join(bytes(card) for card in duel.bout.cards)


def summarise_duels(results: Sequence[bytes]) -> dict[str, Any]:
    """The bot's figures over all the duels together. Damage is in bodies of normal toughness."""
    cards = np.frombuffer(b"".join(results), Scorecard().as_numpy().dtype).reshape(-1, SIDES)
    own, other = cards.T
    ticks = int(own["ticks"].sum())
    minutes, intervals = ticks * TICK_S / 60.0, own["intervals"].sum(axis=0)
    shares = ("jetting", "tailing", "circling", "near_wall")
    return {
        "duels": len(results),
        **{f"{name}_share": int(own[f"{name}_ticks"].sum()) / ticks for name in shares},
        "chased_share": int(other["tailing_ticks"].sum()) / ticks,
        "speed": float(own["speed_sum"].sum()) / ticks,
        "dealt_per_min": float(other["taken"].sum()) / _HULL / minutes,
        "taken_per_min": float(own["taken"].sum()) / _HULL / minutes,
        "impulse_taken_per_min": float(own["taken"][:, Weapon.IMPULSE].sum()) / _HULL / minutes,
        "wall_bumps_per_min": int(own["wall_bumps"].sum()) / minutes,
        "escape_violations": int(own["escape_violations"].sum()),
        "reversals_per_min": int(intervals.sum()) / minutes,
        "reversal_entropy_bits": _entropy_bits(intervals),
    }


def _entropy_bits(counts: np.ndarray) -> float | None:
    return float(entr(counts / counts.sum()).sum() / np.log(2)) if counts.any() else None
