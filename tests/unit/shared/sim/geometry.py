"""A map's shape, worked out again in numpy from its plain data. It shares no code with the game."""

import numpy as np

CELL_M = 8.0
TOLERANCE_M = 1e-4
SAMPLES = 24  # along a path, to find where it dips into the terrain


def ground_height(game_map, points):
    heights = game_map.heights.astype(float)
    last = np.array(heights.shape[::-1]) - 1
    cells = np.clip(points[..., :2] / CELL_M, 0, last)
    corner = np.minimum(cells.astype(int), last - 1)
    (column, row), (east, north) = np.moveaxis(corner, -1, 0), np.moveaxis(cells - corner, -1, 0)
    third = np.where(east >= north, heights[row, column + 1], heights[row + 1, column])
    return (
        heights[row, column] * (1 - np.maximum(east, north))
        + heights[row + 1, column + 1] * np.minimum(east, north)
        + third * abs(east - north)
    )


def underground(game_map, points):
    return points[..., 2] < ground_height(game_map, points) - TOLERANCE_M


def through_ground(game_map, starts, ends):
    shares = np.linspace(0, 1, SAMPLES)[:, None, None]
    return underground(game_map, starts + (ends - starts) * shares).any(axis=0)


def _depths(structure, points):
    """How far each point is inside each face; a point is in the structure if all are positive."""
    x, y, z = (points - structure.at).T
    cosine, sine = np.cos(np.radians(structure.yaw)), np.sin(np.radians(structure.yaw))
    along, across = x * cosine + y * sine, y * cosine - x * sine
    length, width, height = structure.size
    top = height * (along / length + 0.5) if structure.shape == "ramp" else height
    sides = [length / 2 - along, length / 2 + along, width / 2 - across, width / 2 + across]
    return np.array([*sides, z, top - z]) - TOLERANCE_M


def through_structures(game_map, starts, ends):
    found = np.zeros(len(starts), bool)
    low, high = np.minimum(starts, ends).T.copy(), np.maximum(starts, ends).T.copy()
    for structure in game_map.structures:
        (x, y, _), reach = structure.at, np.hypot(*structure.size[:2]) / 2
        near = (low[0] < x + reach) & (high[0] > x - reach)
        near = np.flatnonzero(near & (low[1] < y + reach) & (high[1] > y - reach))
        before, after = _depths(structure, starts[near]), _depths(structure, ends[near])
        with np.errstate(divide="ignore", invalid="ignore"):
            crossing = before / (before - after)
        enter = np.where(before <= 0, crossing, 0).max(axis=0)
        leave = np.where(after <= 0, crossing, 1).min(axis=0)
        found[near] |= (enter < leave) & ~((before <= 0) & (after <= 0)).any(axis=0)
    return found


def blocked(game_map, starts, ends):
    """For each straight path, whether any of it is in the ground or in a structure."""
    return through_ground(game_map, starts, ends) | through_structures(game_map, starts, ends)
