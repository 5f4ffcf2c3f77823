"""The server's side of a soak: it checks invariants and messages, and watches memory."""

import gc
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import psutil

from jetfall.netbench.harness.server_process import Findings
from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.session import Session
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.match import Command
from jetfall.shared.sim.state import Player, World
from jetfall.shared.wire.messages import Say

SEQUENCE_CHECK = "Roll call "  # and a number, which each client checks
_CHECK_TICKS = 32
_MEMORY_POINTS = 100
_MAX_KINDS_OF_VIOLATION = 50
_ROUNDING = 0.01


class Violations:
    """Each kind is counted, and keeps the time at which it first happened."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, int] = {}

    def add(self, what: str, tick: int) -> None:
        if what in self._first or len(self._first) < _MAX_KINDS_OF_VIOLATION:
            self._first.setdefault(what, tick)
            self._counts[what] += 1

    def lines(self) -> list[str]:
        firsts = self._first.items()
        return [f"{what} ({self._counts[what]} times, from tick {tick})" for what, tick in firsts]


class InvariantChecker(Observer):
    def __init__(self, core: ServerCore, ticks: int) -> None:
        self._core = core
        self._violations = Violations()
        self._sequence_checks = self._messages = 0
        self._next_said: WeakKeyDictionary[Session, int] = WeakKeyDictionary()
        self._memory_ticks = max(_CHECK_TICKS, ticks // _MEMORY_POINTS)
        self._memory_mb: list[float] = []
        core.session_manager.handlers[Say] = self._on_say
        core.game.observers.append(self)

    def on_tick(self, commands: list[Command]) -> None:
        core = self._core
        if core.ticks_run % _CHECK_TICKS == 0:
            for what in broken_invariants(core):
                self._violations.add(what, core.ticks_run)
            core.session_manager.announce(f"{SEQUENCE_CHECK}{self._sequence_checks}")
            self._sequence_checks += 1
        if core.ticks_run % self._memory_ticks == 0:
            gc.collect()
            self._memory_mb.append(round(psutil.Process().memory_info().rss / 1e6, 2))

    def findings(self) -> dict[str, Any]:
        return {
            "violations": self._violations.lines(),
            "messages_up": self._messages,
            "map_changes": self._core.game.match_number,
            "memory_mb": self._memory_mb,
        }

    def _on_say(self, session: Session, say: Say, now: float) -> None:
        if say.text != str(self._next_said.get(session, 0)):
            self._violations.add(
                "a client's message came twice or out of order", self._core.ticks_run
            )
        self._next_said[session] = int(say.text) + 1
        self._messages += 1


def attach_invariant_checker(ticks: int, core: ServerCore) -> Findings:
    return InvariantChecker(core, ticks).findings


def broken_invariants(core: ServerCore) -> Iterator[str]:
    game, world = core.game, core.game.match.world
    seated = [seat for seat in range(world.seat_limit) if world.players[seat].seated]
    if seated != sorted(seat for seat, member in game.roster.members.items() if member.is_in_world):
        yield "the bodies in the world are not those of the roster"
    connected = sorted(each.seat for each in core.session_manager.sessions.values() if each.member)
    if connected != sorted(person.seat for person in game.roster.people):
        yield "people and connections do not pair up"
    if game.bot_errors:
        yield "the bots raised an exception"
    for seat in seated:
        yield from _broken_in_player(world, world.players[seat])
    for team, flag in enumerate(world.match_state.flags):
        if (flag.state == FlagState.CARRIED) != (flag.carrier != NOBODY):
            yield "a flag's state and its carrier disagree"
        elif flag.carrier != NOBODY:
            carrier = world.players[flag.carrier]
            if not carrier.pawn.alive or carrier.team == team:
                yield "a flag is carried by the dead, or by its own team"


def _broken_in_player(world: World, player: Player) -> Iterator[str]:
    pawn, body = player.pawn, player.pawn.body
    frame = world.tuning.frames[body.frame]
    if not math.isfinite(sum(body.position) + sum(body.velocity)):
        yield "a player's motion is not finite"
    if pawn.alive and not 0 < pawn.health <= frame.health + _ROUNDING:
        yield "a living player's health is out of range"
    if not 0 <= body.energy <= frame.energy + _ROUNDING or min(pawn.arms.ammo) < 0:
        yield "a player's energy or ammunition is out of range"
