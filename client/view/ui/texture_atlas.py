"""One texture for all flat drawing. When full it is emptied, and refills with what is used.

A frame paints new images only for so long, and leaves the rest to the next ones. So no page stalls
the window when it first opens, however much it shows.
"""

import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

from PIL import Image

from jetfall.client.view.gpu import Texture

Corners = tuple[float, float, float, float]
_FULL_SHARE = 0.8
_PLAIN_SIDE = 4
_PAINTING_S = 0.02  # of CPU time in a frame


class NotPaintedError(Exception):
    """This frame has no time left for the image."""


class Region(NamedTuple):
    corners: Corners
    width_px: int
    height_px: int


class TextureAtlas:
    def __init__(self) -> None:
        self._texture, self._side = Texture("atlas"), 0
        self._regions: dict[Hashable, Region] = {}
        self._shelves: dict[int, tuple[int, int]] = {}  # by height: where the next image goes
        self._used_px = 0
        self._painting_s = 0.0
        self.has_deferred = False
        self.white = self.blank = (0.0, 0.0, 0.0, 0.0)

    @property
    def is_full(self) -> bool:
        return self._used_px > self._side * _FULL_SHARE

    def empty(self, side: int) -> None:
        self._side, self._used_px = side, 0
        self._regions.clear()
        self._shelves.clear()
        self._texture.reserve(side)
        self.white, self.blank = self._place_plain(255), self._place_plain(0)

    def begin_frame(self) -> None:
        self._painting_s, self.has_deferred = 0.0, False

    def region(self, key: Hashable, draw: Callable[[], Image.Image]) -> Region:
        """`draw` is called once for a key. Raises `NotPaintedError` until it has been."""
        if (region := self._regions.get(key)) is None:
            if self._painting_s > _PAINTING_S:
                self.has_deferred = True
                raise NotPaintedError
            started = time.thread_time()
            region = self._regions[key] = self._place(draw())
            self._painting_s += time.thread_time() - started
        return region

    def _place_plain(self, value: int) -> Corners:
        image = Image.new("RGBA", (_PLAIN_SIDE,) * 2, (value,) * 4)
        left, top, right, bottom = self._place(image).corners
        return ((left + right) / 2, (top + bottom) / 2) * 2

    def _place(self, image: Image.Image) -> Region:
        width, height = min(image.width, self._side - 1), min(image.height, self._side - 1)
        shelf = (height | 7) + 1
        x, y = self._shelves.get(shelf, (self._side, 0))
        if x + width + 1 > self._side:
            x, y = 0, self._used_px
            self._used_px += shelf
        self._shelves[shelf] = (x + width + 1, y)
        if y + shelf > self._side:  # it shows from the next frame, when there is room
            return Region(self.blank, 0, 0)
        premultiplied = image.crop((0, 0, width, height)).convert("RGBa")
        self._texture.patch(x, y, (width, height), premultiplied.tobytes())
        side = self._side
        return Region((x / side, y / side, (x + width) / side, (y + height) / side), width, height)
