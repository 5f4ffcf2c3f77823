"""The simulation's events as plugins get them."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from jetfall.server.plugins.players import TEAMS, PlayerDirectory, PlayerHandle, TeamName
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TICK_S
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.state import Event, World
from jetfall.shared.sim.tuning import MAX_AIR_TICKS
from jetfall.shared.sim.weapons.definitions import CAUSE_NAMES

FlagAction = Literal["taken", "dropped", "returned", "captured"]
_FLAG_ACTIONS: dict[int, FlagAction] = {
    EventKind.FLAG_TAKEN: "taken",
    EventKind.FLAG_DROPPED: "dropped",
    EventKind.FLAG_RETURNED: "returned",
    EventKind.FLAG_CAPTURED: "captured",
}
_HOOK_BY_KIND: dict[int, str] = {
    EventKind.SPAWN: "on_spawn",
    EventKind.HIT: "on_damage",
    EventKind.KILL: "on_kill",
    **dict.fromkeys(_FLAG_ACTIONS, "on_flag"),
}


@dataclass(frozen=True)
class DamageEvent:
    attacker: PlayerHandle  # the victim, after a fall or a blast of their own
    victim: PlayerHandle
    is_enemy: bool
    weapon: str  # or "impact"
    distance_m: float  # between the two, now
    air_time_s: float  # since the victim was last on the ground
    amount: float  # a share of the victim's full health


@dataclass(frozen=True)
class KillEvent:
    killer: PlayerHandle  # the victim, after a suicide that no enemy gets the kill for
    victim: PlayerHandle
    is_enemy: bool
    weapon: str  # or "impact", or "respawn" for the respawn key
    distance_m: float
    air_time_s: float


@dataclass(frozen=True)
class FlagEvent:
    action: FlagAction
    team: TeamName  # whose flag it is
    player: PlayerHandle | None  # None if it went home by itself, or its carrier has left
    position: Vec3


class EventReader:
    """Reads one match's events, for the hooks that some plugin has."""

    def __init__(self, world: World, players: PlayerDirectory, hooks: Collection[str]) -> None:
        self._world, self._players, self._seen = world, players, world.events.count
        self._hooks = {int(kind): hook for kind, hook in _HOOK_BY_KIND.items() if hook in hooks}
        self.is_wanted = bool(self._hooks)
        pawns = world.as_numpy()["players"]["pawn"]
        self._counted_air_ticks = pawns["body"]["air_ticks"]
        self._grounded_tick = np.full(MAX_PLAYERS, world.tick - MAX_AIR_TICKS)
        self._needs_air_time = "on_damage" in hooks or "on_kill" in hooks

    def read(self) -> Iterator[tuple[str, Any]]:
        """Call after each tick. Gives the name of a hook, and its argument."""
        world = self._world
        # A body stops counting its ticks in the air, so the take-off is noted before it does.
        if self._needs_air_time and world.tick % MAX_AIR_TICKS == 0:
            counted = self._counted_air_ticks
            np.copyto(self._grounded_tick, world.tick - counted, where=counted < MAX_AIR_TICKS)
        if world.events.count == self._seen:
            return
        events, self._seen = events_since(world.events, self._seen), world.events.count
        for event in events:
            if (hook := self._hooks.get(event.kind)) and (argument := self._convert(event)):
                yield hook, argument

    def _convert(self, event: Event) -> object:
        actor = self._players.in_seat(event.actor)
        if event.kind == EventKind.SPAWN:
            return actor
        if action := _FLAG_ACTIONS.get(event.kind):
            return FlagEvent(action, TEAMS[event.target], actor, event.position)
        if not actor or not (victim := self._players.in_seat(event.target)):
            return None
        world = self._world
        weapon = CAUSE_NAMES[event.detail]
        distance_m = math.dist(actor.position, victim.position)
        if (air_ticks := self._counted_air_ticks[event.target]) == MAX_AIR_TICKS:
            air_ticks = world.tick - self._grounded_tick[event.target]
        has_teams = mode_definition(world.match_state.mode).has_teams
        is_enemy = actor.team != victim.team if has_teams else actor is not victim
        facts = actor, victim, is_enemy, weapon, distance_m, int(air_ticks) * TICK_S
        if event.kind == EventKind.KILL:
            return KillEvent(*facts)
        full = world.tuning.frames[world.players[event.target].pawn.body.frame].health
        return DamageEvent(*facts, event.amount / full) if event.amount else None
