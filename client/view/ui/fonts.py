"""Draws a line of text in any script, each run in the first font that has its characters."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from jetfall.client.view.ui import emoji

_BUILT_IN = ""  # Pillow's own, which has only ASCII
# Pillow looks for a bare file name in the system's font folders.
_SYSTEM_FONTS = (
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf"),
    *("ebrima.ttf", "seguisym.ttf", "Arial Unicode.ttf", "Hiragino Sans GB.ttc"),
    *("NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf", "wqy-microhei.ttc"),
    *(f"NotoSans{script}-Regular.ttf" for script in ("Devanagari", "Bengali", "Tamil", "Thai")),
    *("NotoEmoji-Regular.ttf", "Symbola_hint.ttf", "Symbola.ttf", "FreeSerif.ttf", "unifont.otf"),
)
_NO_SUCH_CHARACTER = "\U0010ffff"
_PROBE_PX = 12
_LINE_HEIGHT, _BASELINE = 1.5, 1.1  # in ems
_EMOJI_WIDTH, _EMOJI_HEIGHT = 1.3, 1.15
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


def _runs(text: str, size_px: float) -> Iterator[tuple[str, ImageFont.FreeTypeFont | None]]:
    """An emoji is a run of its own, without a font."""
    if text.isascii():
        yield from ((word, _font(_BUILT_IN, size_px)) for word in re.split("(?<= )", text))
        return
    for part, is_emoji in emoji.split(text):
        if is_emoji:
            yield part, None
        else:
            for file, run in groupby(part, _file_for):
                yield "".join(run), _font(file, size_px * 0.92)


def _advance(run: str, font: ImageFont.FreeTypeFont | None, size_px: float) -> float:
    if font is None:
        return round(size_px * _EMOJI_WIDTH)
    return round(font.getlength(run) + font.size * _ADDED_SPACE * run.endswith(" "))


@lru_cache(maxsize=2048)
def text_width(text: str, size_px: float) -> float:
    return sum(_advance(run, font, size_px) for run, font in _runs(text, size_px))


def draw_text(text: str, size_px: float, margin_px: int) -> Image.Image:
    """A mask, with gaps for the emoji."""
    width = round(text_width(text, size_px)) + 2 * margin_px
    image = Image.new("L", (width, round(size_px * _LINE_HEIGHT)))
    pen, x, y = ImageDraw.Draw(image), float(margin_px), round(size_px * _BASELINE)
    for run, font in _runs(text, size_px):
        if font:
            pen.text((x, y), run, 255, font, anchor="ls", stroke_width=size_px * _ADDED_WEIGHT)
        x += _advance(run, font, size_px)
    return image


def place_emoji(text: str, size_px: float) -> Iterator[tuple[str, float]]:
    """Each emoji of a text, and how far its middle is from the text's left."""
    x = 0.0
    for run, font in () if text.isascii() else _runs(text, size_px):
        advance = _advance(run, font, size_px)
        if font is None:
            yield run, x + advance / 2
        x += advance


def draw_emoji(sequence: str, size_px: float) -> Image.Image:
    box = round(size_px * _EMOJI_WIDTH), round(size_px * _EMOJI_HEIGHT)
    return ImageOps.contain(emoji.picture(sequence), box, Image.Resampling.LANCZOS)
