"""Switches and rotates tuning variants, and collects bookmarks and ratings.

Players are sent a variant's values, which they need to predict, but never its name.
"""

from collections import Counter, deque
from collections.abc import Mapping

from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.session import Identity, Session
from jetfall.server.core.view_receiver import ViewReceiver
from jetfall.shared.config import StartConfig, check_variant
from jetfall.shared.net.limits import Rate
from jetfall.shared.sim.enums import Mode, Phase
from jetfall.shared.sim.match import Command, Retune
from jetfall.shared.wire.messages import AskRating, Bookmark, FrameTimes, Rating

BOOKMARK_RATE = Rate(burst=10, per_s=0.2)  # a bookmark and its note are two


class Playtest(Observer):
    """Make it before anybody joins. With no `start`, play begins with the first variant."""

    def __init__(
        self,
        core: ServerCore,
        variants: Mapping[str, Mapping[str, float]],
        rotate: bool,
        start: StartConfig | None = None,
    ) -> None:
        self.variants = variants
        self.rotate = rotate
        self.variant = start.variant if start else next(iter(variants), None)  # in force now
        self._chosen = self.variant  # the last one named, which a rotation goes on from
        self._is_choice_fresh = False  # the host has named it, and no match has ended on it
        self._game = game = core.game
        self._session_manager = core.session_manager
        self._pending: deque[tuple[str | None, int]] = deque()
        self._ticks_played: Counter[str | None] = Counter()
        self._rated_variant: str | None = None
        self._may_rate: set[Identity] = set()
        self._views = ViewReceiver(core)
        core.session_manager.handlers |= {
            Bookmark: self._on_bookmark_message,
            FrameTimes: self._on_frame_times,
            Rating: self._on_rating_message,
        }
        game.variant_mode = self.mode_of(self.variant)
        if game.variant_mode not in (None, game.mode):
            game.begin_again(game.stage)
        game.observers.append(self)
        tuning = start.tuning if start else self.values_of(self.variant)
        if tuning != game.tuning:
            game.tuning = dict(tuning)
            game.match.apply(Retune(game.tuning))
        self.on_match_start()

    @property
    def latest_variant(self) -> str | None:
        """What `variant` will be, once every change on its way has come."""
        return self._pending[-1][0] if self._pending else self.variant

    @property
    def latest_tuning(self) -> dict[str, float]:
        game = self._game
        return game.pending_tuning[-1].tuning if game.pending_tuning else game.tuning

    def values_of(self, name: str | None) -> dict[str, float]:
        changes = {} if name is None else self.variants[check_variant(name, self.variants)]
        return {**self._game.settings.tuning, **changes}

    def mode_of(self, name: str | None) -> Mode | None:
        """If the variant names one. A mode changes only with the match."""
        return self._game.settings.variant_modes.get(name or "")

    def switch(self, name: str) -> int:
        """Returns the tick from which the variant is in force.

        A rotation does not move on from it until a match has been played to its end on it, or
        has begun with it.
        """
        tick = self._schedule(name, self.values_of(name))
        self._chosen, self._is_choice_fresh = name, True
        return tick

    def set_by_hand(self, tuning: Mapping[str, float]) -> int:
        """Sets all values. It stops the rotation, which would wipe them at the next match."""
        tick = self._schedule(None, tuning)
        self.rotate = self._is_choice_fresh = False
        return tick

    def on_tick(self, commands: list[Command]) -> None:
        if self._pending and self._pending[0][1] < self._game.match.world.tick:
            self.variant, tick = self._pending.popleft()
            for observer in self._game.observers:
                observer.on_variant(self.variant, tick)
        if self.variants:
            if self._match_state.phase == Phase.PLAYING:
                self._ticks_played[self.variant] += 1
            elif self._ticks_played:
                self._is_choice_fresh &= bool(self._pending)
                self._ask_for_ratings()
        elif not self._pending:
            self._game.observe_ticks(self, False)

    def on_match_ending(self) -> None:
        if self._ticks_played:
            self._ask_for_ratings()
        game = self._game
        self.variant, game.tuning = self.latest_variant, self.latest_tuning
        game.pending_tuning = []
        if self.rotate and self.variants and not self._is_choice_fresh:
            names = list(self.variants)
            following = 0 if self._chosen is None else names.index(self._chosen) + 1
            self.variant = self._chosen = names[following % len(names)]
            game.tuning = self.values_of(self.variant)
        game.variant_mode = self.mode_of(self.variant)

    def on_match_start(self) -> None:
        world = self._game.match.world
        self._match_state, self._is_choice_fresh = world.match_state, False
        self._pending = deque([(self.variant, world.tick)])
        self._game.observe_ticks(self)

    def _schedule(self, name: str | None, tuning: Mapping[str, float]) -> int:
        tick = self._game.retune(tuning)
        if self._pending and self._pending[-1][1] == tick:
            self._pending.pop()
        self._pending.append((name, tick))
        self._game.observe_ticks(self)
        return tick

    def _ask_for_ratings(self) -> None:
        """A rating counts for the variant that was in force longest."""
        self._rated_variant = self._ticks_played.most_common(1)[0][0]
        self._ticks_played.clear()
        players = [session for session in self._session_manager.sessions.values() if session.member]
        self._may_rate = {session.identity for session in players}
        self._session_manager.broadcaster.broadcast(AskRating(), players)

    def _on_rating_message(self, session: Session, rating: Rating, now: float) -> None:
        if session.identity in self._may_rate:
            self._may_rate.remove(session.identity)
            for observer in self._game.observers:
                observer.on_rating(session.name, session.seat, self._rated_variant, rating.stars)

    def _on_frame_times(self, session: Session, times: FrameTimes, now: float) -> None:
        session.frame_times = times

    def _on_bookmark_message(self, session: Session, bookmark: Bookmark, now: float) -> None:
        if not session.limiter("bookmark", BOOKMARK_RATE).take(now):
            session.send_notice("that bookmark was not kept: too many too fast")
            return
        game = self._game
        tick = min(max(bookmark.tick, game.first_tick), game.match.world.tick)
        self._views.expect(session, bookmark.tick, tick)
        metrics = {k: v for k, v in bookmark.figures.items() if not k.startswith("server_")}
        metrics |= {
            k if k.startswith("frame_") else f"server_{k}": v
            for k, v in session.link_metrics().items()
            if v is not None
        }
        for observer in game.observers:
            observer.on_bookmark(session.name, session.seat, tick, bookmark.note, metrics)
