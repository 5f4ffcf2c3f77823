"""Headless duels between tough bodies with endless ammunition, and their metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import entr

from jetfall.bots.enums import Controller
from jetfall.bots.manager import Crew
from jetfall.bots.policy.registry import load_brain
from jetfall.bots.profiles import persona_for, skill_for
from jetfall.bots.state import bot_at
from jetfall.lab.duels.arena import yard
from jetfall.lab.duels.loop import SIDES, DuelState, run_ticks
from jetfall.lab.duels.stats import DuelStats
from jetfall.lab.matches.run import without_time_limit
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.state import Loadout
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.world import new_world, seat_player

MAX_DURATION_S = 3600.0
TOUGHNESS = 10.0
_CONTROLLERS = {"chaser": Controller.EXTERNAL, "idle": Controller.IDLE}  # brains with no script
_ENDLESS_ROUNDS = 999
DUEL_WEAPONS = (Weapon.IMPULSE, Weapon.CANNON, Weapon.GRENADE)
_HULL = make_tuning().frames[Frame.STRIDER].health


@dataclass(frozen=True)
class Combatant:
    brain: str = "scripted"
    persona: str = "steady"
    difficulty: str = "normal"
    dodges: bool = True

    def __post_init__(self) -> None:
        if self.brain not in _CONTROLLERS:
            load_brain(self.brain)
        persona_for(self.persona)
        skill_for(self.difficulty)


@dataclass(frozen=True)
class DuelJob:
    bot: Combatant = field(default_factory=Combatant)
    opponent: Combatant = field(default_factory=lambda: Combatant("chaser"))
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
        for weapon in DUEL_WEAPONS:
            tuning.frames[Frame.STRIDER].ammo[weapon] = _ENDLESS_ROUNDS
        self.arena, self.world = stage.arena, new_world(stage.arena, tuning, job.seed)
        self.duel_state, self.crew = DuelState(), Crew(stage.nav, job.seed)
        for seat, combatant in enumerate((job.bot, job.opponent)):
            self._seat(seat, combatant)

    def _seat(self, seat: int, combatant: Combatant) -> None:
        seat_player(self.world, seat, seat)
        weapons = sum(1 << weapon for weapon in DUEL_WEAPONS)
        self.world.players[seat].loadout = Loadout(frame=Frame.STRIDER, weapons=weapons)
        self.crew.add(seat)
        if combatant.brain in _CONTROLLERS:
            self.crew.state.profiles.seats[seat].controller = _CONTROLLERS[combatant.brain]
        else:
            self.crew.set_brain(seat, load_brain(combatant.brain))
        bot = bot_at(self.crew.state, seat)
        bot.profile.duels, bot.profile.skill = True, skill_for(combatant.difficulty)
        bot.profile.persona = persona_for(combatant.persona)
        bot.profile.skill.dodges = combatant.dodges

    def run(self, ticks: int) -> None:
        crew, world, arena = self.crew, self.world, self.arena
        for batch in crew.tick_batches(world, arena, ticks):
            run_ticks(self.duel_state, crew.state, crew.nav.flow_fields, world, arena, batch)


def run_duel(job: DuelJob) -> bytes:
    """The bytes of its scorecards."""
    duel = Duel(job)
    duel.run(round(job.duration_s / TICK_S))
    return b"".join(bytes(stats) for stats in duel.duel_state.side_stats)


def summarise_duels(results: Sequence[bytes]) -> dict[str, Any]:
    """The bot's metrics over all the duels together. Damage is in bodies of normal toughness."""
    side_stats = np.frombuffer(b"".join(results), DuelStats().as_numpy().dtype).reshape(-1, SIDES)
    own, other = side_stats.T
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
