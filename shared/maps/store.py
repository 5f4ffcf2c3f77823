"""Keeps the packed maps that servers have sent, so that each is downloaded once."""

import re
from contextlib import suppress
from pathlib import Path

from jetfall.shared.errors import BadInputError
from jetfall.shared.maps.formats.packing import map_hash
from jetfall.shared.util.files import save_bytes
from jetfall.shared.util.folders import cache_folder

MAX_STORE_BYTES = 64 * 1024 * 1024
_HASH = re.compile("[0-9a-f]{64}")
_BLOCK_BYTES = 4096  # the least that a file takes on disk


class MapStore:
    """A cache: when the disk fails it, a map is just downloaded again."""

    def __init__(self, folder: Path | None = None, max_bytes: int = MAX_STORE_BYTES) -> None:
        self._folder = folder or cache_folder() / "maps"
        self._max_bytes = max_bytes

    def get(self, digest: str) -> bytes | None:
        path = self._path(digest)
        try:
            packed = path.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            path.touch()  # the least recently used go first
        return packed if map_hash(packed) == digest else None

    def put(self, packed: bytes) -> None:
        with suppress(OSError, BadInputError):
            self._make_room(len(packed))
            save_bytes(self._path(map_hash(packed)), packed)

    def _path(self, digest: str) -> Path:
        if not _HASH.fullmatch(digest):
            raise BadInputError(f"a map's hash must be 64 hex digits, not {digest!r:.80}")
        return self._folder / f"{digest}.map"

    def _make_room(self, used_bytes: int) -> None:
        files = {path: path.stat() for path in self._folder.glob("*.map")}
        for path in sorted(files, key=lambda each: files[each].st_mtime_ns, reverse=True):
            used_bytes += max(files[path].st_size, _BLOCK_BYTES)
            if used_bytes > self._max_bytes:
                path.unlink(missing_ok=True)
