"""All that a plugin may read and do. Whatever changes the world is a recorded command."""

import re
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, Literal, get_args

from jetfall.server.admin.log import MAX_TEXT_CHARS, log_event
from jetfall.server.admin.teleport import teleport_target
from jetfall.server.plugins import arguments as check
from jetfall.server.plugins.display import DisplayItem
from jetfall.server.plugins.players import (
    TEAMS,
    PlayerHandle,
    TeamName,
    member_of,
    seat_of,
    session_of,
)
from jetfall.server.plugins.services import (
    AdminCommand,
    ChatCommand,
    PluginServices,
    Registrations,
)
from jetfall.server.plugins.timers import Timer
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_CHAT_CHARS, MAX_NAME_CHARS, TICK_S
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.sim.enums import NOBODY, Frame, Phase
from jetfall.shared.sim.match import (
    AddScore,
    AddTeamScore,
    Command,
    Heal,
    Outfit,
    SetPhaseEnd,
    StartPhase,
    Teleport,
)
from jetfall.shared.sim.modes.definitions import PLAYABLE_MODE_NAMES, mode_definition, mode_named
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.util.confusables import look_alike
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import MAX_TITLE_CHARS, MAX_ZONE_M, ColourName

ACTION_RATE = Rate(burst=1024, per_s=256)  # of one plugin; past it, the plugin is switched off
MESSAGE_RATE = Rate(burst=20, per_s=4)  # to all, or to one person; past it, they are dropped
MAX_POINTS = 1_000_000
MAX_COMMANDS = 64
_COMMAND_NAME = re.compile(r"[a-z][a-z0-9_]{0,23}")
_PHASES: tuple[Literal["warm_up", "playing", "over"], ...] = ("warm_up", "playing", "over")
_FRAMES, _WEAPONS = ([each.name.lower() for each in kind] for kind in (Frame, Weapon))


