"""Opens a recording. It gives what is whole, and decodes tables only when they are asked for."""

import mmap
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.model import GameMap
from jetfall.shared.maps.packing import unpack_map
from jetfall.shared.recording.blocks import (
    MAGIC,
    SIGNATURE,
    SUFFIX,
    Block,
    Kind,
    Place,
    check_signature,
    find_blocks,
    unpack_block,
)
from jetfall.shared.recording.documents import parse
from jetfall.shared.recording.notes import Bookmark, Head, Note, read_notes
from jetfall.shared.recording.quota import MAX_BLOCKS, MAX_NOTE_BYTES, MAX_NOTES
from jetfall.shared.recording.rows import MAX_TICK
from jetfall.shared.recording.tables import MAX_BLOCK_TICKS, Chunk, check_layout, read_chunk
from jetfall.shared.text import clean_text

_MAX_PATH_CHARS = 300

N = TypeVar("N", bound=Note)


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.places: list[Place] = []
        with self.blame():
            self._data = _map_file(path)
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
        self._data.close()

    @property
    def first_tick(self) -> int:
        return self.states[0].tick if self.states else self.places[0].tick

    @property
    def end_tick(self) -> int:
        """One after the last."""
        return self.states[-1].tick + self.states[-1].ticks if self.states else self.first_tick

    @property
    def flaw(self) -> str | None:
        if self.damaged_bytes:
            return f"{self.damaged_bytes:,} damaged bytes were passed over"
        if self.places[-1].kind != Kind.END:
            return "it was cut short, or is still being written"
        return None

    @cached_property
    def game_map(self) -> GameMap:
        with self.blame():
            return unpack_map(self.packed_map)

    @cached_property
    def notes(self) -> list[Note]:
        """In the order of their ticks."""
        notes: list[Note] = []
        size = 0
        with self.blame():
            for place in self.places:
                if place.kind == Kind.NOTES:
                    block = self.block(place)
                    size += len(memoryview(block.blob).obj)  # type: ignore[arg-type]
                    if size > MAX_NOTE_BYTES or len(notes) > MAX_NOTES:
                        limits = f"{MAX_NOTES:,} or {MAX_NOTE_BYTES >> 20} MB"
                        raise BadInputError(f"its notes are over the limit of {limits}")
                    notes += read_notes(block.document)
        return sorted(notes, key=lambda note: note.tick)

    def notes_of(self, kind: type[N]) -> list[N]:
        return [note for note in self.notes if isinstance(note, kind)]

    def bookmarks(self) -> list[Bookmark]:
        """A player marks a tick at once, and may then send a note, which replaces that mark."""
        marks: list[Bookmark] = []
        bare: dict[tuple[int, str], int] = {}  # where each player's latest mark without a note is
        for mark in self.notes_of(Bookmark):
            key = mark.tick, mark.name
            if not mark.text:
                bare[key] = len(marks)
            if mark.text and key in bare:
                marks[bare.pop(key)] = mark
            else:
                marks.append(mark)
        return marks

    def stretches(self) -> list[tuple[int, int]]:
        """The first and end tick of each unbroken run."""
        runs: list[tuple[int, int]] = []
        for place in self.states:
            start = runs.pop()[0] if runs and runs[-1][1] == place.tick else place.tick
            runs.append((start, place.tick + place.ticks))
        return runs

    def index_at(self, tick: float) -> int:
        """Of the last chunk that starts by this tick, or else of the first."""
        return max(0, bisect_right(self.states, tick, key=lambda place: place.tick) - 1)

    def chunk(self, index: int) -> Chunk:
        with self.blame():
            return read_chunk(self.block(self.states[index]), self.head.tables)

    def chunks(self) -> Iterator[Chunk]:
        return map(self.chunk, range(len(self.states)))

    def block(self, place: Place) -> Block:
        return unpack_block(self._data, place)

    @contextmanager
    def blame(self) -> Iterator[None]:
        """Adds the file's name to a complaint."""
        name = clean_text(str(self.path), _MAX_PATH_CHARS)
        try:
            yield
        except BadInputError as error:
            raise BadInputError(f"cannot read {name}: {error}") from None
        except OSError as error:
            raise BadInputError(f"cannot read {name}: {error.strerror}") from None

    def _index(self) -> None:
        for place in find_blocks(self._data):
            self.places.append(place)
            if len(self.places) > MAX_BLOCKS:
                raise BadInputError(f"it has over the limit of {MAX_BLOCKS:,} blocks")
        if not self.places or self.places[0].kind != Kind.HEAD:
            raise BadInputError("its first block, which holds the map, is truncated or damaged")
        head = self.block(self.places[0])
        self.head: Head = parse(Head, head.document, "its first block")
        check_layout(self.head.tables)
        self.packed_map = bytes(head.blob)
        self.states = [place for place in self.places if place.kind == Kind.STATE]
        _check_order(self.states)
        self.ticks = sum(place.ticks for place in self.states)
        whole = sum(place.end - place.start for place in self.places)
        self.damaged_bytes = self.places[-1].end - len(SIGNATURE) - whole


def find_recordings(paths: list[Path]) -> list[Path]:
    """The files named, and the recordings directly inside the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]
        if not inside:
            raise BadInputError(f"there are no {SUFFIX} files in {path}")
        found |= {each.resolve(): each for each in inside}
    return list(found.values())


def is_recording(path: Path) -> bool:
    """Of any version, whole or not."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(MAGIC)) == MAGIC
    return False


def _map_file(path: Path) -> mmap.mmap:
    if path.exists() and not path.is_file():
        raise BadInputError("it is not a file")
    with path.open("rb") as file:
        check_signature(file.read(len(SIGNATURE)))
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _check_order(states: list[Place]) -> None:
    end = 0
    for place in states:
        if not (end <= place.tick < MAX_TICK and 1 <= place.ticks <= MAX_BLOCK_TICKS):
            raise BadInputError(f"the block at byte {place.start} has impossible ticks")
        end = place.tick + place.ticks
