"""One texture for all flat drawing. When full it is emptied, and refills with what is used."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from PIL import Image

from jetfall.client.view.gpu import Texture

_FULL_SHARE = 0.8
_WHITE_SIDE = 4


class Region(NamedTuple):
    corners: tuple[float, float, float, float]
    width_px: int
    height_px: int


class TextureAtlas:
    def __init__(self) -> None:
        self._texture, self._side = Texture("atlas"), 0
        self._regions: dict[Hashable, Region] = {}
        self._shelves: dict[int, tuple[int, int]] = {}  # by height: where the next image goes
        self._used_px = 0
        self.white = (0.0, 0.0, 0.0, 0.0)

    @property
    def is_full(self) -> bool:
        return self._used_px > self._side * _FULL_SHARE

    def empty(self, side: int) -> None:
        self._side, self._used_px = side, 0
        self._regions.clear()
        self._shelves.clear()
        self._texture.reserve(side)
        self.region("white", lambda: Image.new("RGBA", (_WHITE_SIDE,) * 2, "white"))
        middle = _WHITE_SIDE / 2 / side
        self.white = (middle, middle, middle, middle)

    def region(self, key: Hashable, draw: Callable[[], Image.Image]) -> Region:
        """`draw` is called the first time that a key is asked for."""
        if (region := self._regions.get(key)) is None:
            region = self._regions[key] = self._place(draw())
        return region

    def _place(self, image: Image.Image) -> Region:
        width, height = min(image.width, self._side - 1), min(image.height, self._side - 1)
        shelf = (height | 7) + 1
        x, y = self._shelves.get(shelf, (self._side, 0))
        if x + width + 1 > self._side:
            x, y = 0, self._used_px
            self._used_px += shelf
        self._shelves[shelf] = (x + width + 1, y)
        if y + shelf > self._side:  # it shows from the next frame, when there is room
            return Region(self.white, 0, 0)
        premultiplied = image.crop((0, 0, width, height)).convert("RGBa")
        self._texture.patch(x, y, (width, height), premultiplied.tobytes())
        side = self._side
        return Region((x / side, y / side, (x + width) / side, (y + height) / side), width, height)
