"""Times a capture, from the first move at the team's first spawn. People and bots run the same."""

from collections.abc import Mapping, Sequence

from jetfall.client.practice.best_runs import MAX_RUN_TICKS, Run, values_for_runs
from jetfall.client.practice.seats import SEAT
from jetfall.client.practice.solo_match import SoloMatch, pose_of
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.enums import Button, EventKind
from jetfall.shared.sim.state import Event, Input

_STARTING_BUTTONS = Button.JUMP | Button.JET | Button.FIRE


class TimedRun(SoloMatch):
    def __init__(self, game_map: GameMap, tuning: Mapping[str, float]) -> None:
        super().__init__(game_map, "Capture run", tuning)
        self._map_name, self._values = game_map.name, values_for_runs(tuning)
        self.restart()

    @property
    def ticks(self) -> int:
        """On the clock."""
        return len(self._poses) - 1

    def restart(self) -> None:
        self.respawn({SEAT: self.match.arena.bases[0].spawns[0]})
        self.grab_tick: int | None = None
        self.result: Run | None = None
        self._poses = [pose_of(self.player)]

    def after_tick(self, controls: Input, events: Sequence[Event]) -> None:
        is_moving = controls.forward or controls.right or controls.buttons & _STARTING_BUTTONS
        if not (self.ticks or is_moving):
            self._poses = [pose_of(self.player)]
        elif not self.result:
            self._count_tick(events)

    def _count_tick(self, events: Sequence[Event]) -> None:
        self._poses.append(pose_of(self.player))
        kinds = {event.kind for event in events}
        if self.grab_tick is None and EventKind.FLAG_TAKEN in kinds:
            self.grab_tick = self.ticks
        if EventKind.FLAG_CAPTURED in kinds:
            frame, grab_tick = self.player.pawn.body.frame, self.grab_tick or 0
            self.result = Run(
                map=self._map_name,
                tuning=self._values,
                frame=frame,
                grab_tick=grab_tick,
                poses=list(self._poses),
            )
        elif self.ticks >= MAX_RUN_TICKS:
            self.restart()
