"""The kinds of particle and sprite. `effect_defs` says how each one looks."""

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.sim.weapons.definitions import WEAPONS


class EffectKind(KernelEnum):
    FLAME = 0
    EXHAUST = 1
    SPRAY = 2
    SHADOW = 3
    CHEVRON = 4
    BEACON = 5
    HALO = 6
    MOTE = 7
    DUST = 8
    SMOKE = 9
    FIREBALL = 10
    SPARK = 11
    SHARD = 12
    FLASH = 13
    SHOCKWAVE = 14
    PLASMA = 15
    PLASMA_FLASH = 16
    PLASMA_WAVE = 17
    PLASMA_SPARK = 18
    LANCE_BEAM = 19
    SHOCK_ARC = 20
    MUZZLE = 21
    SCORCH = 22
    WAKE = 23  # one for each team
    PROJECTILE = 25  # one for each weapon
    TRAIL = 25 + WEAPONS  # likewise
    MUZZLE_FLASH = 25 + 2 * WEAPONS  # likewise
