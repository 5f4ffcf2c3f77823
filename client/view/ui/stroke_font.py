"""The game's own stroke font, on a grid 4 wide and 6 high, from the top left."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

# Each stroke is a run of x and y digits.
# fmt: off
LETTERS = {
    "A": "060110304146 0444", "B": "0030414233444536060030 0333", "C": "401001051646",
    "D": "0030414536060030", "E": "40000646 0333", "F": "400006 0333", "G": "4010010516464323",
    "H": "0006 4046 0343", "I": "0006", "J": "4045361605", "K": "0006 404123 03234546",
    "L": "000646", "M": "0600336066", "N": "06004640",
    "O": "10304145361605011030", "P": "06003041433404",
    "Q": "10304145361605011030 3547", "R": "06003041423303 234546",
    "S": "40100102133344453606", "T": "0040 2026", "U": "000516364540", "V": "0003264340",
    "W": "0006336660", "X": "00014546 40410506", "Y": "0002244240 2426", "Z": "004041050646",
    "0": "10304145361605011030", "1": "112026 0646", "2": "003041423313040646",
    "3": "00304142334445360606 1333", "4": "000444 3036", "5": "4000033344453606",
    "6": "3010010516364544330303", "7": "00404116", "8": "10304142331304051636454433130201 0110",
    "9": "1636454130100102134343", ":": "0202 0505", ".": "0606", ",": "0607", "-": "0333",
    "/": "0630", "+": "0343 2125", "!": "0003 0606", "'": "0001", "%": "0640 0000 4646",
    "?": "003041422323 2626", "<": "300336", ">": "003306",
}
# fmt: on
GRID_HEIGHT = 6
_SPACE_WIDTH = 1.4
_WEIGHT = 1.15  # of a stroke, in grid steps
_GAP = 0.95
_SLANT = 0.16
MARGIN = 2.4  # around a letter's grid, for its weight and slant
_OVERSAMPLING = 4


def _strokes(letter: str) -> list[list[complex]]:
    return [
        [complex(int(x), int(y)) for x, y in zip(run[::2], run[1::2], strict=True)]
        for run in LETTERS.get(letter, "").split()
    ]


def _width(letter: str) -> float:
    if letter.isdigit():  # so that a changing number keeps still
        return 4.0
    return max((point.real for run in _strokes(letter) for point in run), default=_SPACE_WIDTH)


def step_for(height: float) -> float:
    """The grid step of capitals that are this high."""
    return height / (GRID_HEIGHT + _WEIGHT)


ADVANCES = {letter: _width(letter) + _WEIGHT + _GAP for letter in (*LETTERS, " ")}


@lru_cache(maxsize=1024)
def letters_of(text: str) -> str:
    return "".join(each if each in ADVANCES else " " for each in text.upper())


@lru_cache(maxsize=1024)
def text_width(text: str, height: float) -> float:
    return (sum(ADVANCES[each] for each in letters_of(text)) - 1) * step_for(height)


def draw_letter(letter: str, height_px: float) -> Image.Image:
    step = step_for(height_px)
    size = [round((span + 2 * MARGIN) * step) for span in (_width(letter), GRID_HEIGHT)]
    image = Image.new("L", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))
    pen = ImageDraw.Draw(image)
    for run in _strokes(letter):
        for outline in _outlines(run):
            x = outline.real + (GRID_HEIGHT / 2 - outline.imag) * _SLANT
            points = (np.stack([x, outline.imag], axis=1) + MARGIN) * step * _OVERSAMPLING
            pen.polygon(points.ravel().tolist(), 255)
    return image.reduce(_OVERSAMPLING)


def _outlines(run: list[complex]) -> list[np.ndarray]:
    """A square nib at the ends and at right angles, and an eight-sided one at other bends."""
    half = _WEIGHT / 2
    square = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) * half
    octagon = np.exp(1j * np.pi * (np.arange(8) + 0.5) / 4) * half / np.cos(np.pi / 8)
    outlines = []
    for index, point in enumerate(run):
        before, after = point - run[max(index - 1, 0)], run[min(index + 1, len(run) - 1)] - point
        is_square = not any(way.real and way.imag for way in (before, after))
        is_closed = len(run) > 4 and run[0] in run[1:] and not (before and after)
        if not (is_square and is_closed):
            outlines.append(point + (square if is_square else octagon))
        if after:
            aside = after / abs(after) * 1j * half
            outlines.append(point + np.array([aside, aside + after, after - aside, -aside]))
    return outlines
