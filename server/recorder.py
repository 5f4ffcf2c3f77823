"""Records a server's matches, one file each, while a person is connected or always."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from jetfall.server.core.core import ServerCore
from jetfall.server.core.observer import Observer
from jetfall.server.core.roster import Member
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S
from jetfall.shared.match import Command, Retune
from jetfall.shared.recording import notes
from jetfall.shared.recording.blocks import Block, Kind
from jetfall.shared.recording.capture import SeatInput, Tape, capture_tick, empty_tape
from jetfall.shared.recording.proof import Proof, live_hash, proof_block
from jetfall.shared.recording.rows import EVENTS
from jetfall.shared.recording.tables import present_layout, state_block
from jetfall.shared.recording.writer import Blocks, Reel, Writer
from jetfall.shared.sim.knobs import KNOBS
from jetfall.shared.sources import rules_digest
from jetfall.shared.wire.messages import Chat

LINK_NOTE_TICKS = 144
_NOTES_PER_BLOCK = 256  # keeps a block's text under its limit


class Recorder(Observer):
    """`warn` is called on the caller's thread, with one line for the host."""

    def __init__(
        self, core: ServerCore, folder: Path, always: bool, warn: Callable[[str], None]
    ) -> None:
        if always:
            _make_folder(folder)
        self.is_recording = False
        self._game, self._lobby, self._sessions = core.game, core.lobby, core.lobby.sessions
        self._folder, self._always, self._warn = folder, always, warn
        self._release, self._rules = version("jetfall"), rules_digest()
        self._writer = Writer()
        self._tape = Tape()
        self._reel: Reel | None = None
        self._notes: list[notes.Note] = []
        self._commands: list[tuple[int, Command]] = []
        self._commands_in_keyframe = self._next_link_tick = 0
        self._is_behind = False
        core.game.observers.append(self)
        self.on_match_start()

    @property
    def path(self) -> Path | None:
        """Of this match's file, once there is one."""
        return self._reel.path if self._reel else None

    def close(self) -> None:
        if self in self._game.observers:
            self._game.observers.remove(self)
            self.on_match_ending()
            self._writer.close()
            self._pass_on_troubles()

    def on_match_start(self) -> None:
        self._world, self._inputs = self._game.match.world, self._game.match.inputs
        self._variant: str | None = None
        self._start_if_wanted()

    def on_match_ending(self) -> None:
        self._stop()
        if self._reel:
            self._submit(partial(list, [Block(Kind.END, self._world.tick, 0, None)]))
            self._reel = None

    def on_tick(self, commands: list[Command]) -> None:
        if not self.is_recording:
            self._start_if_wanted()
            return
        if commands:
            self._keep_commands(commands)
        if capture_tick(self._tape, self._world, self._inputs):
            self._note_links()
            self._cut()
        elif not (self._always or self._sessions):
            self._stop()

    def on_member(self, member: Member) -> None:
        tick = self._world.tick
        self._note(notes.Seated(tick, member.seat, member.name, member.team, member.is_bot))

    def on_member_left(self, member: Member) -> None:
        self._note(notes.Left(self._world.tick, member.seat))

    def on_chat(self, chat: Chat) -> None:
        self._note_now(notes.Said(self._world.tick, *chat))

    def on_variant(self, name: str | None, tick: int) -> None:
        self._variant = name
        self._note(notes.Variant(tick, name))

    def on_bookmark(
        self, session_name: str, seat: int, tick: int, note: str, figures: dict[str, float]
    ) -> None:
        self._note_now(notes.Bookmark(tick, seat, session_name, note, dict(figures)))

    def on_rating(self, session_name: str, seat: int, variant: str | None, stars: int) -> None:
        self._note_now(notes.Rating(self._world.tick, seat, session_name, variant, stars))

    def _start_if_wanted(self) -> None:
        """Each stretch opens with all that it takes to play or verify it alone."""
        if self._writer.troubles:
            self._pass_on_troubles()
        if self.is_recording or not (self._always or self._sessions):
            return
        if (self._reel and self._reel.has_failed) or self._writer.is_full:
            return
        game, tick = self._game, self._world.tick
        blocks = [Block(Kind.KEYFRAME, tick, 0, None, bytes(self._world))]
        if self._reel is None:
            self._reel = Reel(self._folder, _file_stem(game.stage.game_map.name))
            blocks.insert(0, Block(Kind.HEAD, tick, 0, vars(self._head()), game.stage.packed))
        self.is_recording = True
        self._submit(partial(list, blocks))
        self._commands_in_keyframe = len(game.match.commands)
        self._tape.events_seen = self._world.events.count
        self._notes += [notes.Tuned(tick, dict(game.tuning)), notes.Variant(tick, self._variant)]
        for member in game.roster.members.values():
            self.on_member(member)

    def _stop(self) -> None:
        if self.is_recording:
            self._cut()
            self.is_recording = False

    def _head(self) -> notes.Head:
        return notes.Head(
            release=self._release,
            rules=self._rules,
            started_at=time.time(),
            server=self._game.settings.name,
            map=self._game.stage.game_map.name,
            tick_s=TICK_S,
            default_tuning={name: knob.default for name, knob in KNOBS.items()},
            tables=present_layout(),
            event_details={kind: list(words) for kind, words in EVENTS.items()},
        )

    def _keep_commands(self, commands: list[Command]) -> None:
        tick = self._world.tick - 1
        for command in commands[self._commands_in_keyframe :]:
            self._commands.append((tick, command))
            if isinstance(command, Retune):
                self._note(notes.Tuned(tick, dict(command.changes)))
        self._commands_in_keyframe = 0

    def _note(self, note: notes.Note) -> None:
        if self.is_recording:
            self._notes.append(note)

    def _note_now(self, note: notes.Note) -> None:
        """What people wrote does not wait for ticks, which a pause stops."""
        self._start_if_wanted()
        self._note(note)
        if self._lobby.paused:
            self._send_notes()

    def _note_links(self) -> None:
        if (tick := self._world.tick) < self._next_link_tick:
            return
        self._next_link_tick = tick + LINK_NOTE_TICKS
        for session in self._sessions.values():
            if session.is_ready:
                known = {k: v for k, v in session.link_figures().items() if v is not None}
                self._note(notes.Link(tick, session.seat, session.name, known))

    def _send_notes(self) -> None:
        if self._notes:
            self._submit(partial(_note_blocks, self._notes))
            self._notes = []

    def _cut(self) -> None:
        """Hand the tape to the writer."""
        self._send_notes()
        if ticks := self._tape.ticks:
            tables = empty_tape(self._tape)
            inputs = np.frombuffer(tables.pop("inputs"), SeatInput.dtype)
            # Commands since the last tick have changed the world, and are in no proof.
            state_hash = "" if self._game.match.commands else live_hash(self._world)
            proof, self._commands = Proof(inputs, self._commands, state_hash), []
            self._submit(partial(_tape_blocks, self._world.tick - ticks, ticks, tables, proof))
        if self._reel and self._reel.has_failed:
            self.is_recording = False

    def _submit(self, blocks: Blocks) -> None:
        assert self._reel
        if not self._writer.submit(self._reel, blocks):
            self.is_recording = False
            empty_tape(self._tape)
            self._commands = []
            if not self._is_behind:
                self._warn("the disk is too slow, so the recording will have gaps")
            self._is_behind = True

    def _pass_on_troubles(self) -> None:
        while self._writer.troubles:
            self._warn(self._writer.troubles.popleft())


def _tape_blocks(tick: int, ticks: int, tables: dict[str, bytes], proof: Proof) -> list[Block]:
    # The proof goes first, so that a file cut short has one for every tick that it shows.
    return [proof_block(tick, ticks, proof), state_block(tick, ticks, tables)]


def _note_blocks(written: list[notes.Note]) -> Iterator[Block]:
    for start in range(0, len(written), _NOTES_PER_BLOCK):
        batch = written[start : start + _NOTES_PER_BLOCK]
        yield Block(Kind.NOTES, batch[0].tick, 0, notes.write_notes(batch))


def _file_stem(map_name: str) -> str:
    plain = re.sub(r"[^a-z0-9]+", "-", map_name.lower()).strip("-") or "map"
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{plain}"


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInputError(f"cannot record to {folder}: {error.strerror}") from None
