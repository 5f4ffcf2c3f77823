"""The warm-up lasts until the people are ready."""

from jetfall.server.plugins import PlayerHandle, Plugin, Timer

COUNTDOWN_S = 5.0
MAX_WAIT_S = 120.0  # once half are ready, so that nobody can hold the others up
_HOLD_S = 600.0  # on the clock, which is wound up again before it runs out
_CHECK_EVERY_S = 3.0  # for who has become idle or a spectator
_NAMES_SHOWN = 5


class ReadyUp(Plugin):
    def on_load(self) -> None:
        self._timer: Timer | None = None
        self._is_update_due = False
        self.server.add_chat_command("ready", lambda player, _: self._answer(player, True))

    def on_match_start(self) -> None:
        self._stop()
        self._ready: set[PlayerHandle] = set()
        self._deadline_s: float | None = None
        self._is_counting_down = False
        if self.server.phase == "warm_up":
            self._timer = self.server.every(_CHECK_EVERY_S, self._update)
            self._update()

    def on_play_start(self) -> None:
        self._stop()

    def on_join(self, player: PlayerHandle) -> None:
        self._update_soon()

    def on_leave(self, player: PlayerHandle) -> None:
        self._ready.discard(player)
        self._update_soon()

    def _stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        self.server.remove("ready")

    def _answer(self, player: PlayerHandle, is_ready: bool) -> None:
        if self._timer and player.team:
            (self._ready.add if is_ready else self._ready.discard)(player)
            self._update_soon()

    def _update_soon(self) -> None:
        if self._timer and not self._is_update_due:
            self._is_update_due = True
            self.server.after(0, self._update)

    def _update(self) -> None:
        server, self._is_update_due = self.server, False
        if server.phase != "warm_up":
            return
        people = [each for each in server.people if each.team and not each.is_idle]
        late = [each.name for each in people if each not in self._ready]
        if not people or 2 * len(late) > len(people):
            if self._deadline_s is not None or server.time_left_s < MAX_WAIT_S:
                server.set_time_left(_HOLD_S)
            self._deadline_s, self._is_counting_down = None, False
        elif self._deadline_s is None or self._is_counting_down == bool(late):
            self._deadline_s = self._deadline_s or server.time_s + MAX_WAIT_S
            self._is_counting_down = not late
            left_s = max(0.0, self._deadline_s - server.time_s)
            server.set_time_left(left_s if late else min(left_s, COUNTDOWN_S))
        lines = [f"Waiting for {name}" for name in late[:_NAMES_SHOWN]]
        lines += [f"and {len(late) - _NAMES_SHOWN} more"] * (len(late) > _NAMES_SHOWN)
        heading = f"{len(people) - len(late)} of {len(people)} ready"
        server.panel("ready", heading, lines, on_answer=self._answer, yes="Ready", no="Not ready")
