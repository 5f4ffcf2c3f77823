"""Flat drawing, in one call a frame. The screen is at least 1280 by 720 units, from the top left.

Text is placed by the middle of its height, and by its left (align 0), middle (0.5) or right (1).
Text and pictures that are new may show a frame or two late: see `TextureAtlas`.
"""

import math
import struct
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter
from pyglet import gl

from jetfall.client.view.gpu import Program, quad_mesh
from jetfall.client.view.palette import WHITE, Colour
from jetfall.client.view.ui import fonts, stroke_font
from jetfall.client.view.ui.texture_atlas import Corners, NotPaintedError, Region, TextureAtlas

Painter = Callable[[int, int], Image.Image]  # makes an image of this many pixels
Values = NDArray[np.float64]
LEFT, MIDDLE, RIGHT = 0.0, 0.5, 1.0
LEAN = 0.25
_LEAST_WIDTH, _LEAST_HEIGHT = 1280, 720
_QUAD_LAYOUT = (4, 4, 4, 3)
_QUAD = struct.Struct(f"{sum(_QUAD_LAYOUT)}f")
_QUAD_ROW = np.dtype([("box", "4f"), ("region", "4f"), ("colour", "4f"), ("style", "3f")])
_pack = _QUAD.pack
_TEXT_MARGIN_PX = 3
_STRETCHED_SIZE = (48, 48)


@cache
def _halo_table(strength: float) -> list[int]:
    return [round(min(255, cover * 2) * strength) for cover in range(256)]


def shadowed(mask: Image.Image, strength: float = 0.55) -> Image.Image:
    """White over a soft dark edge, so that it reads against both snow and shade."""
    halo = mask.filter(ImageFilter.BoxBlur(1.2)).point(_halo_table(strength))
    return Image.merge("RGBa", (mask, mask, mask, ImageChops.screen(mask, halo)))


def _is_dark(colour: Colour) -> bool:
    return colour[0] + colour[1] + colour[2] < 0.8


def _ridge(width: int, height: int) -> Image.Image:
    cover = np.sin(np.linspace(0, np.pi, width)) ** 1.5 * 255
    return Image.merge("RGBa", [Image.fromarray(np.tile(cover.astype(np.uint8), (height, 1)))] * 4)


