"""Encodes, compresses and writes recordings on a thread, so that a tick never waits for a disk."""

import math
import os
import queue
import re
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

import zstandard

from jetfall.shared.recording.blocks import SIGNATURE, SUFFIX, Block, BlockKind, pack_block
from jetfall.shared.recording.retention import Retention, recordings_in

MAX_WAITING_JOBS = 64  # a minute or more of play
RESERVE_BYTES = 2 * 10**9  # of the disk stay free, or a tenth of a smaller one
_RETENTION_EVERY_S = 600
_LEVEL = 1
_YIELD_S = 0.004
_CLOSE_TIMEOUT_S = 10.0
_HOSTS_REMEDY = "Move some recordings away, or serve with --keep-days or --keep-gb"

Blocks = Callable[[], Iterable[Block]]


def file_stem(map_name: str) -> str:
    """For a match that begins now."""
    plain = re.sub(r"[^a-z0-9]+", "-", map_name.lower()).strip("-") or "map"
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{plain}"


class OutputFile:
    """One file. Only the writer's thread changes it."""

    def __init__(self, folder: Path, stem: str) -> None:
        self.path: Path | None = None
        self.has_failed = self.is_begun = False
        self._folder, self._stem = folder, stem
        self._file: BinaryIO | None = None

    def append(self, data: bytes) -> None:
        if self._file is None:
            self._file = self._create()
            data = SIGNATURE + data
        self._file.write(data)
        self._file.flush()

    def close(self) -> None:
        if file := self._file:
            self._file = None
            with file:
                os.fsync(file.fileno())

    def _create(self) -> BinaryIO:
        for number in count(1):
            path = self._folder / f"{self._stem}{f'_{number}' if number > 1 else ''}{SUFFIX}"
            try:
                file = path.open("xb")
            except FileExistsError:
                continue
            self.path = path
            return file
        raise AssertionError


class RecordingWriter:
    def __init__(self, folder: Path, retention: Retention, remedy: str = _HOSTS_REMEDY) -> None:
        """`remedy` is the advice for when there is no room."""
        self.max_bytes = math.inf  # of all the folder's recordings; at it, recording stops
        self.cpu_s = 0.0  # of the thread
        self._folder, self._retention, self._remedy = folder, retention, remedy
        self._used_bytes = 0
        self._in_use: Path | None = None
        self._retention_at = 0.0
        self._is_short_of_room = self._cannot_delete = False
        self.errors: deque[str] = deque()  # for the tick's thread to take
        self._jobs: queue.Queue[tuple[OutputFile, Blocks] | None] = queue.Queue(MAX_WAITING_JOBS)
        self._compressor = zstandard.ZstdCompressor(level=_LEVEL)
        self._thread = threading.Thread(target=self._work, name="recording", daemon=True)
        self._thread.start()

    @property
    def is_full(self) -> bool:
        return self._jobs.full()

    def wait_for_room(self) -> None:
        while self._jobs.qsize() > MAX_WAITING_JOBS // 2 and self._thread.is_alive():
            time.sleep(_YIELD_S)

    def submit(self, output: OutputFile, blocks: Blocks) -> bool:
        """`blocks` is called on the thread. False means that the disk is too far behind."""
        if self._jobs.qsize() > MAX_WAITING_JOBS // 4:
            time.sleep(_YIELD_S)  # a game that runs flat out starves the thread of the GIL
        try:
            self._jobs.put_nowait((output, blocks))
        except queue.Full:
            return False
        return True

    def close(self) -> None:
        """Waits for what is queued, but not for ever."""
        try:
            self._jobs.put(None, timeout=_CLOSE_TIMEOUT_S)
            self._thread.join(_CLOSE_TIMEOUT_S)
        except queue.Full:
            pass
        if self._thread.is_alive():
            self.errors.append("the disk does not answer, so the recording's end is lost")

    def _work(self) -> None:
        while True:
            self._apply_retention()
            with suppress(queue.Empty):
                if (job := self._jobs.get(timeout=_RETENTION_EVERY_S)) is None:
                    return
                output, blocks = job
                if not output.has_failed:
                    try:
                        self._write(output, list(blocks()))
                    except OSError as error:
                        self._give_up(output, error)
                self.cpu_s = time.thread_time()

    def _write(self, output: OutputFile, blocks: list[Block]) -> None:
        if not output.is_begun and self.max_bytes < math.inf:
            self._used_bytes = sum(status.st_size for _, status in recordings_in(self._folder))
        if blocks[-1].kind != BlockKind.END and not self._has_room():
            output.has_failed = True
            if not output.is_begun:
                return
            blocks = [*blocks, Block(BlockKind.END, blocks[-1].tick + blocks[-1].ticks, 0, None)]
        output.append(data := b"".join(pack_block(block, self._compressor) for block in blocks))
        self._used_bytes += len(data)
        output.is_begun, self._in_use = True, output.path
        if blocks[-1].kind == BlockKind.END:
            output.close()
            self._in_use, self._retention_at = None, 0.0

    def _has_room(self) -> bool:
        """The user is told once, and not again at every match."""
        shortage = self._shortage()
        if shortage and not self._is_short_of_room:
            self.errors.append(
                f"recording has stopped, since {shortage}. "
                f"It goes on in the first match that finds room. {self._remedy}"
            )
        self._is_short_of_room = bool(shortage)
        return not shortage

    def _shortage(self) -> str:
        self._folder.mkdir(parents=True, exist_ok=True)
        disk = shutil.disk_usage(self._folder)
        if disk.free < min(RESERVE_BYTES, disk.total // 10):
            return f"the disk of {self._folder} has only {disk.free // 10**6:,} MB free"
        if self._used_bytes >= self.max_bytes:
            return f"your recordings take {self.max_bytes / 1e9:g} GB"
        return ""

    def _apply_retention(self) -> None:
        if time.monotonic() >= self._retention_at:
            self._retention_at = time.monotonic() + _RETENTION_EVERY_S
            try:
                self._retention.apply(self._folder, self._in_use)
            except OSError as error:
                if not self._cannot_delete:
                    self.errors.append(f"cannot delete {error.filename}: {error.strerror}")
                self._cannot_delete = True

    def _give_up(self, output: OutputFile, error: OSError) -> None:
        where = output.path or error.filename
        self.errors.append(
            f"cannot record to {where}: {error.strerror}. "
            "The match goes on, and recording is tried again in the next"
        )
        output.has_failed = True
        with suppress(OSError):
            output.close()
        if output.path and not output.is_begun:  # it holds no whole tick
            with suppress(OSError):
                output.path.unlink()
