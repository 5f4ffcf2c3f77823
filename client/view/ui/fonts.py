"""Draws a line of text in any script, each run in the first font that has its characters."""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

_BUILT_IN = ""  # Pillow's own, which has only ASCII
# Pillow looks for a bare file name in the system's font folders.
_SYSTEM_FONTS = (
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf"),
    *("ebrima.ttf", "seguiemj.ttf", "Arial Unicode.ttf", "Hiragino Sans GB.ttc"),
    *("NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "wqy-microhei.ttc"),
    *(f"NotoSans{script}-Regular.ttf" for script in ("Devanagari", "Bengali", "Tamil", "Thai")),
    *("FreeSerif.ttf", "unifont.otf"),
)
_NO_SUCH_CHARACTER = "\U0010ffff"
_PROBE_PX = 12
_LINE_HEIGHT, _BASELINE = 1.5, 1.1  # in ems
_ADDED_WEIGHT, _ADDED_SPACE = 0.018, 0.08


@cache
def _font_files() -> list[str]:
    """DejaVu Sans comes with Matplotlib, so every player has it."""
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    found = [str(Path(matplotlib.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf")]
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            found.append(str(ImageFont.truetype(name).path))
    return found


@lru_cache(maxsize=128)
def _font(file: str, size_px: float) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(file, size_px) if file else ImageFont.load_default(size_px)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


@lru_cache(maxsize=8192)
def _file_for(character: str) -> str:
    if character.isascii() or unicodedata.category(character) == "Cf":
        return _font_files()[0]
    for file in _font_files():
        font = _font(file, _PROBE_PX)
        if bytes(font.getmask(character)) != bytes(font.getmask(_NO_SUCH_CHARACTER)):
            return file
    return _font_files()[0]


def _runs(text: str, size_px: float) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    if text.isascii():
        return [(word, _font(_BUILT_IN, size_px)) for word in re.split("(?<= )", text)]
    return [("".join(run), _font(file, size_px * 0.92)) for file, run in groupby(text, _file_for)]


def _advance(run: str, font: ImageFont.FreeTypeFont) -> float:
    return round(font.getlength(run) + font.size * _ADDED_SPACE * run.endswith(" "))


@lru_cache(maxsize=2048)
def text_width(text: str, size_px: float) -> float:
    return sum(_advance(run, font) for run, font in _runs(text, size_px))


def draw_text(text: str, size_px: float, margin_px: int) -> Image.Image:
    width = round(text_width(text, size_px)) + 2 * margin_px
    image = Image.new("L", (width, round(size_px * _LINE_HEIGHT)))
    pen, x, y = ImageDraw.Draw(image), float(margin_px), round(size_px * _BASELINE)
    for run, font in _runs(text, size_px):
        weight = size_px * _ADDED_WEIGHT
        pen.text((x, y), run, 255, font, anchor="ls", stroke_width=weight)
        x += _advance(run, font)
    return image
