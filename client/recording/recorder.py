"""Writes a player's matches to disk, one file each. A frame only hands samples to the writer."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from jetfall.client.recording.sample_blocks import BLOCK_TICKS, head_of, notes_of, state_of
from jetfall.client.recording.samples import Sample
from jetfall.shared.maps.formats.packing import pack_map
from jetfall.shared.recording.blocks import Block, BlockKind
from jetfall.shared.recording.quota import Quota
from jetfall.shared.recording.retention import Retention
from jetfall.shared.recording.writer import OutputFile, RecordingWriter, file_stem

_REMEDY = "Move some recordings away, or change the limit under Replays"


class _MatchFile:
    def __init__(self, folder: Path, first: Sample) -> None:
        self.output, self.quota = OutputFile(folder, file_stem(first.venue.game_map.name)), Quota()
        self._started_at = time.time()

    def blocks(self, before: Sample | None, samples: Sequence[Sample]) -> list[Block]:
        """Called on the writer's thread."""
        head = []
        if not self.output.is_begun:
            head = [head_of(samples[0], self._started_at, pack_map(samples[0].venue.game_map))]
        self.quota.blocks += len(head) + 1
        return [
            *head,
            *self.quota.note_blocks(notes_of(before, samples)),
            state_of(before, samples),
        ]


class ClientRecorder:
    """It outlasts a connection, so that a rejoin goes on in the same file."""

    def __init__(self, folder: Path) -> None:
        self.writer = RecordingWriter(folder, Retention(), _REMEDY)
        self._folder = folder
        self._file: _MatchFile | None = None
        self._last: Sample | None = None
        self._waiting: list[Sample] = []
        self._before: Sample | None = None  # the one before those, unless a gap lies between

    def add(self, sample: Sample) -> None:
        last = self._last
        if self._file and last and (self._file.quota.is_spent or not sample.is_same_match(last)):
            self.end_file()
        elif last and int(sample.tick) <= int(last.tick):
            return
        elif last and not sample.adjoins(last):
            self._flush()
            self._before = None
        self._file = self._file or _MatchFile(self._folder, sample)
        self._last = sample
        self._waiting.append(sample)
        if sample.tick - self._waiting[0].tick >= BLOCK_TICKS - 1:
            self._flush()

    def take_warning(self) -> str:
        return self.writer.errors.popleft() if self.writer.errors else ""

    def end_file(self) -> None:
        if self._file and self._last:
            self._flush()
            end = Block(BlockKind.END, int(self._last.tick) + 1, 0, None)
            self.writer.submit(self._file.output, partial(list, [end]))
        self._file = self._last = self._before = None

    def close(self) -> None:
        self.end_file()
        self.writer.close()

    def _flush(self) -> None:
        """A disk that is too far behind costs a gap."""
        if self._file and (samples := self._waiting):
            blocks = partial(self._file.blocks, self._before, samples)
            is_taken = self.writer.submit(self._file.output, blocks)
            self._before, self._waiting = samples[-1] if is_taken else None, []
