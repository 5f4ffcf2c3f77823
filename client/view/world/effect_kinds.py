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
    MUZZLE = 19
    SCORCH = 20
    FOE_DIAMOND = 21
    WAKE = 22  # one for each team
    SHOT = 24  # one for each weapon: its projectile or beam
    TRAIL = 24 + WEAPONS  # likewise
    MUZZLE_FLASH = 24 + 2 * WEAPONS  # likewise


EFFECT_KINDS = EffectKind.MUZZLE_FLASH + WEAPONS
