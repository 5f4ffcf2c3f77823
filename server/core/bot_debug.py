"""The bot debug feed: sends a spectator the followed bot's state, if the host allows that."""

from collections.abc import Iterable, Sequence
from typing import Any

from jetfall.server.core.match.game import Game
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.sessions.session import Session
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire.messages import INSIGHT_STEPS, MAX_INSIGHT_POINTS, Insight, WatchBot

_SCALES = (INSIGHT_STEPS, INSIGHT_STEPS, INSIGHT_STEPS, 100)


class BotDebugFeed(Observer):
    def __init__(self, game: Game, session_manager: SessionManager) -> None:
        self._game = game
        self._watched: dict[Session, int] = {}
        session_manager.handlers[WatchBot] = self._on_watch_bot
        game.observers.append(self)

    def on_housekeeping(self, tick: int) -> None:
        for session, seat in self._watched.items():
            if session.is_ready and not session.member and seat in self._game.crew.seats:
                session.send(self._insight(seat))

    def on_disconnect(self, session: Session) -> None:
        self._watched.pop(session, None)

    def _on_watch_bot(self, session: Session, request: WatchBot, now: float) -> None:
        if request.seat == NOBODY:
            self._watched.pop(session, None)
        elif self._game.settings.allow_overlay and not session.member:
            self._watched[session] = request.seat
        elif session.chat_limiter.take(now):
            session.send_notice("this server does not show you what its bots have in mind")

    def _insight(self, seat: int) -> Insight:
        crew = self._game.crew
        seen = crew.insight(seat)
        words = seen["role"], crew.task_of(seat), seen["move"]
        candidates = _in_steps(seen["candidates"]), seen["chosen_candidate"]
        rollouts = [_in_steps(path) for path in seen["rollouts"]], seen["chosen_rollout"]
        heat, route = _in_steps(seen["heat"]), _in_steps(seen["route"])
        return Insight(seat, *words, heat, *candidates, *rollouts, route)


def _in_steps(points: Sequence[Iterable[float]]) -> list[Any]:
    return [
        tuple(round(part * scale) for part, scale in zip(point, _SCALES, strict=False))
        for point in points[:MAX_INSIGHT_POINTS]
    ]
