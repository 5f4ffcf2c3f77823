"""Records a server's matches, one file each, while a person is active or always."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from jetfall.server.core.core import ServerCore
from jetfall.server.core.match.roster import Member
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.session import Session
from jetfall.shared.builds.version import build_version
from jetfall.shared.compiled.source_digest import rules_digest
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.recording import notes
from jetfall.shared.recording.blocks import Block, BlockKind
from jetfall.shared.recording.capture import RowBuffer, SeatInput, capture_tick, drain_buffer
from jetfall.shared.recording.head import head_block
from jetfall.shared.recording.quota import Quota
from jetfall.shared.recording.retention import Retention
from jetfall.shared.recording.tables import state_block
from jetfall.shared.recording.verification.resimulation_data import (
    ResimulationData,
    live_hash,
    resimulation_block,
)
from jetfall.shared.recording.writer import Blocks, OutputFile, RecordingWriter, file_stem
from jetfall.shared.sim.match import Command, Retune
from jetfall.shared.wire.messages import Chat, Display, ShowBanner

LINK_NOTE_TICKS = 144
LINK_NOTES_PER_DOUBLING = 50_000  # of the time between them, so that the longest match is one file
COMMANDS_PER_BLOCK = 2048  # which keeps a block's document under its limit
_MAX_WAITING_ANNOTATIONS = 4096
_MAX_WAITING_VIEWS = 256
_GAP_RATE = Rate(burst=3, per_s=1 / 60)  # each costs a keyframe, as much as seconds of play


class Recorder(Observer):
    """`warn` is called on the caller's thread, with one line for the host.

    A file begins with its first ticks. Until then, the one before it stays open for what people
    write, since a pause may hold those ticks back for good.
    """

    def __init__(
        self,
        core: ServerCore,
        folder: Path,
        always: bool,
        warn: Callable[[str], None],
        retention: Retention | None = None,
        label: str = "",
    ) -> None:
        if always:
            _make_folder(folder)
        self.is_recording = False
        self.label = label  # ends the names of its files
        self._game, self._session_manager = core.game, core.session_manager
        self._folder, self._always, self._warn = folder, always, warn
        build_version(), rules_digest()  # both are cached, and too slow for a tick
        self._writer = RecordingWriter(folder, retention or Retention())
        self._row_buffer = RowBuffer()
        self._output: OutputFile | None = None
        self._is_output_outdated = False  # it is of an earlier match
        self._quota = Quota()
        self._gaps = TokenBucket(_GAP_RATE)
        self._keyframe: Block | None = None  # waiting for the ticks that follow it
        self._notes: list[notes.Note] = []  # about the ticks in the buffer
        self._annotations: list[notes.Note] = []  # what people wrote
        self._views: list[Block] = []
        self._changed_seats: set[int] = set()
        self._commands: list[tuple[int, Command]] = []
        self._commands_in_keyframe = self._buffer_tick = self._next_link_tick = self._link_notes = 0
        self._is_behind = False
        self._display: Display | None = None
        core.game.observers.append(self)
        self.on_match_start()

    @property
    def path(self) -> Path | None:
        """Of the file that is being written, once there is one."""
        return self._output.path if self._output else None

    def close(self) -> None:
        if self in self._game.observers:
            self._game.observe_ticks(self, False)
            self._game.observers.remove(self)
            self._stop()
            self._end_file()
            self._writer.close()
            self._report_errors()

    def wait_for_disk(self) -> None:
        """For a game with no deadlines, which would rather wait than leave a gap."""
        self._writer.wait_for_room()

    def on_match_start(self) -> None:
        self._world, self._inputs = self._game.match.world, self._game.match.inputs
        self._variant: str | None = None
        self._start_if_wanted()

    def on_match_ending(self) -> None:
        self._stop()
        self._is_output_outdated = self._output is not None
        self._game.observe_ticks(self)

    def on_connect(self, session: Session) -> None:
        self._game.observe_ticks(self)

    def on_housekeeping(self, tick: int) -> None:
        if not self.is_recording:
            self._start_if_wanted()
        elif not self._is_wanted() and self._gaps.take(tick * TICK_S):
            self._stop()

    def on_tick(self, commands: list[Command]) -> None:
        if self._is_output_outdated:
            self._end_file()
        if self.is_recording and self._world.tick == self._buffer_tick:
            return  # an earlier observer's words began the segment, after this tick
        if commands and self.is_recording:
            self._keep_commands(commands)
        if not self.is_recording:
            self._start_if_wanted()
            self._game.observe_ticks(self, self.is_recording)
            return
        if self._changed_seats:
            self._note_seats()
        if capture_tick(self._row_buffer, self._world, self._inputs):
            self._note_links()
            self._flush()
            if self._quota.is_spent:
                self._stop()
                self._end_file()
                self._start_if_wanted()

    def on_member(self, member: Member) -> None:
        self._changed_seats.add(member.seat)

    def on_member_left(self, member: Member) -> None:
        self._changed_seats.add(member.seat)

    def on_chat(self, chat: Chat) -> None:
        self._annotate(notes.ChatLine(self._world.tick, *chat))

    def on_variant(self, name: str | None, tick: int) -> None:
        self._variant = name
        if self.is_recording:
            self._notes.append(notes.VariantChanged(tick, name))

    def on_bookmark(
        self, session_name: str, seat: int, tick: int, note: str, metrics: dict[str, float]
    ) -> None:
        self._annotate(notes.BookmarkNote(tick, seat, session_name, note, dict(metrics)))

    def on_view(self, session_name: str, tick: int, packed: bytes) -> None:
        """One that comes after its match's file is closed has no bookmark to go with."""
        if tick >= self._game.first_tick and len(self._views) < _MAX_WAITING_VIEWS:
            self._views.append(Block(BlockKind.VIEW, tick, 0, session_name, packed))
            if self._session_manager.paused:
                self._flush()

    def on_rating(self, session_name: str, seat: int, variant: str | None, stars: int) -> None:
        self._annotate(notes.RatingNote(self._world.tick, seat, session_name, variant, stars))

    def on_display(self, display: Display) -> None:
        self._display = display
        if self.is_recording:
            self._note_display()

    def on_banner(self, banner: ShowBanner, seat: int) -> None:
        self._annotate(notes.BannerShown(self._world.tick, seat, *banner))

    def _note_display(self) -> None:
        """Of those in one tick, as in a pause, only the last is kept."""
        if self._display:
            tick, last = self._world.tick, self._notes[-1] if self._notes else None
            if isinstance(last, notes.DisplayChanged) and last.tick == tick:
                self._notes.pop()
            items = ([row._asdict() for row in rows] for rows in self._display)
            self._notes.append(notes.DisplayChanged(tick, *items))

    def _is_wanted(self) -> bool:
        return self._always or self._session_manager.has_active_person

    def _start_if_wanted(self) -> None:
        """Each segment opens with all that it takes to play or verify it alone."""
        if self._writer.errors:
            self._report_errors()
        if self.is_recording or not self._is_wanted() or self._writer.is_full:
            return
        if self._output and not self._is_output_outdated:
            if self._output.has_failed:
                return
            if self._quota.is_spent:
                self._end_file()
        game, tick = self._game, self._world.tick
        self.is_recording, self._buffer_tick = True, tick
        game.observe_ticks(self)
        self._keyframe = Block(BlockKind.KEYFRAME, tick, 0, None, bytes(self._world))
        self._commands, self._commands_in_keyframe = [], len(game.match.commands)
        self._row_buffer.events_seen = self._world.events.count
        self._notes = [
            notes.TuningChanged(tick, dict(game.tuning)),
            notes.VariantChanged(tick, self._variant),
        ]
        self._changed_seats.update(game.roster.members)
        self._note_display()

    def _stop(self) -> None:
        if self.is_recording:
            self._flush()
            self.is_recording = False

    def _begin_file(self) -> Block:
        stage = self._game.stage
        self._output = OutputFile(self._folder, file_stem(f"{stage.game_map.name} {self.label}"))
        return head_block(
            self._buffer_tick,
            stage.packed,
            self._world.match_state.mode,
            started_at=time.time() - self._row_buffer.ticks * TICK_S,
            server=self._game.settings.name,
            map=stage.game_map.name,
            seed=str(self._game.settings.seed + self._game.match_number),
        )

    def _end_file(self) -> None:
        if self._output:
            end = Block(BlockKind.END, self._buffer_tick, 0, self._is_output_outdated or None)
            self._writer.submit(self._output, partial(list, [end]))
        self._output, self._is_output_outdated = None, False
        self._quota, self._link_notes = Quota(), 0

    def _keep_commands(self, commands: list[Command]) -> None:
        tick, new = self._world.tick - 1, commands[self._commands_in_keyframe :]
        self._commands_in_keyframe = 0
        if len(self._commands) + len(new) > COMMANDS_PER_BLOCK:
            self._stop()  # they piled up in a pause; a keyframe takes their place, and this tick's
            return
        self._commands += [(tick, command) for command in new]
        self._notes += [
            notes.TuningChanged(tick, dict(c.changes)) for c in new if isinstance(c, Retune)
        ]

    def _note_seats(self) -> None:
        """However often a seat changed hands before this tick, it costs one note."""
        tick, members = self._world.tick - 1, self._game.roster.members
        for seat in sorted(self._changed_seats):
            if member := members.get(seat):
                self._notes.append(
                    notes.PlayerJoined(tick, seat, member.name, member.team, member.is_bot)
                )
            else:
                self._notes.append(notes.PlayerLeft(tick, seat))
        self._changed_seats.clear()

    def _note_links(self) -> None:
        if (tick := self._world.tick) < self._next_link_tick:
            return
        doublings = self._link_notes // LINK_NOTES_PER_DOUBLING
        self._next_link_tick = tick + (LINK_NOTE_TICKS << doublings)
        for session in self._session_manager.sessions.values():
            if session.is_ready:
                known = {k: v for k, v in session.link_metrics().items() if v is not None}
                self._notes.append(notes.LinkSample(tick, session.seat, session.name, known))
                self._link_notes += 1

    def _annotate(self, note: notes.Note) -> None:
        """What people wrote does not wait for ticks, which a pause stops."""
        self._start_if_wanted()
        if not self.is_recording or len(self._annotations) >= _MAX_WAITING_ANNOTATIONS:
            return
        self._annotations.append(note)
        if self._session_manager.paused:
            self._flush()

    def _flush(self) -> None:
        """Hand the buffer and the notes to the writer."""
        if self._row_buffer.ticks:
            self._send_buffer()
        elif (
            (self._annotations or self._views)
            and self._output
            and not (self._quota.is_spent or self._output.has_failed)
        ):
            self._submit(partial(list, self._note_blocks([])))
        if self._output and self._output.has_failed and not self._is_output_outdated:
            self.is_recording = False

    def _send_buffer(self) -> None:
        tick, ticks = self._buffer_tick, self._row_buffer.ticks
        before = [] if self._output else [self._begin_file()]
        before += [self._keyframe] if self._keyframe else []
        self._quota.blocks += len(before) + 2
        before += self._note_blocks(self._notes)
        tables = drain_buffer(self._row_buffer)
        self._quota.count_events(tables["events"])
        inputs = np.frombuffer(tables.pop("inputs"), SeatInput.dtype)
        # Whatever has changed the world since the buffer's last tick is in no block of inputs.
        has_moved_on = self._game.match.commands or self._world.tick != tick + ticks
        resimulation = ResimulationData(
            inputs, self._commands, "" if has_moved_on else live_hash(self._world)
        )
        self._keyframe, self._notes, self._commands, self._buffer_tick = None, [], [], tick + ticks
        has_head = before and before[0].kind == BlockKind.HEAD
        if (
            not self._submit(partial(_buffer_blocks, before, tick, ticks, tables, resimulation))
            and has_head
        ):
            self._output = None

    def _note_blocks(self, about_ticks: list[notes.Note]) -> list[Block]:
        """They take the waiting remarks and views along."""
        written, self._annotations = about_ticks + self._annotations, []
        views, self._views = self._views, []
        self._quota.blocks += len(views)
        return self._quota.note_blocks(written) + views

    def _submit(self, blocks: Blocks) -> bool:
        assert self._output
        if self._writer.submit(self._output, blocks):
            return True
        self.is_recording = False
        if not self._is_behind:
            self._warn("the disk is too slow, so the recording will have gaps")
        self._is_behind = True
        return False

    def _report_errors(self) -> None:
        while self._writer.errors:
            self._warn(self._writer.errors.popleft())


def _buffer_blocks(
    before: list[Block],
    tick: int,
    ticks: int,
    tables: dict[str, bytes],
    resimulation: ResimulationData,
) -> list[Block]:
    # The inputs go first, so that a file cut short has them for every tick that it shows.
    return [
        *before,
        resimulation_block(tick, ticks, resimulation),
        state_block(tick, ticks, tables),
    ]


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInputError(f"cannot record to {folder}: {error.strerror}") from None
