"""Finds the emoji in a text, and draws them with the system's colour emoji font."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product

from PIL import Image, ImageDraw, ImageFont

_FONTS = ("NotoColorEmoji.ttf", "seguiemj.ttf", "Apple Color Emoji.ttc", "Twemoji.ttf")
_SIZES_PX = (64, 109, 61)  # a bitmap font opens only at a size that it holds
_AS_EMOJI = "\ufe0f"
_NO_SUCH_CHARACTER = "\U0010ffff"
_SYMBOL = "[\xa9\xae\u203c-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_MODIFIED = f"{_SYMBOL}[{_AS_EMOJI}\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
# A flag, a key cap, or symbols with joiners between them.
_SEQUENCE = re.compile(
    f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]{_AS_EMOJI}?\u20e3|{_MODIFIED}(?:\u200d{_MODIFIED})*"
)


def split(text: str) -> Iterator[tuple[str, bool]]:
    """The text in parts, each with whether it is one emoji that can be drawn."""
    start = 0
    for match in _SEQUENCE.finditer(text):
        if _is_drawn(match[0]):
            yield text[start : match.start()], False
            yield match[0], True
            start = match.end()
    yield text[start:], False


@lru_cache(maxsize=128)
def picture(sequence: str) -> Image.Image:
    """At the font's own size, with premultiplied alpha."""
    font = _font()
    assert font
    left, top, right, bottom = font.getbbox(sequence, "RGBA")
    image = Image.new("RGBA", (max(1, round(right - left)), max(1, round(bottom - top))))
    ImageDraw.Draw(image).text((-left, -top), sequence, "white", font, embedded_color=True)
    return image.convert("RGBa")


@lru_cache(maxsize=4096)
def _is_drawn(sequence: str) -> bool:
    """A narrow symbol on its own, such as an arrow, is text."""
    first = sequence[0]
    is_emoji = sequence != first or first > "\uffff" or unicodedata.east_asian_width(first) == "W"
    if not (is_emoji and _font()):
        return False
    drawn = picture(sequence)
    return bool(drawn.getbbox()) and drawn != picture(_NO_SUCH_CHARACTER)


@cache
def _font() -> ImageFont.FreeTypeFont | None:
    for name, size_px in product(_FONTS, _SIZES_PX):
        with suppress(OSError):
            return ImageFont.truetype(name, size_px)
    return None