class PluginApi:
    """A plugin's `self.server`. An action on a player who is not there to take it does nothing."""

    def __init__(self, services: PluginServices, own: Registrations) -> None:
        self._services, self._own, self._game = services, own, services.game
        self._actions, self._messages = TokenBucket(ACTION_RATE), TokenBucket(MESSAGE_RATE)
        self.random = Random(f"{self._game.settings.seed} {own.name}")

    # Reading.

    @property
    def players(self) -> list[PlayerHandle]:
        """People and bots who have a seat."""
        return [each for each in self._services.players.handles.values() if member_of(each)]

    @property
    def people(self) -> list[PlayerHandle]:
        """Spectators too."""
        return [each for each in self._services.players.handles.values() if not each.is_bot]

    def find_player(self, name: str) -> PlayerHandle | None:
        everybody = self._services.players.handles.values()
        found = [each for each in everybody if each.name == name]
        found = found or [each for each in everybody if look_alike(each.name, name)]
        return found[0] if len(found) == 1 else None

    @property
    def phase(self) -> Literal["warm_up", "playing", "over"]:
        return _PHASES[self._game.match.world.match_state.phase]

    @property
    def is_overtime(self) -> bool:
        """Whether play went on after a tie at the time limit. It stays true to the match's end."""
        return bool(self._game.match.world.match_state.overtime)

    @property
    def time_s(self) -> float:
        """Game time. It goes on from match to match, and stands still in a pause."""
        return self._game.match.world.tick * TICK_S

    @property
    def time_left_s(self) -> float:
        """Of this phase."""
        return max(0.0, self._game.match.world.match_state.phase_end_tick * TICK_S - self.time_s)

    def team_score(self, team: TeamName) -> int:
        return self._game.match.world.match_state.scores[check.index_of("a team", team, TEAMS)]

    @property
    def mode(self) -> str:
        return mode_definition(self._game.mode).name

    @property
    def modes(self) -> list[str]:
        """That `change_mode` takes. There are none while a plugin sets the mode."""
        return list(PLAYABLE_MODE_NAMES) if self._game.forced_mode is None else []

    @property
    def has_teams(self) -> bool:
        """If not, a player's team is only kept for the next mode that has them."""
        return self._game.has_teams

    @property
    def map_name(self) -> str:
        return self._game.stage.game_map.name

    @property
    def maps(self) -> list[str]:
        """That `change_map` takes."""
        return list(self._services.maps)

    @property
    def area(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        return self._game.stage.game_map.area

    @property
    def centre(self) -> Vec3:
        """Open ground, midway between the bases."""
        return self._game.match.world.centre

    def base(self, team: TeamName) -> Vec3:
        return Vec3(*self._game.stage.game_map.bases[check.index_of("a team", team, TEAMS)].stand)

    def ground(self, x: float, y: float) -> Vec3:
        """The point of the terrain that is nearest, seen from above."""
        game_map, (x, y, _) = self._game.stage.game_map, check.point((x, y, 0))
        x, y = (
            min(max(m, 1.0), size - 1.0) for m, size in zip((x, y), game_map.size_m, strict=True)
        )
        return Vec3(x, y, float(ground_at(game_map.heights, x, y)))

    @property
    def bot_fill(self) -> int:
        """Bots fill the match to this many players."""
        return self._game.wanted_players

    # Players.

    def add_score(self, player: PlayerHandle, points: int) -> None:
        points = check.whole("points", points, -MAX_POINTS, MAX_POINTS)
        if (seat := seat_of(player)) is not None:
            self._apply(AddScore(seat, points))

    def heal(self, player: PlayerHandle, share: float = 1.0) -> None:
        share, world = check.real("a share of health", share, 0, 1), self._game.match.world
        if (seat := seat_of(player)) is not None:
            full = world.tuning.frames[world.players[seat].pawn.body.frame].health
            self._apply(Heal(seat, share * full))

    def move(self, player: PlayerHandle, position: Sequence[float]) -> None:
        """A living player, who comes to rest there, or on the ground if that is higher."""
        x, y, z = check.point(position)
        x, y, ground_m = self.ground(x, y)
        place = teleport_target(self._game.stage.game_map, x, y, max(z, ground_m))
        if (seat := seat_of(player)) is not None and player.is_alive:
            self._apply(Teleport(seat, place))

    def set_loadout(
        self, player: PlayerHandle, frame: str | None, weapons: Iterable[str] = ()
    ) -> None:
        """From the next spawn or station, until a frame of None gives the choice back."""
        bits = sum({1 << check.index_of("a weapon", each, _WEAPONS) for each in weapons})
        number = None if frame is None else check.index_of("a frame", frame, _FRAMES)
        if member := member_of(player):
            self._count_action()
            self._own.players_with_loadouts.add(player)
            outfit = None if number is None else Outfit(member.seat, number, bits)
            self._game.force_loadout(member, outfit)

    def set_team(self, player: PlayerHandle, team: TeamName) -> None:
        number = check.index_of("a team", team, TEAMS)

        def move() -> None:
            if (member := member_of(player)) and member.team != number:
                self._game.move_to_team(member, number)

        if player.team != team:
            self._change_roster(move)

    def kick(self, player: PlayerHandle, reason: str) -> None:
        def disconnect() -> None:
            if (session := session_of(player)) and self._services.session_manager:
                self._services.session_manager.kick(session, check.text(reason, MAX_CHAT_CHARS))

        self._change_roster(disconnect)

    def set_goal(
        self, bot: PlayerHandle, position: Sequence[float] | None, radius_m: float = 20.0
    ) -> None:
        """The bot goes there and fights from within the radius. None gives it back to its mode."""
        goal = None if position is None else check.point(position)
        radius_m = check.real("a radius", radius_m, 1, MAX_ZONE_M)
        if goal is not None:
            goal = self.ground(goal.x, goal.y)._replace(z=goal.z)
        if bot.is_bot and (seat := seat_of(bot)) is not None:
            self._own.bots_with_goals.add(bot)
            self._game.crew.set_goal(seat, goal, radius_m)

    def set_bot_fill(self, players: int) -> None:
        """Up to the server's limit of players."""
        players = min(check.whole("players", players, 0, MAX_POINTS), self._game.roster.seats)
        if players != self.bot_fill:
            self._change_roster(lambda: self._game.set_bots(players))

    # The match.

    def add_team_score(self, team: TeamName, points: int) -> None:
        points = check.whole("points", points, -MAX_POINTS, MAX_POINTS)
        self._apply(AddTeamScore(check.index_of("a team", team, TEAMS), points))

    def set_time_left(self, seconds: float) -> None:
        self._apply(SetPhaseEnd(self._tick_after(seconds)))

    def end_match(self) -> None:
        if self.phase != "over":
            self._apply(StartPhase(Phase.OVER))

    def change_map(self, name: str) -> None:
        """A new match begins once the map has loaded."""
        check.index_of("a map", name, self.maps)
        self._replace_match(lambda: self._services.change_map(self._services.maps[name]))

    def change_mode(self, name: str) -> None:
        check.index_of("a mode", name, self.modes)
        self._replace_match(lambda: self._game.start_match(self._game.stage, mode_named(name)))

    # Showing. An item replaces the one with the same key.

    def say(self, text: str, to: PlayerHandle | None = None) -> None:
        if (line := check.text(text, MAX_CHAT_CHARS)) and self._may_send(to):
            if to is None:
                self._services.announce(line)
            elif session := session_of(to):
                session.send_notice(line)

    def banner(
        self,
        heading: str,
        detail: str = "",
        colour: ColourName = "white",
        to: PlayerHandle | None = None,
    ) -> None:
        titles = check.text(heading, MAX_TITLE_CHARS), check.text(detail, MAX_TITLE_CHARS)
        banner = messages.ShowBanner(*titles, _colour(colour))
        if self._may_send(to):
            session = session_of(to) if to else None
            self._services.run_when_safe(
                lambda: self._services.display.send_banner(banner, session)
            )

    def marker(
        self,
        key: str,
        at: Sequence[float] | PlayerHandle,
        label: str = "",
        colour: ColourName = "yellow",
    ) -> None:
        """One on a player follows them, for those who can see or have spotted them."""
        look = check.text(label, MAX_NAME_CHARS), _colour(colour)
        if not isinstance(at, PlayerHandle):
            self._show(key, messages.MarkerRow(*look, check.point(at), NOBODY))
        elif member := member_of(at):
            self._show(key, messages.MarkerRow(*look, (0.0, 0.0, 0.0), member.seat))

    def zone(
        self,
        key: str,
        at: Sequence[float],
        radius_m: float,
        height_m: float = 20.0,
        label: str = "",
        colour: ColourName = "yellow",
    ) -> None:
        look = check.text(label, MAX_NAME_CHARS), _colour(colour)
        size = (check.real("a zone's size", m, 0.1, MAX_ZONE_M) for m in (radius_m, height_m))
        self._show(key, messages.ZoneRow(*look, check.point(at), *size))

    def panel(
        self,
        key: str,
        heading: str,
        lines: Sequence[str] = (),
        seconds: float | None = None,
        on_answer: Callable[[PlayerHandle, bool], object] | None = None,
        yes: str = "Yes",
        no: str = "No",
    ) -> None:
        """`seconds` adds a countdown. With `on_answer`, people answer by the two vote keys."""
        labels = [check.text(label, MAX_NAME_CHARS) if on_answer else "" for label in (yes, no)]
        row = messages.PanelRow(
            self._services.display.number_for((self._own, key)),
            check.text(heading, MAX_TITLE_CHARS),
            _titles("lines", lines, messages.MAX_PANEL_LINES),
            0 if seconds is None else self._tick_after(seconds),
            *labels,
        )

        def on_choice(player: PlayerHandle, option: str) -> object:
            return on_answer and option in ("yes", "no") and on_answer(player, option == "yes")

        self._show(key, row, on_choice)

    def menu(
        self,
        key: str,
        heading: str,
        options: Sequence[str],
        on_choice: Callable[[PlayerHandle, str], str | None],
        lists_people: bool = False,
    ) -> None:
        """An entry of the vote menu. With `lists_people`, the others' names are options too."""
        shown = _titles("options", options, messages.MAX_MENU_OPTIONS)
        given = dict(zip(shown, options, strict=True))
        number = self._services.display.number_for((self._own, key))
        row = messages.MenuRow(number, check.text(heading, MAX_TITLE_CHARS), shown, lists_people)

        def choose(player: PlayerHandle, option: str) -> object:
            is_offered = option in given or (lists_people and self.find_player(option))
            return is_offered and on_choice(player, given.get(option, option))

        self._show(key, row, choose)

    def remove(self, key: str) -> None:
        self._services.display.remove_where(lambda each, _: each == (self._own, key))

    def log(self, text: str) -> None:
        log_event(
            "plugin", f"{self._own.name}: {check.text(text, MAX_TEXT_CHARS)}", plugin=self._own.name
        )

    # Timers and commands.

    def after(self, seconds: float, callback: Callable[[], object]) -> Timer:
        return self._add_timer(seconds, callback, repeats=False)

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        return self._add_timer(seconds, callback, repeats=True)

    def add_chat_command(self, name: str, run: ChatCommand) -> None:
        """For `!name TEXT`. What `run` returns is said to that person alone."""
        _add_command(self._own.chat_commands, name, run)

    def add_admin_command(self, name: str, run: AdminCommand) -> None:
        """For `jetfall admin run name TEXT`, which prints what `run` returns."""
        _add_command(self._own.admin_commands, name, run)

    def _tick_after(self, seconds: float) -> int:
        ticks = round(check.real("seconds", seconds, 0, check.MAX_SECONDS) / TICK_S)
        return self._game.match.world.tick + ticks

    def _add_timer(self, seconds: float, callback: Callable[[], object], repeats: bool) -> Timer:
        tick = self._game.match.world.tick
        due_tick = max(tick + 1, self._tick_after(seconds))
        self._services.next_timer_tick = min(self._services.next_timer_tick, due_tick)
        return self._own.timers.add(callback, due_tick, (due_tick - tick) * repeats)

    def _count_action(self) -> None:
        if not self._own.is_active:
            raise RuntimeError("this plugin has been switched off")
        if not self._actions.take(self._services.now):
            raise RuntimeError(f"a plugin may act at most {ACTION_RATE.per_s:g} times a second")

    def _apply(self, command: Command) -> None:
        self._count_action()
        self._game.match.apply(command)

    def _change_roster(self, change: Callable[[], None]) -> None:
        self._count_action()
        self._services.run_when_safe(change)

    def _replace_match(self, replace: Callable[[], object]) -> None:
        """After the old match's events. A headless run is one match, so there it does nothing."""
        self._count_action()
        if self._services.session_manager:
            self._services.match_change = replace

    def _may_send(self, to: PlayerHandle | None) -> bool:
        """Players can provoke messages, so too many must not end a plugin."""
        if to is None:
            return self._messages.take(self._services.now)
        session = session_of(to)
        return bool(session and session.limiter("plugins", MESSAGE_RATE).take(self._services.now))

    def _show(
        self, key: str, row: Any, on_choice: Callable[[PlayerHandle, str], object] | None = None
    ) -> None:
        if self._own.is_active:
            self._services.display.show((self._own, key), DisplayItem(row, on_choice))


def _colour(name: ColourName) -> ColourName:
    check.index_of("a colour", name, get_args(ColourName))
    return name


def _titles(what: str, texts: Sequence[str], limit: int) -> list[str]:
    if isinstance(texts, str) or len(texts) > limit:
        raise ValueError(f"{what} must be a list of at most {limit} texts")
    return [check.text(each, MAX_TITLE_CHARS) for each in texts]


def _add_command(commands: dict[str, Any], name: str, run: object) -> None:
    if not _COMMAND_NAME.fullmatch(name):
        raise ValueError(f"a command's name is up to 24 of a-z, 0-9 and _, not {name!r:.40}")
    if name not in commands and len(commands) >= MAX_COMMANDS:
        raise ValueError(f"a plugin may have at most {MAX_COMMANDS} commands of each kind")
    commands[name] = run
