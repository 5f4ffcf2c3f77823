"""The view log: some seconds of what one client drew and received, as tables of integers.

A client packs it, the server checks it and a recording stores it, so the names are frozen.
Times are in ms from the moment in question, by the client's clock.
"""

from dataclasses import dataclass
from typing import Literal

import msgpack
import numpy as np
import zstandard
from numpy.typing import NDArray

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.net.limits import Rate
from jetfall.shared.recording.column_codec import GridShape, decode_grid, encode_grid
from jetfall.shared.recording.documents import parse
from jetfall.shared.util.msgpack_reader import unpack_msgpack

VERSION = 1
VIEW_S = 10.0
VIEW_RATE = Rate(burst=5, per_s=1 / 20)
MAX_VIEW_BYTES = 32 << 10
MAX_UNPACKED_BYTES = 512 << 10
MAX_TIME_MS = 30_000
STEPS_PER_M = 32
STEPS_PER_TICK = 64
_MAX_VALUE = 2**48
_SECOND_ORDER = ("x", "y", "z")

Columns = dict[str, NDArray[np.int64]]

# Each table's most rows, and its columns.
TABLES = {
    "frames": (5120, "time tick paused"),
    "snapshots": (1024, "time tick sent received has_timing timed_tick loss_up pushed correction"),
    "shots": (1024, "tick weapon target from_x from_y from_z to_x to_y to_z"),
    "hits": (1024, "tick weapon target"),
    "pictures": (320, "time tick own_tick"),
    "players": (320 * MAX_PLAYERS, "seat picture x y z"),
}
_Document = tuple[Literal[1], dict[str, tuple[int, bytes, bytes]]]


@dataclass(frozen=True)
class ViewLog:
    """docs/recordings.md describes the columns."""

    frames: Columns
    snapshots: Columns
    shots: Columns
    hits: Columns
    pictures: Columns
    players: Columns


def make_table(name: str, rows: object) -> Columns:
    """From rows of numbers, which are rounded."""
    names = TABLES[name][1].split()
    cells = np.rint(np.asarray(rows, np.float64)).astype(np.int64).reshape(-1, len(names))
    return dict(zip(names, cells.T, strict=True))


def pack_view(log: ViewLog) -> bytes:
    tables = {}
    for name, columns in vars(log).items():
        shape, data = encode_grid(np.stack(list(columns.values())), _second_order(name))
        tables[name] = (*shape, data)
    return zstandard.compress(msgpack.packb((VERSION, tables)), 1)


def unpack_view(packed: bytes) -> ViewLog:
    """Raises `BadInputError`. A seat or a picture's number that comes back is in range."""
    try:
        if len(packed) > MAX_VIEW_BYTES or not (
            0 <= zstandard.frame_content_size(packed) <= MAX_UNPACKED_BYTES
        ):
            raise BadInputError("a player's view is over the limit of its size")
        document = unpack_msgpack(zstandard.decompress(packed))
    except (zstandard.ZstdError, ValueError):
        raise _damaged() from None
    _, stored = parse(_Document, document, "a player's view")
    if TABLES.keys() - stored:
        raise _damaged()
    log = ViewLog(**{name: _read_table(name, *stored[name]) for name in TABLES})
    _check_range(log.players["picture"], 0, len(log.pictures["time"]) - 1)
    _check_range(log.players["seat"], 0, MAX_PLAYERS - 1)
    _check_range(log.shots["target"], -1, MAX_PLAYERS - 1)
    return log


def _read_table(name: str, rows: int, widths: bytes, data: bytes) -> Columns:
    most_rows, names = TABLES[name]
    if not 0 <= rows <= most_rows:
        raise _damaged()
    grid = decode_grid(GridShape(rows, widths), data, _second_order(name))
    _check_range(grid, -_MAX_VALUE, _MAX_VALUE)
    columns = dict(zip(names.split(), grid, strict=True))
    if "time" in columns:
        _check_range(columns["time"], -MAX_TIME_MS, MAX_TIME_MS)
        _check_range(np.diff(columns["time"]), 0, 2 * MAX_TIME_MS)
    return columns


def _check_range(values: NDArray[np.int64], low: int, high: int) -> None:
    if values.size and not low <= values.min() <= values.max() <= high:
        raise _damaged()


def _second_order(name: str) -> NDArray[np.bool_]:
    return np.array([column in _SECOND_ORDER for column in TABLES[name][1].split()])


def _damaged() -> BadInputError:
    return BadInputError("a player's view is damaged")
