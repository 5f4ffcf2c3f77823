"""What a bookmark's author saw, for a replay to draw over the server's state."""

from functools import lru_cache

import numpy as np

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.diagnosis.bookmarks import view_of
from jetfall.shared.diagnosis.classifier import Classifier
from jetfall.shared.diagnosis.disturbances import Cause, refused_shots, time_of_input
from jetfall.shared.diagnosis.view_log import STEPS_PER_M, STEPS_PER_TICK, VIEW_S, ViewLog
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.notes import BookmarkNote
from jetfall.shared.recording.reader import Recording

_RAY_LINGERS_MS = 1000
_AFTER_S = 2.0


class PlayerView:
    def __init__(self, mark: BookmarkNote, log: ViewLog) -> None:
        self.mark, self.log = mark, log
        classifier = Classifier(log)
        self.diagnosis = classifier.bookmark()
        self._slow_frames = [d for d in classifier.disturbances if d.cause is Cause.SLOW_FRAME]
        self.shot_times = np.array([time_of_input(log, tick) for tick in log.shots["tick"]])
        self.refused = refused_shots(log)
        pictures = log.pictures
        self._own_ticks = np.maximum.accumulate(pictures["own_tick"]) / STEPS_PER_TICK
        self._positions = np.column_stack([log.players[axis] for axis in "xyz"]) / STEPS_PER_M

    def time_at(self, tick: float) -> float | None:
        """When the author's screen had the author at this tick, if the log goes that far."""
        ticks = self._own_ticks
        if not len(ticks) or not ticks[0] <= tick <= ticks[-1]:
            return None
        return float(np.interp(tick, ticks, self.log.pictures["time"]))

    def players_at(self, time: float) -> dict[int, Vec3]:
        """The feet of each seat that was drawn. A screen stood still during a slow frame."""
        slow = (each for each in self._slow_frames if each.start < time < each.end)
        time, times = next((each.start for each in slow), time), self.log.pictures["time"]
        picture, share = divmod(float(np.interp(time, times, np.arange(len(times)))), 1)
        before, after = self._picture(int(picture)), self._picture(int(picture) + 1)
        return {seat: at + (after.get(seat, at) - at) * share for seat, at in before.items()}

    def rays_at(self, time: float) -> list[tuple[Vec3, Vec3, bool]]:
        """Recent hitscan shots: start, end, and whether the server refused the hit."""
        ages, rays = time - self.shot_times, []
        for row in np.flatnonzero((ages >= 0) & (ages < _RAY_LINGERS_MS)):
            start, end = (
                Vec3(*(self.log.shots[f"{name}_{axis}"][row] / STEPS_PER_M for axis in "xyz"))
                for name in ("from", "to")
            )
            if start != end:
                rays.append((start, end, row in self.refused))
        return rays

    def _picture(self, number: int) -> dict[int, Vec3]:
        rows = self.log.players["picture"] == number
        seats, places = self.log.players["seat"][rows].tolist(), self._positions[rows].tolist()
        return {seat: Vec3(*place) for seat, place in zip(seats, places, strict=True)}


class PlayerViews:
    def __init__(self, recording: Recording, bookmarks: list[BookmarkNote]) -> None:
        self._recording, self._bookmarks = recording, bookmarks
        self._load = lru_cache(maxsize=8)(self._read)

    def at(self, seat: int, tick: float) -> PlayerView | None:
        """That of the seat's next bookmark, or of one just passed."""
        tick_s = self._recording.header.tick_s
        for index, mark in enumerate(self._bookmarks):
            is_near = -_AFTER_S < (mark.tick - tick) * tick_s < VIEW_S
            if is_near and mark.seat == seat and (view := self._load(index)):
                return view
        return None

    def _read(self, index: int) -> PlayerView | None:
        mark = self._bookmarks[index]
        try:
            log = view_of(self._recording, mark)
        except BadInputError:  # the match itself can still be watched
            return None
        return PlayerView(mark, log) if log else None
