"""Heat drawn over a map's relief, cropped to where the play was."""

import base64
import io
import math
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from jetfall.server.reports.display_names import TEAM_COLOURS
from jetfall.server.reports.heatmap import Heatmap
from jetfall.shared.limits import CELL_M
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.preview.relief import relief_image

_WIDTH_PX = 800
_SHOWN_SHARES = (0.001, 0.999)  # of all distance covered, along each axis
_PADDING_BINS = 14
_HEIGHT_SHARES = (0.5, 1.0)  # of the width
_BRIGHTEST_PERCENTILE = 98
_FAINTEST = 1e-3
_GROUND_TINT = np.array([0.27, 0.33, 0.45])
_CONTOURS = 14
_CONTOUR_LIGHT = 0.16
_EXPOSURE = 2.0
_QUALITY = 82
_MARK_PX = 14
_NUDGES = sorted(product(range(-4, 5), repeat=2), key=lambda step: math.hypot(*step))


class MapView:
    def __init__(self, heat: Heatmap) -> None:
        self.heat = heat
        (left, right), (top, bottom) = _used_bins(heat)
        width = max(right - left, (bottom - top) / _HEIGHT_SHARES[1])
        height = max(bottom - top, width * _HEIGHT_SHARES[0])
        self._left, self._top = (left + right - width) / 2, (top + bottom - height) / 2
        self._bins_per_px = width / _WIDTH_PX
        self.size_px = _WIDTH_PX, round(height / self._bins_per_px)
        self.width_m = width * heat.bin_m
        self._ground = self._draw_ground()

    def points(self, spots: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
        bins, step = (self.heat.bins(*spot) for spot in spots), self._bins_per_px
        return [(round((x - self._left) / step), round((y - self._top) / step)) for x, y in bins]

    def free_place(
        self, wanted: tuple[float, float], taken: list[tuple[float, float]]
    ) -> tuple[float, float]:
        """Adds to `taken` the nearest place in the picture at which a mark covers no other."""
        (width, height), edge = self.size_px, _MARK_PX
        x, y = min(max(wanted[0], edge), width - edge), min(max(wanted[1], edge), height - edge)
        places = ((x + across * _MARK_PX, y + down * _MARK_PX) for across, down in _NUDGES)
        inside = (p for p in places if 0 < p[0] < width and 0 < p[1] < height)
        free = (p for p in inside if all(math.dist(p, other) >= _MARK_PX for other in taken))
        taken.append(next(free, (x, y)))
        return taken[-1]

    def picture(self, layer: str | None, blur_px: float = 0.0) -> str:
        """A data URL. Each team glows in its colour, on a square-root scale."""
        image = self._ground
        if layer is not None:
            placing = self._left, self._top, self._bins_per_px
            glow = np.stack([self._resampled(each, *placing) for each in self.heat.layers[layer]])
            glow = gaussian_filter(glow, (0, blur_px, blur_px))
            lit = glow[glow > glow.max() * _FAINTEST]
            glow /= np.percentile(lit, _BRIGHTEST_PERCENTILE) if lit.size else 1.0
            light = np.tensordot(np.sqrt(glow), np.array(TEAM_COLOURS) / 255, (0, 0))
            image = 1.0 - (1.0 - image) * np.exp(-_EXPOSURE * light * np.sqrt(light))
        encoded = io.BytesIO()
        Image.fromarray((image * 255).astype(np.uint8)).save(encoded, "JPEG", quality=_QUALITY)
        return "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()

    def _draw_ground(self) -> NDArray[Any]:
        heat, game_map, (width, height) = self.heat, self.heat.game_map, self.size_px
        west, north = heat.west + self._left * heat.bin_m, heat.north - self._top * heat.bin_m
        px_m, top_m = self.width_m / width, game_map.size_m[1] - north
        relief = relief_image(game_map).mean(axis=2, dtype=np.float32) / 255
        shade = self._resampled(relief, west / CELL_M + 0.5, top_m / CELL_M + 0.5, px_m / CELL_M)
        x, y = west + np.arange(width + 1) * px_m, north - np.arange(height + 1) * px_m
        heights = ground_at(game_map.heights, x[None, :], y[:, None]).round(3)
        band = heights // max(1.0, float(np.ptp(heights)) / _CONTOURS)
        is_contour = (band[:-1, :-1] != band[1:, :-1]) | (band[:-1, :-1] != band[:-1, 1:])
        return np.asarray((shade + is_contour * _CONTOUR_LIGHT)[..., None] * _GROUND_TINT)

    def _resampled(self, field: NDArray[Any], left: float, top: float, step: float) -> NDArray[Any]:
        placing = step, 0.0, left, 0.0, step, top
        image = Image.fromarray(field).transform(
            self.size_px, Image.Transform.AFFINE, placing, Image.Resampling.BILINEAR
        )
        return np.asarray(image)


def _used_bins(heat: Heatmap) -> list[tuple[float, float]]:
    """The span of columns and of rows that holds both stands and nearly all routes."""
    stands = np.transpose([heat.bins(*base.stand[:2]) for base in heat.game_map.bases])
    routes, spans = heat.layers["routes"].sum(axis=0, dtype=np.float64), []
    for axis, edges in enumerate(stands):
        running = routes.sum(axis=axis).cumsum()
        if running[-1] > 0:
            edges = np.r_[edges, np.searchsorted(running / running[-1], _SHOWN_SHARES)]
        spans.append((edges.min() - _PADDING_BINS, edges.max() + _PADDING_BINS))
    return spans
