"""A columnar delta codec: a table of integers as differences down each column, in byte planes.

A grid is an int64 array of columns by rows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.errors import BadInputError

MAX_CELLS = 2**20  # 8 MB unpacked; 128 players fill a seventh of it

Grid = NDArray[np.int64]
_CELL = np.dtype("<u8")
_PLANES = np.arange(_CELL.itemsize)[:, None]


class GridShape(NamedTuple):
    rows: int
    widths: bytes  # how many low bytes of each column are stored

    @property
    def size_bytes(self) -> int:
        return self.rows * sum(self.widths)


def encode_grid(grid: Grid, second_order: NDArray[np.bool_]) -> tuple[GridShape, bytes]:
    """The columns marked `second_order` are stored as differences of differences."""
    steps = _differences(grid)
    steps[second_order] = _differences(steps[second_order])
    zigzag = ((steps << 1) ^ (steps >> 63)).astype("<i8", copy=False).view(_CELL)
    widths = bytes((each.bit_length() + 7) // 8 for each in zigzag.max(axis=1, initial=0).tolist())
    return GridShape(grid.shape[1], widths), _planes(zigzag)[_stored(widths)].tobytes()


def decode_grid(
    shape: GridShape, data: bytes | memoryview, second_order: NDArray[np.bool_]
) -> Grid:
    rows, widths = shape
    if rows * len(widths) > MAX_CELLS:
        raise BadInputError(f"a table has over the limit of {MAX_CELLS:,} values")
    if (
        len(widths) != len(second_order)
        or max(widths) > _CELL.itemsize
        or len(data) != shape.size_bytes
    ):
        raise BadInputError("a table is damaged")
    zigzag = np.zeros((len(widths), rows), _CELL)
    _planes(zigzag)[_stored(widths)] = np.frombuffer(data, np.uint8).reshape(sum(widths), rows)
    grid: Grid = ((zigzag >> 1) ^ -(zigzag & 1)).view(np.int64).cumsum(axis=1)
    grid[second_order] = grid[second_order].cumsum(axis=1)
    return grid


def _differences(grid: Grid) -> Grid:
    steps = grid.copy()
    steps[:, 1:] -= grid[:, :-1]
    return steps


def _planes(cells: NDArray[np.uint64]) -> NDArray[np.uint8]:
    return cells.view(np.uint8).reshape(*cells.shape, _CELL.itemsize).transpose(2, 0, 1)


def _stored(widths: bytes) -> NDArray[np.bool_]:
    return np.frombuffer(widths, np.uint8) > _PLANES
