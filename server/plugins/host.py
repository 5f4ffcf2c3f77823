"""Runs a server's plugins. What happens is queued, and they hear of it between two ticks."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

from jetfall.server.core.core import ServerCore
from jetfall.server.core.match.game import Game
from jetfall.server.core.match.roster import Member
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.sessions.session import Session
from jetfall.server.plugins.events import EventReader
from jetfall.server.plugins.isolation import MAX_CALL_S, Clock, RunningPlugin
from jetfall.server.plugins.loading import NamedPlugin, required_mode
from jetfall.server.plugins.players import TEAMS, PlayerHandle, key_of, member_of, seat_of
from jetfall.server.plugins.plugin import Plugin
from jetfall.server.plugins.services import PluginServices
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_CHAT_CHARS
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.sim.enums import Phase
from jetfall.shared.sim.match import Command
from jetfall.shared.user_code.watchdog import Watchdog
from jetfall.shared.util.text import clean_text
from jetfall.shared.wire.messages import ChooseOption, Hello, MarkerRow, Say, ZoneRow

CHOICE_RATE = Rate(burst=8, per_s=2)  # of one person, in menus and panels
MATCH_CHANGE_RATE = Rate(burst=3, per_s=0.2)  # past it, the latest change waits
MAX_REPLY_CHARS = 2000
_PHASE_HOOKS = {Phase.PLAYING.value: "on_play_start", Phase.OVER.value: "on_match_end"}
_log = logging.getLogger(__name__)


class PluginHost(Observer):
    """Call `update` before each tick. A headless match has no session manager."""

    def __init__(
        self,
        game: Game,
        session_manager: SessionManager | None = None,
        clock: Clock = time.perf_counter,
    ) -> None:
        self.services = PluginServices(game, session_manager)
        self.plugins: list[RunningPlugin] = []
        self.on_failure = self._report_failure
        self.watchdog: Watchdog | None = None  # several hosts on one thread may share one
        self._game, self._clock = game, clock
        self._queue, self._handles = self.services.queue, self.services.players.handles
        self._own_watchdog: Watchdog | None = None
        self._match_changes = TokenBucket(MATCH_CHANGE_RATE)
        game.observers.append(self)
        self._follow_match()
        game.team_checks.append(self._check_balancing)
        if session_manager:
            session_manager.admission_checks.append(self._check_join)
            session_manager.team_checks.append(self._check_team)
            session_manager.chat_filters.append(self._filter_chat)
            session_manager.handlers[ChooseOption] = self._on_choice

    @classmethod
    def on(cls, core: ServerCore, clock: Clock = time.perf_counter) -> Self:
        host = cls(core.game, core.session_manager, clock)
        core.before_tick.append(host.update)
        return host

    def load(self, plugins: Sequence[NamedPlugin], replacing: Sequence[RunningPlugin] = ()) -> None:
        """They are asked before those that are already loaded."""
        self.update()
        for old in replacing:
            self._clean_up(old)
        self.plugins = [each for each in self.plugins if each not in replacing]
        staying = [each.plugin for each in self._active]
        self._require_mode([each.plugin for each in plugins] + staying)
        self._drain()
        if not self.watchdog and any(each.file for each in plugins):
            self.watchdog = self._own_watchdog = Watchdog(MAX_CALL_S)
        setting = self.services, self._clock, self.watchdog, self._on_failure
        self.plugins[:0] = new = [RunningPlugin(each, *setting) for each in plugins]
        self._follow_match()
        present = list(self._handles.values())
        for running in new:
            self._introduce(running, present)

    def close(self) -> None:
        if self._own_watchdog:
            self._own_watchdog.close()

    def update(self) -> None:
        services = self.services
        if self._match_state.phase != self._phase:
            self._note_phase()
        if self._queue:
            self._drain()
        if self._world.tick >= services.next_timer_tick:
            self._run_timers()
        if services.match_change and self._match_changes.take(services.now):
            change, services.match_change = services.match_change, None
            change()
            self._drain()
        if services.display.has_changed:
            services.display.flush(services.now)
        services.updates += 1

    @property
    def failures(self) -> dict[str, str]:
        return {each.name: each.failure for each in self.plugins if each.failure}

    def run_admin_command(self, name: str, text: str) -> str:
        for running in self._active:
            if run := running.own.admin_commands.get(name):
                reply = running.call(run, text)
                if running.failure:
                    raise BadInputError(f"{running.name} was switched off: {running.failure}")
                return clean_text(reply, MAX_REPLY_CHARS) if isinstance(reply, str) else "Done"
        known = ", ".join(name for each in self._active for name in each.own.admin_commands)
        raise BadInputError(f"no plugin has the command {name!r:.40}; they have {known or 'none'}")

    # The game calls these, often in the middle of a change.

    def on_tick(self, commands: list[Command]) -> None:
        if self._match_state.phase == Phase.PLAYING != self._phase:
            self._note_phase()  # before the first spawns
        for hook, argument in self._events.read():
            self._post(hook, argument)

    def on_match_start(self) -> None:
        self.services.display.remove_where(lambda _, row: isinstance(row, MarkerRow | ZoneRow))
        self._follow_match()
        self._post("on_match_start")
        self._note_phase()

    def on_member(self, member: Member) -> None:
        if member.is_bot and member not in self._handles:
            self._post("on_join", self.services.players.add(member))

    def on_member_left(self, member: Member) -> None:
        self.services.display.remove_where(lambda _, row: getattr(row, "seat", None) == member.seat)
        if member.is_bot:
            self._on_leave(member)

    def on_connect(self, session: Session) -> None:
        self.services.display.send_to(session)
        self._post("on_join", self.services.players.add(session))

    def on_disconnect(self, session: Session) -> None:
        self._on_leave(session)

    @property
    def _active(self) -> list[RunningPlugin]:
        return [each for each in self.plugins if each.own.is_active]

    def _introduce(self, running: RunningPlugin, present: list[PlayerHandle]) -> None:
        """So that a plugin that is loaded in the middle of a match needs no code for that."""
        running.call_hook("on_load")
        running.call_hook("on_match_start")
        if self._phase != Phase.WARM_UP:
            running.call_hook("on_play_start")
        for player in present:
            running.call_hook("on_join", player)

    def _require_mode(self, plugins: list[Plugin]) -> None:
        game = self._game
        was_forced, game.forced_mode = game.forced_mode, required_mode(plugins)
        if game.forced_mode not in (was_forced, game.mode):
            game.start_match(game.stage)

    def _follow_match(self) -> None:
        self._world = self._game.match.world
        self._match_state = self._world.match_state
        self._phase = self._match_state.phase
        hooks = {hook for each in self._active for hook in each.hooks}
        self._events = EventReader(self._world, self.services.players, hooks)
        self._game.observe_ticks(self, self._events.is_wanted)

    def _note_phase(self) -> None:
        self._phase = self._match_state.phase
        if hook := _PHASE_HOOKS.get(self._phase):
            self._post(hook)

    def _on_leave(self, who: Session | Member) -> None:
        player = self.services.players.remove(who)
        for running in self.plugins:
            running.own.bots_with_goals.discard(player)
            running.own.players_with_loadouts.discard(player)
        self._post("on_leave", player)

    def _post(self, hook: str, *arguments: object) -> None:
        for running in self.plugins:
            if hook in running.hooks:
                self._queue.append(partial(running.call_hook, hook, *arguments))

    def _drain(self) -> None:
        """Hooks may queue more, but only by actions, whose rate is limited."""
        while self._queue:
            self._queue.popleft()()

    def _run_timers(self) -> None:
        for running in self._active:
            for callback in running.own.timers.take_due(self._world.tick):
                running.call(callback)
        self._drain()
        due = (each.own.timers.next_tick for each in self._active)
        self.services.next_timer_tick = min(due, default=math.inf)

    def _refusal(self, hook: str, *arguments: object) -> str | None:
        services = self.services
        was_checking, services.is_checking = services.is_checking, True
        try:
            reasons = (running.call_hook(hook, *arguments) for running in self.plugins)
            reason = next((each for each in reasons if isinstance(each, str)), None)
        finally:
            services.is_checking = was_checking
        return None if reason is None else clean_text(reason, MAX_CHAT_CHARS) or "that is refused"

    def _check_join(self, connection: Connection, hello: Hello) -> str | None:
        return self._refusal("check_join", hello.name, key_of(hello.token))

    def _check_team(self, session: Session, team: int) -> str | None:
        return self._refusal("check_team", self._handles[session], TEAMS[team])

    def _check_balancing(self, person: Member, team: int) -> str | None:
        player = self.services.players.in_seat(person.seat)
        return self._refusal("check_team", player, TEAMS[team]) if player else None

    def _filter_chat(self, session: Session, say: Say) -> bool:
        player, (word, _, rest) = self._handles[session], say.text.partition(" ")
        for running in self._active if word.startswith("!") else ():
            if run := running.own.chat_commands.get(word[1:].lower()):
                self._queue.append(partial(self._answer, running, run, player, rest.strip()))
                return False
        if refusal := self._refusal("check_chat", player, say.text):
            session.send_notice(refusal)
            return False
        self._post("on_chat", player, say.text)
        return True

    def _on_choice(self, session: Session, choice: ChooseOption, now: float) -> None:
        if session.limiter("choice", CHOICE_RATE).take(now):
            self._queue.append(partial(self._choose, self._handles[session], choice))
        else:
            session.send_notice("you are choosing too fast")

    def _choose(self, player: PlayerHandle, choice: ChooseOption) -> None:
        for (owner, _), item in list(self.services.display.items.items()):
            if item.on_choice and item.row.number == choice.number:
                running = next(each for each in self.plugins if each.own is owner)
                self._answer(running, item.on_choice, player, choice.option)

    def _answer(
        self, running: RunningPlugin, run: Callable[..., Any], player: PlayerHandle, text: str
    ) -> None:
        if isinstance(reply := running.call(run, player, text), str):
            running.api.say(reply, player)

    def _on_failure(self, running: RunningPlugin, error: BaseException | None) -> None:
        self._clean_up(running)
        self._game.forced_mode = required_mode(each.plugin for each in self._active)
        self.on_failure(running, error)

    def _report_failure(self, running: RunningPlugin, error: BaseException | None) -> None:
        extra = {"event": "warning", "fields": {"plugin": running.name}}
        text = f"The plugin {running.name} was switched off"
        _log.warning("%s: %s", text, running.failure, exc_info=error, extra=extra)
        self.services.announce(text)

    def _clean_up(self, running: RunningPlugin) -> None:
        own, game = running.own, self._game
        own.is_active = False
        self.services.display.remove_where(lambda key, _: key[0] is own)
        for bot in own.bots_with_goals:
            if (seat := seat_of(bot)) is not None:
                game.crew.set_goal(seat, None)
        for player in own.players_with_loadouts:
            if member := member_of(player):
                game.force_loadout(member, None)
        own.bots_with_goals.clear()
        own.players_with_loadouts.clear()
