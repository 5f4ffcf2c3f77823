"""People and bots as plugins see them."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from jetfall.server.core.match.game import Game
from jetfall.server.core.match.roster import Member
from jetfall.server.core.sessions.session import Session
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.state import Player

TeamName = Literal["red", "blue"]
TEAMS: tuple[TeamName, TeamName] = ("red", "blue")
_ABSENT = Player()


def key_of(token: bytes) -> str:
    """A digest, so that a plugin that shows it gives no token away."""
    return hashlib.sha256(token).hexdigest()[:16]


class PlayerHandle:
    """One object from join to leave, so it may be a dictionary's key. It reads the live match."""

    def __init__(self, game: Game, who: Session | Member) -> None:
        self._game, self._who = game, who
        self.is_bot = isinstance(who, Member)
        self.is_here = True
        # A person's lasts over rejoins and changes of name. A bot's is empty.
        self.key = key_of(who.hello.token) if isinstance(who, Session) else ""
        self._last_name = who.name

    def __repr__(self) -> str:
        return f"<player {self.name!r}>"

    @property
    def name(self) -> str:
        return self._who.name if self.is_here else self._last_name

    @property
    def team(self) -> TeamName | None:
        """None for a spectator, or one who has left."""
        member = member_of(self)
        return TEAMS[member.team] if member else None

    @property
    def has_loaded(self) -> bool:
        """Whether a person's client has the map."""
        return not isinstance(self._who, Session) or self._who.is_ready

    @property
    def is_idle(self) -> bool:
        return isinstance(self._who, Session) and self._who.activity.is_idle

    @property
    def is_alive(self) -> bool:
        return self._state.pawn.alive

    @property
    def is_on_ground(self) -> bool:
        return self._state.pawn.body.grounded

    @property
    def position(self) -> Vec3:
        return self._state.pawn.body.position

    @property
    def velocity(self) -> Vec3:
        return self._state.pawn.body.velocity

    @property
    def frame(self) -> str:
        return Frame(self._state.pawn.body.frame).name.lower()

    @property
    def health(self) -> float:
        """From 0 to 1, of the frame's full health."""
        pawn = self._state.pawn
        return pawn.health / self._game.match.world.tuning.frames[pawn.body.frame].health

    @property
    def score(self) -> int:
        return self._state.tally.score

    @property
    def kills(self) -> int:
        return self._state.tally.kills

    @property
    def deaths(self) -> int:
        return self._state.tally.deaths

    @property
    def _state(self) -> Player:
        seat = seat_of(self)
        return _ABSENT if seat is None else self._game.match.world.players[seat]


# These are functions so that they stay out of the public class.


def session_of(player: PlayerHandle) -> Session | None:
    return player._who if player.is_here and isinstance(player._who, Session) else None


def member_of(player: PlayerHandle) -> Member | None:
    if not player.is_here:
        return None
    return player._who if isinstance(player._who, Member) else player._who.member


def seat_of(player: PlayerHandle) -> int | None:
    """None unless the player is in the world, dead or alive."""
    member = member_of(player)
    return member.seat if member and member.is_in_world else None


class PlayerDirectory:
    def __init__(self, game: Game, sessions: Iterable[Session]) -> None:
        self._game = game
        self.handles: dict[Session | Member, PlayerHandle] = {}
        for bot in game.roster.bots:
            self.add(bot)
        for session in sessions:
            self.add(session)

    def add(self, who: Session | Member) -> PlayerHandle:
        self.handles[who] = PlayerHandle(self._game, who)
        return self.handles[who]

    def remove(self, who: Session | Member) -> PlayerHandle:
        player = self.handles.pop(who)
        player._last_name, player.is_here = player.name, False
        return player

    def in_seat(self, seat: int) -> PlayerHandle | None:
        member = self._game.roster.members.get(seat)
        if member is None or member.is_bot:
            return self.handles.get(member) if member else None
        return next((each for each in self.handles.values() if member_of(each) is member), None)
