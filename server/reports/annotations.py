"""One match's annotations as rows: bookmarks, ratings and chat."""

import math
from bisect import bisect_left
from typing import NamedTuple

from jetfall.server.reports.batches import Batch
from jetfall.server.reports.match_context import MatchContext
from jetfall.shared.diagnosis.bookmarks import diagnose_bookmark
from jetfall.shared.display_names import cause_title
from jetfall.shared.recording import notes
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import FRAMES, PlayerStatus
from jetfall.shared.recording.tables import Table


class BookmarkRow(NamedTuple):
    match: int
    time_s: float
    variant: str
    tick: int
    player: str
    note: str
    figures: dict[str, float]
    doing: str = ""
    x: float | None = None
    y: float | None = None
    replay: str = ""
    cause: str = ""  # the likely one, if the client sent what it saw
    evidence: str = ""


class RatingRow(NamedTuple):
    match: int | None  # the one rated, if it is in the report
    variant: str
    player: str
    stars: int


class ChatRow(NamedTuple):
    match: int
    time_s: float
    player: str
    team_only: bool
    text: str


class Annotations:
    def __init__(self, recording: Recording, context: MatchContext) -> None:
        number, seconds = context.number, context.seconds
        self._marks = recording.bookmarks()
        self.bookmarks = [_bookmark_row(recording, mark, context) for mark in self._marks]
        self.ratings = recording.notes_of(notes.RatingNote)  # which may be of an earlier match
        self.chat = [
            ChatRow(number, seconds(note.tick), note.name, note.team_only, note.text)
            for note in recording.notes_of(notes.ChatLine)
        ]
        self._causes = context.causes

    def take(self, batch: Batch) -> None:
        """Look up what the author of each bookmark was doing."""
        ticks = batch.tick, batch.end_tick
        for index in range(*(bisect_left(self._marks, t, key=lambda n: n.tick) for t in ticks)):
            mark = self._marks[index]
            if batch.has_player(mark.seat, mark.tick):
                player = batch.player_at(mark.seat, mark.tick)
                self.bookmarks[index] = self.bookmarks[index]._replace(
                    doing=_doing(player, self._causes), x=float(player["x"]), y=float(player["y"])
                )


def _bookmark_row(
    recording: Recording, mark: notes.BookmarkNote, context: MatchContext
) -> BookmarkRow:
    time_s = context.seconds(mark.tick)
    when = context.number, time_s, context.variant(mark.tick), mark.tick
    replay = context.replay(time_s, mark.seat)
    row = BookmarkRow(*when, mark.name, mark.text, mark.figures, replay=replay)
    if found := diagnose_bookmark(recording, mark):
        return row._replace(cause=found.cause.value, evidence=found.evidence)
    return row


def _doing(player: Table, causes: tuple[str, ...]) -> str:
    status = int(player["status"])
    if not status & PlayerStatus.ALIVE:
        return "Dead"
    motion = "in the air"
    if status & PlayerStatus.JETTING:
        motion = "jetting"
    elif status & PlayerStatus.GROUNDED:
        motion = "gliding" if status & PlayerStatus.GLIDING else "on foot"
    speed = math.hypot(player["vx"], player["vy"], player["vz"])
    frame, weapon = FRAMES[player["frame"]].title(), cause_title(causes[player["weapon"]])
    return f"{frame}, {motion} at {speed:.0f} m/s, {weapon}"