class Canvas:
    def __init__(self) -> None:
        self.width, self.height, self.scale = 0.0, 0.0, 0.0  # `scale` is pixels to a unit
        self.zoom = 1.0  # set by `scaled`
        self._size_px, self._base_scale = (0, 0), 0.0
        self._atlas, self._program = TextureAtlas(), Program("canvas")
        self._mesh = quad_mesh(_QUAD_LAYOUT)
        self._quads: list[bytes] = []
        self._title = lru_cache(maxsize=1024)(self._lay_out_title)
        self._letter = cache(self._paint_letter)
        self._picture = lru_cache(maxsize=1024)(self._paint)
        self._text = lru_cache(maxsize=1024)(self._lay_out_text)

    def begin(self, size_px: tuple[int, int]) -> None:
        scale = max(0.1, min(size_px[0] / _LEAST_WIDTH, size_px[1] / _LEAST_HEIGHT))
        if scale != self._base_scale or self._atlas.is_full:
            self._atlas.empty(2048 if scale < 1.6 else 4096)
            for cached in (self._title, self._text, self._picture, self._letter):
                cached.cache_clear()
        self._size_px, self._base_scale = size_px, scale
        self._atlas.begin_frame()
        self._quads.clear()
        self._set_zoom(1.0)

    @contextmanager
    def scaled(self, zoom: float) -> Iterator[None]:
        """Meanwhile, everything is drawn this much larger, on a screen of fewer units."""
        before = self.zoom
        self._set_zoom(zoom)
        try:
            yield
        finally:
            self._set_zoom(before)

    @property
    def is_complete(self) -> bool:
        """Whether nothing has been left for a later frame."""
        return not self._atlas.has_deferred

    def _set_zoom(self, zoom: float) -> None:
        if zoom != self.zoom:
            self.finish()  # a draw call has one scale
        self.zoom, self.scale = zoom, self._base_scale * zoom
        self.width, self.height = self._size_px[0] / self.scale, self._size_px[1] / self.scale

    def finish(self) -> None:
        if not self._quads:
            return
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glViewport(0, 0, *self._size_px)
        self._program.use(screen=(self.width, self.height, self.scale))
        rows = b"".join(self._quads)
        self._quads.clear()
        self._mesh.draw_instances(rows, len(rows) // _QUAD.size, gl.GL_TRIANGLE_STRIP)

    def rect(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        colour: Colour,
        lean: float = 0.0,
        fade: float = 1.0,
    ) -> None:
        """`fade` scales the opacity at the right edge."""
        if width > 0.0:
            quad = _pack(x, y, width, height, *self._atlas.white, *colour, lean, 0.0, fade)
            self._quads.append(quad)

    def band(self, x: float, y: float, reach: float, height: float, colour: Colour) -> None:
        """Strongest at `x`, and gone at `reach` to either side."""
        left, top, right, bottom = self._painted(_ridge, (64, 8))
        middle = (top + bottom) / 2
        box = x - reach, y, 2 * reach, height
        self._quads.append(_pack(*box, left, middle, right, middle, *colour, 0.0, 0.0, 1.0))

    def line(
        self, x: float, y: float, to_x: float, to_y: float, colour: Colour, weight: float = 1.5
    ) -> None:
        length, turn = math.hypot(to_x - x, to_y - y), math.atan2(to_y - y, to_x - x)
        box = (x + to_x - length) / 2, (y + to_y - weight) / 2, length, weight
        self._quads.append(_pack(*box, *self._atlas.white, *colour, 0.0, turn, 1.0))

    def title(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        colour: Colour = WHITE,
        align: float = LEFT,
    ) -> float:
        """In the game's own capitals, which have only A to Z and digits. Returns the width."""
        try:
            quads, width = self._title(text, x, y, size, colour, align, self.zoom)
        except NotPaintedError:
            return stroke_font.text_width(text, size)
        self._quads.append(quads)
        return width

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        colour: Colour = WHITE,
        align: float = LEFT,
    ) -> float:
        """In any script. Returns the width."""
        try:
            quad, width = self._text(text, x, y, size, colour, align, self.zoom)
        except NotPaintedError:
            return self.text_width(text, size)
        self._quads.append(quad)
        return width

    def text_width(self, text: str, size: float) -> float:
        return fonts.text_width(text, size * self.scale) / self.scale

    def picture(
        self,
        painter: Painter,
        x: float,
        y: float,
        size: tuple[float, float],
        colour: Colour = WHITE,
        turn: float = 0.0,
        zoom: float = 1.0,
    ) -> None:
        """Placed by its middle. A painter is run once for each size."""
        width, height = size[0] * zoom, size[1] * zoom
        box = x - width / 2, y - height / 2, width, height
        self._quads.append(_pack(*box, *self._painted(painter, size), *colour, 0, turn, 1))

    def stretched(
        self, painter: Painter, x: float, y: float, size: tuple[float, float], colour: Colour
    ) -> None:
        """A picture whose size keeps changing, so it is painted only once."""
        (width, height), corners = size, self._painted(painter, _STRETCHED_SIZE)
        box = x - width / 2, y - height / 2, width, height
        self._quads.append(_pack(*box, *corners, *colour, 0.0, 0.0, 1.0))

    def stamps(
        self, painter: Painter, places: Values, side: float, colours: Values | Colour
    ) -> None:
        """One square picture at each of many places."""
        boxes = np.full((len(places), 4), float(side))
        boxes[:, :2] = places - side / 2
        self._add_many(boxes, self._painted(painter, (side, side)), colours)

    def bars(self, x: float, bottom: float, pitch: float, heights: Values, colours: Values) -> None:
        lefts, widths = x + np.arange(len(heights)) * pitch, np.full(len(heights), pitch - 1.0)
        boxes = np.stack([lefts, bottom - heights, widths, heights], axis=1)
        self._add_many(boxes, self._atlas.white, colours)

    def _add_many(self, boxes: Values, corners: Corners, colours: Values | Colour) -> None:
        rows = np.empty(len(boxes), _QUAD_ROW)
        rows["box"], rows["region"], rows["colour"] = boxes, corners, colours
        rows["style"] = (0.0, 0.0, 1.0)
        self._quads.append(rows.tobytes())

    def _painted(self, painter: Painter, size: tuple[float, float]) -> Corners:
        try:
            return self._picture(painter, size, self.scale)
        except NotPaintedError:
            return self._atlas.blank

    def _paint(self, painter: Painter, size: tuple[float, float], scale: float) -> Corners:
        size_px = round(size[0] * scale) or 1, round(size[1] * scale) or 1
        return self._atlas.region((painter, size_px), lambda: painter(*size_px)).corners

    def _lettered(self, key: Hashable, draw: Callable[[], Image.Image], is_dark: bool) -> Region:
        strength = 0.0 if is_dark else 0.42
        return self._atlas.region((key, strength), lambda: shadowed(draw(), strength))

    def _paint_letter(self, letter: str, height_px: float, is_dark: bool) -> Region:
        draw = partial(stroke_font.draw_letter, letter, height_px)
        return self._lettered((letter, height_px), draw, is_dark)

    def _snapped(self, region: Region, x: float, y: float, colour: Colour) -> bytes:
        """On whole pixels, from its left and its middle."""
        scale, (corners, width, height) = self.scale, region
        left, top = round(x * scale) / scale, round(y * scale - height / 2) / scale
        return _pack(left, top, width / scale, height / scale, *corners, *colour, 0.0, 0.0, 1.0)

    def _lay_out_text(
        self, text: str, x: float, y: float, size: float, colour: Colour, align: float, zoom: float
    ) -> tuple[bytes, float]:
        size_px, width = size * self._base_scale * zoom, self.text_width(text, size)
        draw = partial(fonts.draw_text, text, size_px, _TEXT_MARGIN_PX)
        region = self._lettered(("text", text, size_px), draw, _is_dark(colour))
        left = x - width * align - _TEXT_MARGIN_PX / self.scale
        quads = self._snapped(region, left, y, colour)
        for sequence, middle_px in fonts.place_emoji(text, size_px):
            region = self._atlas.region(
                ("emoji", sequence, size_px), partial(fonts.draw_emoji, sequence, size_px)
            )
            left = x - width * align + (middle_px - region.width_px / 2) / self.scale
            quads += self._snapped(region, left, y, (1.0, 1.0, 1.0, colour[3]))
        return quads, width

    def _lay_out_title(
        self, text: str, x: float, y: float, size: float, colour: Colour, align: float, zoom: float
    ) -> tuple[bytes, float]:
        step, width, quads = stroke_font.step_for(size), stroke_font.text_width(text, size), []
        height_px, is_dark = size * self._base_scale * zoom, _is_dark(colour)
        x -= width * align + (stroke_font.MARGIN - 0.55) * step
        for letter in stroke_font.letters_of(text):
            region = self._letter(letter, height_px, is_dark)
            quads.append(self._snapped(region, x, y, colour))
            x += stroke_font.ADVANCES[letter] * step
        return b"".join(quads), width
