"""The admin commands (rcon): all that a host can do to a game. Each runs between two ticks."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError, validate_call

from jetfall.server.admin.bans import Bans
from jetfall.server.admin.config_export import current_config
from jetfall.server.admin.log import log_event
from jetfall.server.admin.plugins import PluginAdmin
from jetfall.server.admin.stop_after_match import StopAfterMatch
from jetfall.server.admin.teleport import teleport_target
from jetfall.server.core.core import ServerCore
from jetfall.server.core.match.roster import Member
from jetfall.server.core.playtest import Playtest
from jetfall.server.core.sessions.session import Session
from jetfall.server.core.stage import Stage, load_stage
from jetfall.shared import display_names
from jetfall.shared.config import config_text
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import network_of
from jetfall.shared.net.connection import Connection
from jetfall.shared.sim.enums import Mode
from jetfall.shared.sim.match import Teleport
from jetfall.shared.sim.modes.definitions import mode_definition, playable_mode
from jetfall.shared.sim.tuning_vars import find_tuning_var
from jetfall.shared.util.confusables import look_alike
from jetfall.shared.util.text import clean_text
from jetfall.shared.wire.messages import Hello, Line

TEAM_NAMES = tuple(name.lower() for name in display_names.TEAM_NAMES)
ACTIONS = (
    *("say", "kick", "ban", "unban", "team", "move"),
    *("pause", "resume", "restart", "map", "mode", "bots", "difficulty", "brain"),
    *("tune", "untune", "variant", "rotate"),
    *("stop", "cancel_stop", "reload", "run"),
)
MAX_ERROR_CHARS = 300
_STRICT = ConfigDict(strict=True)

Metres = Annotated[float, Field(allow_inf_nan=False)]
Outcome = dict[str, Any]  # always with a `message` for the host


def id_of(session: Session) -> str:
    """Stays with a connection, whereas a name may pass to another."""
    return f"#{session.connection.id:x}"


@contextmanager
def refusing_bad_arguments() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
        raise BadInputError(clean_text(problem, MAX_ERROR_CHARS)) from None


async def _load_on_thread(spec: str) -> Stage:
    return await asyncio.to_thread(load_stage, spec)


class AdminCommands:
    def __init__(self, core: ServerCore, playtest: Playtest, bans: Bans, maps: list[str]) -> None:
        """`maps` names the rotation as `--map` would."""
        self.core = core
        self.playtest = playtest
        self.bans = bans
        self.maps = maps
        self.loading_map: str | None = None
        self.subject = "the server"  # what `stop` stops
        # Whoever drives the core sets these two.
        self.stop_server: Callable[[], None] = lambda: None
        self.load_stage: Callable[[str], Awaitable[Stage]] = _load_on_thread
        self._has_stopped = False
        self.stop_after_match = StopAfterMatch(core, lambda: self.stop_server())
        self.plugins = PluginAdmin(core, self.map)
        self._chosen_maps: dict[str, str] = {}  # what the host called each, by its hash
        self._game = core.game
        self._session_manager = core.session_manager
        core.session_manager.admission_checks.append(self._check_ban)

    async def act(self, action: str, arguments: Mapping[str, Any]) -> Outcome:
        """Checks the arguments, does it and logs it. `action` is one of `ACTIONS`."""
        with refusing_bad_arguments():
            result = validate_call(config=_STRICT)(getattr(self, action))(**arguments)
            outcome: Outcome = await result if inspect.isawaitable(result) else result
        log_event("admin", outcome["message"], action=action)
        return outcome

    @property
    def is_stopping(self) -> bool:
        return self._has_stopped or self.stop_after_match.is_on

    def enforce_bans(self) -> None:
        for each in list(self._session_manager.sessions.values()):
            if refusal := self.bans.refusal(each.connection, each.hello):
                self._session_manager.kick(each, refusal)

    def current_config(self) -> str:
        maps, modes = zip(*self._rotation_from_now(), strict=True)
        rules = self.plugins.setup.settings
        return config_text(current_config(self._game, self.playtest, maps, modes, rules))

    def banned_with(self, player: str, address: bool) -> list[str]:
        """The others here whom a ban on this player would also shut out."""
        banned = self._session(player)
        network = network_of(banned.connection.address[0]) if address else None
        return [
            each.name
            for each in self._session_manager.sessions.values()
            if each is not banned
            and (
                each.hello.token == banned.hello.token
                or network_of(each.connection.address[0]) == network
            )
        ]

    # People.

    def say(self, text: Line) -> Outcome:
        if not text:
            raise BadInputError("there is nothing to say")
        self._session_manager.announce(text)
        return {"message": f"Said: {text}"}

    def kick(self, player: str, reason: Line = "") -> Outcome:
        session = self._session(player)
        name, why = session.name, reason and f": {reason}"
        self._session_manager.kick(session, f"the host kicked you{why}")
        return {"message": f"Kicked {name}{why}"}

    def ban(self, player: str, reason: Line = "", address: bool = False) -> Outcome:
        session, others = self._session(player), self.banned_with(player, address)
        host = session.connection.address[0] if address else None
        ban = self.bans.add(session.name, session.hello.token, host, reason)
        self.enforce_bans()
        also = f", and everybody at {ban.address}" if address else ""
        banned = [ban.name, *others]
        message = f"Banned {', '.join(banned)}{also}"
        return {"message": message, "number": ban.number, "names": banned}

    def unban(self, number: int) -> Outcome:
        return {"message": f"Lifted the ban on {self.bans.lift(number).name}"}

    def team(self, player: str, team: Literal["red", "blue"]) -> Outcome:
        if not self._game.has_teams:
            raise BadInputError(f"{mode_definition(self._game.mode).title} has no teams")
        member, number = self._member(player), TEAM_NAMES.index(team)
        if member.team != number:
            if member.is_bot:
                self._make_room(number)
            elif not self._game.has_room_on(number, member):
                raise BadInputError(f"{team} would have too many players; add bots to even it up")
            self._game.move_to_team(member, number)
        return {"message": f"{member.name} is on {team}"}

    def move(self, player: str, x: Metres, y: Metres, z: Metres | None = None) -> Outcome:
        """With no height, the player is put on whatever is highest there."""
        member, game = self._member(player), self._game
        if not game.match.world.players[member.seat].pawn.alive:
            raise BadInputError(f"{member.name} is waiting to spawn; try again in a moment")
        place = teleport_target(game.stage.game_map, x, y, z)
        game.match.apply(Teleport(member.seat, place))
        where = ", ".join(f"{metres:.0f}" for metres in place)
        return {"message": f"Moved {member.name} to {where}", "position": list(place)}

    # The match.

    def pause(self) -> Outcome:
        self.core.set_paused(True)
        return {"message": "Paused"}

    def resume(self) -> Outcome:
        self.core.set_paused(False)
        return {"message": "Resumed"}

    def restart(self) -> Outcome:
        self._game.start_match(self._game.stage)
        return {"message": "Restarted the match"}

    async def map(self, map: str) -> Outcome:
        """Play goes on while the map is prepared."""
        if self.loading_map is not None:
            raise BadInputError("another map is still loading")
        self.loading_map = map
        try:
            stage = await self.load_stage(map)
        finally:
            self.loading_map = None
        self.play_on(stage, map)
        return {"message": f"Changed the map to {stage.game_map.name}"}

    def play_on(self, stage: Stage, spec: str) -> None:
        """A rotation of several maps goes on after this match. A single map is replaced."""
        game = self._game
        if len(self.maps) == 1:
            game.settings, self.maps = replace(game.settings, stages=(stage,)), [spec]
        self._chosen_maps[stage.hash] = spec
        game.start_match(stage)

    def mode(self, mode: str) -> Outcome:
        chosen, game = playable_mode(mode), self._game
        if game.forced_mode is not None:
            raise BadInputError("a plugin sets the mode of this server")
        game.start_match(game.stage, chosen)
        return {"message": f"Changed the mode to {mode_definition(chosen).name}"}

    def bots(self, players: int) -> Outcome:
        self._game.set_bots(players)
        return {"message": f"Bots fill the match to {players} players"}

    def difficulty(self, difficulty: str) -> Outcome:
        self._game.set_difficulty(difficulty)
        return {"message": f"The bots are now {difficulty}"}

    def brain(self, brain: str, player: str | None = None) -> Outcome:
        bot = None if player is None else self._member(player)
        if bot and not bot.is_bot:
            raise BadInputError(f"{bot.name} is a person")
        self._game.set_brain(brain, bot)
        return {"message": f"{bot.name if bot else 'Every bot'} now has the brain {brain}"}

    def stop(self, after_match: bool = False) -> Outcome:
        if not after_match:
            self._has_stopped = True
            self.stop_server()
            return {"message": f"Stopping {self.subject}"}
        self.stop_after_match.set(True)
        remark = ", which is paused" if self._session_manager.paused else ""
        return {"message": f"{self.subject.capitalize()} will stop after this match{remark}"}

    def cancel_stop(self) -> Outcome:
        self.stop_after_match.set(False)
        return {"message": f"{self.subject.capitalize()} will go on after this match"}

    # Plugins.

    async def reload(self) -> Outcome:
        return {"message": f"Reloaded {', '.join(await self.plugins.reload())}"}

    def run(self, name: str, text: Line = "") -> Outcome:
        return {"message": self.plugins.host.run_admin_command(name, text)}

    # Tuning.

    def tune(self, values: Annotated[dict[str, float], Field(min_length=1)]) -> Outcome:
        checked = {name: find_tuning_var(name).check(value) for name, value in values.items()}
        was_rotating = self.playtest.rotate
        tick = self.playtest.set_by_hand(self.playtest.latest_tuning | checked)
        changes = ", ".join(f"{name} = {value:g}" for name, value in checked.items())
        return self._retuned(changes, tick, "; variants no longer rotate" if was_rotating else "")

    def untune(self) -> Outcome:
        tick = self.playtest.set_by_hand(self._game.settings.tuning)
        return self._retuned("The config's values, with no variant,", tick)

    def variant(self, name: str) -> Outcome:
        tick, mode = self.playtest.switch(name), self.playtest.mode_of(name)
        waits = mode not in (None, self._game.mode)
        return self._retuned(f"Variant {name}", tick, "; its mode from the next match" * waits)

    def rotate(self, on: bool) -> Outcome:
        if on and not self.playtest.variants:
            raise BadInputError("there are no variants to rotate; name some in --config")
        self.playtest.rotate = on
        return {"message": "Each match takes the next variant" if on else "Variants do not rotate"}

    def _rotation_from_now(self) -> list[tuple[str, Mode]]:
        """Turned to begin with the map in play, which may be from outside it."""
        game = self._game
        entries, first = list(zip(self.maps, cycle(game.modes))), game.rotation_index
        entries = entries[first:] + entries[:first]
        maps = [spec for spec, _ in entries]
        spec = self._chosen_maps.get(game.stage.hash, maps[0])
        if spec not in maps:
            return [(spec, game.chosen_mode), *entries[1:], entries[0]]
        first = maps.index(spec)
        return [(spec, game.chosen_mode), *entries[first + 1 :], *entries[:first]]

    def _retuned(self, what: str, tick: int, remark: str = "") -> Outcome:
        wait_s = (tick - self._game.match.world.tick) * TICK_S
        when = (
            f"{wait_s:.1f} s after the pause"
            if self._session_manager.paused
            else f"in {wait_s:.1f} s"
        )
        return {"message": f"{what} from tick {tick}, {when}{remark}", "tick": tick}

    def _check_ban(self, connection: Connection, hello: Hello) -> str | None:
        if refusal := self.bans.refusal(connection, hello):
            log_event("refusal", f"{hello.name} is banned, and was turned away", name=hello.name)
        return refusal

    def _make_room(self, team: int) -> None:
        """Trades a bot the other way, or the server might even the teams by undoing the move."""
        roster = self._game.roster
        if roster.size(team) >= roster.size(1 - team):
            spare = self._game.spare_bot(team)
            if spare is None or spare.team != team:
                raise BadInputError(f"{TEAM_NAMES[team]} would have too many players")
            self._game.move_to_team(spare, 1 - team)

    def _find(self, player: str) -> Session | Member:
        sessions = self._session_manager.sessions.values()
        everybody: list[Session | Member] = [*sessions, *self._game.roster.bots]
        found = [each for each in everybody if each.name == player]
        found = [each for each in sessions if id_of(each) == player] or found
        found = found or [each for each in everybody if look_alike(each.name, player)]
        if not found:
            raise BadInputError(f"nobody here is called {player!r:.60}")
        if len(found) > 1:
            raise BadInputError(f"{len(found)} are called {player!r:.60}; give an id instead")
        return found[0]

    def _session(self, player: str) -> Session:
        if isinstance(found := self._find(player), Member):
            raise BadInputError(f"{found.name} is a bot; lower the number of bots instead")
        return found

    def _member(self, player: str) -> Member:
        if isinstance(found := self._find(player), Member):
            return found
        if found.member is None:
            raise BadInputError(f"{found.name} is watching, not playing")
        return found.member
