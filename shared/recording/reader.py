"""Opens a recording. It gives what is whole, and decodes tables only when they are asked for."""

import mmap
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.formats.packing import unpack_map
from jetfall.shared.maps.model import GameMap
from jetfall.shared.recording.blocks import (
    SIGNATURE,
    SUFFIX,
    Block,
    BlockKind,
    BlockLocation,
    check_signature,
    find_blocks,
    unpack_block,
)
from jetfall.shared.recording.documents import parse
from jetfall.shared.recording.notes import BookmarkNote, Note, RecordingHeader, read_notes
from jetfall.shared.recording.quota import MAX_BLOCKS, MAX_NOTE_BYTES, MAX_NOTES
from jetfall.shared.recording.rows import MAX_TICK
from jetfall.shared.recording.tables import (
    MAX_BLOCK_TICKS,
    Chunk,
    Name,
    Table,
    read_chunk,
    read_grids,
)
from jetfall.shared.recording.translation import Translation
from jetfall.shared.util.text import clean_text

NOT_A_SERVERS = (
    "it is a player's own recording, which lacks {lacks}. "
    "`jetfall replay` plays it; to {task} this match, use the server's recording"
)
_MAX_PATH_CHARS = 300

N = TypeVar("N", bound=Note)


class UnreadableRecordingError(BadInputError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"cannot read {clean_text(str(path), _MAX_PATH_CHARS)}: {reason}")
        self.reason = reason


