"""One match on one map. Inputs and commands are the only ways into its world.

So a keyframe, the inputs and the commands are enough to run it again, bit for bit.
"""

from typing import NamedTuple

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.retuning import retune
from jetfall.shared.sim.state import MAX_SCORE, Inputs, Loadout, PlayerStats, World
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.world import (
    heal_seat,
    run_tick,
    seat_player,
    start_phase,
    teleport,
    vacate_seat,
)


class Seat(NamedTuple):
    seat: int
    team: int
    tally: dict[str, float] | None = None  # of a player who is coming back
    wait_ticks: int = 0  # what is left of the wait after a death


class Vacate(NamedTuple):
    seat: int


class Outfit(NamedTuple):
    """Takes effect at the next spawn or station. `weapons` has one bit for each weapon."""

    seat: int
    frame: int
    weapons: int


class SetLeader(NamedTuple):
    """Whom a wingman spawns near, or NOBODY."""

    seat: int
    leader: int


class Retune(NamedTuple):
    changes: dict[str, float]  # from the defaults, not from the values before


class StartPhase(NamedTuple):
    phase: int


class Teleport(NamedTuple):
    seat: int
    position: tuple[float, float, float]


class AddScore(NamedTuple):
    """Like `AddTeamScore`, it may take points away, and keeps the total from 0 to MAX_SCORE."""

    seat: int
    points: int


class AddTeamScore(NamedTuple):
    team: int
    points: int


class Heal(NamedTuple):
    """Up to full health, and only the living."""

    seat: int
    amount: float


class SetPhaseEnd(NamedTuple):
    end_tick: int


Command = (
    Seat
    | Vacate
    | Outfit
    | SetLeader
    | Retune
    | StartPhase
    | Teleport
    | AddScore
    | AddTeamScore
    | Heal
    | SetPhaseEnd
)


def stats_as_dict(tally: PlayerStats) -> dict[str, float]:
    return {name: getattr(tally, name) for name in PlayerStats.__annotations__}


def _added(score: int, points: int) -> int:
    return min(max(0, score + points), MAX_SCORE)


class Match:
    def __init__(self, world: World, arena: Arena) -> None:
        self.world = world
        self.arena = arena
        self.inputs = Inputs()
        self.commands: list[Command] = []  # applied since the last tick

    def apply(self, command: Command) -> None:
        self.commands.append(command)
        world = self.world
        match command:
            case Seat():
                self._seat(command)
            case Vacate(seat):
                vacate_seat(world, self.arena, seat)
            case Outfit(seat, frame, weapons):
                world.players[seat].loadout = Loadout(frame=frame, weapons=weapons)
            case SetLeader(seat, leader):
                player = world.players[seat]
                player.has_leader, player.leader = leader != NOBODY, leader
            case Retune(changes):
                retune(world, make_tuning(changes))
            case StartPhase(phase):
                start_phase(world, self.arena, phase)
            case Teleport(seat, position):
                teleport(world, self.arena, seat, Vec3(*position))
            case AddScore(seat, points):
                stats = world.players[seat].tally
                stats.score = _added(stats.score, points)
            case AddTeamScore(team, points):
                world.match_state.scores[team] = _added(world.match_state.scores[team], points)
            case Heal(seat, amount):
                heal_seat(world, seat, float(amount))
            case SetPhaseEnd(end_tick):
                world.match_state.phase_end_tick = max(world.tick, end_tick)

    def _seat(self, command: Seat) -> None:
        world, (seat, team, tally, wait_ticks) = self.world, command
        seat_player(world, seat, team)
        world.players[seat].tally = PlayerStats(**(tally or {}))
        if wait_ticks:
            world.players[seat].pawn.respawn_tick = world.tick + wait_ticks

    def step(self) -> list[Command]:
        """Run one tick on `inputs`. Returns the commands that came before it."""
        run_tick(self.world, self.arena, self.inputs)
        applied, self.commands = self.commands, []
        return applied
