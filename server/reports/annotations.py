"""One match's annotations as rows: bookmarks, ratings, chat and link samples."""

import math
from bisect import bisect_left
from typing import NamedTuple

from jetfall.server.reports.batches import Batch
from jetfall.server.reports.match_context import MatchContext, VariantLabels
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


class RatingRow(NamedTuple):
    match: int
    variant: str
    player: str
    stars: int


class ChatRow(NamedTuple):
    match: int
    time_s: float
    player: str
    team_only: bool
    text: str


class LinkSampleRow(NamedTuple):
    """The last three count from the same player's reading before, if there is one."""

    match: int
    time_s: float
    player: str
    rtt_ms: float | None
    loss_up: float | None
    loss_down: float | None
    queue_ticks_mean: float | None
    span_s: float
    starved: float
    clamped_claims: float


class Annotations:
    def __init__(
        self, recording: Recording, context: MatchContext, variants: VariantLabels
    ) -> None:
        number, seconds = context.number, context.seconds
        self._marks = recording.bookmarks()
        self.bookmarks = [
            BookmarkRow(number, seconds(n.tick), context.variant(n.tick), n.tick, *_said(n))
            for n in self._marks
        ]
        self.ratings = [
            RatingRow(number, variants.latest_label(note.variant), note.name, note.stars)
            for note in recording.notes_of(notes.RatingNote)
        ]
        self.chat = [
            ChatRow(number, seconds(note.tick), note.name, note.team_only, note.text)
            for note in recording.notes_of(notes.ChatLine)
        ]
        self.readings = _readings(recording, context)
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


def _said(note: notes.BookmarkNote) -> tuple[str, str, dict[str, float]]:
    return note.name, note.text, note.figures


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


def _readings(recording: Recording, context: MatchContext) -> list[LinkSampleRow]:
    readings, latest = [], dict[str, notes.LinkSample]()
    for note in recording.notes_of(notes.LinkSample):
        before, latest[note.name] = latest.get(note.name, note), note
        if _gain(before, note, "inputs") < 0:  # a new connection counts from zero
            before = note
        now = (note.figures.get(n) for n in ("rtt_ms", "loss_up", "loss_down", "queue_ticks_mean"))
        gains = (max(0.0, _gain(before, note, name)) for name in ("starved", "clamped_claims"))
        span_s = (note.tick - before.tick) * context.tick_s
        fields = context.number, context.seconds(note.tick), note.name, *now, span_s, *gains
        readings.append(LinkSampleRow._make(fields))
    return readings


def _gain(before: notes.LinkSample, now: notes.LinkSample, name: str) -> float:
    return now.figures.get(name, 0.0) - before.figures.get(name, 0.0)
