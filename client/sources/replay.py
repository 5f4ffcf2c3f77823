"""A recording as a source for the window."""

from typing import Any

from jetfall.client.sources.match_source import MatchView
from jetfall.client.sources.playback import Playback
from jetfall.client.sources.timeline import Timeline
from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.recording.notes import PlayerJoined
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.state import Input


class ReplaySource:
    status = "Opening the recording"

    def __init__(
        self,
        recording: Recording,
        start_s: float = 0.0,
        seat: int | None = None,
        own_name: str | None = None,
    ) -> None:
        check_seat(recording, seat)
        self.playback = playback = Playback(recording, own_name)
        self.timeline = Timeline(recording)
        self.is_held = False  # time waits while the window cannot draw
        self._place = recording.game_map, build_arena(recording.game_map), recording.header.server
        self._advanced_at: float | None = None
        playback.seek_time(start_s)
        playback.seat = _likeliest_subject(playback, own_name) if seat is None else seat

    def advance(self, controls: Input, now: float) -> MatchView:
        playback = self.playback
        elapsed_s = 0.0 if self.is_held or self._advanced_at is None else now - self._advanced_at
        self._advanced_at = now
        scene = playback.advance(elapsed_s)
        return MatchView(scene, *self._place, playback.roster, playback.scores, playback.pings_ms)

    def take_messages(self) -> list[Any]:
        said, self.playback.inbox = self.playback.inbox, []
        return said

    def send(self, message: tuple[Any, ...]) -> None:
        """There is no server to hear it."""

    def close(self) -> None:
        self.playback.recording.close()


def check_seat(recording: Recording, seat: int | None) -> None:
    if seat is not None and all(note.seat != seat for note in recording.notes_of(PlayerJoined)):
        raise BadInputError(f"nobody had seat {seat} in this recording")


def _likeliest_subject(playback: Playback, own_name: str | None) -> int:
    """The viewer's own player, or the author of the next bookmark, or a person, or anybody.

    Those who have yet to spawn count: a server begins to record just before its first person does.
    """
    if playback.own:
        return playback.own.seat
    joins = playback.recording.notes_of(PlayerJoined)
    coming = [note for note in joins if not note.is_bot and note.tick >= int(playback.tick)]
    own = [note.seat for note in coming if note.name == own_name]
    authors = [mark.seat for mark in playback.bookmarks if mark.tick >= playback.tick]
    people = [seat for seat, row in playback.roster.items() if not row.is_bot]
    seated = [seat for seat in authors + people if seat in playback.roster]
    return next(iter(own + seated + [note.seat for note in coming]), 0)
