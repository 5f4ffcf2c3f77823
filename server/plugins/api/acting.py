"""What a plugin may do to players and the match. A change to the world is a recorded command."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from jetfall.server.admin.teleport import teleport_target
from jetfall.server.plugins.api import arguments as check
from jetfall.server.plugins.api.reading import ReadingApi
from jetfall.server.plugins.players import (
    TEAMS,
    PlayerHandle,
    TeamName,
    member_of,
    seat_of,
    session_of,
)
from jetfall.shared.limits import MAX_CHAT_CHARS
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.sim.enums import Frame, Phase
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
from jetfall.shared.sim.modes.definitions import mode_named
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.messages import MAX_ZONE_M

ACTION_RATE = Rate(burst=1024, per_s=256)  # of one plugin; past it, the plugin is switched off
MAX_POINTS = 1_000_000
_FRAMES, _WEAPONS = ([each.name.lower() for each in kind] for kind in (Frame, Weapon))


class ActingApi(ReadingApi):
    @cached_property
    def _actions(self) -> TokenBucket:
        return TokenBucket(ACTION_RATE)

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
