"""Takes the player through the lessons, one after another."""

from collections.abc import Sequence
from typing import Any

from jetfall.client.practice.course import course_map
from jetfall.client.practice.lessons import LESSONS
from jetfall.client.practice.seats import OTHER_SEAT, SEAT
from jetfall.client.practice.solo_match import Pose, SoloMatch, pose_of
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import FlagState, Frame
from jetfall.shared.sim.match import Outfit, Seat, Vacate
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.physics.arena import Spawn
from jetfall.shared.sim.state import Event, Input
from jetfall.shared.wire.messages import ChooseLoadout, RosterRow

_PAUSE_TICKS = round(4.0 / TICK_S)  # between attempts
_USUAL_LOADOUT = ChooseLoadout(Frame.STRIDER, 0)
_LONGEST_STRIDE_M = 10.0


class LessonMatch(SoloMatch):
    _target_poses: tuple[Pose, Pose]  # before the last tick, and after it

    def __init__(self, name: str) -> None:
        super().__init__(course_map(), "Practice", {})
        self.name = name  # of the lesson
        self.passed: list[str] = []
        self._chosen = _USUAL_LOADOUT
        self._start()

    @property
    def next_name(self) -> str | None:
        names = [*LESSONS, None]
        return names[names.index(self.name) + 1]

    def restart(self) -> None:
        """Goes on to the next lesson, if this one has been passed."""
        if self.lesson.is_passed and self.next_name:
            self.name = self.next_name
        self._start()

    def send(self, message: tuple[Any, ...]) -> None:
        if isinstance(message, ChooseLoadout):
            self._chosen = message

    def after_tick(self, controls: Input, events: Sequence[Event]) -> None:
        lesson, target = self.lesson, self.world.players[OTHER_SEAT]
        lesson.resupply()
        if lesson.keeps_loadout:
            super().send(self._chosen)
        if not (lesson.is_passed or lesson.failure):
            lesson.update(events)
            self.passed += [self.name] * lesson.is_passed
        elif self.next_name or lesson.failure:
            self._waited_ticks += 1
        self.match.inputs.seats[OTHER_SEAT] = lesson.target_input()
        self._target_poses = self._target_poses[1], pose_of(target)
        if self._waited_ticks >= _PAUSE_TICKS:
            self.restart()

    def draw_other(self, share: float) -> None:
        (before, after), target = self._target_poses, self.world.players[OTHER_SEAT].pawn
        if target.alive and abs(after.y - before.y) < _LONGEST_STRIDE_M:
            self.show_other(before, after, share, target.body.frame)

    def _start(self) -> None:
        kind = LESSONS[self.name]
        spawns = {SEAT: Spawn(position=kind.start)}
        self.match.apply(Outfit(SEAT, *_USUAL_LOADOUT))
        self.match.apply(Vacate(OTHER_SEAT))
        self.roster.pop(OTHER_SEAT, None)
        if kind.target_start:
            self.match.apply(Seat(OTHER_SEAT, team=1))
            self.roster[OTHER_SEAT] = RosterRow(OTHER_SEAT, "Runner", 1, True)
            spawns[OTHER_SEAT] = Spawn(position=kind.target_start)
        self.respawn(spawns)
        for team, flag in enumerate(self.world.match_state.flags):
            if not (kind.has_flag and team != self.player.team):
                flag.state, flag.position = FlagState.ABSENT, ZERO  # where nobody comes
        self.lesson, self._waited_ticks = kind(self.world, self.match.inputs.seats[SEAT]), 0
        self._target_poses = (pose_of(self.world.players[OTHER_SEAT]),) * 2
