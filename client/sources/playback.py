"""Plays a recording without simulating it, and without a window."""

from bisect import bisect_right
from contextlib import suppress
from functools import lru_cache

from jetfall.client.core.scene import Scene
from jetfall.client.sources.replay_scene import ReplaySceneBuilder, TickRows
from jetfall.client.sources.timeline import Timeline
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording import notes
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.tables import rows_where
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.tuning_vars import TUNING_VARS, make_tuning
from jetfall.shared.wire.messages import Chat, Display, RosterRow, ScoreRow, ShowBanner, validate

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
BOOKMARK_LEAD_S = 5.0  # what felt wrong came before the key was pressed
MARK_LEAD_S = 4.0
_MAX_STEP_S = 0.25
_LONGEST_UNCUT_TICKS = 1.5
_NOTHING_SHOWN = notes.DisplayChanged(0, [], [], [])


class Playback:
    def __init__(self, recording: Recording, own_name: str | None = None) -> None:
        """In a server's recording, the person with `own_name` is the viewer's own player."""
        if not recording.ticks:
            with recording.naming_errors():
                raise BadInputError("it holds no tick")
        self.recording = recording
        self.scene = Scene()
        self.tick: float = recording.first_tick
        self.cuts = 0  # seeks that went further than the next or the last tick
        self.is_paused = False
        self.speed = 1.0
        self.seat = NOBODY  # whose view it is
        self.is_first_person = True  # otherwise the scene is a spectator's
        self.own: RosterRow | None = None  # the viewer's own player, as last seated
        self.roster: dict[int, RosterRow] = {}
        self.scores: dict[int, ScoreRow] = {}
        self.pings_ms: dict[int, int] = {}
        self.variant: str | None = None
        self.inbox: list[Chat | ShowBanner | Display] = []
        self.bookmarks = recording.bookmarks()
        self._scene_builder = ReplaySceneBuilder(self.scene, recording)
        self._chunk = lru_cache(maxsize=4)(recording.chunk)
        self._rows_at = lru_cache(maxsize=4)(self._read_rows)
        self._note_ticks = [note.tick for note in recording.notes]
        self._notes_taken = 0
        self._own_name = None if recording.header.by_client else own_name
        self._recorded_seat = NOBODY  # the one that a client's recording has in full
        self._display = self._display_given = _NOTHING_SHOWN
        self._seated: dict[int, RosterRow] = {}
        self._changes: dict[str, float] = {}
        self._tuned_for: dict[str, float] | None = None
        self.seek(recording.first_tick)

    @property
    def time_s(self) -> float:
        return self.time_of(self.tick)

    @property
    def length_s(self) -> float:
        return self.time_of(self.recording.end_tick - 1)

    @property
    def has_ended(self) -> bool:
        return self.tick >= self.recording.end_tick - 1

    def time_of(self, tick: float) -> float:
        return (tick - self.recording.first_tick) * self.recording.header.tick_s

    def advance(self, elapsed_s: float) -> Scene:
        if not self.is_paused:
            ticks = min(elapsed_s, _MAX_STEP_S) * self.speed / self.recording.header.tick_s
            wanted = min(self.tick + ticks, self.recording.end_tick - 1)
            if self._recorded(wanted) == wanted:
                self._play_to(wanted)
            else:
                self.seek(wanted)
        self._draw()
        return self.scene

    def seek(self, tick: float) -> None:
        """A tick that was not recorded leads to the next one that was."""
        before, self.tick = self.tick, self._recorded(tick)
        self.cuts += abs(self.tick - before) > _LONGEST_UNCUT_TICKS
        self._bookmark: int | None = None
        self._take_notes()
        self.inbox[:] = [each for each in self.inbox if isinstance(each, Display)][-1:]
        self._set_tick()
        self._draw()

    def seek_time(self, seconds: float) -> None:
        self.seek(self.recording.first_tick + seconds / self.recording.header.tick_s)

    def skip(self, seconds: float) -> None:
        """Going back over a gap lands before it."""
        wanted = self.tick + seconds / self.recording.header.tick_s
        location = self.recording.state_blocks[self.recording.index_at(wanted)]
        self.seek(min(wanted, location.tick + location.ticks - 1) if seconds < 0 else wanted)

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def is_known(self, seat: int) -> bool:
        """A client's recording lacks those who are dead or out of sight, but for its own player."""
        return self._has_all_of(seat) or (seat != NOBODY and self.scene.figures[seat].shown)

    def follow_next(self, step: int) -> None:
        if seats := sorted(filter(self.is_known, self.roster), reverse=step < 0):
            beyond = (seat for seat in seats if (seat - self.seat) * step > 0)
            self.seat = next(beyond, seats[0])

    def jump_to_bookmark(self, index: int) -> None:
        """To a little before it, through its author's eyes."""
        mark = self.bookmarks[index]
        self.seek(mark.tick - BOOKMARK_LEAD_S / self.recording.header.tick_s)
        self._bookmark = index
        self.seat, self.is_first_person, self.is_paused = mark.seat, True, False

    def next_bookmark(self, step: int) -> None:
        """Go on from the one last jumped to, or after any other seek, from the present time."""
        if self._bookmark is None:
            passed = sum(mark.tick <= self.tick for mark in self.bookmarks)
            index = passed if step > 0 else passed - 1
        else:
            index = self._bookmark + step
        if self.bookmarks:
            self.jump_to_bookmark(index % len(self.bookmarks))

    def next_mark(self, timeline: Timeline, step: int) -> None:
        """To a little before a capture, or a kill or death of the player who is followed.

        Forward, it passes over one that is that near. Back, it goes to one that was just seen.
        """
        lead_ticks = MARK_LEAD_S / self.recording.header.tick_s
        from_tick = self.tick + lead_ticks + 0.5 if step > 0 else self.tick
        if (tick := timeline.next_mark(self.seat, from_tick, step)) is not None:
            self.seek(tick - lead_ticks)

    def _has_all_of(self, seat: int) -> bool:
        return seat == self._recorded_seat or not self.recording.header.by_client

    def _recorded(self, tick: float) -> float:
        recording = self.recording
        tick = min(max(tick, recording.first_tick), recording.end_tick - 1)
        index = recording.index_at(tick)
        location = recording.state_blocks[index]
        return (
            tick
            if tick < location.tick + location.ticks
            else recording.state_blocks[index + 1].tick
        )

    def _play_to(self, tick: float) -> None:
        passed, self.tick = range(int(self.tick) + 1, int(tick) + 1), tick
        # A tick's events happen on the way to its positions.
        for next_tick in (whole + 1 for whole in passed if self._recorded(whole + 1) == whole + 1):
            self._scene_builder.emit_events(self._rows_at(next_tick).events)
        if passed:
            self._take_notes()
            self._set_tick()

    def _read_rows(self, tick: int) -> TickRows:
        chunk = self._chunk(self.recording.index_at(tick))
        players, shots, events = (
            rows_where(table, (table["tick"] == tick).nonzero()[0])
            for table in (chunk.players, chunk.shots, chunk.events)
        )
        teams = {name: values[:, tick - chunk.tick] for name, values in chunk.teams.items()}
        return TickRows(players, shots, teams, events)

    def _set_tick(self) -> None:
        whole = int(self.tick)
        now = self._rows_at(whole)
        then = self._rows_at(whole + 1) if self._recorded(whole + 1) == whole + 1 else now
        self._scene_builder.set_ticks(now, then)
        columns = [now.players[name].tolist() for name in ScoreRow._fields]
        self.scores = {row[0]: ScoreRow(*row) for row in zip(*columns, strict=True)}
        self.roster = {seat: self._seated[seat] for seat in self.scores if seat in self._seated}

    def _draw(self) -> None:
        self.scene.tick = self.scene.own_tick = self.tick
        self._scene_builder.blend(self.tick % 1)
        is_as_player = self.is_first_person and self._has_all_of(self.seat)
        self.is_zooming = self._scene_builder.follow(self.seat if is_as_player else NOBODY)

    def _take_notes(self) -> None:
        due = bisect_right(self._note_ticks, self.tick)
        if due < self._notes_taken:
            self._notes_taken, self.pings_ms, self._display = 0, {}, _NOTHING_SHOWN
            self._recorded_seat = NOBODY
        for note in self.recording.notes[self._notes_taken : due]:
            self._take_note(note)
        self._notes_taken = due
        if (shown := self._display) is not self._display_given:
            self._display_given = shown
            display = validate(Display, (shown.markers, shown.zones, shown.panels))
            self.inbox.append(display or Display([], [], []))
        if self._changes != self._tuned_for:
            self._tuned_for = self._changes
            self.scene.tuning = _nearest_tuning(
                self.recording.header.default_tuning | self._changes
            )

    def _take_note(self, note: notes.Note) -> None:
        match note:
            case notes.LinkSample():
                self.pings_ms[note.seat] = round(note.figures.get("rtt_ms", 0))
            case notes.PlayerJoined():
                self._seated[note.seat] = RosterRow(note.seat, note.name, note.team, note.is_bot)
                self.pings_ms.pop(note.seat, None)
                is_named = note.name == self._own_name and not note.is_bot
                if is_named or note.seat == self._recorded_seat:
                    self._set_own(self._seated[note.seat])
            case notes.OwnSeat():
                self._recorded_seat = note.seat
            case notes.ChatLine():
                line = note.seat, note.name, note.text, note.team_only
                self.inbox.append(validate(Chat, (*line, note.call, note.position)) or Chat(*line))
            case notes.BannerShown() if note.seat in (NOBODY, self.seat):
                if banner := validate(ShowBanner, (note.heading, note.detail, note.colour)):
                    self.inbox.append(banner)
            case notes.DisplayChanged():
                self._display = note
            case notes.TuningChanged():
                self._changes = note.changes
            case notes.VariantChanged():
                self.variant = note.name

    def _set_own(self, row: RosterRow) -> None:
        """A view of the own player moves along to its new seat."""
        if self.seat == (self.own.seat if self.own else NOBODY):
            self.seat = row.seat
        self.own = row


def _nearest_tuning(values: dict[str, float]) -> Tuning:
    """It only sizes what is drawn, so a value that this release does not know is passed over."""
    tuning = make_tuning()
    for name in values.keys() & TUNING_VARS.keys():
        with suppress(BadInputError):
            TUNING_VARS[name].write(tuning, values[name])
    return tuning
