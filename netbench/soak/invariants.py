"""The server's side of a soak: it checks invariants and messages, and watches memory."""

import gc
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import psutil

from jetfall.server.core.core import ServerCore
from jetfall.server.core.match.game import Game
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.sessions.session import Session
from jetfall.server.plugins.host import PluginHost
from jetfall.shared.sim.enums import NOBODY, FlagState
from jetfall.shared.sim.match import Command
from jetfall.shared.sim.state import Player, World
from jetfall.shared.wire.messages import Chat, Say

SEQUENCE_CHECK = "Roll call "  # and a number, which each client checks
MEMORY_POINTS = 100
_CHECK_TICKS = 32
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
    def __init__(self, game: Game, session_manager: SessionManager) -> None:
        self._game, self._session_manager = game, session_manager
        self._violations = Violations()
        self._ticks = self._messages = self._votes = 0
        self._next_said: WeakKeyDictionary[Session, int] = WeakKeyDictionary()
        self._on_chat_line = session_manager.handlers[Say]
        session_manager.handlers[Say] = self._on_say
        game.observers.append(self)
        game.observe_ticks(self)

    def on_tick(self, commands: list[Command]) -> None:
        if self._ticks % _CHECK_TICKS == 0:
            for what in broken_invariants(self._game, self._session_manager):
                self._violations.add(what, self._ticks)
            self._session_manager.announce(f"{SEQUENCE_CHECK}{self._ticks // _CHECK_TICKS}")
        self._ticks += 1

    def on_chat(self, chat: Chat) -> None:
        self._votes += chat.text.startswith(("The vote passed", "The vote failed"))

    def findings(self) -> dict[str, Any]:
        return {
            "violations": self._violations.lines(),
            "messages_up": self._messages,
            "map_changes": self._game.match_number,
            "votes": self._votes,
        }

    def _on_say(self, session: Session, say: Say, now: float) -> None:
        if not say.text.isdecimal():
            self._on_chat_line(session, say, now)
            return
        if say.text != str(self._next_said.get(session, 0)):
            self._violations.add("a client's message came twice or out of order", self._ticks)
        self._next_said[session] = int(say.text) + 1
        self._messages += 1


class MemorySampler(Observer):
    def __init__(self, core: ServerCore, ticks: int) -> None:
        self.samples_mb: list[float] = []
        self._core, self._every_ticks = core, max(_CHECK_TICKS, ticks // MEMORY_POINTS)
        core.game.observers.append(self)
        core.game.observe_ticks(self)

    def on_tick(self, commands: list[Command]) -> None:
        if self._core.ticks_run % self._every_ticks == 0:
            gc.collect()
            self.samples_mb.append(memory_mb(psutil.Process()))


def memory_mb(process: psutil.Process) -> float:
    return float(round(process.memory_info().rss / 1e6, 2))


def broken_invariants(game: Game, session_manager: SessionManager) -> Iterator[str]:
    world = game.match.world
    seated = [seat for seat in range(world.seat_limit) if world.players[seat].seated]
    if seated != sorted(seat for seat, member in game.roster.members.items() if member.is_in_world):
        yield "the bodies in the world are not those of the roster"
    connected = sorted(each.seat for each in session_manager.sessions.values() if each.member)
    if connected != sorted(person.seat for person in game.roster.people):
        yield "people and connections do not pair up"
    if game.bot_errors:
        yield "the bots raised an exception"
    for host in game.observers:
        if isinstance(host, PluginHost):
            yield from _broken_in_plugins(host, game, session_manager)
    for seat in seated:
        yield from _broken_in_player(world, world.players[seat])
    for team, flag in enumerate(world.match_state.flags):
        if (flag.state == FlagState.CARRIED) != (flag.carrier != NOBODY):
            yield "a flag's state and its carrier disagree"
        elif flag.carrier != NOBODY:
            carrier = world.players[flag.carrier]
            if not carrier.pawn.alive or carrier.team == team:
                yield "a flag is carried by the dead, or by its own team"


def _broken_in_plugins(
    host: PluginHost, game: Game, session_manager: SessionManager
) -> Iterator[str]:
    for name, failure in host.failures.items():
        yield f"the plugin {name} was switched off: {failure}"
    present = {*session_manager.sessions.values(), *game.roster.bots}
    if host.services.players.handles.keys() != present:
        yield "the players that plugins see are not those of the server"
    keeps_sides = any(each.name == "people-against-bots" for each in host.plugins)
    if keeps_sides and any(person.team and person.is_in_world for person in game.roster.people):
        yield "a person plays on the bots' team"


def _broken_in_player(world: World, player: Player) -> Iterator[str]:
    pawn, body = player.pawn, player.pawn.body
    frame = world.tuning.frames[body.frame]
    if not math.isfinite(sum(body.position) + sum(body.velocity)):
        yield "a player's motion is not finite"
    if pawn.alive and not 0 < pawn.health <= frame.health + _ROUNDING:
        yield "a living player's health is out of range"
    if not 0 <= body.energy <= frame.energy + _ROUNDING or min(pawn.arms.ammo) < 0:
        yield "a player's energy or ammunition is out of range"
