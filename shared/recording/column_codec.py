"""A columnar delta codec: a table of integers as differences down each column, in byte planes.

A grid is an int64 array of columns by rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.processor import bit_length
from jetfall.shared.errors import BadInputError

MAX_CELLS = 2**20  # 8 MB unpacked; 128 players fill a seventh of it

Grid = NDArray[np.int64]
Cells = np.ndarray[tuple[int, int], np.dtype[np.int64]]  # rows by columns
Flags = np.ndarray[tuple[int], np.dtype[np.bool_]]
Bytes = np.ndarray[tuple[int], np.dtype[np.uint8]]
_CELL = np.dtype("<u8")
_CELL_BYTES = _CELL.itemsize
_PLANES = np.arange(_CELL_BYTES)[:, None]


class GridShape(NamedTuple):
    rows: int
    widths: bytes  # how many low bytes of each column are stored

    @property
    def size_bytes(self) -> int:
        return self.rows * sum(self.widths)


@kernel
def _take_differences(cells: Cells, second_order: Flags, zigzags: Cells) -> None:
    """The row of `zigzags` after the last gets every bit that is set in its column."""
    rows, columns = cells.shape
    for row in range(rows):
        for column in range(columns):
            last = cells[row - 1, column] if row > 0 else 0
            last_step = last - (cells[row - 2, column] if row > 1 else 0)
            step = cells[row, column] - last - last_step * second_order[column]
            zigzags[row, column] = step << 1 ^ step >> 63
            zigzags[rows, column] |= zigzags[row, column]


@entry
def _encode(cells: Cells, second_order: Flags, zigzags: Cells, out: Bytes) -> int:
    """`out` gets the columns' widths, and then the planes. Returns its size."""
    rows, columns = cells.shape
    for column in range(columns):
        zigzags[rows, column] = 0
    _take_differences(cells, second_order, zigzags)
    for column in range(columns):
        out[column] = bit_length(zigzags[rows, column]) + 7 >> 3
    size = columns
    for plane in range(_CELL_BYTES):
        for column in range(columns):
            if plane < out[column]:
                for row in range(rows):
                    out[size + row] = zigzags[row, column] >> 8 * plane & 0xFF
                size += rows
    return size


def encode_grid(grid: Grid, second_order: NDArray[np.bool_]) -> tuple[GridShape, bytes]:
    """The columns marked `second_order` are stored as differences of differences."""
    (columns, rows), cells = grid.shape, np.require(grid.T, np.int64, ["C", "W"])
    zigzags, out = (
        np.empty((rows + 1, columns), np.int64),
        np.empty(columns + grid.nbytes, np.uint8),
    )
    size = _encode(cells, np.array(second_order), zigzags, out)
    return GridShape(rows, out[:columns].tobytes()), out[columns:size].tobytes()


def decode_grid(
    shape: GridShape, data: bytes | memoryview, second_order: NDArray[np.bool_]
) -> Grid:
    rows, widths = shape
    if rows * len(widths) > MAX_CELLS:
        raise BadInputError(f"a table has over the limit of {MAX_CELLS:,} values")
    if (
        len(widths) != len(second_order)
        or max(widths) > _CELL_BYTES
        or len(data) != shape.size_bytes
    ):
        raise BadInputError("a table is damaged")
    zigzag = np.zeros((len(widths), rows), _CELL)
    _planes(zigzag)[_stored(widths)] = np.frombuffer(data, np.uint8).reshape(sum(widths), rows)
    grid: Grid = ((zigzag >> 1) ^ -(zigzag & 1)).view(np.int64).cumsum(axis=1)
    grid[second_order] = grid[second_order].cumsum(axis=1)
    return grid


def _planes(cells: NDArray[np.uint64]) -> NDArray[np.uint8]:
    return cells.view(np.uint8).reshape(*cells.shape, _CELL_BYTES).transpose(2, 0, 1)


def _stored(widths: bytes) -> NDArray[np.bool_]:
    return np.frombuffer(widths, np.uint8) > _PLANES
