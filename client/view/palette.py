"""The game's colours and names. The team and signal colours stay apart in all colour vision."""

from typing import NamedTuple

from jetfall.shared import display_names
from jetfall.shared.sim.enums import Frame
from jetfall.shared.sim.weapons.definitions import Weapon

Rgb = tuple[float, float, float]
Colour = tuple[float, float, float, float]


def rgb(code: int) -> Rgb:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255


def rgba(code: int, opacity: float = 1.0) -> Colour:
    return (*rgb(code), opacity)


def faded(colour: Colour, opacity: float) -> Colour:
    return colour[0], colour[1], colour[2], colour[3] * opacity


TEAM_NAMES = display_names.TEAM_NAMES
TEAM_COLOURS = (rgba(0xFF6B35), rgba(0x3FA4FF))
FRAME_NAMES = tuple(frame.label for frame in Frame)
WEAPON_NAMES = tuple(weapon.definition.title for weapon in Weapon)

WHITE = rgba(0xF4F8FC)
MUTED = rgba(0xA9B8CC)
INK = rgba(0x0B1322)
PANEL = rgba(0x0B1322, 0.72)
SHEET = rgba(0x0B1322, 0.96)
WELL = rgba(0xFFFFFF, 0.09)
ACCENT = rgba(0xFFD45A)
ENERGY = rgba(0x10E2FF)
GOOD = rgba(0xA3ECB0)
DANGER = rgba(0xFF4D6D)


class BiomeColours(NamedTuple):
    """The shaders' `View` block lists these in the same order."""

    sun_colour: Rgb
    shade_colour: Rgb
    haze_colour: Rgb
    zenith_colour: Rgb
    low_ground: Rgb
    high_ground: Rgb
    patch_ground: Rgb
    rock: Rgb
    peak: Rgb
    growth: Rgb


def _biome(*codes: int) -> BiomeColours:
    return BiomeColours(*map(rgb, codes))


BIOMES = {
    "alpine": _biome(
        *(0xB09468, 0x7488AE, 0xCFE2EA, 0x2C6FCB),
        *(0x3F8A55, 0x8DB055, 0xB0BA62, 0x8A8790, 0xF2F5FA, 0x2C6B50),
    ),
    "desert": _biome(
        *(0x9C8660, 0x8082AC, 0xF7E3CC, 0x2688D6),
        *(0xCC9C62, 0xDCBE88, 0xB98A5C, 0xA87862, 0xEBD0A8, 0x6D8A5A),
    ),
    "tundra": _biome(
        *(0x9E845C, 0x8CA2CA, 0xE8E0E6, 0x2C5AB4),
        *(0xA6C2D6, 0xCBD7E2, 0x86AEC8, 0x5C6680, 0xFAFCFF, 0x3B6470),
    ),
    "volcanic": _biome(
        *(0xD8A874, 0x7C80A0, 0xF0BE84, 0x1F5A78),
        *(0x3A3C48, 0x625E66, 0xC0AC48, 0x6E4238, 0x8A7E7C, 0x4A5A48),
    ),
    "dusk": _biome(
        *(0xD8884C, 0x686CA8, 0xB8849C, 0x141A4A),
        *(0x4A6680, 0x7C7C8C, 0x8C6C98, 0x6C647C, 0xE0D0E0, 0x2A3450),
    ),
}


class Atmosphere(NamedTuple):
    sun: tuple[float, float, float]  # toward it; to one side, so that it is in neither team's eyes
    haze_per_m: float


_CLEAR_DAY = Atmosphere((0.42, -0.72, 0.5525), 0.00062)
ATMOSPHERES = dict.fromkeys(BIOMES, _CLEAR_DAY) | {
    "volcanic": Atmosphere((0.2, -0.72, 0.6645), 0.0005),
    "dusk": Atmosphere((-0.16, -0.95, 0.268), 0.0021),
}
