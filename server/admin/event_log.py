"""Puts what happens in a game into the log, and keeps the counts that the host is shown."""

from collections import Counter, defaultdict

from jetfall.server.admin.log import log_event
from jetfall.server.core.match.game import Game
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.session import Session
from jetfall.shared.net.address import format_address
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.wire.messages import MAX_STARS, Chat

_PLAYERS_IN_RESULT = 3


class GameEventLog(Observer):
    def __init__(self, game: Game) -> None:
        self.joins = self.bookmarks = 0
        self.stars: dict[str | None, Counter[int]] = defaultdict(Counter)  # by variant
        self._game = game
        game.observers.append(self)

    def on_connect(self, session: Session) -> None:
        self.joins += 1
        name, address = session.name, format_address(session.connection.address)
        text = f"{name} {'joined' if session.member else 'is watching'} from {address}"
        log_event("join", text, name=name, seat=session.seat, address=address)

    def on_disconnect(self, session: Session) -> None:
        name, reason = session.name, session.connection.close_reason
        log_event("leave", f"{name} is gone: {reason}", name=name, reason=reason)

    def on_chat(self, chat: Chat) -> None:
        if (chat.seat != NOBODY or chat.name) and not chat.call:  # bots make calls too
            text = f"{chat.name}{' (team)' if chat.team_only else ''}: {chat.text}"
            log_event("chat", text, name=chat.name, said=chat.text, team_only=chat.team_only)

    def on_match_start(self) -> None:
        game = self._game
        number, name = game.match_number + 1, game.stage.game_map.name
        mode = mode_definition(game.mode).name
        text = f"Match {number} begins on {name} ({mode})"
        log_event("match", text, match=number, map=name, mode=mode, tick=game.first_tick)

    def on_match_ending(self) -> None:
        number, world = self._game.match_number + 1, self._game.match.world
        red, blue = world.match_state.scores
        result = f"red {red}, blue {blue}" if self._game.has_teams else self._best_players()
        log_event(
            "result",
            f"Match {number} ends: {result}",
            match=number,
            scores=[red, blue],
            captures=list(world.match_state.captures),
            tick=world.tick,
        )

    def on_variant(self, name: str | None, tick: int) -> None:
        if name is not None:
            log_event("variant", f"Variant {name} from tick {tick}", variant=name, tick=tick)

    def on_bookmark(
        self, session_name: str, seat: int, tick: int, note: str, metrics: dict[str, float]
    ) -> None:
        self.bookmarks += 1
        text = f"{session_name} marked tick {tick}" + (note and f": {note}")
        log_event("bookmark", text, name=session_name, tick=tick, note=note, figures=metrics)

    def on_rating(self, session_name: str, seat: int, variant: str | None, stars: int) -> None:
        self.stars[variant][stars] += 1
        text = f"{session_name} rated {variant or 'the values set by hand'} {stars}/{MAX_STARS}"
        log_event("rating", text, name=session_name, variant=variant, stars=stars)

    def _best_players(self) -> str:
        players, members = self._game.match.world.players, self._game.roster.members
        scores = Counter({each.name: players[seat].tally.score for seat, each in members.items()})
        best = scores.most_common(_PLAYERS_IN_RESULT)
        return ", ".join(f"{name} {score}" for name, score in best) or "nobody played"
