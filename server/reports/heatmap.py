"""Counts of where players went and where they died, on a grid over a map's play area."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.maps.model import GameMap
from jetfall.shared.recording.rows import TEAM_COUNT
from jetfall.shared.recording.tables import Table

BINS = 384
_MARGIN = 1.1

Counts = NDArray[np.float32]  # sides, rows from the north, columns


class Heatmap:
    """Named layers of counts on one map."""

    def __init__(self, game_map: GameMap) -> None:
        west, south, east, north = game_map.area
        side_m = max(east - west, north - south) * _MARGIN
        self.game_map, self.bin_m = game_map, side_m / BINS
        self.west, self.north = (west + east - side_m) / 2, (south + north + side_m) / 2
        self.layers: defaultdict[str, Counts] = defaultdict(_no_counts)

    def bins(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Column and row, with their fractions."""
        return (x - self.west) / self.bin_m, (self.north - y) / self.bin_m

    def add(self, layer: str, players: Table, weights: NDArray[Any]) -> None:
        across, down = self.bins(players["x"], players["y"])
        shown = (np.minimum(across, down) >= 0) & (np.maximum(across, down) < BINS) & (weights > 0)
        if shown.any():
            cells = players["team"][shown], down[shown].astype(int), across[shown].astype(int)
            np.add.at(self.layers[layer], cells, weights[shown].astype(np.float32))

    def merge(self, other: "Heatmap") -> None:
        for layer, counts in other.layers.items():
            self.layers[layer] += counts


def _no_counts() -> Counts:
    return np.zeros((TEAM_COUNT, BINS, BINS), np.float32)
