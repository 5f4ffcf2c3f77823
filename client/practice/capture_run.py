"""A capture run against a ghost: the player's best run, or a bot's until there is one."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from jetfall.client.practice.best_runs import Run, best_run_path, load_run, save_if_best
from jetfall.client.practice.seats import OTHER_SEAT
from jetfall.client.practice.solo_match import Pose
from jetfall.client.practice.timed_run import TimedRun
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.state import Event, Input
from jetfall.shared.wire.messages import ChooseLoadout, RosterRow


class BotRunProcess:
    """The first one on a machine compiles the bots, so the player does not wait for it."""

    def __init__(self, game_map: GameMap, tuning: Mapping[str, float]) -> None:
        self.run: Run | None = None
        self.failure = ""
        command = [sys.executable, "-P", "-X", "utf8", "-m", f"{__package__}.bot_run"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        job = pickle.dumps((game_map, dict(tuning)))
        threading.Thread(target=self._exchange, args=(job,), daemon=True).start()

    def close(self) -> None:
        self._process.kill()

    def _exchange(self, job: bytes) -> None:
        process, written = self._process, b""
        assert process.stdin
        assert process.stdout
        with suppress(OSError), process:  # it ends if its input is closed any sooner
            process.stdin.write(job)
            process.stdin.flush()
            written = process.stdout.readline()
        if written.endswith(b"\n"):
            self.run = Run.model_validate_json(written)
        else:
            self.failure = "No bot could set a time here"


class CaptureRun(TimedRun):
    def __init__(self, game_map: GameMap, tuning: Mapping[str, float]) -> None:
        self.best: Run | None = None
        self.problem = ""  # with the file of the best run
        self._path = best_run_path(game_map, tuning)
        try:
            self.best = load_run(self._path)
        except BadInputError as error:
            self.problem = f"Your best run was not loaded: {error}"
        super().__init__(game_map, tuning)
        self.bot = None if self.best else BotRunProcess(game_map, tuning)

    @property
    def ghost(self) -> Run | None:
        """A new best becomes the ghost at the next start."""
        return self._best_at_start or (self.bot.run if self.bot else None)

    @property
    def ghost_name(self) -> str:
        return self.roster[OTHER_SEAT].name

    def restart(self) -> None:
        super().restart()
        self._best_at_start, self._ghost_ticks = self.best, 0
        name = "Your best" if self.best else "Bot"
        self.roster[OTHER_SEAT] = RosterRow(OTHER_SEAT, name, self.player.team, True)

    def send(self, message: tuple[Any, ...]) -> None:
        super().send(message)
        if isinstance(message, ChooseLoadout) and not self.ticks:
            self.restart()

    def close(self) -> None:
        if self.bot:
            self.bot.close()

    def after_tick(self, controls: Input, events: Sequence[Event]) -> None:
        super().after_tick(controls, events)
        self._ghost_ticks += self.ticks > 0
        if self.result and (self.best is None or self.result.ticks < self.best.ticks):
            self.best = self.result
            try:
                save_if_best(self._path, self.best)
            except BadInputError as error:
                self.problem = f"Your best run was not saved: {error}"

    def draw_other(self, share: float) -> None:
        if (ghost := self.ghost) and 0 < self._ghost_ticks <= ghost.ticks:
            before, after = ghost.poses[self._ghost_ticks - 1 : self._ghost_ticks + 1]
            self.show_other(Pose(*before), Pose(*after), share, ghost.frame)