class Recording:
    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """With `data`, it is read from memory, and the path only names it."""
        self.path = path
        self.locations: list[BlockLocation] = []
        with self.naming_errors():
            self._data = _map_file(path) if data is None else data
            try:
                self._index()
            except BadInputError:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if isinstance(self._data, mmap.mmap):
            self._data.close()

    @property
    def first_tick(self) -> int:
        return self.state_blocks[0].tick if self.state_blocks else self.locations[0].tick

    @property
    def end_tick(self) -> int:
        """One after the last."""
        return (
            self.state_blocks[-1].tick + self.state_blocks[-1].ticks
            if self.state_blocks
            else self.first_tick
        )

    @property
    def defect(self) -> str | None:
        if self.damaged_bytes:
            return f"{self.damaged_bytes:,} damaged bytes were passed over"
        if self.locations[-1].kind != BlockKind.END:
            return "it was cut short, or is still being written"
        return None

    @property
    def ends_with_match(self) -> bool:
        """Whether it was closed because another match began. Release 0.1.0 did not say."""
        last = self.locations[-1]
        with self.naming_errors():
            return last.kind == BlockKind.END and self.block(last).document is True

    @cached_property
    def game_map(self) -> GameMap:
        with self.naming_errors():
            return unpack_map(self.packed_map)

    @cached_property
    def notes(self) -> list[Note]:
        """In the order of their ticks."""
        notes: list[Note] = []
        size = 0
        with self.naming_errors():
            for location in self.locations:
                if location.kind == BlockKind.NOTES:
                    block = self.block(location)
                    size += len(memoryview(block.blob).obj)  # type: ignore[arg-type]
                    if size > MAX_NOTE_BYTES or len(notes) > MAX_NOTES:
                        limits = f"{MAX_NOTES:,} or {MAX_NOTE_BYTES >> 20} MB"
                        raise BadInputError(f"its notes are over the limit of {limits}")
                    notes += read_notes(block.document)
        return sorted(notes, key=lambda note: note.tick)

    def notes_of(self, kind: type[N]) -> list[N]:
        return [note for note in self.notes if isinstance(note, kind)]

    def bookmarks(self) -> list[BookmarkNote]:
        """A player marks a tick at once, and may then send a note, which replaces that mark."""
        marks: list[BookmarkNote] = []
        bare: dict[tuple[int, str], int] = {}  # where each player's latest mark without a note is
        for mark in self.notes_of(BookmarkNote):
            key = mark.tick, mark.name
            if not mark.text:
                bare[key] = len(marks)
            if mark.text and key in bare:
                marks[bare.pop(key)] = mark
            else:
                marks.append(mark)
        return marks

    def packed_view(self, mark: BookmarkNote) -> bytes | None:
        """The view log that came with a bookmark, if one did."""
        location = self._views.get((mark.tick, mark.name))
        return bytes(self.block(location).blob) if location else None

    @cached_property
    def _views(self) -> dict[tuple[int, str], BlockLocation]:
        with self.naming_errors():
            return {
                (location.tick, parse(Name, self.block(location).document, "a view")): location
                for location in self.locations
                if location.kind == BlockKind.VIEW
            }

    def segments(self) -> list[tuple[int, int]]:
        """The first and end tick of each unbroken run."""
        runs: list[tuple[int, int]] = []
        for location in self.state_blocks:
            start = runs.pop()[0] if runs and runs[-1][1] == location.tick else location.tick
            runs.append((start, location.tick + location.ticks))
        return runs

    def index_at(self, tick: float) -> int:
        """Of the last chunk that starts by this tick, or else of the first."""
        return max(0, bisect_right(self.state_blocks, tick, key=lambda location: location.tick) - 1)

    def chunk(self, index: int) -> Chunk:
        with self.naming_errors():
            block = self.block(self.state_blocks[index])
            return read_chunk(block, self.header.tables, self._translation.table)

    def chunks(self) -> Iterator[Chunk]:
        return map(self.chunk, range(len(self.state_blocks)))

    def events(self, index: int) -> Table:
        """Those of one chunk, without the cost of its other tables."""
        with self.naming_errors():
            grids = read_grids(self.block(self.state_blocks[index]), self.header.tables, {"events"})
            return self._translation.table("events", grids["events"])

    def block(self, location: BlockLocation) -> Block:
        return unpack_block(self._data, location)

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Adds the file's name to a complaint."""
        try:
            yield
        except BadInputError as error:
            raise UnreadableRecordingError(self.path, str(error)) from None
        except OSError as error:
            raise UnreadableRecordingError(self.path, str(error.strerror)) from None

    def _index(self) -> None:
        for location in find_blocks(self._data):
            self.locations.append(location)
            if len(self.locations) > MAX_BLOCKS:
                raise BadInputError(f"it has over the limit of {MAX_BLOCKS:,} blocks")
        if not self.locations or self.locations[0].kind != BlockKind.HEAD:
            raise BadInputError("its first block, which holds the map, is truncated or damaged")
        head = self.block(self.locations[0])
        self.header: RecordingHeader = parse(RecordingHeader, head.document, "its first block")
        self._translation = Translation(self.header.tables, self.header.event_details)
        self.causes = self._translation.causes  # the names of the numbers of weapons in chunks
        self.unknown_weapons = self._translation.unknown_weapons
        self.packed_map = bytes(head.blob)
        self.state_blocks = [
            location for location in self.locations if location.kind == BlockKind.STATE
        ]
        _check_order(self.state_blocks)
        self.ticks = sum(location.ticks for location in self.state_blocks)
        whole = sum(location.end - location.start for location in self.locations)
        self.damaged_bytes = self.locations[-1].end - len(SIGNATURE) - whole


def find_recordings(paths: list[Path]) -> list[Path]:
    """The files named, and the recordings directly inside the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]
        if not inside:
            raise BadInputError(f"there are no {SUFFIX} files in {path}")
        found |= {each.resolve(): each for each in inside}
    return list(found.values())


def _map_file(path: Path) -> mmap.mmap:
    if path.exists() and not path.is_file():
        raise BadInputError("it is not a file")
    with path.open("rb") as file:
        check_signature(file.read(len(SIGNATURE)))
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _check_order(states: list[BlockLocation]) -> None:
    end = 0
    for location in states:
        if not (end <= location.tick < MAX_TICK and 1 <= location.ticks <= MAX_BLOCK_TICKS):
            raise BadInputError(f"the block at byte {location.start} has impossible ticks")
        end = location.tick + location.ticks
