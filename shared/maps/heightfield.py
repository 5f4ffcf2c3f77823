"""Reads and reshapes a heightfield with NumPy, so that making a map compiles nothing."""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jetfall.shared.limits import CELL_M

ScalarField = NDArray[np.float64]
Heights = NDArray[np.floating]
_Float = TypeVar("_Float", np.float32, np.float64)

HEIGHT_STEPS = 32  # to the metre: every height is a whole number of these
_EROSION_ROUNDS = 24
_EROSION_SPREAD = 4  # rounds of blur; wear with a sharp edge would leave a crease


def quantised(heights: Heights) -> NDArray[np.float32]:
    """Heights that survive packing, and the two decimals of a map file, bit for bit."""
    steps = np.rint(heights * HEIGHT_STEPS).astype(np.int32)
    return (steps / HEIGHT_STEPS).astype(np.float32, order="C")


def grid_m(shape: tuple[int, ...]) -> tuple[ScalarField, ScalarField]:
    """The x of each column and the y of each row, shaped to broadcast against each other."""
    rows, columns = (np.arange(count, dtype=np.float64) * CELL_M for count in shape)
    return columns[None, :], rows[:, None]


def ground_at(heights: Heights, x: ArrayLike, y: ArrayLike) -> ScalarField:
    """The height of the triangles that the simulation collides with."""
    rows, columns = heights.shape
    east = np.clip(np.divide(x, CELL_M), 0.0, columns - 1.000001)
    north = np.clip(np.divide(y, CELL_M), 0.0, rows - 1.000001)
    column, row = east.astype(int), north.astype(int)
    east, north = east - column, north - row
    third = np.where(east >= north, heights[row, column + 1], heights[row + 1, column])
    far, near = np.maximum(east, north), np.minimum(east, north)
    ends = heights[row, column] * (1.0 - far) + heights[row + 1, column + 1] * near
    return np.asarray(ends + third * (far - near))


def gradients(heights: Heights) -> ScalarField:
    """For each cell, the rise over the run of its steeper triangle."""
    east, north = np.diff(heights, axis=1) ** 2, np.diff(heights, axis=0) ** 2
    steeper = np.maximum(east[:-1] + north[:, 1:], east[1:] + north[:, :-1])
    return np.asarray(np.sqrt(steeper) / CELL_M, dtype=np.float64)


def gradient_of(slope_degrees: float) -> float:
    return float(np.tan(np.radians(slope_degrees)))


def smoothstep(value: ArrayLike, start: ArrayLike, end: ArrayLike) -> ScalarField:
    """0 at `start` and 1 at `end`, level at both, and at most π/2 times as steep as a line."""
    share = np.clip(np.subtract(value, start) / np.subtract(end, start), 0.0, 1.0)
    return np.asarray(0.5 - 0.5 * np.cos(np.pi * share))


def blurred(field: NDArray[_Float], rounds: int = 1) -> NDArray[_Float]:
    for _ in range(rounds):
        padded = np.pad(field, 1, mode="edge")
        across = padded[:, :-2] + padded[:, 2:] + 2.0 * padded[:, 1:-1]
        field = (across[:-2] + across[2:] + 2.0 * across[1:-1]) / 16.0
    return field


def symmetric(field: ScalarField) -> ScalarField:
    """The same after a half turn, which also keeps the diagonal of every cell."""
    return (field + field[::-1, ::-1]) * 0.5


def distances_m(shape: tuple[int, ...], x: float, y: float) -> ScalarField:
    east, north = grid_m(shape)
    return np.asarray(np.sqrt((east - x) ** 2 + (north - y) ** 2))


def eroded(heights: ScalarField, gradient: float, movable: ScalarField) -> ScalarField:
    """Wears down what is steeper than `gradient`, wherever `movable` is above zero."""
    for _ in range(_EROSION_ROUNDS):
        steep = np.pad(gradients(heights) > gradient, 1)
        if not steep.any():
            break
        corners = steep[:-1, :-1] | steep[1:, :-1] | steep[:-1, 1:] | steep[1:, 1:]
        erosion = (
            np.minimum(1.0, 2.0 * blurred(corners.astype(np.float32), _EROSION_SPREAD)) * movable
        )
        heights = heights + (blurred(heights) - heights) * erosion
    return heights
