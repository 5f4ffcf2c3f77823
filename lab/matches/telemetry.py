"""A match as rows: every bot ten times a second, each death, and how each carry ended."""

from collections.abc import Callable
from typing import Any

from jetfall.bots.enums import Engagement
from jetfall.bots.state import bot_at
from jetfall.lab.matches.stats import CARRY_ENDINGS, FlagCarry, MatchStats
from jetfall.server.core.match.game import Game
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.weapons.definitions import CAUSE_NAMES

Row = dict[str, Any]
FORMAT_VERSION = 1
_SAMPLES_PER_S = 10


class Telemetry:
    def __init__(self, game: Game, write: Callable[[Row], None]) -> None:
        self._game, self._world, self._write = game, game.match.world, write
        self._events_read = self._samples = self._carries_read = 0
        self.stats = MatchStats()  # for `play` to update
        name, seed = game.stage.game_map.name, game.settings.seed
        write({"kind": "match", "version": FORMAT_VERSION, "map": name, "seed": seed})

    @property
    def _time_s(self) -> float:
        return round(self._world.tick * TICK_S, 3)

    def after_tick(self) -> None:
        for event in events_since(self._world.events, self._events_read):
            if event.kind == EventKind.KILL:
                self._write_death(event)
        self._events_read = self._world.events.count
        for number in range(self._carries_read, self.stats.ended_count):
            carry = self.stats.ended[number % len(self.stats.ended)]
            self._write_carry(carry, CARRY_ENDINGS[carry.ending], carry.end_position)
        self._carries_read = self.stats.ended_count
        if self._time_s * _SAMPLES_PER_S >= self._samples:
            self._samples += 1
            for seat in sorted(self._game.crew.seats):
                if self._world.players[seat].pawn.alive:
                    self._write(self._sample(seat))

    def finish(self) -> None:
        for carry, flag in zip(self.stats.carries, self._world.match_state.flags, strict=True):
            if carry.active:
                self._write_carry(carry, "unfinished", flag.position)

    def _about(self, kind: str, seat: int, position: Vec3) -> Row:
        team, place = self._world.players[seat].team, [round(part, 1) for part in position]
        return {"kind": kind, "time_s": self._time_s, "seat": seat, "team": team, "position": place}

    def _sample(self, seat: int) -> Row:
        pawn, crew = self._world.players[seat].pawn, self._game.crew
        return {
            **self._about("bot", seat, pawn.body.position),
            "life": pawn.life,
            "speed": round(sum(part * part for part in pawn.body.velocity) ** 0.5, 1),
            "energy": round(pawn.body.energy, 1),
            "health": round(pawn.health, 2),
            **crew.describe(seat),
            "nerve": Engagement(bot_at(crew.state, seat).decision.combat.engagement).name.lower(),
        }

    def _write_death(self, event: Event) -> None:
        row = self._about("death", event.target, event.position)
        killer = {"killer": event.actor, "cause": CAUSE_NAMES[event.detail]}
        self._write(row | killer | self._game.crew.describe(event.target))

    def _write_carry(self, carry: FlagCarry, ending: str, position: Vec3) -> None:
        taken = {"taken_s": round(carry.taken_tick * TICK_S, 3), "from_stand": carry.from_stand}
        self._write(self._about("carry", carry.seat, position) | taken | {"ending": ending})
