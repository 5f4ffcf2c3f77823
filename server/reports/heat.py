"""Heat maps: where players went and where they died, drawn over the map's relief."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from jetfall.server.reports.wording import TEAM_COLOURS
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.model import GameMap
from jetfall.shared.maps.relief import relief_image
from jetfall.shared.recording.rows import SIDES
from jetfall.shared.recording.tables import Table

SIDE_PX = 640
_BINS = SIDE_PX // 2
_MARGIN = 1.04
_BRIGHTEST_PERCENTILE = 97
_GROUND_TINT = np.array([0.30, 0.34, 0.42])
_QUALITY = 82

Counts = NDArray[np.float32]  # sides, rows from the north, columns


class Square(NamedTuple):
    """The part of a map that is shown."""

    west: float
    north: float
    side_m: float

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        return (x - self.west) * SIDE_PX / self.side_m, (self.north - y) * SIDE_PX / self.side_m


class Heat:
    """Named layers of counts on one map."""

    def __init__(self, game_map: GameMap) -> None:
        west, south, east, north = game_map.area
        side_m = max(east - west, north - south) * _MARGIN
        self.game_map = game_map
        self.square = Square((west + east - side_m) / 2, (south + north + side_m) / 2, side_m)
        self.layers: defaultdict[str, Counts] = defaultdict(_no_counts)

    def add(self, layer: str, players: Table, weights: NDArray[Any]) -> None:
        across, down = self.square.pixels(players["x"], players["y"])
        shown = (np.minimum(across, down) >= 0) & (np.maximum(across, down) < SIDE_PX)
        shown &= weights > 0
        if shown.any():
            row, column = ((each[shown] * _BINS // SIDE_PX).astype(int) for each in (down, across))
            np.add.at(self.layers[layer], (players["team"][shown], row, column), weights[shown])

    def merge(self, other: "Heat") -> None:
        for layer, counts in other.layers.items():
            self.layers[layer] += counts

    def picture(self, layer: str | None, blur_px: float = 0.0) -> str:
        """A data URL. Each team glows in its colour, on a square-root scale."""
        image = self._ground
        if layer is not None:
            glow = np.stack([_enlarged(each, blur_px) for each in self.layers[layer]])
            lit = glow[glow > glow.max() * 1e-3]
            glow /= np.percentile(lit, _BRIGHTEST_PERCENTILE) if lit.size else 1.0
            light = np.einsum("tyx,tc->yxc", np.sqrt(glow.clip(0)), np.array(TEAM_COLOURS) / 255)
            image = 1.0 - (1.0 - image) * np.exp(-2.2 * light**1.5)
        encoded = io.BytesIO()
        Image.fromarray((image * 255).astype(np.uint8)).save(encoded, "JPEG", quality=_QUALITY)
        return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()

    def points(self, spots: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
        return [(round(x, 1), round(y, 1)) for x, y in (self.square.pixels(*at) for at in spots)]

    @cached_property
    def _ground(self) -> NDArray[np.float64]:
        west, north, side_m = self.square
        step, top_m = side_m / SIDE_PX / CELL_M, self.game_map.size_m[1] - north
        placing = (step, 0.0, west / CELL_M + 0.5, 0.0, step, top_m / CELL_M + 0.5)
        relief = Image.fromarray(relief_image(self.game_map)).convert("L")
        shown = relief.transform(
            (SIDE_PX, SIDE_PX), Image.Transform.AFFINE, placing, Image.Resampling.BICUBIC
        )
        return np.asarray(np.asarray(shown)[..., None] / 255 * _GROUND_TINT)


def _no_counts() -> Counts:
    return np.zeros((SIDES, _BINS, _BINS), np.float32)


def _enlarged(counts: Counts, blur_px: float) -> Counts:
    scale = SIDE_PX // _BINS
    return np.asarray(gaussian_filter(counts.repeat(scale, 0).repeat(scale, 1), blur_px))
